//! Conjugate gradients, preconditioned by approximate Cholesky, in near-linear time and memory.
//!
//! Sixteen f32 systems fill a cache line at each node, so a fetched line is all used. A system that
//! f32 or the one-sample preconditioner cannot finish is solved again in f64, with a two-sample one.

mod audit;
mod currents;
mod iteration;
mod locality;
mod operator;
mod phases;
mod preconditioner;
mod projection;
mod reduction;
mod rounds;
mod sampling;
mod stages;
mod stored;
mod sweeps;
mod vicinity;
mod witness;

use std::sync::OnceLock;

use rayon::prelude::*;

pub(crate) use audit::Probes;
use currents::Currents;
use iteration::{Iteration, Outcome};
use operator::Operator;
pub(crate) use projection::RoughSolves;
use reduction::{CURRENT_NOISE, Injection, Reduction};
use stages::{PARTS, Stages};
use sweeps::{System, Vectors};
use vicinity::{Rows, Vicinity};
pub use witness::PROBES;

use super::columns::Eliminations;
use super::peel::Peeled;
use super::tiles::{DenseColumns, Inspection, Tiled, UnitColumns};
use super::{Ends, Position, Prices};
use crate::support::aligned::Aligned;
use crate::support::memory::{Budget, Workers};
use crate::support::parallel::{cached, made_once, map_with, mapped, within_pool};
use crate::support::prices::{iterating, preconditioning};
use crate::support::simd::{InstructionSet, Lanes, Real};
use crate::{Estimate, Job, Result, Settings};

/// Iterations allowed in f32, where ten to thirty are usual, and then in f64.
const QUICK_ITERATIONS: u32 = 120;
const CAREFUL_ITERATIONS: u32 = 2000;

/// Systems in a block of the f64 solver.
const CAREFUL_LANES: usize = 4;

/// The ways in which threads share the sweeps of a lone pair, and those of a block. Two ways take
/// about 7% more work, and keep threads busy when the blocks run out.
const LONE_WAYS: usize = 4;
const BLOCK_WAYS: usize = 2;
const FEW_PAIRS: usize = 128;

/// Beyond so many workers, each must have so many systems to solve, or its vectors are not worth their memory.
const EAGER_WORKERS: usize = 8;
const SYSTEMS_PER_WORKER: usize = 32;

/// From this many pairs, their head starts repay listing the operator by rows.
const HEAD_START_PAIRS: usize = 128;

/// A solve that stalls under this relative error has met the limit of f64, and is not tried again.
const FLOOR: f64 = 1e-11;

/// The relative rounding error of sums in f64 and of the exact eliminations.
const ROUNDING: f64 = 4.0 * CURRENT_NOISE;

/// The iterations for a pair rise between these, as a network's breadth-first levels do between those.
const ITERATIONS: [f64; 2] = [6.5, 21.5];
const LEVELS: [f64; 2] = [22.6, 4096.0];

/// The vectors of up to this many nodes fit in the cache.
const CACHED_NODES: usize = 100_000;

/// The time in pairs of a column, which must be more accurate, and of a block, however few it holds.
const PAIRS_PER_COLUMN: f64 = 3.5;
const PAIRS_PER_CALL: f64 = 5.0;

/// A system takes this many times as long in f64.
const CAREFUL_SLOWDOWN: f64 = 4.0;

/// The bytes kept for each node, and for each edge that peeling leaves.
const NODE_BYTES: usize = 48;
const EDGE_BYTES: usize = 56 + Rows::BYTES_PER_EDGE;

/// The bytes of a block for each node that peeling leaves: six cache lines. The stars have none, which leaves room for a seventh.
const BLOCK_BYTES: usize = 6 * 64;

/// Calls a method with the widest block that `count` systems fill for each of so many teams.
macro_rules! with_lanes {
    ($count:expr, $teams:expr, $solver:ident.$method:ident::<$($types:ty),*>($($arguments:expr),*)) => {
        match usize::div_ceil($count, $teams) {
            0..=2 => $solver.$method::<$($types,)* 1>($($arguments),*),
            3..=8 => $solver.$method::<$($types,)* 8>($($arguments),*),
            _ => $solver.$method::<$($types,)* 16>($($arguments),*),
        }
    };
}

/// The ways for a batch of pairs. Columns always take [`BLOCK_WAYS`], since their batches widen with the threads.
fn ways(pairs: usize) -> usize {
    match pairs {
        1 => LONE_WAYS,
        ..FEW_PAIRS => BLOCK_WAYS,
        _ => 1,
    }
}

/// The sizes from which a solver's time and memory are predicted.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Extent {
    pub nodes: u32,
    /// The nodes and edges that peeling leaves.
    pub core_nodes: u32,
    pub core_edges: u32,
    /// Breadth-first levels. The more a network is like a plane or a line, the more iterations it takes.
    pub levels: u32,
}

impl Extent {
    pub fn prices(self) -> Prices {
        let Self { nodes, core_nodes, core_edges, levels } = self;
        let flatness = (levels as f64 / LEVELS[0]).log(LEVELS[1] / LEVELS[0]).clamp(0.0, 1.0);
        let iterations = ITERATIONS[0] + flatness * (ITERATIONS[1] - ITERATIONS[0]);
        let each =
            if (core_nodes as usize) < CACHED_NODES { iterating::CACHED_EDGE } else { iterating::EDGE };
        let pair = iterating::SYSTEM + each * core_edges as f64 * iterations;
        let dense = iterating::NODE * nodes as f64;
        let column = PAIRS_PER_COLUMN * pair + dense;
        Prices {
            setup: preconditioning::EDGE * core_edges as f64,
            call: PAIRS_PER_CALL * pair,
            pair,
            column,
            solve: column,
            root: column,
            target: 0.0,
            projection: pair + dense,
            table: f64::INFINITY,
            labels: f64::INFINITY,
            labelled: 0.0,
        }
    }

    /// The bytes needed by the solver and one worker's block.
    pub fn memory(self) -> u64 {
        let [nodes, core_nodes, edges] =
            [self.nodes, self.core_nodes, self.core_edges].map(|count| count as usize);
        (NODE_BYTES * nodes + BLOCK_BYTES * core_nodes + EDGE_BYTES * edges) as u64
    }
}

/// The solver for one connected network.
pub(crate) struct ConjugateGradients {
    reduction: Reduction,
    quick: System<f32>,
    careful: OnceLock<System<f64>>,
    /// For each position, about the most that its potential can be off per unit of energy norm.
    sensitivity: OnceLock<Vec<f64>>,
    extent: Extent,
    prices: Prices,
    memory: Budget,
    seed: u64,
    simd: InstructionSet,
}

impl ConjugateGradients {
    /// Returns the solver and the network's node at each of its positions.
    pub fn new(
        peeled: Peeled,
        extent: Extent,
        many_solves: bool,
        settings: &Settings,
        job: &Job,
    ) -> Result<(Self, Vec<u32>)> {
        let (reduction, factor) = Reduction::new(peeled, many_solves, settings.seed, &job.monitor)?;
        Ok((Self::assemble(reduction, factor.columns, factor.stages, extent, settings), factor.order))
    }

    fn assemble(
        reduction: Reduction,
        factor: Eliminations<f32>,
        stages: Stages,
        extent: Extent,
        settings: &Settings,
    ) -> Self {
        Self {
            quick: System::new(&reduction.operator, factor, stages, settings.simd),
            reduction,
            careful: OnceLock::new(),
            sensitivity: OnceLock::new(),
            extent,
            prices: extent.prices(),
            memory: settings.memory.clone(),
            seed: settings.seed,
            simd: settings.simd,
        }
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    fn len(&self) -> usize {
        self.reduction.core_start + self.reduction.core_size
    }

    /// The bytes that it has reserved and does not hold between solves.
    pub fn idle_bytes(&self) -> u64 {
        let (Operator { ends, stars, .. }, factor) = (&self.reduction.operator, &self.quick.factor);
        // An edge or a spoke has its weight in both precisions.
        let links = (ends.len() + stars.parents.len())
            * (size_of::<[u32; 2]>() + size_of::<f64>() + size_of::<f32>());
        let held = NODE_BYTES * self.len() + links + factor.parents.len() * size_of::<(u32, f32)>();
        self.extent.memory().saturating_sub(held as u64)
    }

    /// The bytes that a worker takes for the potentials of `columns` at once.
    pub fn block(&self, columns: usize) -> u64 {
        let each =
            self.reduction.core_size * Vectors::<f32, f64, 1>::BYTES_PER_NODE + self.len() * size_of::<f64>();
        (columns * each) as u64
    }

    /// The threads that may share `count` systems, whose solutions are kept in precision `X`.
    fn workers<X: Real>(&self, count: usize) -> Workers {
        let tasks = count.min(EAGER_WORKERS).max(count / SYSTEMS_PER_WORKER);
        self.memory.workers(tasks, (self.len() * Vectors::<f32, X, 16>::BYTES_PER_NODE) as u64)
    }

    /// The blocks that keep `workers` busy, if each is shared in so many `ways`.
    fn teams(&self, workers: &Workers, ways: usize) -> usize {
        workers.count().div_ceil(if self.quick.stages.are_cut() { ways } else { 1 })
    }

    fn iteration<'a, T>(
        &'a self,
        system: &'a System<T>,
        most_iterations: u32,
        tolerance: f64,
        job: &'a Job,
    ) -> Iteration<'a, T> {
        let true_operator = &self.reduction.operator;
        Iteration {
            system,
            true_operator,
            tolerance,
            most_iterations,
            witness: None,
            simd: self.simd,
            monitor: &job.monitor,
        }
    }

    fn careful<'a>(&'a self, tolerance: f64, job: &'a Job) -> Result<Iteration<'a, f64>> {
        let system = cached(&self.careful, || {
            let Reduction { operator, core_size, .. } = &self.reduction;
            let factor = self.reduction.careful_factor(!self.seed, &job.monitor)?;
            Ok(System::new(operator, factor, Stages::whole(*core_size), self.simd))
        })?;
        Ok(self.iteration(system, CAREFUL_ITERATIONS, tolerance, job))
    }

    /// The energy of each pair's current, `N` at a time, with a head start if there are `rows`.
    fn energies<T: Real, const N: usize>(
        &self,
        iteration: &Iteration<'_, T>,
        pairs: &[&Injection],
        rows: Option<&Rows<'_>>,
        workers: &Workers,
    ) -> Result<Vec<Outcome>> {
        let blocks: Vec<_> = pairs.chunks(N).collect();
        let sensitivity = &self.sensitivity()[self.reduction.core_start..];
        let exposure = |pair: &Injection| -> f64 {
            pair.currents.iter().map(|&(node, amount)| amount.abs() * sensitivity[node as usize]).sum()
        };
        let workspace =
            || Ok((Vectors::<T, T, N>::new(iteration.system, ways(pairs.len()))?, rows.map(Vicinity::new)));
        let outcomes = map_with(blocks.len(), workers, workspace, |(vectors, vicinity), block| {
            let advance = |&pair: &&Injection| {
                vicinity.as_mut().map_or_else(|| pair.clone(), |near| near.advance(pair))
            };
            let advanced: Vec<Injection> = blocks[block].iter().map(advance).collect();
            let both = blocks[block].iter().zip(&advanced);
            let exposures =
                &Vec::from_iter(both.map(|(&before, after)| exposure(before).max(exposure(after))));
            let currents: Currents<'_, T, N> = Currents::Pairs { pairs: &advanced, exposures };
            let outcomes = iteration.run(vectors, &currents)?;
            iteration.monitor.advance(blocks[block].len())?;
            Ok(outcomes)
        })?;
        Ok(outcomes.into_iter().flatten().take(pairs.len()).collect())
    }

    /// Solves for `columns`, `N` at a time.
    fn potentials<T: Real, const N: usize>(
        &self,
        iteration: &Iteration<'_, T>,
        columns: &[usize],
        io: &dyn Tiled,
        workers: &Workers,
    ) -> Result<Vec<Outcome>> {
        let core_start = self.reduction.core_start;
        let blocks: Vec<_> = columns.chunks(N).collect();
        let workspace = || {
            Ok((
                Vectors::<T, f64, N>::new(iteration.system, BLOCK_WAYS)?,
                Aligned::<Lanes<f64, N>>::zeroed(self.len())?,
            ))
        };
        let outcomes = map_with(blocks.len(), workers, workspace, |(vectors, tile), block| {
            io.load(blocks[block], bytemuck::cast_slice_mut(tile), N);
            let known = self.simd.run(
                #[inline(always)]
                || self.reduction.restrict(tile),
            );
            let currents = Currents::Everywhere { amounts: &tile[core_start..], known };
            let outcomes = iteration.run(vectors, &currents)?;
            tile[core_start..].copy_from_slice(&vectors.x);
            self.simd.run(
                #[inline(always)]
                || self.reduction.extend(tile),
            );
            let errors: Vec<f64> = outcomes.iter().map(|outcome| outcome.remainder.sqrt()).collect();
            io.store_with_errors(blocks[block], bytemuck::cast_slice(tile), N, &errors);
            iteration.monitor.advance(blocks[block].len())?;
            Ok(outcomes)
        })?;
        Ok(outcomes.into_iter().flatten().take(columns.len()).collect())
    }

    /// Solves for columns `0..count` of `io`, and returns their errors in the energy norm.
    fn solve_columns(&self, count: usize, io: &dyn Tiled, job: &Job) -> Result<Vec<f64>> {
        job.monitor.start("solving", count, self.prices.call + count as f64 * self.prices.column)?;
        let tolerance = job.error.powi(2);
        let quick = self.iteration(&self.quick, QUICK_ITERATIONS, tolerance, job);
        let all: Vec<usize> = (0..count).collect();
        let workers = &self.workers::<f64>(count);
        let teams = self.teams(workers, BLOCK_WAYS);
        let mut outcomes = with_lanes!(count, teams, self.potentials::<f32>(&quick, &all, io, workers))?;
        let failed: Vec<usize> =
            (0..count).filter(|&i| !outcomes[i].meets(tolerance.max(FLOOR * FLOOR))).collect();
        if !failed.is_empty() {
            job.monitor.start(
                "solving in double precision",
                failed.len(),
                CAREFUL_SLOWDOWN * failed.len() as f64 * self.prices.column,
            )?;
            let again =
                self.potentials::<f64, CAREFUL_LANES>(&self.careful(tolerance, job)?, &failed, io, workers)?;
            failed.iter().zip(again).for_each(|(&i, outcome)| outcomes[i] = outcome);
        }
        Ok(outcomes.iter().map(|outcome| outcome.remainder.sqrt()).collect())
    }

    /// About the most that G_uu can be: what a current spends on its way to the core, and then in it.
    pub fn height(&self, node: Position) -> f64 {
        self.reduction.inject([node, self.ground(node)]).known + self.sensitivity()[node.index()].powi(2)
    }

    /// An error e of energy norm 1 has |e_k| ≤ √G_kk in the core. With k's shares f and pivot D,
    /// G_kk = 1/D + fᵀGf ≤ 1/D + Σ f_j G_jj. The exact eliminations only average the core's errors.
    fn sensitivity(&self) -> &[f64] {
        let make = || {
            let (System { factor, stages, .. }, mut bounds) = (&self.quick, vec![Lanes([0.0]); self.len()]);
            let core = &mut bounds[self.reduction.core_start..];
            within_pool(stages.are_cut(), || {
                for stage in stages.for_ways(PARTS).iter().rev() {
                    stage.views(core).into_par_iter().for_each(|view| {
                        for k in view.part.clone().rev().filter(|&k| k + 1 < factor.len()) {
                            let term =
                                |(parent, share): (usize, f32)| share.get() * view.get::<true>(parent).0[0];
                            let above: f64 = factor.column(k).map(term).sum();
                            view.own[k - view.part.start] = Lanes([factor.pivots[k].recip() + above]);
                        }
                    });
                }
            });
            self.reduction.extend(&mut bounds);
            // The factor is approximate, hence the 2.
            mapped(&bounds, |bound| (2.0 * bound.0[0].abs()).sqrt())
        };
        made_once(&self.sensitivity, make).as_slice()
    }
}

/// The contract of [`Solver`](super::Solver).
impl ConjugateGradients {
    pub fn prices(&self) -> Prices {
        self.prices
    }

    pub fn ground(&self, _node: Position) -> Position {
        Position(self.len() as u32 - 1)
    }

    pub fn resistances(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let tolerance = (job.error - 2.0 * ROUNDING).max(ROUNDING);
        // A current that never reaches the core needs no iteration.
        let settle = |injection: &Injection| match injection.currents.is_empty() {
            true => Outcome { energy: injection.known, remainder: 0.0, gap: 0.0 },
            false => Outcome::FAILED,
        };
        let injections: Vec<Injection> = pairs.iter().map(|&pair| self.reduction.inject(pair)).collect();
        let mut outcomes: Vec<Outcome> = injections.iter().map(settle).collect();
        for careful in [false, true] {
            let (open, ends): (Vec<usize>, Vec<&Injection>) =
                (0..).zip(&injections).filter(|&(i, _)| !outcomes[i].meets(tolerance)).unzip();
            if open.is_empty() {
                break;
            }
            let seconds = self.prices.call + open.len() as f64 * self.prices.pair;
            let workers = &self.workers::<f32>(open.len());
            let found = if careful {
                job.monitor.start("solving in double precision", open.len(), CAREFUL_SLOWDOWN * seconds)?;
                self.energies::<f64, CAREFUL_LANES>(&self.careful(tolerance, job)?, &ends, None, workers)?
            } else {
                job.monitor.start("solving", open.len(), seconds)?;
                let quick = self.iteration(&self.quick, QUICK_ITERATIONS, tolerance, job);
                let Reduction { operator, core_size, .. } = &self.reduction;
                let rows = (open.len() >= HEAD_START_PAIRS).then(|| Rows::new(operator, *core_size));
                let teams = self.teams(workers, ways(open.len()));
                with_lanes!(open.len(), teams, self.energies::<f32>(&quick, &ends, rows.as_ref(), workers))?
            };
            open.iter().zip(found).for_each(|(&i, outcome)| outcomes[i] = outcome);
        }
        let estimate = |Outcome { energy, remainder, .. }| Estimate {
            value: energy,
            error: remainder + ROUNDING * energy.abs(),
        };
        Ok(outcomes.into_iter().map(estimate).collect())
    }

    pub fn entries(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let columns = UnitColumns::new(pairs);
        let errors = self.solve_columns(columns.len(), &columns, job)?;
        Ok(columns.finish(|column, node, value| self.potential_error(node, value, errors[column])))
    }

    pub fn inspect(&self, columns: &Inspection<'_>, job: &Job) -> Result<()> {
        self.solve_columns(columns.sources.len(), columns, job).map(drop)
    }

    pub fn solve(
        &self,
        currents: &[f64],
        potentials: &mut [f64],
        width: usize,
        job: &Job,
    ) -> Result<Vec<f64>> {
        self.solve_columns(width, &DenseColumns::new(currents, potentials, width), job)
    }

    pub fn solve_tile(&self, tile: &mut [Lanes<f64, 8>], job: &Job) -> Result<f64> {
        let currents: Vec<f64> = bytemuck::cast_slice(tile).to_vec();
        Ok(self.solve(&currents, bytemuck::cast_slice_mut(tile), 8, job)?.into_iter().fold(0.0, f64::max))
    }

    /// The rows of sixteen f32 that a projector works in.
    pub fn workspace_rows(&self) -> usize {
        self.reduction.core_size * Vectors::<f32, f32, 1>::BYTES_PER_NODE / size_of::<f32>()
    }

    pub fn potential_error(&self, node: Position, size: f64, column_error: f64) -> f64 {
        ROUNDING * size.abs() + self.sensitivity()[node.index()] * column_error
    }
}
