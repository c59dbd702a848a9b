//! A value for each cell of a grid, as an ESRI raster or as a picture of labels.

use std::io::Write;
use std::path::Path;

use super::column::Batch;
use super::output::Output;
use super::text::end_line;
use super::{AtomicFile, Kind, OutputFormat, Sink};
use crate::source::beside;
use crate::text::numbers::{push_float, push_number};
use crate::{Fault, Grid, Ids, Result};

/// What most GIS programs expect; it moves if a cell has this value.
const NODATA: f64 = -9999.0;

pub(super) struct Map {
    output: Output,
    /// The `.prj` file beside a raster.
    projection: Option<AtomicFile>,
    picture: bool,
    has_floats: bool,
    grid: Grid,
    node_column: usize,
    value_column: usize,
    /// A value for each cell, or none.
    cells: Vec<Option<f64>>,
}

impl Map {
    /// The last column of ids gives the cell, and the one column of floats, or else of integers, its value.
    pub fn create(path: &Path, format: OutputFormat, ids: &Ids, kinds: &[Kind]) -> Result<Self> {
        let picture = format == OutputFormat::Png;
        let of = |kind| (0..kinds.len()).filter(|&column| kinds[column] == kind).collect::<Vec<_>>();
        let values =
            if picture || !kinds.contains(&Kind::Float) { of(Kind::Integer) } else { of(Kind::Float) };
        let refuse = |need: &str| {
            Err(Fault::Usage(format!("a .{format} map needs {need}; write a table instead")).into())
        };
        let Some(grid) = ids.grid() else { return refuse("a graph that was read from a raster or an image") };
        if picture && kinds.contains(&Kind::Float) {
            return refuse("a label for each node, such as its cluster");
        }
        let (Some(&node_column), &[value_column]) = (of(Kind::Id).last(), &values[..]) else {
            return refuse("one measure for each node");
        };
        let cells = vec![None; grid.cell_count()];
        let mut projection = None;
        if let Some(text) = ids.projection().filter(|_| !picture) {
            projection.insert(AtomicFile::create(beside(path, "prj"))?).write_all(text)?;
        }
        let (output, has_floats) = (Output::create(Some(path))?, kinds[value_column] == Kind::Float);
        Ok(Self { output, projection, picture, has_floats, grid, node_column, value_column, cells })
    }

    fn write_raster(&mut self) -> Result<()> {
        let Grid { rows, columns, left, bottom, cell_size } = self.grid;
        let lowest =
            self.cells.iter().flatten().copied().filter(|value| value.is_finite()).fold(0.0, f64::min);
        let nodata = if lowest > NODATA { NODATA } else { (2.0 * lowest).floor() };
        let header = format!(
            "ncols {columns}\nnrows {rows}\nxllcorner {left}\nyllcorner {bottom}\ncellsize {cell_size}\nNODATA_value {nodata}\n"
        );
        self.output.write(header.as_bytes())?;
        let (cells, width, has_floats) = (&self.cells, columns as usize, self.has_floats);
        Ok(self.output.write_rows(rows as usize, width, |row, out| {
            for cell in &cells[row * width..][..width] {
                match cell.filter(|value| value.is_finite()) {
                    Some(value) if has_floats => push_float(out, value),
                    value => push_number(out, value.unwrap_or(nodata)),
                }
                out.push(b' ');
            }
            end_line(out);
        })?)
    }

    /// Cells with no label are transparent.
    fn write_picture(&mut self) -> Result<()> {
        let pixel = |cell: &Option<f64>| match *cell {
            Some(label) if label >= 0.0 => {
                let [red, green, blue] = crate::palette::colour(label as usize);
                [red, green, blue, u8::MAX]
            }
            _ => [0; 4],
        };
        let pixels: Vec<u8> = self.cells.iter().flat_map(pixel).collect();
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.grid.columns, self.grid.rows);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&pixels))
            .map_err(std::io::Error::other)?;
        Ok(self.output.write(&bytes)?)
    }
}

impl Sink for Map {
    fn write(&mut self, batch: &Batch<'_>) -> Result<()> {
        for row in 0..batch.rows {
            let Some(cell) = batch.columns[self.node_column].node(row).and_then(|node| batch.ids.cell(node))
            else {
                continue;
            };
            if self.cells[cell].replace(batch.columns[self.value_column].float(row)).is_some() {
                return Err(Fault::Unwritable { format: "a map", what: "several values for one cell" }.into());
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if self.picture {
            self.write_picture()?
        } else {
            self.write_raster()?
        }
        self.output.finish()?;
        self.projection.map_or(Ok(()), AtomicFile::commit)
    }
}
