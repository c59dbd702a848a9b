//! Graphs, Laplacian solvers and the measures of the random walk.
//!
//! This crate knows no files, names or terminals. Most programs should use the `ctd` crate, which
//! picks a method and wraps all of this.

mod error;
mod estimate;
mod exact;
pub mod flows;
pub mod graph;
pub mod kmeans;
pub mod measures;
mod monitor;
pub mod points;
mod pseudoinverse;
mod settings;
mod solver;
pub mod spectrum;
mod support;
pub mod walk;
mod words;
mod workload;

pub use error::{Error, Result};
pub use estimate::Estimate;
pub use exact::{Audit, Columns, Cut, Exact, Part, Projector, Prospect};
pub use graph::{Duplicates, EdgeRows, Graph, Laplacian, Node, Pair};
pub use measures::{Measure, NodeMeasure};
pub use monitor::{Event, Monitor};
pub use pseudoinverse::{Mass, Pseudoinverse};
pub use settings::{Job, Settings, SolverKind};
pub use solver::cg::PROBES;
pub use solver::signs::BLOCK;
pub use support::array::Array;
pub use support::simd::InstructionSet;
#[doc(hidden)]
pub use support::simd::prefetch;
pub use support::{memory, prices, store};
pub use workload::Workload;
