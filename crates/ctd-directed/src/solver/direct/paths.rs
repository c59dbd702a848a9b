//! Pairs by forward substitution alone:  bᵀGc = Σ y_k z_k / D_k  with  y = B⁻¹b  and  z = F⁻¹c.
//!
//! b = e_u − e_v, so y lives on the two paths from u and v to the root. y_k is the difference of two chances: that a
//! walk from either end passes k before any later node. For a commute c = e_u/π_u − e_v/π_v, and π_k z_k is the same
//! difference for the walk run backward.

use ctd_core::lent::Side;
use ctd_core::{Estimate, Job, Pair, Result};
use rayon::prelude::*;

use super::factor::{Carried, Direct};
use crate::solver::load::Load;
use crate::solver::shares::Shares;

/// The fewest and the most pairs that climb the tree together, and the batches to aim for between.
const BATCH: (usize, usize) = (32, 256);
const BATCHES: usize = 4;

/// The most entries of y that a batch holds, which counts where the tree is very deep.
const MOST_HELD: usize = 1 << 22;

/// A difference of chances under this many roundings may be all that is left of cancellation.
const NOISE: f64 = 16.0;

impl Direct {
    /// The commute time of each pair.
    ///
    /// No potential exceeds it, so neither |y_k| / π_k D_k nor |z_k| / D_k does, and a term that is left out is at most
    /// the smaller of its two differences times the whole. That spares dividing noise by a rare node's pivot.
    pub fn commutes(&self, pairs: &[Pair], shares: &Shares, job: &Job) -> Result<Vec<Estimate>> {
        let rounding = self.rounding() + shares.error;
        let return_time = |end: u32| shares.values[end as usize].recip();
        self.in_batches(pairs, job, |pairs| {
            let amounts = Vec::from_iter(pairs.iter().map(|&[u, v]| [return_time(u), -return_time(v)]));
            let (mut values, mut dropped) = (vec![Estimate::default(); pairs.len()], vec![0.0; pairs.len()]);
            self.climb(pairs, &amounts, |position, pair, y, z| {
                let (share, inverse_pivot) = (shares.values[position], self.inverse_pivots[position]);
                let (back, weight) = (z.abs() * share, inverse_pivot / share);
                // A commute takes at least the time to return.
                if y.abs().min(back) < NOISE * rounding
                    && rounding * inverse_pivot >= share * amounts[pair][0]
                {
                    dropped[pair] += y.abs().min(back) + rounding;
                } else {
                    let error = rounding * (y.abs() + back + rounding) * weight;
                    values[pair] = values[pair] + Estimate { value: y * z * inverse_pivot, error };
                }
            });
            let finish = |((value, dropped), pair): ((Estimate, f64), &Pair)| {
                let of_shares = pair.iter().map(|&end| shares.at(end).relative_error()).fold(0.0, f64::max);
                Estimate { error: value.error + (dropped + of_shares) * value.value.abs(), ..value }
            };
            values.into_iter().zip(dropped).zip(pairs).map(finish).collect()
        })
    }

    /// The toll from each pair's source to its target, for which c = g − m e_v/π_v.
    pub(super) fn climb_passages(
        &self,
        pairs: &[Pair],
        shares: &Shares,
        load: &Load,
        carried: &Carried,
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let rounding = self.rounding();
        self.in_batches(pairs, job, |pairs| {
            let returns = Vec::from_iter(pairs.iter().map(|&[_, v]| load.mean / shares.at(v)));
            let amounts = Vec::from_iter(returns.iter().map(|toll| [0.0, toll.value]));
            let slacks = Vec::from_iter(returns.iter().map(|toll| rounding + toll.relative_error()));
            let mut values = vec![Estimate::default(); pairs.len()];
            self.climb(pairs, &amounts, |position, pair, y, z| {
                let (paid, returned) = (carried.onward[position], z * self.inverse_pivots[position]);
                let blur = rounding * paid + slacks[pair] * returned;
                let error = y.abs() * blur + rounding * ((paid - returned).abs() + blur);
                values[pair] = values[pair] + Estimate { value: y * (paid - returned), error };
            });
            values
        })
    }

    /// Shows `term` each position above each pair but the ground, the pair's number, y, and z for its `amounts`.
    #[inline(always)]
    fn climb(&self, pairs: &[Pair], amounts: &[[f64; 2]], mut term: impl FnMut(usize, usize, f64, f64)) {
        let ends = |amounts: &dyn Fn(usize) -> [f64; 2]| {
            let both =
                |(pair, ends): (usize, &Pair)| [0, 1].map(|end| (ends[end], pair as u32, amounts(pair)[end]));
            pairs.iter().enumerate().flat_map(both).collect()
        };
        let mut outward = Vec::new();
        self.lu.climb(Side::Out, ends(&|_| [1.0, -1.0]), pairs.len(), &mut |_, _, y| {
            outward.extend_from_slice(y)
        });
        let mut outward = outward.as_slice();
        self.lu.climb(Side::In, ends(&|pair| amounts[pair]), pairs.len(), &mut |positions, pairs, inward| {
            let outward = outward.split_off(..inward.len()).expect("both sides climb alike");
            let rows = outward.chunks_exact(pairs.len()).zip(inward.chunks_exact(pairs.len()));
            for (position, (y, z)) in positions.zip(rows).filter(|&(position, _)| position + 1 < self.len()) {
                for ((&pair, &y), &z) in pairs.iter().zip(y).zip(z) {
                    term(position, pair as usize, y, z);
                }
            }
        });
    }

    /// Has `answer` answer batches of pairs that start near one another.
    fn in_batches(
        &self,
        pairs: &[Pair],
        job: &Job,
        answer: impl Fn(&[Pair]) -> Vec<Estimate> + Sync,
    ) -> Result<Vec<Estimate>> {
        job.monitor.start("solving", pairs.len(), pairs.len() as f64 * self.pair_seconds())?;
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        order.par_sort_unstable_by_key(|&place| (pairs[place][0].min(pairs[place][1]), place));
        let climb = |places: &[usize]| {
            let found = answer(&Vec::from_iter(places.iter().map(|&place| pairs[place])));
            job.monitor.advance(places.len()).map(|()| found)
        };
        let most = (MOST_HELD / (2 * self.lu.depth())).max(1);
        let batches =
            order.par_chunks((pairs.len() / BATCHES).clamp(BATCH.0, BATCH.1).min(most)).with_max_len(1);
        let found: Vec<Vec<Estimate>> = batches.map(climb).collect::<Result<_>>()?;
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        order.into_iter().zip(found.into_iter().flatten()).for_each(|(place, value)| values[place] = value);
        Ok(values)
    }
}
