//! Commute times, effective resistances and hitting times on graphs of millions of nodes.
//!
//! Build a [`Graph`] and an [`Index`] of it, and ask that any number of questions.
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
//!
//! Each question has a short method, as above, and a typed [`Query`] with all its options, for
//! [`Index::ask`]: [`Distances`], [`DistanceMatrix`], [`Nodes`], [`Edges`], [`Info`], [`Nearest`], [`Spectrum`],
//! [`Embed`], [`Cluster`], [`Walk`], [`Solve`], [`Absorb`], [`Currents`], [`Augment`] and [`Sparsify`].
//!
//! An index of a [`Digraph`] answers those that have a meaning for arcs, and refuses the others.
//!
//! ```
//! use ctd::{Digraph, Index, Measure, Options};
//!
//! let cycle = Digraph::from_arcs([(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)])?;
//! let index = Index::build(cycle, &Options::default())?;
//! assert!((index.distance([1, 0], Measure::Hitting)? - 2.0).abs() < 1e-6);
//! assert!(index.distance([1, 0], Measure::Resistance).is_err());
//! # Ok::<(), ctd::Error>(())
//! ```
//!
//! | feature | adds |
//! | --- | --- |
//! | `io`, on by default | `Source`, which reads a graph's file with its ids, and saved indexes |
//! | `formats` | the formats that need large libraries: archives, zstd, images, GeoTIFF, GraphML and `.npz` |
//! | `parquet` | that format |
//! | `plot` | SVG plots |

mod batch;
mod index;
mod options;
mod plan;
mod query;
#[cfg(feature = "io")]
mod saved;
mod size;
#[cfg(feature = "io")]
mod source;

pub use batch::Batch;
pub use ctd_approx::{Size, Sketch, Summary};
pub use ctd_core::flows::{Absorption, CurrentMap, CurrentMeasure, Per, Sets};
pub use ctd_core::graph::{Adjacency, Components, Merged};
pub use ctd_core::measures::Form;
pub use ctd_core::memory::{Budget, Reserved};
pub use ctd_core::spectrum::Embedding;
pub use ctd_core::sprs;
#[doc(hidden)]
pub use ctd_core::words;
pub use ctd_core::{
    Array, Duplicates, EdgeRows, Error, Estimate, Event, Graph, InstructionSet, Laplacian, Mass, Measure,
    Message, Monitor, Node, NodeMeasure, Pair, Result, Setting, Spelling, counted, message, setting,
};
pub use ctd_directed::{AnyGraph, Digraph, StrongComponents};
#[cfg(feature = "io")]
pub use ctd_io as io;
pub use ctd_points as points;
pub use index::{Index, Report};
pub use options::{Method, Options};
pub use plan::{Narrator, Part, Query, Remark, Route, Rows, Shift};
pub use query::*;
#[cfg(feature = "io")]
pub use source::{Source, explain};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
