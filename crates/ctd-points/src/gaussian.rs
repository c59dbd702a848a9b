//! Gaussian weights, and the width to give them when the user names none.

use rayon::prelude::*;

use ctd_core::{Error, Result};

/// How many σ long the longest edge between neighbours is. It then weighs e⁻⁴: enough that a few
/// outliers are not cheaper to cut off than a true cluster.
const LONGEST_EDGE: f64 = 2.0;

/// Outliers' edges are at most this share of all, and begin where the lengths jump by this factor.
const MOST_OUTLYING: f64 = 0.125;
const JUMP: f64 = 1.5;

/// σ over the median difference of unequal adjacent pixels, which is a photograph's noise. Under about 1.2 the
/// noise breaks into specks, and over about 3 soft outlines leak.
const PIXEL_MEDIANS: f64 = 1.5;

/// The most that σ² is of their mean squared difference. In a drawing, nothing but the outlines differs.
const PIXEL_VARIANCES: f64 = 2.0;

/// The least weight between pixels, times the image's side. An outline is then cheaper to cut than
/// a line across a flat region, and a speck is dearer.
const PIXEL_FLOOR: f64 = 0.1;

/// In an icon, even an outline needs a weight far below 1 to stand out.
const HIGHEST_PIXEL_FLOOR: f64 = 1e-3;

/// The weight exp(−d²/σ²) of a distance d.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    sigma: f64,
    floor: f64,
}

impl Gaussian {
    /// Takes σ as given. Beyond about 27 σ a weight underflows to zero, which is no edge.
    pub fn new(sigma: f64) -> Result<Self> {
        if sigma > 0.0 && sigma.is_finite() {
            Ok(Self::pure(sigma))
        } else {
            Err(Error::Invalid(format!("sigma is {sigma}, but it must be finite and above zero")))
        }
    }

    pub(crate) fn pure(sigma: f64) -> Self {
        Self { sigma: sigma.max(f64::MIN_POSITIVE), floor: 0.0 }
    }

    /// The default for a nearest-neighbour graph whose edges have these squared lengths: σ is the root
    /// mean square length or half the longest, whichever is more, and 1 if all are zero.
    ///
    /// Edges between copies do not count. Nor do those of far outliers, which would leave all other weights
    /// near 1; they get the [`floor`](Self::floor), what the longest of the others could weigh.
    pub fn for_neighbours(squares: &[f64]) -> Self {
        let mut squares = without_zeros(squares);
        if squares.is_empty() {
            return Self::pure(1.0);
        }
        let last_usual = squares.len() - 1 - (MOST_OUTLYING * squares.len() as f64) as usize;
        squares.select_nth_unstable_by(last_usual, f64::total_cmp).2.par_sort_unstable_by(f64::total_cmp);
        let is_near = |pair: &&[f64]| pair[1] <= JUMP * JUMP * pair[0];
        let last = last_usual + squares[last_usual..].windows(2).take_while(is_near).count();
        let sigma = mean(&squares[..=last]).sqrt().max(squares[last].sqrt() / LONGEST_EDGE);
        Self { floor: (-LONGEST_EDGE * LONGEST_EDGE).exp(), ..Self::pure(sigma) }
    }

    /// For an image whose adjacent pixels have these squared colour differences. Unless `sigma` is named, it is
    /// a little over the noise, and 1 if all are zero.
    ///
    /// Outlines are many σ high, so weights stop at a [`floor`](Self::floor) that keeps the image connected.
    pub fn for_pixels(squares: &[f64], sigma: Option<f64>) -> Result<Self> {
        let side = (squares.len() as f64 / 2.0).sqrt();
        let floor = (PIXEL_FLOOR / side).min(HIGHEST_PIXEL_FLOOR);
        let gaussian = sigma.map_or_else(|| Ok(Self::pure(pixel_sigma(squares))), Self::new)?;
        Ok(Self { floor, ..gaussian })
    }

    /// σ.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// The least weight given: zero if σ was named for points.
    pub fn floor(&self) -> f64 {
        self.floor
    }

    /// Replaces each squared distance with its weight.
    pub fn weigh(&self, squares: &mut [f64]) {
        let Self { sigma, floor } = *self;
        // σ² itself could underflow.
        squares.par_iter_mut().for_each(|square| *square = (-*square / sigma / sigma).exp().max(floor));
    }
}

fn pixel_sigma(squares: &[f64]) -> f64 {
    let mut unequal = without_zeros(squares);
    if unequal.is_empty() {
        return 1.0;
    }
    let middle = unequal.len() / 2;
    let median = unequal.select_nth_unstable_by(middle, f64::total_cmp).1.sqrt();
    (PIXEL_MEDIANS * median).min((PIXEL_VARIANCES * mean(squares)).sqrt())
}

fn without_zeros(squares: &[f64]) -> Vec<f64> {
    squares.iter().copied().filter(|&square| square > 0.0).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
