//! Graphs whose spectra are known at any size, most with repeated eigenvalues.

use std::f64::consts::PI;
use std::iter::repeat_n;

use ctd_core::Laplacian::{Combinatorial, Normalized, RandomWalk};
use ctd_core::{Graph, Node, Pair, SolverKind};

use crate::graphs::{clique, torus, unweighted};
use crate::{assert_spectrum, with};

pub fn path_values(nodes: Node) -> impl Iterator<Item = f64> + Clone {
    (0..nodes).map(move |j| (2.0 * (PI * f64::from(j) / f64::from(2 * nodes)).sin()).powi(2))
}

pub fn cycle_values(nodes: Node) -> impl Iterator<Item = f64> + Clone {
    (0..nodes).map(move |j| (2.0 * (PI * f64::from(j) / f64::from(nodes)).sin()).powi(2))
}

/// The eigenvalues of the product of `times` copies of a graph.
pub fn power(values: impl Iterator<Item = f64> + Clone, times: u32) -> Vec<f64> {
    (0..times)
        .fold(vec![0.0], |sums, _| sums.iter().flat_map(|sum| values.clone().map(move |x| sum + x)).collect())
}

pub fn grid(side: Node, dimensions: u32) -> impl Iterator<Item = Pair> {
    let along = move |step: Node| {
        (0..side.pow(dimensions)).filter(move |u| u / step % side + 1 < side).map(move |u| [u, u + step])
    };
    (0..dimensions).flat_map(move |axis| along(side.pow(axis)))
}

#[test]
fn grids_and_tori() {
    assert_spectrum(&unweighted(grid(150, 2)), Combinatorial, 17, power(path_values(150), 2));
    assert_spectrum(&unweighted(grid(20, 3)), Combinatorial, 30, power(path_values(20), 3));
    let (graph, values) = (unweighted(torus(100)), power(cycle_values(100), 2));
    for count in [2, 9, 21] {
        assert_spectrum(&graph, Combinatorial, count, values.clone());
    }
    assert_spectrum(&graph, Normalized, 14, values.iter().map(|value| value / 4.0));
}

#[test]
fn long_paths_and_cycles() {
    assert_spectrum(&unweighted(grid(20_000, 1)), Combinatorial, 6, path_values(20_000));
    let cycle = unweighted((0..1200).map(|u| [u, (u + 1) % 1200]));
    assert_spectrum(&cycle, RandomWalk, 40, cycle_values(1200).map(|value| value / 2.0));
}

#[test]
fn stars_cliques_and_hypercubes() {
    let star = unweighted((1..2000).map(|u| [0, u]));
    for count in [2, 9, 40] {
        assert_spectrum(&star, Combinatorial, count, repeat_n(1.0, 1998).chain([0.0]));
        assert_spectrum(&star, Normalized, count, repeat_n(1.0, 1998).chain([0.0]));
        assert_spectrum(&unweighted(clique(0, 300)), Combinatorial, count, repeat_n(300.0, 299).chain([0.0]));
    }
    assert_spectrum(&unweighted(grid(2, 10)), Combinatorial, 60, power(path_values(2), 10));
}

#[test]
fn a_tight_cluster_wider_than_a_block() {
    // A short path times a faint long one: each eigenvalue of the first becomes a band of the second's.
    let across = (0..40 * 59).map(|u| (u, u + 40, 1e-7));
    let along = grid(40, 1).flat_map(|[u, v]| (0..60).map(move |row| (40 * row + u, 40 * row + v, 1.0)));
    let values = path_values(40).flat_map(|a| path_values(60).map(move |b| a + 1e-7 * b));
    assert_spectrum(&Graph::from_edges(along.chain(across)).unwrap(), Combinatorial, 65, values);
}

#[test]
fn a_star_whose_lightest_spokes_almost_agree() {
    let weight =
        |leaf: Node| if leaf < 60 { 1.0 + 2e-6 * f64::from(leaf) } else { 2.0 + f64::from(leaf) / 100.0 };
    let graph = Graph::from_edges((0..1200).map(|leaf| (leaf, 1200, weight(leaf)))).unwrap();
    // Between each two weights lies a root of 1 + Σ w / (w − λ).
    let root = |leaf: Node| {
        let is_above =
            |value: f64| (0..1200).map(|leaf| weight(leaf) / (weight(leaf) - value)).sum::<f64>() > -1.0;
        let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
            middle if is_above(middle) => (low, middle),
            middle => (middle, high),
        };
        (0..20).fold((weight(leaf), weight(leaf + 1)), halve).0
    };
    for count in [2, 9, 17] {
        assert_spectrum(&graph, Combinatorial, count, (0..16).map(root).chain([0.0]));
    }
}

#[test]
fn one_eigenvalue_just_under_very_many_equal_ones() {
    let spoke = |leaf: Node| (0, leaf, if leaf <= 2 { 1.0 - 1e-5 } else { 1.0 });
    assert_spectrum(&Graph::from_edges((1..50_000).map(spoke)).unwrap(), Combinatorial, 2, [0.0, 1.0 - 1e-5]);
}

#[test]
fn loops_count_only_in_the_degrees() {
    let graph = Graph::from_edges((0..500).flat_map(|u| [(u, (u + 1) % 500, 1.0), (u, u, 3.0)])).unwrap();
    assert_spectrum(&graph, Combinatorial, 5, cycle_values(500));
    assert_spectrum(&graph, Normalized, 5, cycle_values(500).map(|value| value / 5.0));
}

#[test]
fn any_scale_of_weights() {
    for (side, scale) in [(4, 1e-290), (4, 1e290), (30, 1e-290), (30, 1e290)] {
        let graph = Graph::from_edges(torus(side).map(|[u, v]| (u, v, scale))).unwrap();
        let values = power(cycle_values(side), 2);
        assert_spectrum(&graph, Combinatorial, 6, values.iter().map(|value| value * scale));
        assert_spectrum(&graph, Normalized, 6, values.iter().map(|value| value / 4.0));
    }
}

#[test]
fn a_faint_bridge_beside_ordinary_eigenvalues() {
    for (side, bridge) in [(4, 1e-200), (15, 1e-100), (30, 1e-7), (30, 1e-9)] {
        let nodes = side * side;
        let halves = torus(side).flat_map(|[u, v]| [(u, v, 1.0), (nodes + u, nodes + v, 1.0)]);
        let graph = Graph::from_edges(halves.chain([(0, nodes, bridge)])).unwrap();
        let own = power(cycle_values(side), 2).split_off(1);
        let values = own.iter().chain(&own).copied().chain([0.0, 2.0 * bridge / f64::from(nodes)]);
        assert_spectrum(&graph, Combinatorial, 12, values);
    }
}

#[test]
fn very_many_components() {
    let pairs = (0..50_000).map(|i| [400 + 2 * i, 401 + 2 * i]);
    let graph = unweighted(torus(20).chain(pairs));
    assert_spectrum(&graph, Combinatorial, 10, repeat_n(0.0, 10));
    assert_spectrum(&graph, Combinatorial, 50_006, repeat_n(0.0, 50_000).chain(power(cycle_values(20), 2)));
    let embedding = with(&graph, SolverKind::Cg, |solver| solver.commute_embedding(2)).unwrap();
    let half = 0.5f64.sqrt();
    let is_right = |row: &[f64]| row.iter().zip([half, 0.0, -half, 0.0]).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(embedding.coordinates[800..].chunks(4).all(is_right));
}
