//! A cut through the elimination tree, below which energies are cheap to get exactly.
//!
//! R = Σ y_k²/D_k runs over two paths to the root. Their lower stretches hold much of the energy and
//! little of the work, so a sketch need only estimate the rest. A cut is named by its *limit*: below
//! it lie the *cells*, the largest subtrees of at most that many nodes.

use super::Cholesky;
use super::elimination_tree::ROOT;
use super::symbolic::subtree_sizes;
use crate::solver::{Ends, Position};
use crate::support::batch::distinct;
use crate::{Estimate, Job, Result};

/// The cell of a supernode above the cut.
pub(super) const ABOVE: u32 = ROOT;

impl Cholesky {
    /// For each supernode, the top of its cell or [`ABOVE`].
    pub(super) fn cells(&self, limit: u32) -> Vec<u32> {
        let mut cells = subtree_sizes(&self.structure.supernodes);
        for (number, supernode) in self.structure.supernodes.iter().enumerate().rev() {
            let inherited = cells.get(supernode.parent as usize).copied().filter(|&cell| cell != ABOVE);
            cells[number] = if cells[number] > limit { ABOVE } else { inherited.unwrap_or(number as u32) };
        }
        cells
    }

    /// For each power of two as the limit: the seconds that a random pair takes below the cut, and the
    /// share of the nodes that lie there.
    pub fn cut_prices(&self) -> [(f64, f64); 32] {
        let (mut prices, nodes) = ([(0.0, 0.0); 32], self.len() as f64);
        for (supernode, size) in
            self.structure.supernodes.iter().zip(subtree_sizes(&self.structure.supernodes))
        {
            let (seconds, share) = &mut prices[size.next_power_of_two().ilog2() as usize];
            *seconds += 2.0 * supernode.path_seconds() * f64::from(size) / nodes;
            *share += f64::from(supernode.width) / nodes;
        }
        for power in 1..prices.len() {
            prices[power] = (prices[power].0 + prices[power - 1].0, prices[power].1 + prices[power - 1].1);
        }
        prices
    }

    /// The part of each pair's resistance that is spent below the cut.
    pub fn energies_below(&self, pairs: &[Ends], limit: u32, job: &Job) -> Result<Vec<Estimate>> {
        let cells = self.cells(limit);
        let cell = |end: Position| cells[self.structure.owners[end.index()] as usize];
        let meet = |&[u, v]: &Ends| cell(u) == cell(v);
        // Ends in different cells never meet below the cut, so each climbs once for all its pairs.
        let (alone, slots) = distinct(pairs.iter().filter(|pair| !meet(pair)).flatten().copied(), self.len());
        let to_ground = alone.iter().map(|&end| [end, self.ground(end)]);
        let climbers: Vec<Ends> = to_ground.chain(pairs.iter().copied().filter(meet)).collect();
        let found = self.climb(&climbers, &|supernode| cells[supernode as usize] != ABOVE, job)?;
        let mut together = found[alone.len()..].iter().copied();
        let energy = |pair: &Ends| match meet(pair) {
            true => together.next().unwrap_or(Estimate::UNKNOWN),
            false => pair.iter().map(|end| found[slots[end.index()] as usize]).sum(),
        };
        Ok(pairs.iter().map(energy).collect())
    }
}
