//! ESRI ASCII rasters, joined as Circuitscape joins them.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use ctd_core::EdgeRows;
use ctd_core::graph::MAX_NODES;

use super::cells::Cells;
use super::counted::check_count;
use super::draft::{Draft, conductance};
use crate::account::counted;
use crate::error::excerpt;
use crate::source::Stream;
use crate::text::numbers::float;
use crate::text::{Dialect, Rows, TextFile};
use crate::{Average, Fault, Grid, Neighbours, ReadOptions, Result, Weights};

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

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut file = TextFile::new(stream);
    let (grid, nodata) = read_header(&mut file)?;
    let meaning = options.weights.ok_or(Fault::UnclearRaster)?;
    let slack = if nodata.abs() > 1e30 && nodata.is_finite() { NODATA_SLACK * nodata.abs() } else { 0.0 };

    // Each cell's conductance, or NaN for NODATA.
    let cell_value = |field: &[u8]| match float(field).ok_or_else(|| Fault::NotANumber {
        what: "cell",
        text: excerpt(field),
        remedy: "",
    })? {
        value
            if value == nodata || (value - nodata).abs() <= slack || (value.is_nan() && nodata.is_nan()) =>
        {
            Ok(f64::NAN)
        }
        _ if meaning == Weights::None => Ok(1.0),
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
    let mut draft = Draft::new(rows, cells.into_ids(options.sites.as_deref(), |x, y| grid.cell_at(x, y))?);
    let source = format!("the cells, with {neighbours} neighbours and the average {average}");
    draft.account.weights = (meaning != Weights::None).then_some(source);
    draft.account.inverted = meaning == Weights::Resistance;
    if let barriers @ 1.. = values.iter().filter(|&&value| value == 0.0).count() {
        draft
            .account
            .notes
            .push(format!("{} of zero conductance taken as NODATA", counted(barriers, "cell")));
    }
    Ok(draft)
}
