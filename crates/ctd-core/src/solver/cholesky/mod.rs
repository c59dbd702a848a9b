//! Supernodal sparse Cholesky, for graphs with small separators and for small graphs of any kind.
//!
//! Factoring never subtracts, so accuracy does not depend on the range of the weights.

mod block;
mod columns;
mod cut;
mod dissection;
mod elimination_tree;
mod labels;
pub(crate) mod lu;
mod minimum_degree;
mod numeric;
mod ordering;
pub(crate) mod outlook;
mod panel;
mod paths;
mod projection;
mod root;
mod schedule;
mod selected_inverse;
mod separator;
mod shifted;
mod stored;
mod substitution;
mod symbolic;

use std::sync::OnceLock;

use rayon::prelude::*;

use elimination_tree::ROOT;
pub(crate) use shifted::{Hubless, Pattern, Shifted};
pub(crate) use symbolic::{Footprint, Symbolic};
use symbolic::{Structure, Supernode};

use super::{Ends, Position, Prices};
use crate::support::memory::{Budget, MORE_MEMORY};
use crate::support::parallel::cached;
use crate::support::simd::InstructionSet;
use crate::{Array, Estimate, Job, Result, Settings};

/// The fewest and the most pairs that climb the tree together, and the batches to aim for between.
const BATCH: (usize, usize) = (64, 1024);
const BATCHES: usize = 8;

/// The solver for a network of any number of components.
pub(crate) struct Cholesky {
    structure: Structure,
    panels: Array<f64>,
    inverse: OnceLock<Array<f64>>,
    /// The position of each component's ground, which is its last.
    grounds: Vec<u32>,
    /// The most eliminations that a current passes through.
    depth: f64,
    prices: Prices,
    footprint: Footprint,
    memory: Budget,
    simd: InstructionSet,
}

impl Cholesky {
    /// Returns the solver and the network's node at each of its positions.
    pub fn new(symbolic: Symbolic, settings: &Settings, job: &Job) -> Result<(Self, Vec<u32>)> {
        let Symbolic { order, edges, supernodes, owners, prices, .. } = symbolic;
        let structure = Symbolic::structure(supernodes, owners, &edges);
        let panels = Array::holding(numeric::factor(&structure, &edges, prices.setup, &job.monitor)?);
        Ok((Self::assemble(structure, panels, prices, settings), order))
    }

    fn assemble(structure: Structure, panels: Array<f64>, prices: Prices, settings: &Settings) -> Self {
        let supernodes = &*structure.supernodes;
        let roots = supernodes.iter().filter(|supernode| supernode.parent == ROOT);
        Self {
            grounds: roots.map(|root| root.columns().end as u32 - 1).collect(),
            depth: symbolic::path_sums(supernodes, |supernode| supernode.width.into())
                .into_iter()
                .fold(0.0, f64::max),
            footprint: symbolic::memory(supernodes),
            structure,
            panels,
            inverse: OnceLock::new(),
            prices,
            memory: settings.memory.clone(),
            simd: settings.simd,
        }
    }

    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    /// The bytes that making the table would take; none once it is made.
    pub fn pending_memory(&self) -> u64 {
        if self.inverse.get().is_some() { 0 } else { self.footprint.table + self.footprint.working }
    }

    fn len(&self) -> usize {
        self.structure.owners.len()
    }

    /// The relative error of a sum of positive terms, whose roundings add like a random walk.
    fn rounding(&self) -> f64 {
        f64::EPSILON * (4.0 + self.depth.sqrt() / 2.0)
    }

    /// Where G_uv is in the selected inverse, if it is there.
    #[inline]
    fn table_entry(&self, [u, v]: Ends) -> Option<usize> {
        let (column, row) = (u.min(v), u.max(v));
        let supernode = self.structure.owner(column.index());
        let place = self.structure.place(supernode, row.0)?;
        Some(supernode.panel().start + (column.0 - supernode.first) as usize * supernode.front() + place)
    }

    /// The supernodes on the paths from `nodes` to their roots, ascending.
    fn ancestors(&self, nodes: impl Iterator<Item = Position>, seen: &mut [bool]) -> Vec<&Supernode> {
        let mut numbers = Vec::new();
        for node in nodes {
            let mut number = self.structure.owners[node.index()];
            while number != ROOT && !std::mem::replace(&mut seen[number as usize], true) {
                numbers.push(number as usize);
                number = self.structure.supernodes[number as usize].parent;
            }
        }
        numbers.sort_unstable();
        numbers.iter().for_each(|&number| seen[number] = false);
        numbers.into_iter().map(|number| &self.structure.supernodes[number]).collect()
    }

    /// The energy that each pair spends in the supernodes that it `may_enter`.
    fn climb(
        &self,
        pairs: &[Ends],
        may_enter: &(dyn Fn(u32) -> bool + Sync),
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let mut order: Vec<(u64, usize)> = pairs.iter().map(|&pair| z_order(pair)).zip(0..).collect();
        order.par_sort_unstable();
        // No potential exceeds R, so an error δ in a current moves its term by at most 2δR.
        let noise = f64::EPSILON * (64.0 + self.depth / 4.0);
        let climb = |batch: &[(u64, usize)]| {
            let ends: Vec<Ends> = batch.iter().map(|&(_, pair)| pairs[pair]).collect();
            let found = self.simd.run(
                #[inline(always)]
                || paths::resistances(&self.structure, &self.panels, &ends, noise, may_enter),
            );
            job.monitor.advance(batch.len()).map(|()| found)
        };
        let batches = order.par_chunks((pairs.len() / BATCHES).clamp(BATCH.0, BATCH.1)).with_max_len(1);
        let found: Vec<Vec<f64>> = batches.map(climb).collect::<Result<_>>()?;
        let mut resistances = vec![Estimate::UNKNOWN; pairs.len()];
        for (&(_, pair), &resistance) in order.iter().zip(found.iter().flatten()) {
            resistances[pair] = Estimate::rounded(resistance, 8.0 * noise);
        }
        Ok(resistances)
    }
}

/// Interleaves the bits of a pair's ends, so that sorting brings pairs with nearby ends together.
fn z_order([u, v]: Ends) -> u64 {
    let spread = |position: Position| {
        let steps = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        steps.iter().fold(u64::from(position.0), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(u.min(v)) << 1 | spread(u.max(v))
}

impl Cholesky {
    pub fn prices(&self) -> Prices {
        let table = match self.pending_memory() {
            0 => 0.0,
            bytes if bytes <= self.memory.spare() => self.prices.table,
            _ => f64::INFINITY,
        };
        Prices { table, ..self.prices }
    }

    pub fn ground(&self, node: Position) -> Position {
        Position(self.grounds[self.grounds.partition_point(|&ground| ground < node.0)])
    }

    pub fn resistances(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        job.monitor.start("solving", pairs.len(), pairs.len() as f64 * self.prices.pair)?;
        self.climb(pairs, &|_| true, job)
    }

    /// Whether the table has G_uv.
    pub fn tabulates(&self, pair: Ends) -> bool {
        self.table_entry(pair).is_some()
    }

    /// G on the pattern of the factor. The first call makes it.
    fn inverse(&self, job: &Job) -> Result<&[f64]> {
        let make = || {
            let mut reserved =
                self.memory.reserve("the selected inverse", self.pending_memory(), MORE_MEMORY)?;
            let [inverse] =
                selected_inverse::invert(&self.structure, [&self.panels], self.prices.table, &job.monitor)?;
            reserved.shrink_to(self.footprint.table);
            Ok(reserved.holding(inverse))
        };
        Ok(cached(&self.inverse, make)?)
    }

    /// G_uv for pairs that the table has.
    pub fn table(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let (inverse, rounding) = (self.inverse(job)?, self.rounding());
        let look_up = |&pair| {
            self.table_entry(pair)
                .map_or(Estimate::UNKNOWN, |entry| Estimate::rounded(inverse[entry], rounding))
        };
        Ok(pairs.par_iter().with_min_len(1 << 12).map(look_up).collect())
    }

    pub fn potential_error(&self, _node: Position, size: f64, _column_error: f64) -> f64 {
        self.rounding() * size.abs()
    }
}
