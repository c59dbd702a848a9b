//! Graphs, Laplacian solvers and the measures of the random walk.
//!
//! This crate knows no files, names or terminals. Most programs should use the `ctd` crate, which
//! picks a method and wraps all of this.

mod aligned;
mod array;
mod batch;
mod dense;
mod error;
mod estimate;
mod exact;
pub mod graph;
pub mod kmeans;
pub mod measures;
pub mod memory;
mod monitor;
mod parallel;
pub mod points;
mod pseudoinverse;
mod settings;
mod simd;
mod solver;
pub mod spectrum;
pub mod store;
pub mod walk;
mod words;

pub use array::Array;
pub use error::{Error, Result};
pub use estimate::Estimate;
pub use exact::{Audit, Columns, Cut, Exact, Part, Projector, Prospect};
pub use graph::{Duplicates, EdgeRows, Graph, Laplacian, Node, Pair};
pub use measures::{Measure, NodeMeasure};
pub use monitor::{Event, Monitor};
pub use pseudoinverse::{Mass, Pseudoinverse};
pub use settings::{Job, Settings, SolverKind, Workload};
pub use simd::InstructionSet;
#[doc(hidden)]
pub use simd::prefetch;
pub use solver::cg::PROBES;
pub use solver::signs::BLOCK;
