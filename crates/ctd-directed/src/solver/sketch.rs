//! Commute times from random potentials.
//!
//! Give each arc a random current of ±√(f/2), and let c be what that leaves at the nodes, so that E[ccᵀ] = S. Then
//! z = Λ⁺c has  E[(bᵀz)²] = xᵀSx  with x = Λ⁺ᵀb, which is the commute time. Most of x lies at the pair's own ends. With
//! x₀ for that part,  (bᵀz)² − (x₀ᵀc)² + x₀ᵀSx₀  has the same mean and spreads less. Kemeny's constant is the mean
//! variance of z under π.

use ctd_approx::{Reached, Size, Spread, root_mean_square};
use ctd_core::lent::{Lanes, Real, Signs};
use ctd_core::memory::MORE_MEMORY;
use ctd_core::{Estimate, Job, Pair, Result, Settings, Workload};
use rayon::prelude::*;

use super::chain::Chain;
use super::iterative::Iterative;
use super::prepared::{Solver, Way};
use super::rows::{ROWS_PER_TASK, Rows};
use crate::accuracy::diverged;

/// Rough solves first leave this share of the energy. Each further try cuts it by the second, down to the third.
const FIRST_AIM: f64 = 3e-3;
const AIM_STEP: f64 = 0.1;
const LEAST_AIM: f64 = 1e-8;

/// They are checked against solves that leave this much less.
const REFERENCE_AIM: f64 = 1e-2;

/// The share of the error that may come from rough solves or rough shares.
const BIAS_SHARE: f64 = 0.25;

/// A generous bound on the roundings in one potential or current, and the share of the error that they may take.
const ROUNDINGS: f64 = 16.0;
const BLUR_SHARE: f64 = 0.05;

/// The bytes of each arc's flow, and of each query's sums and one block of its draws.
const ARC_BYTES: usize = 36;
const QUERY_BYTES: usize = 72;
const DRAW_BYTES: usize = 128;

/// What to estimate.
#[derive(Clone, Copy)]
pub(crate) enum Sample<'a> {
    Commutes(&'a [Pair]),
    Kemeny,
}

/// How to estimate it.
#[derive(Clone, Copy)]
pub(crate) struct Sketching<'a> {
    pub size: Size,
    /// Makes the currents differ from those of other components.
    pub branch: u64,
    pub settings: &'a Settings,
    pub job: &'a Job,
}

/// A pair, and x₀ = `near[0]` e_u − `near[1]` e_v with its energy.
struct Query {
    ends: [usize; 2],
    near: [f64; 2],
    energy: f64,
}

impl Query {
    fn new(pair: Pair, inward: &Rows, through: &[f64]) -> Self {
        let ([u, v], ends) = (pair, pair.map(|end| end as usize));
        let [own, other] = ends.map(|end| through[end].recip());
        let between: f64 = [[u, v], [v, u]].iter().filter_map(|&ends| inward.weight(ends)).sum();
        // Of all multiples, the one that is nearest to x.
        let multiple = (own + other) / (own + other + between * own * other);
        Self { ends, near: [multiple * own, multiple * other], energy: multiple * (own + other) }
    }
}

/// One block of columns.
struct Block<T, const N: usize> {
    currents: Vec<Lanes<T, N>>,
    potentials: Vec<Lanes<T, N>>,
}

/// Takes currents, and the share of their energy that may be left.
type Solve<'a, T, const N: usize> = dyn Fn(&[Lanes<T, N>], f64) -> Result<Vec<Lanes<T, N>>> + Sync + 'a;

struct Sketcher<'a> {
    solver: &'a Solver,
    /// The flows, by the position that they enter.
    inward: Rows,
    /// None for Kemeny's constant.
    queries: Option<Vec<Query>>,
    how: Sketching<'a>,
}

impl Solver {
    /// An estimate with its standard error for each query on the closed `chain`, or an unknown where it cannot serve.
    pub fn sketch(
        &self,
        chain: Chain,
        sample: Sample<'_>,
        how: Sketching<'_>,
    ) -> Result<(Vec<Estimate>, Option<Reached>)> {
        let count = if let Sample::Commutes(pairs) = sample { pairs.len() } else { 1 };
        let shares = self.shares();
        if !shares.are_all_known() || shares.error > BIAS_SHARE * how.size.usual_error() {
            return Ok((vec![Estimate::UNKNOWN; count], None));
        }
        let shared = (ARC_BYTES * chain.rows.heads.len() + QUERY_BYTES * count) as u64;
        let _reserved =
            how.settings.memory.reserve("the sketch", shared + self.drawing_bytes(count), MORE_MEMORY)?;
        let inward = chain.rows.in_order(&self.order).transposed().scaled(|_, from| shares.values[from]);
        drop(chain);
        let through = inward.sums();
        let query = |pair| Query::new(pair, &inward, &through);
        let queries = match sample {
            Sample::Commutes(pairs) => {
                Some(self.placed(pairs).into_par_iter().with_min_len(ROWS_PER_TASK).map(query).collect())
            }
            Sample::Kemeny => None,
        };
        let sketcher = Sketcher { solver: self, inward, queries, how };
        match &self.way {
            Way::Iterative(solver) => {
                sketcher.run::<f32, 16>(&|currents, aim| solver.solve_roughly(currents, aim, how.job), true)
            }
            Way::Direct(factor) => {
                let solve = |currents: &[Lanes<f64, 8>], _| {
                    let mut tile = Vec::from_iter(
                        currents.iter().zip(&shares.values).map(|(&own, share)| own * share.recip()),
                    );
                    factor.substitute(&mut tile, false);
                    Ok(tile)
                };
                sketcher.run(&solve, false)
            }
        }
    }

    /// The bytes of one worker that draws for `count` queries, beside the solver's own.
    fn drawing_bytes(&self, count: usize) -> u64 {
        (DRAW_BYTES * (self.order.len() + count)) as u64
    }
}

impl Sketcher<'_> {
    fn count(&self) -> usize {
        self.queries.as_ref().map_or(1, Vec::len)
    }

    fn block<T: Real, const N: usize>(
        &self,
        number: usize,
        aim: f64,
        solve: &Solve<'_, T, N>,
    ) -> Result<Block<T, N>> {
        let signs = Signs(self.how.settings.seed).branch(self.how.branch).branch(number as u64);
        let mut currents = vec![Lanes::zero(); self.inward.len()];
        self.how.settings.simd.run(
            #[inline(always)]
            || {
                for to in 0..self.inward.len() {
                    for (arc, (from, flow)) in self.inward.range(to).zip(self.inward.row(to)) {
                        let current = signs.times(arc, 0, (flow / 2.0).sqrt());
                        currents[from] += current;
                        currents[to] -= current;
                    }
                }
            },
        );
        Ok(Block { potentials: solve(&currents, aim)?, currents })
    }

    /// Each query's draws in a block.
    fn draws<T: Real, const N: usize>(&self, block: &Block<T, N>) -> Vec<Lanes<f64, N>> {
        let Some(queries) = &self.queries else {
            let weighted =
                || block.potentials.iter().map(|z| z.cast::<f64>()).zip(&self.solver.shares().values);
            let mean = weighted().fold(Lanes::zero(), |sum, (z, &share)| sum + z * share);
            return vec![
                weighted().fold(Lanes::zero(), |sum, (z, &share)| sum + (z - mean) * (z - mean) * share),
            ];
        };
        let draw = |&Query { ends: [u, v], near, energy }: &Query| {
            let whole = block.potentials[u].cast::<f64>() - block.potentials[v].cast();
            let near = block.currents[u].cast::<f64>() * near[0] - block.currents[v].cast::<f64>() * near[1];
            (whole - near) * (whole + near) + Lanes::splat(energy)
        };
        queries.par_iter().with_min_len(ROWS_PER_TASK).map(draw).collect()
    }

    /// About the value of each query, from one block, and never under its known part.
    fn sizes<T: Real, const N: usize>(&self, block: &Block<T, N>) -> Vec<f64> {
        let draws = self.draws(block);
        (0..self.count()).map(|query| mean(draws[query]).max(self.least(query))).collect()
    }

    fn least(&self, query: usize) -> f64 {
        self.queries.as_ref().map_or(0.0, |queries| queries[query].energy)
    }

    /// Whether each query is clear of rounding: of its two potentials, and of the currents everywhere.
    fn clear<T: Real, const N: usize>(&self, block: &Block<T, N>) -> Vec<bool> {
        let height = |node: usize| mean(block.potentials[node].cast::<f64>() * block.potentials[node].cast());
        let heights = |query: usize| match &self.queries {
            Some(queries) => queries[query].ends.map(height).iter().sum::<f64>(),
            None => {
                self.solver.shares().values.iter().enumerate().map(|(node, share)| share * height(node)).sum()
            }
        };
        let is_clear = |(query, size): (usize, f64)| {
            (ROUNDINGS * T::EPSILON).powi(2) * (size + heights(query) / size)
                <= BLUR_SHARE * self.how.size.usual_error()
        };
        self.sizes(block).into_iter().enumerate().map(is_clear).collect()
    }

    /// The loosest aim that leaves the clear queries little bias, with that bias: the first block is solved twice.
    fn audit<T: Real, const N: usize>(&self, solve: &Solve<'_, T, N>) -> Result<(f64, f64, Vec<bool>)> {
        let mut aim = FIRST_AIM;
        while aim >= LEAST_AIM {
            let found = self.draws(&self.block(0, aim, solve)?);
            let reference = self.block(0, aim * REFERENCE_AIM, solve)?;
            let (right, sizes, clear) =
                (self.draws(&reference), self.sizes(&reference), self.clear(&reference));
            let gap = |query: usize| mean(found[query] - right[query]) / sizes[query];
            let bias = root_mean_square(
                Vec::from_iter((0..self.count()).filter(|&query| clear[query]).map(gap)).into_iter(),
            );
            if bias <= BIAS_SHARE * self.how.size.usual_error() {
                return Ok((aim, bias, clear));
            }
            aim *= AIM_STEP;
        }
        Err(diverged("a sketch", self.how.job))
    }

    fn run<T: Real, const N: usize>(
        &self,
        solve: &Solve<'_, T, N>,
        is_rough: bool,
    ) -> Result<(Vec<Estimate>, Option<Reached>)> {
        let Sketching { size, settings, job, .. } = self.how;
        let (aim, bias, clear) =
            if is_rough { self.audit(solve)? } else { (0.0, 0.0, self.clear(&self.block(0, 0.0, solve)?)) };
        if !clear.contains(&true) {
            return Ok((vec![Estimate::UNKNOWN; self.count()], None));
        }
        let (bias, mut spread) = (bias + self.solver.shares().error, Spread::new(self.count()));
        let each = self.solver.drawing_bytes(self.count())
            + if is_rough { Iterative::worker_bytes(self.inward.len()) } else { 0 };
        let mut wanted = size.first_columns();
        loop {
            let blocks: Vec<usize> = (spread.draws() / N..wanted.div_ceil(N)).collect();
            job.monitor.start(
                "sketching",
                blocks.len(),
                self.solver.seconds(Workload::projections(blocks.len() * N)),
            )?;
            let workers = settings.memory.workers(blocks.len(), each);
            for wave in blocks.chunks(workers.count()) {
                let draw = |&number: &usize| {
                    let draws = self.draws(&self.block(number, aim, solve)?);
                    job.monitor.advance(1).map(|()| draws)
                };
                for draws in wave.par_iter().map(draw).collect::<Result<Vec<_>>>()? {
                    spread.add(N.min(wanted - spread.draws()), |query| draws[query].0);
                }
            }
            let estimate = |query: usize| match spread.estimate(query, bias) {
                found if clear[query] && found.error.is_finite() => {
                    Estimate { value: found.value.max(self.least(query)), ..found }
                }
                _ => Estimate::UNKNOWN,
            };
            let estimates: Vec<Estimate> = (0..self.count()).map(estimate).collect();
            let known = estimates.iter().filter(|&&found| found != Estimate::UNKNOWN);
            let error =
                root_mean_square(Vec::from_iter(known.map(|found| found.relative_error())).into_iter());
            let weight = |query: usize| {
                if estimates[query].value > 0.0 { estimates[query].value.recip() } else { 0.0 }
            };
            wanted = size.columns_wanted(spread.draws(), error, || spread.margin(weight));
            if wanted <= spread.draws() {
                return Ok((estimates, Some(Reached { dim: spread.draws(), error })));
            }
        }
    }
}

fn mean<const N: usize>(draws: Lanes<f64, N>) -> f64 {
    draws.0.iter().sum::<f64>() / N as f64
}
