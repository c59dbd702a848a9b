//! Graph formats, node ids and table output.
//!
//! [`read_graph`] turns a file into a graph with its [`Ids`]. [`PairReader`], [`read_nodes`] and
//! [`read_currents`] read files that name its nodes. [`TableWriter`] streams answers out, and
//! [`write_graph`] and [`write_matrix`] convert. Work runs in the caller's rayon pool.
//!
//! Plain and gzipped text and `.npy` need no feature. `formats` adds archives, zstd, xz, bzip2, images, GeoTIFF,
//! GraphML and `.npz`. `parquet` adds that format, and `plot` adds SVG plots.

#![cfg_attr(
    not(feature = "formats"),
    allow(unused, reason = "some code serves only the formats that are left out")
)]

mod account;
mod amend;
mod error;
mod feature;
mod grid;
mod ids;
mod index_file;
mod kind;
mod lists;
mod options;
mod palette;
#[cfg(feature = "plot")]
pub mod plot;
mod projection;
mod raster;
mod read;
mod signature;
mod source;
mod table;
mod text;
mod weight;
mod write;

pub use account::{Account, sizes};
pub use amend::{Amended, amend, merge};
pub use ctd_core::{Message, Setting, Spelling, counted, message};
pub use ctd_directed::AnyGraph;
pub use error::{Error, Fault, Place, Result};
pub use grid::Grid;
pub use ids::{IdList, Ids, Side};
pub use index_file::IndexFile;
pub use kind::Kind;
pub use lists::{
    Currents, NodeList, NodeValues, PairBatch, PairReader, read_currents, read_fixed, read_grounds,
    read_nodes,
};
pub use options::{Average, ColumnName, Format, Neighbours, ReadOptions, Unknown, Weights};
pub use read::{Loaded, memory, read_graph};
pub use table::Values;
pub use write::{
    AtomicFile, Column, Matrix, OutputFormat, TableWriter, remove_unfinished_files, write_graph, write_matrix,
};
