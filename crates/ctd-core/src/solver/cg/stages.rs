//! The stages in which threads can share a sweep over the factor.
//!
//! A stage is a run of columns, cut into *parts*. A column's parents lie in its own part or in later stages.

use std::ops::Range;

use rayon::prelude::*;

use crate::support::parallel::{GRAIN, parts_mut};
use crate::support::simd::{Lanes, Real};

/// The parts of a stage. A sweep in fewer ways takes several as one.
pub(super) const PARTS: usize = 8;

/// A stage with fewer entries is not cut: threads would meet more than they work.
const LEAST_ENTRIES: u32 = 4096;

/// Where a stage's parts start, and where the last ends.
pub(super) type Cuts = [u32; PARTS + 1];

#[derive(Clone, Default)]
pub(super) struct Stages(pub Vec<Cuts>);

/// One stage, for some number of ways.
pub(super) struct Stage {
    pub columns: Range<usize>,
    /// Only one if it is not cut.
    pub parts: Vec<Range<usize>>,
}

impl Stages {
    /// One stage that is not cut.
    pub fn whole(columns: usize) -> Self {
        let mut stages = Self::default();
        stages.push(&[columns as u32], 0);
        stages
    }

    /// Adds runs of columns of these `lengths`, none of which has a parent in another. They have so many `entries`.
    pub fn push(&mut self, lengths: &[u32], entries: u32) {
        let (start, total) = (self.0.last().map_or(0, |last| last[PARTS]), lengths.iter().sum::<u32>());
        let mut cuts = [start + total; PARTS + 1];
        cuts[0] = start;
        if entries >= LEAST_ENTRIES && lengths.iter().all(|&length| length < total) {
            // Each run goes to the part in which its middle falls.
            let mut end = total;
            for &length in lengths.iter().rev() {
                let part = (2 * end - length) as usize * PARTS / (2 * total as usize);
                end -= length;
                cuts[1..=part.min(PARTS - 1)].fill(start + end);
            }
        } else if let Some(last) = self.0.last_mut().filter(|last| last[1] == start) {
            return last[1..].fill(start + total);
        }
        self.0.push(cuts);
    }

    /// Whether a sweep over them would gain from more threads.
    pub fn are_cut(&self) -> bool {
        self.0.len() > 1
    }

    /// Each stage, in so many parts.
    pub fn for_ways(&self, ways: usize) -> Vec<Stage> {
        let stage = |cuts: &Cuts| {
            let ends: Vec<usize> = cuts.iter().step_by(PARTS / ways).map(|&cut| cut as usize).collect();
            let count = if ends[1] == ends[ways] { 1 } else { ways };
            Stage {
                columns: ends[0]..ends[ways],
                parts: ends.windows(2).take(count).map(|ends| ends[0]..ends[1]).collect(),
            }
        };
        self.0.iter().map(stage).collect()
    }

    /// Whether they tile `columns` as they should, given each column's `parents`.
    pub fn fit<'a>(&self, columns: usize, parents: impl Fn(usize) -> &'a [u32] + Sync) -> bool {
        let is_closed = |cuts: &Cuts| {
            cuts.par_windows(2).all(|part| {
                let others = part[1]..cuts[PARTS];
                (part[0]..part[1])
                    .all(|column| !parents(column as usize).iter().any(|parent| others.contains(parent)))
            })
        };
        let end = self
            .0
            .iter()
            .try_fold(0, |end, cuts| (cuts[0] == end && cuts.is_sorted()).then_some(cuts[PARTS]));
        end == Some(columns as u32) && self.0.par_iter().all(is_closed)
    }
}

impl Stage {
    /// Any `columns`, in so many `parts` of one length.
    pub fn evenly(columns: Range<usize>, parts: usize) -> Self {
        let cut = |part: usize| columns.start + columns.len() * part / parts;
        Self { parts: (0..parts).map(|part| cut(part)..cut(part + 1)).collect(), columns }
    }

    /// The same where the columns count from `first`.
    pub fn shifted(self, first: usize) -> Self {
        let shift = |range: Range<usize>| first + range.start..first + range.end;
        Self { columns: shift(self.columns), parts: self.parts.into_iter().map(shift).collect() }
    }

    /// The rows of `vector` for each part.
    pub fn split<'a, R>(&self, vector: &'a mut [R]) -> Vec<&'a mut [R]> {
        parts_mut(&mut vector[self.columns.start..], self.parts.iter().map(Range::len))
    }

    /// The same, each with the rows after the stage.
    pub fn views<'a, R>(&self, vector: &'a mut [R]) -> Vec<Visible<'a, R>> {
        let (rows, later) = vector.split_at_mut(self.columns.end);
        let (later, later_start) = (&*later, self.columns.end);
        let view = |(own, part): (_, &Range<usize>)| Visible { part: part.clone(), own, later, later_start };
        self.split(rows).into_iter().zip(&self.parts).map(view).collect()
    }

    /// Moves what all `copies` of a vector hold in each part to the copy that `owner` names for it.
    pub fn pool<T: Real, const N: usize>(
        &self,
        copies: &mut [&mut [Lanes<T, N>]],
        owner: impl Fn(usize) -> usize + Sync,
    ) {
        let mut parts: Vec<Vec<&mut [Lanes<T, N>]>> =
            self.parts.iter().map(|_| Vec::with_capacity(copies.len())).collect();
        for copy in copies {
            parts.iter_mut().zip(self.split(copy)).for_each(|(part, rows)| part.push(rows));
        }
        let least = if N * self.columns.len() < GRAIN { PARTS } else { 1 };
        parts.into_par_iter().enumerate().with_min_len(least).for_each(|(part, mut copies)| {
            let sums = copies.remove(owner(part));
            for rows in copies {
                sums.iter_mut()
                    .zip(rows)
                    .for_each(|(sum, row)| *sum += std::mem::replace(row, Lanes::zero()));
            }
        });
    }
}

/// A forward sweep over `stages`. Each part has one of the `copies` of a vector to itself, in which it finds its currents,
/// leaves its results and adds to later currents. In the end the first copy has all the results, and the others are zero.
///
/// Returns the sum of what `pass_on` returns.
pub(super) fn sweep_forward<T: Real, const N: usize>(
    stages: &[Stage],
    copies: &mut [&mut [Lanes<T, N>]],
    pass_on: impl Fn(&mut [Lanes<T, N>], Range<usize>) -> Lanes<f64, N> + Sync,
) -> Lanes<f64, N> {
    let mut sum = Lanes::zero();
    for stage in stages {
        stage.pool(copies, |part| part);
        sum += total(
            copies.par_iter_mut().zip(&stage.parts).map(|(copy, columns)| pass_on(copy, columns.clone())),
        );
    }
    if copies.len() > 1 {
        Stage::evenly(0..copies[0].len(), PARTS).pool(copies, |_| 0);
    }
    sum
}

/// The sum of what each way finds, in their order.
pub(super) fn total<const N: usize>(
    ways: impl IndexedParallelIterator<Item = Lanes<f64, N>>,
) -> Lanes<f64, N> {
    ways.collect::<Vec<_>>().into_iter().fold(Lanes::zero(), |sum, term| sum + term)
}

/// The rows that a backward sweep over one part may read: the part's own, and those after its stage.
pub(super) struct Visible<'a, R> {
    pub part: Range<usize>,
    pub own: &'a mut [R],
    later: &'a [R],
    later_start: usize,
}

impl<'a, R: Copy> Visible<'a, R> {
    #[inline(always)]
    pub fn whole(own: &'a mut [R]) -> Self {
        Self { part: 0..own.len(), later: &[], later_start: own.len(), own }
    }

    /// Row `k`. Unless the sweep is `SHARED`, its part is the whole.
    #[inline(always)]
    pub fn get<const SHARED: bool>(&self, k: usize) -> R {
        if !SHARED {
            return self.own[k];
        }
        let (own, later) = ((&*self.own, self.part.start), (self.later, self.later_start));
        let (rows, start) = std::hint::select_unpredictable(k < self.part.end, own, later);
        rows[k - start]
    }
}
