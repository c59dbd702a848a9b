//! The work to come, and what it costs on a solver.

use std::iter::Sum;
use std::ops::{Add, Mul};

/// The first column takes the time of this many solves more: a block of its own, and the solve that turns G into L⁺.
const FIRST_COLUMN: f64 = 8.0;

/// Currents at every node are solved for with their absolute values beside them, which bound the rounding.
const LANES_PER_SOLVE: f64 = 2.0;

/// The work to come, as a hint for choosing a solver. Any solver can do any work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Workload {
    /// The separate batches that it comes in. Any work for a solver is at least one.
    pub calls: f64,
    /// Resistances of unrelated pairs.
    pub pairs: f64,
    /// Entries on the diagonal of L⁺.
    pub diagonal: f64,
    /// Resistances of edges.
    pub edges: f64,
    /// Columns of L⁺, each of which lies in one component.
    pub columns: f64,
    /// Accurate solves for currents at every node.
    pub solves: f64,
    /// Sources to rank nodes for: a column each, which is read at the targets only.
    pub rankings: f64,
    /// The entries that those read: sources times targets, or 0 for whole columns. What the reader
    /// does with them belongs in `seconds`.
    pub entries: f64,
    /// Rough solves, as for the columns of a sketch or the steps of an eigensolver.
    pub projections: f64,
    /// Seconds on one core beside the solvers.
    pub seconds: f64,
}

/// The predicted seconds on one core of a solver's operations.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Prices {
    /// Preparing the solver.
    pub setup: f64,
    /// A batch, however little it holds.
    pub call: f64,
    /// One resistance, or one diagonal entry of G, by itself.
    pub pair: f64,
    /// One column of G, within its component.
    pub column: f64,
    /// With the table, a column read at some targets: its top, and the way down to each target.
    pub root: f64,
    pub target: f64,
    /// One solve over all components.
    pub solve: f64,
    /// One random projection.
    pub projection: f64,
    /// The table of G on the diagonal and every edge; infinite if there is none to be had.
    pub table: f64,
    /// Entries of G by labels: a batch, infinite if there are none to be had, and each pair in it.
    pub labels: f64,
    pub labelled: f64,
}

impl Prices {
    /// The seconds of one batch of entries by labels.
    pub fn by_labels(self, pairs: f64) -> f64 {
        self.labels + pairs * self.labelled
    }
}

impl Workload {
    /// The resistances of `count` unrelated pairs.
    pub fn pairs(count: usize) -> Self {
        Self { pairs: count as f64, ..Self::default() }
    }

    /// `count` columns of L⁺.
    pub fn columns(count: usize) -> Self {
        Self { columns: count as f64, ..Self::default() }
    }

    /// `count` solves for currents at every node.
    pub fn solves(count: usize) -> Self {
        Self { solves: count as f64, ..Self::default() }
    }

    /// Work beside the solvers that takes one core `seconds`.
    pub fn seconds(seconds: f64) -> Self {
        Self { seconds, ..Self::default() }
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

    /// What falls on `nodes` of `all` nodes; never quite nothing. Dense solves reach every node.
    pub(crate) fn share(self, nodes: usize, all: usize) -> Self {
        let own = self * (nodes as f64 / all as f64);
        let Self { calls, solves, projections, .. } = self;
        Self { calls, solves, projections, seconds: own.seconds, ..own.zip(own, |count, _| count.ceil()) }
    }

    /// Core seconds on a prepared solver for `nodes` nodes.
    #[doc(hidden)]
    pub fn price(self, prices: Prices, nodes: usize) -> f64 {
        let columns = self.columns + self.rankings;
        let items = self.pairs + self.diagonal + self.edges + columns + self.solves + self.projections;
        let calls = self.calls.max(1.0).min(items);
        let first = columns.min(1.0) * FIRST_COLUMN * prices.solve;
        let by_columns = first + self.columns * prices.column;
        let tabulated = self.without_table(prices).min(self.with_table(prices));
        // Past a column for each node, every further pair of a batch is free.
        let everything = calls * nodes as f64 * prices.column;
        (tabulated + by_columns).min(everything)
            + calls * prices.call
            + self.solves * LANES_PER_SOLVE * prices.solve
            + self.projections * prices.projection
            + self.seconds
    }

    /// The price of the cheapest of `works`.
    pub(crate) fn least_price(works: &[Self], prices: Prices, nodes: usize) -> f64 {
        works.iter().map(|work| work.price(prices, nodes)).reduce(f64::min).unwrap_or(0.0)
    }

    /// Whether a solver would make or use its table for it.
    pub(crate) fn takes_table(self, prices: Prices) -> bool {
        prices.table <= self.pairs * prices.pair || self.with_table(prices) <= self.without_table(prices)
    }

    /// The seconds of the work that a table can serve, without one.
    fn without_table(self, prices: Prices) -> f64 {
        (self.pairs + self.diagonal + self.edges) * prices.pair + self.rankings * prices.column
    }

    fn with_table(self, prices: Prices) -> f64 {
        let by_targets = if self.entries > 0.0 { self.entries * prices.target } else { f64::INFINITY };
        let by_labels = self.calls.max(1.0) * prices.labels + self.pairs * prices.labelled;
        prices.table
            + by_labels.min(self.pairs * prices.pair)
            + (self.rankings * prices.root + by_targets).min(self.rankings * prices.column)
    }

    fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            calls: combine(self.calls, other.calls),
            pairs: combine(self.pairs, other.pairs),
            diagonal: combine(self.diagonal, other.diagonal),
            edges: combine(self.edges, other.edges),
            columns: combine(self.columns, other.columns),
            solves: combine(self.solves, other.solves),
            rankings: combine(self.rankings, other.rankings),
            entries: combine(self.entries, other.entries),
            projections: combine(self.projections, other.projections),
            seconds: combine(self.seconds, other.seconds),
        }
    }
}

impl Add for Workload {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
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
        self.zip(self, |count, _| count * times)
    }
}
