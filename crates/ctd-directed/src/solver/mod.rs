//! The ways to solve with a chain's matrix A = I − P: build once, solve many.
//!
//! A solver sees a [`Chain`]: one strong component, with a *ground*. G is the inverse of A without the ground, so G_uv is
//! the mean number of visits to v on the way from u to the ground. If the chain is closed, Λ = diag(π)A has zero row and
//! column sums.

mod chain;
pub(crate) mod dense;
mod direct;
mod iterative;
mod load;
mod plan;
mod prepared;
mod rows;
pub(crate) mod runs;
mod shares;
mod sketch;

pub(crate) use chain::Chain;
pub(crate) use iterative::Scale;
pub(crate) use plan::Plan;
pub(crate) use prepared::{Solver, Tolls};
pub(crate) use sketch::{Sample, Sketching};
