//! The Ritz pairs of a Lanczos basis, and how near they are to eigenpairs.
//!
//! They belong to A = (L − σM)⁻¹M, whose eigenvalues are θ = 1/(λ − σ). Without a shift, σ is 0.

use faer::Mat;

use super::pencil::{Goal, Request};
use super::shifts::Shifter;
use crate::{Estimate, Job};

/// Gaps are measured to this many Ritz values past the last one wanted.
const GUARDS: usize = 4;

/// Ritz values within this ratio may be part of a cluster that is wider than a block.
const CLUSTER: f64 = 1.01;

/// Vectors are locked together while their θ is at least this share of the largest.
const WINDOW: f64 = 1e-3;

/// The share of the error allowed that may go to rounding.
const ROUNDING_SHARE: f64 = 0.5;

pub(super) struct Ritz {
    /// The θ, largest first, their combinations of the basis, and the lengths of their residuals.
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
    pub residuals: Vec<f64>,
    pub sigma: f64,
    /// The rounding error of a product with A: residuals get no smaller.
    pub noise: f64,
    /// How far any θ may be moved by a basis that is not quite orthonormal, and by errors in locked vectors.
    pub skew: f64,
    pub inherited: f64,
    pub request: Request,
    /// The vectors in a block.
    pub width: usize,
    pub nodes: usize,
}

impl Ritz {
    /// The λ of pair `i`, which is never under the true one.
    pub fn eigenvalue(&self, i: usize) -> Estimate {
        let value = self.sigma + self.values[i].recip();
        let change = self.value_error(i).min(self.residuals[i]).min(self.values[i]) + self.blur();
        Estimate::rounded(value, change * self.leverage(i) / self.values[i])
    }

    /// How far the θ may be off, however small their residuals.
    fn blur(&self) -> f64 {
        self.noise + self.skew + self.inherited
    }

    /// How far vector `i` may lean towards eigenvectors of another scale.
    pub fn tilt(&self, i: usize) -> f64 {
        (self.residuals[i] + self.noise + self.skew) / self.values[i]
    }

    /// The relative change in λ for one in θ: (λ − σ)/λ.
    fn leverage(&self, i: usize) -> f64 {
        (1.0 + self.sigma * self.values[i]).recip()
    }

    /// The distance from θ to what is not yet found.
    fn gap(&self, i: usize) -> f64 {
        let cluster_start = self.values.partition_point(|&other| other > CLUSTER * self.values[i]);
        let guard = (self.request.count + GUARDS).min(cluster_start + self.width) - 1;
        self.values.get(guard).map_or(0.0, |beyond| self.values[i] - beyond - self.residuals[guard])
    }

    /// The error of θ: quadratic in its residual, if the gap is wide enough.
    fn value_error(&self, i: usize) -> f64 {
        let (residual, gap) = (self.residuals[i], self.gap(i));
        if gap > 2.0 * residual {
            2.0 * residual * residual / gap
        } else if residual <= self.noise {
            residual
        } else {
            self.request.error_without_gap(residual, self.nodes)
        }
    }

    /// How many times too large the errors of pair `i` are for `request`.
    ///
    /// They count against θ, which is the stricter the nearer the shift, and so tells apart the vectors of a
    /// cluster. What rounding hides counts only against λ.
    fn excess(&self, i: usize, request: Request) -> f64 {
        let (value, leverage) = (self.values[i], self.leverage(i));
        let rounding = self.blur() / value * leverage;
        let share = |amount: f64| amount / value * if amount <= self.noise { leverage } else { 1.0 };
        let mut value_error = share(self.value_error(i));
        // The eigenvalue lies between the shift and the Ritz value.
        if request.goal == Goal::Values {
            value_error = value_error.min(leverage);
        }
        let mut residual = share(self.residuals[i]);
        if self.residuals[i] > self.noise {
            residual = request.weighed_residual(residual, self.gap(i) / value);
        }
        request.excess(value_error + rounding, residual + rounding)
    }

    /// The largest excess of the first `count` pairs.
    pub fn worst(&self, count: usize) -> f64 {
        (0..count).map(|i| self.excess(i, self.request)).fold(0.0, f64::max)
    }

    /// Whether rounding lets pair `i` be found.
    pub fn is_in_reach(&self, i: usize) -> bool {
        let rounding = self.blur() / self.values[i] * self.leverage(i);
        self.values[i] > 0.0 && self.request.excess(rounding, rounding) <= ROUNDING_SHARE
    }

    /// How many of the leading pairs can be found together.
    pub fn window(&self) -> usize {
        let is_inside = |&i: &usize| self.values[i] >= WINDOW * self.values[0] && self.is_in_reach(i);
        (0..self.request.count).take_while(is_inside).count()
    }

    /// Whether the first `count` pairs are as good as they can get.
    pub fn is_settled(&self, count: usize) -> bool {
        self.residuals[..count].iter().all(|&residual| residual <= self.noise + self.skew)
    }

    /// Whether pair `i` is wanted, and known well enough to put a nearer shift under it.
    pub fn could_use_shift(&self, i: usize) -> bool {
        i < self.request.count && self.is_in_reach(i) && Shifter::can_approach(self.sigma, self.eigenvalue(i))
    }

    /// Whether pair `i` is of another scale than the first, and yet stands out from the rounding.
    pub fn is_far_but_known(&self, i: usize) -> bool {
        self.values[i] < WINDOW * self.values[0] && self.blur() < WINDOW * self.values[i]
    }

    /// How many of the leading pairs have vectors so good that a search without them loses nothing.
    pub fn finished_vectors(&self) -> usize {
        let error = self.request.error.min(Job::DEFAULT_ERROR);
        let strict = Request { goal: Goal::Vectors, error, ..self.request };
        let is_finished = |&i: &usize| match self.residuals[i] <= self.noise {
            true => self.excess(i, self.request) <= 1.0,
            false => self.excess(i, strict) <= 1.0,
        };
        (0..self.request.count).take_while(is_finished).count()
    }
}
