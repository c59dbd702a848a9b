//! A table of nodes as a map of their grid.

mod ascii;
#[cfg(feature = "formats")]
mod canvas;
#[cfg(feature = "formats")]
mod geotiff;
mod layer;
#[cfg(feature = "formats")]
mod picture;
#[cfg(feature = "formats")]
mod scale;

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use layer::{Content, Layer};

use super::column::{Cells, OutputRows};
use super::output::Output;
use super::{AtomicFile, Kind, OutputFormat, Sink};
use crate::error::listed;
use crate::feature::with_formats;
use crate::source::beside;
use crate::text::numbers::integer;
use crate::{Fault, Grid, Ids, Result};

/// The most bands that a TIFF can have.
const MAX_LAYERS: usize = u16::MAX as usize;

/// Writes the layers in one format.
type Encoder = fn(&[Layer], &Grid, &Ids, &mut Output) -> io::Result<()>;

fn encoder(format: OutputFormat) -> Result<Encoder> {
    match format {
        OutputFormat::GeoTiff => with_formats!("GeoTIFF", Ok(geotiff::write)),
        OutputFormat::Png => with_formats!("images", Ok(picture::write)),
        _ => Ok(ascii::write),
    }
}

pub(super) struct Map {
    encoder: Encoder,
    output: Output,
    /// The `.prj` file beside an ESRI raster.
    projection: Option<AtomicFile>,
    ids: Ids,
    grid: Grid,
    node_column: usize,
    layers: Vec<Layer>,
    /// The number on the map of each set that a column of text may name.
    set_numbers: HashMap<String, f64>,
    has_row: Vec<bool>,
    notes: Vec<String>,
}

impl Map {
    /// The last column of ids gives the cell. Its values are a column that names sets, and the floats or else the integers.
    pub fn create(
        path: &Path,
        format: OutputFormat,
        ids: &Ids,
        names: &[String],
        kinds: &[Kind],
    ) -> Result<Self> {
        let refuse = |need: &str| Err(Fault::Usage(format!("a .{format} map needs {need}")).into());
        let Some(grid) = ids.grid() else {
            return refuse("a graph that was read from a raster or an image; write a table instead");
        };
        let of = |kind| (0..kinds.len()).filter(move |&column| kinds[column] == kind);
        let layer = |column: usize, content| Layer::new(&names[column], column, content, ids.len());
        let sets = ids.sets();
        let set_names: Vec<String> = (0..sets.len()).map(|set| sets.bare_name(set)).collect();
        let set_column = of(Kind::Text).next().filter(|_| !sets.is_empty());

        let mut columns: Vec<(usize, Content)> =
            of(Kind::Float).map(|column| (column, Content::Measure)).collect();
        if columns.is_empty() {
            columns.extend(of(Kind::Integer).map(|column| (column, Content::Labels)));
        }
        let (mut notes, numbered) = (Vec::new(), number_sets(set_names));
        if let Some(column) = set_column {
            columns.retain(|_| format == OutputFormat::GeoTiff);
            columns.insert(0, (column, Content::Sets(numbered.clone())));
            if format != OutputFormat::Png
                && numbered.iter().any(|(name, number)| *name != number.to_string())
            {
                let key = listed(numbered.iter().map(|(name, number)| format!("{number} is {name}")));
                notes.push(format!("the map numbers the sets: {key}"));
            }
        }
        let (Some(node_column), 1..=MAX_LAYERS) = (of(Kind::Id).next_back(), columns.len()) else {
            return refuse("one measure for each node; write a table instead");
        };
        if columns.len() > 1 && format != OutputFormat::GeoTiff {
            return refuse(
                "one measure for each node; ask for one, or write .tif, which has a band for each",
            );
        }

        let mut projection = None;
        match ids.projection().filter(|_| format == OutputFormat::Raster).map(|projection| projection.text())
        {
            Some(Some(text)) => {
                projection.insert(AtomicFile::create(beside(path, "prj"))?).write_all(text)?
            }
            Some(None) => notes.push(
                "the map has the raster's place, but no .prj; write .tif to keep its projection".into(),
            ),
            None => {}
        }
        Ok(Self {
            encoder: encoder(format)?,
            output: Output::create(Some(path))?,
            projection,
            ids: ids.clone(),
            grid,
            node_column,
            layers: columns.into_iter().map(|(column, content)| layer(column, content)).collect(),
            set_numbers: numbered.into_iter().collect(),
            has_row: vec![false; ids.len()],
            notes,
        })
    }
}

/// Sets keep their names if those are all numbers above zero, as a raster's are. Otherwise they count from 1.
fn number_sets(names: Vec<String>) -> Vec<(String, f64)> {
    let own = |name: &String| integer(name.as_bytes()).filter(|&number| number > 0);
    let numbers: Option<Vec<i64>> = names.iter().map(own).collect();
    let numbers = numbers.unwrap_or_else(|| (1..=names.len() as i64).collect());
    names.into_iter().zip(numbers.into_iter().map(|number| number as f64)).collect()
}

impl Sink for Map {
    fn write(&mut self, batch: &OutputRows<'_>) -> Result<()> {
        let nodes = &batch.columns[self.node_column];
        for row in 0..batch.rows {
            for &node in nodes.members(row) {
                if std::mem::replace(&mut self.has_row[node as usize], true) {
                    return Err(Fault::Unwritable { format: "a map", what: "two values for one cell" }.into());
                }
                for layer in &mut self.layers {
                    layer.values[node as usize] = match batch.columns[layer.column] {
                        Cells::Text(names) => self.set_numbers.get(names[row]).copied().unwrap_or(f64::NAN),
                        numbers => numbers.float(row),
                    };
                }
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        (self.encoder)(&self.layers, &self.grid, &self.ids, &mut self.output)?;
        self.output.finish()?;
        self.projection.map_or(Ok(()), AtomicFile::commit)
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
