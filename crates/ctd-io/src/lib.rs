//! Graph formats, node ids and table output.
//!
//! [`read_graph`] turns a file into a graph with its [`Ids`]. [`PairReader`], [`read_nodes`] and
//! [`read_currents`] read files that name its nodes. [`TableWriter`] streams answers out, and
//! [`write_graph`] and [`write_matrix`] convert. Work runs in the caller's rayon pool.
//!
//! The feature `parquet` adds that format, and `plot` adds SVG plots.

mod account;
mod error;
mod ids;
mod index_file;
mod lists;
mod options;
mod palette;
#[cfg(feature = "plot")]
pub mod plot;
mod read;
mod source;
mod table;
mod text;
mod write;

pub use account::Account;
pub use ctd_core::{Message, Setting, Spelling, counted, message};
pub use error::{Error, Fault, Place, Result};
pub use ids::{Grid, IdList, Ids, Side};
pub use index_file::IndexFile;
pub use lists::{Currents, NodeList, PairBatch, PairReader, Unknown, read_currents, read_nodes};
pub use options::{Average, ColumnName, Format, Neighbours, ReadOptions, Weights};
pub use read::{Loaded, memory, read_graph};
pub use table::Values;
pub use write::{
    AtomicFile, Column, Kind, Matrix, OutputFormat, TableWriter, remove_unfinished_files, write_graph,
    write_matrix,
};
