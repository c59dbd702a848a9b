//! The preconditioner by itself: a rough G, for iterations other than conjugate gradients.

use super::ConjugateGradients;
use super::operator::{AHEAD, CHUNK};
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
        self.simd.run(
            #[inline(always)]
            || {
                let energy = self.pass_currents_on(r);
                self.pass_potentials_back(r);
                energy
            },
        )
    }

    /// r ← D⁻¹F⁻¹r.
    #[inline(always)]
    fn pass_currents_on<T: Real, const N: usize>(&self, r: &mut [Lanes<T, N>]) -> Lanes<f64, N> {
        let (start, mut energy) = (self.reduction.core_start, Lanes::zero());
        for first in (0..r.len()).step_by(CHUNK) {
            let mut partial = Lanes::zero();
            for position in first..r.len().min(first + CHUNK) {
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
    fn pass_potentials_back<T: Real, const N: usize>(&self, x: &mut [Lanes<T, N>]) {
        let start = self.reduction.core_start;
        for column in (0..self.reduction.core_size).rev() {
            add_mean(
                x,
                start + column,
                start,
                self.quick.factor.column_and_coming(column, -2 * AHEAD as isize),
            );
        }
        for position in (0..start).rev() {
            let (columns, column, offset) = self.reduction.locate(position);
            add_mean(x, position, offset, columns.column_and_coming(column, -2 * AHEAD as isize));
        }
    }
}

/// Adds the mean of its parents to a potential. Summing differences makes the shares add to exactly 1.
#[inline(always)]
fn add_mean<T: Real, S: Real, const N: usize>(
    x: &mut [Lanes<T, N>],
    position: usize,
    offset: usize,
    mut parents: impl Iterator<Item = ((usize, S), usize)>,
) {
    let Some(((first, _), coming)) = parents.next() else { return };
    prefetch(x, offset + coming);
    let (base, mut rise) = (x[offset + first], x[position]);
    for ((parent, share), coming) in parents {
        prefetch(x, offset + coming);
        rise += (x[offset + parent] - base) * T::of(share.get());
    }
    x[position] = base + rise;
}
