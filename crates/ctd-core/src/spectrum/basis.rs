//! The size of a Lanczos basis, and what that costs.

use super::block::WIDTH_STEP;
use crate::support::prices::eigenvalues;

/// The fewest blocks that the basis must have room for. A restart keeps half of them.
pub(super) const LEAST_BLOCKS: usize = 4;

/// The vectors in a block, for `count` eigenpairs.
pub(super) fn width(count: usize) -> usize {
    count.next_multiple_of(WIDTH_STEP)
}

/// The bytes needed with room for `blocks` blocks in the basis.
pub(super) fn memory(nodes: usize, count: usize, blocks: usize) -> u64 {
    // Besides the basis: the next block, the solver's copy of it, and locked vectors.
    let vectors = nodes as f64 * (width(count) * (blocks + 3)) as f64;
    // The projected matrix, its eigenvectors, and twice as much while they are found.
    let projected = 4.0 * ((width(count) * blocks) as f64).powi(2);
    (8.0 * (vectors + projected)) as u64
}

/// The predicted seconds of a step on `width` vectors, each of whose solves takes `solve` seconds.
pub(super) fn step_seconds(nodes: usize, width: usize, solve: f64) -> f64 {
    width as f64 * (solve + eigenvalues::NODE * nodes as f64)
}
