//! Random glued-together graphs, through every solver and instruction set.

use ctd_core::memory::Budget;
use ctd_core::{Error, Graph, Job, Measure, Pair, Settings, SolverKind};
use ctd_points::{Points, Weighting};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use crate::graphs::{all_pairs, chimera, lattice, random, random_pairs};
use crate::reference::{Fractions, by_star_mesh};
use crate::{assert_near, every_way, prepare, prepare_with, values};

pub fn seeded(cases: u32) -> ProptestConfig {
    // `PROPTEST_CASES` raises the count for a longer search.
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

fn decades() -> impl Strategy<Value = f64> {
    prop::sample::select(vec![0.0, 3.0, 8.0, 16.0, 30.0, 60.0, 120.0])
}

fn distinct_and_connected(graph: &Graph, pairs: impl IntoIterator<Item = Pair>) -> Vec<Pair> {
    pairs.into_iter().filter(|&[u, v]| u != v && graph.components().connect([u, v])).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_measure_matches_exact_fractions(seed: u64, decades in decades()) {
        let graph = chimera(seed, 3, 5, decades);
        let (right, pairs) = (Fractions::new(&graph), all_pairs(&graph));
        let solvers: Vec<_> = every_way(seed).map(|settings| (settings.clone(), prepare_with(&graph, settings))).collect();
        for &measure in Measure::ALL {
            let checked: Vec<_> = (0..pairs.len()).step_by(5).map(|i| (i, right.measure(pairs[i], measure))).collect();
            for (settings, exact) in &solvers {
                let found = values(exact, &pairs, measure);
                for &(i, (value, scale)) in &checked {
                    assert_near(found[i], value, scale, (measure, pairs[i], settings));
                }
            }
        }
    }

    #[test]
    fn potentials_match_exact_fractions(seed: u64, decades in decades()) {
        // Beyond eight decades a solver may say that it cannot reach the error, but must not be wrong.
        let refused = check_potentials(seed, decades);
        assert!(decades > 8.0 || refused.is_empty(), "{refused:?}");
    }

    #[test]
    fn larger_graphs_match_star_mesh_elimination(seed: u64, decades in decades()) {
        let graph = chimera(seed, 7, 70, decades);
        let some_edges = graph.edges().iter().copied().step_by(graph.edge_count() / 6 + 1);
        let pairs = distinct_and_connected(&graph, random_pairs(&graph, 14, seed).into_iter().chain(some_edges));
        let right: Vec<_> = pairs.iter().map(|&pair| by_star_mesh(&graph, pair)).collect();
        // Asked among many, the same pairs share their solves.
        let crowd = [&pairs, graph.edges(), &all_pairs(&graph)[..4 * graph.node_count()]].concat();
        for settings in every_way(seed) {
            let exact = prepare_with(&graph, settings.clone());
            let (alone, times) = (values(&exact, &pairs, Measure::Resistance), values(&exact, &pairs, Measure::Hitting));
            let shared = values(&exact, &crowd, Measure::Resistance);
            for (i, &(resistance, time)) in right.iter().enumerate() {
                assert_near(alone[i], resistance, resistance, ("alone", pairs[i], &settings));
                assert_near(shared[i], resistance, resistance, ("shared", pairs[i], &settings));
                assert_near(times[i], time, time, ("hitting", pairs[i], &settings));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    /// So many pairs get a head start from their vicinities, and lattices are ordered by dissection.
    #[test]
    fn the_solvers_agree_on_many_pairs_of_large_graphs(seed: u64, decades in decades()) {
        for graph in large_graphs(seed, decades) {
            check_many_pairs(&graph, &[], seed);
        }
    }
}

/// A glued graph, a cube and a plane.
fn large_graphs(seed: u64, decades: f64) -> [Graph; 3] {
    let lattices = [([20, 20], 200), ([110, 1], 60)];
    let [cube, plane] = lattices.map(|(shape, holes)| lattice(seed, shape, holes, decades / 4.0));
    [chimera(seed, 14, 260, decades), cube, plane]
}

fn check_many_pairs(graph: &Graph, chosen: &[Pair], seed: u64) {
    let some_edges = graph.edges().iter().copied().step_by(graph.edge_count() / 40).collect();
    check_against_factor(
        graph,
        &[chosen.to_vec(), random_pairs(graph, 160, seed), some_edges].concat(),
        seed,
    );
}

/// Here rounding costs about the error allowed, or a head start would spend energy on very weak edges.
#[test]
fn resistances_at_the_limit_of_single_precision() {
    let known = [
        (177, 8.0, 0, [1080, 516]),
        (47, 60.0, 0, [1419, 1314]),
        (384, 120.0, 1, [3174, 7807]),
        (279, 120.0, 2, [7719, 10274]),
    ];
    for (seed, decades, kind, pair) in known {
        check_many_pairs(&large_graphs(seed, decades)[kind], &[pair], seed);
    }
}

fn check_against_factor(graph: &Graph, pairs: &[Pair], seed: u64) {
    let iterative =
        prepare_with(graph, Settings { solver: Some(SolverKind::Cg), seed, ..Settings::default() });
    let right = values(&prepare(graph, SolverKind::Cholesky), pairs, Measure::Resistance);
    for (found, right) in values(&iterative, pairs, Measure::Resistance).into_iter().zip(right) {
        assert_near(found, right, right, seed);
    }
}

/// Checks each solver's potentials, and returns the solvers that found them out of reach.
fn check_potentials(seed: u64, decades: f64) -> Vec<Option<SolverKind>> {
    let graph = chimera(seed, 3, 5, decades);
    let mut currents = vec![0.0; graph.node_count()];
    for ([u, v], amount) in
        distinct_and_connected(&graph, random_pairs(&graph, 3, seed)).into_iter().zip([1.0, 2.5, 0.25])
    {
        currents[u as usize] += amount;
        currents[v as usize] -= amount;
    }
    let right = Fractions::new(&graph).potentials(&currents);
    let largest = right.iter().fold(0.0, |largest, x| x.abs().max(largest));
    let mut refused = Vec::new();
    for settings in every_way(seed) {
        match prepare_with(&graph, settings.clone()).solve(&currents, 1, &Job::default()) {
            Ok(found) => found
                .iter()
                .zip(&right)
                .for_each(|(&found, &right)| assert_near(found, right, largest, &settings)),
            Err(Error::Inaccurate { .. }) => refused.push(settings.solver),
            Err(error) => panic!("{error}"),
        }
    }
    refused
}

/// Currents that cancel within a strong cluster leave rounding errors, which a weak edge magnifies.
#[test]
fn potentials_beyond_a_very_weak_edge() {
    check_potentials(16280862403024181878, 30.0);
    let answered = (0..40).filter(|&seed| check_potentials(seed, 30.0).is_empty()).count();
    assert!(answered >= 30, "only {answered} of 40 such graphs were answered by every solver");
}

/// The same errors lift a whole cluster, and no residual in single precision shows it.
#[test]
fn resistances_within_strong_clusters_far_from_the_ground() {
    let known = [(3178, 30.0, [172, 12]), (3137, 60.0, [84, 76]), (1245, 16.0, [69, 70])];
    for (seed, decades, pair) in known.into_iter().chain((0..300).map(|seed| (seed, 30.0, [0, 1]))) {
        let graph = chimera(seed, 7, 70, decades);
        let pairs = [vec![pair], random_pairs(&graph, 60, seed)].concat();
        check_against_factor(&graph, &pairs, seed);
    }
}

/// The outliers of a narrow Gaussian kernel hang on by edges tens of decades weaker than the rest.
#[test]
fn hitting_times_from_outliers() {
    let random = &mut random(0);
    let coordinates: Vec<f64> =
        (0..5 * 8000).map(|_| (0..12).map(|_| random.random::<f64>()).sum()).collect();
    let weighting = Weighting::Gaussian { sigma: Some(0.23) };
    let rows =
        Points::new(&coordinates, 5).unwrap().knn_graph(8, weighting, &Default::default()).unwrap().rows;
    let graph = Graph::from_rows(rows).unwrap();
    let pairs: Vec<Pair> = graph.nodes().map(|u| [u, 5]).collect();
    // Too little memory for a factor to come to the rescue.
    let settings =
        Settings { solver: Some(SolverKind::Cg), memory: Budget::new(20_000_000), ..Settings::default() };
    let right = values(&prepare(&graph, SolverKind::Cholesky), &pairs, Measure::Hitting);
    for (found, right) in
        values(&prepare_with(&graph, settings), &pairs, Measure::Hitting).into_iter().zip(right)
    {
        assert_near(found, right, right, "hitting");
    }
}
