//! A small set of nodes that cuts a graph in two, by the multilevel method of Karypis and Kumar.
//!
//! Nodes are merged in pairs until few are left. A cut of those is carried back level by level, and at
//! each it is improved by moves that may go uphill for a while (Fiduccia and Mattheyses).

use std::collections::BinaryHeap;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use crate::graph::Buckets;

/// Merging ends at this many nodes, or when a level keeps this share of them.
const COARSEST: usize = 80;
const STALLED: f64 = 0.9;

/// No merged node stands for more than this share of the graph, so that the sides can be balanced.
const HEAVIEST: f64 = 1.5 / COARSEST as f64;

/// A side may hold this share of the graph.
const LARGEST_SIDE: f64 = 0.6;

/// Once merging has left one node in this many, so many cuts are tried, and the best goes on.
const TRIAL_SHRINK: usize = 24;
const TRIALS: u64 = 6;

/// A pass gives up after this many moves without gain, and a level after this many passes.
const FRUITLESS_MOVES: usize = 400;
const MOST_PASSES: usize = 16;

/// Nodes look for partners in random order within runs of this many, which stay in the cache.
const RUN: usize = 4096;

const NONE: u32 = u32::MAX;

/// Where a node lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Near,
    Far,
    Cut,
}

/// A graph whose nodes and edges each stand for some number of the original's.
struct Level {
    rows: Buckets<u32>,
    strengths: Vec<u32>,
    sizes: Vec<u32>,
}

/// The side of each node of a level, and the original nodes on each.
struct Split {
    sides: Vec<Side>,
    totals: [u32; 3],
}

/// The side of each node, given its neighbours. No edge joins the near side to the far one.
pub(super) fn separate(rows: &Buckets<u32>) -> Vec<Side> {
    let nodes = rows.starts.len() - 1;
    let level = Level { rows: rows.clone(), strengths: vec![1; rows.items.len()], sizes: vec![1; nodes] };
    level.split(nodes / TRIAL_SHRINK, &mut Random::seed_from_u64(nodes as u64)).sides
}

impl Level {
    fn len(&self) -> usize {
        self.sizes.len()
    }

    /// A good split. The first level of at most `trial_size` nodes takes the best of several.
    fn split(&self, trial_size: usize, random: &mut Random) -> Split {
        if trial_size > 0 && self.len() <= trial_size.max(COARSEST) {
            let seed: u64 = random.random();
            let trial = |number| self.split(0, &mut Random::seed_from_u64(seed.wrapping_add(number)));
            let trials: Vec<Split> = (0..TRIALS).into_par_iter().map(trial).collect();
            return trials.into_iter().min_by_key(Split::cost).expect("there are trials");
        }
        let merged = (self.len() > COARSEST).then(|| self.merged(random));
        let mut split = match merged.filter(|(coarse, _)| (coarse.len() as f64) < STALLED * self.len() as f64)
        {
            Some((coarse, groups)) => {
                let Split { sides, totals } = coarse.split(trial_size, random);
                Split { sides: groups.iter().map(|&group| sides[group as usize]).collect(), totals }
            }
            None => self.grown(random),
        };
        self.improve(&mut split);
        split
    }

    /// Each node's partner, or itself: the free neighbour that it is most strongly joined to, for its size.
    fn partners(&self, random: &mut Random) -> Vec<u32> {
        let heaviest = (HEAVIEST * f64::from(self.sizes.iter().sum::<u32>())).ceil() as u32;
        let (mut partners, mut order) = (vec![NONE; self.len()], Vec::from_iter(0..self.len()));
        order.chunks_mut(RUN).for_each(|run| run.shuffle(random));
        for node in order {
            if partners[node] != NONE {
                continue;
            }
            let (mut best, mut strongest) = (node, 0.0);
            for (&other, &strength) in self.rows.get(node).iter().zip(&self.strengths[self.rows.range(node)])
            {
                let (other, size) = (other as usize, self.sizes[other as usize]);
                let pull = (strength as f32).powi(2) / size as f32;
                if pull > strongest && partners[other] == NONE && size + self.sizes[node] <= heaviest {
                    (best, strongest) = (other, pull);
                }
            }
            (partners[node], partners[best]) = (best as u32, node as u32);
        }
        partners
    }

    /// The next level, and the node there of each one here.
    fn merged(&self, random: &mut Random) -> (Self, Vec<u32>) {
        let partners = self.partners(random);
        let leaders: Vec<usize> = (0..self.len()).filter(|&node| partners[node] as usize >= node).collect();
        let mut groups = vec![0; self.len()];
        for (&leader, group) in leaders.iter().zip(0..) {
            (groups[leader], groups[partners[leader] as usize]) = (group, group);
        }
        let (mut starts, mut sizes) = (vec![0], vec![0; leaders.len()]);
        let [mut items, mut strengths] = [(); 2].map(|()| Vec::<u32>::with_capacity(self.strengths.len()));
        // Where each group was last listed, counted from 1.
        let mut listed = vec![0; leaders.len()];
        for (group, &leader) in leaders.iter().enumerate() {
            let (start, partner) = (items.len() as u32, partners[leader] as usize);
            for node in [leader, partner].into_iter().take(1 + usize::from(partner != leader)) {
                sizes[group] += self.sizes[node];
                for (&other, &strength) in
                    self.rows.get(node).iter().zip(&self.strengths[self.rows.range(node)])
                {
                    let other = groups[other as usize] as usize;
                    if listed[other] > start {
                        strengths[listed[other] as usize - 1] += strength;
                    } else if other != group {
                        items.push(other as u32);
                        strengths.push(strength);
                        listed[other] = items.len() as u32;
                    }
                }
            }
            starts.push(items.len() as u32);
        }
        (Self { rows: Buckets { starts, items }, strengths, sizes }, groups)
    }

    /// A near side that is grown breadth-first from a random node, with its rim as the cut.
    fn grown(&self, random: &mut Random) -> Split {
        let mut split = Split { sides: vec![Side::Far; self.len()], totals: [0, self.sizes.iter().sum(), 0] };
        let mut seeds = (0..self.len()).cycle().skip(random.random_range(0..self.len()));
        let (mut rim, mut head) = (Vec::new(), 0);
        while split.totals[Side::Near as usize] < split.totals[Side::Far as usize] {
            if head == rim.len() {
                rim.extend(seeds.find(|&seed| split.sides[seed] == Side::Far));
            }
            split.put(rim[head], Side::Near, self);
            for other in self.neighbours(rim[head]) {
                if split.sides[other] == Side::Far {
                    split.put(other, Side::Cut, self);
                    rim.push(other);
                }
            }
            head += 1;
        }
        split
    }

    fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.rows.get(node).iter().map(|&other| other as usize)
    }

    /// Pushes the cut each way in turn, until neither gains.
    fn improve(&self, split: &mut Split) {
        let mut ways = [Side::Near, Side::Far];
        ways.sort_by_key(|&side| split.totals[side as usize]);
        let (mut gains, mut failures) = (vec![0; self.len()], 0);
        for _ in 0..MOST_PASSES {
            failures = if self.push(split, ways, &mut gains) { 0 } else { failures + 1 };
            if failures == ways.len() {
                return;
            }
            ways.reverse();
        }
    }

    /// Moves nodes of the cut to the side `to`, best first. Their neighbours on the side `from` take their
    /// places. Keeps the best split that it passes, and says whether that is a new one.
    fn push(&self, split: &mut Split, [to, from]: [Side; 2], gains: &mut [i32]) -> bool {
        let largest = (LARGEST_SIDE * f64::from(split.totals.iter().sum::<u32>())) as u32;
        let gain = |node: usize, sides: &[Side]| {
            let pulled =
                self.neighbours(node).map(|other| u32::from(sides[other] == from) * self.sizes[other]);
            self.sizes[node] as i32 - pulled.sum::<u32>() as i32
        };
        // A gain only rises, so a node's latest entry comes out first. Of equal gains the latest does.
        let (mut queue, mut clock) = (Vec::new(), 0u32);
        for node in (0..self.len()).filter(|&node| split.sides[node] == Side::Cut) {
            gains[node] = gain(node, &split.sides);
            queue.push((gains[node], clock, node as u32));
        }
        let fruitless_limit = FRUITLESS_MOVES.min(queue.len());
        let (mut queue, mut undo) = (BinaryHeap::from(queue), Vec::new());
        let (start, mut best, mut fruitless) = (split.cost(), split.cost(), 0);
        while let Some((_, _, node)) = queue.pop().filter(|_| fruitless <= fruitless_limit) {
            let node = node as usize;
            if split.sides[node] != Side::Cut || split.totals[to as usize] + self.sizes[node] > largest {
                continue;
            }
            undo.push((node, split.put(node, to, self)));
            for pulled in self.neighbours(node) {
                if split.sides[pulled] != from {
                    continue;
                }
                undo.push((pulled, split.put(pulled, Side::Cut, self)));
                clock += 1;
                gains[pulled] = gain(pulled, &split.sides);
                queue.push((gains[pulled], clock, pulled as u32));
                for relieved in self.neighbours(pulled).filter(|&other| split.sides[other] == Side::Cut) {
                    gains[relieved] += self.sizes[pulled] as i32;
                    queue.push((gains[relieved], clock, relieved as u32));
                }
            }
            fruitless += 1;
            if split.cost() < best {
                (best, fruitless) = (split.cost(), 0);
                undo.clear();
            }
        }
        undo.into_iter().rev().for_each(|(node, side)| _ = split.put(node, side, self));
        best < start
    }
}

impl Split {
    /// The size of the cut, and then the imbalance.
    fn cost(&self) -> (u32, u32) {
        let [near, far, cut] = self.totals;
        (cut, near.abs_diff(far))
    }

    /// Moves `node` to `side`, and returns where it was.
    fn put(&mut self, node: usize, side: Side, level: &Level) -> Side {
        let old = std::mem::replace(&mut self.sides[node], side);
        self.totals[old as usize] -= level.sizes[node];
        self.totals[side as usize] += level.sizes[node];
        old
    }
}
