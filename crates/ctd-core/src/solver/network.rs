//! What a solver is given: components without loops, scaled, grounded and ordered for locality.

use rayon::prelude::*;

use crate::graph::Buckets;
use crate::support::simd::prefetch;
use crate::{Error, Node, Pair, Result};

/// The widest ratio of weights: a weak edge's share of a strong node's current must not underflow.
const WIDEST_SPAN: f64 = 1e300;

/// Scaled weights stay within this factor of 1, which leaves room for sums over all nodes.
const HEADROOM: f64 = 1e270;

/// How far down its queue the search fetches rows ahead.
const LOOKAHEAD: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    pub weight: f64,
}

/// Each node's neighbours, once for each of `edges`.
pub(super) fn neighbours(nodes: usize, edges: &[Edge]) -> Buckets<u32> {
    Buckets::new(nodes, || edges.iter().flat_map(|&Edge { ends: [a, b], .. }| [(a, b), (b, a)]))
}

/// How many of `edges` each node has.
pub(super) fn edge_counts(nodes: usize, edges: &[Edge]) -> Vec<u32> {
    let mut counts = vec![0; nodes];
    edges.iter().flat_map(|edge| edge.ends).for_each(|end| counts[end as usize] += 1);
    counts
}

/// Gives each end of `edges` its new place.
pub(super) fn renumber(edges: &mut [Edge], places: &[u32]) {
    edges
        .par_iter_mut()
        .with_min_len(1 << 14)
        .for_each(|edge| edge.ends = edge.ends.map(|end| places[end as usize]));
}

/// The least and the greatest of some positive values.
pub(super) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, 0.0), |(least, most), x| (x.min(least), x.max(most)))
}

/// One or more whole components, numbered breadth-first from their grounds.
#[derive(Default)]
pub(crate) struct Network {
    /// The graph's node for each of the network's.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// One node in each component, ascending.
    pub grounds: Vec<u32>,
    /// Where each breadth-first level ends.
    pub level_ends: Vec<u32>,
    /// The power of two that the weights were multiplied by. True potentials are the network's times this.
    pub scale: f64,
}

impl Network {
    /// A network for each list of grounds, made of the components that they lie in.
    /// The first that is listed of a component is its ground.
    pub fn around(nodes: usize, ends: &[Pair], weights: &[f64], grounds: &[&[Node]]) -> Result<Vec<Self>> {
        let rows = Buckets::both_ways(nodes, ends);
        let mut numbers = vec![u32::MAX; nodes];
        let searches: Vec<_> =
            grounds.iter().map(|grounds| Self::search(&rows, grounds, &mut numbers)).collect();
        drop(rows);
        let weigh = |(mut network, links): (Self, Vec<([u32; 2], u32)>)| {
            let edge = |(ends, edge): ([u32; 2], u32)| Edge { ends, weight: weights[edge as usize] };
            network.edges = links.into_par_iter().with_min_len(1 << 14).map(edge).collect();
            network.rescale().map(|()| network)
        };
        searches.into_par_iter().map(weigh).collect()
    }

    /// The network of a new ground, named `nodes`, and all that `ties` join to it. Each tie is a node and a weight.
    ///
    /// Levels around that ground would hide the graph's shape, so each piece is searched from its first tie alone.
    pub fn tied_to_ground(
        nodes: usize,
        ends: &[Pair],
        weights: &[f64],
        ties: &[(Node, f64)],
    ) -> Result<Self> {
        let (starts, mut numbers) = (Vec::from_iter(ties.iter().map(|tie| tie.0)), vec![u32::MAX; nodes]);
        let (mut network, links) = Self::search(&Buckets::both_ways(nodes, ends), &starts, &mut numbers);
        network.nodes.insert(0, nodes as Node);
        network.grounds = vec![0];
        network.level_ends = [0].iter().chain(&network.level_ends).map(|end| end + 1).collect();
        let tie = |&(node, weight): &(Node, f64)| Edge { ends: [0, numbers[node as usize] + 1], weight };
        let edge = |(ends, edge): ([u32; 2], u32)| Edge {
            ends: ends.map(|end| end + 1),
            weight: weights[edge as usize],
        };
        network.edges =
            ties.par_iter().map(tie).chain(links.into_par_iter().with_min_len(1 << 14).map(edge)).collect();
        network.rescale().map(|()| network)
    }

    /// Numbers the nodes, and lists each edge at its lower end with its index in the graph.
    fn search(
        rows: &Buckets<(Node, u32)>,
        grounds: &[Node],
        numbers: &mut [u32],
    ) -> (Self, Vec<([u32; 2], u32)>) {
        let (mut network, mut links) = (Self::default(), Vec::new());
        let queue = &mut network.nodes;
        for &ground in grounds {
            if numbers[ground as usize] != u32::MAX {
                continue;
            }
            let mut head = queue.len();
            network.grounds.push(head as u32);
            numbers[ground as usize] = head as u32;
            queue.push(ground);
            while head < queue.len() {
                let level = std::mem::replace(&mut head, queue.len())..queue.len();
                network.level_ends.push(head as u32);
                for own in level {
                    if let Some(&far) = queue.get(own + 2 * LOOKAHEAD) {
                        prefetch(&rows.starts, far as usize);
                        prefetch(&rows.items, rows.starts[queue[own + LOOKAHEAD] as usize] as usize);
                    }
                    for &(neighbour, edge) in rows.get(queue[own] as usize) {
                        let number = &mut numbers[neighbour as usize];
                        if *number == u32::MAX {
                            *number = queue.len() as u32;
                            queue.push(neighbour);
                        }
                        if *number > own as u32 {
                            links.push(([own as u32, *number], edge));
                        }
                    }
                }
            }
        }
        (network, links)
    }

    /// Brings the typical weight near 1, for the sake of single precision.
    fn rescale(&mut self) -> Result<()> {
        self.scale = 1.0;
        let weights = || self.edges.iter().map(|edge| edge.weight);
        let mut sample: Vec<f64> = weights().step_by(1 + self.edges.len() / 255).collect();
        sample.sort_by(f64::total_cmp);
        let Some(median) = sample.get(sample.len() / 2) else { return Ok(()) };
        let (least, most) = extremes(weights());
        if most / least > WIDEST_SPAN {
            return Err(Error::WeightSpan { least, most });
        }
        let typical = median.min(least * HEADROOM).max(most / HEADROOM);
        self.scale = 2f64.powi(-(typical.log2().round() as i32).clamp(-1000, 1000));
        if self.scale != 1.0 {
            self.edges.iter_mut().for_each(|edge| edge.weight *= self.scale);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }
}
