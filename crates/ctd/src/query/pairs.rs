//! The ways of choosing pairs, streamed in batches so that memory does not grow with their number.

use std::borrow::Cow;

use ctd_core::flows::Sets;
use ctd_core::{Error, Node, Pair, Result, Workload};
use ctd_directed::AnyGraph;

/// A column of a factor costs about a pair for this many nodes, and never under this many pairs.
const NODES_PER_PAIR: usize = 1000;
const FEWEST_FOR_COLUMN: usize = 64;

/// Pairs share work once there are this many for each of their nodes, and never if they are fewer than this.
const PAIRS_PER_NODE: usize = 4;
const FEWEST_TO_SHARE: u64 = 8;

/// A short circuit takes the time of a pair for each member, or else a new solver: about this many.
const PAIRS_PER_SOLVER: usize = 30;

/// A choice of pairs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pairs<'a> {
    /// These, in order.
    List(&'a [Pair]),
    /// Every two of these nodes, in list order.
    Among(&'a [Node]),
    /// Each of the first list against each of the second.
    Between(&'a [Node], &'a [Node]),
    /// Each edge once, in the graph's order.
    Edges,
}

/// What exact answers for some pairs take.
pub(super) struct Effort {
    /// The different nodes at each end.
    pub sources: usize,
    pub targets: usize,
    pub resistances: Workload,
    /// Their entries in L⁺.
    pub entries: Workload,
}

impl<'a> Pairs<'a> {
    /// About the most pairs in a batch. Work is shared only within one.
    pub const BATCH: usize = 1 << 21;

    /// How many there are.
    pub fn count(self, graph: &AnyGraph) -> u64 {
        match self {
            Self::List(pairs) => pairs.len() as u64,
            Self::Among(nodes) => nodes.len() as u64 * nodes.len().saturating_sub(1) as u64 / 2,
            Self::Between(sources, targets) => sources.len() as u64 * targets.len() as u64,
            Self::Edges => graph.edge_count() as u64,
        }
    }

    /// The most in a batch of these. The edges, which the graph holds anyway, may all be one.
    pub(super) fn most_in_batch(self) -> usize {
        if matches!(self, Self::Edges) { usize::MAX } else { Self::BATCH }
    }

    /// The pairs in order, a batch at a time.
    pub fn batches(self, graph: &'a AnyGraph) -> Box<dyn Iterator<Item = Cow<'a, [Pair]>> + Send + 'a> {
        self.batches_of(graph, self.most_in_batch())
    }

    /// The same, `size` at a time.
    pub fn batches_of(
        self,
        graph: &'a AnyGraph,
        size: usize,
    ) -> Box<dyn Iterator<Item = Cow<'a, [Pair]>> + Send + 'a> {
        let row = |source: Node, targets: &'a [Node]| targets.iter().map(move |&target| [source, target]);
        match self {
            Self::List(pairs) => Box::new(pairs.chunks(size.max(1)).map(Cow::from)),
            Self::Edges => Self::List(graph.edges()).batches_of(graph, size),
            Self::Among(nodes) => {
                Box::new(batched((0..nodes.len()).flat_map(move |i| row(nodes[i], &nodes[i + 1..])), size))
            }
            Self::Between(sources, targets) => {
                Box::new(batched(sources.iter().flat_map(move |&source| row(source, targets)), size))
            }
        }
    }

    /// Fails on a node that the graph does not have.
    pub(super) fn check(self, graph: &AnyGraph) -> Result<()> {
        match self {
            Self::List(pairs) => graph.check_nodes(pairs.as_flattened()),
            Self::Among(nodes) => graph.check_nodes(nodes),
            Self::Between(sources, targets) => graph.check_nodes(sources).and(graph.check_nodes(targets)),
            Self::Edges => Ok(()),
        }
    }

    /// The same where the pairs name `sets`.
    pub(super) fn check_sets(self, sets: &Sets, graph: &AnyGraph) -> Result<()> {
        let ends = match self {
            Self::List(pairs) => [pairs.as_flattened(), &[]],
            Self::Among(nodes) => [nodes, &[]],
            Self::Between(sources, targets) => [sources, targets],
            Self::Edges => return Err(Error::Invalid("the edges join nodes, and not sets".into())),
        };
        if let Some(set) = ends.into_iter().flatten().find(|&&set| set as usize >= sets.len()) {
            return Err(Error::Invalid(format!("set {set} is out of range: there are {} sets", sets.len())));
        }
        sets.iter().try_for_each(|members| graph.check_nodes(members))
    }

    pub(super) fn effort(self, graph: &AnyGraph) -> Effort {
        let [sources, targets] = match self {
            Self::List(pairs) => [0, 1].map(|end| distinct(pairs.iter().map(|pair| pair[end]), graph)),
            Self::Among(nodes) => [nodes.len(); 2],
            Self::Between(sources, targets) => [sources.len(), targets.len()],
            Self::Edges => [graph.node_count(); 2],
        };
        let (count, columns) = (self.count(graph), Workload::columns(sources.min(targets)));
        let shares_work = |count: usize| {
            let for_column = FEWEST_FOR_COLUMN.max(graph.node_count() / NODES_PER_PAIR);
            count > PAIRS_PER_NODE * (sources + targets) || count / sources.min(targets).max(1) > for_column
        };
        let resistances = match self {
            _ if count < FEWEST_TO_SHARE => Workload::pairs(count as usize),
            Self::List(pairs) if !shares_work(pairs.len()) => Workload::pairs(pairs.len()),
            Self::List(_) | Self::Between(..) => Workload::between(sources, targets),
            Self::Among(_) => columns,
            Self::Edges => Workload::edges(graph.edge_count()),
        };
        let entries = if matches!(self, Self::Edges) { resistances } else { columns };
        Effort { sources, targets, resistances, entries }
    }
}

/// What it takes to short-circuit the larger of `sets` in `count` pairs.
pub(super) fn short_circuits(sets: &Sets, count: u64) -> Workload {
    let members: usize = sets.iter().map(<[Node]>::len).filter(|&size| size > 1).sum();
    Workload::pairs(members.min(PAIRS_PER_SOLVER.saturating_mul(count as usize)))
}

fn batched<'a>(mut pairs: impl Iterator<Item = Pair>, size: usize) -> impl Iterator<Item = Cow<'a, [Pair]>> {
    std::iter::from_fn(move || {
        let batch: Vec<Pair> = pairs.by_ref().take(size.max(1)).collect();
        (!batch.is_empty()).then_some(batch.into())
    })
}

fn distinct(nodes: impl Iterator<Item = Node>, graph: &AnyGraph) -> usize {
    let mut seen = vec![false; graph.node_count()];
    nodes.filter(|&node| !std::mem::replace(&mut seen[node as usize], true)).count()
}
