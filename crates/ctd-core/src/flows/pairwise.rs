//! The flows between every two sites, from one flow for each site.
//!
//! If column i carries a unit from site i to any one node, the flow from i to j is column i less column j. An edge's
//! Σ |f_i − f_j| then takes a sort of its k currents, and a node's greatest current is a diameter of k points.

use rayon::prelude::*;

use super::potentials::Potentials;
use super::tile::{LANES, Row, View, absolute, greater};
use crate::graph::Adjacency;
use crate::{Monitor, Node, Pair, Result};

/// A task takes about this many values, which is some milliseconds of work.
const TASK: usize = 1 << 19;

/// One edge's currents over all pairs of columns i < j, for a unit weight.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spread {
    /// Σ |f_i − f_j|, max |f_i − f_j| and Σ (f_i − f_j).
    pub sum: f64,
    pub most: f64,
    pub net: f64,
}

/// The comparisons of Batcher's merge exchange, which sort `count` values whatever they are: so eight lists at once.
fn sorting_network(count: usize) -> Vec<[u32; 2]> {
    let mut network = Vec::new();
    let top = count.next_power_of_two() / 2;
    let mut bit = top;
    while bit > 0 {
        let (mut stride, mut side, mut distance) = (top, 0, bit);
        while distance > 0 {
            let firsts = (0..count.saturating_sub(distance)).filter(|i| i & bit == side);
            network.extend(firsts.map(|i| [i as u32, (i + distance) as u32]));
            (distance, stride, side) = (stride - bit, stride / 2, bit);
        }
        bit /= 2;
    }
    network
}

impl Potentials<'_> {
    /// For each edge of the graph, the sum of |f_i − f_j| over all pairs of flows, where f is its current.
    pub fn pair_sums(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; self.wiring.graph.edge_count()];
        self.spreads(&mut sums, monitor, |sum, weight, spread| *sum = weight * spread.sum)?;
        Ok(sums)
    }

    /// Calls `take` with each edge's entry of `totals`, its weight and its spread.
    pub(super) fn spreads<T: Send>(
        &self,
        totals: &mut [T],
        monitor: &Monitor,
        take: impl Fn(&mut T, f64, Spread) + Sync,
    ) -> Result<()> {
        let (graph, views, network) = (&self.wiring.graph, self.views(), sorting_network(self.width()));
        let length = (TASK / self.width().max(1)).max(1).next_multiple_of(LANES);
        let tasks = totals
            .par_chunks_mut(length)
            .zip(graph.edges().par_chunks(length))
            .zip(graph.weights().par_chunks(length));
        tasks.try_for_each(|((totals, edges), weights)| {
            let rows: Vec<[usize; 2]> =
                edges.iter().map(|ends: &Pair| ends.map(|end| self.wiring.row(end))).collect();
            let mut falls = vec![Row::zero(); views.len() * LANES];
            for (first, totals) in (0..).step_by(LANES).zip(totals.chunks_mut(LANES)) {
                let [sum, most, net] = self.simd.run(
                    #[inline(always)]
                    || {
                        transpose_falls(&views, &rows[first..], &mut falls);
                        spread_of(&mut falls[..self.width()], &network)
                    },
                );
                for (lane, total) in totals.iter_mut().enumerate() {
                    take(
                        total,
                        weights[first + lane],
                        Spread { sum: sum.0[lane], most: most.0[lane], net: net.0[lane] },
                    );
                }
            }
            monitor.check()
        })
    }

    /// Calls `take` with each node's entry of `totals`, and the most that it passes on in the flow of any pair.
    pub(super) fn diameters<T: Send>(
        &self,
        totals: &mut [T],
        monitor: &Monitor,
        take: impl Fn(&mut T, f64) + Sync,
    ) -> Result<()> {
        let (views, adjacency) = (self.views(), self.wiring.graph.adjacency());
        let length = (TASK / 8 / self.width().max(1)).max(1);
        totals.par_chunks_mut(length).enumerate().try_for_each(|(task, totals)| {
            let blank = || vec![Row::zero(); views.len()];
            let mut star = Star {
                potentials: self,
                views: &views,
                adjacency,
                node: 0,
                distances: blank(),
                radii: blank(),
            };
            for (node, total) in (task * length..).zip(totals) {
                star.node = node as Node;
                let diameter = self.simd.run(
                    #[inline(always)]
                    || star.diameter(),
                );
                take(total, diameter / 2.0);
            }
            monitor.check()
        })
    }
}

/// Gives each column a row of `falls`, with a lane for each of the first eight `edges`.
#[inline(always)]
fn transpose_falls(views: &[View<'_>], edges: &[[usize; 2]], falls: &mut [Row]) {
    for (view, falls) in views.iter().zip(falls.chunks_exact_mut(LANES)) {
        for &row in edges.get(LANES..).unwrap_or_default().iter().take(LANES).flatten() {
            view.fetch(row);
        }
        for (lane, &[from, to]) in edges.iter().take(LANES).enumerate() {
            let fall = view.fall(from, to);
            for (column, fall) in falls.iter_mut().zip(fall.0) {
                column.0[lane] = fall;
            }
        }
    }
}

/// The fields of a [`Spread`] in each lane of `falls`, which it sorts.
#[inline(always)]
fn spread_of(falls: &mut [Row], network: &[[u32; 2]]) -> [Row; 3] {
    let (count, mut sum, mut net) = (falls.len(), Row::zero(), Row::zero());
    // Value i comes first in k − 1 − i pairs, and second in i.
    for (i, &fall) in falls.iter().enumerate() {
        net += fall * (count as f64 - 1.0 - 2.0 * i as f64);
    }
    for &[i, j] in network {
        let (a, b) = (falls[i as usize], falls[j as usize]);
        (falls[i as usize], falls[j as usize]) = (a.min(b), greater(b, a));
    }
    // The gap under sorted value i lies between i (k − i) pairs.
    for i in 1..count {
        sum += (falls[i] - falls[i - 1]) * (i * (count - i)) as f64;
    }
    [sum, if count == 0 { Row::zero() } else { falls[count - 1] - falls[0] }, net]
}

/// One node's edges. Each flow is a point with a coordinate for each edge's current, and distances add the coordinates.
struct Star<'a> {
    potentials: &'a Potentials<'a>,
    views: &'a [View<'a>],
    adjacency: &'a Adjacency,
    node: Node,
    distances: Vec<Row>,
    radii: Vec<Row>,
}

impl Star<'_> {
    /// The greatest distance between two flows. Two far ones are guessed, and a longer pair must have an end
    /// outside the ball around their middle, where few lie.
    #[inline(always)]
    fn diameter(&mut self) -> f64 {
        let (first, _) = self.farthest_from([0, 0]);
        let (second, mut diameter) = self.farthest_from([first, first]);
        if diameter == 0.0 {
            return 0.0;
        }
        self.farthest_from([first, second]);
        std::mem::swap(&mut self.distances, &mut self.radii);
        for column in 0..self.potentials.width() {
            if column != first && 2.0 * self.radii[column / LANES].0[column % LANES] > diameter {
                diameter = diameter.max(self.farthest_from([column, column]).1);
            }
        }
        diameter
    }

    /// Sets the distance of each flow from the middle of two, and returns the farthest with its distance.
    #[inline(always)]
    fn farthest_from(&mut self, [i, j]: [usize; 2]) -> (usize, f64) {
        let wiring = self.potentials.wiring;
        self.distances.fill(Row::zero());
        for (neighbour, weight) in self.adjacency.row(self.node) {
            let (from, to) = (wiring.row(self.node), wiring.row(neighbour));
            let fall_i = self.views[i / LANES].fall(from, to).0[i % LANES];
            let fall_j = self.views[j / LANES].fall(from, to).0[j % LANES];
            let middle = Row::splat((fall_i + fall_j) / 2.0);
            for (distance, view) in self.distances.iter_mut().zip(self.views) {
                *distance += absolute(view.fall(from, to) - middle) * weight;
            }
        }
        let distances = &bytemuck::cast_slice::<Row, f64>(&self.distances)[..self.potentials.width()];
        let mut farthest = (0, 0.0);
        for (column, &distance) in distances.iter().enumerate() {
            if distance > farthest.1 {
                farthest = (column, distance);
            }
        }
        farthest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts every list of zeros and ones sorts every list.
    #[test]
    fn the_network_sorts_all_lists_of_bits() {
        for count in 0..=13 {
            let network = sorting_network(count);
            for bits in 0..1u32 << count {
                let mut list: Vec<u32> = (0..count).map(|i| bits >> i & 1).collect();
                for [i, j] in network.iter().map(|pair| pair.map(|end| end as usize)) {
                    (list[i], list[j]) = (list[i].min(list[j]), list[i].max(list[j]));
                }
                assert!(list.is_sorted(), "{count} bits {bits:b}");
            }
        }
    }
}
