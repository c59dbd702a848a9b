//! The passes over memory that make up an iteration.
//!
//! With the preconditioner M = F D Fᵀ, the residual r and the direction p are kept multiplied by F⁻¹
//! and Fᵀ. Then everything in an iteration fuses into two sweeps: one backward, one forward.

use super::currents::Currents;
use super::operator::{AHEAD, CHUNK, Operator};
use crate::Result;
use crate::solver::columns::Eliminations;
use crate::solver::network::extremes;
use crate::support::aligned::Aligned;
use crate::support::simd::{Lanes, Real, prefetch};

/// The scattered reads crowd out the processor's own prefetching, so rows are fetched this far ahead too.
const ROWS_AHEAD: usize = 16;

/// The operator and its approximate factor in one precision.
pub(super) struct System<T> {
    pub operator: Operator<T>,
    pub factor: Eliminations<T>,
    /// 1/D_k, and 0 for the ground.
    pub inverse_pivots: Vec<T>,
    /// The least and the greatest of them, before any clamping.
    pub inverse_range: (f64, f64),
    degrees: Vec<f64>,
}

impl<T: Real> System<T> {
    /// 1/D_k, or zero in the lanes where that is beyond `cap`.
    #[inline(always)]
    fn inverse_pivot<const N: usize>(&self, k: usize, cap: Lanes<T, N>) -> Lanes<T, N> {
        Lanes::splat(self.inverse_pivots[k])
            .zip(cap, |inverse, cap| if inverse <= cap { inverse } else { T::of(0.0) })
    }

    pub fn new(operator: &Operator<f64>, factor: Eliminations<T>) -> Self {
        let inverses = || factor.pivots[..factor.len() - 1].iter().map(|pivot| pivot.recip());
        let inverse_range = extremes(inverses());
        let inverse_pivots = inverses().chain([0.0]).map(|x| T::of(x.min(T::LARGEST))).collect();
        let (degrees, operator) = rayon::join(|| operator.degrees(factor.len()), || operator.rounded());
        Self { operator, factor, inverse_pivots, inverse_range, degrees }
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
}

fn chunks(nodes: usize) -> impl DoubleEndedIterator<Item = (usize, std::ops::Range<usize>)> {
    (0..nodes.div_ceil(CHUNK)).map(move |chunk| (chunk, chunk * CHUNK..nodes.min((chunk + 1) * CHUNK)))
}

impl<T: Real, X: Real, const N: usize> Vectors<T, X, N> {
    pub const BYTES_PER_NODE: usize = N * (4 * size_of::<T>() + 2 * size_of::<X>());

    pub fn new(nodes: usize) -> Result<Self> {
        let vector = |step| Aligned::staggered(nodes, step);
        let (x, excess) = (Aligned::staggered(nodes, 0)?, Aligned::staggered(nodes, 1)?);
        Ok(Self { x, excess, r: vector(2)?, p: vector(3)?, t: vector(4)?, q: vector(5)? })
    }

    /// Forgets values that overflowed, which multiplying by zero would not.
    pub fn scrub(&mut self) {
        [&mut self.r, &mut self.p, &mut self.t].into_iter().for_each(|vector| vector.fill(Lanes::zero()));
    }

    /// x += step · t;  p ← D⁻¹r + βp;  t ← F⁻ᵀp;  q ← Lt.  Returns tᵀLt.
    #[inline(always)]
    pub fn backward(
        &mut self,
        system: &System<T>,
        step: Lanes<X, N>,
        beta: Lanes<T, N>,
        cap: Lanes<T, N>,
    ) -> Lanes<f64, N> {
        let (nodes, factor) = (self.x.len(), &system.factor);
        let (x, r, p) = (&mut self.x[..nodes], &self.r[..nodes], &mut self.p[..nodes]);
        let (t, q) = (&mut self.t[..nodes], &mut self.q[..nodes]);
        let mut energy = Lanes::zero();
        for (chunk, range) in chunks(nodes).rev() {
            for k in range.rev() {
                let coming = k.wrapping_sub(ROWS_AHEAD);
                prefetch(x, coming);
                for vector in [&*t, r, &*p, &*q] {
                    prefetch(vector, coming);
                }
                x[k] += t[k].cast() * step;
                p[k] = r[k] * system.inverse_pivot(k, cap) + p[k] * beta;
                q[k] = Lanes::zero();
                // `Eliminations::mean`, fetching ahead as it goes.
                let entries = factor.range(k);
                let base = if entries.is_empty() {
                    Lanes::zero()
                } else {
                    t[factor.parents[entries.start] as usize]
                };
                let mut offset = p[k];
                for ((parent, share), coming) in factor.column_and_coming(k, -2 * AHEAD as isize) {
                    prefetch(t, coming);
                    offset += (t[parent] - base) * share;
                }
                t[k] = base + offset;
            }
            energy += system.operator.apply(chunk, t, Some(q)).widen();
        }
        energy
    }

    /// r ← keep · r − α F⁻¹q.  Returns rᵀD⁻¹r, the residual's energy under M.
    #[inline(always)]
    pub fn forward(
        &mut self,
        system: &System<T>,
        keep: T,
        alpha: Lanes<T, N>,
        cap: Lanes<T, N>,
    ) -> Lanes<f64, N> {
        let (nodes, factor) = (self.x.len(), &system.factor);
        let (r, q) = (&self.r[..nodes], &mut self.q[..nodes]);
        let mut rho = Lanes::zero();
        for (_, range) in chunks(nodes) {
            let mut partial = Lanes::zero();
            for k in range {
                let current = q[k];
                prefetch(q, k + 4 * ROWS_AHEAD);
                prefetch(r, k + ROWS_AHEAD);
                for ((parent, share), coming) in factor.column_and_coming(k, 2 * AHEAD as isize) {
                    prefetch(q, coming);
                    q[parent] += current * share;
                }
                q[k] = r[k] * keep - current * alpha;
                partial += q[k] * (q[k] * system.inverse_pivot(k, cap));
            }
            rho += partial.widen();
        }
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
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        system: &System<T>,
        operator: &Operator<f64>,
        step: Lanes<X, N>,
        with_excess: bool,
    ) -> [Lanes<f64, N>; 2] {
        let nodes = self.x.len();
        let (x, excess, t) = (&mut self.x[..nodes], &mut self.excess[..nodes], &self.t[..nodes]);
        let (mut energy, mut squares) = (Lanes::zero(), Lanes::zero());
        for (chunk, range) in chunks(nodes).rev() {
            for k in range.rev() {
                x[k] += t[k].cast() * step;
                match with_excess {
                    true => excess[k] = Lanes::zero(),
                    false => squares += x[k].cast::<f64>() * x[k].cast() * system.degrees[k],
                }
            }
            energy += operator.apply(chunk, x, with_excess.then_some(excess));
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
