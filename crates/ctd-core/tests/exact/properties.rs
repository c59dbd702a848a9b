//! Identities that need no reference.

use ctd_core::{Graph, Job, Mass, Measure, NodeMeasure, Pseudoinverse, SolverKind, measures};
use proptest::prelude::*;

use crate::chimeras::seeded;
use crate::graphs::{all_pairs, chimera, random_pairs};
use crate::{assert_near, prepare, values};

fn solver() -> impl Strategy<Value = SolverKind> {
    prop::sample::select(SolverKind::ALL)
}

fn edges(graph: &Graph) -> impl Iterator<Item = (u32, u32, f64)> {
    graph.edges().iter().zip(graph.weights()).map(|(&[u, v], &weight)| (u, v, weight))
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn leverages_sum_to_the_edges_of_a_spanning_forest(seed: u64, solver in solver()) {
        let graph = chimera(seed, 6, 90, 6.0);
        let resistances = values(&prepare(&graph, solver), graph.edges(), Measure::Resistance);
        let rank = (graph.node_count() - graph.components().count()) as f64;
        assert_near(resistances.iter().zip(graph.weights()).map(|(r, w)| r * w).sum(), rank, rank, solver);
    }

    #[test]
    fn there_and_back_is_the_commute(seed: u64, solver in solver()) {
        let graph = chimera(seed, 6, 60, 6.0);
        let (exact, pairs) = (prepare(&graph, solver), random_pairs(&graph, 20, seed));
        let [there, back, both] = [Measure::Hitting, Measure::HittingBack, Measure::Commute].map(|m| values(&exact, &pairs, m));
        (0..pairs.len()).for_each(|i| assert_near(there[i] + back[i], both[i], 2.0 * both[i], pairs[i]));
    }

    #[test]
    fn times_and_costs_satisfy_the_walks_recurrence(seed: u64, solver in solver()) {
        let graph = chimera(seed, 6, 60, 4.0).largest_component().0;
        let to_first: Vec<_> = graph.nodes().map(|u| [u, 0]).collect();
        for (measure, mass) in [(Measure::Hitting, graph.degrees()), (Measure::Cost, graph.weighted_costs().unwrap())] {
            let h = values(&prepare(&graph, solver), &to_first, measure);
            for u in 1..graph.node_count() {
                let onward: f64 = graph.adjacency().row(u as u32).map(|(v, weight)| weight * h[v as usize]).sum();
                assert_near((mass[u] + onward) / graph.degrees()[u], h[u], 2.0 * h[u], (measure, u));
            }
        }
    }

    #[test]
    fn resistance_is_a_metric_that_edges_only_lower(seed: u64, solver in solver()) {
        let graph = chimera(seed, 3, 12, 4.0).largest_component().0;
        let (n, pairs) = (graph.node_count(), all_pairs(&graph));
        let r = values(&prepare(&graph, solver), &pairs, Measure::Resistance);
        let [u, v] = *random_pairs(&graph, 9, seed).iter().find(|&&pair| graph.adjacency().weight(pair) == 0.0).unwrap_or(&[0, 0]);
        let denser = Graph::from_edges(edges(&graph).chain([(u, v, 1.0)])).unwrap();
        let lowered = values(&prepare(&denser, solver), &pairs, Measure::Resistance);
        for (a, b) in (0..n).flat_map(|a| (0..n).map(move |b| (a, b))) {
            let direct = r[a * n + b];
            prop_assert!(lowered[a * n + b] <= direct * (1.0 + 2e-6));
            prop_assert!((0..n).all(|c| direct <= (r[a * n + c] + r[c * n + b]) * (1.0 + 2e-6)));
        }
    }

    #[test]
    fn scaling_the_weights_leaves_commute_times(seed: u64, solver in solver(), exponent in -200..200) {
        let graph = chimera(seed, 4, 40, 4.0).largest_component().0;
        let scaled = Graph::from_edges(edges(&graph).map(|(u, v, w)| (u, v, w * 10f64.powi(exponent)))).unwrap();
        let pairs = random_pairs(&graph, 20, seed);
        let [plain, scaled] = [graph, scaled].map(|graph| values(&prepare(&graph, solver), &pairs, Measure::Commute));
        plain.iter().zip(scaled).for_each(|(&plain, scaled)| assert_near(scaled, plain, 2.0 * plain, exponent));
    }

    #[test]
    fn whole_graph_measures_are_sums_over_pairs(seed: u64, solver in solver()) {
        let graph = chimera(seed, 4, 25, 8.0).largest_component().0;
        let (exact, job, n) = (prepare(&graph, solver), Job::default(), graph.node_count());
        let [r, h] = [Measure::Resistance, Measure::Hitting].map(|measure| values(&exact, &all_pairs(&graph), measure));
        let kirchhoff = r.iter().sum::<f64>() / 2.0;
        assert_near(measures::kirchhoff(&graph, || exact.trace(Mass::Uniform, &job)).unwrap().value, kirchhoff, 2.0 * kirchhoff, "kirchhoff");
        let kemeny = h.iter().zip(graph.degrees()).map(|(h, d)| h * d).sum::<f64>() / graph.components().volumes()[0];
        assert_near(measures::kemeny(&graph, || exact.trace(Mass::Degree, &job)).unwrap().value, kemeny, 2.0 * kemeny, "kemeny");
        let diagonal = || exact.diagonal(&graph.nodes().collect::<Vec<_>>(), Mass::Uniform, &job);
        for (found, row) in measures::of_nodes(&graph, NodeMeasure::Closeness, diagonal).unwrap().iter().zip(r.chunks(n)) {
            assert_near(found.value, (n - 1) as f64 / row.iter().sum::<f64>(), 2.0 * found.value, "closeness");
        }
    }
}
