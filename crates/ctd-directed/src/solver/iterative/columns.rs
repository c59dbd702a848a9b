//! Whole solutions in f64, with a proof of each entry's error.
//!
//! Without its anchor, Λ has an inverse with no negative entry. So if w ≥ 0 has Λw ≥ |r| at every node, no entry is off
//! by more than w. Where the right-hand side is positive, a multiple of the solution itself will do for w.

use ctd_core::lent::{Lanes, map_with};
use ctd_core::{Estimate, Job, Monitor, Result};

use super::flows::{Direction, size, worst};
use super::orthomin::{Anchor, Operator, Orthomin};
use super::system::{Iterative, MOST_STEPS};
use crate::accuracy::diverged;
use crate::solver::runs::Run;

/// Systems in a block.
const LANES: usize = 4;

/// A round aims at this part of the energy that the limits call for, but at a share of its first between those.
const OVERSHOOT: f64 = 0.01;
const ROUND_AIMS: [f64; 2] = [1e-20, 1e-2];

/// The iteration has stalled after this many rounds in a row that do not halve the worst entry.
const IDLE_ROUNDS: u32 = 3;

/// The residual of w may be this share of what it bounds.
const BOUND_RESIDUAL: f64 = 0.25;

/// Where the right-hand side has zeros, the slowest walk is first taken to last this many times as long as the mean.
const SLOWEST_WALK: f64 = 16.0;

/// Attempts at a residual that proves small enough.
const ATTEMPTS: usize = 3;

type Vector<const N: usize> = Vec<Lanes<f64, N>>;

/// What errors count relative to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    /// Each value itself.
    Own,
    One,
}

impl Scale {
    pub fn error_of(self, estimate: Estimate) -> f64 {
        estimate.error_beside(if self == Self::Own { estimate.value } else { 1.0 })
    }
}

/// `N` systems that are anchored at a node each.
pub(super) struct Columns<'a, const N: usize> {
    operator: Operator<'a, N>,
    anchors: [u32; N],
    iteration: Orthomin<f64, N>,
    monitor: &'a Monitor,
}

/// A solution, and a bound on the size of its residual.
struct Settled<const N: usize> {
    x: Vector<N>,
    slack: Vector<N>,
}

impl<'a, const N: usize> Columns<'a, N> {
    pub fn new(
        solver: &'a Iterative,
        direction: Direction,
        anchors: [u32; N],
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let is_ground = anchors == [solver.len() as u32 - 1; N];
        let operator =
            solver.operator(direction, if is_ground { Anchor::Ground } else { Anchor::At(anchors) });
        Ok(Self { operator, anchors, iteration: Orthomin::new(solver.len())?, monitor })
    }

    /// Each lane's greatest ratio of a size to its limit, the anchor's aside.
    fn ratios(&self, sizes: &[Lanes<f64, N>], limits: &[Lanes<f64, N>]) -> [f64; N] {
        std::array::from_fn(|lane| {
            let entries = sizes.iter().zip(limits).zip(0..).filter(|&(_, node)| node != self.anchors[lane]);
            let entries = entries.map(|((size, limit), _)| (size.0[lane].abs(), limit.0[lane]));
            worst(entries.map(|(size, limit)| if size == 0.0 { 0.0 } else { size / limit }))
        })
    }

    /// Solves until the residual is within its `limits`, if it can.
    ///
    /// Each round solves for the last one's residual, and they are summed only in the result. So that residual is not
    /// swamped by the last digit of a long time.
    fn settle(&mut self, mut residual: Vector<N>, limits: &[Lanes<f64, N>]) -> Result<Settled<N>> {
        let Operator { flows, direction, .. } = self.operator;
        let (mut x, mut slack) = (vec![Lanes::zero(); flows.len()], vec![Lanes::zero(); flows.len()]);
        // About the energy of a residual that is at its limits, with random signs.
        let squares = limits.iter().zip(&flows.through).map(|(&limit, flow)| limit * limit * flow.recip());
        let room = squares.fold(Lanes::zero(), |sum, own| sum + own);
        let (mut best, mut idle, mut steps) = (f64::INFINITY, 0, 0);
        loop {
            let ratios = self.ratios(&residual, limits);
            let ratio = worst(ratios.into_iter());
            idle = if ratio < best / 2.0 { 0 } else { idle + 1 };
            best = best.min(ratio);
            if ratio <= 1.0 || ratio.is_infinite() || idle == IDLE_ROUNDS || steps >= MOST_STEPS {
                break;
            }
            self.iteration.start(&self.operator, |r| r.copy_from_slice(&residual));
            // The slowest modes hold most of the first energy, but not of the last.
            let aim = |lane: usize| {
                let share = (ratios[lane].powi(-2)).min(room.0[lane] / self.iteration.first_energy(lane));
                if ratios[lane] <= 1.0 {
                    1.0
                } else {
                    (OVERSHOOT * share).clamp(ROUND_AIMS[0], ROUND_AIMS[1])
                }
            };
            let aims = std::array::from_fn(aim);
            self.iteration.reduce(&self.operator, aims, MOST_STEPS - steps, self.monitor)?;
            steps += self.iteration.steps;

            let step = &*self.iteration.x;
            let row = flows.row::<f64, f64, N, true>(direction, step);
            flows.simd.run(
                #[inline(always)]
                || {
                    for node in 0..flows.len() {
                        let [net, gross] = row(node);
                        slack[node] += (gross + size(residual[node])) * (2.0 * f64::EPSILON);
                        residual[node] -= net;
                        x[node] += step[node];
                    }
                },
            );
            (0..N).for_each(|lane| residual[self.anchors[lane] as usize].0[lane] = 0.0);
        }
        slack.iter_mut().zip(residual).for_each(|(slack, residual)| *slack += size(residual));
        Ok(Settled { x, slack })
    }

    /// A bound on each entry of the solution for `sizes`, which are positive.
    pub fn bound(&mut self, sizes: Vector<N>) -> Result<Vector<N>> {
        let limits: Vector<N> = sizes.iter().map(|&size| size * BOUND_RESIDUAL).collect();
        let Settled { x, slack } = self.settle(sizes, &limits)?;
        let shares = self.ratios(&slack, &limits).map(|ratio| ratio * BOUND_RESIDUAL);
        let factors = Lanes(shares.map(|share| (1.0 - share).max(0.0).recip()));
        Ok(x.into_iter().map(|own| size(own) * factors).collect())
    }

    /// The solutions for right-hand sides with no negative entry. They aim at the error `aim`.
    fn solve(&mut self, b: impl Fn() -> Vector<N>, aim: f64, scale: Scale) -> Result<Vec<Vec<Estimate>>> {
        let through = &self.operator.flows.through;
        let mut limits = b();
        let is_positive = self.ratios(&vec![Lanes::splat(1.0); limits.len()], &limits).map(f64::is_finite);
        let mean =
            limits.iter().fold(Lanes::zero(), |sum, &own| sum + own) * through.iter().sum::<f64>().recip();
        for (limit, flow) in limits.iter_mut().zip(through) {
            let even = mean * (flow / SLOWEST_WALK);
            *limit = Lanes::from_fn(|lane| if is_positive[lane] { limit.0[lane] } else { even.0[lane] })
                * (aim / 2.0);
        }
        let (mut best, mut least) = (Vec::new(), f64::INFINITY);
        for _ in 0..ATTEMPTS {
            let Settled { x, slack } = self.settle(b(), &limits)?;
            let shares = self.ratios(&slack, &b());
            let errors = if scale == Scale::Own && shares.iter().all(|&share| share <= aim) {
                x.iter().map(|&own| size(own) * Lanes(shares.map(|share| share / (1.0 - share)))).collect()
            } else {
                self.bound(
                    slack
                        .iter()
                        .zip(&limits)
                        .map(|(&slack, &limit)| slack + limit * BOUND_RESIDUAL)
                        .collect(),
                )?
            };
            let column = |lane: usize| -> Vec<Estimate> {
                let rounded = |x: f64, error: f64| Estimate {
                    value: x.max(0.0),
                    error: error + 2.0 * f64::EPSILON * x.abs(),
                };
                x.iter().zip(&errors).map(|(x, error)| rounded(x.0[lane], error.0[lane])).collect()
            };
            let found: Vec<Vec<Estimate>> = (0..N).map(column).collect();
            let reached = worst(found.iter().flatten().map(|&estimate| scale.error_of(estimate)));
            let has_improved = reached < least / 2.0;
            if has_improved || best.is_empty() {
                (best, least) = (found, reached);
            }
            if reached <= aim || !has_improved {
                break;
            }
            limits.iter_mut().for_each(|limit| *limit = *limit * (aim / reached / 2.0));
        }
        Ok(best)
    }
}

impl Iterative {
    /// Gb for each of `columns`, which have no negative entry, aiming at `job.error`.
    pub fn solve(&self, columns: &[Vec<f64>], scale: Scale, job: &Job) -> Result<Vec<Vec<Estimate>>> {
        let ground = self.len() as u32 - 1;
        self.by_blocks(columns.len(), |column| (ground, &columns[column]), scale, job, |_, found| Ok(found))
    }

    /// The toll of each pair in `targets`, run after run. Fails if an iteration gets nowhere.
    pub(super) fn passages_to(
        &self,
        targets: &[Run],
        pairs: &[[u32; 2]],
        tolls: &[f64],
        job: &Job,
    ) -> Result<Vec<Vec<Estimate>>> {
        let read = |column: usize, found: Vec<Estimate>| {
            let found =
                Vec::from_iter(targets[column].places.iter().map(|&place| found[pairs[place][0] as usize]));
            if found.iter().all(|own| own.error.is_finite()) {
                Ok(found)
            } else {
                Err(diverged("a first passage", job))
            }
        };
        self.by_blocks(targets.len(), |column| (targets[column].hub, tolls), Scale::Own, job, read)
    }

    /// Solves `count` systems, each with the anchor and tolls that `system` gives, and has `read` read each solution.
    fn by_blocks<'a, R: Send>(
        &self,
        count: usize,
        system: impl Fn(usize) -> (u32, &'a [f64]) + Sync,
        scale: Scale,
        job: &Job,
        read: impl Fn(usize, Vec<Estimate>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        job.monitor.start("solving", count, count as f64 * self.column_seconds())?;
        let width = if count <= 2 { 1 } else { LANES };
        let solve = |_: &mut (), block: usize| {
            let columns = block * width..count.min((block + 1) * width);
            let system = |lane: usize| system((columns.start + lane).min(columns.end - 1));
            let found = match width {
                1 => self.solve_block::<1>(system, scale, job)?,
                _ => self.solve_block::<LANES>(system, scale, job)?,
            };
            job.monitor.advance(columns.len())?;
            columns.zip(found).map(|(column, found)| read(column, found)).collect::<Result<Vec<R>>>()
        };
        let blocks = count.div_ceil(width);
        Ok(map_with(blocks, &self.workers(blocks), || Ok(()), solve)?.into_iter().flatten().collect())
    }

    fn solve_block<'a, const N: usize>(
        &self,
        system: impl Fn(usize) -> (u32, &'a [f64]),
        scale: Scale,
        job: &Job,
    ) -> Result<Vec<Vec<Estimate>>> {
        let systems: [_; N] = std::array::from_fn(system);
        let currents = |(node, &weight): (usize, &f64)| {
            Lanes(
                systems
                    .map(|(anchor, tolls)| if node == anchor as usize { 0.0 } else { weight * tolls[node] }),
            )
        };
        let mut columns =
            Columns::new(self, Direction::Forward, systems.map(|(anchor, _)| anchor), &job.monitor)?;
        columns.solve(|| self.weights.iter().enumerate().map(currents).collect(), job.error, scale)
    }
}
