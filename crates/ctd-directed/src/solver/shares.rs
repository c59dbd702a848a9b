//! A closed chain's stationary shares, as far as they are known.

use ctd_core::Estimate;

use super::chain::greatest;
use crate::accuracy::rounding;

/// Shares and pivots within this factor of 1 have lost nothing to underflow.
pub(super) const WIDEST_RANGE: f64 = 1e290;

/// π at each position.
pub(crate) struct Shares {
    pub values: Vec<f64>,
    /// The relative error of each.
    pub error: f64,
    /// Those under this are unknown: they, or others that they depend on, are beyond the range of a float.
    pub least: f64,
}

impl Shares {
    /// Takes multiples of the shares.
    pub(super) fn new(mut values: Vec<f64>, error: f64) -> Self {
        let total = sum(values.iter().copied());
        values.iter_mut().for_each(|value| *value /= total);
        let is_in_range = values.iter().all(|&value| value >= WIDEST_RANGE.recip());
        Self {
            values,
            error: error + 2.0 * f64::EPSILON,
            least: if is_in_range { 0.0 } else { f64::INFINITY },
        }
    }

    #[inline]
    pub fn at(&self, position: u32) -> Estimate {
        match self.values[position as usize] {
            value if value >= self.least => Estimate::rounded(value, self.error),
            _ => Estimate::UNKNOWN,
        }
    }

    pub fn are_all_known(&self) -> bool {
        self.least == 0.0
    }

    /// The position of the greatest.
    pub fn commonest(&self) -> u32 {
        greatest(&self.values)
    }

    /// The mean of `amounts`, which are not negative.
    pub fn mean(&self, amounts: &[f64]) -> Estimate {
        let mean = sum(self.values.iter().zip(amounts).map(|(share, amount)| share * amount));
        let unknown =
            self.values.iter().zip(amounts).filter(|&(&share, _)| share.is_nan() || share < self.least);
        let doubt: f64 = unknown.map(|(_, amount)| self.least * amount).sum();
        Estimate { value: mean, error: (self.error + rounding(0)) * mean + doubt }
    }
}

/// A sum with the rounding of one term, however many there are (Neumaier).
pub(super) fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0f64, 0.0);
    for term in terms {
        let next = total + term;
        lost += if total.abs() >= term.abs() { (total - next) + term } else { (term - next) + total };
        total = next;
    }
    total + lost
}
