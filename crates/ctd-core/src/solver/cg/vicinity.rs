//! A head start for one pair: most of its energy is spent within a few thousand nodes of its ends.
//!
//! For any y, with r = b − Ly:  bᵀGb = (2bᵀy − yᵀLy) + rᵀGr.  Here y is zero outside those nodes, and
//! is found in the cache. In three dimensions or more, rᵀGr is then a few percent of the whole, which
//! spares the solver its first iterations over all of memory.

use std::ops::Range;

use super::operator::Operator;
use super::reduction::Injection;
use crate::graph::Buckets;
use crate::solver::network::extremes;
use crate::support::simd::prefetch;

/// A vicinity has one link for this many of the network's. It then takes about a twentieth of a solve.
const SHARE: usize = 128;

/// A node with more than this share of the links allowed stays at zero, as a hub nearly does anyway.
const HUB_SHARE: usize = 16;

/// The search goes at most this many edges out, and so many more steps follow once it is reached.
const MOST_LEVELS: usize = 24;
const EXTRA_STEPS: usize = 6;

/// The widest ratio of weights in a vicinity. Beyond it y may spend energy on edges so weak that the
/// solver leaves them out, and so never wins it back.
const WEIGHT_RANGE: f64 = 1e8;

/// How far down its queue the search fetches rows ahead.
const LOOKAHEAD: usize = 8;

const UNSEEN: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Link {
    node: u32,
    weight: f64,
}

/// The operator by rows: the core's nodes, and then the stars as plain nodes.
pub(super) struct Rows<'a> {
    operator: &'a Operator<f64>,
    links: Buckets<Link>,
    core_size: usize,
}

impl<'a> Rows<'a> {
    pub const BYTES_PER_EDGE: usize = 2 * size_of::<Link>();

    pub fn new(operator: &'a Operator<f64>, core_size: usize) -> Self {
        let stars = &operator.stars;
        let spokes = |star: usize| {
            let centre = (core_size + star) as u32;
            stars.column(star).map(move |(leaf, share)| ([centre, leaf as u32], share * stars.pivots[star]))
        };
        let both = |([a, b], weight): ([u32; 2], f64)| {
            [(a, Link { node: b, weight }), (b, Link { node: a, weight })]
        };
        let count = operator.ends.len();
        let links = Buckets::of_ranges(core_size + stars.len(), count, |range| {
            let edges = operator.ends[range.clone()]
                .iter()
                .copied()
                .zip(operator.weights[range.clone()].iter().copied());
            // The spokes come last, however the edges are cut.
            edges.chain((0..if range.end == count { stars.len() } else { 0 }).flat_map(spokes)).flat_map(both)
        });
        Self { operator, links, core_size }
    }
}

/// The nodes around one pair, numbered breadth-first. Those without links are held at zero.
pub(super) struct Vicinity<'a> {
    rows: &'a Rows<'a>,
    /// The number here of each of the network's nodes, and the reverse.
    numbers: Vec<u32>,
    nodes: Vec<u32>,
    /// The rows of the nodes that the search has passed, and where each of its levels ends.
    links: Buckets<Link>,
    level_ends: Vec<usize>,
}

impl<'a> Vicinity<'a> {
    pub fn new(rows: &'a Rows<'a>) -> Self {
        let numbers = vec![UNSEEN; rows.links.starts.len() - 1];
        Self { rows, numbers, nodes: Vec::new(), links: Buckets::default(), level_ends: Vec::new() }
    }

    /// Currents of the same energy in all, more of which is known.
    pub fn advance(&mut self, injection: &Injection) -> Injection {
        self.search(injection);
        let advanced = self.solve(injection);
        self.nodes.iter().for_each(|&node| self.numbers[node as usize] = UNSEEN);
        advanced.unwrap_or_else(|| injection.clone())
    }

    fn solve(&mut self, injection: &Injection) -> Option<Injection> {
        let (least, most) = extremes(self.links.items.iter().map(|link| link.weight));
        if most > least * WEIGHT_RANGE {
            return None;
        }
        let mut currents = vec![0.0; self.nodes.len()];
        injection.currents.iter().zip(&mut currents).for_each(|(&(_, amount), own)| *own = amount);
        let potentials = self.relax(&currents);
        let gain = self.subtract_flows(&potentials, &mut currents);
        let mut advanced = self.restrict(currents);
        advanced.known += injection.known + gain;
        (gain > 0.0 && advanced.known.is_finite()).then_some(advanced)
    }

    fn number(&mut self, node: u32) -> u32 {
        let number = &mut self.numbers[node as usize];
        if *number == UNSEEN {
            *number = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        *number
    }

    fn passed(&self) -> Range<usize> {
        0..self.links.starts.len() - 1
    }

    fn search(&mut self, injection: &Injection) {
        let (all, ground) = (&self.rows.links, self.rows.core_size as u32 - 1);
        let allowed = all.items.len() / SHARE;
        self.nodes.clear();
        self.level_ends.clear();
        self.links.items.clear();
        self.links.starts.splice(.., [0]);
        injection.currents.iter().for_each(|&(node, _)| _ = self.number(node));
        while self.level_ends.len() < MOST_LEVELS && self.links.items.len() < allowed {
            for own in self.passed().end..self.nodes.len() {
                if let Some(&far) = self.nodes.get(own + 2 * LOOKAHEAD) {
                    prefetch(&all.starts, far as usize);
                    let coming = all.range(self.nodes[own + LOOKAHEAD] as usize);
                    [coming.start, coming.end].into_iter().for_each(|link| prefetch(&all.items, link));
                }
                let row = all.get(self.nodes[own] as usize);
                if self.nodes[own] != ground && row.len() <= allowed / HUB_SHARE {
                    for &Link { node, weight } in row {
                        let node = self.number(node);
                        self.links.items.push(Link { node, weight });
                    }
                }
                self.links.starts.push(self.links.items.len() as u32);
                if self.links.items.len() >= allowed {
                    break;
                }
            }
            self.level_ends.push(self.passed().end);
        }
    }

    /// Potentials by conjugate gradients with the degrees for a preconditioner. Each step reaches one more level.
    fn relax(&self, currents: &[f64]) -> Vec<f64> {
        let degree = |node| self.links.get(node).iter().map(|link| link.weight).sum();
        let degrees: Vec<f64> = self.passed().map(degree).collect();
        let inverses: Vec<f64> = degrees.iter().map(|&d| if d > 0.0 { d.recip() } else { 0.0 }).collect();
        let [mut x, mut p, mut q] = [(); 3].map(|()| vec![0.0; currents.len()]);
        let (mut r, mut last_rho) = (currents.to_vec(), f64::INFINITY);
        let reach = |step: usize| 0..self.level_ends.get(step).copied().unwrap_or(degrees.len());
        for step in 0..self.level_ends.len() + EXTRA_STEPS {
            let rho: f64 = reach(step).map(|i| r[i] * r[i] * inverses[i]).sum();
            let (beta, mut curvature) = (rho / std::mem::replace(&mut last_rho, rho), 0.0);
            reach(step).for_each(|i| p[i] = r[i] * inverses[i] + beta * p[i]);
            for i in reach(step + 1) {
                let pull: f64 =
                    self.links.get(i).iter().map(|link| link.weight * p[link.node as usize]).sum();
                q[i] = degrees[i] * p[i] - pull;
                curvature += p[i] * q[i];
            }
            let alpha = rho / curvature;
            if !(0.0..f64::INFINITY).contains(&alpha) {
                break;
            }
            reach(step + 1).for_each(|i| (x[i], r[i]) = (x[i] + alpha * p[i], r[i] - alpha * q[i]));
        }
        x
    }

    /// b ← b − Ly, from differences along the edges. Returns 2bᵀy − yᵀLy, summed from the far nodes inwards.
    fn subtract_flows(&self, y: &[f64], b: &mut [f64]) -> f64 {
        let is_held = |node: usize| node >= self.passed().end || self.links.range(node).is_empty();
        let mut gain = 0.0;
        for own in self.passed().rev() {
            gain += 2.0 * b[own] * y[own];
            for &Link { node, weight } in self.links.get(own) {
                let (other, drop) = (node as usize, y[own] - y[node as usize]);
                // An edge between two free nodes is met from both.
                let held = f64::from(is_held(other));
                b[own] -= weight * drop;
                b[other] += held * weight * drop;
                gain -= (0.5 + 0.5 * held) * weight * drop * drop;
            }
        }
        gain
    }

    /// Passes the stars' currents on to the core.
    fn restrict(&mut self, mut currents: Vec<f64>) -> Injection {
        let (stars, core_size, mut known) = (&self.rows.operator.stars, self.rows.core_size, 0.0);
        for own in (0..currents.len()).rev() {
            let Some(star) = (self.nodes[own] as usize).checked_sub(core_size) else { continue };
            let current = currents[own];
            known += current * current / stars.pivots[star];
            for (leaf, share) in stars.column(star) {
                let leaf = self.number(leaf as u32) as usize;
                currents.resize(self.nodes.len(), 0.0);
                currents[leaf] += share * current;
            }
        }
        let in_core = |&(node, _): &(u32, f64)| (node as usize) < core_size - 1;
        Injection { currents: self.nodes.iter().copied().zip(currents).filter(in_core).collect(), known }
    }
}
