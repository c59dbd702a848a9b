//! Sketches against exact solves and closed forms, over many seeds.

mod bottlenecks;
mod edges;
mod graphs;
mod promise;
mod sparsifier;
mod statistics;
mod wide_weights;

use ctd_core::{
    Estimate, Exact, Graph, Job, Measure, Pair, Pseudoinverse, Settings, SolverKind, Workload, measures,
};

fn prepare(graph: &Graph, solver: SolverKind, seed: u64) -> Exact {
    let settings = Settings { solver: Some(solver), seed, ..Settings::default() };
    Exact::new(graph, Workload::projections(64), &settings, &Job::default()).unwrap()
}

fn reference(graph: &Graph) -> Exact {
    prepare(graph, SolverKind::Cholesky, 0)
}

fn measure(inverse: &dyn Pseudoinverse, pairs: &[Pair], measure: Measure) -> Vec<Estimate> {
    measures::of_pairs(inverse, pairs, &[measure], &Job::default()).unwrap().remove(0)
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Each estimate's real and stated relative error. Those that are infinite or lost in rounding must agree.
fn errors(found: &[Estimate], right: &[Estimate]) -> Vec<(f64, f64)> {
    assert_eq!(found.len(), right.len());
    let relative = |(found, right): (&Estimate, &Estimate)| {
        if right.value.is_finite() && right.value > 1e3 * right.error {
            return Some((found.value / right.value - 1.0, found.error / right.value));
        }
        assert!(found.value == right.value || found.value <= 2e3 * right.error, "{found:?}, not {right:?}");
        None
    };
    found.iter().zip(right).filter_map(relative).collect()
}

fn real_error(found: &[Estimate], right: &[Estimate]) -> f64 {
    mean(errors(found, right).iter().map(|(real, _)| real * real)).sqrt()
}
