//! Random potentials by a rough solve:  z = G∇ᵀq  has  E[zzᵀ] = GLG = G.
//!
//! Only the core is solved for. An exactly eliminated node takes its parents' mean plus ±1/√D.

use super::currents::Currents;
use super::iteration::Iteration;
use super::sweeps::Vectors;
use super::{CAREFUL_LANES, ConjugateGradients, QUICK_ITERATIONS};
use crate::aligned::Aligned;
use crate::simd::{Lanes, Real};
use crate::solver::signs::{BLOCK, Draw, Draws, Signs};
use crate::{Job, Result};

/// Random pairs whose differences show when a solve has settled.
const WATCHED: u64 = 64;

impl ConjugateGradients {
    /// Potentials that even double precision cannot give are NaN.
    pub(super) fn random_potentials(&self, job: Job) -> Draw<'_> {
        let (tolerance, core_size) = (job.error.powi(2), self.reduction.core_size);
        let condition = self.condition();
        let holds = move |epsilon: f64| epsilon * epsilon * condition <= tolerance;
        let mut kept = None;
        Box::new(move |signs, z| {
            let core = &mut z[self.reduction.core_start..];
            let mut solved = false;
            if holds(f32::EPSILON.into()) {
                let vectors = match &mut kept {
                    Some(vectors) => vectors,
                    None => kept.insert(Vectors::<f32, f32, BLOCK>::new(core_size)?),
                };
                let quick = self.iteration(&self.quick, QUICK_ITERATIONS, tolerance, &job);
                solved = self.solve_signs(&quick, signs, 0, core, vectors)?;
                core.copy_from_slice(&vectors.x);
            }
            if !solved && holds(f64::EPSILON) {
                kept = None;
                solved = self.solve_carefully(&self.careful(tolerance, &job)?, signs, core)?;
            }
            if !solved {
                core.fill(Lanes::splat(f32::NAN));
            }
            self.simd.run(
                #[inline(always)]
                || self.extend_randomly(signs.branch(0), z),
            );
            Ok(())
        })
    }

    /// About Σ d_k G_kk. Rounding the currents adds this much energy, times the squared precision, and it
    /// may all fall on one weak edge, whose own energy is 1. No residual would show that.
    fn condition(&self) -> f64 {
        let sensitivity = &self.sensitivity()[self.reduction.core_start..];
        self.quick.factor.pivots.iter().zip(sensitivity).map(|(pivot, root)| pivot * root * root).sum()
    }

    fn solve_carefully(
        &self,
        iteration: &Iteration<'_, f64>,
        signs: Signs,
        core: &mut [Draws],
    ) -> Result<bool> {
        let mut vectors = Vectors::<f64, f64, CAREFUL_LANES>::new(core.len())?;
        let mut currents = Aligned::zeroed(core.len())?;
        for first in (0..BLOCK).step_by(CAREFUL_LANES) {
            if !self.solve_signs(iteration, signs, first, &mut currents, &mut vectors)? {
                return Ok(false);
            }
            for (row, x) in core.iter_mut().zip(vectors.x.iter()) {
                row.0[first..][..CAREFUL_LANES].copy_from_slice(&x.cast().0);
            }
        }
        Ok(true)
    }

    /// Solves into `vectors.x` for the lanes from `first` on, and tells whether all met the tolerance.
    fn solve_signs<T: Real, const N: usize>(
        &self,
        iteration: &Iteration<'_, T>,
        signs: Signs,
        first: usize,
        currents: &mut [Lanes<T, N>],
        vectors: &mut Vectors<T, T, N>,
    ) -> Result<bool> {
        self.simd.run(
            #[inline(always)]
            || self.random_currents(signs, first, currents),
        );
        let node = |index: u64| (signs.branch(3).bits(index) % currents.len() as u64) as u32;
        let watched = &Vec::from_iter((0..WATCHED).map(|pair| [node(2 * pair), node(2 * pair + 1)]));
        let currents = Currents::Everywhere { amounts: currents, known: Lanes::zero(), watched };
        Ok(iteration.run(vectors, &currents)?.iter().all(|outcome| outcome.meets(iteration.tolerance)))
    }

    /// ∇ᵀq on the core: a current of ±√w along each edge and spoke. A star's centre shares out what it gets.
    #[inline(always)]
    fn random_currents<T: Real, const N: usize>(&self, signs: Signs, first: usize, b: &mut [Lanes<T, N>]) {
        let (operator, on_edges, on_spokes) = (&self.reduction.operator, signs.branch(1), signs.branch(2));
        b.fill(Lanes::zero());
        for (edge, (&[from, to], weight)) in operator.ends.iter().zip(&operator.weights).enumerate() {
            let current = on_edges.times(edge, first, weight.sqrt());
            b[from as usize] += current;
            b[to as usize] -= current;
        }
        let (stars, mut flows) = (&operator.stars, Vec::new());
        for (star, pivot) in stars.pivots.iter().enumerate() {
            let mut total = Lanes::zero();
            flows.clear();
            for spoke in stars.range(star) {
                let flow = on_spokes.times(spoke, first, (stars.shares[spoke] * pivot).sqrt());
                flows.push(flow);
                total += flow;
            }
            // The heaviest spoke would cancel against itself, so it takes the balance of the others.
            let mut balance = Lanes::zero();
            for ((leaf, share), &flow) in stars.column(star).zip(&flows).skip(1) {
                let current = flow - total * T::of(share);
                b[leaf] += current;
                balance += current;
            }
            b[stars.parents[stars.range(star).start] as usize] -= balance;
        }
    }

    #[inline(always)]
    fn extend_randomly(&self, signs: Signs, z: &mut [Draws]) {
        for position in (0..self.reduction.core_start).rev() {
            let (columns, column, offset) = self.reduction.locate(position);
            let mut potential = signs.times(position, 0, columns.pivots[column].sqrt().recip());
            for (parent, share) in columns.column(column) {
                potential += z[offset + parent] * share as f32;
            }
            z[position] = potential;
        }
    }
}
