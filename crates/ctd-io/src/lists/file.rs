//! Opens a list. It is a table or, on a grid, may be a raster or a picture that lines up with it.

use std::path::Path;

use ctd_core::{Monitor, Node};

use crate::counted;
use crate::projection::Projection;
use crate::raster::{Band, Image, Meaning, read_band, read_image};
use crate::source::Input;
use crate::table::{Expected, Row, Table};
use crate::{Error, Fault, Format, Grid, Ids, Message, Place, Result, message, signature};

pub(super) enum ListFile {
    Table(Table),
    Raster(Band),
    Picture(Image),
}

impl ListFile {
    /// A list about the graph of `ids`. `expected` describes it as a table, and `meaning` checks a raster's cells.
    pub fn open(path: &Path, ids: &Ids, expected: &Expected<'_>, meaning: impl Meaning) -> Result<Self> {
        let input = Input::open(path)?;
        let Some(format) = signature::of_cells(&input)? else {
            return table(input, expected).map(Self::Table);
        };
        let Some(grid) = ids.grid() else {
            let cause = "it is a grid of cells, and the graph is not; list the nodes in a table";
            return Err(Fault::malformed("as a list", cause).into());
        };
        match format {
            Format::Jpeg => {
                Err(Fault::malformed("as a list", "JPEG blurs the colours of strokes; draw them in a PNG")
                    .into())
            }
            Format::Image => {
                let image = read_image(input, format)?;
                check_size([image.rows, image.columns], &grid)?;
                // Nobody paints in 16 bits of grey: those are numbers.
                let Some(levels) = image.deep_levels() else { return Ok(Self::Picture(image)) };
                let values = levels.into_iter().map(meaning).collect::<Result<_, _>>()?;
                Ok(Self::Raster(Band { grid, is_placed: false, projection: None, values, notes: Vec::new() }))
            }
            _ => {
                let remedy = message!("save the one that is meant as a file of its own, or strokes as a PNG");
                let band = read_band(input, format, None, remedy, meaning, &Monitor::default())?;
                check_size([band.grid.rows as usize, band.grid.columns as usize], &grid)?;
                check_place(&band, &grid, ids.projection())?;
                Ok(Self::Raster(band))
            }
        }
    }
}

fn check_size([rows, columns]: [usize; 2], grid: &Grid) -> Result<(), Fault> {
    if [rows, columns] == [grid.rows as usize, grid.columns as usize] {
        return Ok(());
    }
    let cause =
        format!("it has {rows} rows of {columns} cells, and the graph {} of {}", grid.rows, grid.columns);
    Err(Fault::Misaligned { cause })
}

fn check_place(band: &Band, grid: &Grid, projection: Option<&Projection>) -> Result<(), Fault> {
    let codes = [band.projection.as_ref(), projection].map(|projection| projection?.code());
    let cause = match codes {
        _ if band.is_placed && !band.grid.has_extent_of(grid) => {
            format!("it covers {}, and the graph {}", band.grid.extent(), grid.extent())
        }
        [Some(own), Some(graphs)] if own != graphs => {
            format!("its coordinates are EPSG:{own}, and the graph's EPSG:{graphs}")
        }
        _ => return Ok(()),
    };
    Err(Fault::Misaligned { cause })
}

fn table(input: Input, expected: &Expected<'_>) -> Result<Table> {
    let format = signature::of_list(&input)?;
    Table::open(input, format, expected)
}

/// Opens a list, in text or Parquet, that has `id_columns` of a graph's `ids` in each row.
pub(super) fn open(path: &Path, id_columns: usize, ids: Option<&Ids>) -> Result<Table> {
    table(Input::open(path)?, &Expected::list(id_columns, ids))
}

/// A table's notes, each with the file's name.
pub(super) fn notes(table: &Table, path: &Path) -> Vec<Message> {
    about(path, table.notes())
}

/// Puts the file's name before each note.
pub(super) fn about(path: &Path, notes: impl IntoIterator<Item = Message>) -> Vec<Message> {
    notes.into_iter().map(|note| message!("{}: {}", path.display().to_string(), note)).collect()
}

pub(super) fn at_line(fault: Fault, line: Option<u64>) -> Error {
    Error { place: line.map(Place::Line), ..fault.into() }
}

/// The node in a cell of a table that must name one.
pub(super) fn node_in(row: &mut impl Row, column: usize, ids: &Ids) -> Result<Node, Fault> {
    let id = row.id(column)?;
    ids.code(id).and_then(|code| ids.node_of(code)).ok_or_else(|| ids.unknown(id))
}

/// A cell of a raster that has a number, and is a node or part of one.
pub(super) struct NodeCell {
    pub node: Node,
    pub value: f64,
}

/// The cells of `band` that have a number, and a note if some that are not zero are no nodes.
pub(super) fn node_cells(band: &Band, ids: &Ids) -> (Vec<NodeCell>, Vec<Message>) {
    let on_nodes = ids.cells().map(|(cell, node)| NodeCell { node, value: band.values[cell] });
    let cells: Vec<NodeCell> = on_nodes.filter(|found| !found.value.is_nan()).collect();
    let passed = band.values.iter().filter(|value| value.abs() > 0.0).count()
        - cells.iter().filter(|found| found.value != 0.0).count();
    let note =
        (passed > 0).then(|| message!("{} passed over where the graph has no data", counted(passed, "cell")));
    (cells, band.notes.iter().cloned().chain(note).collect())
}

/// The refusal of a picture where numbers are needed.
pub(super) fn no_numbers() -> Error {
    Fault::malformed("as a list", "a picture holds no numbers; use a table, .asc or .tif").into()
}
