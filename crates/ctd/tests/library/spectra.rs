//! Eigenvalues, embeddings and the low-rank L⁺.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use ctd::EmbeddingKind::{Commute, Eigenmap};
use ctd::GraphMeasure::{Connectivity, MixingRate, SpectralGap};
use ctd::Laplacian::{Combinatorial, Normalized};
use ctd::{Error, Graph, Index, Measure, Method, Node, Options, Pair};

use crate::assert_close;

type Edge = (Node, Node, f64);

fn index(edges: impl IntoIterator<Item = Edge>) -> Index {
    Index::build(Graph::from_edges(edges).unwrap(), &Options::default()).unwrap()
}

fn low_rank(edges: impl IntoIterator<Item = Edge>, rank: usize) -> Index {
    let options = Options::default().method(Method::LowRank).dim(rank);
    Index::build(Graph::from_edges(edges).unwrap(), &options).unwrap()
}

fn cycle(nodes: Node) -> impl Iterator<Item = Edge> {
    (0..nodes).map(move |u| (u, (u + 1) % nodes, 1.0))
}

fn gaps(index: &Index) -> [f64; 3] {
    [Connectivity, SpectralGap, MixingRate].map(|measure| index.info(measure).unwrap().value)
}

#[test]
fn a_cycle_has_each_eigenvalue_twice() {
    for nodes in [8, 400] {
        let right =
            [0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0].map(|j| 2.0 - 2.0 * (TAU * j / f64::from(nodes)).cos());
        assert_close(&index(cycle(nodes)).spectrum(7, Combinatorial).unwrap(), &right);
    }
}

#[test]
fn small_graphs_give_all_the_eigenvalues_they_have() {
    let two_components = index(cycle(3).chain([(3, 4, 1.0), (4, 5, 1.0)]));
    assert_close(&two_components.spectrum(6, Combinatorial).unwrap(), &[0.0, 0.0, 1.0, 3.0, 3.0, 3.0]);
    assert_close(&index([(0, 1, 4.0)]).spectrum(usize::MAX, Combinatorial).unwrap(), &[0.0, 8.0]);
    assert_close(&index([]).spectrum(3, Combinatorial).unwrap(), &[]);
    let bipartite = index((0..6).map(|i| (i / 3, 2 + i % 3, 1.0)));
    assert_close(&bipartite.spectrum(5, Normalized).unwrap(), &[0.0, 1.0, 1.0, 1.0, 2.0]);
}

#[test]
fn embeddings_have_the_stated_sign_scale_and_padding() {
    let path = index([(0, 1, 1.0), (1, 2, 2.0), (2, 3, 3.0)]);
    let embed = |index: &Index, dim, kind| index.embed(dim, kind, Combinatorial).unwrap().coordinates;
    assert_close(&embed(&path, 1, Eigenmap), &[0.793128414, 0.050901215, -0.344029629, -0.5]);
    assert_close(&embed(&path, 1, Commute), &[2.84012499368, 0.182272896013, -1.23194066767, -1.79045722203]);
    assert_close(&embed(&index([(0, 1, 4.0)]), 2, Commute), &[FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2, 0.0]);
    assert!(matches!(path.embed(0, Commute, Combinatorial), Err(Error::Invalid(_))));
    assert!(matches!(path.embed(usize::MAX, Commute, Combinatorial), Err(Error::Memory { .. })));
}

#[test]
fn gaps_and_mixing_rates_match_closed_forms() {
    for nodes in [5, 301] {
        let (gap, turn) = (1.0 - (TAU / f64::from(nodes)).cos(), TAU / 2.0 / f64::from(nodes));
        assert_close(&gaps(&index(cycle(nodes))), &[2.0 * gap, gap, turn.cos()]);
    }
    assert_close(&gaps(&index(cycle(4))), &[2.0, 1.0, 1.0]);
    assert_close(&gaps(&index(cycle(3).chain([(3, 4, 1.0)]))), &[0.0, 0.0, 1.0]);
    let clique = |loops: Node| index((0..200).flat_map(|u| (0..u + loops).map(move |v| (u, v, 1.0))));
    assert_close(&gaps(&clique(0)), &[200.0, 200.0 / 199.0, 1.0 / 199.0]);
    assert_close(&gaps(&clique(1)), &[200.0, 1.0, 0.0]);
}

#[test]
fn the_mixing_rate_of_a_wheel() {
    let wheel = Graph::from_edges(cycle(8000).chain((0..8000).map(|u| (u, 8000, 1.0)))).unwrap();
    for method in [Method::Cg, Method::Cholesky] {
        let index = Index::build(wheel.clone(), &Options::default().method(method)).unwrap();
        assert_close(&[index.info(ctd::GraphMeasure::MixingRate).unwrap().value], &[2.0 / 3.0]);
    }
}

#[test]
fn full_rank_is_exact() {
    let index = low_rank([(0, 1, 2.0), (1, 2, 1.0), (2, 0, 1.0), (2, 3, 3.0)], 3);
    assert_close(&index.distances(&[[0, 3], [1, 2]], Measure::Resistance).unwrap(), &[14.0 / 15.0, 0.6]);
    assert_close(&index.distances(&[[0, 3], [1, 2]], Measure::Commute).unwrap(), &[196.0 / 15.0, 8.4]);
    assert_eq!((index.report().dim, index.report().error), (Some(3), 1e-6));
}

#[test]
fn a_low_rank_reports_its_shortfall_and_leaves_hitting_times_exact() {
    let (index, pairs) = (low_rank(cycle(500), 4), (1..500).map(|v| [0, v]).collect::<Vec<Pair>>());
    let steps: Vec<f64> = (1..500).map(|v| f64::from(v * (500 - v))).collect();
    assert_close(&index.distances(&pairs, Measure::Hitting).unwrap(), &steps);

    let found = index.distances(&pairs, Measure::Commute).unwrap();
    let missing: Vec<f64> =
        found.iter().zip(&steps).map(|(found, steps)| 1.0 - found / (2.0 * steps)).collect();
    assert!(missing.iter().all(|&share| share > 0.0));
    let shortfall = (missing.iter().map(|share| share * share).sum::<f64>() / 499.0).sqrt();
    let report = index.report();
    assert_eq!((report.methods[0], report.dim), (Method::LowRank, Some(4)));
    assert!((report.error / shortfall - 1.0).abs() < 0.35, "{} for {shortfall}", report.error);
}
