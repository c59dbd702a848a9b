//! Graphs to test on.

use ctd_core::{Duplicates, EdgeRows, Graph, Node, Pair};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn unweighted(ends: impl IntoIterator<Item = Pair>) -> Graph {
    Graph::from_rows(EdgeRows { ends: ends.into_iter().collect(), ..EdgeRows::default() }).unwrap()
}

pub fn clique(first: Node, size: Node) -> impl Iterator<Item = Pair> {
    (first..first + size).flat_map(move |u| (first..u).map(move |v| [u, v]))
}

pub fn torus(side: Node) -> impl Iterator<Item = Pair> {
    (0..side * side)
        .flat_map(move |u| [[u, u / side * side + (u + 1) % side], [u, (u + side) % (side * side)]])
}

/// A lattice of three dimensions, one deep if need be, in which one node in `holes` has no edges.
pub fn lattice(seed: u64, [side, depth]: [Node; 2], holes: u32, decades: f64) -> Graph {
    let (random, nodes) = (&mut random(seed), side * side * depth);
    let is_open: Vec<bool> = (0..nodes).map(|_| !random.random_ratio(1, holes)).collect();
    let steps = [(1, side), (side, side * side), (side * side, nodes)];
    let ends = (0..nodes)
        .flat_map(|u| steps.map(|(step, period)| (u % period + step < period).then_some([u, u + step])));
    let open = ends.flatten().filter(|ends| ends.iter().all(|&end| is_open[end as usize]));
    Graph::from_edges(open.map(|[u, v]| (u, v, 10f64.powf(decades * random.random::<f64>())))).unwrap()
}

pub fn random_pairs(graph: &Graph, count: usize, seed: u64) -> Vec<Pair> {
    let mut random = random(seed);
    (0..count).map(|_| [0; 2].map(|_| random.random_range(graph.nodes()))).collect()
}

pub fn all_pairs(graph: &Graph) -> Vec<Pair> {
    graph.nodes().flat_map(|u| graph.nodes().map(move |v| [u, v])).collect()
}

/// Paths, cycles, stars, cliques, grids and random graphs of up to `largest` nodes each, glued by a
/// few edges or left apart. Weights span `decades` between pieces, and sometimes within them.
pub fn chimera(seed: u64, pieces: usize, largest: Node, decades: f64) -> Graph {
    let random = &mut random(seed);
    let draw = |random: &mut Xoshiro256PlusPlus| {
        let exponent = (random.random::<f64>() - 0.5) * decades * 10f64.log2();
        f64::from(random.random_range(1..8u8)) * exponent.round().exp2()
    };
    let (mut ends, mut weights, mut nodes) = (Vec::new(), Vec::new(), 0);
    for _ in 0..pieces {
        let size = random.random_range(2..=largest);
        let path = (1..size).map(|u| [u - 1, u]);
        let side = size.isqrt() + 1;
        let piece: Vec<Pair> = match random.random_range(0..6) {
            0 => path.collect(),
            1 => path.chain([[0, size - 1]]).collect(),
            2 => (1..size).map(|u| [0, u]).collect(),
            3 => clique(0, size).collect(),
            4 => path.chain((side..size).map(|u| [u - side, u])).collect(),
            _ => path.chain((0..3 * size).map(|_| [0; 2].map(|_| random.random_range(0..size)))).collect(),
        };
        let (level, mixed) = (draw(random), random.random_bool(0.3));
        weights.extend(piece.iter().map(|_| if mixed { draw(random) } else { level }));
        ends.extend(piece.iter().map(|pair| pair.map(|u| nodes + u)));
        for _ in 0..random.random_range(0..6).min(nodes) {
            ends.push([random.random_range(0..nodes), nodes + random.random_range(0..size)]);
            weights.push(draw(random));
        }
        nodes += size;
    }
    let mut costs = || Some(ends.iter().map(|_| f64::from(random.random_range(0..9u8))).collect());
    let (costs, back_costs) = (costs(), costs());
    let (nodes, duplicates) = (Some(nodes as usize + 1), Some(Duplicates::Sum));
    Graph::from_rows(EdgeRows { ends, weights: Some(weights), costs, back_costs, nodes, duplicates }).unwrap()
}
