//! The iterative solver's parts.

use ctd_core::lent::{Lanes, Preconditioner, Prices, Real};
use ctd_core::memory::{Budget, Workers};
use ctd_core::prices::directed;
use ctd_core::{Job, Result};

use super::flows::{Direction, Flows};
use super::orthomin::{Anchor, Operator, Orthomin};
use crate::accuracy::diverged;

/// The steps allowed for one solve, where five to fifteen are usual.
pub(super) const MOST_STEPS: u32 = 1000;

/// The bytes of one node's lanes in a vector.
const LINE: usize = 64;

/// The vectors that a worker holds at most: the iteration's five, and those of a column's proof.
const VECTORS: usize = 9;

/// The iterative solver.
pub(crate) struct Iterative {
    pub(super) flows: Flows,
    pub(super) preconditioner: Preconditioner,
    /// The multiples of π that the flows come from, and their sum.
    pub(super) weights: Vec<f64>,
    pub(super) total: f64,
    /// How far the weights have fallen below those that the preconditioner was made from.
    pub(super) staleness: f64,
    /// Those of conjugate gradients on the same pattern.
    pub prices: Prices,
    pub(super) memory: Budget,
}

impl Iterative {
    /// The bytes of one worker's vectors.
    pub fn worker_bytes(nodes: usize) -> u64 {
        (nodes * LINE * VECTORS) as u64
    }

    pub(super) fn len(&self) -> usize {
        self.flows.len()
    }

    pub(super) fn workers(&self, tasks: usize) -> Workers {
        self.memory.workers(tasks, Self::worker_bytes(self.len()))
    }

    pub(super) fn pair_seconds(&self) -> f64 {
        directed::ITERATING * self.prices.pair
    }

    pub(super) fn column_seconds(&self) -> f64 {
        directed::ITERATING * directed::COLUMN * self.prices.column
    }

    pub(super) fn operator<const N: usize>(
        &self,
        direction: Direction,
        anchor: Anchor<N>,
    ) -> Operator<'_, N> {
        Operator { flows: &self.flows, preconditioner: &self.preconditioner, direction, anchor }
    }

    /// Λ⁻¹ times `currents`, with about the share `aim` of their energy left as a residual.
    pub fn solve_roughly<T: Real, const N: usize>(
        &self,
        currents: &[Lanes<T, N>],
        aim: f64,
        job: &Job,
    ) -> Result<Vec<Lanes<T, N>>> {
        let operator = &self.operator(Direction::Forward, Anchor::Ground);
        let mut iteration = Orthomin::new(self.len())?;
        iteration.start(operator, |r| r.copy_from_slice(currents));
        iteration.reduce(operator, [aim; N], MOST_STEPS, &job.monitor)?;
        if !(0..N).all(|lane| iteration.expected_energy(lane) <= aim * iteration.first_energy(lane)) {
            return Err(diverged("a sketch", job));
        }
        Ok(iteration.x.iter().map(|&potential| potential * T::of(self.total)).collect())
    }
}
