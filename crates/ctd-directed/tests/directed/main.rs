//! The directed solvers against references that share no code with them.

mod behaviour;
mod closed_forms;
mod graphs;
mod large;
mod reference;
mod sketches;
mod small;
mod undirected;
mod walks;

use ctd_core::{Estimate, Job, Measure, NodeMeasure, Pair, Settings, SolverKind};
use ctd_directed::{Chains, Digraph};

const ERROR: f64 = Job::DEFAULT_ERROR;

fn prepare(graph: &Digraph, solver: impl Into<Option<SolverKind>>) -> Chains {
    Chains::new(graph, None, &Settings { solver: solver.into(), ..Settings::default() })
}

fn plain(estimates: &[Estimate]) -> Vec<f64> {
    estimates.iter().map(|estimate| estimate.value).collect()
}

#[track_caller]
fn values(chains: &Chains, pairs: &[Pair], measure: Measure) -> Vec<f64> {
    plain(&chains.of_pairs(pairs, &[measure], &Job::default()).unwrap()[0])
}

#[track_caller]
fn of_nodes(chains: &Chains, measure: NodeMeasure) -> Vec<f64> {
    plain(&chains.of_nodes(measure, &Job::default()).unwrap())
}

/// Fails unless each value `found` is within the default error of the `right` one.
#[track_caller]
fn assert_near(found: &[f64], right: &[f64], what: impl std::fmt::Debug) {
    assert_eq!(found.len(), right.len(), "{what:?}");
    for (place, (&found, &right)) in found.iter().zip(right).enumerate() {
        let is_near = found == right || (right.is_finite() && (found - right).abs() <= ERROR * right);
        assert!(is_near, "{what:?}, value {place}: {found:e}, not {right:e}");
    }
}
