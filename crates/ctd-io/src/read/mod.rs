//! From a file to a graph. Every format gives a [`Draft`], which is finished in one place.

mod array;
mod cells;
mod chain;
mod counted;
mod dense;
mod dimacs;
mod direction;
mod doubts;
mod draft;
mod edge_list;
mod fitting;
mod format;
mod image;
mod market;
mod matrix;
pub mod memory;
mod metis;
mod networks;
mod npy;
#[cfg(feature = "formats")]
mod npz;
mod points;
mod raster;

use std::path::Path;

use draft::Draft;
pub use draft::Loaded;
use fitting::Holding;

use crate::error::in_file;
use crate::feature::with_formats;
use crate::raster::read_image;
use crate::source::Input;
use crate::table::roles::Roles;
use crate::table::{Expected, Table};
use crate::{Format, ReadOptions, Result};

/// Reads a graph from a file, from standard input if `path` is `-`, or from a folder of Parquet parts.
pub fn read_graph(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    in_file(path, || {
        let input = Input::open(path)?;
        let format = format::of_graph(&input, options.format)?;
        Holding::of(format, options).map_or(Ok(()), |holding| holding.check(options))?;
        let mut draft = read_draft(input, format, options)?;
        draft.account.file = path.display().to_string();
        if draft.account.format.is_empty() {
            draft.account.format = format.word();
        }
        draft.finish(options)
    })
}

fn read_draft(input: Input, format: Format, options: &ReadOptions) -> Result<Draft> {
    match format {
        Format::EdgeList | Format::Matrix | Format::Parquet => {
            let table = Table::open(input, format, &Expected::graph(options))?;
            let roles = Roles::choose(&table.schema, options)?;
            read_table(table, &roles, options)
        }
        Format::MatrixMarket => market::read(input.stream, options),
        Format::Npz => with_formats!(".npz", npz::read(input, options)),
        Format::Npy | Format::Pixels => array::read(input.stream, options),
        Format::Metis => metis::read(input.stream, options),
        Format::Dimacs => dimacs::read(input.stream, options),
        Format::GraphMl => with_formats!("GraphML", networks::graphml::read(input.stream, options)),
        Format::Gml => networks::gml::read(input.stream, options),
        Format::Pajek => networks::pajek::read(input.stream, options),
        Format::GeoTiff if options.format == Some(Format::Pixels) => {
            image::draft(read_image(input, format)?, options)
        }
        Format::Raster | Format::GeoTiff => raster::read(input, format, options),
        Format::Image | Format::Jpeg => image::draft(read_image(input, format)?, options),
    }
}

/// Reads any table, once its columns' roles are known.
fn read_table(mut table: Table, roles: &Roles, options: &ReadOptions) -> Result<Draft> {
    let mut draft = match roles {
        Roles::Edges(roles) => edge_list::read(&mut table, roles, options),
        Roles::Matrix(roles) => dense::read(&mut table, roles, options),
        Roles::Points(roles) => points::read(&mut table, roles, options),
    }?;
    draft.account.header = table.schema.header();
    draft.account.separator = table.top().map(|top| top.separator.word());
    draft.account.notes.splice(..0, table.notes());
    Ok(draft)
}
