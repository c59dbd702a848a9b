//! A toll, as a solver sees it.

use ctd_core::Estimate;

use super::shares::Shares;

/// The mean toll g of a step from each position of a closed chain.
pub(super) struct Load {
    pub tolls: Vec<f64>,
    /// m = πᵀg.
    pub mean: Estimate,
}

impl Load {
    pub fn new(tolls: Vec<f64>, shares: &Shares) -> Self {
        Self { mean: shares.mean(&tolls), tolls }
    }
}
