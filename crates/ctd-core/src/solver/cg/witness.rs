//! Solved probes, which measure the error of other solves from their residuals.

use super::operator::CHUNK;
use crate::support::aligned::Aligned;
use crate::support::simd::{Lanes, Real};

/// Probes are solved this many at a time. A fault in a single mode is all but sure to show in one of them.
pub const PROBES: usize = 8;

/// Solved probes.
pub(super) struct Witness<T> {
    /// Fᵀx, since the iteration holds F⁻¹r.
    pub potentials: Aligned<Lanes<T, PROBES>>,
    /// Σ cᵀGc, which is also the mean of Σ (cᵀz)² over random potentials z.
    pub energy: f64,
}

impl<T: Real> Witness<T> {
    /// The relative mean square error of the probes' values in `N` systems, given F⁻¹r · `scale` of each.
    #[inline(always)]
    pub fn gap<const N: usize>(&self, residuals: &[Lanes<T, N>], scale: Lanes<f64, N>) -> f64 {
        let mut errors = [Lanes::<f64, N>::zero(); PROBES];
        for (potentials, residuals) in self.potentials.chunks(CHUNK).zip(residuals.chunks(CHUNK)) {
            let mut partial = [Lanes::<T, N>::zero(); PROBES];
            for (x, &r) in potentials.iter().zip(residuals) {
                for (sum, &potential) in partial.iter_mut().zip(&x.0) {
                    *sum += r * potential;
                }
            }
            for (error, sum) in errors.iter_mut().zip(partial) {
                *error += sum.widen();
            }
        }
        let squares =
            errors.iter().flat_map(|error| error.zip(scale, |error, scale| (error / scale).powi(2)).0);
        match squares.sum::<f64>() {
            0.0 => 0.0,
            sum if sum.is_nan() => f64::INFINITY,
            sum => sum / (N as f64 * self.energy),
        }
    }
}
