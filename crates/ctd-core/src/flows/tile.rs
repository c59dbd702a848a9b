//! Eight columns of potentials, with a row for each of a circuit's.
//!
//! A current w (x_u − x_v) loses digits across a strong edge, however good x is. Where that matters the
//! residual is solved for, and its potentials are kept apart as *corrections*: x is then a sum of two floats.

use crate::Result;
use crate::support::aligned::Aligned;
use crate::support::simd::{Lanes, prefetch};

/// Columns in a tile: one cache line for each row.
pub(super) const LANES: usize = 8;

/// One node's or edge's values in the flows of a tile.
pub(super) type Row = Lanes<f64, LANES>;

/// Eight columns, of which the last may be zero.
pub(super) struct Tile {
    pub values: Aligned<Row>,
    pub corrections: Option<Aligned<Row>>,
    pub errors: [Errors; LANES],
}

/// How far one column may be off.
#[derive(Clone, Copy, Default)]
pub(super) struct Errors {
    /// In the norm √(xᵀLx), beside rounding.
    pub energy: f64,
    /// In the current of any edge or node.
    pub current: f64,
}

/// A tile as the kernels read it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub values: &'a [Row],
    /// Empty unless the tile was refined.
    pub corrections: &'a [Row],
}

impl View<'_> {
    /// The fall in potential from one row to another.
    #[inline(always)]
    pub fn fall(&self, from: usize, to: usize) -> Row {
        let fall = self.values[from] - self.values[to];
        if self.corrections.is_empty() {
            fall
        } else {
            fall + (self.corrections[from] - self.corrections[to])
        }
    }

    #[inline(always)]
    pub fn fetch(&self, row: usize) {
        prefetch(self.values, row);
    }
}

impl Tile {
    pub fn zeroed(rows: usize) -> Result<Self> {
        Ok(Self { values: Aligned::zeroed(rows)?, corrections: None, errors: Default::default() })
    }

    pub fn view(&self) -> View<'_> {
        View { values: &self.values, corrections: self.corrections.as_deref().unwrap_or_default() }
    }

    /// Adds the potentials of the residual, which leaves only their error.
    pub fn correct(&mut self, mut correction: Self) {
        if let Some(earlier) = &self.corrections {
            for ((value, small), &earlier) in
                self.values.iter_mut().zip(correction.values.iter_mut()).zip(earlier.iter())
            {
                let (sum, lost) = two_sum(*value, earlier);
                *value = sum;
                *small += lost;
            }
        }
        self.corrections = Some(correction.values);
        self.errors = correction.errors;
    }
}

/// The rounded sum, and exactly what the rounding lost (Knuth).
#[inline(always)]
pub(super) fn two_sum(a: Row, b: Row) -> (Row, Row) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

#[inline(always)]
pub(super) fn absolute(row: Row) -> Row {
    Lanes::from_fn(|lane| row.0[lane].abs())
}

#[inline(always)]
pub(super) fn greater(a: Row, b: Row) -> Row {
    a.zip(b, |a, b| if a > b { a } else { b })
}

/// The greatest of its lanes.
#[inline(always)]
pub(super) fn greatest(row: Row) -> f64 {
    row.0.iter().fold(0.0, |most, &value| if value > most { value } else { most })
}
