//! The exact part of an energy: bᵀAb with A = D⁻¹ + D⁻¹WD⁻¹.

use ctd_core::{Graph, Node, Pair, measures};
use rayon::prelude::*;

use crate::GRAIN;

/// The entry of D⁻¹WD⁻¹ for an edge of this `weight`.
pub(crate) fn link(graph: &Graph, [u, v]: Pair, weight: f64) -> f64 {
    weight / graph.degrees()[u as usize] / graph.degrees()[v as usize]
}

/// The local part of each pair.
pub(crate) fn of_pairs(graph: &Graph, pairs: &[Pair]) -> Vec<f64> {
    // Built here, or every thread would build its own.
    graph.adjacency();
    pairs.par_iter().with_min_len(GRAIN).map(|&pair| measures::local_resistance(graph, pair)).collect()
}

/// A_uu for each node; 0 for an isolated one.
pub(crate) fn diagonal(graph: &Graph) -> Vec<f64> {
    let mut own: Vec<f64> = graph.degrees().iter().map(|&d| if d > 0.0 { d.recip() } else { 0.0 }).collect();
    for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()).filter(|([u, v], _)| u == v) {
        own[u as usize] += link(graph, [u, v], weight);
    }
    own
}

/// (e_u − μ)ᵀA(e_u − μ) for each node u, where μ is `shares` on its component.
pub(crate) fn centred(graph: &Graph, shares: &[f64]) -> Vec<f64> {
    let (own, components) = (diagonal(graph), graph.components());
    let mut pull: Vec<f64> = own.iter().zip(shares).map(|(own, share)| own * share).collect();
    for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()).filter(|([u, v], _)| u != v) {
        let entry = link(graph, [u, v], weight);
        pull[u as usize] += entry * shares[v as usize];
        pull[v as usize] += entry * shares[u as usize];
    }
    let centres = components.sums(pull.iter().zip(shares).map(|(pull, share)| pull * share));
    let energy = |u: Node| own[u as usize] - 2.0 * pull[u as usize] + centres[components.of(u)];
    graph.nodes().map(|u| energy(u).max(0.0)).collect()
}
