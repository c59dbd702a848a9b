//! faer's dense products, in pieces of a fixed size so that rounding ignores the thread count.

pub(crate) use faer::linalg::matmul::triangular::BlockStructure as Shape;
use faer::linalg::matmul::triangular::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

/// Rows or columns in one thread's piece: enough for the kernel's full speed.
const PIECE: usize = 192;

/// A factor of a product, and the part of it that counts.
pub(crate) type Shaped<'a> = (MatRef<'a, f64>, Shape);

pub(crate) fn whole(matrix: MatRef<'_, f64>) -> Shaped<'_> {
    (matrix, Shape::Rectangular)
}

pub(crate) fn unit_lower(matrix: MatRef<'_, f64>) -> Shaped<'_> {
    (matrix, Shape::UnitTriangularLower)
}

pub(crate) fn transposed((matrix, shape): Shaped<'_>) -> Shaped<'_> {
    (matrix.transpose(), shape.transpose())
}

/// `out ← left · right` or `out += left · right`, on this thread.
#[inline(never)]
pub(crate) fn multiply(out: MatMut<'_, f64>, mode: Accum, left: Shaped<'_>, right: Shaped<'_>) {
    matmul(out, Shape::Rectangular, mode, left.0, left.1, right.0, right.1, 1.0, Par::Seq);
}

/// Runs `work(first column, columns)` on pieces of `out`, in parallel.
pub(crate) fn by_columns(mut out: MatMut<'_, f64>, work: &(dyn Fn(usize, MatMut<'_, f64>) + Sync)) {
    if out.ncols() <= PIECE {
        return work(0, out);
    }
    let mut pieces = Vec::new();
    for first in (0..out.ncols()).step_by(PIECE) {
        let width = out.ncols().min(PIECE);
        let (piece, rest) = out.split_at_col_mut(width);
        pieces.push((first, piece));
        out = rest;
    }
    pieces.into_par_iter().with_max_len(1).for_each(|(first, piece)| work(first, piece));
}

/// `out ← left · right`, in parallel over the columns of `right`.
pub(crate) fn multiply_columns(out: MatMut<'_, f64>, left: Shaped<'_>, right: MatRef<'_, f64>) {
    by_columns(out, &|first, piece| {
        let right = right.subcols(first, piece.ncols());
        multiply(piece, Accum::Replace, left, whole(right));
    });
}

/// `out ← left · right`, in parallel over the rows of `left`.
pub(crate) fn multiply_rows(out: MatMut<'_, f64>, left: MatRef<'_, f64>, right: Shaped<'_>) {
    multiply_columns(out.transpose_mut(), transposed(right), left.transpose());
}

/// Adds `left · rightᵀ` to the lower triangle of `out`, in parallel.
pub(crate) fn add_lower(out: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    by_columns(out, &|first, mut piece| {
        let (width, all) = (piece.ncols(), Shape::Rectangular);
        let right = right.subrows(first, width).transpose();
        let (square, below) = piece.rb_mut().get_mut(first.., ..).split_at_row_mut(width);
        let (beside, under) = left.get(first.., ..).split_at_row(width);
        matmul(square, Shape::TriangularLower, Accum::Add, beside, all, right, all, 1.0, Par::Seq);
        multiply(below, Accum::Add, whole(under), whole(right));
    });
}
