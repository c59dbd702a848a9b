//! What a solver is given: components without loops, scaled, grounded and ordered for locality.

use rayon::prelude::*;

use super::search::{Marks, Search};
use crate::graph::Buckets;
use crate::support::parallel::{GRAIN, joined, tally};
use crate::{Error, Node, Pair, Result};

/// The widest ratio of weights: a weak edge's share of a strong node's current must not underflow.
const WIDEST_SPAN: f64 = 1e300;

/// Scaled weights stay within this factor of 1, which leaves room for sums over all nodes.
const HEADROOM: f64 = 1e270;

#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    pub weight: f64,
}

/// Each node's neighbours, once for each of `edges`.
pub(super) fn neighbours(nodes: usize, edges: &[Edge]) -> Buckets<u32> {
    Buckets::of(nodes, edges, |&Edge { ends: [a, b], .. }| [(a, b), (b, a)])
}

/// How many of `edges` each node has.
pub(super) fn edge_counts(nodes: usize, edges: &[Edge]) -> Vec<u32> {
    tally(nodes, [edges.len(); 2], |range, counts| {
        edges[range].iter().flat_map(|edge| edge.ends).for_each(|end| counts[end as usize] += 1);
    })
}

/// Gives each end of `edges` its new place.
pub(super) fn renumber(edges: &mut [Edge], places: &[u32]) {
    edges
        .par_iter_mut()
        .with_min_len(GRAIN)
        .for_each(|edge| edge.ends = edge.ends.map(|end| places[end as usize]));
}

/// The least and the greatest of some positive values.
pub(super) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, 0.0), |(least, most), x| (x.min(least), x.max(most)))
}

/// Each node's place in the one of `searches` that found it.
fn numbers(nodes: usize, searches: &[Search]) -> Vec<u32> {
    let mut numbers = vec![0; nodes];
    for search in searches {
        search.nodes.iter().zip(0..).for_each(|(&node, number)| numbers[node as usize] = number);
    }
    numbers
}

/// One or more whole components, numbered breadth-first from their grounds.
#[derive(Default)]
pub(crate) struct Network {
    /// The graph's node for each of the network's.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// One node in each component, ascending.
    pub grounds: Vec<u32>,
    /// Where each breadth-first level ends.
    pub level_ends: Vec<u32>,
    /// The power of two that the weights were multiplied by. True potentials are the network's times this.
    pub scale: f64,
}

impl Network {
    /// A network for each list of grounds, made of the components that they lie in.
    /// The first that is listed of a component is its ground.
    pub fn around(nodes: usize, ends: &[Pair], weights: &[f64], grounds: &[&[Node]]) -> Result<Vec<Self>> {
        let rows = Buckets::both_ways(nodes, ends);
        let mut marks = Marks::new(nodes);
        let searches: Vec<_> =
            grounds.iter().map(|grounds| Search::new(&rows, grounds, &mut marks)).collect();
        drop(rows);
        let numbers = numbers(nodes, &searches);
        searches.into_par_iter().map(|search| Self::found_by(search, &numbers, weights).rescaled()).collect()
    }

    /// The network of a new ground, named `nodes`, and all that `ties` join to it. Each tie is a node and a weight.
    ///
    /// Levels around that ground would hide the graph's shape, so each piece is searched from its first tie alone.
    pub fn tied_to_ground(
        nodes: usize,
        ends: &[Pair],
        weights: &[f64],
        ties: &[(Node, f64)],
    ) -> Result<Self> {
        let starts = Vec::from_iter(ties.iter().map(|tie| tie.0));
        let search = Search::new(&Buckets::both_ways(nodes, ends), &starts, &mut Marks::new(nodes));
        let numbers = numbers(nodes, std::slice::from_ref(&search));
        let mut network = Self::found_by(search, &numbers, weights);
        network.nodes.insert(0, nodes as Node);
        network.grounds = vec![0];
        network.level_ends = [0].iter().chain(&network.level_ends).map(|end| end + 1).collect();
        let tie = |&(node, weight): &(Node, f64)| Edge { ends: [0, numbers[node as usize] + 1], weight };
        let shift = |edge: &Edge| Edge { ends: edge.ends.map(|end| end + 1), ..*edge };
        network.edges =
            ties.par_iter().map(tie).chain(network.edges.par_iter().with_min_len(GRAIN).map(shift)).collect();
        network.rescaled()
    }

    fn found_by(search: Search, numbers: &[u32], weights: &[f64]) -> Self {
        let edges = joined(&search.links, |link| Edge {
            ends: [link.from, numbers[link.to as usize]],
            weight: weights[link.edge as usize],
        });
        Self { nodes: search.nodes, edges, grounds: search.starts, level_ends: search.level_ends, scale: 1.0 }
    }

    /// Brings the typical weight near 1, for the sake of single precision.
    fn rescaled(mut self) -> Result<Self> {
        let mut sample =
            Vec::from_iter(self.edges.iter().step_by(1 + self.edges.len() / 255).map(|edge| edge.weight));
        sample.sort_by(f64::total_cmp);
        let Some(median) = sample.get(sample.len() / 2) else { return Ok(self) };
        let of_task = |edges: &[Edge]| <[f64; 2]>::from(extremes(edges.iter().map(|edge| edge.weight)));
        let of_tasks: Vec<[f64; 2]> = self.edges.par_chunks(GRAIN).map(of_task).collect();
        let (least, most) = extremes(of_tasks.into_iter().flatten());
        if most / least > WIDEST_SPAN {
            return Err(Error::WeightSpan { least, most });
        }
        let typical = median.min(least * HEADROOM).max(most / HEADROOM);
        self.scale = 2f64.powi(-(typical.log2().round() as i32).clamp(-1000, 1000));
        if self.scale != 1.0 {
            self.edges.par_iter_mut().with_min_len(GRAIN).for_each(|edge| edge.weight *= self.scale);
        }
        Ok(self)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }
}
