//! ESRI ASCII rasters, joined as Circuitscape joins them.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::path::Path;

use ctd_core::EdgeRows;
use ctd_core::graph::MAX_NODES;

use super::cells::Cells;
use super::counted::check_count;
use super::draft::{Draft, conductance};
use crate::counted;
use crate::options::setting::WEIGHTS;
use crate::source::{Input, SteadyFile, beside, bytes_of};
use crate::text::numbers::{float, not_a_number};
use crate::text::{Dialect, Rows, TextFile};
use crate::{Account, Average, Fault, Grid, Neighbours, ReadOptions, Result, Weights, message};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];
/// The format's default.
const NODATA: f64 = -9999.0;
/// Writers round a NODATA such as −3.4028235e38 one way in the header and another in the cells.
const NODATA_SLACK: f64 = 1e-5;

fn read_header(file: &mut TextFile) -> Result<(Grid, f64)> {
    let refuse = |cause: String| Fault::malformed("as an ESRI raster", cause);
    let key_of = |line: &str| {
        KEYS.into_iter()
            .find(|key| line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(key)))
    };
    let mut values = HashMap::new();
    while let Some(line) = file.line_if(|line| line.is_empty() || key_of(line).is_some())? {
        let Some(key) = key_of(&line) else { continue };
        let value = float(line[key.len()..].trim().as_bytes());
        values.insert(key, value.ok_or_else(|| refuse(format!("{key} is not a number")).on_line(file.line))?);
    }
    let get = |key: &str| {
        values
            .get(key)
            .copied()
            .filter(|value| value.is_finite())
            .ok_or_else(|| refuse(format!("the header has no {key}")))
    };
    let count = |key| match get(key)? {
        count if count >= 1.0 && count.fract() == 0.0 => Ok(count as u64),
        _ => Err(refuse(format!("{key} is not a whole number above zero"))),
    };
    let (columns, rows) = (count("ncols")?, count("nrows")?);
    Fault::limit("cells", rows.saturating_mul(columns), MAX_NODES)?;
    let cell_size = get("cellsize").or_else(|missing| get("dx").map_err(|_| missing))?;
    if cell_size <= 0.0 || get("dy").is_ok_and(|height| (height / cell_size - 1.0).abs() > 1e-6) {
        return Err(refuse("the cells must be squares with a size above zero".into()).into());
    }
    let edge = |corner, centre| get(centre).map(|centre| centre - cell_size / 2.0).or_else(|_| get(corner));
    let (left, bottom) = (edge("xllcorner", "xllcenter")?, edge("yllcorner", "yllcenter")?);
    let grid = Grid { rows: rows as u32, columns: columns as u32, left, bottom, cell_size };
    Ok((grid, values.get("nodata_value").copied().unwrap_or(NODATA)))
}

/// Whether a cell has no data. Rasters are mostly kept in single precision, and their NODATA written in double.
fn is_nodata(value: f64, nodata: f64) -> bool {
    let is_huge = nodata.is_finite() && nodata.abs() > 1e30;
    value.is_nan()
        || value == nodata
        || (value as f32 == nodata as f32 && (nodata as f32).is_normal())
        || (is_huge && (value - nodata).abs() <= NODATA_SLACK * nodata.abs())
}

/// The text of the `.prj` file beside a raster.
fn projection(raster: &Path) -> Result<Option<Vec<u8>>> {
    /// Far more than any projection's description.
    const MAX_BYTES: u64 = 1 << 20;
    let is_small = |path: &std::path::PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES)
    };
    let found = ["prj", "PRJ"].into_iter().map(|extension| beside(raster, extension)).find(is_small);
    found.map(|path| crate::error::in_file(&path, || Ok(bytes_of(SteadyFile::open(&path)?)?))).transpose()
}

pub(super) fn read(input: Input, options: &ReadOptions) -> Result<Draft> {
    let mut file = TextFile::new(input.stream);
    let (grid, nodata) = read_header(&mut file)?;
    let meaning = options.weights.ok_or_else(|| {
        let [resistance, conductance] =
            [Weights::Resistance, Weights::Conductance].map(|meaning| WEIGHTS.is(meaning));
        Fault::unclear("a raster's cells may be either", message!("pass {} or {}", resistance, conductance))
    })?;

    // Each cell's conductance, or NaN for NODATA.
    let cell_value = |field: &[u8]| match float(field).ok_or_else(|| not_a_number(field, "cell"))? {
        value if is_nodata(value, nodata) => Ok(f64::NAN),
        _ if meaning == Weights::None => Ok(1.0),
        f64::INFINITY if meaning == Weights::Resistance => Ok(0.0),
        value => conductance(value, meaning == Weights::Resistance),
    };
    let parse = |rows: &mut Rows<'_>| {
        let mut values = Vec::new();
        while rows.next_row()? {
            for column in 0..rows.width() {
                values.push(cell_value(rows.field(column))?);
            }
        }
        Ok(values)
    };
    let mut values = Vec::new();
    file.parse_all(Dialect::SPACES, &options.monitor, parse, |part, _| {
        values.extend(part);
        Ok(Fault::limit("cells", values.len() as u64, MAX_NODES).map(drop)?)
    })?;
    check_count("cells", grid.cell_count() as u64, values.len())?;

    let cells = Cells::new(grid, |cell| values[cell] > 0.0);
    let (neighbours, average) =
        (options.neighbours.unwrap_or(Neighbours::Eight), options.average.unwrap_or(Average::Conductance));
    let (ends, weights) = cells.edges(neighbours, |pair, diagonal| {
        let [a, b] = pair.map(|cell| values[cell]);
        let mean = if average == Average::Conductance {
            a.midpoint(b)
        } else {
            a.recip().midpoint(b.recip()).recip()
        };
        if diagonal { mean / SQRT_2 } else { mean }
    });
    let rows =
        EdgeRows { ends, weights: (meaning != Weights::None).then_some(weights), ..EdgeRows::default() };
    let source = format!("the cells, with {neighbours} neighbours and the average {average}");
    let mut account = Account {
        weights: (meaning != Weights::None).then_some(source),
        inverted: meaning == Weights::Resistance,
        ..Account::default()
    };
    if let barriers @ 1.. = values.iter().filter(|&&value| value == 0.0).count() {
        let barrier = if account.inverted { "infinite resistance" } else { "zero conductance" };
        account.notes.push(message!("{} of {} taken as NODATA", counted(barriers, "cell"), barrier));
    }
    let (sites, projection) = (options.sites.as_deref(), projection(&input.path)?);
    let ids = cells.into_ids(sites, projection, &mut account.notes, |x, y| grid.cell_at(x, y))?;
    Ok(Draft { account, ..Draft::new(rows, ids) })
}
