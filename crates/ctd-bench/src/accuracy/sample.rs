//! The pairs that methods are judged on.

use std::collections::HashSet;

use ctd::{Graph, Node, Pair};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// A source's nearest nodes are sought among this many closest in hops and as many of highest degree,
/// where exact answers for all nodes would cost too much.
pub const CANDIDATES: usize = 48;

/// Draws from a connected graph of at least two nodes.
pub struct Sampler<'a> {
    graph: &'a Graph,
    random: Xoshiro256PlusPlus,
}

impl<'a> Sampler<'a> {
    pub fn new(graph: &'a Graph, seed: u64) -> Self {
        Self { graph, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    /// Pairs of different nodes.
    pub fn pairs(&mut self, count: usize) -> Vec<Pair> {
        self.graph.components().random_pairs(count, 1, self.random.random())
    }

    /// The places of edges other than loops.
    pub fn edges(&mut self, count: usize) -> Vec<usize> {
        let edges = self.graph.edges();
        let proper: Vec<usize> =
            (0..edges.len()).filter(|&place| edges[place][0] != edges[place][1]).collect();
        (0..count).filter_map(|_| proper.choose(&mut self.random).copied()).collect()
    }

    /// For each of some sources, its pair with every other node or, unless `all`, with its candidates.
    pub fn neighbourhoods(&mut self, count: usize, all: bool) -> Vec<Vec<Pair>> {
        let (graph, degrees) = (self.graph, self.graph.degrees());
        let mut others: Vec<Node> = graph.nodes().collect();
        if !all {
            others.sort_by(|&a, &b| degrees[b as usize].total_cmp(&degrees[a as usize]));
            others.truncate(CANDIDATES);
        }
        let around = |[source, _]: Pair| {
            let mut targets = [closest_in_hops(graph, source), others.clone()].concat();
            targets.sort_unstable();
            targets.dedup();
            targets.into_iter().filter(|&target| target != source).map(|target| [source, target]).collect()
        };
        self.pairs(count).into_iter().map(around).collect()
    }
}

fn closest_in_hops(graph: &Graph, source: Node) -> Vec<Node> {
    let (mut found, mut seen, mut next) = (vec![source], HashSet::from([source]), 0);
    while let Some(&node) = found.get(next).filter(|_| found.len() <= CANDIDATES) {
        found.extend(graph.adjacency().neighbours(node).iter().filter(|&&neighbour| seen.insert(neighbour)));
        next += 1;
    }
    found.truncate(CANDIDATES + 1);
    found
}
