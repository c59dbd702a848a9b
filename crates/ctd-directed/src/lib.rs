//! Walks on arcs: first-passage times and costs, stationary shares and absorption, for any Markov chain.
//!
//! This crate knows no files, names or terminals. Most programs should use the `ctd` crate.
//!
//! ```
//! use ctd_core::{Job, Measure, Settings};
//! use ctd_directed::{Chains, Digraph};
//!
//! let cycle = Digraph::from_arcs([(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)])?;
//! let chains = Chains::new(&cycle, None, &Settings::default());
//! let times = chains.of_pairs(&[[0, 2]], &[Measure::Hitting], &Job::default())?;
//! assert!((times[0][0].value - 2.0).abs() < 1e-6);
//! # Ok::<(), ctd_core::Error>(())
//! ```

mod accuracy;
mod any;
mod chains;
mod closed;
mod graph;
mod measures;
mod solver;
mod sweep;
mod toll;
pub mod work;
mod workshop;

pub use any::AnyGraph;
pub use chains::{Chains, Kept};
pub use graph::{Digraph, Obstacle, Reversible, StrongComponents};
