//! A factor, and the solves on it that have no negative term.

use std::sync::OnceLock;

use ctd_core::lent::{Aligned, Lanes, Lu, Side, map_with};
use ctd_core::memory::{Budget, MORE_MEMORY, zeros};
use ctd_core::prices::directed;
use ctd_core::{Estimate, Job, Result, cached};

use crate::solver::chain::greatest;
use crate::solver::shares::{Shares, WIDEST_RANGE};

/// Columns in a tile.
pub(super) const LANES: usize = 8;

pub(super) type Row = Lanes<f64, LANES>;

/// A ground is too rare with under this share of what the walk's own node usually has. Times to it are then so
/// long that their differences cancel.
const RARE_GROUND: f64 = 1e-4;

/// Where shares fall off beyond the range of a float, those above the first are sound if no pivot is under the second:
/// what has underflowed then adds nothing to them.
const SOUND_SHARE: f64 = 1e-180;
const SOUND_PIVOT: f64 = 1e-100;

/// The direct solver.
pub(crate) struct Direct {
    pub lu: Lu,
    pub(super) inverse_pivots: Vec<f64>,
    /// G_uu.
    diagonal: OnceLock<Vec<f64>>,
    pub(super) memory: Budget,
}

/// What a factor makes of the toll g at each node.
pub(crate) struct Carried {
    /// D⁻¹F⁻¹g: what a walk from each node pays until it is at a later one.
    pub(super) onward: Vec<f64>,
    /// Gg: what it pays until the ground.
    pub(super) grounded: Vec<f64>,
}

impl Direct {
    pub fn new(lu: Lu, memory: &Budget) -> Self {
        Self { inverse_pivots: lu.inverse_pivots(), lu, diagonal: OnceLock::new(), memory: memory.clone() }
    }

    pub(super) fn len(&self) -> usize {
        self.inverse_pivots.len()
    }

    /// The relative error of a value from two substitutions.
    pub fn rounding(&self) -> f64 {
        2.0 * self.lu.rounding()
    }

    /// The first position that a walk leaves too seldom for a pivot of at least `least`.
    fn first_trap(&self, least: f64) -> Option<u32> {
        let is_sound = |inverse: &f64| *inverse > 0.0 && inverse * least <= 1.0;
        self.inverse_pivots[..self.len() - 1]
            .iter()
            .position(|inverse| !is_sound(inverse))
            .map(|first| first as u32)
    }

    /// Whether no pivot has underflowed.
    pub fn is_sound(&self) -> bool {
        self.first_trap(WIDEST_RANGE.recip()).is_none()
    }

    /// The shares of a closed chain, and a position that would make a much better ground, if there is one.
    pub fn shares(&self) -> Result<(Shares, Option<u32>)> {
        // On the heap, where ordering has left room.
        let mut tile = zeros::<Row>(self.len())?;
        tile[self.len() - 1] = Row::splat(1.0);
        self.lu.backward(Side::In, &mut tile);
        let visits = first_lane(&tile);
        let commonest = greatest(&visits);
        let mut shares = Shares::new(visits, self.rounding());
        let usual: f64 = shares.values.iter().map(|share| share * share).sum();
        let is_common = shares.values[self.len() - 1] >= RARE_GROUND * usual;
        if !self.is_sound() {
            shares.least = f64::INFINITY;
        } else if is_common && self.first_trap(SOUND_PIVOT).is_none() {
            shares.least = shares.least.min(SOUND_SHARE);
        }
        Ok((shares, self.first_trap(WIDEST_RANGE.recip()).or((!is_common).then_some(commonest))))
    }

    pub fn carry(&self, tolls: &[f64]) -> Result<Carried> {
        let mut tile = zeros::<Row>(self.len())?;
        tile.iter_mut().zip(tolls).for_each(|(row, &toll)| *row = Row::splat(toll));
        self.lu.forward(Side::In, &mut tile);
        let onward = first_lane(&tile);
        self.lu.backward(Side::Out, &mut tile);
        Ok(Carried { onward, grounded: first_lane(&tile) })
    }

    /// x ← Gx, or Gᵀx.
    pub fn substitute(&self, tile: &mut [Row], is_transposed: bool) {
        let [first, second] = if is_transposed { [Side::Out, Side::In] } else { [Side::In, Side::Out] };
        self.lu.forward(first, tile);
        self.lu.backward(second, tile);
    }

    /// Runs `work(tile, some of the items)` on tiles that start as zeros.
    pub(super) fn by_tiles<Q: Sync, R: Send>(
        &self,
        items: &[Q],
        job: &Job,
        work: impl Fn(&mut [Row], &[Q]) -> R + Sync,
    ) -> Result<Vec<R>> {
        let blocks: Vec<_> = items.chunks(LANES).collect();
        job.monitor.start("solving", items.len(), items.len() as f64 * self.solve_seconds())?;
        let workers = &self.memory.workers(blocks.len(), (self.len() * size_of::<Row>()) as u64);
        map_with(
            blocks.len(),
            workers,
            || Aligned::<Row>::zeroed(self.len()),
            |tile, block| {
                tile.fill(Row::zero());
                let found = work(tile, blocks[block]);
                job.monitor.advance(blocks[block].len()).map(|()| found)
            },
        )
    }

    /// Gb for each of `columns`, which have no negative entry.
    pub fn solve(&self, columns: &[Vec<f64>], job: &Job) -> Result<Vec<Vec<Estimate>>> {
        let found = self.by_tiles(columns, job, |tile, columns| {
            for (lane, column) in columns.iter().enumerate() {
                tile.iter_mut().zip(column).for_each(|(row, &amount)| row.0[lane] = amount);
            }
            self.substitute(tile, false);
            let column =
                |lane| tile.iter().map(|row| Estimate::rounded(row.0[lane], self.rounding())).collect();
            Vec::from_iter((0..columns.len()).map(column))
        })?;
        Ok(found.into_iter().flatten().collect())
    }

    pub(super) fn solve_seconds(&self) -> f64 {
        directed::FACTOR * self.lu.side_prices().solve
    }

    pub(super) fn pair_seconds(&self) -> f64 {
        directed::FACTOR * self.lu.side_prices().pair
    }

    /// The seconds that the diagonal would still take; infinite if memory is short.
    pub fn diagonal_seconds(&self) -> f64 {
        match self.diagonal.get() {
            Some(_) => 0.0,
            None if self.lu.diagonal_bytes() <= self.memory.spare() => {
                directed::FACTOR * self.lu.side_prices().table
            }
            None => f64::INFINITY,
        }
    }

    pub(super) fn diagonal(&self, job: &Job) -> Result<&[f64]> {
        let invert = || {
            let _reserved =
                self.memory.reserve("the selected inverse", self.lu.diagonal_bytes(), MORE_MEMORY)?;
            self.lu.diagonal(job)
        };
        Ok(cached(&self.diagonal, invert)?)
    }
}

fn first_lane(tile: &[Row]) -> Vec<f64> {
    tile.iter().map(|row| row.0[0]).collect()
}
