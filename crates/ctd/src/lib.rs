//! Commute times, effective resistances and hitting times on graphs of millions of nodes.
//!
//! Build a [`Graph`], prepare an [`Index`] for it once, and ask that for any number of batches.
//!
//! ```
//! use ctd::{Graph, Index, Measure, Options};
//!
//! // A path of five nodes with unit conductances.
//! let graph = Graph::from_edges((0..4).map(|u| (u, u + 1, 1.0)))?;
//! let index = Index::build(graph, &Options::default())?;
//! let times = index.distances(&[[0, 4], [1, 2]], Measure::Commute)?;
//! assert!((times[0] - 32.0).abs() < 1e-6 * 32.0);
//! # Ok::<(), ctd::Error>(())
//! ```
//!
//! Every answer is within [`Options::error`], 1e-6 by default, or is an [`Error`]. The library prints
//! nothing, runs in the caller's rayon pool, and gives the same bits on any number of threads. A
//! [`Monitor`] hears of progress and can cancel.

mod batch;
mod cluster;
mod counts;
mod explain;
mod index;
mod matrix;
mod measures;
mod method;
mod nearest;
mod options;
mod pairs;
mod saved;
mod sketching;
mod source;
mod spectral;

pub use batch::Batch;
pub use cluster::{Cluster, Clusters};
pub use counts::counts;
pub use ctd_approx::Sketch;
pub use ctd_core::spectrum::Embedding;
#[doc(hidden)]
pub use ctd_core::words;
pub use ctd_core::{
    Duplicates, EdgeRows, Error, Estimate, Event, Graph, InstructionSet, Laplacian, Measure, Monitor, Node,
    NodeMeasure, Pair, Result, Workload, points, walk,
};
pub use ctd_io as io;
pub use explain::explain;
pub use index::Index;
pub use measures::GraphMeasure;
pub use method::{Method, Report};
pub use nearest::{Nearest, Ranking};
pub use options::Options;
pub use pairs::Pairs;
pub use source::Source;
pub use spectral::{Embed, EmbeddingKind};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
