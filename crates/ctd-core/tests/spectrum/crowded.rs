//! Low eigenvalues that lie very close together, as hubs make them.

use std::f64::consts::PI;

use ctd_core::Laplacian::{Combinatorial, Normalized};
use ctd_core::{Graph, Job, Node, Pair, Settings, SolverKind};
use rand::RngExt;

use crate::closed_forms::{cycle_values, grid, path_values, power};
use crate::graphs::{random, unweighted};
use crate::{assert_spectrum, with, with_settings};

/// The edges among so many `nodes`, and then `hubs` more nodes that each touch all of those.
fn with_hubs(edges: impl Iterator<Item = Pair>, nodes: Node, hubs: Node) -> impl Iterator<Item = Pair> {
    edges.chain((nodes..nodes + hubs).flat_map(move |hub| (0..nodes).map(move |node| [node, hub])))
}

/// Each hub adds 1 to the eigenvalues of L, the zero aside.
fn raised(values: impl IntoIterator<Item = f64>, hubs: Node) -> impl Iterator<Item = f64> {
    values.into_iter().map(move |value| if value == 0.0 { 0.0 } else { value + f64::from(hubs) })
}

fn fan(nodes: Node) -> impl Iterator<Item = Pair> {
    with_hubs(grid(nodes, 1), nodes, 1)
}

fn wheel(nodes: Node, hubs: Node) -> Graph {
    unweighted(with_hubs((0..nodes).map(|u| [u, (u + 1) % nodes]), nodes, hubs))
}

#[test]
fn paths_cycles_and_grids_with_hubs() {
    for count in [2, 11] {
        assert_spectrum(&unweighted(fan(20_000)), Combinatorial, count, raised(path_values(20_000), 1));
    }
    assert_spectrum(&wheel(9000, 3), Combinatorial, 6, raised(cycle_values(9000), 3));
    assert_spectrum(&wheel(9000, 3), Normalized, 6, raised(cycle_values(9000), 3).map(|value| value / 5.0));
    let plane = unweighted(with_hubs(grid(120, 2), 120 * 120, 2));
    assert_spectrum(&plane, Combinatorial, 9, raised(power(path_values(120), 2), 2));
}

#[test]
fn a_cluster_above_the_lowest_eigenvalue() {
    const NODES: Node = 8000;
    let twins = fan(NODES).flat_map(|ends| [ends, ends.map(|end| end + NODES + 1)]);
    let graph = unweighted(twins.chain([[NODES, 2 * NODES + 1]]));
    // The lower root of λ² − (n + 3)λ + 2.
    let half = f64::from(NODES + 3) / 2.0;
    let lowest = 2.0 / (half + (half * half - 2.0).sqrt());
    let own = || raised(path_values(NODES), 1);
    assert_spectrum(&graph, Combinatorial, 9, own().chain(own().skip(1)).chain([lowest]));
}

#[test]
fn the_vectors_of_a_cluster_are_told_apart() {
    const NODES: Node = 6000;
    let (graph, length) = (unweighted(fan(NODES)), f64::from(NODES));
    for &kind in SolverKind::ALL {
        let fine = with(&graph, kind, |solver| solver.eigenpairs(3, Combinatorial)).unwrap();
        let rough = with(&graph, kind, |solver| solver.rough_eigenpairs(1, 3, Combinatorial)).unwrap();
        for (spectra, allowed) in [(fine, 1e-5), (rough, 0.1)] {
            for j in 0..3 {
                let wave = |u: Node| {
                    (PI * (j + 1) as f64 * (f64::from(u) + 0.5) / length).cos() * (2.0 / length).sqrt()
                };
                let sign = spectra.vectors.row(0)[j].signum();
                let square: f64 =
                    (0..NODES).map(|u| (sign * spectra.vectors.row(u)[j] - wave(u)).powi(2)).sum();
                assert!(square.sqrt() < allowed, "{kind}: vector {j} is off by {:e}", square.sqrt());
            }
        }
    }
}

#[test]
fn a_tight_error_is_met() {
    let (graph, right) = (unweighted(fan(20_000)), 1.0 + path_values(20_000).nth(1).unwrap());
    let job = Job { error: 1e-12, ..Job::default() };
    let gap = with_settings(&graph, Settings::default(), &job, |solver| solver.gap(Combinatorial));
    assert!((gap.unwrap().value - right).abs() < 1e-12);
}

#[test]
fn an_eigenvalue_just_under_very_many_that_almost_agree() {
    // Two equal spokes of a star give their weight as an eigenvalue, and none is under the lightest.
    const LEAVES: Node = 20_000;
    for seed in 0..8 {
        let (random, lowest) = (&mut random(seed), 1.0 - 3e-6 * (1 + seed % 4) as f64);
        let mut weight = |leaf: Node| match leaf {
            0 | 1 => lowest,
            _ if leaf < LEAVES / 2 => 1.0 + 2e-7 * random.random::<f64>(),
            _ => 1.0 + 0.3 * (1 + seed) as f64 * (1.0 + random.random::<f64>()),
        };
        let star = Graph::from_edges((0..LEAVES).map(|leaf| (leaf, LEAVES, weight(leaf)))).unwrap();
        assert_spectrum(&star, Combinatorial, 2, [0.0, lowest]);
    }
}
