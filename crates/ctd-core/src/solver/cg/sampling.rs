//! Approximate Cholesky (Kyng and Sachdeva; Gao, Kyng and Spielman).
//!
//! Eliminating a node would join its neighbours in a clique. A random tree with the same expectation
//! stands in for it, so the graph never gains edges and nothing is subtracted.
//!
//! Nodes go in phases, lowest degrees first. Within a phase the order is fixed, so an edge is stored
//! once, at the end that goes first.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::graph::Buckets;
use crate::solver::columns::Eliminations;
use crate::solver::network::{Edge, renumber};
use crate::solver::{invert, permuted};
use crate::support::simd::{Real, prefetch};
use crate::{Error, Monitor, Result};

/// A phase eliminates one node in this many. Smaller phases track the degrees better but take longer.
const PHASE_DIVISOR: usize = 3;

/// A phase shuffles nodes only within runs of this many, so that it sweeps memory once.
const TILE: usize = 2048;

/// 2⁶⁴ over the golden ratio.
const GOLDEN_TURN: u64 = 0x9e37_79b9_7f4a_7c15;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Neighbour {
    node: u32,
    /// How many edges lead to it.
    edges: u32,
    weight: f64,
}

/// Collects one node's edges and replaces them by a random tree.
pub(super) struct Sampler {
    /// The most samples drawn for one neighbour.
    copies: u32,
    random: Xoshiro256PlusPlus,
    /// Each node's place in `star`, if it is there.
    slots: Vec<u32>,
    star: Vec<Neighbour>,
    /// The weight of the neighbours before each, and of all.
    before: Vec<f64>,
    tree: Vec<Edge>,
    /// Storage that each phase reuses.
    links: Vec<(u32, u32, f64)>,
}

impl Sampler {
    pub fn new(nodes: usize, copies: u32, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            copies,
            random,
            slots: vec![NONE; nodes],
            star: Vec::new(),
            before: Vec::new(),
            tree: Vec::new(),
            links: Vec::new(),
        }
    }

    /// Adds an edge of the node, which counts as `edges` parallel ones.
    #[inline]
    pub fn add(&mut self, node: u32, weight: f64, edges: u32) {
        let slot = &mut self.slots[node as usize];
        match self.star.get_mut(*slot as usize) {
            Some(known) => (known.weight, known.edges) = (known.weight + weight, known.edges + edges),
            None => {
                *slot = self.star.len() as u32;
                self.star.push(Neighbour { node, edges, weight });
            }
        }
    }

    /// Appends the node's column, with parents renamed by `name`, and emits the tree's edges.
    #[inline]
    pub fn eliminate<T: Real>(
        &mut self,
        columns: &mut Eliminations<T>,
        name: impl Fn(u32) -> u32,
        emit: impl FnMut(Edge),
    ) {
        self.star.sort_unstable_by_key(|neighbour| !neighbour.weight.to_bits());
        columns.push(self.star.iter().map(|neighbour| (name(neighbour.node), neighbour.weight)));
        self.before.clear();
        let mut total = 0.0;
        for neighbour in &self.star {
            self.slots[neighbour.node as usize] = NONE;
            self.before.push(total);
            total += neighbour.weight;
        }
        // Each neighbour is joined to a heavier one, drawn by weight. The draws turn by the golden ratio
        // from a random start: each is uniform, and together they are more even than independent ones.
        let mut turn: u64 = self.random.random();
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
        self.tree.drain(..).for_each(emit);
        self.star.clear();
    }

    /// Factors a connected graph whose last node is the ground.
    ///
    /// Returns the elimination order, which is the given one unless `reorder`, and the columns in it.
    pub fn factor<T: Real>(
        mut self,
        nodes: usize,
        mut edges: Vec<Edge>,
        reorder: bool,
        monitor: &Monitor,
    ) -> Result<(Vec<u32>, Eliminations<T>)> {
        let (mut order, mut columns) = (Vec::with_capacity(nodes), Eliminations::new());
        let mut names: Vec<u32> = (0..nodes as u32).collect();
        while names.len() > 1 {
            monitor.check()?;
            let leaving = (names.len() / PHASE_DIVISOR).max(1);
            if reorder {
                let phase = self.lowest_degrees_first(names.len(), leaving, &edges);
                renumber(&mut edges, &invert(&phase));
                names = permuted(&names, &phase);
            }
            self.eliminate_first(leaving as u32, &mut edges, &names, &mut columns);
            order.extend(names.drain(..leaving));
            if u32::try_from(columns.parents.len()).is_err() {
                let count = columns.parents.len() as u64;
                return Err(Error::TooMany {
                    what: "entries in the preconditioner",
                    count,
                    limit: u32::MAX.into(),
                });
            }
        }
        order.extend(names);
        columns.push(std::iter::empty());
        columns.renumber(&invert(&order));
        Ok((order, columns))
    }

    /// An order that starts with `leaving` nodes of lowest degree and keeps the rest as they are.
    fn lowest_degrees_first(&mut self, nodes: usize, leaving: usize, edges: &[Edge]) -> Vec<u32> {
        let mut keys: Vec<u64> = (0..nodes).map(|_| self.random.random::<u32>().into()).collect();
        for edge in edges {
            edge.ends.iter().for_each(|&end| keys[end as usize] += 1 << 32);
        }
        keys[nodes - 1] = u64::MAX;
        let mut ranked: Vec<(u64, u32)> = keys.iter().copied().zip(0..).collect();
        let (_, &mut cut, _) = ranked.select_nth_unstable(leaving);
        let (mut first, rest): (Vec<u32>, Vec<u32>) =
            (0..nodes as u32).partition(|&u| (keys[u as usize], u) < cut);
        first.chunks_mut(TILE).for_each(|tile| tile.sort_unstable_by_key(|&u| keys[u as usize]));
        first.extend(rest);
        first
    }

    /// Eliminates nodes `0..leaving`, and numbers the ends of the remaining edges from 0 again.
    fn eliminate_first<T: Real>(
        &mut self,
        leaving: u32,
        edges: &mut Vec<Edge>,
        names: &[u32],
        columns: &mut Eliminations<T>,
    ) {
        let stored = Buckets::new(leaving as usize, || {
            let sorted = edges.iter().map(|&Edge { ends: [a, b], weight }| (a.min(b), (a.max(b), weight)));
            sorted.filter(|&(first, _)| first < leaving)
        });
        edges.retain_mut(|edge| {
            let stays = edge.ends[0].min(edge.ends[1]) >= leaving;
            edge.ends = edge.ends.map(|end| end.wrapping_sub(leaving));
            stays
        });
        // Edges sampled during the phase: a linked list of (other end, next, weight) for each node.
        let mut heads = vec![NONE; leaving as usize];
        let mut links = std::mem::take(&mut self.links);
        links.clear();
        for node in 0..leaving as usize {
            if let Some(&coming) = heads.get(node + 1) {
                prefetch(&links, coming as usize);
            }
            stored.get(node).iter().for_each(|&(other, weight)| self.add(other, weight, 1));
            let mut link = heads[node];
            while let Some(&(other, next, weight)) = links.get(link as usize) {
                self.add(other, weight, 1);
                link = next;
            }
            let keep = |Edge { ends: [a, b], weight }| match heads.get_mut(a.min(b) as usize) {
                Some(head) => links.push((a.max(b), std::mem::replace(head, links.len() as u32), weight)),
                None => edges.push(Edge { ends: [a - leaving, b - leaving], weight }),
            };
            self.eliminate(columns, |parent| names[parent as usize], keep);
        }
        self.links = links;
    }
}
