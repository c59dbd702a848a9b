//! Graphs, Laplacian solvers and the measures of the random walk.
//!
//! This crate knows no files, names or terminals. Most programs should use the `ctd` crate, which
//! picks a method and wraps all of this.

mod crew;
pub mod edges;
mod error;
mod estimate;
mod exact;
pub mod flows;
mod form;
pub mod graph;
mod mass;
pub mod measures;
mod message;
mod monitor;
mod pseudoinverse;
mod settings;
pub mod share;
mod solver;
pub mod spectrum;
mod support;
pub mod walk;
mod words;
mod workload;

pub use error::{Error, Result};
pub use estimate::Estimate;
#[doc(hidden)]
pub use exact::lent;
pub use exact::{Audit, ColumnReader, Cut, Exact, Projector, Prospect, SolvedPart};
pub use graph::{Duplicates, EdgeRows, Graph, Laplacian, Node, Pair};
pub use mass::Mass;
pub use measures::{Measure, NodeMeasure};
pub use message::{Message, Setting, Spelling, counted, setting};
pub use monitor::{Event, Monitor};
pub use pseudoinverse::Pseudoinverse;
pub use settings::{Job, Settings, SolverKind};
pub use solver::cg::PROBES;
pub use solver::signs::BLOCK;
/// The crate of the sparse matrices that a [`Graph`] gives and takes.
pub use sprs;
pub use support::array::Array;
#[doc(hidden)]
pub use support::parallel::{cached, parts_mut};
pub use support::simd::InstructionSet;
#[doc(hidden)]
pub use support::simd::{prefetch, squared_distance};
pub use support::{memory, prices, store};
pub use workload::Workload;
