//! A graph as linear operators and as `sprs` matrices, and a matrix as a graph.

use rayon::prelude::*;
use sprs::{CsMat, CsMatI, SpIndex};

use super::{EdgeRows, Graph, MAX_NODES, Node};
use crate::{Error, Result};

/// A Laplacian's rows must sum to zero this nearly, relative to the diagonal. It allows for files
/// written with six digits.
const ROW_SUM_SLACK: f64 = 1e-5;

crate::words! {
    /// The three Laplacians.
    pub enum Laplacian {
        /// L = D − W.
        Combinatorial = "combinatorial",
        /// D^-½ L D^-½.
        Normalized = "normalized",
        /// D⁻¹ L.
        RandomWalk = "random-walk",
    }
}

impl Graph {
    /// L x, summed as Σ w (x_u − x_v) so that weak edges count beside strong ones.
    pub fn laplacian_product(&self, x: &[f64]) -> Result<Vec<f64>> {
        expect_length(x, self.node_count())?;
        let adjacency = self.adjacency();
        let row = |(u, own): (usize, &f64)| {
            adjacency.row(u as Node).map(|(v, w)| w * (own - x[v as usize])).sum::<f64>()
        };
        Ok(x.par_iter().enumerate().map(row).collect())
    }

    /// ∇x, which is √w (x_u − x_v) on each edge.
    pub fn gradient(&self, x: &[f64]) -> Result<Vec<f64>> {
        expect_length(x, self.node_count())?;
        let edges = self.edges().par_iter().zip(self.weights());
        Ok(edges.map(|(&[u, v], w)| w.sqrt() * (x[u as usize] - x[v as usize])).collect())
    }

    /// ∇ᵀq for a value on each edge, so that L x = ∇ᵀ∇x.
    pub fn divergence(&self, q: &[f64]) -> Result<Vec<f64>> {
        expect_length(q, self.edge_count())?;
        let mut sums = vec![0.0; self.node_count()];
        for ((&[u, v], w), q) in self.edges().iter().zip(self.weights()).zip(q) {
            if u != v {
                sums[u as usize] += w.sqrt() * q;
                sums[v as usize] -= w.sqrt() * q;
            }
        }
        Ok(sums)
    }

    /// The weight matrix W.
    pub fn adjacency_matrix(&self) -> CsMat<f64> {
        self.compress(self.node_count(), |u, row| row.extend(self.adjacency().row(u as Node)))
    }

    /// The walk's transition matrix P = D⁻¹W. An isolated node has an empty row.
    pub fn transition_matrix(&self) -> CsMat<f64> {
        self.compress(self.node_count(), |u, row| {
            row.extend(self.adjacency().row(u as Node).map(|(v, w)| (v, w / self.degrees()[u])));
        })
    }

    /// One of the Laplacians. A node with no edge to another has an empty row.
    pub fn laplacian_matrix(&self, kind: Laplacian) -> CsMat<f64> {
        let degrees = self.degrees();
        self.compress(self.node_count(), |u, row| {
            row.extend(
                self.adjacency().row(u as Node).filter(|&(v, _)| v as usize != u).map(|(v, w)| (v, -w)),
            );
            if !row.is_empty() {
                row.push((u as Node, -row.iter().map(|&(_, entry)| entry).sum::<f64>()));
            }
            for (v, entry) in row {
                *entry /= match kind {
                    Laplacian::Combinatorial => 1.0,
                    Laplacian::Normalized if *v as usize != u => {
                        degrees[u].sqrt() * degrees[*v as usize].sqrt()
                    }
                    Laplacian::Normalized | Laplacian::RandomWalk => degrees[u],
                };
            }
        })
    }

    /// The incidence matrix ∇, with √w and −√w in each edge's row. A loop has an empty row.
    pub fn incidence_matrix(&self) -> CsMat<f64> {
        self.compress(self.edge_count(), |edge, row| {
            let ([u, v], root) = (self.edges()[edge], self.weights()[edge].sqrt());
            if u != v {
                row.extend([(u, root), (v, -root)]);
            }
        })
    }

    /// A matrix with a column for each node, whose rows `fill` lists, each in any order.
    fn compress(&self, rows: usize, fill: impl Fn(usize, &mut Vec<(Node, f64)>)) -> CsMat<f64> {
        let most = 2 * self.edge_count() + self.node_count();
        let (mut indices, mut values) = (Vec::with_capacity(most), Vec::with_capacity(most));
        let (mut starts, mut row) = (vec![0], Vec::new());
        for index in 0..rows {
            row.clear();
            fill(index, &mut row);
            row.sort_by_key(|&(column, _)| column);
            indices.extend(row.iter().map(|&(column, _)| column as usize));
            values.extend(row.iter().map(|&(_, value)| value));
            starts.push(indices.len());
        }
        CsMat::new((rows, self.node_count()), starts, indices, values)
    }
}

impl EdgeRows {
    /// Reads the rows as a square matrix's entries: if they are a Laplacian, they become its edges.
    ///
    /// A Laplacian has no positive entry off the diagonal, some negative one, and rows that sum to
    /// zero; either triangle or both may be listed. Returns whether it was one. Any other matrix is
    /// left as it is, and so is refused later if it has a negative entry.
    pub fn undo_laplacian(&mut self) -> bool {
        let Some(values) = &mut self.weights else { return false };
        let entries = || self.ends.iter().zip(values.iter());
        if !values.iter().any(|&value| value < 0.0) || entries().any(|([u, v], &value)| u != v && value > 0.0)
        {
            return false;
        }
        let nodes = self.ends.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
        if nodes > MAX_NODES {
            return false;
        }
        let mirrored = !(entries().any(|([u, v], _)| u < v) && entries().any(|([u, v], _)| u > v));
        let mut rows = vec![(0.0, 0.0); nodes];
        for (&[u, v], &value) in entries() {
            if u == v {
                rows[u as usize].0 += value;
                continue;
            }
            rows[u as usize].1 += value;
            if mirrored {
                rows[v as usize].1 += value;
            }
        }
        let balanced =
            rows.iter().all(|&(diagonal, rest)| (diagonal + rest).abs() <= ROW_SUM_SLACK * diagonal);
        if balanced {
            for ([u, v], value) in self.ends.iter().zip(values) {
                *value = if u == v { 0.0 } else { value.abs() };
            }
        }
        balanced
    }
}

/// Reads a weight matrix, symmetric or triangular, or a combinatorial Laplacian.
impl<I: SpIndex, P: SpIndex> TryFrom<&CsMatI<f64, I, P>> for Graph {
    type Error = Error;

    fn try_from(matrix: &CsMatI<f64, I, P>) -> Result<Self> {
        let (nodes, columns) = matrix.shape();
        if nodes != columns {
            return Err(Error::Invalid(format!("a graph's matrix must be square, not {nodes} × {columns}")));
        }
        let (ends, weights) =
            matrix.iter().map(|(&w, (u, v))| ([u.index() as Node, v.index() as Node], w)).unzip();
        let mut rows = EdgeRows { ends, weights: Some(weights), nodes: Some(nodes), ..EdgeRows::default() };
        rows.undo_laplacian();
        Self::from_rows(rows)
    }
}

fn expect_length(values: &[f64], length: usize) -> Result<()> {
    if values.len() == length {
        Ok(())
    } else {
        Err(Error::Invalid(format!("expected {length} values, got {}", values.len())))
    }
}
