//! The passes over memory that make up an iteration.
//!
//! With the preconditioner M = F D Fᵀ, the residual r and the direction p are kept multiplied by F⁻¹
//! and Fᵀ. Then everything in an iteration fuses into two sweeps: one backward, one forward.
//!
//! Threads can share the sweeps, stage by stage, in a fixed number of *ways*. Each way adds its currents to a copy
//! of q of its own, so the sums do not depend on the threads.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::currents::Currents;
use super::operator::{AHEAD, CHUNK, Operator};
use super::stages::{PARTS, Stage, Stages, Visible, sweep_forward, total};
use crate::Result;
use crate::solver::columns::Eliminations;
use crate::solver::network::extremes;
use crate::support::aligned::Aligned;
use crate::support::simd::{InstructionSet, Lanes, Real, prefetch};

/// The scattered reads crowd out the processor's own prefetching, so rows are fetched this far ahead too.
const ROWS_AHEAD: usize = 16;

/// The operator and its approximate factor in one precision.
pub(super) struct System<T> {
    pub operator: Operator<T>,
    pub factor: Eliminations<T>,
    pub stages: Stages,
    /// 1/D_k, and 0 for the ground.
    pub inverse_pivots: Vec<T>,
    /// The least and the greatest of them, before any clamping.
    pub inverse_range: (f64, f64),
    degrees: Vec<f64>,
    simd: InstructionSet,
}

impl<T: Real> System<T> {
    /// 1/D_k, or zero in the lanes where that is beyond `cap`.
    #[inline(always)]
    fn inverse_pivot<const N: usize>(&self, k: usize, cap: Lanes<T, N>) -> Lanes<T, N> {
        Lanes::splat(self.inverse_pivots[k])
            .zip(cap, |inverse, cap| if inverse <= cap { inverse } else { T::of(0.0) })
    }

    pub fn new(
        operator: &Operator<f64>,
        factor: Eliminations<T>,
        stages: Stages,
        simd: InstructionSet,
    ) -> Self {
        let inverses = || factor.pivots[..factor.len() - 1].iter().map(|pivot| pivot.recip());
        let inverse_range = extremes(inverses());
        let inverse_pivots = inverses().chain([0.0]).map(|x| T::of(x.min(T::LARGEST))).collect();
        let (degrees, operator) = rayon::join(|| operator.degrees(factor.len()), || operator.rounded());
        Self { operator, factor, inverse_pivots, inverse_range, degrees, stages, simd }
    }

    /// x += step · t in `rows`, which are all that `x` and `excess` have. Clears the excess, or else returns Σ d_k x_k².
    #[inline(always)]
    fn take_step<X: Real, const N: usize>(
        &self,
        rows: Range<usize>,
        x: &mut [Lanes<X, N>],
        (t, step): (&[Lanes<T, N>], Lanes<X, N>),
        excess: Option<&mut [Lanes<X, N>]>,
    ) -> Lanes<f64, N> {
        let mut squares = Lanes::zero();
        for ((x, t), &degree) in x.iter_mut().zip(&t[rows.clone()]).zip(&self.degrees[rows]) {
            *x += t.cast() * step;
            if excess.is_none() {
                squares += x.cast::<f64>() * x.cast() * degree;
            }
        }
        excess.into_iter().for_each(|excess| excess.fill(Lanes::zero()));
        squares
    }

    /// q ← keep · r − α F⁻¹q in `columns`, which pass their currents on.  Returns their part of qᵀD⁻¹q.
    #[inline(always)]
    fn pass_on<const N: usize>(
        &self,
        columns: Range<usize>,
        (r, keep): (&[Lanes<T, N>], T),
        (q, alpha): (&mut [Lanes<T, N>], Lanes<T, N>),
        cap: Lanes<T, N>,
    ) -> Lanes<f64, N> {
        let mut rho = Lanes::zero();
        for first in columns.clone().step_by(CHUNK) {
            let mut partial = Lanes::zero();
            for k in first..columns.end.min(first + CHUNK) {
                let current = q[k];
                prefetch(q, k + 4 * ROWS_AHEAD);
                prefetch(r, k + ROWS_AHEAD);
                for ((parent, share), coming) in self.factor.column_and_coming(k, 2 * AHEAD as isize) {
                    prefetch(q, coming);
                    q[parent] += current * share;
                }
                q[k] = r[k] * keep - current * alpha;
                partial += q[k] * (q[k] * self.inverse_pivot(k, cap));
            }
            rho += partial.widen();
        }
        rho
    }
}

/// The vectors of `N` systems that iterate in precision `T` and keep their solutions in `X`.
pub(super) struct Vectors<T, X, const N: usize> {
    pub x: Aligned<Lanes<X, N>>,
    /// Lx − b, when it has just been computed. Most solves never touch its pages.
    pub excess: Aligned<Lanes<X, N>>,
    /// F⁻¹ times the residual.
    r: Aligned<Lanes<T, N>>,
    /// Fᵀ times the direction.
    p: Aligned<Lanes<T, N>>,
    /// The direction.
    t: Aligned<Lanes<T, N>>,
    /// L times the direction.
    q: Aligned<Lanes<T, N>>,
    sharing: Option<Sharing<X, N>>,
}

/// How threads share the sweeps.
struct Sharing<X, const N: usize> {
    stages: Vec<Stage>,
    /// Each way's chunks of the operator.
    runs: Vec<Range<usize>>,
    /// For each way but the first, room for a copy of q or of the excess. It is zero between iterations.
    copies: Vec<Aligned<Lanes<X, N>>>,
}

/// The numbers by which a backward sweep moves on.
#[derive(Clone, Copy)]
pub(super) struct Stride<T, X, const N: usize> {
    pub step: Lanes<X, N>,
    pub beta: Lanes<T, N>,
    pub cap: Lanes<T, N>,
}

/// The rows of one part of a backward sweep.
struct Part<'a, T, X, const N: usize> {
    x: &'a mut [Lanes<X, N>],
    r: &'a [Lanes<T, N>],
    p: &'a mut [Lanes<T, N>],
    q: &'a mut [Lanes<T, N>],
    t: Visible<'a, Lanes<T, N>>,
}

impl<T: Real, X: Real, const N: usize> Part<'_, T, X, N> {
    /// x += step · t;  p ← D⁻¹r + βp;  t ← F⁻ᵀp;  q ← 0, in `columns`.
    #[inline(always)]
    fn descend<const SHARED: bool>(
        &mut self,
        system: &System<T>,
        columns: Range<usize>,
        stride: Stride<T, X, N>,
    ) {
        let (Self { x, r, p, q, t }, factor) = (self, &system.factor);
        let start = if SHARED { t.part.start } else { 0 };
        for k in columns.rev() {
            let (row, coming) = (k - start, (k - start).wrapping_sub(ROWS_AHEAD));
            prefetch(x, coming);
            for vector in [&*t.own, r, p, q] {
                prefetch(vector, coming);
            }
            x[row] += t.own[row].cast() * stride.step;
            p[row] = r[row] * system.inverse_pivot(k, stride.cap) + p[row] * stride.beta;
            q[row] = Lanes::zero();
            // `Eliminations::mean`, fetching ahead as it goes.
            let entries = factor.range(k);
            let base = if entries.is_empty() {
                Lanes::zero()
            } else {
                t.get::<SHARED>(factor.parents[entries.start] as usize)
            };
            let mut offset = p[row];
            for ((parent, share), coming) in factor.column_and_coming(k, -2 * AHEAD as isize) {
                prefetch(t.own, coming.wrapping_sub(start));
                offset += (t.get::<SHARED>(parent) - base) * share;
            }
            t.own[row] = base + offset;
        }
    }
}

fn rows_of(chunk: usize, nodes: usize) -> Range<usize> {
    chunk * CHUNK..nodes.min((chunk + 1) * CHUNK)
}

impl<T: Real, X: Real, const N: usize> Vectors<T, X, N> {
    /// For up to two ways.
    pub const BYTES_PER_NODE: usize = N * (4 * size_of::<T>() + 3 * size_of::<X>());

    /// Vectors for sweeps in so many `ways`, as far as `system` allows that.
    pub fn new(system: &System<T>, ways: usize) -> Result<Self> {
        let nodes = system.factor.len();
        let vector = |step| Aligned::staggered(nodes, step);
        let (x, excess) = (Aligned::staggered(nodes, 0)?, Aligned::staggered(nodes, 1)?);
        let mut sharing = None;
        if ways > 1 && system.stages.are_cut() {
            let copies =
                (6..).take(ways - 1).map(|step| Aligned::staggered(nodes, step)).collect::<Result<_>>()?;
            sharing = Some(Sharing {
                stages: system.stages.for_ways(ways),
                runs: system.operator.runs(ways),
                copies,
            });
        }
        Ok(Self { x, excess, r: vector(2)?, p: vector(3)?, t: vector(4)?, q: vector(5)?, sharing })
    }

    pub fn are_shared(&self) -> bool {
        self.sharing.is_some()
    }

    /// Forgets values that overflowed, which multiplying by zero would not.
    pub fn scrub(&mut self) {
        [&mut self.r, &mut self.p, &mut self.t].into_iter().for_each(|vector| vector.fill(Lanes::zero()));
    }

    /// x += step · t;  p ← D⁻¹r + βp;  t ← F⁻ᵀp;  q ← Lt.  Returns tᵀLt.
    pub fn backward(&mut self, system: &System<T>, stride: Stride<T, X, N>) -> Lanes<f64, N> {
        let (x, r, p, q, t) = (&mut *self.x, &*self.r, &mut *self.p, &mut *self.q, &mut *self.t);
        let Some(Sharing { stages, runs, copies }) = &mut self.sharing else {
            return system.simd.run(
                #[inline(always)]
                || {
                    let (nodes, mut energy) = (x.len(), Lanes::zero());
                    let (r, p, q, t) = (&r[..nodes], &mut p[..nodes], &mut q[..nodes], &mut t[..nodes]);
                    let mut all = Part { x, r, p, q, t: Visible::whole(t) };
                    for chunk in (0..nodes.div_ceil(CHUNK)).rev() {
                        all.descend::<false>(system, rows_of(chunk, nodes), stride);
                        energy += system.operator.apply(chunk, all.t.own, Some(all.q)).widen();
                    }
                    energy
                },
            );
        };
        for stage in stages.iter().rev() {
            let parts = (stage.split(x), stage.split(p), stage.split(q), stage.views(t));
            parts.into_par_iter().for_each(|(x, p, q, t)| {
                let columns = t.part.clone();
                let mut part = Part { x, r: &r[columns.clone()], p, q, t };
                system.simd.run(
                    #[inline(always)]
                    || part.descend::<true>(system, columns, stride),
                );
            });
        }
        let ways = with_copies(q, copies).into_par_iter().zip(&*runs);
        total(ways.map(|(q, run)| system.operator.apply_run(run.clone(), t, Some(q), system.simd)))
    }

    /// r ← keep · r − α F⁻¹q.  Returns rᵀD⁻¹r, the residual's energy under M.
    pub fn forward(
        &mut self,
        system: &System<T>,
        keep: T,
        alpha: Lanes<T, N>,
        cap: Lanes<T, N>,
    ) -> Lanes<f64, N> {
        let (nodes, r) = (self.r.len(), &*self.r);
        let pass_on = |q: &mut [Lanes<T, N>], columns: Range<usize>| {
            system.simd.run(
                #[inline(always)]
                || system.pass_on(columns, (r, keep), (q, alpha), cap),
            )
        };
        let rho = match &mut self.sharing {
            None => pass_on(&mut self.q, 0..nodes),
            Some(Sharing { stages, copies, .. }) => {
                sweep_forward(stages, &mut with_copies(&mut self.q, copies), pass_on)
            }
        };
        // The new r went into lines that had to be written back anyway.
        std::mem::swap(&mut self.r, &mut self.q);
        rho
    }

    /// Starts from x = 0 and the residual b · `scale`, and returns its energy under M.
    #[inline(always)]
    pub fn start(
        &mut self,
        system: &System<T>,
        b: &Currents<'_, impl Real, N>,
        scale: Lanes<f64, N>,
        cap: Lanes<T, N>,
    ) -> Lanes<f64, N> {
        self.x.fill(Lanes::zero());
        self.q.fill(Lanes::zero());
        b.subtract_from(&mut self.q, scale);
        self.forward(system, T::of(0.0), Lanes::splat(T::of(1.0)), cap)
    }

    /// Starts afresh from the residual −`excess` · `scale`, and returns its energy under M.
    #[inline(always)]
    pub fn restart(&mut self, system: &System<T>, scale: Lanes<f64, N>, cap: Lanes<T, N>) -> Lanes<f64, N> {
        let scale = scale.cast::<X>();
        for (q, &excess) in self.q.iter_mut().zip(self.excess.iter()) {
            *q = (excess * scale).cast();
        }
        self.forward(system, T::of(0.0), Lanes::splat(T::of(1.0)), cap)
    }

    /// x += step · t, and `excess` ← Lx `with_excess`.  Returns xᵀLx, summed in f64 on the true weights,
    /// and ε² Σ d_k x_k²: about the most energy that rounding has added to x, unknown to the recurrence.
    pub fn evaluate(
        &mut self,
        system: &System<T>,
        operator: &Operator<f64>,
        step: Lanes<X, N>,
        with_excess: bool,
    ) -> [Lanes<f64, N>; 2] {
        let (nodes, x, t, excess) = (self.x.len(), &mut *self.x, &*self.t, &mut *self.excess);
        let (mut energy, mut squares) = (Lanes::zero(), Lanes::zero());
        if let Some(Sharing { runs, copies, .. }) = &mut self.sharing {
            let all = Stage::evenly(0..nodes, PARTS);
            squares = total((&all.parts, all.split(x), all.split(excess)).into_par_iter().map(
                |(rows, x, excess)| {
                    system.simd.run(
                        #[inline(always)]
                        || system.take_step(rows.clone(), x, (t, step), with_excess.then_some(excess)),
                    )
                },
            ));
            let mut copies = with_copies(excess, copies);
            energy = total(copies.par_iter_mut().zip(&*runs).map(|(excess, run)| {
                operator.apply_run(run.clone(), x, with_excess.then_some(excess), system.simd)
            }));
            if with_excess {
                all.pool(&mut copies, |_| 0);
            }
        } else {
            system.simd.run(
                #[inline(always)]
                || {
                    for chunk in (0..nodes.div_ceil(CHUNK)).rev() {
                        let rows = rows_of(chunk, nodes);
                        let cleared = with_excess.then_some(&mut excess[rows.clone()]);
                        squares += system.take_step(rows.clone(), &mut x[rows], (t, step), cleared);
                        energy += operator.apply(chunk, x, with_excess.then_some(excess));
                    }
                },
            );
        }
        [energy, squares * X::EPSILON.powi(2)]
    }

    /// F⁻¹ times the residual.
    pub fn residuals(&self) -> &[Lanes<T, N>] {
        &self.r
    }

    /// The residual's energy under M, leaving out currents under `noise`.
    pub fn energy_above(&self, system: &System<T>, noise: Lanes<f64, N>) -> Lanes<f64, N> {
        let mut energy = Lanes::zero();
        for (r, inverse) in self.r.iter().zip(&system.inverse_pivots) {
            energy +=
                r.cast().zip(noise, |r, noise| if r.abs() > noise { r * r * inverse.get() } else { 0.0 });
        }
        energy
    }
}

/// A vector and its copies, which may have room for finer numbers.
fn with_copies<'a, R: Pod, S: Pod>(own: &'a mut [R], copies: &'a mut [Aligned<S>]) -> Vec<&'a mut [R]> {
    let rows = own.len();
    [own]
        .into_iter()
        .chain(copies.iter_mut().map(|copy| &mut bytemuck::cast_slice_mut(copy)[..rows]))
        .collect()
}
