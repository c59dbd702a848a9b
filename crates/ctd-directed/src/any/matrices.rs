//! A directed graph as `sprs` matrices, in which an arc leads from its row to its column.

use ctd_core::sprs::{CsMat, TriMat};

use crate::graph::Digraph;

impl Digraph {
    /// The weight matrix W.
    pub fn adjacency_matrix(&self) -> CsMat<f64> {
        let mut entries = TriMat::with_capacity((self.node_count(), self.node_count()), self.arcs().len());
        for (&[u, v], &weight) in self.arcs().iter().zip(self.weights()) {
            entries.add_triplet(u as usize, v as usize, weight);
        }
        entries.to_csr()
    }

    /// L = D − W, whose rows sum to zero. Loops cancel out of it.
    pub fn laplacian_matrix(&self) -> CsMat<f64> {
        let mut entries =
            TriMat::with_capacity((self.node_count(), self.node_count()), 2 * self.arcs().len());
        for (&[u, v], &weight) in self.arcs().iter().zip(self.weights()).filter(|([u, v], _)| u != v) {
            entries.add_triplet(u as usize, v as usize, -weight);
            entries.add_triplet(u as usize, u as usize, weight);
        }
        entries.to_csr()
    }

    /// D⁻¹ times one of its matrices. A node with no arc out has an empty row.
    pub fn by_degree(&self, mut matrix: CsMat<f64>) -> CsMat<f64> {
        for (mut row, degree) in matrix.outer_iterator_mut().zip(self.degrees()) {
            row.map_inplace(|entry| entry / degree);
        }
        matrix
    }
}
