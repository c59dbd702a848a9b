//! Measures between every two of some nodes, as dense matrices.

use ctd_core::{Measure, Node, Result, memory};

use super::answers::Answers;
use super::distances::Distances;
use super::pairs::Pairs;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The side of the squares in which a triangle is mirrored; two of them fit the first-level cache.
const TILE: usize = 32;

/// Each measure from each of some nodes to each: matrix after matrix, and in each, row after row.
///
/// A symmetric measure is found once for each two nodes, so its matrix is exactly symmetric. A matrix that
/// is too large to hold can be had in batches, as the [`Distances`] of [`Pairs::Between`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DistanceMatrix<'a> {
    /// The nodes of the rows, and of the columns.
    pub nodes: &'a [Node],
    /// A matrix for each.
    pub measures: Vec<Measure>,
}

impl<'a> DistanceMatrix<'a> {
    /// A matrix among `nodes` for each of `measures`.
    pub fn new(nodes: &'a [Node], measures: impl IntoIterator<Item = Measure>) -> Self {
        Self { nodes, measures: measures.into_iter().collect() }
    }

    /// The bytes of the answer.
    pub fn bytes(&self) -> u64 {
        Answers::bytes(self.measures.len(), (self.nodes.len() as u64).saturating_pow(2), false)
    }

    fn cells(&self, measure: Measure) -> Distances<'a> {
        let is_symmetric = measure.form().is_symmetric();
        let pairs =
            if is_symmetric { Pairs::Among(self.nodes) } else { Pairs::Between(self.nodes, self.nodes) };
        Distances::new(pairs).measures([measure])
    }

    fn fill(&self, matrix: &mut [f64], measure: Measure, route: &Route) -> Result<()> {
        let (side, is_symmetric) = (self.nodes.len(), measure.form().is_symmetric());
        let rows = matrix.chunks_mut(side).enumerate();
        let mut cells = rows.flat_map(|(i, row)| &mut row[if is_symmetric { i + 1 } else { 0 }..]);
        self.cells(measure).each_batch(route, |found| {
            found[0].iter().zip(&mut cells).for_each(|(estimate, cell)| *cell = estimate.value);
        })?;
        if is_symmetric {
            mirror(matrix, side);
        }
        if measure.is_similarity() {
            let own: Vec<_> = self.nodes.iter().map(|&node| [node; 2]).collect();
            let own = self.cells(measure).of(Pairs::List(&own)).answer(route)?;
            matrix.iter_mut().step_by(side + 1).zip(own.values(0)).for_each(|(cell, &value)| *cell = value);
        }
        Ok(())
    }
}

impl Query for DistanceMatrix<'_> {
    type Answer = Vec<f64>;
    const NAME: &'static str = "distance";

    fn admit_arcs(&self) -> Result<()> {
        self.measures.iter().try_for_each(|&measure| self.cells(measure).admit_arcs())
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        let each = self.measures.iter().map(|&measure| self.cells(measure).demand(index));
        Ok(Demand { answer_bytes: self.bytes(), ..each.sum::<Result<_>>()? })
    }

    fn answer(&self, route: &Route) -> Result<Vec<f64>> {
        let mut matrices = memory::zeros(self.bytes() as usize / size_of::<f64>())?;
        for (matrix, &measure) in matrices.chunks_mut(self.nodes.len().pow(2).max(1)).zip(&self.measures) {
            self.fill(matrix, measure, route)?;
        }
        Ok(matrices)
    }
}

impl Index {
    /// The `measure` from each of `nodes` to each, row after row.
    pub fn matrix(&self, nodes: &[Node], measure: Measure) -> Result<Vec<f64>> {
        self.ask(&DistanceMatrix::new(nodes, [measure]))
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
