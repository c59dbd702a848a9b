//! Current-flow betweenness, after Brandes and Fleischer.
//!
//! Flows add, so one sort of an edge's currents from all n sources gives its sum over all pairs. Where those do not
//! fit in memory, symmetry gives them an edge at a time: they are w times the potentials of a unit between its ends.

use super::{Bridge, Cycles};
use crate::exact::piece::MARGIN;
use crate::flows::{Circuit, Drive, Per};
use crate::support::batch::{gather, scatter};
use crate::{Error, Estimate, Exact, Graph, Job, Result, Workload, prices, share};

/// A node sums its edges' errors, and is then scaled by up to three.
const EDGE_SHARE: f64 = 1.0 / 8.0;

/// The most bytes for the flows from all sources, which spare a solve for each edge.
const MOST_HELD: u64 = 2 << 30;

/// The betweenness of every node or edge, each within `job.error` of the largest.
pub fn betweenness(exact: &Exact, cycles: &Cycles, per: Per, job: &Job) -> Result<Vec<Estimate>> {
    let on_cycles = exact_betweenness(exact, cycles, &Vec::from_iter(0..cycles.pairs.len()), job)?;
    Ok(betweenness_from(cycles, on_cycles, per))
}

/// The same, given the values of the edges on cycles.
pub fn betweenness_from(cycles: &Cycles, on_cycles: Vec<Estimate>, per: Per) -> Vec<Estimate> {
    let of_edges = cycles.complete(on_cycles, bridge_betweenness);
    match per {
        Per::Edge => of_edges,
        Per::Node => {
            betweenness_of_nodes(&cycles.graph, &of_edges).into_iter().map(Estimate::not_negative).collect()
        }
    }
}

/// A bridge carries all the current of the pairs that it parts.
fn bridge_betweenness(Bridge { sides: [a, b], .. }: Bridge) -> f64 {
    2.0 * a * b / ((a + b) * (a + b - 1.0))
}

/// Each node's betweenness from every edge's, as a linear map that may go below zero.
///
/// A node's current is half of that in its edges, and the n − 1 pairs that end at it are left out.
pub fn betweenness_of_nodes(graph: &Graph, of_edges: &[Estimate]) -> Vec<Estimate> {
    let mut sums = vec![Estimate::default(); graph.node_count()];
    let mut links = vec![0u32; graph.node_count()];
    for (&[u, v], &value) in graph.edges().iter().zip(of_edges).filter(|([u, v], _)| u != v) {
        for end in [u as usize, v as usize] {
            (sums[end], links[end]) = (sums[end] + value, links[end] + 1);
        }
    }
    for ((sum, links), &component) in sums.iter_mut().zip(links).zip(graph.components().labels()) {
        let size = f64::from(graph.components().sizes()[component as usize]);
        *sum = match links {
            0 | 1 => Estimate::exact(0.0),
            _ => (*sum * (size / 2.0) - Estimate::exact(1.0)) * (size - 2.0).recip(),
        };
    }
    sums
}

/// The work of exact betweenness in each component, if `spare` bytes are free.
pub fn betweenness_work(cycles: &Cycles, spare: u64) -> Vec<Workload> {
    let (graph, components) = (&cycles.graph, cycles.graph.components());
    let mut counts = vec![0; components.count()];
    cycles.pairs.iter().for_each(|pair| counts[components.of(pair[0])] += 1);
    let work = |(component, edges): (usize, usize)| {
        let nodes = f64::from(components.sizes()[component]);
        // Flows are left where the solver puts them, which halves the time of a solve.
        let solves =
            if component == 0 && holds_all_flows(graph, edges, spare) { nodes / 2.0 } else { edges as f64 };
        Workload::solves(1) * (solves * nodes / graph.node_count() as f64)
            + Workload::seconds(nodes * edges as f64 * prices::sorting::CURRENT)
    };
    counts.into_iter().enumerate().map(work).collect()
}

/// Whether the largest component, with so many `edges` on cycles, is best served by the flows of all its nodes.
fn holds_all_flows(graph: &Graph, edges: usize, spare: u64) -> bool {
    let nodes = graph.components().sizes()[0] as usize;
    // A refinement doubles the bytes.
    edges > nodes
        && (size_of::<f64>() * graph.node_count()) as f64 * nodes as f64 <= MOST_HELD.min(spare / 3) as f64
}

/// The betweenness of the `chosen` among the edges on cycles, ascending, which include all or none of each component's.
pub fn exact_betweenness(
    exact: &Exact,
    cycles: &Cycles,
    chosen: &[usize],
    job: &Job,
) -> Result<Vec<Estimate>> {
    let (components, job) = (cycles.graph.components(), &job.tightened(EDGE_SHARE));
    let in_largest = |&i: &usize| components.of(cycles.pairs[chosen[i]][0]) == 0;
    let (mut first, mut rest): (Vec<usize>, Vec<usize>) = (0..chosen.len()).partition(in_largest);
    let mut values = vec![Estimate::UNKNOWN; chosen.len()];
    if !first.is_empty() && holds_all_flows(&cycles.graph, first.len(), exact.budget().spare()) {
        match by_sources(exact, cycles, &gather(chosen, &first), job) {
            // The edges' own potentials can move the ground.
            Err(Error::Inaccurate { .. }) => {}
            found => scatter(&mut values, &std::mem::take(&mut first), found?),
        }
    }
    rest.append(&mut first);
    let solve = |edges: &[usize]| by_edges(exact, cycles, edges, job);
    scatter(
        &mut values,
        &rest,
        share::listed(("solving", "betweenness"), &gather(chosen, &rest), job, solve)?,
    );
    Ok(values)
}

/// From the flows of all sources in the largest component, held at once.
fn by_sources(exact: &Exact, cycles: &Cycles, chosen: &[usize], job: &Job) -> Result<Vec<Estimate>> {
    let (graph, circuit) = (&cycles.graph, Circuit::new(exact));
    let sources = graph.nodes().filter(|&u| graph.components().of(u) == 0);
    let drives: Vec<Drive> = sources.clone().map(|source| Drive::new(vec![(source, 1.0)])).collect();
    // Some node's value is 1/n or more, and the edges of any node share at least 2/n.
    let fewest = sources.map(|u| graph.adjacency().neighbours(u).len()).min().unwrap_or(1);
    let allowed = job.error / (drives.len() * fewest) as f64;
    let flows = circuit.flows(&drives, allowed, job)?;
    job.monitor.start(
        "sorting currents",
        1,
        (chosen.len() * drives.len()) as f64 * prices::sorting::CURRENT,
    )?;
    let (sums, pairs) = (flows.pair_sums(&job.monitor)?, (drives.len() * (drives.len() - 1) / 2) as f64);
    Ok(chosen
        .iter()
        .map(|&i| Estimate { value: sums[cycles.places[i]] / pairs, error: 2.0 * allowed })
        .collect())
}

/// From each edge's own potentials.
fn by_edges(exact: &Exact, cycles: &Cycles, chosen: &[usize], job: &Job) -> Result<Vec<Estimate>> {
    let (pairs, weights) = (gather(&cycles.pairs, chosen), gather(&cycles.weights, chosen));
    let mut links = vec![0.0f64; cycles.graph.node_count()];
    pairs.as_flattened().iter().for_each(|&end| links[end as usize] += 1.0);
    exact.by_piece(&pairs, job, &|piece, places, job| {
        let (pairs, weights) = (gather(&pairs, places), gather(&weights, places));
        let mut gaps = piece.read(&pairs, &mean_gap, &job.tightened(MARGIN))?;
        let least = |(gap, weight): (&Estimate, &f64)| (gap.value - gap.error) * weight;
        let largest = gaps.iter().zip(&weights).map(least).fold(0.0, f64::max);
        // The errors of a node's edges must add up to little beside its own value or the largest.
        let error = |i: usize, gap: Estimate| {
            let floor = largest / links[pairs[i][0] as usize].max(links[pairs[i][1] as usize]);
            (gap * weights[i]).error_beside(floor.max(least((&gap, &weights[i]))))
        };
        piece.settle("a betweenness", &pairs, &mut gaps, error, &mean_gap, job)?;
        Ok(gaps.into_iter().zip(weights).map(|(gap, weight)| gap * weight).collect())
    })
}

/// The mean of |x_s − x_t| over all pairs. The gap under sorted value i lies between i (n − i) of them.
fn mean_gap(potentials: &mut [f64], noise: f64) -> Estimate {
    potentials.sort_unstable_by(f64::total_cmp);
    let count = potentials.len();
    let sum: f64 = (1..count).map(|i| (potentials[i] - potentials[i - 1]) * (i * (count - i)) as f64).sum();
    Estimate { value: sum / (count * (count - 1) / 2) as f64, error: 2.0 * noise }
}
