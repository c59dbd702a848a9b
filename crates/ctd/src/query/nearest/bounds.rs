//! Exact shortlists without the whole diagonal, where each of its entries would take a solve.
//!
//! Targets are screened as if they were as near as a bound allows, and only those that still make a list are solved for.
//! On well-connected graphs, which are the ones without a cheap factor, that leaves few.

use std::collections::BTreeSet;

use ctd_core::{Job, Pseudoinverse, Workload};

use super::order::{Candidate, Shortlist};
use super::screen::ColumnScreen;
use crate::{Node, Result};

/// Lists grow by this factor each round, since a round costs a column for each source.
const GROWTH: usize = 4;

/// For each of `sources`, the targets of `screen` that may be among its first `k`.
pub(super) fn shortlists(
    screen: &ColumnScreen<'_>,
    sources: &[Node],
    k: usize,
    job: &Job,
) -> Result<Vec<Vec<Candidate>>> {
    let Some((exact, mass)) = screen.postponed else {
        return screen.read(sources, k, &screen.terms, &[], job);
    };
    let (mut exact, targets, quiet) = (exact.clone(), screen.targets, job.muted());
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
            let mut best = Shortlist::new(k.min(targets.len()));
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
        // Rather than hold far more candidates than a block, all the diagonal is found.
        let is_crowded = length.min(targets.len()) * open.len() > GROWTH * screen.pools.block;
        let count = if is_crowded { targets.len() } else { wanted.len() };
        if count > sources.len().saturating_mul(screen.pools.usual_solves()) {
            // The bounds are weaker than was planned for, so a factor may now give it all more cheaply.
            exact = screen.pools.index.solvers_for(Workload::diagonal(count))?;
        }
        if is_crowded || !exact.iterates_in(screen.pools.component(sources[0])) {
            (wanted, length) = ((0..targets.len()).filter(|&place| is_bound[place]).collect(), k);
        }
        let nodes: Vec<Node> = wanted.iter().map(|&place| targets[place]).collect();
        if !nodes.is_empty() {
            for (&place, diagonal) in wanted.iter().zip(exact.diagonal(&nodes, mass, &quiet)?) {
                (terms[place], is_bound[place]) = (screen.own_term(targets[place], diagonal), false);
            }
        }
    }
    Ok(lists)
}
