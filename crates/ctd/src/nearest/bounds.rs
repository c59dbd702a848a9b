//! Exact shortlists without the whole diagonal, where each of its entries would take a solve.
//!
//! No K_vv is under (1 − μ_v)²/d_v, the energy of the best potential that differs from zero at v alone.
//! Targets are screened as if they were that near, and only those that still make a list are solved for.
//! On well-connected graphs, which are the ones without a cheap factor, that leaves few.

use std::collections::BTreeSet;

use ctd_core::{Exact, Job, Mass, Pseudoinverse};

use super::order::{Candidate, Shortlist};
use super::screen::Screen;
use crate::{Estimate, Graph, Node, Result, Workload};

/// The bound is lowered by this factor, so that it never ties with a true value.
const CLEARANCE: f64 = 0.999;

/// Lists grow by this factor each round, since a round costs a column for each source.
const GROWTH: usize = 4;

/// Rather than hold more candidates than this, all the diagonal is found.
const MOST_CANDIDATES: usize = 1 << 22;

/// The diagonal entries that one source's first `k` usually take.
pub(super) fn usual_solves(k: usize) -> usize {
    k.saturating_mul(30).saturating_add(100)
}

/// A lower bound on K_vv for any node v that has an edge.
pub(super) fn least_diagonal(graph: &Graph, mass: Mass) -> Result<impl Fn(Node) -> Estimate> {
    let (weight, totals) = (mass.of(graph)?, mass.totals(graph)?);
    Ok(move |node: Node| {
        let share = weight(node) / totals[graph.components().of(node)].max(f64::MIN_POSITIVE);
        Estimate::exact(CLEARANCE * (1.0 - share).powi(2) / graph.degrees()[node as usize])
    })
}

/// The shortlists of a `screen` whose diagonal is all lower bounds.
pub(super) fn shortlists(
    screen: &Screen<'_>,
    (exact, mass): (&Exact, Mass),
    sources: &[Node],
    k: usize,
    job: &Job,
) -> Result<Vec<Vec<Candidate>>> {
    let (targets, quiet) = (screen.targets, Job { error: job.error, monitor: job.monitor.muted() });
    let place = |candidate: &Candidate| targets.partition_point(|&target| target < candidate.node);
    let (mut terms, mut is_bound) = (screen.terms.clone(), vec![true; targets.len()]);
    let (mut lists, mut open) = (vec![Vec::new(); sources.len()], Vec::from_iter(0..sources.len()));
    let mut length = k.saturating_mul(GROWTH);
    while !open.is_empty() {
        let asked: Vec<Node> = open.iter().map(|&i| sources[i]).collect();
        let found = screen.read(&asked, length, &terms, &is_bound, &quiet)?;
        let mut wanted = BTreeSet::new();
        for (i, list) in std::mem::take(&mut open).into_iter().zip(found) {
            let (hopeful, known): (Vec<Candidate>, _) = list.iter().partition(|&own| is_bound[place(own)]);
            let mut best = Shortlist::new(k);
            known.into_iter().for_each(|candidate| best.offer(candidate));
            let rivals: Vec<usize> =
                hopeful.iter().filter(|own| !best.rules_out(own.key)).map(place).collect();
            if rivals.is_empty() {
                lists[i] = best.finish();
                job.monitor.advance(1)?;
            } else {
                wanted.extend(rivals);
                open.push(i);
            }
        }
        length = length.saturating_mul(GROWTH);
        if length.min(targets.len()) * open.len() > MOST_CANDIDATES {
            (wanted, length) = ((0..targets.len()).filter(|&place| is_bound[place]).collect(), k);
        }
        let nodes: Vec<Node> = wanted.iter().map(|&place| targets[place]).collect();
        if nodes.len() > sources.len().saturating_mul(usual_solves(k)) {
            job.monitor.forecast(exact.seconds(Workload::diagonal(nodes.len())), None)?;
        }
        if !nodes.is_empty() {
            for (&place, diagonal) in wanted.iter().zip(exact.diagonal(&nodes, mass, &quiet)?) {
                (terms[place], is_bound[place]) = (screen.own_term(targets[place], diagonal), false);
            }
        }
    }
    Ok(lists)
}
