//! The choice between solves and a sketch on a directed graph, and its forecast.

use ctd_core::{Job, Result, Workload};
use ctd_directed::Chains;

use super::approximation::{Approximation, Way};
use super::demand::Demand;

/// The cheapest way to meet `demand`, and the seconds that it was forecast to take.
pub(super) fn choose(
    chains: &Chains,
    demand: &Demand,
    allowed: &Approximation,
    job: &Job,
) -> Result<(Way, f64)> {
    let (solved, sketched) = (demand.arcs_solved, demand.arcs_sketched);
    if solved == Workload::default() {
        return Ok((Way::Solves, job.monitor.forecast(demand.seconds, None)?));
    }
    let prices = |works: &[Workload]| -> Result<Vec<f64>> {
        Ok(chains.seconds(works, job)?.into_iter().map(|seconds| seconds + demand.seconds).collect())
    };
    let (way, seconds, with_sketch) = match allowed.sketching() {
        _ if sketched == solved => (Way::Solves, prices(&[solved])?[0], None),
        Some(sketching) if sketching.is_forced => (Way::Streamed, prices(&[sketched])?[0], None),
        Some(_) => match prices(&[solved, sketched])?[..] {
            [solving, sketching] if sketching < solving => (Way::Streamed, sketching, None),
            ref both => (Way::Solves, both[0], None),
        },
        // The first price chooses the solver, and the second only says what a sketch would take on it.
        None => (Way::Solves, prices(&[solved])?[0], Some(prices(&[solved, sketched])?[1])),
    };
    Ok((way, job.monitor.forecast(seconds, with_sketch)?))
}
