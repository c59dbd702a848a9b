//! A view of points.

use ctd_core::graph::MAX_NODES;
use ctd_core::{Error, Result};

/// The largest magnitude that a coordinate may have, so that squared distances stay finite.
pub const MAX_COORDINATE: f64 = 1e140;

/// Points stored one after another, each with the same number of finite coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a> {
    pub(crate) coordinates: &'a [f64],
    pub(crate) dimensions: usize,
}

impl<'a> Points<'a> {
    /// Views `coordinates` as rows of `dimensions` numbers, none NaN or past [`MAX_COORDINATE`].
    pub fn new(coordinates: &'a [f64], dimensions: usize) -> Result<Self> {
        if dimensions == 0 || !coordinates.len().is_multiple_of(dimensions) {
            let count = coordinates.len();
            return Err(Error::Invalid(format!("{count} numbers are not points of {dimensions} dimensions")));
        }
        let points = Self { coordinates, dimensions };
        check_limit("points", points.count(), MAX_NODES)?;
        match coordinates.iter().position(|x| !(-MAX_COORDINATE..=MAX_COORDINATE).contains(x)) {
            Some(at) => Err(Error::BadCoordinate {
                point: at / dimensions,
                value: coordinates[at],
                limit: MAX_COORDINATE,
            }),
            None => Ok(points),
        }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.coordinates.len() / self.dimensions
    }

    /// The number of coordinates of each.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The coordinates of one point.
    #[inline(always)]
    pub fn get(&self, point: usize) -> &'a [f64] {
        &self.coordinates[point * self.dimensions..][..self.dimensions]
    }
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        Err(Error::TooMany { what, count: count as u64, limit: limit as u64 })
    } else {
        Ok(())
    }
}

/// ‖a − b‖².
#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    ctd_core::squared_distance::<_, 8>(a, b)
}
