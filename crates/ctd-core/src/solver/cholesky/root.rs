//! Merging the top of the elimination tree into one dense root.
//!
//! Where the top is nearly dense anyway, one front spares handing large fill from one supernode to the next.
//! The table then holds the root's whole inverse, so a current that reaches the root at a few nodes has its
//! potentials there in a few rows. On ratings the root is the items, and a user costs a row for each rating.

use super::elimination_tree::ROOT;
use super::symbolic::{self, Footprint, Supernode, Symbolic};
use crate::graph::Buckets;
use crate::solver::{Prices, invert, permuted};

/// A narrower root saves too little to look for.
const LEAST_WIDTH: u32 = 256;

/// A merge must bring the time down to this share, since it makes the factor larger.
const WORTHWHILE: f64 = 0.8;

impl Symbolic {
    /// The same factor with whichever root `total` finds quickest, given its prices and bytes.
    pub fn with_best_root(self, total: impl Fn(Prices, Footprint) -> f64) -> Self {
        let supernodes = &self.supernodes;
        if supernodes.iter().filter(|supernode| supernode.parent == ROOT).count() > 1 {
            return self;
        }
        // The root of each rank takes the supernodes with a front of 2^rank or more, and those above them.
        let mut ranks: Vec<u32> = supernodes.iter().map(|supernode| supernode.front().ilog2()).collect();
        let (mut widths, mut seconds) = ([0; 32], [0.0; 32]);
        for (number, supernode) in supernodes.iter().enumerate() {
            let rank = ranks[number];
            ranks.get_mut(supernode.parent as usize).into_iter().for_each(|above| *above = rank.max(*above));
            widths[rank as usize] += supernode.width;
            seconds[rank as usize] += supernode.factor_seconds();
        }
        let (mut best, mut least) = (None, WORTHWHILE * total(self.prices(), self.memory()));
        for rank in (0..widths.len()).filter(|&rank| widths[rank] > 0) {
            let root = Supernode::after(None, widths[rank..].iter().sum());
            if root.width >= LEAST_WIDTH
                && seconds[..rank].iter().sum::<f64>() + root.factor_seconds() < least
            {
                let merged = merge(supernodes, |number| ranks[number] >= rank as u32);
                let seconds = total(symbolic::prices(&merged), symbolic::memory(&merged));
                if seconds < least {
                    (best, least) = (Some((rank as u32, merged)), seconds);
                }
            }
        }
        match best {
            Some((rank, merged)) => self.reordered(merged, |number| ranks[number] >= rank),
            None => self,
        }
    }

    /// Moves the columns of the supernodes that are `in_root` to the end. No other column's rows change.
    fn reordered(self, supernodes: Vec<Supernode>, in_root: impl Fn(usize) -> bool) -> Self {
        let positions = 0..self.order.len() as u32;
        let (top, mut moved): (Vec<u32>, Vec<u32>) =
            positions.partition(|&position| in_root(self.owners[position as usize] as usize));
        moved.extend(top);
        let places = &invert(&moved);
        let edges = Buckets::new(moved.len(), || {
            moved.iter().zip(0..).flat_map(|(&old, new)| {
                self.edges
                    .get(old as usize)
                    .iter()
                    .map(move |&(row, weight)| (new, (places[row as usize], weight)))
            })
        });
        let owners = symbolic::owners(&supernodes);
        Self::of(permuted(&self.order, &moved), edges, supernodes, owners)
    }
}

/// The supernodes that are not `in_root`, and then one for all those that are.
fn merge(supernodes: &[Supernode], in_root: impl Fn(usize) -> bool) -> Vec<Supernode> {
    let (mut merged, mut numbers, mut width) = (Vec::new(), vec![ROOT; supernodes.len()], 0);
    for (number, &supernode) in supernodes.iter().enumerate() {
        if in_root(number) {
            width += supernode.width;
        } else {
            numbers[number] = merged.len() as u32;
            let Supernode { width, below, parent, .. } = supernode;
            merged.push(Supernode { below, parent, ..Supernode::after(merged.last(), width) });
        }
    }
    let root = merged.len() as u32;
    merged.iter_mut().for_each(|supernode| supernode.parent = numbers[supernode.parent as usize].min(root));
    merged.push(Supernode::after(merged.last(), width));
    merged
}
