//! Tall blocks of vectors, and the two dense products that the eigensolvers make of them.
//!
//! Each product is one pass over memory, in tasks that do not depend on the thread count.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::{cast_slice, cast_slice_mut};
use faer::{Mat, MatRef};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::kernel::{Scalar, Strided, add_product};
use crate::Result;
use crate::support::aligned::Aligned;
use crate::support::simd::{InstructionSet, Lanes, Real};

/// Rows in one product: they stay in the cache, and a sum of so few keeps the digits of f32.
const PIECE: usize = 64;

/// A pass is cut into this many tasks, if each still has this many rows.
const TASKS: usize = 64;
const SHORTEST_TASK: usize = 32 * PIECE;

/// Blocks start at this many different offsets in a page, since several are swept side by side.
const OFFSETS: usize = 16;

/// A block that is written, or is the right factor of a product, has a multiple of this many vectors.
pub(super) const WIDTH_STEP: usize = 8;

/// A row of `width` values for each node.
pub(super) struct Block<T> {
    pub values: Aligned<T>,
    pub width: usize,
}

/// The rows of one task in a pass over `rows` rows.
pub(super) fn task_rows(rows: usize) -> usize {
    rows.div_ceil(TASKS).next_multiple_of(PIECE).max(SHORTEST_TASK)
}

fn cut(rows: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(length).map(move |start| start..rows.end.min(start + length))
}

impl<T: Scalar> Block<T> {
    pub fn zeroed(rows: usize, width: usize) -> Result<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        Ok(Self { values: Aligned::staggered(rows * width, MADE.fetch_add(1, Relaxed) % OFFSETS)?, width })
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    /// Runs `work(first row, values)` on each task's rows.
    pub fn in_tasks(&mut self, work: impl Fn(usize, &mut [T]) + Sync) {
        let length = task_rows(self.rows());
        let tasks = self.values.par_chunks_mut(length * self.width).enumerate();
        tasks.for_each(|(task, values)| work(task * length, values));
    }

    /// Fills `columns` with random values, whose size in each row is `size(row)`.
    pub fn scramble(&mut self, columns: Range<usize>, seed: u64, size: impl Fn(usize) -> f64 + Sync) {
        let width = self.width;
        self.in_tasks(|first, values| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ first as u64);
            for (row, values) in (first..).zip(values.chunks_exact_mut(width)) {
                let unit = size(row) / f64::from(i32::MAX);
                values[columns.clone()].fill_with(|| T::of(f64::from(random.random::<i32>()) * unit));
            }
        });
    }

    /// Becomes the vectors of `other` from `first` on, with each row multiplied by its weight.
    pub fn weigh(&mut self, other: &Self, first: usize, weights: &[T]) {
        let rows = self.values.chunks_exact_mut(self.width).zip(other.values.chunks_exact(other.width));
        for ((out, row), &weight) in rows.zip(weights) {
            out.iter_mut().zip(&row[first..]).for_each(|(out, &value)| *out = value * weight);
        }
    }

    /// Becomes the blocks `parts` side by side.
    pub fn join(&mut self, parts: &[Self]) {
        let width = self.width;
        self.in_tasks(|first, out| {
            for (rows, out) in cut(first..first + out.len() / width, PIECE).zip(out.chunks_mut(PIECE * width))
            {
                for (number, part) in parts.iter().enumerate() {
                    pack(out, [number * part.width, width], part.piece(rows.clone()), part.width, None);
                }
            }
        });
    }

    fn piece(&self, rows: Range<usize>) -> &[T] {
        &self.values[rows.start * self.width..rows.end * self.width]
    }
}

/// Copies `values`, whose rows of `width` may have `weights`, into the rows of `out` from `column` on.
#[inline(always)]
fn pack<T: Real>(
    out: &mut [T],
    [column, stride]: [usize; 2],
    values: &[T],
    width: usize,
    weights: Option<&[T]>,
) {
    for (row, (out, values)) in out.chunks_exact_mut(stride).zip(values.chunks_exact(width)).enumerate() {
        let weight = weights.map_or(T::of(1.0), |weights| weights[row]);
        let out: &mut [Lanes<T, WIDTH_STEP>] = cast_slice_mut(&mut out[column..][..width]);
        for (out, &values) in out.iter_mut().zip(cast_slice::<T, Lanes<T, WIDTH_STEP>>(values)) {
            *out = values * weight;
        }
    }
}

/// AᵀB, where A is the blocks `left` side by side and B the blocks `right`, some with a weight on each row.
pub(super) fn gram<T: Scalar>(
    left: &[&Block<T>],
    right: &[(&Block<T>, Option<&[T]>)],
    simd: InstructionSet,
) -> Mat<f64> {
    let height: usize = left.iter().map(|a| a.width).sum();
    let width: usize = right.iter().map(|b| b.0.width).sum();
    let task = |rows: Range<usize>| {
        let mut sum = vec![0.0; height * width];
        let mut room = Scratch::new((height + PIECE) * width);
        let (term, packed) = room.values().split_at_mut(height * width);
        simd.run(
            #[inline(always)]
            || {
                for rows in cut(rows, PIECE) {
                    let (packed, mut column) = (&mut packed[..rows.len() * width], 0);
                    for &(b, weights) in right {
                        let weights = weights.map(|weights| &weights[rows.clone()]);
                        pack(packed, [column, width], b.piece(rows.clone()), b.width, weights);
                        column += b.width;
                    }
                    let mut rest = &mut *term;
                    for a in left {
                        let out;
                        (out, rest) = rest.split_at_mut(a.width * width);
                        add_product(
                            out,
                            Strided { values: a.piece(rows.clone()), steps: [1, a.width] },
                            packed,
                            width,
                        );
                    }
                    for (sum, term) in sum.iter_mut().zip(&mut *term) {
                        *sum += std::mem::take(term).get();
                    }
                }
            },
        );
        sum
    };
    let rows = right[0].0.rows();
    let sums: Vec<_> = cut(0..rows, task_rows(rows)).collect::<Vec<_>>().into_par_iter().map(task).collect();
    Mat::from_fn(height, width, |i, j| sums.iter().map(|sum| sum[i * width + j]).sum())
}

/// `own` ← [`own` `others`] · `weights`, with the blocks side by side.
pub(super) fn combine<T: Scalar>(own: &mut [Block<T>], others: &[&Block<T>], weights: MatRef<'_, f64>) {
    let (rows, width, total) = (own[0].rows(), own[0].width, weights.ncols());
    let mut rounded = Scratch::new(weights.nrows() * total);
    let rounded = rounded.values();
    rounded.iter_mut().enumerate().for_each(|(i, weight)| *weight = T::of(weights[(i / total, i % total)]));
    let mut tasks: Vec<_> = cut(0..rows, task_rows(rows)).map(|rows| (rows, Vec::new())).collect();
    for block in own {
        let parts = block.values.chunks_mut(task_rows(rows) * width);
        tasks.iter_mut().zip(parts).for_each(|((_, own), part)| own.push(part));
    }
    tasks.into_par_iter().for_each(|(task, mut own)| {
        let mut room = Scratch::new(PIECE * total);
        for rows in cut(task.clone(), PIECE) {
            let span = (rows.start - task.start) * width..(rows.end - task.start) * width;
            let (results, mut rest) = (&mut room.values()[..rows.len() * total], &*rounded);
            results.fill(T::default());
            let sources = (own.iter().map(|values| (&values[span.clone()], width)))
                .chain(others.iter().map(|block| (block.piece(rows.clone()), block.width)));
            for (values, width) in sources {
                let weights;
                (weights, rest) = rest.split_at(width * total);
                add_product(results, Strided { values, steps: [width, 1] }, weights, total);
            }
            for (block, values) in own.iter_mut().enumerate() {
                for (out, result) in
                    values[span.clone()].chunks_exact_mut(width).zip(results.chunks_exact(total))
                {
                    out.copy_from_slice(&result[block * width..][..width]);
                }
            }
        }
    });
}

/// Zeroed values on the heap that start on a cache line.
struct Scratch<T> {
    padded: Vec<T>,
}

impl<T: Scalar> Scratch<T> {
    const LINE: usize = 64;

    fn new(length: usize) -> Self {
        Self { padded: vec![T::default(); length + Self::LINE] }
    }

    fn values(&mut self) -> &mut [T] {
        let start = self.padded.as_ptr().addr().wrapping_neg() % Self::LINE / size_of::<T>();
        let length = self.padded.len() - Self::LINE;
        &mut self.padded[start..][..length]
    }
}
