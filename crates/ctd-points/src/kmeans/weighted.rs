//! What k-means runs on.

use crate::points::Points;

/// Points that each stand for some number of points; for one, without `weights`.
#[derive(Clone, Copy)]
pub(super) struct Weighted<'a> {
    pub points: Points<'a>,
    pub weights: Option<&'a [f64]>,
}

impl Weighted<'_> {
    #[inline(always)]
    pub fn weight(&self, point: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[point])
    }
}
