//! One step of approximate Cholesky (Kyng and Sachdeva; Gao, Kyng and Spielman).
//!
//! Eliminating a node would join its neighbours in a clique. A random tree with the same expectation
//! stands in for it, so the graph never gains edges and nothing is subtracted.

use crate::solver::columns::Eliminations;
use crate::solver::network::Edge;
use crate::support::simd::Real;

/// 2⁶⁴ over the golden ratio.
const GOLDEN_TURN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The table that finds a neighbour again has this many slots for each edge, so that few collide.
const SLOTS_PER_EDGE: usize = 8;

/// Up to this many neighbours are sorted by counting the heavier ones, so many at a time. That has no branch to mispredict.
const MOST_COUNTED: usize = 128;
const COUNTED_TOGETHER: usize = 16;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub(super) struct Neighbour {
    pub node: u32,
    /// How many edges lead to it.
    pub edges: u32,
    pub weight: f64,
}

/// Replaces one node's edges by a random tree.
#[derive(Default)]
pub(super) struct Sampler {
    /// The most samples drawn for one neighbour.
    copies: u32,
    /// A hash table of places in `unsorted`.
    slots: Vec<u32>,
    unsorted: Vec<Neighbour>,
    /// The neighbours of the last node, heaviest first.
    pub star: Vec<Neighbour>,
    /// The weight of the neighbours before each.
    before: Vec<f64>,
    /// The edges that took its place.
    pub tree: Vec<Edge>,
}

impl Sampler {
    pub fn new(copies: u32) -> Self {
        Self { copies, ..Self::default() }
    }

    /// Appends the column of a node with these `spokes`, and draws its tree from the random bits `turn`.
    #[inline]
    pub fn eliminate<T: Real>(
        &mut self,
        spokes: impl ExactSizeIterator<Item = Neighbour>,
        mut turn: u64,
        columns: &mut Eliminations<T>,
    ) {
        self.merge(spokes);
        self.sort();
        columns.push(self.star.iter().map(|neighbour| (neighbour.node, neighbour.weight)));
        let mut total = 0.0;
        self.before.clear();
        self.before.extend(self.star.iter().map(|neighbour| {
            let before = total;
            total += neighbour.weight;
            before
        }));
        // Each neighbour is joined to a heavier one, drawn by weight. The draws turn by the golden ratio
        // from a random start: each is uniform, and together they are more even than independent ones.
        self.tree.clear();
        for (place, neighbour) in self.star.iter().enumerate().skip(1) {
            let heavier = self.before[place];
            let samples = neighbour.edges.min(self.copies);
            let weight = neighbour.weight * (heavier / (total * f64::from(samples)));
            for _ in 0..samples {
                turn = turn.wrapping_add(GOLDEN_TURN);
                let draw = (turn >> 11) as f64 * (f64::EPSILON / 2.0) * heavier;
                // Searching all of `before` takes the same steps for every draw, so none is mispredicted.
                let partner = self.before[1..].partition_point(|&before| before <= draw).min(place - 1);
                self.tree.push(Edge { ends: [neighbour.node, self.star[partner].node], weight });
            }
        }
    }

    /// Adds up the spokes to each neighbour.
    #[inline]
    fn merge(&mut self, spokes: impl ExactSizeIterator<Item = Neighbour>) {
        let size = (SLOTS_PER_EDGE * spokes.len()).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, NONE);
        self.unsorted.clear();
        for spoke in spokes {
            let mut slot = (u64::from(spoke.node).wrapping_mul(GOLDEN_TURN) >> 32) as usize;
            loop {
                slot &= size - 1;
                match self.unsorted.get_mut(self.slots[slot] as usize) {
                    None => {
                        self.slots[slot] = self.unsorted.len() as u32;
                        break self.unsorted.push(spoke);
                    }
                    Some(known) if known.node == spoke.node => {
                        break (known.weight, known.edges) =
                            (known.weight + spoke.weight, known.edges + spoke.edges);
                    }
                    Some(_) => slot += 1,
                }
            }
        }
    }

    /// Puts the heaviest first, judging by the leading bits of the weights, and then by arrival.
    #[inline]
    fn sort(&mut self) {
        let count = self.unsorted.len();
        self.star.clear();
        if count > MOST_COUNTED {
            let key = |(neighbour, place): (&Neighbour, u64)| !neighbour.weight.to_bits() >> 32 << 32 | place;
            let mut keys: Vec<u64> = self.unsorted.iter().zip(0..).map(key).collect();
            keys.sort_unstable();
            return self.star.extend(keys.into_iter().map(|key| self.unsorted[key as u32 as usize]));
        }
        self.slots.clear();
        self.slots.extend(self.unsorted.iter().zip(1..).map(|(neighbour, place)| {
            (neighbour.weight.to_bits() >> 39) as u32 * MOST_COUNTED as u32 + (MOST_COUNTED as u32 - place)
        }));
        self.slots.resize(count.next_multiple_of(COUNTED_TOGETHER), 0);
        self.star.resize(count, Neighbour::default());
        let keys: &[i32] = bytemuck::cast_slice(&self.slots);
        for (own, neighbours) in
            keys.as_chunks::<COUNTED_TOGETHER>().0.iter().zip(self.unsorted.chunks(COUNTED_TOGETHER))
        {
            let mut ranks = [0u32; COUNTED_TOGETHER];
            for &other in &keys[..count] {
                ranks.iter_mut().zip(own).for_each(|(rank, &own)| *rank += u32::from(other > own));
            }
            neighbours.iter().zip(ranks).for_each(|(&neighbour, rank)| self.star[rank as usize] = neighbour);
        }
    }
}
