//! Graphs, Laplacian solvers and the measures of the random walk.
//!
//! This crate knows no files, names or terminals. Most programs should use the `ctd` crate, which
//! picks a method and wraps all of this.

mod array;
mod error;
pub mod graph;
mod monitor;
pub mod points;
mod words;

pub use array::Array;
pub use error::{Error, Result};
pub use graph::{Duplicates, EdgeRows, Graph, Laplacian, Node, Pair};
pub use monitor::{Event, Monitor};
