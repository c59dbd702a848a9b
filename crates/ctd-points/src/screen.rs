//! Ruling out pairs of points by ‖a − b‖² = ‖a‖² + ‖b‖² − 2 aᵀb, with the products in f32.
//!
//! The caller lowers each squared length by a bound on the rounding, and measures every pair that is left.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

/// Products tested at once: one bit each of a mask.
const LANES: usize = 16;

/// What a point brings to the test of a pair.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// Its share of a lower bound on the pair's key: just under its squared length. NaN rules nothing out.
    pub length: f32,
    /// The key beyond which it has no use for the other.
    pub reach: f32,
}

/// Some sources, ready to meet strips of targets.
#[derive(Debug, Default)]
pub struct Screen {
    count: usize,
    /// A column for each coordinate. This and the next two are padded to whole lanes.
    sources: Vec<f32>,
    lengths: Vec<f32>,
    reaches: Vec<f32>,
    products: Vec<f32>,
}

impl Screen {
    /// The targets in a strip, whose products are then still in the cache when they are scanned.
    pub const STRIP: usize = 96;

    /// Takes the sources from `rows` of `dimensions` coordinates. Each then needs its [bound](Self::set).
    #[inline(always)]
    pub fn load(&mut self, rows: &[f32], dimensions: usize) {
        self.count = rows.len() / dimensions;
        let padded = self.count.next_multiple_of(LANES);
        self.sources.resize(padded * dimensions, 0.0);
        let columns = MatMut::from_column_major_slice_mut(&mut self.sources, padded, dimensions);
        columns
            .subrows_mut(0, self.count)
            .copy_from(MatRef::from_row_major_slice(rows, self.count, dimensions));
        (self.lengths, self.reaches) = (vec![f32::INFINITY; padded], vec![f32::NEG_INFINITY; padded]);
        self.products.resize(padded * Self::STRIP, 0.0);
    }

    /// Sets the bound of one source.
    #[inline(always)]
    pub fn set(&mut self, source: usize, bound: Bound) {
        (self.lengths[source], self.reaches[source]) = (bound.length, bound.reach);
    }

    /// Tests every source against each target of `strip`, by the first `width` coordinates, which are all
    /// that its rows hold.
    ///
    /// `pass` gets the places of each source and target that may be within the reach of either, and returns
    /// the reaches that they then have.
    #[inline(always)]
    pub fn meet(
        &mut self,
        strip: &[f32],
        width: usize,
        bound_of: impl Fn(usize) -> Bound,
        mut pass: impl FnMut(usize, usize) -> [f32; 2],
    ) {
        let (rows, columns) = (self.lengths.len(), strip.len() / width);
        let products = &mut self.products[..rows * columns];
        matmul(
            MatMut::from_column_major_slice_mut(products, rows, columns),
            Accum::Replace,
            MatRef::from_column_major_slice(&self.sources[..rows * width], rows, width),
            MatRef::from_column_major_slice(strip, width, columns),
            -2.0,
            Par::Seq,
        );
        for (target, products) in products.chunks_exact(rows).enumerate() {
            let mut bound = bound_of(target);
            let mut is_any = false;
            for ((&product, &length), &reach) in products.iter().zip(&self.lengths).zip(&self.reaches) {
                is_any |= is_within(product, Bound { length, reach }, bound);
            }
            for first in (0..if is_any { rows } else { 0 }).step_by(LANES) {
                let [products, lengths, reaches] =
                    [products, &self.lengths, &self.reaches].map(|all| &all[first..][..LANES]);
                let mut mask = 0;
                for lane in 0..LANES {
                    let source = Bound { length: lengths[lane], reach: reaches[lane] };
                    mask |= u32::from(is_within(products[lane], source, bound)) << lane;
                }
                for source in set_bits(mask).map(|lane| first + lane).filter(|&source| source < self.count) {
                    [self.reaches[source], bound.reach] = pass(source, target);
                }
            }
        }
    }
}

#[inline(always)]
fn is_within(product: f32, source: Bound, target: Bound) -> bool {
    let reach = if source.reach > target.reach { source.reach } else { target.reach };
    let is_beyond = product + source.length + target.length > reach;
    !is_beyond
}

/// The places of the bits that are set, ascending.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}
