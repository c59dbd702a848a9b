//! Spectral clustering.

use std::ops::Range;

use ctd::{Clusters, Graph, Index, Laplacian, Node, Options, Workload};

use crate::assert_close;

type Edge = (Node, Node, f64);

fn clique(nodes: Range<Node>) -> impl Iterator<Item = Edge> + Clone {
    nodes.clone().flat_map(move |u| (nodes.start..u).map(move |v| (u, v, 1.0)))
}

fn cluster(edges: impl IntoIterator<Item = Edge>, k: usize, laplacian: Laplacian) -> Clusters {
    let options = Options::default().workload(Workload::default());
    Index::build(Graph::from_edges(edges).unwrap(), &options).unwrap().cluster(k, laplacian).unwrap()
}

fn runs(lengths: &[(u32, usize)]) -> Vec<u32> {
    lengths.iter().flat_map(|&(label, length)| vec![label; length]).collect()
}

#[test]
fn bridged_cliques_are_found_with_their_conductances() {
    for &laplacian in Laplacian::ALL {
        let cliques = clique(0..50).chain(clique(50..120)).chain(clique(120..180));
        let found = cluster(cliques.chain([(0, 50, 1.0), (51, 120, 2.0)]), 3, laplacian);
        assert_eq!(found.labels, runs(&[(2, 50), (0, 70), (1, 60)]), "{laplacian}");
        assert_eq!((found.sizes, found.strays), (vec![70, 60, 50], 0));
        assert_close(&found.conductances, &[3.0 / 4833.0, 2.0 / 3542.0, 1.0 / 2451.0]);
    }
}

#[test]
fn stray_components_use_up_no_cluster() {
    let strays = (0..5).map(|i| (40 + 3 * i, 41 + 3 * i, 1.0));
    let found = cluster(
        clique(0..22).chain(clique(22..40)).chain([(0, 22, 1.0)]).chain(strays),
        2,
        Laplacian::RandomWalk,
    );
    assert_eq!((found.labels, found.strays), (runs(&[(0, 22), (1, 18), (0, 14)]), 14));
}

#[test]
fn large_components_are_clusters_and_the_weakest_is_divided() {
    let edges = clique(0..50).chain(clique(50..70)).chain(clique(70..85)).chain([(50, 70, 1.0)]);
    assert_eq!(cluster(edges.clone(), 2, Laplacian::RandomWalk).labels, runs(&[(0, 50), (1, 35)]));
    assert_eq!(cluster(edges, 3, Laplacian::RandomWalk).labels, runs(&[(0, 50), (1, 20), (2, 15)]));
}

#[test]
fn any_number_of_clusters_can_be_asked_for() {
    let edges = clique(0..3).chain([(4, 5, 1.0)]);
    assert_eq!(cluster(edges.clone(), 1, Laplacian::RandomWalk).conductances, [0.0]);
    assert_eq!(cluster(edges, usize::MAX, Laplacian::Normalized).labels, [0, 1, 2, 3, 4, 5]);
    assert_eq!(cluster([], 2, Laplacian::RandomWalk).labels, []);
}

#[test]
fn a_bridge_too_faint_for_the_eigensolver_is_still_cut() {
    let paths = (0..1999).map(|u| (u, u + 1, if u == 1199 { 1e-200 } else { 1.0 }));
    let found = cluster(paths, 3, Laplacian::RandomWalk);
    assert_eq!(found.labels[1200..], [0; 800]);
    assert!(found.sizes[1].abs_diff(600) <= 2 && found.sizes[2].abs_diff(600) <= 2, "{:?}", found.sizes);
    assert_close(&found.conductances[..1], &[1e-200 / 1598.0]);
}
