//! Sets, boundaries and currents.

mod definitions;
mod identities;
mod kirchhoff;

use ctd_core::flows::{CurrentMap, Per};
use ctd_core::{Graph, Node, Settings, SolverKind};
use proptest::prelude::*;
use rand::seq::SliceRandom;

use crate::assert_near;
use crate::graphs::random;

fn solver() -> impl Strategy<Value = SolverKind> {
    prop::sample::select(SolverKind::ALL)
}

fn forcing(solver: SolverKind) -> Settings {
    Settings { solver: Some(solver), ..Settings::default() }
}

fn everything(per: Per) -> CurrentMap<'static> {
    CurrentMap { per, measures: per.measures() }
}

/// Sets of these sizes that do not overlap, as far as the graph has nodes for them.
fn scattered(graph: &Graph, sizes: &[usize], seed: u64) -> Vec<Vec<Node>> {
    let mut nodes: Vec<Node> = graph.nodes().collect();
    nodes.shuffle(&mut random(seed));
    let mut nodes = nodes.into_iter();
    let sets = sizes.iter().map(|&size| nodes.by_ref().take(size).collect::<Vec<_>>());
    sets.filter(|set| !set.is_empty()).collect()
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}

/// Fails unless each column is within the default error of the largest value in the right one.
#[track_caller]
fn assert_columns(found: &[Vec<f64>], right: &[Vec<f64>], what: impl std::fmt::Debug) {
    assert_eq!(found.len(), right.len());
    for (column, (found, own)) in found.iter().zip(right).enumerate() {
        assert_eq!(found.len(), own.len());
        // A signed flow may cancel, and goes by the absolute one.
        let scale = largest(&right[column % 2]);
        (0..own.len()).for_each(|i| assert_near(found[i], own[i], scale, (&what, column, i)));
    }
}
