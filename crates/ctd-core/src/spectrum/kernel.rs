//! The product of small matrices that every pass over tall blocks comes down to.
//!
//! The factors are a few vectors wide. faer's general product, which packs and dispatches on each call,
//! is several times slower there.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use crate::support::simd::{InstructionSet, Real, prefetch};

/// `f32` or `f64`, with its vectors on each instruction set.
pub(super) trait Scalar: Real + Default {
    type Vector<S: Simd>: Pod;

    /// `sum` + `factor` · `vector`, fused where the processor can.
    fn add_product<S: Simd>(
        simd: S,
        sum: Self::Vector<S>,
        factor: Self,
        vector: Self::Vector<S>,
    ) -> Self::Vector<S>;
}

impl Scalar for f32 {
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn add_product<S: Simd>(simd: S, sum: S::f32s, factor: f32, vector: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(simd.splat_f32s(factor), vector, sum)
    }
}

impl Scalar for f64 {
    type Vector<S: Simd> = S::f64s;

    #[inline(always)]
    fn add_product<S: Simd>(simd: S, sum: S::f64s, factor: f64, vector: S::f64s) -> S::f64s {
        simd.mul_add_e_f64s(simd.splat_f64s(factor), vector, sum)
    }
}

/// A matrix whose entry (i, k) is `values[i · steps[0] + k · steps[1]]`.
#[derive(Clone, Copy)]
pub(super) struct Strided<'a, T> {
    pub values: &'a [T],
    pub steps: [usize; 2],
}

/// `out` += `left` · `right`. Both `out` and `right` have rows of `width`, a multiple of 32 bytes.
///
/// Meanwhile it fetches what follows `left` in memory, which is the next piece of a tall block.
#[inline(never)]
pub(super) fn add_product<T: Scalar>(out: &mut [T], left: Strided<'_, T>, right: &[T], width: usize) {
    let product = Product { out, left, right, width, coming: left.values.len() };
    match InstructionSet::default() {
        // Such rows are no whole number of 512-bit vectors.
        InstructionSet::Avx512 if !(width * size_of::<T>()).is_multiple_of(64) => InstructionSet::Avx2,
        set => set,
    }
    .dispatch(product);
}

struct Product<'a, T> {
    out: &'a mut [T],
    left: Strided<'a, T>,
    right: &'a [T],
    width: usize,
    /// The next value to fetch, counted from the start of `left`.
    coming: usize,
}

impl<T: Scalar> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (rows, vectors) =
            (self.out.len() / self.width, self.width * size_of::<T>() / size_of::<T::Vector<S>>());
        let mut row = 0;
        while row < rows {
            row += match (rows - row, vectors % 2) {
                (8.., 0) if S::REGISTER_COUNT >= 32 => self.band::<S, 8, 2>(simd, row, vectors),
                (4.., 0) => self.band::<S, 4, 2>(simd, row, vectors),
                (8.., _) => self.band::<S, 8, 1>(simd, row, vectors),
                _ => self.band::<S, 1, 1>(simd, row, vectors),
            };
        }
    }
}

impl<T: Scalar> Product<'_, T> {
    /// Does `ROWS` rows of `vectors` vectors, holding `ACROSS` of each in registers. Returns `ROWS`.
    #[inline(always)]
    fn band<S: Simd, const ROWS: usize, const ACROSS: usize>(
        &mut self,
        simd: S,
        first: usize,
        vectors: usize,
    ) -> usize {
        let out: &mut [T::Vector<S>] = cast_slice_mut(self.out);
        let right: &[T::Vector<S>] = cast_slice(self.right);
        let ([down, along], depth) = (self.left.steps, right.len() / vectors);
        let left = &self.left.values[first * down..][..=(ROWS - 1) * down + (depth - 1) * along];
        let pace = (ROWS * ACROSS).div_ceil(vectors);
        for column in (0..vectors).step_by(ACROSS) {
            let mut sums = [[T::Vector::<S>::zeroed(); ACROSS]; ROWS];
            for (i, sums) in sums.iter_mut().enumerate() {
                sums.copy_from_slice(&out[(first + i) * vectors + column..][..ACROSS]);
            }
            for (k, right) in right.chunks_exact(vectors).enumerate() {
                let right = &right[column..][..ACROSS];
                prefetch(self.left.values, self.coming + k * pace);
                for (i, sums) in sums.iter_mut().enumerate() {
                    // SAFETY: i < ROWS and k < depth, and `left` was cut to end at the last such entry.
                    let factor = unsafe { *left.get_unchecked(i * down + k * along) };
                    for (sum, &vector) in sums.iter_mut().zip(right) {
                        *sum = T::add_product(simd, *sum, factor, vector);
                    }
                }
            }
            self.coming += depth * pace;
            for (i, sums) in sums.iter().enumerate() {
                out[(first + i) * vectors + column..][..ACROSS].copy_from_slice(sums);
            }
        }
        ROWS
    }
}
