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
pub(crate) mod signs;
mod tiles;

pub(crate) use network::Network;
pub(crate) use tiles::Inspection;

pub(crate) use crate::workload::Prices;

use crate::support::simd::Lanes;
use crate::support::store::Sections;
use crate::{Estimate, Job, Result};

/// A node's place in a solver's elimination order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Position(pub u32);

impl Position {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<Position> for u32 {
    fn from(position: Position) -> Self {
        position.0
    }
}

/// Two positions in one component.
pub(crate) type Ends = [Position; 2];

/// A prepared solver. It aims at `job.error` and reports what it reached; callers judge that.
pub(crate) trait Solver: Send + Sync {
    /// What further work costs.
    fn prices(&self) -> Prices;

    /// Adds sections whose names start with `name`, unless building afresh is as good as loading.
    fn save<'a>(&'a self, _name: &str, _sections: &mut Sections<'a>) {}

    /// Itself, if it has a preconditioner to lend.
    fn iterative(&self) -> Option<&cg::ConjugateGradients> {
        None
    }

    /// The ground of the component of `node`.
    fn ground(&self, node: Position) -> Position;

    /// (e_u − e_v)ᵀG(e_u − e_v) for each pair by itself, without cancellation.
    fn resistances(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>>;

    /// G_uv for each `[u, v]`, aiming at `job.error` · √(G_uu G_vv). Each run of one `u` costs a column.
    fn entries(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>>;

    /// Shows Gb for sparse currents b, as accurate as [`entries`](Self::entries). A column may be shown again, improved.
    fn inspect(&self, columns: &Inspection<'_>, job: &Job) -> Result<()>;

    /// Whether the table has G_uv.
    fn tabulates(&self, _pair: Ends) -> bool {
        false
    }

    /// G_uv for pairs that the table has. The first call makes the table.
    fn table(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        self.entries(pairs, job)
    }

    /// Writes Gb to `potentials` for each column b of `currents`; both have a row of `width` for each position.
    ///
    /// Returns each column's error in the energy norm ‖x‖ = √(xᵀLx), aiming at `job.error` · ‖Gb‖.
    fn solve(&self, currents: &[f64], potentials: &mut [f64], width: usize, job: &Job) -> Result<Vec<f64>>;

    /// The same for eight columns in place, on one thread. Returns the largest of their errors.
    fn solve_tile(&self, tile: &mut [Lanes<f64, 8>], job: &Job) -> Result<f64> {
        let currents: Vec<f64> = bytemuck::cast_slice(tile).to_vec();
        Ok(self.solve(&currents, bytemuck::cast_slice_mut(tile), 8, job)?.into_iter().fold(0.0, f64::max))
    }

    /// The error of one potential from [`solve`](Self::solve), given its column's error and the
    /// potential `size` that the currents would give there if all were positive.
    fn potential_error(&self, node: Position, size: f64, column_error: f64) -> f64;

    /// Its exact factor, if it has one.
    fn factor(&self) -> Option<&cholesky::Cholesky> {
        None
    }

    /// The rows of sixteen f32 that a projector works in.
    fn workspace_rows(&self) -> usize {
        0
    }
}

/// The inverse of a permutation.
pub(crate) fn invert(order: &[u32]) -> Vec<u32> {
    let mut place = vec![0; order.len()];
    for (index, &item) in order.iter().enumerate() {
        place[item as usize] = index as u32;
    }
    place
}
