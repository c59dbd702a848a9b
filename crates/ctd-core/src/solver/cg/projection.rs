//! Random potentials by a rough solve:  z = G∇ᵀq  has  E[zzᵀ] = GLG = G.
//!
//! Only the core is solved for. An exactly eliminated node takes its parents' mean plus ±1/√D.

use super::audit::Probes;
use super::currents::Currents;
use super::iteration::Iteration;
use super::sweeps::Vectors;
use super::witness::PROBES;
use super::{BLOCK_WAYS, CAREFUL_LANES, ConjugateGradients, QUICK_ITERATIONS};
use crate::solver::signs::{BLOCK, Draws, Signs};
use crate::support::aligned::Aligned;
use crate::support::simd::{Lanes, Real};
use crate::{Job, Result};

/// One thread's way to draw blocks of potentials, with its workspace.
pub(crate) struct RoughSolves<'a> {
    solver: &'a ConjugateGradients,
    vectors: Option<Vectors<f32, f32, BLOCK>>,
}

impl<'a> RoughSolves<'a> {
    pub fn new(solver: &'a ConjugateGradients) -> Self {
        Self { solver, vectors: None }
    }

    /// Draws from the preconditioner alone, which gets each resistance to within a small factor.
    pub fn guess(&self, signs: Signs, z: &mut [Draws]) {
        let (solver, system) = (self.solver, &self.solver.quick);
        solver.simd.run(
            #[inline(always)]
            || {
                let core = &mut z[solver.reduction.core_start..];
                for k in (0..core.len()).rev() {
                    let noise: Draws = signs.times(k, 0, system.inverse_pivots[k].get().sqrt());
                    core[k] = system.factor.mean(k, core) + noise;
                }
                solver.extend_randomly(signs.branch(0), z);
            },
        );
    }

    /// Draws to `job.error` in the energy norm and to half of that on `probes`, and returns the error there.
    ///
    /// Potentials that even double precision cannot give are NaN.
    pub fn draw(&mut self, signs: Signs, probes: &Probes, z: &mut [Draws], job: &Job) -> Result<f64> {
        let (solver, tolerance) = (self.solver, job.error.powi(2));
        let core = &mut z[solver.reduction.core_start..];
        let mut gap = None;
        if let Some(quick) = solver.audited_quickly(probes, job)? {
            let vectors = match &mut self.vectors {
                Some(vectors) => vectors,
                none => none.insert(Vectors::new(quick.system, BLOCK_WAYS)?),
            };
            gap = solver.solve_signs(&quick, signs, 0, core, vectors)?;
            core.copy_from_slice(&vectors.x);
        }
        if gap.is_none() && solver.holds(f64::EPSILON, job) {
            self.vectors = None;
            let careful = solver.careful(tolerance, job)?;
            if let witness @ Some(_) = probes.witness(&probes.careful, &careful)? {
                gap = solver.solve_carefully(&Iteration { witness, ..careful }, signs, core)?;
            }
        }
        if gap.is_none() {
            core.fill(Lanes::splat(f32::NAN));
        }
        solver.simd.run(
            #[inline(always)]
            || solver.extend_randomly(signs.branch(0), z),
        );
        Ok(gap.unwrap_or(0.0).sqrt())
    }
}

impl ConjugateGradients {
    /// Takes `currents` at each position as probes, and solves for them as draws to `job.error` will need.
    pub fn probes(&self, mut currents: Aligned<Lanes<f64, PROBES>>, job: &Job) -> Result<Probes> {
        let known = self.simd.run(
            #[inline(always)]
            || self.reduction.restrict(&mut currents),
        );
        let probes = Probes { currents, known, quick: Default::default(), careful: Default::default() };
        self.audited_quickly(&probes, job)?;
        Ok(probes)
    }

    /// The iteration in f32, unless that is too coarse for `job.error` or for `probes`.
    fn audited_quickly<'a>(&'a self, probes: &'a Probes, job: &'a Job) -> Result<Option<Iteration<'a, f32>>> {
        if !self.holds(f32::EPSILON.into(), job) {
            return Ok(None);
        }
        let quick = self.iteration(&self.quick, QUICK_ITERATIONS, job.error.powi(2), job);
        let witness = probes.witness(&probes.quick, &quick)?;
        Ok(witness.map(|_| Iteration { witness, ..quick }))
    }

    /// Whether currents rounded to `epsilon` can meet `job.error`.
    fn holds(&self, epsilon: f64, job: &Job) -> bool {
        epsilon.powi(2) * self.condition() <= job.error.powi(2)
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
    ) -> Result<Option<f64>> {
        let mut vectors = Vectors::<f64, f64, CAREFUL_LANES>::new(iteration.system, 1)?;
        let mut currents = Aligned::zeroed(core.len())?;
        let mut mean_gap = 0.0;
        for first in (0..BLOCK).step_by(CAREFUL_LANES) {
            let Some(gap) = self.solve_signs(iteration, signs, first, &mut currents, &mut vectors)? else {
                return Ok(None);
            };
            mean_gap += gap * CAREFUL_LANES as f64 / BLOCK as f64;
            for (row, x) in core.iter_mut().zip(vectors.x.iter()) {
                row.0[first..][..CAREFUL_LANES].copy_from_slice(&x.cast().0);
            }
        }
        Ok(Some(mean_gap))
    }

    /// Solves into `vectors.x` for the lanes from `first` on, and returns the probes' gap if all met the tolerance.
    fn solve_signs<T: Real, const N: usize>(
        &self,
        iteration: &Iteration<'_, T>,
        signs: Signs,
        first: usize,
        currents: &mut [Lanes<T, N>],
        vectors: &mut Vectors<T, T, N>,
    ) -> Result<Option<f64>> {
        self.simd.run(
            #[inline(always)]
            || self.random_currents(signs, first, currents),
        );
        let outcomes =
            iteration.run(vectors, &Currents::Everywhere { amounts: currents, known: Lanes::zero() })?;
        let gap = outcomes.iter().map(|outcome| outcome.gap).sum::<f64>() / N as f64;
        Ok(outcomes.iter().all(|outcome| outcome.meets(iteration.tolerance)).then_some(gap))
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
