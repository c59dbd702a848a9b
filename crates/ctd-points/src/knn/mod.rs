//! The graph of a cloud of points: each is joined to its exact k nearest.
//!
//! A k-d tree finds them in few dimensions, in about n log n time. In many, blocked matrix products
//! do, in n² time unless the points form separate clusters. Both give the same answer.

mod cloud;
mod products;
#[cfg(test)]
mod tests;
mod tree;

use ctd_core::graph::MAX_EDGES;
use ctd_core::{EdgeRows, Error, Monitor, Node, Pair, Result};
use rayon::prelude::*;

use crate::gaussian::Gaussian;
use crate::points::{Points, check_limit};
use crate::smallest::{Heaps, Neighbour};
use cloud::Cloud;

/// What the edges between points weigh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weighting {
    /// Every edge weighs 1.
    None,
    /// exp(−‖a − b‖²/σ²).
    Gaussian {
        /// σ; by default that of [`Gaussian::for_neighbours`].
        sigma: Option<f64>,
    },
}

/// The result of [`Points::knn_graph`].
#[derive(Clone, Debug)]
pub struct KnnGraph {
    /// Each joined pair once; node i is point i.
    pub rows: EdgeRows,
    /// The σ of the weights, if there are any.
    pub sigma: Option<f64>,
    /// How many neighbours each point chose: k, or all the others if they are fewer.
    pub k: usize,
}

impl Points<'_> {
    /// Joins each point to the `k` others nearest to it; ties go to the lower id.
    ///
    /// Only the first of equal points can be chosen, so that copies do not use up each other's choices and
    /// form islands. A later copy chooses the first, and then as that does.
    ///
    /// ```
    /// use ctd_points::{Points, Weighting};
    ///
    /// let line = Points::new(&[0.0, 1.0, 5.0], 1)?;
    /// let graph = line.knn_graph(1, Weighting::None, &Default::default())?;
    /// assert_eq!(graph.rows.ends, [[0, 1], [2, 1]]);
    /// # Ok::<(), ctd_core::Error>(())
    /// ```
    pub fn knn_graph(&self, k: usize, weighting: Weighting, monitor: &Monitor) -> Result<KnnGraph> {
        if k == 0 {
            return Err(Error::Invalid("the number of nearest neighbours must be at least 1".into()));
        }
        if let Weighting::Gaussian { sigma: Some(sigma) } = weighting {
            Gaussian::new(sigma)?;
        }
        let k = k.min(self.count().saturating_sub(1));
        check_limit("neighbours in all", self.count().saturating_mul(k), MAX_EDGES)?;

        let scale = self.scale();
        let (ends, mut squares) =
            if k == 0 { Default::default() } else { self.choices(k, scale, monitor)?.union(k) };
        let sigma = match weighting {
            Weighting::None => None,
            Weighting::Gaussian { sigma } => {
                let gaussian =
                    sigma.map_or_else(|| Gaussian::for_neighbours(&squares), |s| Gaussian::pure(s * scale));
                gaussian.weigh(&mut squares);
                Some(sigma.unwrap_or(gaussian.sigma() / scale))
            }
        };
        let weights = sigma.map(|_| squares);
        let rows = EdgeRows { ends, weights, nodes: Some(self.count()), ..EdgeRows::default() };
        Ok(KnnGraph { rows, sigma, k })
    }

    /// The most bytes that [`knn_graph`](Self::knn_graph) holds at once, roughly.
    pub fn knn_memory(&self, k: usize) -> u64 {
        let entries = self.count() as u64 * k.min(self.count()) as u64;
        40 * entries + 24 * self.coordinates.len() as u64
    }

    /// A power of two, and so an exact factor, that keeps the squares of tiny points from underflowing.
    fn scale(&self) -> f64 {
        let largest = self.coordinates.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
        if 0.0 < largest && largest < 1.0 { 2f64.powi((-largest.log2() as i32).min(1000)) } else { 1.0 }
    }

    /// Each distinct point's `k` nearest, at the distances between points times `scale`.
    fn choices(&self, k: usize, scale: f64, monitor: &Monitor) -> Result<Choices> {
        let mut firsts = vec![0; self.count()];
        for copies in self.sorted().chunk_by(|a, b| a.0 == b.0 && self.get(a.1) == self.get(b.1)) {
            copies.iter().for_each(|&(_, id)| firsts[id] = copies[0].1 as Node);
        }
        let ids: Vec<Node> = (0..self.count() as Node).filter(|&id| firsts[id as usize] == id).collect();
        let each = k.min(ids.len() - 1);
        let mut nearest = vec![Neighbour::NONE; self.count() * each];
        if each > 0 {
            let mut cloud = Cloud::gather(self.coordinates, self.dimensions, ids, scale);
            let mut found = vec![Neighbour::NONE; cloud.ids.len() * each];
            let search = if tree::suits(&cloud) { tree::search } else { products::search };
            search(&mut cloud, Heaps::new(&mut found, each), monitor)?;
            found.par_chunks_mut(each).for_each(|row| row.sort_unstable_by_key(|neighbour| neighbour.rank()));
            for (row, &id) in found.chunks(each).zip(&cloud.ids) {
                nearest[id as usize * each..][..each].copy_from_slice(row);
            }
        }
        Ok(Choices { firsts, nearest, each })
    }

    /// Each point's first coordinate and id, in lexicographic order, which brings copies together.
    fn sorted(&self) -> Vec<(f64, usize)> {
        let mut order: Vec<_> = (0..self.count()).map(|id| (self.get(id)[0] + 0.0, id)).collect();
        order.par_sort_unstable_by(|a, b| {
            let by_row = || self.get(a.1).partial_cmp(self.get(b.1)).expect("coordinates are finite");
            a.0.total_cmp(&b.0).then_with(by_row).then(a.1.cmp(&b.1))
        });
        order
    }
}

/// Whom the points choose.
struct Choices {
    /// The first point that equals each.
    firsts: Vec<Node>,
    /// A row of `each` for every point, nearest first. Only the rows of first points are filled.
    nearest: Vec<Neighbour>,
    each: usize,
}

impl Choices {
    /// Each pair of which either chose the other among its `k`, once, and its squared distance.
    fn union(&self, k: usize) -> (Vec<Pair>, Vec<f64>) {
        let Self { firsts, nearest, each } = self;
        let farthest: Vec<Neighbour> = nearest.par_chunks(*each.max(&1)).map(|row| row[each - 1]).collect();
        let room = firsts.len() * k.min(each + 1);
        let (mut ends, mut squares, mut kept) = (vec![[0; 2]; room], vec![0.0; room], 0);
        for (&first, u) in firsts.iter().zip(0..) {
            let (mut row, is_copy) = (&nearest[first as usize * each..][..*each], first != u);
            if is_copy {
                (ends[kept], squares[kept]) = ([u, first], 0.0);
                kept += 1;
                row = &row[..row.len().min(k - 1)];
            }
            for &Neighbour { key: square, id: v } in row {
                let mutual = Neighbour { key: square, id: u }.rank() <= farthest[v as usize].rank();
                // Without a branch, the cache misses on `farthest` overlap.
                (ends[kept], squares[kept]) = ([u, v], square);
                kept += usize::from((u < v) | !mutual | is_copy);
            }
        }
        ends.truncate(kept);
        squares.truncate(kept);
        (ends, squares)
    }
}
