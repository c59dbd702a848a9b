//! Orthomin(1) (Vinsome) on `N` systems at once, in the inner product of the preconditioner M.
//!
//! Each step takes one product, and leaves the least residual rᵀM⁻¹r along two directions. Since S is positive definite
//! the residual always falls, and nothing can break down. Where Λ is symmetric, that is the method of conjugate residuals.
//! Every vector is kept multiplied by M⁻¹.

use ctd_core::lent::{Aligned, Lanes, Preconditioner, Real};
use ctd_core::{Monitor, Result};

use super::flows::{Direction, Flows};

/// A lane stops once its residual's energy is down to this many squared roundings of the first.
const FLOOR: f64 = 16.0;

/// It also stops if so many steps leave more than this share of it.
const STRETCH: u32 = 64;
const LEAST_PROGRESS: f64 = 0.25;

/// Above this share of its first energy, rounding is not what has stopped a lane.
const STUCK: f64 = 1e-4;

/// The slowest convergence that is reckoned with.
const SLOWEST_RATE: f64 = 0.98;

/// What fixes the constant that may be added to all potentials.
#[derive(Clone, Copy)]
pub(super) enum Anchor<const N: usize> {
    /// The last position is at zero, and takes up all currents.
    Ground,
    /// The same for a position of each lane's own.
    At([u32; N]),
    /// Their mean by flow is zero. The currents must sum to zero.
    Mean,
}

/// The matrix and the preconditioner of `N` systems.
#[derive(Clone, Copy)]
pub(super) struct Operator<'a, const N: usize> {
    pub flows: &'a Flows,
    pub preconditioner: &'a Preconditioner,
    pub direction: Direction,
    pub anchor: Anchor<N>,
}

impl<const N: usize> Operator<'_, N> {
    /// r ← M⁻¹r. Returns rᵀM⁻¹r.
    fn precondition<T: Real>(&self, r: &mut [Lanes<T, N>], copy: &mut [Lanes<T, N>]) -> Lanes<f64, N> {
        if let Anchor::At(positions) = self.anchor {
            (0..N).for_each(|lane| r[positions[lane] as usize].0[lane] = T::of(0.0));
            let total = r.iter().fold(Lanes::zero(), |total, &own| total + own);
            (0..N).for_each(|lane| r[positions[lane] as usize].0[lane] = T::of(0.0) - total.0[lane]);
        }
        let energy = self.preconditioner.apply(r, copy);
        let level = match self.anchor {
            Anchor::Ground => return energy,
            Anchor::At(positions) => Lanes::from_fn(|lane| r[positions[lane] as usize].0[lane]),
            Anchor::Mean => {
                let weighted = r.iter().zip(&self.flows.through).map(|(&own, &flow)| own * T::of(flow));
                let total: f64 = self.flows.through.iter().sum();
                weighted.fold(Lanes::zero(), |sum, own| sum + own) * T::of(total.recip())
            }
        };
        r.iter_mut().for_each(|own| *own -= level);
        energy
    }
}

#[derive(Clone, Copy, Default)]
struct Lane {
    /// ‖q‖²_M.
    square: f64,
    /// The residual's energy at the start, a stretch ago, before the last step, and as it is expected to be now.
    first: f64,
    earlier: f64,
    measured: f64,
    expected: f64,
    longest_step: f64,
    is_moving: bool,
}

impl Lane {
    /// Takes the residual's `energy` before the last of so many `steps`, in a precision with this `epsilon`.
    fn measure(&mut self, energy: f64, steps: u32, epsilon: f64) {
        let rate = if steps == 1 { 1.0 } else { (energy / self.measured).min(SLOWEST_RATE) };
        (self.measured, self.expected) = (energy, energy * rate);
        self.is_moving = energy > FLOOR * epsilon * epsilon * self.first;
        if steps.is_multiple_of(STRETCH) {
            self.is_moving &= energy < LEAST_PROGRESS * std::mem::replace(&mut self.earlier, energy);
        }
    }
}

/// The vectors and the state of `N` systems.
pub(super) struct Orthomin<T, const N: usize> {
    pub x: Aligned<Lanes<T, N>>,
    /// M⁻¹Λr during a step, and free for other use between steps.
    pub spare: Aligned<Lanes<T, N>>,
    r: Aligned<Lanes<T, N>>,
    /// The direction, and M⁻¹Λ times it.
    p: Aligned<Lanes<T, N>>,
    q: Aligned<Lanes<T, N>>,
    /// Room for a second thread in the preconditioner, which only a lone system has.
    copy: Aligned<Lanes<T, N>>,
    lanes: [Lane; N],
    pub steps: u32,
}

impl<T: Real, const N: usize> Orthomin<T, N> {
    pub fn new(nodes: usize) -> Result<Self> {
        let vector = |step| Aligned::staggered(nodes, step);
        let (x, spare, r, p, q) = (vector(0)?, vector(1)?, vector(2)?, vector(3)?, vector(4)?);
        let copy = Aligned::staggered(if N == 1 { nodes } else { 0 }, 5)?;
        Ok(Self { x, spare, r, p, q, copy, lanes: [Lane::default(); N], steps: 0 })
    }

    /// Starts from x = 0 on the currents that `load` writes, and takes the first step.
    pub fn start(&mut self, operator: &Operator<'_, N>, load: impl FnOnce(&mut [Lanes<T, N>])) {
        load(&mut self.r);
        self.lanes = operator.precondition(&mut self.r, &mut self.copy).0.map(|first| Lane {
            square: f64::INFINITY,
            first,
            earlier: first,
            measured: first,
            expected: first,
            longest_step: 1.0,
            is_moving: first > 0.0 && first.is_finite(),
        });
        self.steps = 0;
        self.step(operator);
    }

    /// t ← M⁻¹Λr;  p ← r + βp;  q ← t + βq;  x += αp;  r −= αq.  β makes q orthogonal to the last.
    pub fn step(&mut self, operator: &Operator<'_, N>) {
        let is_first = self.steps == 0;
        let last = if is_first { &self.r } else { &self.q };
        let [energies, overlaps] =
            operator.flows.multiply(operator.direction, &self.r, last, &mut self.spare);
        let squares = operator.precondition(&mut self.spare, &mut self.copy);
        self.steps += 1;
        let (mut alpha, mut beta) = (Lanes::<T, N>::zero(), Lanes::<T, N>::zero());
        for (i, lane) in self.lanes.iter_mut().enumerate().filter(|(_, lane)| lane.is_moving) {
            let turn = -overlaps.0[i] / lane.square;
            lane.square = squares.0[i] + turn * overlaps.0[i];
            let step = energies.0[i] / lane.square;
            // rᵀΛr = ‖r‖²_S stands for ‖r‖²_M, whose own recurrence would cancel.
            lane.measure(energies.0[i].abs(), self.steps, T::EPSILON);
            lane.is_moving &= T::of(step).get().is_finite() && T::of(turn).get().is_finite();
            if lane.is_moving {
                (alpha.0[i], beta.0[i]) = (T::of(step), T::of(turn));
                lane.longest_step = lane.longest_step.max(step);
            }
        }
        let (x, r, p, q) = (&mut *self.x, &mut *self.r, &mut *self.p, &mut *self.q);
        let rows = x.iter_mut().zip(r).zip(p).zip(q).zip(self.spare.iter());
        operator.flows.simd.run(
            #[inline(always)]
            || {
                if is_first {
                    for ((((x, r), p), q), &t) in rows {
                        (*p, *q, *x) = (*r, t, *r * alpha);
                        *r -= t * alpha;
                    }
                    return;
                }
                for ((((x, r), p), q), &t) in rows {
                    (*p, *q) = (*r + *p * beta, t + *q * beta);
                    *x += *p * alpha;
                    *r -= *q * alpha;
                }
            },
        );
    }

    /// A lane's residual energy rᵀM⁻¹r at the start.
    pub fn first_energy(&self, lane: usize) -> f64 {
        self.lanes[lane].first
    }

    /// The same now, if it has gone on falling as it did. Only a true residual can vouch for that.
    pub fn expected_energy(&self, lane: usize) -> f64 {
        self.lanes[lane].expected
    }

    /// Takes the energies of the true residuals in [`spare`](Self::spare) in place of those expected.
    pub fn correct(&mut self, operator: &Operator<'_, N>) {
        let energies = operator.precondition(&mut self.spare, &mut self.copy);
        self.lanes.iter_mut().zip(energies.0).for_each(|(lane, energy)| lane.expected = energy);
    }

    /// Whether further steps may improve a lane.
    pub fn is_moving(&self, lane: usize) -> bool {
        self.lanes[lane].is_moving
    }

    /// Whether a lane has ended for want of progress, with most of its digits still to find.
    pub fn is_stuck(&self, lane: usize) -> bool {
        let Lane { first, expected, is_moving, .. } = self.lanes[lane];
        self.steps >= STRETCH && !is_moving && expected > STUCK * first
    }

    /// What the iteration has shown of 1/λ_min(M⁻¹S), by its longest step and its pace.
    pub fn spread(&self, lane: usize) -> f64 {
        let Lane { first, expected, longest_step, .. } = self.lanes[lane];
        let pace = (expected / first).powf(1.0 / f64::from(self.steps.max(1))).min(SLOWEST_RATE);
        longest_step / (1.0 - if first > 0.0 { pace } else { 0.0 })
    }

    /// Steps until each lane's energy is expected under its share `aims` of the first, or for at `most` so many steps.
    pub fn reduce(
        &mut self,
        operator: &Operator<'_, N>,
        aims: [f64; N],
        most: u32,
        monitor: &Monitor,
    ) -> Result<()> {
        let is_open = |(lane, aim): (&Lane, f64)| lane.is_moving && lane.expected > aim * lane.first;
        while self.steps < most && self.lanes.iter().zip(aims).any(is_open) {
            monitor.check()?;
            self.step(operator);
        }
        Ok(())
    }
}
