//! Algebra on matrices that are small beside the graph, always on one thread.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Accum, Mat, MatRef, Par};

use crate::support::dense::{multiply, whole};

pub(super) fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    multiply(out.as_mut(), Accum::Replace, whole(left), whole(right));
    out
}

/// Writes the columns `block` into a symmetric matrix from column `first` on, and their mirror image.
pub(super) fn set_columns(matrix: &mut Mat<f64>, first: usize, block: MatRef<'_, f64>) {
    for column in 0..block.ncols() {
        for row in 0..block.nrows() {
            matrix[(row, first + column)] = block[(row, column)];
            matrix[(first + column, row)] = block[(row, column)];
        }
    }
}

/// A symmetric matrix's eigenvalues, largest first, and its eigenvectors. `None` if it is not finite.
pub(super) fn eigen(matrix: MatRef<'_, f64>) -> Option<(Vec<f64>, Mat<f64>)> {
    let size = matrix.nrows();
    if !matrix.is_all_finite() {
        return None;
    }
    let scale = matrix.norm_max().max(f64::MIN_POSITIVE);
    let negated = Mat::from_fn(size, size, |i, j| -matrix[(i, j)] / scale);
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let room = self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    self_adjoint_evd(
        negated.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(room)),
        Default::default(),
    )
    .ok()?;
    Some((values.column_vector().iter().map(|value| -value * scale).collect(), vectors))
}

/// The principal axes of some vectors, each of which is first divided by a length of its own.
pub(super) struct Axes {
    lengths: Vec<f64>,
    /// The squared extent along each axis, largest first.
    pub extents: Vec<f64>,
    directions: Mat<f64>,
}

impl Axes {
    /// From the vectors' inner products and `squared_length(vector)`.
    pub fn new(gram: MatRef<'_, f64>, squared_length: impl Fn(usize) -> f64) -> Option<Self> {
        let size = gram.nrows();
        let lengths: Vec<f64> = (0..size)
            .map(squared_length)
            .map(|square| if square > 0.0 { square.sqrt() } else { 1.0 })
            .collect();
        let scaled = Mat::from_fn(size, size, |i, j| gram[(i, j)] / lengths[i] / lengths[j]);
        let (extents, directions) = eigen(scaled.as_ref())?;
        Some(Self { lengths, extents, directions })
    }

    /// The combinations of the vectors that are orthonormal, one for each of the first `count` axes.
    pub fn whitening(&self, count: usize) -> Mat<f64> {
        Mat::from_fn(self.lengths.len(), count, |i, j| {
            self.directions[(i, j)] / self.lengths[i] / self.extents[j].sqrt()
        })
    }

    /// The inverse of the whole [`whitening`](Self::whitening).
    pub fn colouring(&self) -> Mat<f64> {
        let size = self.lengths.len();
        Mat::from_fn(size, size, |j, i| self.directions[(i, j)] * self.lengths[i] * self.extents[j].sqrt())
    }
}
