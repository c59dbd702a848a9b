//! Laplacians with an amount added to every degree.

use std::f64::consts::TAU;

use ctd_core::spectrum::Matrix;
use ctd_core::{Graph, Job, Laplacian, SolverKind};
use faer::{Mat, Side};

use crate::chimeras::seeds;
use crate::graphs::{chimera, unweighted};
use crate::with;

/// Fails unless the lowest eigenvalues are `right`.
#[track_caller]
fn assert_values(graph: &Graph, amount: f64, right: &[f64]) {
    let matrix = Matrix::regularized(Laplacian::Normalized, amount).unwrap();
    let fine = with(graph, SolverKind::Cg, |solver| solver.eigenpairs(right.len(), matrix));
    let rough = with(graph, SolverKind::Cg, |solver| solver.rough_eigenpairs(1, right.len(), matrix));
    for (spectra, allowed) in [(fine.unwrap(), Job::DEFAULT_ERROR), (rough.unwrap(), 1e-3)] {
        assert_eq!(spectra.values(0).len(), right.len());
        for (found, right) in spectra.values(0).iter().zip(right) {
            assert!((found.value - right).abs() <= allowed * right, "{amount}: {found:?}, not {right}");
        }
    }
}

#[test]
fn eigenvalues_match_the_dense_ones() {
    for seed in seeds() {
        let (graph, _) = chimera(seed, 8, 120, 2.0).largest_component();
        for amount in [1e-3, 1.0, 100.0].map(|share| share * graph.components().mean_degree(0)) {
            let (nodes, degrees) = (graph.node_count(), graph.degrees());
            let mut matrix = Mat::<f64>::identity(nodes, nodes);
            for (weight, (u, v)) in &graph.adjacency_matrix() {
                matrix[(u, v)] -= weight / ((degrees[u] + amount) * (degrees[v] + amount)).sqrt();
            }
            assert_values(&graph, amount, &matrix.self_adjoint_eigenvalues(Side::Lower).unwrap()[..6]);
        }
    }
}

#[test]
fn the_crowded_eigenvalues_of_a_long_cycle() {
    let cycle = unweighted((0..5000).map(|u| [u, (u + 1) % 5000]));
    let right = [0.0, 1.0, 1.0, 2.0, 2.0].map(|wave| 1.0 - (TAU * wave / 5000.0).cos() / 2.0);
    assert_values(&cycle, 2.0, &right);
}

#[test]
fn senseless_amounts_are_refused() {
    for amount in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(Matrix::regularized(Laplacian::Normalized, amount).is_err());
    }
    assert!(Matrix::regularized(Laplacian::Combinatorial, 1.0).is_err());
    let swamping = Matrix::regularized(Laplacian::Normalized, 1e30).unwrap();
    assert!(with(&unweighted([[0, 1]]), SolverKind::Cg, |solver| solver.eigenpairs(1, swamping)).is_err());
}
