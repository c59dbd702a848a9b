//! The eigensolvers against closed forms and dense references.

mod behaviour;
mod chimeras;
mod closed_forms;
mod crowded;
#[allow(dead_code, reason = "shared with the tests of the exact solvers")]
#[path = "../exact/graphs.rs"]
mod graphs;
mod pieces;
mod regularized;

use ctd_core::spectrum::Eigensolver;
use ctd_core::{Exact, Graph, Job, Laplacian, Settings, SolverKind};

fn with_settings<R>(
    graph: &Graph,
    settings: Settings,
    job: &Job,
    query: impl FnOnce(Eigensolver<'_>) -> R,
) -> R {
    let exact = &|work| Exact::new(graph, work, &settings, job);
    query(Eigensolver { graph, exact, settings: &settings, job })
}

fn with<R>(graph: &Graph, solver: SolverKind, query: impl FnOnce(Eigensolver<'_>) -> R) -> R {
    with_settings(graph, Settings { solver: Some(solver), ..Settings::default() }, &Job::default(), query)
}

/// Fails unless both solvers give the smallest `count` of the eigenvalues `right`.
#[track_caller]
fn assert_spectrum(graph: &Graph, laplacian: Laplacian, count: usize, right: impl IntoIterator<Item = f64>) {
    let mut right = Vec::from_iter(right);
    right.sort_by(f64::total_cmp);
    right.truncate(count);
    for &kind in SolverKind::ALL {
        let what = format!("{count} of {} nodes, {laplacian}, {kind}", graph.node_count());
        let found = with(graph, kind, |solver| solver.eigenvalues(count, laplacian));
        let found = found.unwrap_or_else(|error| panic!("{what}: {error}"));
        assert_eq!(found.len(), right.len(), "{what}");
        for (index, (found, right)) in found.iter().zip(&right).enumerate() {
            let is_close = (found.value - right).abs() <= Job::DEFAULT_ERROR * right;
            assert!(is_close, "{what}: value {index} is {found:?}, not {right:e}");
        }
    }
}
