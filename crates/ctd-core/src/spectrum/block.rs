//! Tall blocks of vectors, and the two dense products that the eigensolvers make of them.
//!
//! Each product is one pass over memory, in tasks that do not depend on the thread count.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use faer::linalg::matmul::matmul;
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::Result;
use crate::simd::{Aligned, InstructionSet, Real};

/// Rows in one product: they stay in the cache, and a sum of so few keeps the digits of f32.
const PIECE: usize = 256;

/// A pass is cut into this many tasks, if each still has this many rows.
const TASKS: usize = 64;
const SHORTEST_TASK: usize = 8 * PIECE;

/// Blocks start at this many different offsets in a page, since several are swept side by side.
const OFFSETS: usize = 16;

pub(super) trait Scalar: Real + RealField {}

impl<T: Real + RealField> Scalar for T {}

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

    fn piece(&self, rows: Range<usize>) -> &[T] {
        &self.values[rows.start * self.width..rows.end * self.width]
    }
}

/// Row-major values as a matrix with a column for each node, the way that faer's kernels like them.
fn by_node<T>(values: &[T], width: usize) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, width, values.len() / width)
}

fn by_node_mut<T>(values: &mut [T], width: usize) -> MatMut<'_, T> {
    let rows = values.len() / width;
    MatMut::from_column_major_slice_mut(values, width, rows)
}

/// `out` ← `values`, with each row of `width` multiplied by its weight.
#[inline(always)]
pub(super) fn weigh<T: Real>(out: &mut [T], values: &[T], weights: &[T], width: usize) {
    for ((out, row), &weight) in out.chunks_exact_mut(width).zip(values.chunks_exact(width)).zip(weights) {
        out.iter_mut().zip(row).for_each(|(out, &value)| *out = value * weight);
    }
}

/// AᵀB, where A is the blocks `left` side by side and B the blocks `right`, some with a weight on each row.
pub(super) fn gram<T: Scalar>(
    left: &[&Block<T>],
    right: &[(&Block<T>, Option<&[T]>)],
    simd: InstructionSet,
) -> Mat<f64> {
    let (height, width) = (left.iter().map(|a| a.width).sum(), right.iter().map(|b| b.0.width).sum());
    let task = |rows: Range<usize>| {
        let (mut sum, mut term) = (vec![0.0; height * width], vec![T::of(0.0); height * width]);
        let mut weighed = Vec::new();
        for rows in cut(rows, PIECE) {
            let mut across = by_node_mut(&mut term, width);
            for &(b, weights) in right {
                let mut values = b.piece(rows.clone());
                if let Some(weights) = weights {
                    weighed.resize(values.len(), T::of(0.0));
                    simd.run(
                        #[inline(always)]
                        || weigh(&mut weighed, values, &weights[rows.clone()], b.width),
                    );
                    values = &weighed;
                }
                let (mut down, out);
                (down, across) = across.split_at_row_mut(b.width);
                out = by_node(values, b.width);
                for a in left {
                    let (corner, factor) = (down.split_at_col_mut(a.width), a.piece(rows.clone()));
                    let factor = by_node(factor, a.width).transpose();
                    matmul(corner.0, Accum::Replace, out, factor, T::of(1.0), Par::Seq);
                    down = corner.1;
                }
            }
            sum.iter_mut().zip(&term).for_each(|(sum, term)| *sum += term.get());
        }
        sum
    };
    let rows = right[0].0.rows();
    let sums: Vec<_> = cut(0..rows, task_rows(rows)).collect::<Vec<_>>().into_par_iter().map(task).collect();
    Mat::from_fn(height, width, |i, j| sums.iter().map(|sum| sum[i * width + j]).sum())
}

/// `own` ← [`own` `others`] · `weights`, with the blocks side by side.
pub(super) fn combine<T: Scalar>(own: &mut [Block<T>], others: &[&Block<T>], weights: MatRef<'_, f64>) {
    let (rows, width) = (own[0].rows(), own[0].width);
    let weights = Mat::from_fn(weights.ncols(), weights.nrows(), |i, j| T::of(weights[(j, i)]));
    let mut tasks: Vec<_> = cut(0..rows, task_rows(rows)).map(|rows| (rows, Vec::new())).collect();
    for block in own {
        let parts = block.values.chunks_mut(task_rows(rows) * width);
        tasks.iter_mut().zip(parts).for_each(|((_, own), part)| own.push(part));
    }
    tasks.into_par_iter().for_each(|(task, mut own)| {
        let mut results = vec![T::of(0.0); own.len() * PIECE * width];
        for rows in cut(task.clone(), PIECE) {
            let span = (rows.start - task.start) * width..(rows.end - task.start) * width;
            for (target, result) in results.chunks_mut(span.len()).take(own.len()).enumerate() {
                let sources = (own.iter().map(|values| by_node(&values[span.clone()], width)))
                    .chain(others.iter().map(|block| by_node(block.piece(rows.clone()), block.width)));
                let mut first = 0;
                for source in sources {
                    let mode = if first == 0 { Accum::Replace } else { Accum::Add };
                    let share = weights.submatrix(target * width, first, width, source.nrows());
                    matmul(by_node_mut(result, width), mode, share, source, T::of(1.0), Par::Seq);
                    first += source.nrows();
                }
            }
            for (values, result) in own.iter_mut().zip(results.chunks(span.len())) {
                values[span.clone()].copy_from_slice(result);
            }
        }
    });
}
