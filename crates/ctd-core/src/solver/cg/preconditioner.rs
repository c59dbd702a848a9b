//! The preconditioner by itself: a rough G, for iterations other than conjugate gradients.

use std::ops::Range;

use rayon::prelude::*;

use super::ConjugateGradients;
use super::operator::{AHEAD, CHUNK};
use super::stages::{PARTS, Stage, Visible, sweep_forward};
use crate::support::parallel::within_pool;
use crate::support::simd::{Lanes, Real, prefetch};

/// Pivots within this factor of 1 leave f32 room for the squares of potentials.
const PIVOT_RANGE: f64 = 1e14;

impl ConjugateGradients {
    /// Whether [`precondition`](Self::precondition) can hold this network's weights.
    pub fn can_precondition(&self) -> bool {
        let (least, most) = self.quick.inverse_range;
        let mut exact = (0..self.reduction.core_start).map(|position| self.reduction.locate(position));
        least * PIVOT_RANGE >= 1.0
            && most <= PIVOT_RANGE
            && exact.all(|(columns, column, _)| {
                (PIVOT_RANGE.recip()..=PIVOT_RANGE).contains(&columns.pivots[column])
            })
    }

    /// Replaces currents r by the potentials M⁻¹r of the approximate factor, and returns rᵀM⁻¹r.
    pub fn precondition<T: Real, const N: usize>(&self, r: &mut [Lanes<T, N>]) -> Lanes<f64, N> {
        self.sweep_both_ways(&[Stage::evenly(0..r.len(), 1)], &mut [r])
    }

    /// The same, shared by two threads where the factor is large. `spare` is as long as r, and is overwritten.
    pub fn precondition_together<T: Real, const N: usize>(
        &self,
        r: &mut [Lanes<T, N>],
        spare: &mut [Lanes<T, N>],
    ) -> Lanes<f64, N> {
        if !self.quick.stages.are_cut() {
            return self.precondition(r);
        }
        let (peeled, start) = (self.reduction.peeled.len(), self.reduction.core_start);
        // No star is a parent of another.
        let mut stages = vec![Stage::evenly(0..peeled, 1), Stage::evenly(peeled..start, 2)];
        stages.extend(self.quick.stages.for_ways(2).into_iter().map(|stage| stage.shifted(start)));
        within_pool(true, || {
            spare.par_chunks_mut(r.len().div_ceil(PARTS)).for_each(|rows| rows.fill(Lanes::zero()));
            self.sweep_both_ways(&stages, &mut [r, spare])
        })
    }

    fn sweep_both_ways<T: Real, const N: usize>(
        &self,
        stages: &[Stage],
        copies: &mut [&mut [Lanes<T, N>]],
    ) -> Lanes<f64, N> {
        let energy = sweep_forward(stages, copies, |r, positions| {
            self.simd.run(
                #[inline(always)]
                || self.pass_currents_on(r, positions),
            )
        });
        for stage in stages.iter().rev() {
            stage.views(copies[0]).into_par_iter().for_each(|mut x| {
                self.simd.run(
                    #[inline(always)]
                    || self.pass_potentials_back(&mut x),
                );
            });
        }
        energy
    }

    /// r ← D⁻¹F⁻¹r, at some `positions`.
    #[inline(always)]
    fn pass_currents_on<T: Real, const N: usize>(
        &self,
        r: &mut [Lanes<T, N>],
        positions: Range<usize>,
    ) -> Lanes<f64, N> {
        let (start, mut energy) = (self.reduction.core_start, Lanes::zero());
        for first in positions.clone().step_by(CHUNK) {
            let mut partial = Lanes::zero();
            for position in first..positions.end.min(first + CHUNK) {
                let current = r[position];
                let inverse = if position < start {
                    let (columns, column, offset) = self.reduction.locate(position);
                    for ((parent, share), coming) in columns.column_and_coming(column, AHEAD as isize) {
                        prefetch(r, offset + coming);
                        r[offset + parent] += current * T::of(share);
                    }
                    columns.pivots[column].recip()
                } else {
                    for ((parent, share), coming) in
                        self.quick.factor.column_and_coming(position - start, 2 * AHEAD as isize)
                    {
                        prefetch(r, start + coming);
                        r[start + parent] += current * T::of(share.get());
                    }
                    self.quick.inverse_pivots[position - start].get()
                };
                r[position] = current * T::of(inverse);
                partial += current * r[position];
            }
            energy += partial.widen();
        }
        energy
    }

    /// x ← F⁻ᵀx.
    #[inline(always)]
    fn pass_potentials_back<T: Real, const N: usize>(&self, x: &mut Visible<'_, Lanes<T, N>>) {
        let (start, part) = (self.reduction.core_start, x.part.clone());
        for position in (part.start.max(start)..part.end).rev() {
            add_mean(
                x,
                position,
                start,
                self.quick.factor.column_and_coming(position - start, -2 * AHEAD as isize),
            );
        }
        for position in (part.start..part.end.min(start)).rev() {
            let (columns, column, offset) = self.reduction.locate(position);
            add_mean(x, position, offset, columns.column_and_coming(column, -2 * AHEAD as isize));
        }
    }
}

/// Adds the mean of its parents to a potential. Summing differences makes the shares add to exactly 1.
#[inline(always)]
fn add_mean<T: Real, S: Real, const N: usize>(
    x: &mut Visible<'_, Lanes<T, N>>,
    position: usize,
    offset: usize,
    mut parents: impl Iterator<Item = ((usize, S), usize)>,
) {
    let Some(((first, _), coming)) = parents.next() else { return };
    let (own, shift) = (position - x.part.start, offset.wrapping_sub(x.part.start));
    prefetch(x.own, shift.wrapping_add(coming));
    let (base, mut rise) = (x.get::<true>(offset + first), x.own[own]);
    for ((parent, share), coming) in parents {
        prefetch(x.own, shift.wrapping_add(coming));
        rise += (x.get::<true>(offset + parent) - base) * T::of(share.get());
    }
    x.own[own] = base + rise;
}
