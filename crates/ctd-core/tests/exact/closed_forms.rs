//! Large graphs whose answers are known, each of which defeats some simpler solver.

use std::f64::consts::TAU;

use ctd_core::{Graph, Measure, Node, Pair, SolverKind};

use crate::graphs::{clique, random_pairs, torus, unweighted};
use crate::{assert_near, prepare, values};

const MILLION: Node = 1_000_000;

/// A measure, and its value for u and v.
type Formula<'a> = (Measure, &'a dyn Fn(f64, f64) -> f64);

fn check(graph: &Graph, chosen: &[Pair], formulas: &[Formula<'_>]) {
    let pairs: Vec<Pair> =
        chosen.iter().copied().chain(random_pairs(graph, 6, 1)).filter(|[u, v]| u != v).collect();
    for &solver in SolverKind::ALL {
        let exact = prepare(graph, solver);
        for &(measure, formula) in formulas {
            for (found, pair) in values(&exact, &pairs, measure).into_iter().zip(&pairs) {
                let right = formula(pair[0].into(), pair[1].into());
                assert_near(found, right, right, (solver, measure, pair));
            }
        }
    }
}

#[test]
fn a_million_node_path() {
    let last = f64::from(MILLION - 1);
    let hitting =
        |u: f64, v: f64| if u < v { v * v - u * u } else { (last - v).powi(2) - (last - u).powi(2) };
    let pairs = [[0, MILLION - 1], [MILLION - 1, MILLION - 2], [500_000, 500_001]];
    check(
        &unweighted((1..MILLION).map(|u| [u - 1, u])),
        &pairs,
        &[(Measure::Resistance, &|u, v| (u - v).abs()), (Measure::Hitting, &hitting)],
    );
}

#[test]
fn a_million_node_cycle() {
    let time = |u: f64, v: f64| (u - v).abs() * (f64::from(MILLION) - (u - v).abs());
    let graph = unweighted((0..MILLION).map(|u| [u, (u + 1) % MILLION]));
    check(&graph, &[[0, 500_000], [700_000, 700_001]], &[(Measure::Commute, &|u, v| 2.0 * time(u, v))]);
}

#[test]
fn a_million_node_star() {
    let graph = unweighted((1..MILLION).map(|u| [0, u]));
    check(&graph, &[[0, 5], [5, 0]], &[(Measure::Resistance, &|u, v| if u * v == 0.0 { 1.0 } else { 2.0 })]);
}

#[test]
fn a_million_tiny_components() {
    let graph = unweighted((0..MILLION).map(|i| [2 * i, 2 * i + 1]));
    let pairs: Vec<Pair> = (0..1000).map(|i| [2000 * i, 2000 * i + 1]).collect();
    check(
        &graph,
        &pairs,
        &[(Measure::Commute, &|u, v| {
            if (u / 2.0).floor() == (v / 2.0).floor() { 2.0 } else { f64::INFINITY }
        })],
    );
}

#[test]
fn cliques_joined_through_a_hub() {
    const SIZE: Node = 100;
    const HUB: Node = 150 * SIZE;
    let graph = unweighted(
        (0..HUB).step_by(SIZE as usize).flat_map(|first| clique(first, SIZE).chain([[first, HUB]])),
    );
    let size = f64::from(SIZE);
    let to_hub = |u: f64| {
        if u == f64::from(HUB) {
            0.0
        } else if u % size == 0.0 {
            1.0
        } else {
            1.0 + 2.0 / size
        }
    };
    let resistance = |u: f64, v: f64| {
        if (u / size).floor() == (v / size).floor() { 2.0 / size } else { to_hub(u) + to_hub(v) }
    };
    check(&graph, &[[1, 2], [101, HUB], [0, 100]], &[(Measure::Resistance, &resistance)]);
}

#[test]
fn dense_clusters_many_decades_apart() {
    const SIZE: Node = 120;
    for (weights, bridge) in
        [([1e8, 1.0, 1e-8], 1e-8), ([1e60, 1e-60, 1e45], 1e-50), ([1e-70; 3], 1e-100), ([1e100; 3], 1.0)]
    {
        let inside =
            (0..3).flat_map(|c| clique(c * SIZE, SIZE).map(move |[u, v]| (u, v, weights[c as usize])));
        let graph = Graph::from_edges(inside.chain([(0, SIZE, bridge), (SIZE, 2 * SIZE, bridge)])).unwrap();
        let size = f64::from(SIZE);
        let (cluster, across) =
            (|u: f64| (u / size).floor(), |u: f64| 2.0 / size / weights[(u / size) as usize]);
        let to_gate = |u: f64| if u % size == 0.0 { 0.0 } else { across(u) };
        let resistance = |u: f64, v: f64| match (cluster(u) - cluster(v)).abs() {
            0.0 => across(u),
            bridges => to_gate(u) + bridges / bridge + to_gate(v),
        };
        check(&graph, &[[1, 2], [121, 125], [250, 300], [3, 300]], &[(Measure::Resistance, &resistance)]);
    }
}

#[test]
fn a_torus() {
    const SIDE: Node = 120;
    let side = f64::from(SIDE);
    let resistance = |u: f64, v: f64| {
        let (down, across) = ((u / side).floor() - (v / side).floor(), u % side - v % side);
        let waves =
            (1..SIDE * SIDE).map(|k| (TAU * f64::from(k / SIDE) / side, TAU * f64::from(k % SIDE) / side));
        waves.map(|(a, b)| (1.0 - (a * down + b * across).cos()) / (2.0 - a.cos() - b.cos())).sum::<f64>()
            / (side * side)
    };
    let hitting = |u, v| 2.0 * side * side * resistance(u, v);
    check(
        &unweighted(torus(SIDE)),
        &[[0, 1], [0, 7260]],
        &[(Measure::Resistance, &resistance), (Measure::Hitting, &hitting)],
    );
}
