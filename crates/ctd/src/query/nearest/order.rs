//! Putting inexact values in order, with ties that do not depend on how they were computed.
//!
//! Half of the error allowed is *slack*: values that near to the first of a run are tied with it, and go
//! in node order. Each value is found to a quarter, so two that are truly equal are within the slack.

use ctd_core::Job;
use ctd_core::measures::Form;
use ctd_points::{Neighbour, Smallest};

use crate::options::LEAST_ERROR;
use crate::{Estimate, Graph, Measure, Node, Pair};

/// A target with its key, by which smaller is nearer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub node: Node,
    pub key: Estimate,
    pub slack: f64,
}

/// How the values of one measure are compared.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    /// None for arcs, whose errors are all relative to the values.
    graph: Option<&'a Graph>,
    /// The measure to compute. It ranks as the one asked for does.
    pub measure: Measure,
    pub form: Form,
    takes_root: bool,
    /// The relative error of a printed value. A looser one would scramble the ranks, to little gain.
    pub error: f64,
}

impl<'a> Order<'a> {
    pub fn new(graph: Option<&'a Graph>, measure: Measure, error: f64) -> Self {
        let takes_root = measure == Measure::Euclidean;
        let measure = if takes_root { Measure::Commute } else { measure };
        Self { graph, measure, form: measure.form(), takes_root, error: error.min(Job::DEFAULT_ERROR) }
    }

    /// The relative error to which values must be found.
    pub fn accuracy(self) -> f64 {
        (self.error / 4.0).max(LEAST_ERROR)
    }

    /// The key of a value.
    #[inline]
    pub fn key(self, value: Estimate) -> Estimate {
        if self.form.is_similarity() { value * -1.0 } else { value }
    }

    /// The value of a key, in the measure that was asked for.
    pub fn value(self, key: f64) -> f64 {
        // Adding zero turns −0 into 0.
        let value = self.key(Estimate::exact(key)).value + 0.0;
        if self.takes_root { value.sqrt() } else { value }
    }

    /// The target of `pair`, whose measure is `value`.
    pub fn candidate(self, pair: Pair, value: Estimate) -> Candidate {
        let least_size = self.graph.map_or(0.0, |graph| self.form.least_size(graph, pair));
        let share = (self.error / 2.0).min(self.error - self.accuracy());
        let value = if (value.value + value.error).is_finite() { value } else { Estimate::UNKNOWN };
        Candidate { node: pair[1], key: self.key(value), slack: share * value.value.abs().max(least_size) }
    }
}

impl Candidate {
    /// One whose key is still to be found.
    pub fn unsettled(node: Node) -> Self {
        Self { node, key: Estimate::UNKNOWN, slack: 0.0 }
    }

    /// Whether its key is known well enough to be ranked and printed.
    pub fn is_settled(&self) -> bool {
        self.key.error <= self.slack / 2.0
    }

    fn least(&self) -> f64 {
        self.key.value - self.key.error
    }
}

/// Sorts `candidates` and keeps the first `k`. Tied ones take one key, so that keys still ascend.
pub(super) fn rank(candidates: &mut Vec<Candidate>, k: usize) {
    candidates.sort_unstable_by(|a, b| a.key.value.total_cmp(&b.key.value).then(a.node.cmp(&b.node)));
    let mut start = 0;
    while start < candidates.len().min(k) {
        let (first, rest) = (candidates[start].key, &mut candidates[start..]);
        let gap = |other: &Candidate| other.key.value - first.value;
        let is_tied = |other: &&Candidate| gap(other) <= other.slack.max(other.key.error + first.error);
        let tied = 1 + rest[1..].iter().take_while(is_tied).count();
        for other in rest[..tied].iter_mut().filter(|other| gap(other) + first.error <= 1.5 * other.slack) {
            other.key = first;
        }
        rest[..tied].sort_unstable_by_key(|other| other.node);
        start += tied;
    }
    candidates.truncate(k);
}

/// The candidates, offered in node order, that may be among the first `k` whatever their errors.
pub(super) struct Shortlist {
    upper_bounds: Smallest,
    candidates: Vec<Candidate>,
    /// The length at which to drop those that have been overtaken.
    crowded: usize,
}

impl Shortlist {
    pub fn new(k: usize) -> Self {
        Self { upper_bounds: Smallest::new(k), candidates: Vec::new(), crowded: k.saturating_mul(2) }
    }

    /// Whether `k` earlier nodes are surely as near as `key`. They never are if it is not a number.
    #[inline]
    pub fn rules_out(&self, key: Estimate) -> bool {
        key.value - key.error > self.upper_bounds.reach()
    }

    pub fn offer(&mut self, candidate: Candidate) {
        // At best it ties with the last of k earlier nodes, and loses by node order.
        if candidate.least() + candidate.slack >= self.upper_bounds.reach() {
            return;
        }
        self.upper_bounds
            .offer(Neighbour { key: candidate.key.value + candidate.key.error, id: candidate.node });
        self.candidates.push(candidate);
        if self.candidates.len() > self.crowded {
            self.prune();
            self.crowded = self.crowded.max(2 * self.candidates.len());
        }
    }

    fn prune(&mut self) {
        self.candidates.retain(|candidate| candidate.least() - candidate.slack <= self.upper_bounds.reach());
    }

    pub fn finish(mut self) -> Vec<Candidate> {
        self.prune();
        self.candidates
    }
}
