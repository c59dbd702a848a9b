use ctd::Graph;
use ctd_bench::Family;

use crate::on_threads;

const NODES: usize = 27_000;

fn mean_degree(graph: &Graph) -> f64 {
    2.0 * graph.edge_count() as f64 / graph.node_count() as f64
}

fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, 0.0), |(low, high), &x| (low.min(x), high.max(x)))
}

#[test]
fn every_family_is_connected_shuffled_and_near_its_size() {
    for &family in Family::ALL {
        let graph = family.generate(NODES, 1).unwrap();
        assert_eq!(graph.components().count(), 1, "{family}");
        assert!(graph.node_count().abs_diff(NODES) < NODES / 15, "{family}");
        assert!(graph.edges().iter().all(|[u, v]| u < v), "{family}");
        // Two uniform numbers are a third of their range apart.
        let span =
            graph.edges().iter().map(|[u, v]| f64::from(v - u)).sum::<f64>() / graph.edge_count() as f64;
        assert!((span / graph.node_count() as f64 - 1.0 / 3.0).abs() < 0.02, "{family}");
    }
}

#[test]
fn only_the_seed_matters() {
    for &family in Family::ALL {
        let edges = |threads, seed| {
            let graph = on_threads(threads, || family.generate(10_000, seed)).unwrap();
            (graph.edges().to_vec(), graph.weights().to_vec())
        };
        assert!(edges(1, 7) == edges(3, 7), "{family}");
        assert!(edges(1, 7) != edges(1, 8), "{family}");
    }
}

#[test]
fn tiny_graphs_are_made_and_absurd_ones_refused() {
    for &family in Family::ALL {
        for nodes in 8..40 {
            let graph = family.generate(nodes, nodes as u64).unwrap();
            assert!(graph.edge_count() > 0 && graph.components().count() == 1, "{family} {nodes}");
        }
        assert!(family.generate(0, 1).is_err() && family.generate(usize::MAX, 1).is_err());
    }
}

#[test]
fn lattices_have_their_exact_counts() {
    for (family, nodes, edges, degrees) in
        [(Family::Grid, 900, 2 * 30 * 29, (2.0, 4.0)), (Family::Mesh, 1000, 3 * 100 * 9, (3.0, 6.0))]
    {
        let graph = family.generate(nodes, 1).unwrap();
        assert_eq!((graph.node_count(), graph.edge_count(), range(graph.degrees())), (nodes, edges, degrees));
    }
}

#[test]
fn a_raster_spans_decades_smoothly() {
    let graph = Family::Raster.generate(250_000, 1).unwrap();
    let (low, high) = range(graph.weights());
    assert!((4.5..7.0).contains(&(high / low).log10()), "{low} to {high}");
    for node in 0..1000 {
        let (low, high) = range(graph.adjacency().weights(node));
        assert!(high / low < 3.0);
    }
}

#[test]
fn roads_are_sparse_and_short() {
    let graph = Family::Road.generate(NODES, 1).unwrap();
    assert!((2.7..3.0).contains(&mean_degree(&graph)));
    assert!(range(graph.weights()).0 > 1.0 / 8f64.sqrt());
}

#[test]
fn a_social_network_has_hubs_and_triangles() {
    let graph = Family::Social.generate(NODES, 1).unwrap();
    assert!((6.0..10.0).contains(&mean_degree(&graph)));
    assert!(range(graph.degrees()).1 > 30.0 * mean_degree(&graph));
    let adjacency = graph.adjacency();
    let in_triangle =
        |&&[u, v]: &&[u32; 2]| adjacency.neighbours(u).iter().any(|&w| adjacency.weight([v, w]) > 0.0);
    assert!(graph.edges().iter().filter(in_triangle).count() > graph.edge_count() / 3);
}

#[test]
fn each_point_has_eight_neighbours_or_more() {
    let graph = Family::Knn.generate(NODES, 1).unwrap();
    assert!((0..graph.node_count() as u32).all(|node| graph.adjacency().neighbours(node).len() >= 8));
    let (low, high) = range(graph.weights());
    assert!(6e-6 < low && low < 0.1 && high <= 1.0);
}
