//! Sets of nodes, boundaries and the currents that run between them.
//!
//! A [`Circuit`] is a graph with solvers: its own, or one made for it with some nodes joined and others held at a
//! potential. It gives the [`Potentials`] of any [`Drive`]s, a block at a time. Everything else here chooses
//! the drives and reads their potentials.

mod absorption;
mod boundary;
mod circuit;
mod distances;
mod loads;
mod pairs;
mod pairwise;
mod potentials;
mod sets;
mod settle;
mod shorts;
mod tally;
mod terminals;
mod tile;
mod wiring;

pub use absorption::{Absorption, absorb};
pub use boundary::Boundary;
pub use circuit::{Circuit, Found};
pub use distances::distances;
pub use pairs::{among, between};
pub use potentials::{Drive, Potentials};
pub use sets::Sets;
pub use tally::{CurrentMap, CurrentMeasure, Per};
pub use terminals::{all_to_one, one_to_all};
