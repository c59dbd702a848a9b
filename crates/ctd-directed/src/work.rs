//! The work that questions amount to, for [`Chains::seconds`](crate::Chains::seconds).

use ctd_approx::Size;
use ctd_core::{Measure, Workload, prices};

use crate::graph::Digraph;

/// A sketch of arcs has a smaller exact part than one of edges, and takes this many times its columns.
const SKETCH_COLUMNS: usize = 4;

/// Rough solves are checked with about this many columns.
const AUDIT_COLUMNS: usize = 48;

/// The stationary shares, which come with any solver.
pub fn stationary() -> Workload {
    Workload::solves(1)
}

/// `measures` of so many unrelated pairs.
pub fn pairs(count: usize, measures: &[Measure]) -> Workload {
    let commutes = measures.iter().any(|measure| measure.follows_resistance());
    let passages = measures.iter().filter(|measure| !measure.follows_resistance()).count();
    Workload::pairs(count * (usize::from(commutes) + passages))
}

/// `measures` from each of so many sources to each of so many targets.
pub fn between(sources: usize, targets: usize, measures: &[Measure]) -> Workload {
    let of = |measure: &Measure| match measure {
        Measure::HittingBack => passages(targets, sources),
        Measure::Hitting | Measure::Cost => passages(sources, targets),
        _ => passages(sources, targets) + passages(targets, sources),
    };
    measures.iter().map(of).sum()
}

/// Kemeny's constant.
pub fn kemeny(graph: &Digraph) -> Workload {
    if graph.components().count() > 1 { Workload::default() } else { passages(1, graph.node_count()) }
}

/// One sketch of so many pairs.
pub fn sketch(pairs: usize, size: Size) -> Workload {
    let columns = if let Size::Columns(count) = size { count } else { SKETCH_COLUMNS * size.usual_columns() };
    Workload::projections(columns + AUDIT_COLUMNS)
        + Workload::seconds(prices::tallying::VALUE * (pairs * columns) as f64)
}

/// The sketch of Kemeny's constant.
pub fn sketch_kemeny(size: Size) -> Workload {
    Workload::projections(size.usual_columns() + AUDIT_COLUMNS)
}

/// A column for each target, or else a row for each source and the targets' diagonal.
pub(crate) fn passages(sources: usize, targets: usize) -> Workload {
    if targets <= sources {
        Workload::columns(targets)
    } else {
        Workload::columns(sources) + Workload::diagonal(targets)
    }
}
