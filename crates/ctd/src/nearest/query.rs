//! What a ranking asks for, and what it gives back.

use crate::{Measure, Node};

/// Which nodes to rank for each source, and by what. The default is the ten nearest by commute time.
///
/// ```
/// let query = ctd::Nearest::new(5).measure(ctd::Measure::Pinv).exclude_linked(true);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// The most nodes to list for a source.
    pub k: usize,
    /// See [`measure`](Self::measure()).
    pub measure: Measure,
    /// See [`targets`](Self::targets()).
    pub targets: Option<Vec<Node>>,
    /// See [`exclude_linked`](Self::exclude_linked()).
    pub exclude_linked: bool,
    /// See [`refine`](Self::refine()).
    pub refine: Option<bool>,
    is_measure_chosen: bool,
}

impl Default for Nearest {
    fn default() -> Self {
        Self::new(10)
    }
}

impl Nearest {
    /// The `k` nearest of all nodes by commute time.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            measure: Measure::Commute,
            targets: None,
            exclude_linked: false,
            refine: None,
            is_measure_chosen: false,
        }
    }

    /// The `k` best of `items` for a user who does not have them yet.
    ///
    /// The measure is the cosine, since commute time mostly ranks by popularity.
    pub fn recommending(items: impl IntoIterator<Item = Node>, k: usize) -> Self {
        Self::new(k).targets(items).exclude_linked(true)
    }

    /// Ranks by the smallest of a distance or the largest of a similarity, from the source to the target.
    pub fn measure(self, measure: Measure) -> Self {
        Self { measure, is_measure_chosen: true, ..self }
    }

    /// Ranks only these nodes. Their order and repeats do not matter.
    pub fn targets(self, targets: impl IntoIterator<Item = Node>) -> Self {
        Self { targets: Some(targets.into_iter().collect()), ..self }
    }

    /// Whether to leave out the nodes that share an edge with the source, as for predicting links.
    ///
    /// That makes the cosine the default measure: past its neighbours, every node's nearest by commute time
    /// are the same few hubs.
    pub fn exclude_linked(self, exclude_linked: bool) -> Self {
        let is_default = !self.is_measure_chosen && self.measure == Self::usual_measure(self.exclude_linked);
        let measure = if is_default { Self::usual_measure(exclude_linked) } else { self.measure };
        Self { exclude_linked, measure, ..self }
    }

    fn usual_measure(exclude_linked: bool) -> Measure {
        if exclude_linked { Measure::Cosine } else { Measure::Commute }
    }

    /// Whether an approximate index takes a longer list and ranks that by solves, which makes the values
    /// exact and the ranking nearly so. By default it does if that is predicted to take little time.
    pub fn refine(self, refine: bool) -> Self {
        Self { refine: Some(refine), ..self }
    }
}

/// Rows of a ranking, as columns of equal length: source after source, each one's nearest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranking {
    /// The source, or user.
    pub sources: Vec<Node>,
    /// The rank, from 1.
    pub ranks: Vec<u32>,
    /// The node, or item, of that rank.
    pub targets: Vec<Node>,
    /// The measure from the source to the target.
    pub values: Vec<f64>,
}

impl Ranking {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub(super) fn push(&mut self, source: Node, rank: u32, target: Node, value: f64) {
        self.sources.push(source);
        self.ranks.push(rank);
        self.targets.push(target);
        self.values.push(value);
    }

    pub(super) fn extend(&mut self, more: &Self) {
        self.sources.extend(&more.sources);
        self.ranks.extend(&more.ranks);
        self.targets.extend(&more.targets);
        self.values.extend(&more.values);
    }
}
