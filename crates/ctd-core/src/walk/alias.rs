//! Alias tables (Walker, 1977; Vose, 1991): a neighbour drawn by weight in constant time.

use rayon::prelude::*;

use crate::Node;
use crate::graph::Adjacency;

/// Nodes whose tables one task builds.
const NODES_PER_TASK: usize = 1 << 12;

/// One of a node's equally likely slots, shared between two of its neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    /// The share of the first neighbour, in units of 2⁻⁶⁴.
    threshold: u64,
    neighbours: [Node; 2],
}

impl Slot {
    /// The neighbour that a uniform `coin` picks.
    #[inline(always)]
    pub fn pick(&self, coin: u64) -> Node {
        self.neighbours[usize::from(coin >= self.threshold)]
    }
}

/// A slot for each entry of `adjacency`, in the same order.
pub(super) fn slots(adjacency: &Adjacency, degrees: &[f64]) -> Vec<Slot> {
    let nodes = degrees.len();
    let entries = (nodes as Node).checked_sub(1).map_or(0, |last| adjacency.range(last).end);
    let mut slots = vec![Slot::default(); entries];
    let mut rest = slots.as_mut_slice();
    let tasks = (0..nodes).step_by(NODES_PER_TASK).map(|first| {
        let run = first as Node..nodes.min(first + NODES_PER_TASK) as Node;
        let length = adjacency.range(run.end - 1).end - adjacency.range(run.start).start;
        (run, rest.split_off_mut(..length).expect("the rows tile the entries"))
    });
    tasks.collect::<Vec<_>>().into_par_iter().for_each(|(run, mut rest)| {
        let mut piles = Piles::default();
        for node in run {
            let (neighbours, degree) = (adjacency.neighbours(node), degrees[node as usize]);
            let slots = rest.split_off_mut(..neighbours.len()).expect("the rows tile the entries");
            piles.fill(slots, neighbours, adjacency.weights(node), degree);
        }
    });
    slots
}

/// The slots still open, each with the probability left to its neighbour, in units of a slot.
#[derive(Default)]
struct Piles {
    short: Vec<(usize, f64)>,
    tall: Vec<(usize, f64)>,
}

impl Piles {
    fn put(&mut self, slot: usize, share: f64) {
        if share < 1.0 { &mut self.short } else { &mut self.tall }.push((slot, share));
    }

    fn fill(&mut self, slots: &mut [Slot], neighbours: &[Node], weights: &[f64], degree: f64) {
        self.short.clear();
        self.tall.clear();
        for (slot, (&neighbour, weight)) in neighbours.iter().zip(weights).enumerate() {
            // A slot that is never topped up is full but for rounding.
            slots[slot].neighbours = [neighbour; 2];
            self.put(slot, weight / degree * neighbours.len() as f64);
        }
        while let Some(((short, share), (tall, plenty))) = self.short.pop().zip(self.tall.pop()) {
            slots[short].threshold = (share * u64::MAX as f64) as u64;
            slots[short].neighbours[1] = neighbours[tall];
            self.put(tall, (plenty - 1.0) + share);
        }
    }
}
