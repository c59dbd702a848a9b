//! Compressed rows: items grouped by key, and a graph's neighbours stored that way.

use std::ops::Range;

use rayon::prelude::*;

use super::{Node, Pair};
use crate::Array;
use crate::support::simd::prefetch;

/// Items that a counting sort places together.
const BATCH: usize = 128;

/// Items grouped by a small whole key, each group in the order of arrival.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Buckets<T> {
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// A counting sort; `keyed` is called twice and must give the same items both times.
    pub fn new<I: Iterator<Item = (u32, T)>>(keys: usize, keyed: impl Fn() -> I) -> Self {
        let mut starts = vec![0u32; keys + 2];
        keyed().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[keys + 1] as usize];
        // All the places of a batch are fetched before any is written, so that the cache misses overlap.
        let mut place = |batch: &mut [(u32, T)]| {
            for (key, _) in batch.iter_mut() {
                let next = &mut starts[*key as usize + 1];
                *key = std::mem::replace(next, *next + 1);
                prefetch(&items, *key as usize);
            }
            batch.iter().for_each(|&(place, item)| items[place as usize] = item);
        };
        let mut batch = [(0, T::default()); BATCH];
        let left = keyed().fold(0, |count, entry| {
            batch[count % BATCH] = entry;
            if count + 1 == BATCH {
                place(&mut batch);
            }
            (count + 1) % BATCH
        });
        place(&mut batch[..left]);
        starts.pop();
        Self { starts, items }
    }
}

impl Buckets<(Node, u32)> {
    /// Each node's neighbours, with the number of the edge to each.
    pub fn both_ways(nodes: usize, ends: &[Pair]) -> Self {
        let halves = |(&[u, v], edge): (&Pair, u32)| {
            [(u, (v, edge)), (v, (u, edge))].into_iter().take(1 + usize::from(u != v))
        };
        Self::new(nodes, || ends.iter().zip(0..).flat_map(halves))
    }
}

impl<T> Buckets<T> {
    #[inline(always)]
    pub fn range(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    #[inline(always)]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.range(key)]
    }

    /// Sorts each group, in parallel.
    pub fn sort_each_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K + Sync)
    where
        T: Send,
    {
        const GROUPS_PER_TASK: usize = 1 << 14;
        let mut rest = self.items.as_mut_slice();
        let mut tasks = Vec::new();
        for first in (0..self.starts.len() - 1).step_by(GROUPS_PER_TASK) {
            let starts = &self.starts[first..self.starts.len().min(first + GROUPS_PER_TASK + 1)];
            let length = (starts[starts.len() - 1] - starts[0]) as usize;
            tasks.push((starts, rest.split_off_mut(..length).expect("the groups tile the items")));
        }
        tasks.into_par_iter().for_each(|(starts, items)| {
            for group in starts.windows(2) {
                items[(group[0] - starts[0]) as usize..(group[1] - starts[0]) as usize]
                    .sort_unstable_by_key(&key);
            }
        });
    }
}

/// The symmetric weight matrix W by rows, with ascending columns. A loop is one diagonal entry.
#[derive(Clone, Debug)]
pub struct Adjacency {
    starts: Array<u32>,
    neighbours: Array<Node>,
    weights: Array<f64>,
    has_loops: bool,
}

impl Adjacency {
    pub(super) fn new(nodes: usize, ends: &[Pair], weights: &[f64]) -> Self {
        let mut rows = Buckets::both_ways(nodes, ends);
        rows.sort_each_by_key(|&(neighbour, _)| neighbour);
        let (neighbours, weights): (Vec<_>, Vec<_>) =
            rows.items.par_iter().map(|&(neighbour, edge)| (neighbour, weights[edge as usize])).unzip();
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
