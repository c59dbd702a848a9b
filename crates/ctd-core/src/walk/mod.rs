//! Seeded random walks, at constant time a step.
//!
//! A walk depends only on the seed and its number. Many advance together, on all threads and
//! interleaved on each, so that their cache misses overlap. Memory does not grow with their number
//! or length.

mod alias;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use crate::graph::Adjacency;
use crate::measures::stationary;
use crate::support::memory::Budget;
use crate::{Error, Graph, Monitor, Node, Result};
use alias::Slot;

/// The most visits handed to a sink at once.
pub const BATCH: usize = 1 << 16;

/// The most visits that a round of walks holds while they wait their turn, and the bytes of each as its list grows.
const HELD: u64 = 1 << 24;
const HELD_BYTES: u64 = 2 * size_of::<Node>() as u64;

/// The most walks in a round, which is enough to make its overhead negligible.
const MAX_ROUND: usize = 1 << 13;

/// The room that a walk of unknown length gets, in mean lengths. Hitting times have exponential
/// tails, so about e⁻⁴ of the steps are left to be taken one walk at a time.
const HEADROOM: u64 = 4;

/// Walks interleaved on one thread: about as many cache misses as a core keeps in flight.
const LANES: usize = 16;

/// Which walks to take. Each ends after `steps` or at `until`, whichever comes first; one is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walks<'a> {
    /// The nodes that walks start at, each drawn by its stationary chance. From one without edges, that is the whole walk.
    pub start: &'a [Node],
    /// The most steps that a walk takes.
    pub steps: Option<u64>,
    /// A walk ends when it is first at one of these nodes, which ascend. That may be at step 0.
    pub until: Option<&'a [Node]>,
    /// The number of walks.
    pub count: u64,
    /// The same seed gives the same walks.
    pub seed: u64,
}

/// Where a walk is after some steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// The walk's number, from 0.
    pub walk: u64,
    /// The steps taken so far.
    pub step: u64,
    /// The node reached.
    pub node: Node,
}

/// A graph prepared for walks that step from u to v, or along a loop, with probability w_uv / d_u.
#[derive(Clone, Debug)]
pub struct Walker {
    graph: Graph,
    stepper: Stepper,
}

/// Rows of weights, of edges or of arcs, prepared for walks.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Stepper {
    adjacency: Adjacency,
    slots: crate::Array<Slot>,
}

/// A walk under way.
struct Trail {
    random: Random,
    at: Node,
    steps_left: u64,
    /// The nodes visited and not yet handed over.
    held: Vec<Node>,
}

impl Walker {
    /// Prepares `graph`, in linear time and 32 bytes an edge beside its adjacency.
    pub fn new(graph: &Graph) -> Self {
        Self { graph: graph.clone(), stepper: Stepper::new(graph.adjacency(), graph.degrees()) }
    }

    /// Takes `walks`, and hands their visits to `sink` by walk and then by step, at most [`BATCH`] at once.
    ///
    /// Without `steps`, a target in another component is an error. An error from `sink` ends the walks.
    pub fn walk<E: From<Error>>(
        &self,
        walks: &Walks<'_>,
        memory: &Budget,
        monitor: &Monitor,
        sink: impl FnMut(&[Visit]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Walks { start, steps, until, .. } = *walks;
        let (targets, components) = (until.unwrap_or_default(), self.graph.components());
        self.graph.check_nodes(start).and(self.graph.check_nodes(targets)).and(walks.validate())?;
        if steps.is_none() {
            let reached: HashSet<usize> = targets.iter().map(|&target| components.of(target)).collect();
            if let Some(&from) = start.iter().find(|&&node| !reached.contains(&components.of(node))) {
                return Err(Error::Unreachable { from, to: targets[0] }.into());
            }
        }
        if start.iter().all(|&node| self.graph.degrees()[node as usize] == 0.0 && !has_arrived(node, until)) {
            monitor.note("the start has no edges, so each walk ends at step 0")?;
        }
        let chances = start.iter().map(|&node| stationary(&self.graph, node)).collect();
        self.stepper.walk(walks, chances, memory, monitor, sink)
    }
}

impl Walks<'_> {
    /// Fails unless they have a start and an end.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        let is_bad = |targets: &[Node]| targets.is_empty() || !targets.is_sorted();
        if self.start.is_empty() || self.until.is_some_and(is_bad) {
            Err(Error::Invalid("a walk's sets must have members, and its targets must ascend".into()))
        } else if self.steps.is_none() && self.until.is_none() {
            Err(Error::Invalid("a walk needs a number of steps or a target".into()))
        } else {
            Ok(())
        }
    }
}

impl Stepper {
    /// `degrees` has the sum of each row.
    pub fn new(adjacency: &Adjacency, degrees: &[f64]) -> Self {
        Self { adjacency: adjacency.clone(), slots: alias::slots(adjacency, degrees).into() }
    }

    /// Takes valid `walks`, whose starts have these `chances`. An empty row that a step leads to must be a target.
    pub fn walk<E: From<Error>>(
        &self,
        walks: &Walks<'_>,
        chances: Vec<f64>,
        memory: &Budget,
        monitor: &Monitor,
        mut sink: impl FnMut(&[Visit]) -> Result<(), E>,
    ) -> Result<(), E> {
        monitor.start("walking", walks.count as usize, 0.0)?;
        let steps = walks.steps.unwrap_or(u64::MAX);
        let held = HELD.min(memory.spare() / HELD_BYTES / 2).max(BATCH as u64);
        let seed = Random::seed_from_u64(walks.seed).next_u64();
        let (starts, mut batch) = (Starts::new(walks.start, chances), Vec::with_capacity(BATCH));
        let (mut walk, mut round) = (0, LANES * rayon::current_num_threads());
        while walk < walks.count {
            let numbers = (walk..walks.count).take(round);
            let start = |walk: u64| {
                let mut random = Random::seed_from_u64(seed ^ walk);
                let at = starts.draw(&mut random);
                let is_over = has_arrived(at, walks.until) || self.adjacency.range(at).is_empty();
                Trail { random, at, steps_left: if is_over { 0 } else { steps }, held: vec![at] }
            };
            let mut trails: Vec<_> = numbers.map(start).collect();
            let (taken, mut visits) = (trails.len(), 0);
            self.extend_all(&mut trails, walks.until, held as usize);
            for mut trail in trails {
                let mut step = 0;
                while !trail.held.is_empty() {
                    for node in trail.held.drain(..) {
                        batch.push(Visit { walk, step, node });
                        step += 1;
                        if batch.len() == BATCH {
                            monitor.check()?;
                            sink(&batch)?;
                            batch.clear();
                        }
                    }
                    self.extend(std::slice::from_mut(&mut trail), walks.until, BATCH);
                }
                visits += step;
                walk += 1;
            }
            monitor.advance(taken)?;
            let room = (HEADROOM * visits / taken as u64).min(steps.saturating_add(1));
            round = ((held / room) as usize).clamp(1, MAX_ROUND);
        }
        if batch.is_empty() { Ok(()) } else { sink(&batch) }
    }

    /// Advances all `trails` in parallel, each until it ends or fills its share of `held` visits.
    fn extend_all(&self, trails: &mut [Trail], until: Option<&[Node]>, held: usize) {
        let room = held.div_ceil(trails.len());
        let lanes = trails.len().div_ceil(rayon::current_num_threads()).min(LANES);
        trails.par_chunks_mut(lanes).for_each(|trails| self.extend(trails, until, room));
    }

    /// Advances up to [`LANES`] `trails` in step, each until it ends or has taken `room` more steps.
    fn extend(&self, trails: &mut [Trail], until: Option<&[Node]>, room: usize) {
        let adjacency = &self.adjacency;
        let mut live: Vec<&mut Trail> = trails.iter_mut().filter(|trail| trail.steps_left > 0).collect();
        let (mut slots, mut drawn) = ([0; LANES], [Slot::default(); LANES]);
        for _ in 0..room {
            if live.is_empty() {
                break;
            }
            slots.iter_mut().zip(&mut live).for_each(|(slot, trail)| *slot = trail.draw_slot(adjacency));
            // The loads have a loop of their own, short enough that all are in flight together.
            drawn.iter_mut().zip(&slots[..live.len()]).for_each(|(drawn, &slot)| *drawn = self.slots[slot]);
            drawn.iter().zip(&mut live).for_each(|(slot, trail)| trail.step(slot, until));
            live.retain(|trail| trail.steps_left > 0);
        }
    }
}

#[inline(always)]
fn has_arrived(node: Node, until: Option<&[Node]>) -> bool {
    until.is_some_and(|targets| targets.binary_search(&node).is_ok())
}

/// The nodes that walks start at, with the running sum of their chances.
struct Starts<'a> {
    nodes: &'a [Node],
    sums: Vec<f64>,
}

impl<'a> Starts<'a> {
    fn new(nodes: &'a [Node], chances: Vec<f64>) -> Self {
        let mut sums = chances;
        (1..sums.len()).for_each(|i| sums[i] += sums[i - 1]);
        Self { nodes, sums }
    }

    fn draw(&self, random: &mut Random) -> Node {
        let last = self.nodes.len() - 1;
        let drawn = if last == 0 { 0.0 } else { random.random::<f64>() * self.sums[last] };
        self.nodes[self.sums[..last].partition_point(|&sum| sum <= drawn)]
    }
}

impl Trail {
    #[inline(always)]
    fn draw_slot(&mut self, adjacency: &Adjacency) -> usize {
        self.random.random_range(adjacency.range(self.at))
    }

    #[inline(always)]
    fn step(&mut self, slot: &Slot, until: Option<&[Node]>) {
        self.at = slot.pick(self.random.next_u64());
        self.held.push(self.at);
        self.steps_left = if has_arrived(self.at, until) { 0 } else { self.steps_left - 1 };
    }
}
