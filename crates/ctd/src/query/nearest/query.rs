//! What a ranking asks for.

use std::borrow::Cow;

use crate::{AnyGraph, Measure, Node, Result};

/// Which nodes to rank for each source, and by what. The default is the ten nearest by commute time.
///
/// The source itself is left out, and so are other components or, with arcs, nodes at an infinite distance.
/// Values that agree to within half of the error, and at
/// most 5e-7, are tied and go in node order.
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
    /// See [`sources`](Self::sources()).
    pub sources: Option<Vec<Node>>,
    /// See [`targets`](Self::targets()).
    pub targets: Option<Vec<Node>>,
    /// See [`exclude_linked`](Self::exclude_linked()).
    pub exclude_linked: bool,
    /// See [`refine`](Self::refine()).
    pub refine: Option<bool>,
    is_measure_chosen: bool,
    are_targets_items: bool,
}

impl Default for Nearest {
    fn default() -> Self {
        Self::new(Self::DEFAULT_K)
    }
}

impl Nearest {
    /// The length of a list unless another is given.
    pub const DEFAULT_K: usize = 10;

    /// The `k` nearest of all nodes by commute time.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            measure: Measure::Commute,
            sources: None,
            targets: None,
            exclude_linked: false,
            refine: None,
            is_measure_chosen: false,
            are_targets_items: false,
        }
    }

    /// The `k` best of `items` for a user who does not have them yet.
    ///
    /// The measure is the cosine, since commute time mostly ranks by popularity.
    pub fn recommending(items: impl IntoIterator<Item = Node>, k: usize) -> Self {
        Self { are_targets_items: true, ..Self::new(k).targets(items).exclude_linked(true) }
    }

    /// Ranks for these nodes, in order: by default for every node or, in recommending, for every one that is no item.
    pub fn sources(self, sources: impl IntoIterator<Item = Node>) -> Self {
        Self { sources: Some(sources.into_iter().collect()), ..self }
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
    /// are the same few hubs. A directed graph keeps the commute time, and leaves out the nodes that arcs lead to.
    pub fn exclude_linked(self, exclude_linked: bool) -> Self {
        let measure =
            if self.has_usual_measure() { Self::usual_measure(exclude_linked) } else { self.measure };
        Self { exclude_linked, measure, ..self }
    }

    fn has_usual_measure(&self) -> bool {
        !self.is_measure_chosen && self.measure == Self::usual_measure(self.exclude_linked)
    }

    /// The measure that it ranks by on `graph`.
    pub fn measure_on(&self, graph: &AnyGraph) -> Measure {
        if graph.is_directed() { self.measure_of_arcs() } else { self.measure }
    }

    pub(super) fn measure_of_arcs(&self) -> Measure {
        if self.has_usual_measure() { Measure::Commute } else { self.measure }
    }

    /// The same query with that measure.
    pub(super) fn on(&self, graph: &AnyGraph) -> Cow<'_, Self> {
        match self.measure_on(graph) {
            measure if measure == self.measure => Cow::Borrowed(self),
            measure => Cow::Owned(self.clone().measure(measure)),
        }
    }

    /// Whether each node is a target, and the sources.
    pub(super) fn ends(&self, graph: &AnyGraph) -> Result<(Vec<bool>, Cow<'_, [Node]>)> {
        let mut is_target = vec![self.targets.is_none(); graph.node_count()];
        if let Some(listed) = &self.targets {
            graph.check_nodes(listed)?;
            listed.iter().for_each(|&node| is_target[node as usize] = true);
        }
        let is_source = |&node: &Node| !(self.are_targets_items && is_target[node as usize]);
        let sources = match &self.sources {
            Some(listed) => graph.check_nodes(listed).map(|()| listed.into())?,
            None => graph.nodes().filter(is_source).collect(),
        };
        Ok((is_target, sources))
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
