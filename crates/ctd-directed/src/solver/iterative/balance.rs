//! Finding π and the preconditioner, each of which needs the other.
//!
//! Sweeps of Gauss and Seidel give every node its scale among its neighbours. The preconditioner of those rough flows
//! then serves to solve Λᵀx = −excess, and π is multiplied by 1 + x. It is made again if π has moved far.

use ctd_core::lent::{Lanes, Preconditioner, Prices};
use ctd_core::{Job, Result, Settings, Workload};

use super::columns::Columns;
use super::flows::{Direction, Flows, worst};
use super::orthomin::{Anchor, Operator, Orthomin};
use super::system::{Iterative, MOST_STEPS};
use crate::accuracy::diverged;
use crate::solver::chain::{Chain, greatest};
use crate::solver::rows::Rows;
use crate::solver::shares::{Shares, sum};

/// The first preconditioner waits until a sweep changes no share by more than this, or for so many pairs of sweeps.
/// One pair takes about a hundredth of the time of making it again.
const SETTLED: f64 = 0.015;
const MOST_SWEEPS: usize = 48;

/// A preconditioner serves while no share has fallen or risen by more than these factors.
const MOST_FALL: f64 = 3.0;
const MOST_RISE: f64 = 8.0;

/// Each preconditioner gains a few decades of π, so a steeper chain is one for the factor.
const MOST_PRECONDITIONERS: usize = 8;
const WIDEST_RANGE: f64 = 1e40;

/// The share of the energy that the first round on a preconditioner leaves. The others aim at the second part of what
/// the imbalance calls for, but at a share between those.
const FIRST_AIM: f64 = 1e-4;
const OVERSHOOT: f64 = 0.01;
const ROUND_AIMS: [f64; 2] = [1e-22, 1e-2];

/// A round cuts no share by more than this, since it cannot tell a small one from zero.
const DEEPEST_CUT: f64 = 1e-3;

/// The flows have stalled after this many rounds in a row that do not halve their imbalance.
const IDLE_ROUNDS: u32 = 3;

/// The shares aim at this part of the error, and at least at the second, which keeps Λ's symmetric part definite.
const ERROR_SHARE: f64 = 1.0 / 16.0;
const ROUGHEST: f64 = 1e-2;

/// If their proof shows that missed by more than this factor, they are improved once more.
const LEEWAY: f64 = 3.0;

/// The relative rounding error of a flow.
const FLOW_ROUNDING: f64 = 2.0 * f64::EPSILON;

/// A chain by both ends of its arcs, with a guess at π.
struct Guess {
    chain: Chain,
    inward: Rows,
    /// Each node's chance of a move.
    leaving: Vec<f64>,
    shares: Vec<f64>,
    /// The first numbering's node for each of the present.
    names: Vec<u32>,
}

impl Guess {
    /// An open chain is closed by arcs from its ground to all its nodes alike, so that none of them is very rare.
    fn new(mut chain: Chain, order: &[u32]) -> Self {
        let (ground, count, mut order) = (chain.ground, chain.len(), order.to_vec());
        if chain.is_open {
            let rows = &chain.rows;
            let length = |row: usize| if row == ground as usize { row } else { rows.range(row).len() };
            chain.rows = Rows::listed(count, length, |row, entries| {
                entries.extend(rows.row(row).map(|(head, chance)| (head as u32, chance)));
                if row == ground as usize {
                    entries.extend((0..ground).map(|node| (node, 1.0 / f64::from(ground))));
                }
            });
            order.retain(|&node| node != ground);
            order.push(ground);
        }
        Self::in_order(chain, &vec![1.0; count], &Vec::from_iter(0..count as u32), &order)
    }

    /// Renumbers `chain`, whose nodes have these `shares` and `names`.
    fn in_order(chain: Chain, shares: &[f64], names: &[u32], order: &[u32]) -> Self {
        let Chain { rows, ground, is_open } = chain;
        let rows = { rows }.in_order(order);
        let ground = order.iter().position(|&node| node == ground).expect("an order has every node") as u32;
        let (inward, chain) = (rows.transposed(), Chain { rows, ground, is_open });
        Self {
            leaving: chain.rows.sums(),
            shares: order.iter().map(|&node| shares[node as usize]).collect(),
            names: order.iter().map(|&node| names[node as usize]).collect(),
            chain,
            inward,
        }
    }

    /// Balances each node in turn, there and back, and scales the shares to a mean of 1. Nothing is subtracted.
    /// Returns the largest relative change on the way back.
    fn sweep(&mut self) -> f64 {
        let (count, shares) = (self.shares.len(), self.shares.as_mut_slice());
        let mut balance = |node: usize| {
            let entering: f64 = self.inward.row(node).map(|(from, chance)| shares[from] * chance).sum();
            let before = std::mem::replace(&mut shares[node], entering / self.leaving[node]);
            (shares[node] / before - 1.0).abs()
        };
        (0..count).for_each(|node| _ = balance(node));
        let change = worst((0..count).rev().map(balance));
        let factor = count as f64 / self.shares.iter().sum::<f64>();
        self.shares.iter_mut().for_each(|share| *share *= factor);
        change
    }

    /// The preconditioner of the present flows, and the same guess in that one's order.
    fn precondition(self, work: Workload, settings: &Settings, job: &Job) -> Result<(Self, Preconditioner)> {
        let Self { chain, inward, shares, names, .. } = self;
        drop(inward);
        if !shares.iter().all(|&share| share >= WIDEST_RANGE.recip()) {
            return Err(diverged("the stationary shares", job));
        }
        let rows = chain.rows.scaled(|from, _| shares[from]);
        let flows = Chain {
            ground: if chain.is_open { chain.ground } else { greatest(&rows.sums()) },
            rows,
            ..chain
        };
        let (preconditioner, order) =
            flows.with_pattern(true, |pattern| pattern.precondition(work, settings, job))?;
        drop(flows);
        Ok((Self::in_order(chain, &shares, &names, &order), preconditioner))
    }

    /// How far the shares have fallen below their `basis`, unless they have moved too far for its preconditioner.
    fn staleness(&self, basis: &[f64]) -> Option<f64> {
        let falls = || basis.iter().zip(&self.shares).map(|(then, now)| then / now);
        falls()
            .all(|fall| (MOST_RISE.recip()..=MOST_FALL).contains(&fall))
            .then(|| falls().fold(1.0, f64::max))
    }

    fn flows(&self, scale: f64, settings: &Settings) -> (Flows, Vec<f64>) {
        let weights: Vec<f64> = self.shares.iter().map(|share| share * scale).collect();
        (Flows::new(&self.chain.rows, &self.inward, &weights, settings.simd), weights)
    }

    /// One round of improving the shares, which leaves the share `aim` of the excess's energy. Returns its steps.
    fn improve(
        &mut self,
        flows: &Flows,
        preconditioner: &Preconditioner,
        aim: f64,
        most: u32,
        job: &Job,
    ) -> Result<u32> {
        let operator =
            &Operator { flows, preconditioner, direction: Direction::Backward, anchor: Anchor::Mean };
        let mut iteration = Orthomin::<f64, 1>::new(flows.len())?;
        iteration.start(operator, |r| {
            r.iter_mut().zip(&flows.excess).for_each(|(r, excess)| *r = Lanes([-excess]))
        });
        iteration.reduce(operator, [aim], most, &job.monitor)?;
        self.shares
            .iter_mut()
            .zip(iteration.x.iter())
            .for_each(|(share, x)| *share *= (1.0 + x.0[0]).max(DEEPEST_CUT));
        self.sweep();
        Ok(iteration.steps)
    }
}

/// A prepared chain.
pub(crate) struct Balanced {
    pub solver: Iterative,
    /// The node at each position.
    pub order: Vec<u32>,
    /// Those of a closed chain.
    pub shares: Option<Shares>,
}

impl Iterative {
    /// Prepares `chain` for `work`, from an `order` that keeps neighbours near.
    pub fn balance(
        chain: Chain,
        order: &[u32],
        prices: Prices,
        work: Workload,
        settings: &Settings,
        job: &Job,
    ) -> Result<Balanced> {
        let aim = if chain.is_open { ROUGHEST } else { (ERROR_SHARE * job.error).min(ROUGHEST) };
        let mut guess = Guess::new(chain, order);
        for _ in 0..MOST_SWEEPS {
            job.monitor.check()?;
            if guess.sweep() <= SETTLED {
                break;
            }
        }
        let mut steps = 0;
        for _ in 0..MOST_PRECONDITIONERS {
            let mut preconditioner;
            (guess, preconditioner) = guess.precondition(work, settings, &job.muted())?;
            let (basis, mut best, mut idle, mut proven_moves) =
                (guess.shares.clone(), f64::INFINITY, 0, None);
            while let Some(staleness) = guess.staleness(&basis) {
                let (mut flows, weights) = guess.flows(preconditioner.scale, settings);
                // An imbalance adds up over the moves on the way to the ground, which are at least those of a return.
                let moves = proven_moves
                    .unwrap_or(flows.through.iter().sum::<f64>() / flows.through[flows.len() - 1]);
                let wanted = |moves: f64| (aim / moves).max(2.0 * FLOW_ROUNDING);
                let (imbalance, is_first) = (flows.imbalance(), best.is_infinite());
                idle = if imbalance < best / 2.0 { 0 } else { idle + 1 };
                best = best.min(imbalance);
                let is_stalled = idle >= IDLE_ROUNDS || steps >= MOST_STEPS;
                if imbalance <= wanted(moves) || (is_stalled && imbalance * moves <= ROUGHEST) {
                    let (total, memory) = (sum(weights.iter().copied()), settings.memory.clone());
                    let solver = Self { flows, preconditioner, weights, total, staleness, prices, memory };
                    let shares = (!guess.chain.is_open).then(|| solver.shares(job)).transpose()?;
                    let proven =
                        shares.as_ref().map_or(0.0, |shares| shares.error / (imbalance + FLOW_ROUNDING));
                    if is_stalled
                        || proven_moves.is_some()
                        || proven.is_infinite()
                        || imbalance <= LEEWAY * wanted(proven)
                    {
                        return Ok(Balanced { solver, order: guess.names, shares });
                    }
                    (flows, preconditioner, proven_moves) =
                        (solver.flows, solver.preconditioner, Some(proven));
                } else if is_stalled {
                    return Err(diverged("the stationary shares", job));
                }
                let needed = OVERSHOOT * (wanted(proven_moves.unwrap_or(moves)) / imbalance).powi(2);
                let round_aim = if is_first { FIRST_AIM } else { needed.clamp(ROUND_AIMS[0], ROUND_AIMS[1]) };
                steps += guess.improve(&flows, &preconditioner, round_aim, MOST_STEPS - steps, job)?;
            }
            if steps >= MOST_STEPS {
                break;
            }
        }
        Err(diverged("the stationary shares", job))
    }

    /// The shares of a closed chain, with a proof of their error.
    fn shares(&self, job: &Job) -> Result<Shares> {
        let (through, ground) = (&self.flows.through, self.len() as u32 - 1);
        let mut columns = Columns::new(self, Direction::Backward, [ground], &job.monitor)?;
        let imbalance = self.flows.imbalance() + FLOW_ROUNDING;
        let errors = columns.bound(through.iter().map(|flow| Lanes([imbalance * flow])).collect())?;
        // Scaling them to a sum of 1 adds their mean error to each.
        let mean: f64 =
            errors.iter().zip(&self.weights).map(|(error, weight)| error.0[0] * weight / self.total).sum();
        Ok(Shares::new(self.weights.clone(), worst(errors.iter().map(|error| error.0[0] + mean))))
    }
}
