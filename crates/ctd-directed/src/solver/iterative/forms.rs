//! Pairs, as forms bᵀΛ⁺c with b = e_u − e_v. For a commute c = b, and for a passage c = π∘g/m − e_v.
//!
//! For any x and z, with r = c − Λx and s = b − Λᵀz:  bᵀΛ⁺c = (bᵀx + zᵀr) + sᵀΛ⁺r.  The first term is evaluated in
//! f64, and the second is at most ‖s‖ ‖r‖ in the norm of S⁺. So two solves to three digits, which f32 can give, make
//! six. Both norms come from true residuals.

use ctd_core::lent::{Aligned, Lanes, Real, map_with};
use ctd_core::{Estimate, Job, Pair, Result};

use super::flows::Direction;
use super::orthomin::{Anchor, Operator, Orthomin};
use super::system::{Iterative, MOST_STEPS};
use crate::accuracy::{complete, diverged, is_met, product, unmet};
use crate::solver::load::Load;
use crate::solver::runs::{Run, TARGET, both_ways, covered, runs};
use crate::solver::shares::Shares;

/// rᵀS⁺r may exceed rᵀM⁻¹r by 1/λ_min(M⁻¹S). The iteration shows that ratio from below, and this is the margin on top.
const MARGIN: f64 = 4.0;

/// The first solve aims at this share of the error in f32, where the second makes up the rest, and at that in f64.
const QUICK_DUAL: f64 = 0.25;
const CAREFUL_DUAL: f64 = 1e-3;

/// Under this error f32 is not tried.
const QUICK_ERROR: f64 = 1e-9;

/// The true residuals taken before a block is given up.
const MOST_CHECKS: u32 = 6;

/// Systems in a block of f32, and of f64. Up to the last so many go one by one.
const QUICK_LANES: usize = 16;
const CAREFUL_LANES: usize = 4;
const LONE_PAIRS: usize = 2;

/// The rounding of a form, relative to the potentials at its ends.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// A batch of one kind of form.
#[derive(Clone, Copy)]
struct Forms<'a> {
    solver: &'a Iterative,
    /// For passages, π∘g/m.
    spread: Option<&'a [f64]>,
    shares: &'a Shares,
    job: &'a Job,
}

impl Forms<'_> {
    fn all(&self, pairs: &[Pair]) -> Result<Vec<Estimate>> {
        if pairs.len() <= LONE_PAIRS {
            return self.by_blocks::<f64, 1>(pairs, QUICK_DUAL);
        }
        let mut values = match self.job.error >= QUICK_ERROR {
            true => self.by_blocks::<f32, QUICK_LANES>(pairs, QUICK_DUAL)?,
            false => vec![Estimate::UNKNOWN; pairs.len()],
        };
        complete(&mut values, pairs, self.job, |open| match open.len() {
            ..=LONE_PAIRS => self.by_blocks::<f64, 1>(open, CAREFUL_DUAL),
            _ => self.by_blocks::<f64, CAREFUL_LANES>(open, CAREFUL_DUAL),
        })?;
        Ok(values)
    }

    fn by_blocks<T: Real, const N: usize>(&self, pairs: &[Pair], dual_share: f64) -> Result<Vec<Estimate>> {
        let Self { solver, job, .. } = *self;
        job.monitor.start("solving", pairs.len(), pairs.len() as f64 * solver.pair_seconds())?;
        let blocks: Vec<_> = pairs.chunks(N).collect();
        let workspace = || Ok((Orthomin::<T, N>::new(solver.len())?, Aligned::staggered(solver.len(), 5)?));
        let found =
            map_with(blocks.len(), &solver.workers(blocks.len()), workspace, |(iteration, dual), block| {
                let pairs = blocks[block];
                let found = self.block(
                    &std::array::from_fn(|lane| pairs[lane % pairs.len()]),
                    dual_share,
                    iteration,
                    dual,
                )?;
                job.monitor.advance(pairs.len()).map(|()| found)
            })?;
        Ok(found.into_iter().flatten().take(pairs.len()).collect())
    }

    fn block<T: Real, const N: usize>(
        &self,
        pairs: &[Pair; N],
        dual_share: f64,
        iteration: &mut Orthomin<T, N>,
        z: &mut Aligned<Lanes<T, N>>,
    ) -> Result<[Estimate; N]> {
        let Self { solver, job, shares, .. } = *self;
        let unit = Currents { pairs, spread: None };
        let operator = &solver.operator(Direction::Backward, Anchor::Ground);
        iteration.start(operator, |r| unit.write(r));
        iteration.reduce(operator, [dual_share * job.error; N], MOST_STEPS, &job.monitor)?;
        if (0..N).any(|lane| iteration.is_stuck(lane)) {
            return Err(diverged("a time", job));
        }
        unit.check(operator, iteration, None);
        let dual_energies = Lanes::<f64, N>::from_fn(|lane| iteration.expected_energy(lane));
        let dual_spreads: [f64; N] = std::array::from_fn(|lane| iteration.spread(lane));
        std::mem::swap(&mut iteration.x, z);

        // An error in π moves only the potential that each end's own current gives: z_u, and −z_v.
        let settled = Lanes::<f64, N>::from_fn(|lane| {
            let [u, v] = pairs[lane].map(|end| z[end as usize].0[lane].get().abs());
            ROUNDING * (u + v) + shares.error * if self.spread.is_some() { 2.0 * v } else { u + v }
        });
        let remainder = |iteration: &Orthomin<T, N>, lane: usize| {
            let spread = MARGIN * solver.staleness * iteration.spread(lane).max(dual_spreads[lane]);
            spread * (dual_energies.0[lane] * iteration.expected_energy(lane)).sqrt()
        };
        let (currents, operator) =
            (Currents { pairs, spread: self.spread }, &solver.operator(Direction::Forward, Anchor::Ground));
        iteration.start(operator, |r| currents.write(r));
        let (mut best, mut checks) = ([Estimate::UNKNOWN; N], 0);
        loop {
            let values = Lanes::<f64, N>::from_fn(|lane| {
                let [u, v] = pairs[lane].map(|end| iteration.x[end as usize].0[lane].get());
                u - v
            });
            let is_open = |lane: usize| {
                let allowed = (job.error * values.0[lane].abs() - settled.0[lane]).max(settled.0[lane] / 4.0);
                !is_met(best[lane], job) && iteration.is_moving(lane) && remainder(iteration, lane) > allowed
            };
            if (0..N).any(is_open) {
                if iteration.steps >= MOST_STEPS {
                    return Err(diverged("a time", job));
                }
                job.monitor.check()?;
                iteration.step(operator);
                continue;
            }
            let corrections = currents.check(operator, iteration, Some(z));
            checks += 1;
            let mut may_improve = false;
            for (lane, best) in best.iter_mut().enumerate() {
                let (value, remainder) = (values.0[lane] + corrections.0[lane], remainder(iteration, lane));
                let found = Estimate { value, error: remainder + settled.0[lane] } * solver.total;
                if found.error < best.error {
                    *best = found;
                }
                may_improve |=
                    !is_met(*best, job) && iteration.is_moving(lane) && remainder > settled.0[lane] / 4.0;
            }
            if !may_improve || checks == MOST_CHECKS {
                return Ok(best);
            }
            iteration.step(operator);
        }
    }
}

/// In each lane, a unit out at the pair's target, and in at its source or else `spread` over all nodes.
#[derive(Clone, Copy)]
struct Currents<'a, const N: usize> {
    pairs: &'a [Pair; N],
    spread: Option<&'a [f64]>,
}

impl<const N: usize> Currents<'_, N> {
    /// Each unit's position, lane and sign.
    fn units(self) -> impl Iterator<Item = (usize, usize, f64)> {
        let ends =
            self.pairs.iter().enumerate().flat_map(|(lane, &[u, v])| [(v, lane, -1.0), (u, lane, 1.0)]);
        ends.filter(move |&(.., sign)| sign < 0.0 || self.spread.is_none())
            .map(|(end, lane, sign)| (end as usize, lane, sign))
    }

    fn add_units<T: Real>(self, r: &mut [Lanes<T, N>]) {
        self.units().for_each(|(end, lane, sign)| r[end].0[lane] = r[end].0[lane] + T::of(sign));
    }

    fn write<T: Real>(self, r: &mut [Lanes<T, N>]) {
        match self.spread {
            Some(spread) => r.iter_mut().zip(spread).for_each(|(r, &share)| *r = Lanes::splat(T::of(share))),
            None => r.fill(Lanes::zero()),
        }
        self.add_units(r);
    }

    /// Corrects the `iteration` by its true residual r, and returns zᵀr.
    fn check<T: Real>(
        self,
        operator: &Operator<'_, N>,
        iteration: &mut Orthomin<T, N>,
        z: Option<&[Lanes<T, N>]>,
    ) -> Lanes<f64, N> {
        let (x, residuals) = (&*iteration.x, &mut *iteration.spare);
        let row = operator.flows.row::<T, f64, N, false>(operator.direction, x);
        let [mut along] = operator.flows.sum_over(
            residuals,
            #[inline(always)]
            |first, residuals| {
                let mut along = Lanes::zero();
                for (node, out) in (first..).zip(residuals) {
                    let residual =
                        Lanes::splat(self.spread.map_or(0.0, |spread| spread[node])) - row(node)[0];
                    *out = residual.cast();
                    if let Some(z) = z {
                        along += residual * z[node].cast();
                    }
                }
                [along]
            },
        );
        for (end, lane, sign) in self.units() {
            // Added before it is rounded, since a unit dwarfs the residual.
            let rest = self.spread.map_or(0.0, |spread| spread[end]) - row(end)[0].0[lane];
            residuals[end].0[lane] = T::of(rest + sign);
            along.0[lane] += z.map_or(0.0, |z| sign * z[end].0[lane].get());
        }
        drop(row);
        iteration.correct(operator);
        along
    }
}

impl Iterative {
    /// The commute time of each pair, aiming at `job.error`.
    pub fn commutes(&self, pairs: &[Pair], shares: &Shares, job: &Job) -> Result<Vec<Estimate>> {
        if shares.error >= job.error {
            return Ok(vec![Estimate::UNKNOWN; pairs.len()]);
        }
        Forms { solver: self, spread: None, shares, job }.all(pairs)
    }

    /// The toll from each pair's source to its target, aiming at `job.error`.
    pub fn passages(&self, pairs: &[Pair], shares: &Shares, load: &Load, job: &Job) -> Result<Vec<Estimate>> {
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        let by_columns = |targets: Vec<Run>, values: &mut [Estimate]| -> Result<()> {
            if !targets.is_empty() {
                let found = self.passages_to(&targets, pairs, &load.tolls, job)?;
                let places = targets.iter().flat_map(|run| &run.places);
                places.zip(found.into_iter().flatten()).for_each(|(&place, found)| values[place] = found);
            }
            Ok(())
        };
        by_columns(self.hubs(pairs), &mut values)?;
        let is_tried: Vec<bool> = values.iter().map(|&value| value != Estimate::UNKNOWN).collect();
        let left = job.error - load.mean.relative_error();
        if left > shares.error && load.mean.value > 0.0 {
            let shares_of =
                shares.values.iter().zip(&load.tolls).map(|(share, toll)| share * toll / load.mean.value);
            let (spread, own) = (&Vec::from_iter(shares_of), &job.with_error(left));
            complete(&mut values, pairs, job, |open| {
                let found = Forms { solver: self, spread: Some(spread), shares, job: own }.all(open)?;
                Ok(found.into_iter().map(|form| product(form, load.mean)).collect())
            })?;
        }
        // A short passage is a small difference of potentials, unless its target is the anchor.
        let open = unmet(&values, job).into_iter().filter(|&place| !is_tried[place]);
        by_columns(runs(pairs, open.collect(), TARGET, 1.0), &mut values)?;
        Ok(values)
    }

    /// Whether the commutes of `pairs` are sooner found as there plus back, from their ends' columns.
    pub fn prefers_hubs(&self, pairs: &[Pair]) -> bool {
        let hubs = self.hubs(&both_ways(pairs));
        (covered(&hubs) - pairs.len() as f64) * self.pair_seconds()
            > hubs.len() as f64 * self.column_seconds()
    }

    fn hubs(&self, pairs: &[Pair]) -> Vec<Run> {
        runs(pairs, (0..pairs.len()).collect(), TARGET, self.column_seconds() / self.pair_seconds())
    }
}
