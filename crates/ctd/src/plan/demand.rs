//! What a query asks of an index, whichever way it is answered.

use std::ops::Add;

use ctd_approx::Sampler;
use ctd_core::{Exact, Graph, Workload};

/// The work and the memory of a query.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    /// Solves that nothing can stand in for.
    pub(crate) solves: Workload,
    /// Solves for squared lengths, which a sketch can estimate instead.
    pub(crate) lengths: Workload,
    /// How many values it would then estimate.
    pub(crate) estimates: f64,
    /// What it would add for values that need draws of their own, for each column that resistances usually take.
    pub(crate) draws: Workload,
    /// On arcs, all the work by solves alone, and by a sketch wherever one can serve. The fields above are unused.
    pub(crate) arcs_solved: Workload,
    pub(crate) arcs_sketched: Workload,
    /// The batches that the work comes in. A sketch that is not stored is made again for each.
    pub(crate) batches: f64,
    /// Whether a sketch serves only if it is stored.
    pub(crate) needs_coordinates: bool,
    /// Seconds on one core for all the rest.
    pub(crate) seconds: f64,
    /// The bytes that one batch works in.
    pub(crate) working_bytes: u64,
    /// The bytes of the answer, if it is held whole.
    pub(crate) answer_bytes: u64,
}

impl Demand {
    /// One batch of solves.
    pub(crate) fn solves(solves: Workload) -> Self {
        Self { solves, batches: 1.0, ..Self::default() }
    }

    /// One batch of `count` squared lengths, which would take these solves.
    pub(crate) fn lengths(lengths: Workload, count: usize) -> Self {
        Self { lengths, estimates: count as f64, batches: 1.0, ..Self::default() }
    }

    /// One batch on arcs, for which a sketch is of no use.
    pub(crate) fn on_arcs(work: Workload) -> Self {
        Self { arcs_solved: work, arcs_sketched: work, batches: 1.0, ..Self::default() }
    }

    /// `columns` solves with a boundary, which changes the system and so takes a solver of its own.
    pub(crate) fn own_solver(graph: &Graph, columns: usize) -> Self {
        Self { seconds: Exact::guess_seconds(graph, Workload::solves(columns)), ..Self::default() }
    }

    /// One batch of `count` values that would take these solves, or `times` as many columns as resistances do.
    pub(crate) fn sampled(lengths: Workload, count: usize, times: f64) -> Self {
        Self { lengths, draws: Sampler::column_work(count) * times, batches: 1.0, ..Self::default() }
    }

    pub(crate) fn has_lengths(&self) -> bool {
        self.lengths != Workload::default() || self.draws != Workload::default()
    }

    /// As much work `times` over, in the same memory.
    pub(crate) fn repeated(self, times: f64) -> Self {
        Self {
            solves: self.solves * times,
            lengths: self.lengths * times,
            estimates: self.estimates * times,
            draws: self.draws * times,
            arcs_solved: self.arcs_solved * times,
            arcs_sketched: self.arcs_sketched * times,
            batches: self.batches * times,
            seconds: self.seconds * times,
            ..self
        }
    }
}

impl Add for Demand {
    type Output = Self;

    /// One after the other.
    fn add(self, other: Self) -> Self {
        Self {
            solves: self.solves + other.solves,
            lengths: self.lengths + other.lengths,
            estimates: self.estimates + other.estimates,
            draws: self.draws + other.draws,
            arcs_solved: self.arcs_solved + other.arcs_solved,
            arcs_sketched: self.arcs_sketched + other.arcs_sketched,
            batches: self.batches + other.batches,
            needs_coordinates: self.needs_coordinates || other.needs_coordinates,
            seconds: self.seconds + other.seconds,
            working_bytes: self.working_bytes.max(other.working_bytes),
            answer_bytes: self.answer_bytes.saturating_add(other.answer_bytes),
        }
    }
}

impl std::iter::Sum for Demand {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
