//! From a file to a graph. Every format gives a [`Draft`], which is finished in one place.

mod array;
mod cells;
mod counted;
mod dense;
mod dimacs;
mod direction;
mod doubts;
mod draft;
mod edge_list;
mod fitting;
pub(crate) mod format;
mod image;
mod market;
mod matrix;
pub mod memory;
mod metis;
mod networks;
mod npy;
mod npz;
mod picture;
mod points;
mod raster;

use std::path::Path;

use ctd_core::Graph;
use draft::Draft;
use fitting::Holding;
pub(crate) use matrix::is_one;

use crate::error::in_file;
use crate::source::Input;
use crate::table::roles::Roles;
use crate::table::{Expected, Table};
use crate::{Account, Format, Ids, ReadOptions, Result};

/// A graph, the ids of its nodes, and how they were read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// Its nodes' ids, and its [grid](Ids::grid) if it has one.
    pub ids: Ids,
    /// What was read, and how.
    pub account: Account,
}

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
        Format::Npz => npz::read(input, options),
        Format::Npy | Format::Pixels => array::read(input.stream, options),
        Format::Metis => metis::read(input.stream, options),
        Format::Dimacs => dimacs::read(input.stream, options),
        Format::GraphMl => networks::graphml::read(input.stream, options),
        Format::Gml => networks::gml::read(input.stream, options),
        Format::Pajek => networks::pajek::read(input.stream, options),
        Format::Raster => raster::read(input, options),
        Format::Image => picture::png(input.stream)?.into_draft(options),
        Format::Jpeg => picture::jpeg(input.stream)?.into_draft(options),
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
