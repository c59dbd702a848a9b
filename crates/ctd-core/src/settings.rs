//! What a caller says about the work: how to prepare, how much is coming, and how accurate it must be.

use std::iter::Sum;
use std::ops::{Add, Mul};

use crate::solver::Prices;
use crate::{Graph, InstructionSet, Monitor};

/// The first column takes the time of this many more: a block of its own, and the solve that turns G into L⁺.
const FIRST_COLUMN: f64 = 8.0;

crate::words! {
    /// The exact solvers.
    pub enum SolverKind {
        /// Conjugate gradients, preconditioned by approximate Cholesky.
        Cg = "cg",
        /// Sparse Cholesky.
        Cholesky = "cholesky",
    }
}

/// How solvers are prepared.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The solver to use, or `None` for the faster on each component.
    pub solver: Option<SolverKind>,
    /// Seeds every random choice.
    pub seed: u64,
    /// The bytes that solvers may use.
    pub memory: u64,
    /// The vector instructions to use. All give the same answers.
    pub simd: InstructionSet,
}

impl Default for Settings {
    fn default() -> Self {
        Self { solver: None, seed: 0, memory: u64::MAX, simd: InstructionSet::default() }
    }
}

/// What one computation must achieve, and who hears of it.
#[derive(Clone, Debug)]
pub struct Job {
    /// The relative error allowed.
    pub error: f64,
    /// Hears of progress, and may cancel.
    pub monitor: Monitor,
}

impl Job {
    /// The relative error allowed unless the user says otherwise.
    pub const DEFAULT_ERROR: f64 = 1e-6;

    /// The same job with its error multiplied by `factor`.
    pub fn tightened(&self, factor: f64) -> Self {
        Self { error: self.error * factor, monitor: self.monitor.clone() }
    }
}

impl Default for Job {
    fn default() -> Self {
        Self { error: Self::DEFAULT_ERROR, monitor: Monitor::default() }
    }
}

/// The work to come, as a hint for choosing a solver. Any solver can do any work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Workload {
    /// Resistances of unrelated pairs.
    pub pairs: f64,
    /// Entries on the diagonal of L⁺.
    pub diagonal: f64,
    /// Resistances of edges.
    pub edges: f64,
    /// Accurate solves, each giving a column of L⁺.
    pub columns: f64,
    /// Sources to rank the nodes for by a distance: a column each, unless a sketch serves.
    pub rankings: f64,
    /// Rough solves, as for the columns of a sketch or the steps of an eigensolver.
    pub projections: f64,
    /// Whether it includes measures that no sketch can serve.
    pub needs_solves: bool,
}

impl Workload {
    /// The resistances of `count` unrelated pairs.
    pub fn pairs(count: usize) -> Self {
        Self { pairs: count as f64, ..Self::default() }
    }

    /// `count` accurate solves.
    pub fn columns(count: usize) -> Self {
        Self { columns: count as f64, ..Self::default() }
    }

    /// `count` rough solves.
    pub fn projections(count: usize) -> Self {
        Self { projections: count as f64, ..Self::default() }
    }

    /// The diagonal of L⁺ at `count` nodes.
    pub fn diagonal(count: usize) -> Self {
        Self { diagonal: count as f64, ..Self::default() }
    }

    /// The resistances of `count` edges.
    pub fn edges(count: usize) -> Self {
        Self { edges: count as f64, ..Self::default() }
    }

    /// The resistance from each of `sources` nodes to each of `targets`.
    pub fn between(sources: usize, targets: usize) -> Self {
        Self::columns(sources.min(targets)) + Self::diagonal(sources.max(targets))
    }

    /// The part of the work that falls on `nodes` of the graph's nodes; never quite nothing.
    pub(crate) fn share(self, nodes: usize, graph: &Graph) -> Self {
        let part = |count: f64| (count * nodes as f64 / graph.node_count() as f64).ceil();
        Self {
            pairs: part(self.pairs),
            diagonal: part(self.diagonal),
            edges: part(self.edges),
            columns: part(self.columns),
            rankings: part(self.rankings),
            ..self
        }
    }

    /// Core seconds on a prepared solver for `nodes` nodes.
    pub(crate) fn seconds(self, prices: Prices, nodes: usize) -> f64 {
        // Past a column for each node, every further pair is free.
        let everything = nodes as f64 * prices.column;
        let tabulated = ((self.diagonal + self.edges) * prices.pair).min(prices.table);
        let columns = self.columns + self.rankings;
        let by_columns = (columns + columns.min(1.0) * FIRST_COLUMN) * prices.column;
        (self.pairs * prices.pair + tabulated + by_columns).min(everything)
            + self.projections * prices.projection
    }
}

impl Add for Workload {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            pairs: self.pairs + other.pairs,
            diagonal: self.diagonal + other.diagonal,
            edges: self.edges + other.edges,
            columns: self.columns + other.columns,
            rankings: self.rankings + other.rankings,
            projections: self.projections + other.projections,
            needs_solves: self.needs_solves || other.needs_solves,
        }
    }
}

impl Sum for Workload {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

impl Mul<f64> for Workload {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self {
            pairs: self.pairs * times,
            diagonal: self.diagonal * times,
            edges: self.edges * times,
            columns: self.columns * times,
            rankings: self.rankings * times,
            projections: self.projections * times,
            ..self
        }
    }
}
