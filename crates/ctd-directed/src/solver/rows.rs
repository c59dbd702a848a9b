//! Weighted arcs by rows, as the solvers keep them.

use std::ops::Range;

use ctd_core::lent::{Buckets, mapped, parts_mut};
use ctd_core::{Array, Pair, prefetch};
use rayon::prelude::*;

/// The rows that one thread takes at a time.
pub(super) const ROWS_PER_TASK: usize = 1 << 13;

/// How far ahead to fetch scattered rows: about a trip to memory.
const ROWS_AHEAD: usize = 16;

/// A sparse square matrix without a diagonal. Each row ascends.
#[derive(Clone)]
pub(crate) struct Rows {
    pub starts: Array<u32>,
    pub heads: Array<u32>,
    pub weights: Array<f64>,
}

impl Rows {
    /// Has `list` list each row, which must have its `length`.
    pub fn listed(
        count: usize,
        length: impl Fn(usize) -> usize + Sync,
        list: impl Fn(usize, &mut Vec<(u32, f64)>) + Sync,
    ) -> Self {
        let before = |row: usize| row.checked_sub(1).map_or(0, &length) as u32;
        let mut starts: Vec<u32> =
            (0..count + 1).into_par_iter().with_min_len(ROWS_PER_TASK).map(before).collect();
        (1..=count).for_each(|row| starts[row] += starts[row - 1]);
        let (mut heads, mut weights) = (vec![0; starts[count] as usize], vec![0.0; starts[count] as usize]);
        let tasks = split(&starts, &mut heads).into_par_iter().zip(split(&starts, &mut weights));
        tasks.for_each(|((rows, heads), (_, weights))| {
            let (mut entries, mut places) = (Vec::new(), heads.iter_mut().zip(weights));
            for row in rows {
                list(row, &mut entries);
                entries
                    .drain(..)
                    .zip(&mut places)
                    .for_each(|(entry, (head, weight))| (*head, *weight) = entry);
            }
        });
        Self { starts: starts.into(), heads: heads.into(), weights: weights.into() }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let range = self.range(row);
        self.heads[range.clone()].iter().map(|&head| head as usize).zip(self.weights[range].iter().copied())
    }

    /// The entries of some `rows`.
    pub fn arcs(&self, rows: Range<usize>) -> impl Iterator<Item = (Pair, f64)> {
        rows.flat_map(|row| self.row(row).map(move |(head, weight)| ([row as u32, head as u32], weight)))
    }

    /// The entry with these ends, if there is one.
    #[inline]
    pub fn weight(&self, ends: Pair) -> Option<f64> {
        self.find(ends).map(|entry| self.weights[entry])
    }

    #[inline]
    fn find(&self, [u, v]: Pair) -> Option<usize> {
        let range = self.range(u as usize);
        self.heads[range.clone()].binary_search(&v).ok().map(|entry| range.start + entry)
    }

    pub fn sums(&self) -> Vec<f64> {
        let sum = |row| self.weights[self.range(row)].iter().sum();
        (0..self.len()).into_par_iter().with_min_len(ROWS_PER_TASK).map(sum).collect()
    }

    pub fn transposed(&self) -> Self {
        let turned = |rows| self.arcs(rows).map(|([u, v], weight)| (v, (u, weight)));
        let Buckets { starts, items } = Buckets::of_ranges(self.len(), self.len(), turned);
        let (heads, weights) = (mapped(&items, |&(head, _)| head), mapped(&items, |&(_, weight)| weight));
        Self { starts: starts.into(), heads: heads.into(), weights: weights.into() }
    }

    /// The same with the rows and columns put in this `order`.
    pub fn in_order(&self, order: &[u32]) -> Self {
        let places = &inverted(order);
        let list = |row: usize, entries: &mut Vec<(u32, f64)>| {
            if let Some(&coming) = order.get(row + ROWS_AHEAD) {
                prefetch(&self.heads, self.starts[coming as usize] as usize);
                prefetch(&self.weights, self.starts[coming as usize] as usize);
            }
            entries.extend(self.row(order[row] as usize).map(|(head, weight)| (places[head], weight)));
            entries.sort_unstable_by_key(|&(head, _)| head);
        };
        Self::listed(self.len(), |row| self.range(order[row] as usize).len(), list)
    }

    /// Each entry times the `factor` of its row and column.
    pub fn scaled(&self, factor: impl Fn(usize, usize) -> f64 + Sync) -> Self {
        let mut weights = vec![0.0; self.weights.len()];
        split(&self.starts, &mut weights).into_par_iter().for_each(|(rows, weights)| {
            let mut weights = weights.iter_mut();
            for row in rows {
                self.row(row).zip(&mut weights).for_each(|((head, old), new)| *new = old * factor(row, head));
            }
        });
        Self { weights: weights.into(), ..self.clone() }
    }

    /// The edges of the symmetric part among the first `count` rows, each with the `weight` of its ends and first arc.
    pub fn symmetrised(
        &self,
        count: usize,
        weight: impl Fn(Pair, f64) -> f64 + Sync,
    ) -> (Vec<Pair>, Vec<f64>) {
        // An arc that goes back to an earlier row is left out if that row has the reverse.
        let mut is_kept = vec![false; self.heads.len()];
        let mut tasks = split(&self.starts, &mut is_kept);
        let mark = |(rows, is_kept): &mut (Range<usize>, &mut [bool])| {
            let first = self.starts[rows.start] as usize;
            for u in rows.start..rows.end.min(count) {
                for arc in self.range(u) {
                    if let Some(&far) = self.heads.get(arc + 2 * ROWS_AHEAD) {
                        prefetch(&self.starts, far as usize);
                        prefetch(&self.heads, self.starts[self.heads[arc + ROWS_AHEAD] as usize] as usize);
                    }
                    let v = self.heads[arc] as usize;
                    is_kept[arc - first] = v < count && (v > u || self.find([v as u32, u as u32]).is_none());
                }
            }
            is_kept.iter().filter(|&&is_kept| is_kept).count()
        };
        let counts: Vec<usize> = tasks.par_iter_mut().map(mark).collect();
        let (mut ends, mut weights) = (vec![[0; 2]; counts.iter().sum()], vec![0.0; counts.iter().sum()]);
        let parts =
            parts_mut(&mut ends, counts.iter().copied()).into_par_iter().zip(parts_mut(&mut weights, counts));
        parts.zip(tasks).for_each(|((ends, weights), (rows, is_kept))| {
            let mut kept = 0;
            self.arcs(rows).zip(is_kept.iter()).filter(|(_, is_kept)| **is_kept).for_each(
                |((pair, own), _)| {
                    (ends[kept], weights[kept]) = (pair, weight(pair, own));
                    kept += 1;
                },
            );
        });
        (ends, weights)
    }
}

/// The rows of each task, with their part of `entries`.
fn split<'a, T>(starts: &[u32], entries: &'a mut [T]) -> Vec<(Range<usize>, &'a mut [T])> {
    let count = starts.len() - 1;
    let tasks = (0..count).step_by(ROWS_PER_TASK).map(|first| first..count.min(first + ROWS_PER_TASK));
    let lengths = tasks.clone().map(|rows| (starts[rows.end] - starts[rows.start]) as usize);
    tasks.zip(parts_mut(entries, lengths)).collect()
}

/// The inverse of a permutation.
pub(super) fn inverted(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&item, place)| places[item as usize] = place);
    places
}
