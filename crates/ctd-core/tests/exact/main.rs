//! The exact solvers against references that share no code with them.

mod behaviour;
mod chimeras;
mod choice;
mod closed_forms;
mod edges;
mod flows;
mod graphs;
mod properties;
mod reference;
mod sharing;
mod simulation;

use ctd_core::{Exact, Graph, InstructionSet, Job, Measure, Pair, Settings, SolverKind, Workload, measures};

const ERROR: f64 = Job::DEFAULT_ERROR;

fn prepare(graph: &Graph, solver: SolverKind) -> Exact {
    prepare_with(graph, Settings { solver: Some(solver), ..Settings::default() })
}

fn prepare_with(graph: &Graph, settings: Settings) -> Exact {
    Exact::new(graph, Workload::pairs(100), &settings, &Job::default()).unwrap()
}

/// Each solver on each instruction set of this machine.
fn every_way(seed: u64) -> impl Iterator<Item = Settings> {
    SolverKind::ALL.iter().flat_map(move |&kind| {
        InstructionSet::available().map(move |simd| Settings {
            solver: Some(kind),
            simd,
            seed,
            ..Settings::default()
        })
    })
}

fn values(exact: &Exact, pairs: &[Pair], measure: Measure) -> Vec<f64> {
    let columns = measures::of_pairs(exact, pairs, &[measure], &Job::default());
    columns.unwrap_or_else(|error| panic!("{measure}: {error}"))[0].iter().map(|found| found.value).collect()
}

/// Fails unless `found` is within the default error of `right`, relative to `scale`.
#[track_caller]
fn assert_near(found: f64, right: f64, scale: f64, what: impl std::fmt::Debug) {
    assert!(
        found == right || (found - right).abs() <= ERROR * scale.abs(),
        "{what:?}: {found:e}, not {right:e}"
    );
}
