//! A measure between every two of some nodes, as one dense matrix.

use ctd_core::memory;

use crate::{Index, Measure, Node, Pairs, Result};

/// The side of the squares in which a triangle is mirrored; two of them fit the first-level cache.
const TILE: usize = 32;

impl Index {
    /// The `measure` from each of `nodes` to each, row after row.
    ///
    /// A symmetric measure is found once for each two nodes, so its matrix is exactly symmetric.
    /// [`Pairs::Among`] gives the workload, and [`Pairs::Between`] streams a matrix too large to hold.
    pub fn matrix(&self, nodes: &[Node], measure: Measure) -> Result<Vec<f64>> {
        self.graph().check_nodes(nodes)?;
        let (side, allowed) = (nodes.len(), self.shared.settings.memory.spare());
        let needed = (side as u64).saturating_pow(2).saturating_mul(size_of::<f64>() as u64);
        memory::check("the matrix", needed, Some(allowed), "list fewer nodes")?;
        let is_directed = matches!(measure, Measure::Hitting | Measure::HittingBack | Measure::Cost);
        let pairs = if is_directed { Pairs::Between(nodes, nodes) } else { Pairs::Among(nodes) };
        let mut matrix = memory::zeros(side * side)?;
        let rows = matrix.chunks_mut(side.max(1)).enumerate();
        let mut cells = rows.flat_map(|(i, row)| &mut row[if is_directed { 0 } else { i + 1 }..]);
        for batch in pairs.batches(self.graph()) {
            let estimates = self.estimates(&batch, &[measure])?.remove(0);
            estimates.iter().zip(&mut cells).for_each(|(estimate, cell)| *cell = estimate.value);
        }
        if !is_directed {
            mirror(&mut matrix, side);
        }
        if measure.is_similarity() {
            let own = self.distances(&nodes.iter().map(|&node| [node; 2]).collect::<Vec<_>>(), measure)?;
            matrix.iter_mut().step_by(side + 1).zip(own).for_each(|(cell, value)| *cell = value);
        }
        Ok(matrix)
    }
}

/// Copies the upper triangle onto the lower.
fn mirror(matrix: &mut [f64], side: usize) {
    for top in (0..side).step_by(TILE) {
        for left in (0..=top).step_by(TILE) {
            for i in top..side.min(top + TILE) {
                (left..i.min(left + TILE)).for_each(|j| matrix[i * side + j] = matrix[j * side + i]);
            }
        }
    }
}
