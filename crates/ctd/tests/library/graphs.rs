//! Building graphs from rows and matrices.

use ctd::{Duplicates, EdgeRows, Error, Graph, Laplacian};

use crate::assert_close;

fn rows(edges: &[(u32, u32, f64)]) -> EdgeRows {
    let (ends, weights) = edges.iter().map(|&(u, v, weight)| ([u, v], weight)).unzip();
    EdgeRows { ends, weights: Some(weights), ..EdgeRows::default() }
}

#[test]
fn repeated_rows_follow_the_rules() {
    let graph = Graph::from_rows(rows(&[
        (2, 1, 1.0),
        (0, 1, 2.0),
        (2, 1, 3.0),
        (1, 0, 2.0),
        (0, 3, 0.0),
        (1, 1, 5.0),
    ]))
    .unwrap();
    assert_eq!((graph.edges(), graph.weights()), (&[[2, 1], [0, 1], [1, 1]][..], &[4.0, 2.0, 5.0][..]));
    assert_eq!(graph.degrees(), [2.0, 11.0, 4.0, 0.0]);
    assert_eq!(graph.components().labels(), [0, 0, 0, 1]);

    let unequal = rows(&[(0, 1, 1.0), (1, 0, 3.0), (1, 0, 2.0)]);
    assert!(matches!(
        Graph::from_rows(unequal.clone()),
        Err(Error::UnequalDirections { from: 0, to: 1, .. })
    ));
    for (rule, weight) in [(Duplicates::Sum, 6.0), (Duplicates::Max, 3.0), (Duplicates::Mean, 2.0)] {
        assert_eq!(
            Graph::from_rows(EdgeRows { duplicates: Some(rule), ..unequal.clone() }).unwrap().weights(),
            [weight]
        );
    }
    assert_eq!(Graph::from_rows(EdgeRows { weights: None, ..unequal }).unwrap().weights(), [1.0]);
}

#[test]
fn a_cost_applies_both_ways_unless_the_way_back_has_a_row() {
    let edges = rows(&[(0, 1, 1.0), (0, 1, 3.0), (1, 2, 2.0), (2, 1, 2.0)]);
    let graph = Graph::from_rows(EdgeRows { costs: Some(vec![8.0, 4.0, 1.0, 7.0]), ..edges }).unwrap();
    assert_close(graph.weighted_costs().unwrap(), &[20.0, 22.0, 14.0]);
}

#[test]
fn bad_rows_are_named() {
    for value in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            Graph::from_edges([(0, 1, 1.0), (1, 2, value)]),
            Err(Error::BadWeight { row: 1, .. })
        ));
    }
    assert!(matches!(Graph::from_edges([(0, u32::MAX, 1.0)]), Err(Error::TooMany { .. })));
    assert!(matches!(
        Graph::from_rows(EdgeRows { nodes: Some(1), ..rows(&[(0, 1, 1.0)]) }),
        Err(Error::NoSuchNode { .. })
    ));
}

#[test]
fn matrices_and_operators_agree() {
    let graph = Graph::from_edges([(0, 1, 2.0), (1, 2, 1.0), (2, 0, 0.5), (2, 3, 3.0)]).unwrap();
    let (laplacian, incidence) = (graph.laplacian_matrix(Laplacian::Combinatorial), graph.incidence_matrix());
    let product = &incidence.transpose_view().to_csr() * &incidence;
    assert_close(product.to_dense().as_slice().unwrap(), laplacian.to_dense().as_slice().unwrap());

    let x = [1.0, -2.0, 0.5, 4.0];
    assert_close(&graph.laplacian_product(&x).unwrap(), &[6.25, -8.5, -8.25, 10.5]);
    assert_close(
        &graph.divergence(&graph.gradient(&x).unwrap()).unwrap(),
        &graph.laplacian_product(&x).unwrap(),
    );

    for matrix in [graph.adjacency_matrix(), laplacian] {
        assert_eq!(Graph::try_from(&matrix).unwrap().adjacency_matrix(), graph.adjacency_matrix());
    }
    assert!(Graph::try_from(&sprs::CsMat::<f64>::zero((2, 3))).is_err());
}

#[test]
fn a_whole_matrix_in_order_reads_as_it_does_in_any_other() {
    let entry = |u: u32, v: u32| (u * v % 7 < 3).then_some((u, v, f64::from(1 + u + v)));
    let by_rows: Vec<_> = (0..40).flat_map(|u| (0..40).filter_map(move |v| entry(u, v))).collect();
    let by_columns: Vec<_> = by_rows.iter().map(|&(u, v, weight)| (v, u, weight)).collect();
    let read = |edges: &[_]| {
        let (graph, merged) = rows(edges).build()?;
        Ok((graph.edges().to_vec(), graph.weights().to_vec(), merged.repeats))
    };
    for whole in [by_rows, by_columns] {
        let changes = (0..whole.len()).step_by(17).flat_map(|row| {
            let (mut lacking, mut unequal) = (whole.clone(), whole.clone());
            lacking.remove(row);
            unequal[row].2 += 1.0;
            [lacking, unequal]
        });
        for edges in changes.chain([whole.clone()]) {
            // A row of weight zero is no edge, but breaks the order.
            let unsorted: ctd::Result<_> = read(&[&edges[..], &[(0, 0, 0.0)]].concat());
            assert_eq!(read(&edges), unsorted);
        }
    }
}
