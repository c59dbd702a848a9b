//! Columns of a factor L = F D Fᵀ, read as a rule for passing currents on.
//!
//! Eliminating node k hands its current to later nodes, its *parents*, in shares that sum to 1. Its
//! potential is then the parents' mean by share, plus its current over its pivot D_k.

use std::ops::Range;

use rayon::prelude::*;

use crate::support::parallel::{GRAIN, parts_mut};
use crate::support::simd::{Lanes, Real};

#[derive(Clone, Debug)]
pub(crate) struct Eliminations<T> {
    pub starts: Vec<u32>,
    /// Each column's first parent has the largest share.
    pub parents: Vec<u32>,
    pub shares: Vec<T>,
    pub pivots: Vec<f64>,
}

impl<T: Real> Eliminations<T> {
    pub fn new() -> Self {
        Self { starts: vec![0], parents: Vec::new(), shares: Vec::new(), pivots: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.pivots.len()
    }

    /// Adds a column from a node's `(neighbour, weight)`, heaviest first.
    pub fn push(&mut self, star: impl Iterator<Item = (u32, f64)> + Clone) {
        let pivot: f64 = star.clone().map(|(_, weight)| weight).sum();
        self.parents.extend(star.clone().map(|(parent, _)| parent));
        self.shares.extend(star.map(|(_, weight)| T::of(weight / pivot)));
        self.starts.push(self.parents.len() as u32);
        self.pivots.push(pivot);
    }

    #[inline(always)]
    pub fn range(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// Each parent of `column` with its share.
    #[inline(always)]
    pub fn column(&self, column: usize) -> impl Iterator<Item = (usize, T)> + Clone {
        let range = self.range(column);
        self.parents[range.clone()]
            .iter()
            .map(|&parent| parent as usize)
            .zip(self.shares[range].iter().copied())
    }

    /// Forgets its columns, and keeps their memory.
    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.parents.clear();
        self.shares.clear();
        self.pivots.clear();
    }

    /// The columns `order`, in that order, with each parent renamed by `name`.
    pub fn reordered(&self, order: &[u32], name: impl Fn(u32) -> u32 + Sync) -> Self {
        let mut picked = Self::new();
        picked.append(order, |&column| (self, column as usize), name);
        picked
    }

    /// Adds a column for each of `picks`, which `locate` finds in other lists. Each parent is renamed by `name`.
    pub fn append<'a, P: Sync>(
        &mut self,
        picks: &[P],
        locate: impl Fn(&P) -> (&'a Self, usize) + Sync,
        name: impl Fn(u32) -> u32 + Sync,
    ) {
        /// The columns in one task.
        const TASK: usize = 512;
        let (columns, entries) = (self.len(), self.parents.len());
        let located = || picks.par_iter().with_min_len(GRAIN).map(&locate);
        self.pivots.par_extend(located().map(|(list, column)| list.pivots[column]));
        self.starts.par_extend(located().map(|(list, column)| list.range(column).len() as u32));
        (columns..self.len()).for_each(|column| self.starts[column + 1] += self.starts[column]);

        let added = self.starts[self.len()] as usize - entries;
        self.parents.par_extend(rayon::iter::repeat_n(0, added).with_min_len(GRAIN));
        self.shares.par_extend(rayon::iter::repeat_n(T::zeroed(), added).with_min_len(GRAIN));
        let length =
            |first: usize| (self.starts[self.pivots.len().min(first + TASK)] - self.starts[first]) as usize;
        let lengths = || (columns..self.pivots.len()).step_by(TASK).map(length);
        let parents = parts_mut(&mut self.parents[entries..], lengths());
        let shares = parts_mut(&mut self.shares[entries..], lengths());
        let tasks = picks.par_chunks(TASK).zip(parents).zip(shares);
        tasks.with_min_len(GRAIN * picks.len() / TASK / added.max(1)).for_each(
            |((picks, parents), shares)| {
                let mut places = parents.iter_mut().zip(shares);
                for (list, column) in picks.iter().map(&locate) {
                    for (entry, place) in list.column(column).zip(&mut places) {
                        (*place.0, *place.1) = (name(entry.0 as u32), entry.1);
                    }
                }
            },
        );
    }

    /// Like [`column`](Self::column), with a third value: the parent `distance` entries away, to prefetch.
    #[inline(always)]
    pub fn column_and_coming(
        &self,
        column: usize,
        distance: isize,
    ) -> impl Iterator<Item = ((usize, T), usize)> {
        let range = self.range(column);
        let start = range.start.saturating_add_signed(distance).min(self.parents.len() - range.len());
        self.column(column).zip(self.parents[start..][..range.len()].iter().map(|&coming| coming as usize))
    }

    /// Gives each parent its new place.
    pub fn renumber(&mut self, places: &[u32]) {
        self.parents.par_iter_mut().with_min_len(GRAIN).for_each(|parent| *parent = places[*parent as usize]);
    }

    /// The mean of `potentials` over the parents of `column`.
    ///
    /// It is summed as differences from the first parent, so that equal potentials stay exactly
    /// equal: across a very strong edge, one rounding error would be a large current.
    #[inline(always)]
    pub fn mean<const N: usize>(&self, column: usize, potentials: &[Lanes<T, N>]) -> Lanes<T, N> {
        let mut parents = self.column(column);
        let Some((first, _)) = parents.next() else { return Lanes::zero() };
        let (base, mut offset) = (potentials[first], Lanes::zero());
        for (parent, share) in parents {
            offset += (potentials[parent] - base) * share;
        }
        base + offset
    }
}
