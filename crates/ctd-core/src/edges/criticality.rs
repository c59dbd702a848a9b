//! The rise in the Kirchhoff index without an edge:  n w B² / (1 − wR).
//!
//! The *slack* 1 − wR is the share of a current between the edge's ends that takes other ways. Where it is
//! small, R is found to more digits, and where those run out it is 1/(1 + wR′), with R′ found without the edge.

use super::Cycles;
use crate::support::batch::{gather, scatter};
use crate::{Error, Estimate, Exact, Job, Pseudoinverse, Result, Settings, Workload};

/// The shares of the error that go to B, which counts twice, and to the slack.
const LENGTH_SHARE: f64 = 0.25;
const SLACK_SHARE: f64 = 0.45;

/// Resistances are first found as if every slack were this, and then to these errors in turn.
const USUAL_SLACK: f64 = 0.05;
const FINER: [f64; 3] = [1e-6, 1e-9, 1e-13];

/// The criticality of every edge of the graph.
pub fn criticality(exact: &Exact, cycles: &Cycles, job: &Job) -> Result<Vec<Estimate>> {
    let slacks = slacks(exact, cycles, &Vec::from_iter(0..cycles.pairs.len()), &job.tightened(SLACK_SHARE))?;
    let lengths = exact.biharmonic(&cycles.pairs, &job.tightened(LENGTH_SHARE))?;
    criticality_from(cycles, &lengths, &slacks, |a, b| a + b)
}

/// The same from B and the slack of each edge on a cycle. `combine` adds two relative errors.
pub fn criticality_from(
    cycles: &Cycles,
    lengths: &[Estimate],
    slacks: &[Estimate],
    combine: impl Fn(f64, f64) -> f64,
) -> Result<Vec<Estimate>> {
    let mut values = Vec::with_capacity(lengths.len());
    for (i, (length, slack)) in lengths.iter().zip(slacks).enumerate() {
        let value =
            cycles.size(cycles.pairs[i]) * (cycles.weights[i] * length.value / slack.value) * length.value;
        if !value.is_finite() {
            return Err(Error::Overflow { what: "an edge's criticality" });
        }
        values.push(Estimate::rounded(value, combine(2.0 * length.relative_error(), slack.relative_error())));
    }
    Ok(cycles.complete(values, |_| f64::INFINITY))
}

/// 1 − wR; unknown if that is not positive.
pub fn slack(weight: f64, resistance: Estimate) -> Estimate {
    let slack = Estimate { value: 1.0, error: f64::EPSILON } - resistance * weight;
    if slack.value > 0.0 { slack } else { Estimate::UNKNOWN }
}

/// The slacks of the `chosen` among the edges on cycles, each within `job.error`.
pub fn slacks(exact: &Exact, cycles: &Cycles, chosen: &[usize], job: &Job) -> Result<Vec<Estimate>> {
    let mut slacks = vec![Estimate::UNKNOWN; chosen.len()];
    let mut open: Vec<usize> = (0..chosen.len()).collect();
    let first = job.error * USUAL_SLACK;
    for error in [first].into_iter().chain(FINER.into_iter().filter(|&finer| finer < first * USUAL_SLACK)) {
        if open.is_empty() {
            break;
        }
        let (edges, finer) = (gather(chosen, &open), &job.with_error(error));
        let found = exact.uncertified_resistances(&gather(&cycles.pairs, &edges), finer)?;
        let found =
            edges.iter().zip(found).map(|(&edge, resistance)| slack(cycles.weights[edge], resistance));
        scatter(&mut slacks, &open, found.collect());
        open.retain(|&i| slacks[i].relative_error() > job.error);
    }
    let quiet = &job.muted();
    job.monitor.start("solving without near-bridges", open.len(), 0.0)?;
    for i in open {
        let (edge, one) = (chosen[i], Estimate::exact(1.0));
        let rest = cycles.graph.without_edges(&[cycles.places[edge]])?;
        let around = Exact::new(
            &rest,
            Workload::pairs(1),
            &Settings { solver: None, ..exact.settings().clone() },
            quiet,
        )?;
        slacks[i] = one / (one + around.resistances(&[cycles.pairs[edge]], quiet)?[0] * cycles.weights[edge]);
        job.monitor.advance(1)?;
    }
    Ok(slacks)
}
