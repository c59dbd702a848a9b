//! Orders in which a node's neighbours are likely to be in the cache already.

use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;

use super::phases::Factored;
use super::stages::{PARTS, Stages};
use crate::solver::network::{Edge, neighbours};
use crate::solver::{invert, permuted};
use crate::support::parallel::tally;

/// Nodes in a cluster: their lanes about fill a core's own cache.
const CLUSTER: usize = 8192;

/// Columns are released this many at a time, so that those in a row do not wait for one another.
const STRETCH: usize = 1024;

/// The domains of a sweep. Each further one leaves more columns to go in phases, which costs more than it gains.
const DOMAINS: usize = 2;

/// Candidates are ranked by how many sixteenths of their edges lead into the cluster.
const RANKS: usize = 16;

#[derive(Clone, Copy)]
struct Candidate {
    /// The cluster that `inside` counts edges into, or [`PLACED`].
    cluster: u32,
    inside: f32,
    /// What one edge adds to `inside`.
    step: f32,
}

const PLACED: u32 = u32::MAX;

/// An order of compact clusters, from node 0. Each grows by the node with most of its edges inside.
pub(super) fn clusters(nodes: usize, edges: &[Edge]) -> Vec<u32> {
    let rows = neighbours(nodes, edges);
    let candidate =
        |node| Candidate { cluster: 0, inside: 0.0, step: RANKS as f32 / rows.range(node).len() as f32 };
    let mut candidates: Vec<Candidate> = (0..nodes).map(candidate).collect();
    let mut queues: [VecDeque<u32>; RANKS + 1] = Default::default();
    let (mut order, mut seeds, mut best) = (Vec::with_capacity(nodes), 0..nodes as u32, 0);
    loop {
        while best > 0 && queues[best].is_empty() {
            best -= 1;
        }
        let Some(node) = queues[best].pop_front().or_else(|| seeds.next()) else { return order };
        if std::mem::replace(&mut candidates[node as usize].cluster, PLACED) == PLACED {
            continue;
        }
        order.push(node);
        if order.len() % CLUSTER == 0 {
            queues.iter_mut().for_each(|queue| queue.clear());
            continue;
        }
        let cluster = (order.len() / CLUSTER) as u32;
        for &neighbour in rows.get(node as usize) {
            let candidate = &mut candidates[neighbour as usize];
            if candidate.cluster != PLACED {
                candidate.inside =
                    candidate.step + if candidate.cluster == cluster { candidate.inside } else { 0.0 };
                candidate.cluster = cluster;
                let rank = (candidate.inside as usize).min(RANKS);
                queues[rank].push_back(neighbour);
                best = best.max(rank);
            }
        }
    }
}

/// The same factor in an order that sweeps the graph once, where the phases swept it once each.
///
/// Columns are taken in the order of their nodes, and one that must wait for others follows as soon as they are done.
/// A large graph is swept in several domains, and columns that wait for more than one domain keep their stages.
pub(super) fn one_sweep(Factored { order, columns, stages }: Factored<f32>) -> Factored<f32> {
    let (nodes, column_of) = (order.len(), invert(&order));
    let parents = |column: u32| {
        columns.parents[columns.range(column as usize)].iter().map(|&parent| order[parent as usize])
    };
    let mut waiting = tally(nodes, [nodes, columns.parents.len()], |range, waiting: &mut [u32]| {
        range.flat_map(|column| parents(column as u32)).for_each(|parent| waiting[parent as usize] += 1);
    });
    let size = if stages.are_cut() { nodes.div_ceil(DOMAINS) } else { nodes };
    let sweep = |(domain, waiting): (usize, &mut [u32])| {
        let own = domain * size..domain * size + waiting.len();
        let (mut swept, mut done) = (Vec::with_capacity(waiting.len()), 0);
        // Each also waits for its turn.
        waiting.iter_mut().for_each(|count| *count += 1);
        let mut release = |node: usize, swept: &mut Vec<u32>| {
            if let Some(count) = waiting.get_mut(node.wrapping_sub(own.start)) {
                *count -= 1;
                swept.extend((*count == 0).then(|| column_of[node]));
            }
        };
        for first in own.clone().step_by(STRETCH) {
            (first..own.end.min(first + STRETCH)).for_each(|node| release(node, &mut swept));
            while let Some(&column) = swept.get(done) {
                parents(column).for_each(|parent| release(parent as usize, &mut swept));
                done += 1;
            }
        }
        swept
    };
    let domains: Vec<Vec<u32>> = waiting.par_chunks_mut(size).enumerate().map(sweep).collect();

    let (mut swept, mut new_stages) = (Vec::with_capacity(nodes), Stages::default());
    let mut add_stage = |parts: Vec<Vec<u32>>| {
        let entries: usize = parts.iter().flatten().map(|&column| columns.range(column as usize).len()).sum();
        new_stages.push(&Vec::from_iter(parts.iter().map(|part| part.len() as u32)), entries as u32);
        swept.extend(parts.concat());
    };
    add_stage(domains);
    let is_left = |&column: &u32| waiting[order[column as usize] as usize] > 0;
    for stage in stages.for_ways(PARTS) {
        let left = |part: &Range<usize>| (part.start as u32..part.end as u32).filter(is_left).collect();
        add_stage(stage.parts.iter().map(left).collect());
    }
    let places = invert(&swept);
    let columns = columns.reordered(&swept, |parent| places[parent as usize]);
    Factored { order: permuted(&order, &swept), columns, stages: new_stages }
}
