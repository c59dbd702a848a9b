//! ESRI ASCII rasters.

use std::collections::HashMap;

use ctd_core::Monitor;
use ctd_core::graph::MAX_NODES;

use super::band::{Band, Meaning, is_nodata, projection_beside};
use crate::source::Input;
use crate::text::numbers::{float, not_a_number};
use crate::text::{Dialect, Rows, TextFile};
use crate::{Fault, Grid, Result};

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
    let size = |key| get(key).or_else(|_| get("cellsize"));
    let cell_width = size("dx")?;
    let cell_height = size("dy").unwrap_or(cell_width);
    if cell_width <= 0.0 || cell_height <= 0.0 {
        return Err(refuse("the cells must have a size above zero".into()).into());
    }
    let edge =
        |corner, centre, size: f64| get(centre).map(|centre| centre - size / 2.0).or_else(|_| get(corner));
    let left = edge("xllcorner", "xllcenter", cell_width)?;
    let bottom = edge("yllcorner", "yllcenter", cell_height)?;
    let top = bottom + rows as f64 * cell_height;
    let grid =
        Grid { rows: rows as u32, columns: columns as u32, left, top, bottom, cell_width, cell_height };
    Ok((grid, values.get("nodata_value").copied().unwrap_or(NODATA)))
}

pub(super) fn read(input: Input, meaning: impl Meaning, monitor: &Monitor) -> Result<Band> {
    let mut file = TextFile::new(input.stream);
    let (grid, nodata) = read_header(&mut file)?;
    let parse = |rows: &mut Rows<'_>| {
        let mut values = Vec::new();
        while rows.next_row()? {
            for field in (0..rows.width()).map(|column| rows.field(column)) {
                let value = float(field).ok_or_else(|| not_a_number(field, "cell"))?;
                values.push(if is_nodata(value, nodata) { f64::NAN } else { meaning(value)? });
            }
        }
        Ok(values)
    };
    let mut values = Vec::new();
    file.parse_all(Dialect::SPACES, monitor, parse, |part, _| {
        values.extend(part);
        Ok(Fault::limit("cells", values.len() as u64, MAX_NODES).map(drop)?)
    })?;
    if values.len() != grid.cell_count() {
        let (claimed, found) = (grid.cell_count() as u64, values.len() as u64);
        return Err(Fault::Miscounted { what: "cells", claimed, found }.into());
    }
    Ok(Band { grid, is_placed: true, projection: projection_beside(&input.path)?, values, notes: Vec::new() })
}
