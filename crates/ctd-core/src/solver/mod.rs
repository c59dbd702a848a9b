//! The two ways to solve with a Laplacian, behind one contract: build once, solve many.
//!
//! A solver sees a [`Network`]: no loops, weights near 1, and one *ground* in each component that is
//! held at potential zero. G is the inverse of L without the grounds, padded with zeros. It has no
//! negative entry, and agrees with L⁺ on currents that sum to zero.

pub(crate) mod cg;
pub(crate) mod cholesky;
mod columns;
pub(crate) mod network;
pub(crate) mod peel;
mod position;
mod search;
pub(crate) mod signs;
mod tiles;

pub(crate) use network::Network;
pub(crate) use position::{Ends, Position, invert, permuted};
pub(crate) use tiles::Inspection;

pub(crate) use crate::workload::Prices;

use crate::support::simd::Lanes;
use crate::{Estimate, Job, Result, SolverKind};
use cg::ConjugateGradients;
use cholesky::Cholesky;

/// A prepared solver. It aims at `job.error` and reports what it reached; callers judge that.
pub(crate) enum Solver {
    Iterative(Box<ConjugateGradients>),
    Direct(Box<Cholesky>),
}

/// Calls the method of one name that both solvers have.
macro_rules! either {
    ($solver:ident.$method:ident($($argument:expr),*)) => {
        match $solver {
            Self::Iterative(solver) => solver.$method($($argument),*),
            Self::Direct(solver) => solver.$method($($argument),*),
        }
    };
}

impl Solver {
    pub fn kind(&self) -> SolverKind {
        match self {
            Self::Iterative(_) => SolverKind::Cg,
            Self::Direct(_) => SolverKind::Cholesky,
        }
    }

    /// Its exact factor, if it has one.
    pub fn factor(&self) -> Option<&Cholesky> {
        if let Self::Direct(factor) = self { Some(factor) } else { None }
    }

    /// Its iteration and preconditioner, if it has no factor.
    pub fn iterative(&self) -> Option<&ConjugateGradients> {
        if let Self::Iterative(solver) = self { Some(solver) } else { None }
    }

    /// What further work costs.
    pub fn prices(&self) -> Prices {
        either!(self.prices())
    }

    /// The ground of the component of `node`.
    pub fn ground(&self, node: Position) -> Position {
        either!(self.ground(node))
    }

    /// (e_u − e_v)ᵀG(e_u − e_v) for each pair by itself, without cancellation.
    pub fn resistances(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        either!(self.resistances(pairs, job))
    }

    /// G_uv for each `[u, v]`, aiming at `job.error` · √(G_uu G_vv). Each run of one `u` costs a column.
    pub fn entries(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        either!(self.entries(pairs, job))
    }

    /// Shows Gb for sparse currents b, as accurate as [`entries`](Self::entries). A column may be shown again, improved.
    pub fn inspect(&self, columns: &Inspection<'_>, job: &Job) -> Result<()> {
        either!(self.inspect(columns, job))
    }

    /// Writes Gb to `potentials` for each column b of `currents`; both have a row of `width` for each position.
    ///
    /// Returns each column's error in the energy norm ‖x‖ = √(xᵀLx), aiming at `job.error` · ‖Gb‖.
    pub fn solve(
        &self,
        currents: &[f64],
        potentials: &mut [f64],
        width: usize,
        job: &Job,
    ) -> Result<Vec<f64>> {
        either!(self.solve(currents, potentials, width, job))
    }

    /// The same for eight columns in place. Returns the largest of their errors.
    pub fn solve_tile(&self, tile: &mut [Lanes<f64, 8>], job: &Job) -> Result<f64> {
        either!(self.solve_tile(tile, job))
    }

    /// The error of one potential from [`solve`](Self::solve), given its column's error and the
    /// potential `size` that the currents would give there if all were positive.
    pub fn potential_error(&self, node: Position, size: f64, column_error: f64) -> f64 {
        either!(self.potential_error(node, size, column_error))
    }
}
