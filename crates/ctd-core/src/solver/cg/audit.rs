//! Measuring what a rough solve gets wrong where it matters.
//!
//! A small residual says little of one potential difference: a bottleneck holds one part in n of the
//! energy, and may be most of a resistance. But for a *probe* c with x = Gc, the error of cᵀz is exactly
//! xᵀr, where r is the residual of z. So a few solves for probes show the error of any number of others.

use std::sync::OnceLock;

use super::BLOCK_WAYS;
use super::currents::Currents;
use super::iteration::Iteration;
use super::sweeps::Vectors;
use super::witness::{PROBES, Witness};
use crate::Result;
use crate::support::aligned::Aligned;
use crate::support::parallel::cached;
use crate::support::simd::{Lanes, Real};

/// The aim for a probe's energy. Any x is the exact solution for Lx, so this only keeps that near to c.
const TOLERANCE: f64 = 0.01;

/// The probes of one network, with their solutions in each precision that has asked for them.
pub(crate) struct Probes {
    /// At every position, passed on to the core.
    pub(super) currents: Aligned<Lanes<f64, PROBES>>,
    /// The energy that they spent on the way.
    pub(super) known: Lanes<f64, PROBES>,
    pub(super) quick: OnceLock<Option<Witness<f32>>>,
    pub(super) careful: OnceLock<Option<Witness<f64>>>,
}

impl Probes {
    /// Their solutions by `iteration`, which are kept in `cell`; `None` if it cannot find them.
    pub(super) fn witness<'a, T: Real>(
        &self,
        cell: &'a OnceLock<Option<Witness<T>>>,
        iteration: &Iteration<'_, T>,
    ) -> Result<Option<&'a Witness<T>>> {
        let solve = || {
            let factor = &iteration.system.factor;
            let mut vectors = Vectors::<T, T, PROBES>::new(iteration.system, BLOCK_WAYS)?;
            let amounts = &self.currents[self.currents.len() - factor.len()..];
            let currents = Currents::Everywhere { amounts, known: self.known };
            let outcomes = Iteration { tolerance: TOLERANCE, ..*iteration }.run(&mut vectors, &currents)?;
            let mut potentials = vectors.x;
            let x = &mut *potentials;
            iteration.simd.run(
                #[inline(always)]
                || {
                    for k in 0..x.len() {
                        let mean = factor.mean(k, x);
                        x[k] -= mean;
                    }
                },
            );
            let energy = outcomes.iter().map(|outcome| outcome.energy).sum();
            let is_solved = outcomes.iter().all(|outcome| outcome.meets(TOLERANCE));
            Ok(is_solved.then_some(Witness { potentials, energy }))
        };
        Ok(cached(cell, solve)?.as_ref())
    }
}
