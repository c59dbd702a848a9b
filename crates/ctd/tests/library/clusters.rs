//! Spectral clustering.

use std::ops::Range;

use ctd::points::{Points, Weighting};
use ctd::{Cluster, Clusters, Graph, Index, Laplacian, Node, Options};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::assert_close;

type Edge = (Node, Node, f64);

fn clique(nodes: Range<Node>) -> impl Iterator<Item = Edge> + Clone {
    nodes.clone().flat_map(move |u| (nodes.start..u).map(move |v| (u, v, 1.0)))
}

fn cluster(edges: impl IntoIterator<Item = Edge>, k: usize, laplacian: Laplacian) -> Clusters {
    let options = Options::default();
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
    assert!(cluster([], 2, Laplacian::RandomWalk).labels.is_empty());
}

#[test]
fn a_bridge_too_faint_for_the_eigensolver_is_still_cut() {
    let paths = (0..1999).map(|u| (u, u + 1, if u == 1199 { 1e-200 } else { 1.0 }));
    let found = cluster(paths, 3, Laplacian::RandomWalk);
    assert_eq!(found.labels[1200..], [0; 800]);
    assert!(found.sizes[1].abs_diff(600) <= 2 && found.sizes[2].abs_diff(600) <= 2, "{:?}", found.sizes);
    assert_close(&found.conductances[..1], &[1e-200 / 1598.0]);
}

/// The share of the pairs of nodes that `found` and `right` both join or both part (Rand).
fn agreement(found: &[u32], right: impl Fn(usize) -> usize) -> f64 {
    let pairs = || (0..found.len()).flat_map(|u| (0..u).map(move |v| (u, v)));
    let agreed = pairs().filter(|&(u, v)| (found[u] == found[v]) == (right(u) == right(v))).count();
    agreed as f64 / pairs().count() as f64
}

#[test]
fn a_network_is_cut_between_its_groups_and_not_at_its_chains() {
    let (random, mut edges) = (&mut Random::seed_from_u64(1), Vec::new());
    for node in 0..1500 {
        for _ in 0..3 {
            let group = if random.random_bool(0.9) { node / 500 } else { random.random_range(0..3) };
            // Cubing favours the first nodes of a group, which become hubs.
            edges.push((node, 500 * group + (500.0 * random.random::<f64>().powi(3)) as Node, 1.0));
        }
    }
    edges.sort_by_key(|&(u, v, _)| (u.min(v), u.max(v)));
    edges.dedup_by_key(|&mut (u, v, _)| (u.min(v), u.max(v)));
    edges.extend((1500..1540).map(|node| (node, if node % 10 == 0 { node - 1500 } else { node - 1 }, 1.0)));
    let index = Index::build(Graph::from_edges(edges).unwrap(), &Options::default()).unwrap();
    for laplacian in [Laplacian::RandomWalk, Laplacian::Normalized] {
        let found = index.cluster(3, laplacian).unwrap();
        assert!(found.regularization > 5.0 && agreement(&found.labels[..1500], |node| node / 500) > 0.95);
    }
    let textbook = index.ask(&Cluster::new(3).regularize(0.0)).unwrap();
    assert!(textbook.sizes[0] >= 1500 && textbook.modularity < 0.02, "{:?}", textbook.sizes);
}

#[test]
fn a_mesh_is_not_regularised() {
    let across = (0..1200).filter(|node| node % 60 > 0).map(|node| (node - 1, node, 1.0));
    let found =
        cluster(across.chain((60..1200).map(|node| (node - 60, node, 1.0))), 2, Laplacian::RandomWalk);
    assert_eq!((found.regularization, agreement(&found.labels, |node| node % 60 / 30)), (0.0, 1.0));
    // Of the 2,320 edges, 20 are cut.
    assert_close(&[found.modularity], &[2300.0 / 2320.0 - 0.5]);
}

#[test]
fn blobs_of_repeated_points_are_found() {
    let random = &mut Random::seed_from_u64(1);
    let mut near =
        |centre: usize| (centre as f64 + (0..12).map(|_| random.random::<f64>()).sum::<f64>()).round();
    let coordinates: Vec<f64> = (0..1500).flat_map(|point| [near(point / 500 * 6), near(0)]).collect();
    let points = Points::new(&coordinates, 2).unwrap();
    let knn = points.knn_graph(10, Weighting::Gaussian { sigma: None }, &Default::default()).unwrap();
    let index = Index::build(Graph::from_rows(knn.rows).unwrap(), &Options::default()).unwrap();
    assert!(agreement(&index.cluster(3, Laplacian::RandomWalk).unwrap().labels, |point| point / 500) > 0.97);
}
