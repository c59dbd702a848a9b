//! Small blocks, by the elimination of Grassmann, Taksar and Heyman on a dense square.

use ctd_core::Node;

use super::shares::Shares;
use crate::accuracy::rounding;
use crate::graph::Digraph;

/// Blocks of up to this many nodes take less time than choosing a solver for them would.
pub(crate) const SMALL: usize = 64;

/// One block's factor, in storage that the next one reuses.
#[derive(Default)]
pub(crate) struct Dense {
    size: usize,
    /// A row for each node: its chance of a move to each other, and then out of the block.
    chances: Vec<f64>,
    pivots: Vec<f64>,
}

impl Dense {
    /// Eliminates `members`, among which `place` finds a node.
    pub fn factor(&mut self, graph: &Digraph, members: &[Node], place: impl Fn(Node) -> Option<u32>) {
        let size = members.len();
        self.size = size;
        self.chances.clear();
        self.chances.resize(size * (size + 1), 0.0);
        self.pivots.clear();
        for (row, &node) in self.chances.chunks_exact_mut(size + 1).zip(members) {
            graph
                .moves(node)
                .for_each(|(head, chance)| row[place(head).map_or(size, |place| place as usize)] += chance);
        }
        for k in 0..size {
            let (row, later) = self.chances[k * (size + 1)..].split_at_mut(size + 1);
            let pivot: f64 = row[k + 1..].iter().sum();
            row[k + 1..].iter_mut().for_each(|chance| *chance /= pivot);
            for other in later.chunks_exact_mut(size + 1) {
                let entering = other[k];
                other[k + 1..]
                    .iter_mut()
                    .zip(&row[k + 1..])
                    .for_each(|(chance, share)| *chance += entering * share);
            }
            // A pivot that has lost digits to underflow must spoil all that depends on it.
            self.pivots.push(if pivot.is_normal() { pivot } else { f64::NAN });
        }
    }

    #[inline]
    fn chance(&self, from: usize, to: usize) -> f64 {
        self.chances[from * (self.size + 1) + to]
    }

    /// x ← A⁻¹x, on an open block.
    pub fn solve(&self, x: &mut [f64]) {
        for k in 0..self.size {
            x[k] /= self.pivots[k];
            (k + 1..self.size).for_each(|later| x[later] += self.chance(later, k) * x[k]);
        }
        for k in (0..self.size).rev() {
            (k + 1..self.size).for_each(|later| x[k] += self.chance(k, later) * x[later]);
        }
    }

    /// The shares of a closed block.
    pub fn shares(&self) -> Shares {
        let mut shares = vec![1.0; self.size];
        for k in (0..self.size - 1).rev() {
            let entering: f64 = (k + 1..self.size).map(|later| shares[later] * self.chance(later, k)).sum();
            shares[k] = entering / self.pivots[k];
        }
        Shares::new(shares, 2.0 * rounding(self.size))
    }
}
