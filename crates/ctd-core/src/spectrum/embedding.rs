//! Eigenvectors as coordinates of the nodes.

use rayon::prelude::*;

use super::components::Solved;
use super::pencil::Goal;
use super::{Eigensolver, Matrix, check_memory};
use crate::{Estimate, Graph, Laplacian, Node, Result};

/// Entries of a vector that agree to six digits count as equally large.
const TIE: f64 = 1e-6;

/// Coordinates for every node.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    /// How many coordinates a node has.
    pub dim: usize,
    /// A row of `dim` for each node. Each component has axes of its own.
    pub coordinates: Vec<f64>,
}

impl Embedding {
    /// The same without the first coordinate.
    pub fn without_first(mut self) -> Self {
        let mut places = (0..self.dim).cycle();
        self.coordinates.retain(|_| places.next() != Some(0));
        Self { dim: self.dim.saturating_sub(1), ..self }
    }

    /// The coordinates of `node`, which must be in the graph.
    pub fn row(&self, node: Node) -> &[f64] {
        &self.coordinates[node as usize * self.dim..][..self.dim]
    }
}

/// The lowest eigenpairs of each component, its zero aside if it has one.
#[derive(Clone, Debug)]
pub struct Spectra {
    values: Vec<Vec<Estimate>>,
    /// The eigenvectors as columns, padded with zeros. The entry of largest magnitude in each is positive.
    pub vectors: Embedding,
}

impl Spectra {
    /// The eigenvalues of `component`, ascending.
    pub fn values(&self, component: usize) -> &[Estimate] {
        self.values.get(component).map_or(&[], Vec::as_slice)
    }

    /// The vectors, each multiplied by `factor(component, eigenvalue)`.
    pub(super) fn scaled(self, graph: &Graph, factor: impl Fn(usize, f64) -> f64) -> Embedding {
        let Self { values, mut vectors } = self;
        let each = |(component, values): (usize, &Vec<Estimate>)| {
            values.iter().map(|value| factor(component, value.value)).collect()
        };
        let factors: Vec<Vec<f64>> = values.iter().enumerate().map(each).collect();
        let rows = vectors.coordinates.par_chunks_mut(vectors.dim.max(1)).zip(graph.components().labels());
        rows.for_each(|(row, &component)| {
            let factors = factors.get(component as usize).into_iter().flatten();
            row.iter_mut().zip(factors).for_each(|(entry, factor)| *entry *= factor);
        });
        vectors
    }
}

impl Eigensolver<'_> {
    pub(super) fn spectra(
        &self,
        components: usize,
        dim: usize,
        matrix: Matrix,
        goal: Goal,
    ) -> Result<Spectra> {
        let (graph, nodes) = (self.graph, self.graph.node_count());
        check_memory((8 * nodes as u64).saturating_mul(dim as u64), self.settings)?;
        let solved = self.solve(components, dim, matrix, goal)?;
        let mut vectors = Embedding { dim, coordinates: vec![0.0; nodes * dim] };
        let mut values = Vec::with_capacity(solved.len());
        for mut solved in solved {
            let count = solved.modes.values.len();
            if matrix.laplacian == Laplacian::Normalized {
                for (row, &node) in solved.modes.vectors.chunks_exact_mut(count).zip(&solved.nodes) {
                    row.iter_mut()
                        .for_each(|entry| *entry *= (graph.degrees()[node as usize] + matrix.leak).sqrt());
                }
            }
            let signs = signs(&solved);
            for (row, &node) in solved.modes.vectors.chunks_exact(count).zip(&solved.nodes) {
                // Adding zero turns −0 into 0.
                let out = vectors.coordinates[node as usize * dim..].iter_mut();
                out.zip(row).zip(&signs).for_each(|((out, entry), sign)| *out = entry * sign + 0.0);
            }
            values.push(solved.modes.values);
        }
        Ok(Spectra { values, vectors })
    }
}

/// The sign of each vector's entry of largest magnitude: that of the first node, if several tie.
fn signs(Solved { nodes, modes }: &Solved) -> Vec<f64> {
    let rows = || modes.vectors.chunks_exact(modes.values.len());
    let mut largest = vec![0.0f64; modes.values.len()];
    for row in rows() {
        largest.iter_mut().zip(row).for_each(|(largest, entry)| *largest = largest.max(entry.abs()));
    }
    let mut first = vec![(Node::MAX, 1.0); largest.len()];
    for (row, &node) in rows().zip(nodes) {
        for ((first, largest), entry) in first.iter_mut().zip(&largest).zip(row) {
            if entry.abs() >= (1.0 - TIE) * largest && node < first.0 {
                *first = (node, entry.signum());
            }
        }
    }
    first.into_iter().map(|(_, sign)| sign).collect()
}
