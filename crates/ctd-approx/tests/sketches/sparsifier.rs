//! Sparsifiers keep quadratic forms.

use ctd_approx::{Size, Sketcher, sparsify};
use ctd_core::{Graph, Job, Pseudoinverse, SolverKind};
use rand::RngExt;

use crate::graphs::{graph, grid, random};
use crate::prepare;

fn energy(graph: &Graph, x: &[f64]) -> f64 {
    let drop = |&[u, v]: &[u32; 2]| x[u as usize] - x[v as usize];
    graph.edges().iter().zip(graph.weights()).map(|(ends, weight)| weight * drop(ends).powi(2)).sum()
}

#[test]
fn two_weighted_cliques_keep_their_bridge_and_their_energies() {
    const SIZE: u32 = 500;
    const EPSILON: f64 = 0.6;
    let (random, job) = (&mut random(0), &Job::default());
    let clique = |first: u32| (first..first + SIZE).flat_map(move |u| (first..u).map(move |v| (u, v)));
    let edges = clique(0).chain(clique(SIZE)).map(|(u, v)| (u, v, f64::from(1 + u % 3 + u / SIZE * 100)));
    let dense = graph(edges.chain([(0, SIZE, 1e-3), (4, 4, 2.0)]));
    let exact = prepare(&dense, SolverKind::Cg, 0);
    let sparse =
        sparsify(&dense, EPSILON, 0, |edges| Sketcher::new(&exact, Size::Error(0.1)).resistances(edges, job));
    let sparse = sparse.unwrap();
    assert!(sparse.edge_count() < dense.edge_count() / 3, "{}", sparse.edge_count());
    assert_eq!((sparse.node_count(), sparse.adjacency().weight([4, 4])), (dense.node_count(), 2.0));

    let mut forms: Vec<Vec<f64>> = vec![dense.nodes().map(|u| f64::from(u < SIZE)).collect()];
    forms.extend((0..20).map(|_| dense.nodes().map(|_| random.random()).collect()));
    for x in &forms {
        assert!((energy(&sparse, x) / energy(&dense, x) - 1.0).abs() < 0.02);
    }
    assert!(sparse.degrees().iter().zip(dense.degrees()).all(|(new, old)| (new / old - 1.0).abs() < EPSILON));

    // The power method on L⁺(L − L̃) finds the form that changes most.
    let mut x = forms.swap_remove(1);
    for _ in 0..30 {
        let [old, new] = [&dense, &sparse].map(|graph| graph.laplacian_product(&x).unwrap());
        let change: Vec<f64> = old.iter().zip(new).map(|(old, new)| old - new).collect();
        x = exact.solve(&change, 1, &job.tightened(1e3)).unwrap();
        assert!((energy(&sparse, &x) / energy(&dense, &x) - 1.0).abs() < EPSILON);
    }
}

#[test]
fn a_sparse_graph_stays_whole_without_a_solve() {
    let grid = graph(grid(9, 9));
    let same = sparsify(&grid, 0.5, 0, |_| panic!("no edge of a grid can go")).unwrap();
    assert_eq!((same.edges(), same.weights()), (grid.edges(), grid.weights()));
    assert!(sparsify(&grid, f64::NAN, 0, |_| Ok(Vec::new())).is_err());
}
