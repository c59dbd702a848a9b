//! A graph's neighbours, by rows.

use std::ops::Range;

use super::buckets::Buckets;
use super::{Node, Pair};
use crate::Array;
use crate::support::parallel::mapped;

/// The symmetric weight matrix W by rows, with ascending columns. A loop is one diagonal entry.
#[derive(Clone, Debug)]
pub struct Adjacency {
    starts: Array<u32>,
    neighbours: Array<Node>,
    weights: Array<f64>,
    has_loops: bool,
}

impl Adjacency {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.neighbours) + size_of_val(&*self.weights)
    }

    pub(super) fn new(nodes: usize, ends: &[Pair], weights: &[f64]) -> Self {
        let mut rows = Buckets::both_ways(nodes, ends);
        rows.sort_each_by_key(|&(neighbour, _)| neighbour);
        let neighbours = mapped(&rows.items, |&(neighbour, _)| neighbour);
        let weights = mapped(&rows.items, |&(_, edge)| weights[edge as usize]);
        let has_loops = neighbours.len() < 2 * ends.len();
        Self { starts: rows.starts.into(), neighbours: neighbours.into(), weights: weights.into(), has_loops }
    }

    /// Takes rows as they are, which need not be symmetric. Only [`weight`](Self::weight) depends on that.
    #[doc(hidden)]
    pub fn from_rows(starts: Array<u32>, neighbours: Array<Node>, weights: Array<f64>) -> Self {
        Self { starts, neighbours, weights, has_loops: true }
    }

    /// Where the entries of `node` lie among those of all rows.
    #[inline]
    pub fn range(&self, node: Node) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    /// The neighbours of `node`, ascending.
    #[inline]
    pub fn neighbours(&self, node: Node) -> &[Node] {
        &self.neighbours[self.range(node)]
    }

    /// The weights to the [`neighbours`](Self::neighbours) of `node`.
    #[inline]
    pub fn weights(&self, node: Node) -> &[f64] {
        &self.weights[self.range(node)]
    }

    /// The neighbours of `node`, each with its weight.
    #[inline]
    pub fn row(&self, node: Node) -> impl Iterator<Item = (Node, f64)> + Clone {
        self.neighbours(node).iter().copied().zip(self.weights(node).iter().copied())
    }

    /// w_uv, which is zero where there is no edge.
    #[inline]
    pub fn weight(&self, [u, v]: Pair) -> f64 {
        if u == v && !self.has_loops {
            return 0.0;
        }
        // One end is often a hub, whose row takes many cache misses to search.
        let [u, v] = if self.range(u).len() <= self.range(v).len() { [u, v] } else { [v, u] };
        self.neighbours(u).binary_search(&v).map_or(0.0, |entry| self.weights(u)[entry])
    }
}
