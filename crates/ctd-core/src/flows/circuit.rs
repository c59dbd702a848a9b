//! A graph with solvers, and the flows that can be driven through it.

use std::ops::Range;

use super::loads::lendable;
use super::potentials::{Drive, Potentials};
use super::tile::LANES;
use super::wiring::{Role, Wiring};
use crate::solver::Prices;
use crate::{Exact, Graph, Job, Node, Result, Settings, SolvedPart, SolverKind, Workload};

/// A fold gives each thread this many columns at once: the widest block that a solver takes.
const COLUMNS_PER_THREAD: usize = 16;

/// Held potentials may take this share of the memory. The rest is for the solvers' own blocks.
const HELD_SHARE: f64 = 0.7;

/// An error in energy may all lie on the strongest edges, so currents need a solve this much better.
const CURRENT_MARGIN: f64 = 1e-4;

/// An answer that took a solver of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Found<T> {
    /// The answer.
    pub answer: T,
    /// That solver, unless no node was left to solve for.
    pub solver: Option<SolverKind>,
}

/// A graph with prepared solvers.
pub struct Circuit {
    pub(super) wiring: Wiring,
    pub(super) settings: Settings,
}

impl Circuit {
    /// The graph of `exact` as it is, on its solvers.
    pub fn new(exact: &Exact) -> Self {
        Self { wiring: Wiring::of_exact(exact), settings: exact.settings().clone() }
    }

    /// `graph` with a role for each node and `leaks` to the earth, on a new solver for `columns` flows.
    pub(super) fn with_roles(
        graph: &Graph,
        roles: &[Role],
        leaks: &[(Node, f64)],
        columns: usize,
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let prepare = |network| SolvedPart::of_network(network, Workload::solves(columns), settings, job);
        Ok(Self { wiring: Wiring::with_roles(graph, roles, leaks, prepare)?, settings: settings.clone() })
    }

    /// Its graph.
    pub fn graph(&self) -> &Graph {
        &self.wiring.graph
    }

    /// How many columns of potentials fit in memory at once: a multiple of eight, and at least that.
    pub fn room(&self) -> usize {
        let tiles = HELD_SHARE * self.settings.memory.spare() as f64 / self.wiring.tile_bytes() as f64;
        LANES * tiles.clamp(1.0, 1e6) as usize
    }

    /// The same where iteration may slow to one column at a time, and leave its memory to the potentials.
    pub(super) fn utmost_room(&self) -> usize {
        self.room().max(LANES * (lendable(&self.wiring) / self.wiring.tile_bytes()) as usize)
    }

    /// The potentials of each of `drives`, such that no current of an edge or a node is off by over `allowed`.
    ///
    /// They take eight bytes a node for each drive, of which [`room`](Self::room) fit.
    pub fn flows(&self, drives: &[Drive], allowed: f64, job: &Job) -> Result<Potentials<'_>> {
        let mut potentials = self.rough_flows(drives, job)?;
        potentials.refine(drives, &vec![allowed; drives.len()], job)?;
        Ok(potentials)
    }

    /// The same before any refinement, for a caller who must see the currents to know what error is allowed.
    pub(super) fn rough_flows(&self, drives: &[Drive], job: &Job) -> Result<Potentials<'_>> {
        self.potentials(drives, &job.tightened(CURRENT_MARGIN))
    }

    /// Solves for `drives`, aiming at `job.error` in the energy norm.
    pub(super) fn potentials(&self, drives: &[Drive], job: &Job) -> Result<Potentials<'_>> {
        Potentials::solve(&self.wiring, drives, &self.settings, job)
    }

    /// Shows `visit` the [`flows`](Self::flows) of `drive(0)` to `drive(count − 1)`, in order, a block at a time.
    ///
    /// Memory does not grow with `count`. Blocks start at multiples of eight, and widen with the number of threads.
    pub fn fold(
        &self,
        count: usize,
        drive: impl Fn(usize) -> Drive,
        allowed: f64,
        job: &Job,
        mut visit: impl FnMut(Range<usize>, &Potentials<'_>) -> Result<()>,
    ) -> Result<()> {
        self.by_blocks(count, job, |block, job| {
            let drives: Vec<Drive> = block.clone().map(&drive).collect();
            visit(block, &self.flows(&drives, allowed, job)?)
        })
    }

    /// Hands `0..count` to `solve` in the blocks of a fold, and reports the progress.
    pub(super) fn by_blocks(
        &self,
        count: usize,
        job: &Job,
        mut solve: impl FnMut(Range<usize>, &Job) -> Result<()>,
    ) -> Result<()> {
        let width = self.room().min(COLUMNS_PER_THREAD * rayon::current_num_threads());
        if count <= width {
            return solve(0..count, job);
        }
        job.monitor.start("solving", count, count as f64 * self.prices().solve)?;
        let solving = job.muted();
        for first in (0..count).step_by(width) {
            solve(first..count.min(first + width), &solving)?;
            job.monitor.advance(width.min(count - first))?;
        }
        Ok(())
    }

    pub(super) fn found<T>(&self, answer: T) -> Found<T> {
        Found { answer, solver: self.wiring.parts.first().map(SolvedPart::kind) }
    }

    /// What work costs on its largest solver.
    pub(super) fn prices(&self) -> Prices {
        self.wiring.parts.first().map_or_else(Prices::default, |part| part.solver().prices())
    }
}
