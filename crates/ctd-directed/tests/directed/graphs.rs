//! Seeded graphs.

use ctd_core::{EdgeRows, Node, Pair};
use ctd_directed::Digraph;
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub type Arcs = Vec<(Node, Node, f64)>;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// The graph of `arcs`, with whole costs from 0 to 3.
pub fn with_costs(nodes: Node, arcs: &Arcs, random: &mut Random) -> Digraph {
    let (ends, weights) = arcs.iter().map(|&(u, v, weight)| ([u, v], weight)).unzip();
    let costs = Some(arcs.iter().map(|_| f64::from(random.random_range(0..4))).collect());
    let rows =
        EdgeRows { ends, weights: Some(weights), costs, nodes: Some(nodes as usize), ..EdgeRows::default() };
    Digraph::from_rows(rows).unwrap().0
}

/// Arcs between random nodes, loops included, whose weights span so many `decades`.
pub fn scattered(nodes: Node, count: usize, decades: f64, random: &mut Random) -> Arcs {
    let arc = |_| {
        (
            random.random_range(0..nodes),
            random.random_range(0..nodes),
            10f64.powf(decades * random.random::<f64>()),
        )
    };
    (0..count).map(arc).collect()
}

/// The same beside a one-way cycle through all nodes.
pub fn tangle(nodes: Node, decades: f64, random: &mut Random) -> Arcs {
    let mut arcs = scattered(nodes, 4 * nodes as usize, decades, random);
    arcs.extend((0..nodes).map(|u| (u, (u + 1) % nodes, 1.0)));
    arcs
}

/// A square grid whose two directions differ at random, and by the factor `drift` along its rows.
pub fn grid(side: Node, drift: f64, random: &mut Random) -> Arcs {
    let mut arcs = Vec::new();
    for u in 0..side * side {
        for (v, drift) in [(u + 1, drift), (u + side, 1.0)] {
            if v < side * side && (v == u + side || v % side > 0) {
                arcs.extend([
                    (u, v, drift * random.random_range(0.5..2.0)),
                    (v, u, random.random_range(0.5..2.0)),
                ]);
            }
        }
    }
    arcs
}

/// A path on which a step back has `back` times the weight of a step on.
pub fn slope(last: Node, back: f64) -> Arcs {
    (0..last).flat_map(|u| [(u, u + 1, 1.0), (u + 1, u, back)]).collect()
}

/// The same arcs on nodes from `first` on.
pub fn shifted(arcs: Arcs, first: Node) -> Arcs {
    arcs.into_iter().map(|(u, v, weight)| (first + u, first + v, weight)).collect()
}

pub fn random_pairs(nodes: Node, count: usize, random: &mut Random) -> Vec<Pair> {
    (0..count).map(|_| [random.random_range(0..nodes), random.random_range(0..nodes)]).collect()
}
