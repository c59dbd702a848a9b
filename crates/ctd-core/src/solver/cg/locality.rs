//! Orders in which a node's neighbours are likely to be in the cache already.

use std::collections::VecDeque;

use crate::solver::columns::Eliminations;
use crate::solver::network::{Edge, neighbours};
use crate::support::simd::Real;

/// Nodes in a cluster: their lanes about fill a core's own cache.
const CLUSTER: usize = 8192;

/// Columns are released this many at a time, so that those in a row do not wait for one another.
const STRETCH: usize = 1024;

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

/// An elimination order with the same factor that sweeps the graph once, where the phases swept it once each.
///
/// Columns are taken in the order `sweep`. One that must wait for others follows as soon as they are done.
pub(super) fn one_sweep<T: Real>(factor: &Eliminations<T>, sweep: &[u32]) -> Vec<u32> {
    let mut waiting = vec![1u32; factor.len()];
    factor.parents.iter().for_each(|&parent| waiting[parent as usize] += 1);
    let mut order = Vec::with_capacity(factor.len());
    let mut release = |column: u32, order: &mut Vec<u32>| {
        waiting[column as usize] -= 1;
        if waiting[column as usize] == 0 {
            order.push(column);
        }
    };
    let mut done = 0;
    for stretch in sweep.chunks(STRETCH) {
        stretch.iter().for_each(|&column| release(column, &mut order));
        while let Some(&column) = order.get(done) {
            factor.parents[factor.range(column as usize)]
                .iter()
                .for_each(|&parent| release(parent, &mut order));
            done += 1;
        }
    }
    order
}
