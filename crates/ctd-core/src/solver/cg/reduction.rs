//! Everything that is eliminated exactly, and the way from all nodes to the *core* and back.
//!
//! Positions run over the peeled nodes, then the stars, then the core, which ends with the ground.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::locality;
use super::operator::Operator;
use super::phases::{Factored, Recipe};
use super::sampling::{Neighbour, Sampler};
use crate::graph::Buckets;
use crate::solver::columns::Eliminations;
use crate::solver::network::{Edge, edge_counts, renumber};
use crate::solver::peel::Peeled;
use crate::solver::signs::Signs;
use crate::solver::{Ends, invert, permuted};
use crate::support::parallel::{GRAIN, mapped, retain, spans};
use crate::support::simd::Lanes;
use crate::{Monitor, Result};

/// A node is no star if it has this many times the mean degree: its sampled clique would be poor.
const STAR_DEGREE: f64 = 1.5;

/// A node leaves being a star to a neighbour whose degree is lower by this factor.
const DEFERENCE: f64 = 1.6;

/// What is left of two unit currents that cancel. Dropping a current c changes a resistance by at
/// most the share 2c of it, whereas keeping noise before a very weak edge could swamp it.
pub(super) const CURRENT_NOISE: f64 = 64.0 * f64::EPSILON;

/// The branch of the seed's signs that the preconditioner takes. Sketches take the first.
const PRECONDITIONING: u64 = u64::MAX;

pub(super) struct Reduction {
    pub peeled: Eliminations<f64>,
    /// The Laplacian on the core; its positions count from the core's start.
    pub operator: Operator<f64>,
    pub core_start: usize,
    pub core_size: usize,
}

/// A pair's current where it enters the core, and the energy that it spent before.
#[derive(Clone)]
pub(super) struct Injection {
    pub currents: Vec<(u32, f64)>,
    pub known: f64,
}

/// Some of the network's nodes, and the edges among them by their places in that list.
struct Core {
    nodes: Vec<u32>,
    edges: Vec<Edge>,
}

impl Core {
    /// Puts the nodes in this `order`, and returns the new place for each old one.
    fn reorder(&mut self, order: &[u32]) -> Vec<u32> {
        let places = invert(order);
        self.nodes = permuted(&self.nodes, order);
        renumber(&mut self.edges, &places);
        places
    }

    /// Takes out the stars, and returns their nodes and spokes. The ground moves from first to last.
    fn take_stars(&mut self) -> (Vec<u32>, Buckets<(u32, f64)>) {
        let is_star = choose_stars(self.nodes.len(), &self.edges);
        let (stars, mut others): (Vec<u32>, Vec<u32>) =
            (0..self.nodes.len() as u32).partition(|&u| is_star[u as usize]);
        others.rotate_left(1);
        let size = others.len() as u32;
        self.reorder(&[others, stars].concat());
        let stars = self.nodes.split_off(size as usize);
        let spoke =
            |&Edge { ends: [a, b], weight }: &Edge| Some((a.max(b).checked_sub(size)?, (a.min(b), weight)));
        let spokes = Buckets::of(stars.len(), &self.edges, spoke);
        retain(&mut self.edges, |&mut Edge { ends: [a, b], .. }| a.max(b) < size);
        (stars, spokes)
    }
}

impl Reduction {
    /// Returns the reduction and an approximate factor of its core, whose order has the network's node at each position.
    ///
    /// The network is connected, and so its ground is the first of `peeled.rest`. With
    /// `many_solves`, a third more time here makes each solve a fifth quicker.
    pub fn new(
        peeled: Peeled,
        many_solves: bool,
        seed: u64,
        monitor: &Monitor,
    ) -> Result<(Self, Factored<f32>)> {
        let Peeled { mut order, columns: mut peeled, rest, edges } = peeled;
        let mut core = Core { nodes: rest, edges };
        if many_solves {
            core.reorder(&locality::clusters(core.nodes.len(), &core.edges));
        }
        let (star_nodes, spokes) = core.take_stars();
        let core_size = core.nodes.len();

        let recipe = Recipe { copies: 1, may_reorder: true, signs: Signs(seed).branch(PRECONDITIONING) };
        let (mut stars, trees) =
            sample_stars(star_nodes.len(), recipe, |star| spokes.get(star).iter().copied());
        drop(spokes);
        let mut factor = recipe.factor(core_size, &core.edges, trees, monitor)?;
        if many_solves {
            factor = locality::one_sweep(factor);
        }
        stars.renumber(&core.reorder(&factor.order));

        let (operator, star_order) = Operator::new(core_size, &core.edges, &stars);
        order.extend(permuted(&star_nodes, &star_order));
        let core_start = order.len();
        order.extend(core.nodes);
        peeled.renumber(&invert(&order));
        Ok((Self { peeled, operator, core_start, core_size }, Factored { order, ..factor }))
    }

    /// Another approximate factor in the same order, from two samples of every edge.
    pub fn careful_factor(&self, seed: u64, monitor: &Monitor) -> Result<Eliminations<f64>> {
        let Operator { ends, weights, stars, .. } = &self.operator;
        let halves = ends.iter().zip(weights).map(|(&ends, weight)| Edge { ends, weight: weight / 2.0 });
        let halves: Vec<Edge> = halves.flat_map(|half| [half; 2]).collect();
        let recipe = Recipe { copies: 2, may_reorder: false, signs: Signs(seed).branch(PRECONDITIONING) };
        let spokes = |star: usize| {
            stars
                .range(star)
                .map(move |spoke| (stars.parents[spoke], stars.shares[spoke] * stars.pivots[star]))
        };
        let (_, trees) = sample_stars(stars.len(), recipe, spokes);
        Ok(recipe.factor(self.core_size, &halves, trees, monitor)?.columns)
    }

    /// The columns that hold `position`, its index among them, and where their parents count from.
    #[inline(always)]
    pub fn locate(&self, position: usize) -> (&Eliminations<f64>, usize, usize) {
        match position.checked_sub(self.peeled.len()) {
            None => (&self.peeled, position, 0),
            Some(star) => (&self.operator.stars, star, self.core_start),
        }
    }

    /// Follows a unit current between two nodes to the core.
    pub fn inject(&self, [u, v]: Ends) -> Injection {
        let mut pending = BTreeMap::from([(u.index(), 1.0)]);
        *pending.entry(v.index()).or_insert(0.0) -= 1.0;
        let mut injection = Injection { currents: Vec::new(), known: 0.0 };
        while let Some((position, current)) = pending.pop_first() {
            if f64::abs(current) < CURRENT_NOISE || position + 1 == self.core_start + self.core_size {
                continue;
            }
            if position >= self.core_start {
                injection.currents.push(((position - self.core_start) as u32, current));
                continue;
            }
            let (columns, column, offset) = self.locate(position);
            injection.known += current * current / columns.pivots[column];
            for (parent, share) in columns.column(column) {
                *pending.entry(offset + parent).or_insert(0.0) += share * current;
            }
        }
        injection
    }

    /// Passes all currents on to the core, and returns the energy spent on the way.
    #[inline(always)]
    pub fn restrict<const N: usize>(&self, currents: &mut [Lanes<f64, N>]) -> Lanes<f64, N> {
        let mut known = Lanes::zero();
        for position in 0..self.core_start {
            let (columns, column, offset) = self.locate(position);
            let current = currents[position];
            for (parent, share) in columns.column(column) {
                currents[offset + parent] += current * share;
            }
            currents[position] = current * columns.pivots[column].recip();
            known += current * currents[position];
        }
        known
    }

    /// Completes what [`restrict`](Self::restrict) left to potentials, once the core holds its own.
    #[inline(always)]
    pub fn extend<const N: usize>(&self, potentials: &mut [Lanes<f64, N>]) {
        for position in (0..self.core_start).rev() {
            let (columns, column, offset) = self.locate(position);
            let mean = columns.mean(column, &potentials[offset..]);
            potentials[position] += mean;
        }
    }
}

/// The columns of `count` stars, given the `spokes` of each, and the trees that stand in for them.
fn sample_stars<I: ExactSizeIterator<Item = (u32, f64)>>(
    count: usize,
    recipe: Recipe,
    spokes: impl Fn(usize) -> I + Sync,
) -> (Eliminations<f64>, Vec<Vec<Edge>>) {
    const TASK: usize = GRAIN / 8;
    let signs = recipe.signs.branch(u64::MAX);
    let sample = |stars: std::ops::Range<usize>| {
        let (mut sampler, mut columns, mut trees) =
            (Sampler::new(recipe.copies), Eliminations::new(), Vec::new());
        for star in stars {
            let spokes = spokes(star).map(|(node, weight)| Neighbour { node, edges: recipe.copies, weight });
            sampler.eliminate(spokes, signs.bits(star as u64), &mut columns);
            trees.extend_from_slice(&sampler.tree);
        }
        (columns, trees)
    };
    let (tasks, trees): (Vec<Eliminations<f64>>, _) = spans(0..count, TASK).map(sample).unzip();
    let (mut columns, stars) = (Eliminations::new(), Vec::from_iter(0..count));
    columns.append(&stars, |star| (&tasks[star / TASK], star % TASK), |leaf| leaf);
    (columns, trees)
}

/// A greedy set of nodes of low degree, no two adjacent, without node 0.
fn choose_stars(nodes: usize, edges: &[Edge]) -> Vec<bool> {
    let later = Buckets::of(nodes, edges, |&Edge { ends: [a, b], .. }| [(a.min(b), a.max(b))]);
    let degrees = edge_counts(nodes, edges);
    let limit = STAR_DEGREE * 2.0 * edges.len() as f64 / nodes as f64;
    let mut free: Vec<bool> = mapped(&degrees, |&degree| f64::from(degree) <= limit);
    free[0] = false;
    for node in 0..nodes {
        let is_better = |&other: &u32| {
            free[other as usize] && DEFERENCE * f64::from(degrees[other as usize]) < f64::from(degrees[node])
        };
        free[node] = free[node] && !later.get(node).iter().any(is_better);
        if free[node] {
            later.get(node).iter().for_each(|&other| free[other as usize] = false);
        }
    }
    free
}
