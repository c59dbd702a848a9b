//! Random glued graphs against dense matrices and exact solves.

use ctd_core::spectrum::LowRank;
use ctd_core::{Graph, Job, Laplacian, Mass, Measure, Node, Pseudoinverse, SolverKind, Workload, measures};
use faer::{Mat, Side};

use crate::graphs::{chimera, random_pairs};
use crate::{assert_spectrum, with};

/// `PROPTEST_CASES` asks for a longer run.
pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(4, |count| count.parse().unwrap())
}

pub fn dense_values(graph: &Graph, laplacian: Laplacian) -> Vec<f64> {
    let mut matrix = Mat::<f64>::zeros(graph.node_count(), graph.node_count());
    graph.laplacian_matrix(laplacian).iter().for_each(|(&value, place)| matrix[place] = value);
    let mut values = matrix.self_adjoint_eigenvalues(Side::Lower).unwrap();
    values[..graph.components().count()].fill(0.0);
    values
}

#[test]
fn eigenvalues_match_the_dense_ones() {
    for seed in seeds() {
        let graph = chimera(seed, 8, 120, 2.0);
        for laplacian in [Laplacian::Combinatorial, Laplacian::Normalized] {
            let values = dense_values(&graph, laplacian);
            for count in [4, 10, 18, 30] {
                assert_spectrum(&graph, laplacian, count, values.clone());
            }
        }
    }
}

#[test]
fn iteration_matches_rotation_on_wide_weights() {
    for seed in seeds() {
        let graph = chimera(seed, 6, 80, 14.0);
        for laplacian in [Laplacian::Combinatorial, Laplacian::Normalized] {
            // Asking for every eigenvalue makes the search dense.
            let all =
                with(&graph, SolverKind::Cg, |solver| solver.eigenvalues(usize::MAX, laplacian)).unwrap();
            assert_spectrum(&graph, laplacian, 12, all.iter().map(|estimate| estimate.value));
        }
    }
}

#[test]
fn all_eigenvalues_add_up_to_the_trace_of_the_inverse() {
    for seed in seeds() {
        let (graph, _) = chimera(seed, 5, 20, 100.0).largest_component();
        for (laplacian, mass) in
            [(Laplacian::Combinatorial, Mass::Uniform), (Laplacian::Normalized, Mass::Degree)]
        {
            with(&graph, SolverKind::Cholesky, |solver| {
                let values = solver.eigenvalues(usize::MAX, laplacian).unwrap();
                let sum: f64 = values[1..].iter().map(|estimate| estimate.value.recip()).sum();
                let trace =
                    (solver.exact)(Workload::default()).unwrap().trace(mass, solver.job).unwrap().value;
                assert!((sum / trace - 1.0).abs() < 2e-6, "seed {seed}, {laplacian}: {sum:e}, not {trace:e}");
            });
        }
    }
}

#[test]
fn vectors_are_orthonormal_eigenvectors_with_the_stated_sign() {
    const DIM: usize = 5;
    for (seed, &kind) in seeds().flat_map(|seed| SolverKind::ALL.iter().map(move |kind| (seed, kind))) {
        let (graph, _) = chimera(seed, 8, 120, 2.0).largest_component();
        for &laplacian in Laplacian::ALL {
            let spectra = with(&graph, kind, |solver| solver.eigenpairs(DIM, laplacian)).unwrap();
            let column = |j: usize| Vec::from_iter(graph.nodes().map(|u| spectra.vectors.row(u)[j]));
            let mass = |u: usize| if laplacian == Laplacian::RandomWalk { graph.degrees()[u] } else { 1.0 };
            let dot = |a: &[f64], b: &[f64]| (0..a.len()).map(|u| a[u] * b[u] * mass(u)).sum::<f64>();
            let matrix = graph.laplacian_matrix(laplacian);
            for (j, value) in spectra.values(0).iter().enumerate() {
                let (x, what) = (column(j), (seed, kind, laplacian, j));
                let mut residual = Vec::from_iter(x.iter().map(|x| -value.value * x));
                matrix.iter().for_each(|(entry, (u, v))| residual[u] += entry * x[v]);
                let largest = matrix.diag().iter().map(|(_, &entry)| entry).fold(0.0, f64::max);
                assert!(dot(&residual, &residual).sqrt() < 1e-7 * largest, "{what:?}");
                assert!((0..=j).all(|i| (dot(&column(i), &x) - f64::from(i == j)).abs() < 1e-8), "{what:?}");
                let size = x.iter().fold(0.0, |size, x| x.abs().max(size));
                assert!(
                    x.iter().find(|x| x.abs() >= (1.0 - 1e-6) * size).is_some_and(|&x| x > 0.0),
                    "{what:?}"
                );
            }
        }
    }
}

#[test]
fn light_nodes_follow_their_neighbours() {
    let path = (0..1199).map(|u| (u, u + 1, 1.0));
    let graph = Graph::from_edges(path.chain([(100, 1200, 1e-60), (1200, 1201, 1e-90)])).unwrap();
    for &kind in SolverKind::ALL {
        let spectra = with(&graph, kind, |solver| solver.eigenpairs(2, Laplacian::RandomWalk)).unwrap();
        for (j, value) in spectra.values(0).iter().enumerate() {
            for (light, anchor) in [(1200, 100), (1201, 1200)] {
                let ratio = spectra.vectors.row(light)[j] / spectra.vectors.row(anchor)[j];
                assert!((ratio * (1.0 - value.value) - 1.0).abs() < 1e-6, "{kind}: {ratio}");
            }
        }
    }
}

#[test]
fn the_full_commute_embedding_gives_commute_times() {
    for seed in seeds() {
        let graph = chimera(seed, 5, 50, 6.0);
        let pairs = random_pairs(&graph, 200, seed);
        with(&graph, SolverKind::Cholesky, |solver| {
            let embedding = solver.commute_embedding(graph.node_count()).unwrap();
            let exact = (solver.exact)(Workload::default()).unwrap();
            let times =
                measures::of_pairs(&exact, &pairs, &[Measure::Commute], solver.job).unwrap().remove(0);
            for (&[u, v], time) in pairs.iter().zip(times).filter(|(_, time)| time.value.is_finite()) {
                let square: f64 =
                    embedding.row(u).iter().zip(embedding.row(v)).map(|(a, b)| (a - b).powi(2)).sum();
                assert!(
                    (square - time.value).abs() <= 1e-6 * time.value,
                    "seed {seed}: {square}, not {time:?}"
                );
            }
        });
    }
}

#[test]
fn the_low_rank_inverse_rises_to_the_exact_one() {
    let (graph, job) = (chimera(3, 8, 80, 2.0), &Job::default());
    let (pairs, nodes) = (random_pairs(&graph, 100, 0), Vec::<Node>::from_iter(graph.nodes()));
    let lengths = |inverse: &dyn Pseudoinverse| -> Vec<f64> {
        let resistances = measures::of_pairs(inverse, &pairs, &[Measure::Resistance], job).unwrap().remove(0);
        let diagonals =
            [Mass::Uniform, Mass::Degree].map(|mass| inverse.diagonal(&nodes, mass, job).unwrap());
        resistances
            .iter()
            .chain(diagonals.iter().flatten())
            .map(|found| found.value)
            .filter(|x| x.is_finite())
            .collect()
    };
    with(&graph, SolverKind::Cg, |solver| {
        let right = lengths(&(solver.exact)(Workload::default()).unwrap());
        let [few, many, all] = [2, 12, usize::MAX].map(|rank| LowRank::new(&solver, rank).unwrap());
        assert!(few.shortfall() > many.shortfall() && many.shortfall() > all.shortfall());
        assert!(lengths(&many).iter().zip(&right).all(|(found, right)| *found <= right * (1.0 + 2e-6)));
        for (at, (found, right)) in lengths(&all).iter().zip(&right).enumerate() {
            assert!((found - right).abs() <= 2e-6 * right, "length {at} is {found}, not {right}");
        }
    });
}
