//! What the queries share on a directed graph: which measures it has, what pairs take, and why a value is infinite.

use std::fmt::Display;
use std::sync::atomic::Ordering;

use ctd_approx::Sampled;
use ctd_core::flows::Sets;
use ctd_core::{Error, Estimate, Measure, Message, Node, Pair, Result, Workload, message, setting};
use ctd_directed::{AnyGraph, Chains, Digraph, Obstacle, work};

use crate::index::Index;
use crate::plan::{Demand, Route};

/// Fails on the first of `measures` that `has_meaning` denies.
pub(super) fn admit<M: Copy + Display>(measures: &[M], has_meaning: impl Fn(M) -> bool) -> Result<()> {
    match measures.iter().find(|&&measure| !has_meaning(measure)) {
        Some(measure) => Err(Error::Directed { what: format!("the measure {measure}") }),
        None => Ok(()),
    }
}

/// What `measures` of `count` pairs take, if solving for any of them takes what `solving` says.
pub(super) fn demand(
    index: &Index,
    measures: &[Measure],
    count: usize,
    solving: impl Fn(&[Measure]) -> Workload,
) -> Demand {
    let (lengths, passages) = split(measures);
    let sketches = work::sketch(count, index.approximation.sketch_size()) * lengths.len() as f64;
    let arcs_sketched = if passages.is_empty() { sketches } else { sketches + solving(&passages) };
    Demand { arcs_sketched, ..Demand::on_arcs(solving(measures)) }
}

/// What `measures` of `pairs` of `sets` take: a solve for each target, and a solver too for one of several nodes.
pub(super) fn demand_of_sets(chains: &Chains, sets: &Sets, pairs: &[Pair], measures: &[Measure]) -> Demand {
    let mut is_target = vec![false; sets.len()];
    for &[_, to] in measures.iter().flat_map(|&measure| ways(measure)) {
        pairs.iter().for_each(|pair| is_target[pair[to] as usize] = true);
    }
    let targets = || sets.iter().zip(&is_target).filter(|(_, is_target)| **is_target);
    let nodes = targets().filter(|(members, _)| members.len() == 1).count();
    let seconds = (targets().count() - nodes) as f64 * chains.guess_seconds(1);
    Demand { seconds, ..Demand::on_arcs(work::between(sets.len(), nodes, &[Measure::Hitting])) }
}

/// The end of a pair at which each walk of `measure` starts, and the one at which it stops.
fn ways(measure: Measure) -> &'static [[usize; 2]] {
    match measure {
        Measure::HittingBack => &[[1, 0]],
        _ if measure.follows_resistance() => &[[0, 1], [1, 0]],
        _ => &[[0, 1]],
    }
}

/// The measures that a sketch can estimate, and the others.
fn split(measures: &[Measure]) -> (Vec<Measure>, Vec<Measure>) {
    measures.iter().partition(|measure| measure.follows_resistance())
}

/// A column for each of `measures`, by the route's way.
pub(super) fn of_pairs(
    route: &Route,
    chains: &Chains,
    pairs: &[Pair],
    measures: &[Measure],
) -> Result<Vec<Vec<Estimate>>> {
    let Some(sketching) = route.sketching() else { return chains.of_pairs(pairs, measures, route.job()) };
    let mut solved = chains.of_pairs(pairs, &split(measures).1, route.job())?.into_iter();
    let column = |&measure: &Measure| match measure.follows_resistance() {
        true => Ok(recorded(route, chains.sketch(pairs, measure, sketching.size, route.job())?)),
        false => Ok(solved.next().expect("a column for each measure that was solved for")),
    };
    measures.iter().map(column).collect()
}

/// The values of a sketch, whose error goes into the index's report.
pub(super) fn recorded(route: &Route, Sampled { values, reached }: Sampled) -> Vec<Estimate> {
    reached.into_iter().for_each(|reached| route.index.record(reached));
    values
}

/// Says, once for a route, why the first infinite value among some `columns` of `measures` is so.
pub(super) fn explain_pairs(
    route: &Route,
    (pairs, sets): (&[Pair], Option<&Sets>),
    measures: &[Measure],
    columns: &[Vec<Estimate>],
) -> Result<()> {
    let AnyGraph::Directed(graph) = route.index.graph() else { return Ok(()) };
    let first_infinite = |column: &Vec<Estimate>| column.iter().position(|found| found.value.is_infinite());
    let first =
        measures.iter().zip(columns).find_map(|(&measure, column)| Some((measure, first_infinite(column)?)));
    let Some((measure, row)) = first.filter(|_| !route.has_explained.swap(true, Ordering::Relaxed)) else {
        return Ok(());
    };
    let ends = &pairs[row];
    let members = |end: usize| sets.map_or(&ends[end..=end], |sets| sets.members(ends[end] as usize));
    let why = ways(measure)
        .iter()
        .find_map(|&[from, to]| why_no_arrival(&route.index, graph, members(from), members(to)));
    why.map_or(Ok(()), |why| route.job().monitor.note(infinite(why)))
}

/// Why a walk from some of `from` may never reach any of `to`, if that is so.
fn why_no_arrival(index: &Index, graph: &Digraph, from: &[Node], to: &[Node]) -> Option<String> {
    let name = &index.name;
    let target = if let &[node] = to { name(node) } else { format!("the set of {}", name(to[0])) };
    Some(match graph.obstacle(from, to)? {
        Obstacle::Unreachable { from } => format!("no path leads from {} to {target}", name(from)),
        Obstacle::DeadEnd { from, at } => {
            format!("a walk from {} to {target} may stop at {}, which has no way out", name(from), name(at))
        }
        Obstacle::Trap { from, at } => {
            format!(
                "a walk from {} to {target} may end up in the closed component of {}",
                name(from),
                name(at)
            )
        }
    })
}

/// The note on infinite answers, with the reason for one.
pub(super) fn infinite(example: String) -> Message {
    message!(
        "inf means that a walk may never arrive: {}; with {}, every walk does",
        example,
        setting::LARGEST_COMPONENT
    )
}
