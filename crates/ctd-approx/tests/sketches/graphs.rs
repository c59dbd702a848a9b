//! Graphs to test on.

use ctd_core::{Duplicates, EdgeRows, Graph, Node, Pair};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Edge = (Node, Node, f64);

pub fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn graph(edges: impl IntoIterator<Item = Edge>) -> Graph {
    let (ends, weights) = edges.into_iter().map(|(u, v, weight)| ([u, v], weight)).unzip();
    let (weights, duplicates) = (Some(weights), Some(Duplicates::Sum));
    Graph::from_rows(EdgeRows { ends, weights, duplicates, ..EdgeRows::default() }).unwrap()
}

pub fn grid(rows: Node, columns: Node) -> impl Iterator<Item = Edge> {
    let along = (0..rows * columns).filter(move |u| (u + 1) % columns != 0).map(|u| (u, u + 1, 1.0));
    along.chain((columns..rows * columns).map(move |u| (u - columns, u, 1.0)))
}

/// A random tree on `size` nodes from `first` on, and `extra` more edges, some of them loops.
pub fn tangle(first: Node, size: Node, extra: usize, scale: f64) -> Vec<Edge> {
    let random = &mut random(first.into());
    let mut ends: Vec<Pair> = (1..size).map(|u| [random.random_range(0..u), u]).collect();
    ends.extend((0..extra).map(|_| [0; 2].map(|_| random.random_range(0..size))));
    let weigh = |[u, v]: Pair| (first + u, first + v, scale * 10f64.powf(random.random_range(-1.0..1.0)));
    ends.into_iter().map(weigh).collect()
}

/// `count` random regular graphs in a row, with one edge between neighbours.
pub fn expanders(count: Node, size: Node, degree: usize, seed: u64) -> Graph {
    let (mut random, mut edges) = (random(seed), Vec::new());
    for first in (0..count).map(|piece| piece * size) {
        let mut tour: Vec<Node> = (first..first + size).collect();
        for _ in 0..degree / 2 {
            tour.shuffle(&mut random);
            edges.extend((0..tour.len()).map(|i| (tour[i], tour[(i + 1) % tour.len()], 1.0)));
        }
        edges.extend((first > 0).then(|| (first - 1, first, 1.0)));
    }
    graph(edges)
}

/// Two large components on different scales, a small one, heavy loops and an isolated node.
pub fn mixture() -> Graph {
    let loops = vec![(3, 3, 40.0), (130, 130, 1e4)];
    graph([tangle(0, 120, 150, 1.0), tangle(120, 80, 160, 1e3), tangle(201, 5, 2, 0.01), loops].concat())
}

pub fn random_pairs(graph: &Graph, count: usize) -> Vec<Pair> {
    let mut random = random(1);
    (0..count).map(|_| [0; 2].map(|_| random.random_range(graph.nodes()))).collect()
}
