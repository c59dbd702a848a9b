//! Preconditioned conjugate gradients on `N` systems at once.
//!
//! For any x, with r = b − Lx:  bᵀGb = (2bᵀx − xᵀLx) + rᵀGr.  The first term is evaluated in f64, and
//! the second, which is also x's squared error in the energy norm, is gauged by rᵀM⁻¹r. No answer
//! rests on the recurrence alone. Its residual stands only if rounding is far too small to matter, and
//! the first term bears that out. Otherwise a true residual is taken, and another round starts from
//! that if need be. With x in f64 that is iterative refinement.

use super::currents::Currents;
use super::operator::Operator;
use super::sweeps::{Stride, System, Vectors};
use super::witness::Witness;
use crate::support::parallel::within_pool;
use crate::support::simd::{InstructionSet, Lanes, Real};
use crate::{Monitor, Result};

/// rᵀGr may exceed rᵀM⁻¹r by 1/λ_min(M⁻¹L). The longest step and the rate of convergence show that
/// ratio from below, and this is the margin on top.
const MARGIN: f64 = 4.0;

/// Pivots this much weaker than a pair's conductance are left out, so that their nodes just follow
/// their parents. By the maximum principle they carry nothing that matters. Merely weakening their pull
/// would not do: the iteration would still chase rounding errors there, to potentials that cancel.
const PIVOT_RANGE: f64 = 1e12;

/// A stray current is at most this many roundings of the true one, and passes at most this many of the
/// weakest pivots that count.
const STRAY_ROUNDINGS: f64 = 8.0;
const WEAK_PIVOTS: f64 = 100.0;

/// Once the stray currents are this share of the remainder, iterating gains nothing.
const MOSTLY_STRAY: f64 = 0.95;

/// A round that does not cut the residual's energy by this much has met the limit of its precision.
const LEAST_PROGRESS: f64 = 0.25;

/// Probes may have a relative squared error of this share of the tolerance: what the margin leaves the energy.
const GAP_SHARE: f64 = 1.0 / MARGIN;

/// The recurrence stands if its energy and the true one differ by under the first share of the tolerance,
/// and the rounding of x is under the second. Agreement alone could be luck.
const AGREEMENT: f64 = 0.25;
const ROUGHNESS: f64 = 1e-3;

/// How one system ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    /// bᵀGb, with the known part.
    pub energy: f64,
    /// A bound on rᵀGr, and so on the error of `energy`.
    pub remainder: f64,
    /// The relative mean square error of any probes.
    pub gap: f64,
}

impl Outcome {
    pub const FAILED: Self = Self { energy: 0.0, remainder: f64::INFINITY, gap: 0.0 };

    pub fn meets(self, tolerance: f64) -> bool {
        self.remainder <= tolerance * self.energy && self.gap <= GAP_SHARE * tolerance
    }
}

#[derive(Clone, Copy)]
struct Lane {
    /// The vectors hold the residual times this, which keeps it within the range of f32.
    scale: f64,
    /// The latest lower bound on the energy.
    lower: f64,
    /// rᵀM⁻¹r now, at the start of this round and at the very start.
    rho: f64,
    round_rho: f64,
    first_rho: f64,
    longest_step: f64,
    /// The relative size of stray currents, and the [`Currents::exposure`] to them.
    noise: f64,
    exposure: f64,
    gap: f64,
    iterations: u32,
    moving: bool,
    outcome: Option<Outcome>,
}

impl Lane {
    /// The share of the residual's energy that an iteration leaves.
    fn rate(&self) -> f64 {
        (self.rho / self.first_rho).powf(1.0 / f64::from(self.iterations.max(1))).min(0.99)
    }

    /// Rounding makes stray currents, which no residual in the same precision can show. Their energy
    /// goes with the resistance to the ground, which may be far above a pair's own.
    fn stray(&self) -> f64 {
        let most = WEAK_PIVOTS * PIVOT_RANGE * (self.lower + self.rho).abs();
        self.noise.powi(2) * self.exposure.powi(2).min(most)
    }

    fn estimate(&self) -> Outcome {
        let spread = MARGIN * self.longest_step / (1.0 - self.rate());
        Outcome { energy: self.lower + self.rho, remainder: spread * self.rho + self.stray(), gap: self.gap }
    }

    fn is_swamped(&self) -> bool {
        self.stray() > MOSTLY_STRAY * self.estimate().remainder
    }
}

/// One precision's way of solving.
pub(super) struct Iteration<'a, T> {
    pub system: &'a System<T>,
    pub true_operator: &'a Operator<f64>,
    /// The aim for `remainder` / `energy`.
    pub tolerance: f64,
    pub most_iterations: u32,
    /// Probes that must come out right too. They judge the lanes together.
    pub witness: Option<&'a Witness<T>>,
    pub simd: InstructionSet,
    pub monitor: &'a Monitor,
}

impl<T: Real> Iteration<'_, T> {
    /// The recurrence drifts from the true residual by about this share of its starting energy.
    const DRIFT: f64 = 1e4 * T::EPSILON * T::EPSILON;

    /// Solves into `vectors.x`. Without a witness, a lane's result does not depend on the other lanes.
    pub fn run<X: Real, const N: usize>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        b: &Currents<'_, impl Real, N>,
    ) -> Result<[Outcome; N]> {
        within_pool(vectors.are_shared(), || self.solve(vectors, b))
    }

    fn solve<X: Real, const N: usize>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        b: &Currents<'_, impl Real, N>,
    ) -> Result<[Outcome; N]> {
        let mut lanes = self.begin(b);
        let cap = self.cap(vectors, b, &mut lanes);
        let rhos = self.start(vectors, b, &lanes, cap);
        self.judge(vectors, rhos, &mut lanes);
        let is_done = |lanes: &[Lane; N]| lanes.iter().all(|lane| lane.outcome.is_some());
        // Where x is finer than the recurrence, a true residual shows more than x itself can.
        let mut may_vouch = X::EPSILON == T::EPSILON;
        while !is_done(&lanes) {
            let mut step = self.descend(vectors, &mut lanes, cap)?;
            if std::mem::take(&mut may_vouch) {
                self.vouch(vectors, b, std::mem::replace(&mut step, Lanes::zero()), &mut lanes);
                if is_done(&lanes) {
                    break;
                }
            }
            let [bounds, _] = self.lower_bounds::<X, N, true>(vectors, b, step);
            for (lane, lower) in lanes.iter_mut().zip(bounds.0).filter(|(lane, _)| lane.outcome.is_none()) {
                lane.lower = lower;
                lane.scale = lane.rho.max(lane.round_rho * T::EPSILON.powi(2)).sqrt().recip();
            }
            let rhos = self.simd.run(
                #[inline(always)]
                || vectors.restart(self.system, Lanes::from_fn(|i| lanes[i].scale), cap),
            );
            self.judge(vectors, rhos, &mut lanes);
        }
        let outcomes = lanes.map(|lane| lane.outcome.unwrap_or(Outcome::FAILED));
        if outcomes.iter().any(|outcome| !outcome.meets(self.tolerance)) {
            vectors.scrub();
        }
        Ok(outcomes)
    }

    fn begin<const N: usize>(&self, b: &Currents<'_, impl Real, N>) -> [Lane; N] {
        let mut size = Lanes::<f64, N>::zero();
        if let Currents::Everywhere { amounts, .. } = *b {
            self.simd.run(
                #[inline(always)]
                || {
                    for (amount, inverse) in amounts.iter().zip(&self.system.inverse_pivots) {
                        size += amount.cast::<f64>() * (amount.cast::<f64>() * inverse.get());
                    }
                },
            );
        }
        std::array::from_fn(|i| Lane {
            scale: if size.0[i] > 0.0 { size.0[i].sqrt().recip() } else { 1.0 },
            lower: b.known().0[i],
            rho: 0.0,
            round_rho: f64::INFINITY,
            first_rho: 0.0,
            longest_step: 1.0,
            noise: STRAY_ROUNDINGS * T::EPSILON,
            exposure: b.exposure(i),
            gap: 0.0,
            iterations: 0,
            moving: false,
            outcome: None,
        })
    }

    /// Each lane's limit on the inverse pivots. Fails the lanes that this precision cannot hold.
    fn cap<X: Real, const N: usize>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        b: &Currents<'_, impl Real, N>,
        lanes: &mut [Lane; N],
    ) -> Lanes<T, N> {
        let none = Lanes::splat(T::of(T::LARGEST));
        let (least, most) = self.system.inverse_range;
        let holds =
            |resistance: f64| (PIVOT_RANGE / T::LARGEST..=T::LARGEST / PIVOT_RANGE).contains(&resistance);
        if let Currents::Everywhere { .. } = b {
            if least < T::LARGEST.recip() || most > T::LARGEST {
                lanes.iter_mut().for_each(|lane| lane.outcome = Some(Outcome::FAILED));
            }
            return none;
        }
        if most <= least * PIVOT_RANGE && holds(least) && holds(most) {
            return none;
        }
        self.start(vectors, b, lanes, none);
        let rough = b.known() + vectors.energy_above(self.system, Lanes::splat(1e3 * T::EPSILON));
        for (lane, resistance) in lanes.iter_mut().zip(rough.0) {
            lane.outcome = (!holds(resistance)).then_some(Outcome::FAILED);
        }
        (rough * PIVOT_RANGE).min(none.cast()).cast()
    }

    fn start<X: Real, const N: usize>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        b: &Currents<'_, impl Real, N>,
        lanes: &[Lane; N],
        cap: Lanes<T, N>,
    ) -> Lanes<f64, N> {
        self.simd.run(
            #[inline(always)]
            || vectors.start(self.system, b, Lanes::from_fn(|i| lanes[i].scale), cap),
        )
    }

    /// Takes the last `step`, and returns 2bᵀx − xᵀLx with the known part. `EXCESS` also leaves Lx − b;
    /// without it, the second result is the energy that rounding may have added to x.
    fn lower_bounds<X: Real, const N: usize, const EXCESS: bool>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        b: &Currents<'_, impl Real, N>,
        step: Lanes<X, N>,
    ) -> [Lanes<f64, N>; 2] {
        let [quadratic, roughness] = vectors.evaluate(self.system, self.true_operator, step, EXCESS);
        self.simd.run(
            #[inline(always)]
            || {
                if EXCESS {
                    b.subtract_from(&mut vectors.excess, Lanes::splat(1.0));
                }
                [b.known() + (b.product(&vectors.x) * 2.0 - quadratic), roughness]
            },
        )
    }

    /// Takes the last `step`, and ends the lanes that are done by a recurrence that can be trusted.
    fn vouch<X: Real, const N: usize>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        b: &Currents<'_, impl Real, N>,
        step: Lanes<X, N>,
        lanes: &mut [Lane; N],
    ) {
        let [bounds, roughness] = self.lower_bounds::<X, N, false>(vectors, b, step);
        for (i, lane) in lanes.iter_mut().enumerate().filter(|(_, lane)| lane.outcome.is_none()) {
            let estimate = Lane { lower: bounds.0[i], ..*lane }.estimate();
            let doubt = f64::max((bounds.0[i] - lane.lower).abs() / AGREEMENT, roughness.0[i] / ROUGHNESS);
            let outcome = Outcome { remainder: estimate.remainder.max(doubt), ..estimate };
            if outcome.meets(self.tolerance) && lane.rho >= Self::DRIFT * lane.round_rho {
                lane.outcome = Some(outcome);
            }
        }
    }

    /// Measures the probes' error, once a lane's energy would let it end.
    fn audit<X: Real, const N: usize>(&self, vectors: &Vectors<T, X, N>, lanes: &mut [Lane; N]) {
        let Some(witness) = self.witness else { return };
        let may_end = |lane: &Lane| Lane { gap: 0.0, ..*lane }.estimate().meets(self.tolerance);
        let gap = match lanes.iter().any(may_end) {
            true => self.simd.run(
                #[inline(always)]
                || witness.gap(vectors.residuals(), Lanes::from_fn(|i| lanes[i].scale)),
            ),
            false => f64::INFINITY,
        };
        lanes.iter_mut().for_each(|lane| lane.gap = gap);
    }

    /// Takes the energies `rhos` of true residuals, and ends the lanes that are done or can do no better.
    fn judge<X: Real, const N: usize>(
        &self,
        vectors: &Vectors<T, X, N>,
        rhos: Lanes<f64, N>,
        lanes: &mut [Lane; N],
    ) {
        for (lane, rho) in lanes.iter_mut().zip(rhos.0).filter(|(lane, _)| lane.outcome.is_none()) {
            lane.rho = rho / lane.scale / lane.scale;
            if lane.iterations == 0 {
                lane.first_rho = lane.rho;
            }
        }
        self.audit(vectors, lanes);
        for lane in lanes.iter_mut().filter(|lane| lane.outcome.is_none()) {
            let estimate = lane.estimate();
            let stalled =
                lane.rho > LEAST_PROGRESS * lane.round_rho || lane.iterations >= self.most_iterations;
            if !estimate.energy.is_finite() {
                lane.outcome = Some(Outcome::FAILED);
            } else if estimate.meets(self.tolerance) || stalled || lane.is_swamped() {
                lane.outcome = Some(estimate);
            }
            lane.round_rho = lane.rho;
            lane.moving = lane.outcome.is_none();
        }
    }

    /// Iterates until every lane seems done or has used up its precision. Returns the last step
    /// along the direction, which is still to be taken.
    fn descend<X: Real, const N: usize>(
        &self,
        vectors: &mut Vectors<T, X, N>,
        lanes: &mut [Lane; N],
        cap: Lanes<T, N>,
    ) -> Result<Lanes<X, N>> {
        let (mut step, mut beta) = (Lanes::<f64, N>::zero(), Lanes::<f64, N>::zero());
        while lanes.iter().any(|lane| lane.moving) {
            self.monitor.check()?;
            let curvature =
                vectors.backward(self.system, Stride { step: step.cast(), beta: beta.cast(), cap });
            let alpha = Lanes::from_fn(|i| match &lanes[i] {
                lane if lane.moving => lane.rho * lane.scale * lane.scale / curvature.0[i],
                _ => 0.0,
            });
            let rhos = vectors.forward(self.system, T::of(1.0), alpha.cast(), cap);
            (step, beta) = (Lanes::zero(), Lanes::zero());
            for (i, lane) in lanes.iter_mut().enumerate().filter(|(_, lane)| lane.moving) {
                let (alpha, rho) = (T::of(alpha.0[i]).get(), rhos.0[i] / lane.scale / lane.scale);
                (step.0[i], beta.0[i]) = (alpha / lane.scale, rho / lane.rho);
                lane.lower += alpha * lane.rho;
                lane.longest_step = lane.longest_step.max(alpha);
                lane.rho = rho;
                lane.iterations += 1;
            }
            self.audit(vectors, lanes);
            for lane in lanes.iter_mut().filter(|lane| lane.moving) {
                // A little beyond the aim, so that the true residual meets it too.
                lane.moving = !lane.estimate().meets(0.95 * self.tolerance)
                    && (Self::DRIFT * lane.round_rho..f64::MAX).contains(&lane.rho)
                    && !lane.is_swamped()
                    && lane.iterations < self.most_iterations;
            }
        }
        Ok(step.cast())
    }
}
