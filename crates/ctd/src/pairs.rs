//! The ways of choosing pairs, streamed in batches so that memory does not grow with their number.

use std::borrow::Cow;

use crate::{Graph, Measure, Node, Pair, Workload};

/// A column of a factor costs about a pair for this many nodes, and never under this many pairs.
const NODES_PER_PAIR: usize = 1000;
const FEWEST_FOR_COLUMN: usize = 64;

/// A choice of pairs.
#[derive(Clone, Copy, Debug)]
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

impl<'a> Pairs<'a> {
    /// Pairs in a batch. Work is shared only within one, and each pair in it takes about 100 bytes.
    pub const BATCH: usize = 1 << 21;

    /// How many there are.
    pub fn count(self, graph: &Graph) -> u64 {
        match self {
            Self::List(pairs) => pairs.len() as u64,
            Self::Among(nodes) => nodes.len() as u64 * nodes.len().saturating_sub(1) as u64 / 2,
            Self::Between(sources, targets) => sources.len() as u64 * targets.len() as u64,
            Self::Edges => graph.edge_count() as u64,
        }
    }

    /// The pairs in order, a batch at a time. The edges, which the graph holds anyway, are one batch.
    pub fn batches(self, graph: &'a Graph) -> Box<dyn Iterator<Item = Cow<'a, [Pair]>> + Send + 'a> {
        let row = |source: Node, targets: &'a [Node]| targets.iter().map(move |&target| [source, target]);
        match self {
            Self::List(pairs) => Box::new(pairs.chunks(Self::BATCH).map(Cow::from)),
            Self::Edges => Box::new(graph.edges().chunks(usize::MAX).map(Cow::from)),
            Self::Among(nodes) => {
                Box::new(batched((0..nodes.len()).flat_map(move |i| row(nodes[i], &nodes[i + 1..]))))
            }
            Self::Between(sources, targets) => {
                Box::new(batched(sources.iter().flat_map(move |&source| row(source, targets))))
            }
        }
    }

    /// The work of finding `measures` for them, as a hint for [`Options::workload`](crate::Options::workload).
    pub fn workload(self, graph: &Graph, measures: &[Measure]) -> Workload {
        let (sources, targets, resistances) = match self {
            Self::List(pairs) => return listed_workload(pairs, graph, measures),
            Self::Edges => (graph.node_count(), graph.node_count(), Workload::edges(graph.edge_count())),
            Self::Among(nodes) => (nodes.len(), nodes.len(), Workload::columns(nodes.len())),
            Self::Between(sources, targets) => {
                (sources.len(), targets.len(), Workload::between(sources.len(), targets.len()))
            }
        };
        let entries =
            if matches!(self, Self::Edges) { resistances } else { Workload::columns(sources.min(targets)) };
        combine(measures, self.count(graph), resistances, entries, [sources, targets])
    }
}

fn batched<'a>(mut pairs: impl Iterator<Item = Pair>) -> impl Iterator<Item = Cow<'a, [Pair]>> {
    std::iter::from_fn(move || {
        let batch: Vec<Pair> = pairs.by_ref().take(Pairs::BATCH).collect();
        (!batch.is_empty()).then_some(batch.into())
    })
}

fn listed_workload(pairs: &[Pair], graph: &Graph, measures: &[Measure]) -> Workload {
    let [sources, targets] = [0, 1].map(|side| {
        let mut seen = vec![false; graph.node_count()];
        pairs
            .iter()
            .filter(|pair| {
                seen.get_mut(pair[side] as usize).is_some_and(|seen| !std::mem::replace(seen, true))
            })
            .count()
    });
    let entries = Workload::columns(sources.min(targets));
    // Sharing pays once there are several pairs for each node, or enough for each column to outweigh it.
    let shares = pairs.len() > 4 * (sources + targets)
        || pairs.len() / sources.min(targets).max(1)
            > FEWEST_FOR_COLUMN.max(graph.node_count() / NODES_PER_PAIR);
    let resistances = if shares { Workload::between(sources, targets) } else { Workload::pairs(pairs.len()) };
    combine(measures, pairs.len() as u64, resistances, entries, [sources, targets])
}

/// The work for `measures`, from that of the pairs' resistances and of their entries in L⁺.
fn combine(
    measures: &[Measure],
    count: u64,
    resistances: Workload,
    entries: Workload,
    [sources, targets]: [usize; 2],
) -> Workload {
    let each = |measure: &Measure| match measure {
        Measure::Hitting | Measure::Cost => entries + Workload::diagonal(targets),
        Measure::HittingBack => entries + Workload::diagonal(sources),
        Measure::Pinv | Measure::Cosine => entries + Workload::diagonal(sources + targets),
        _ => Workload::default(),
    };
    let lengths = match measures.iter().any(|measure| measure.is_length()) {
        true if count < 8 => Workload::pairs(count as usize),
        true => resistances,
        false => Workload::default(),
    };
    let needs_solves = measures.iter().any(|&measure| !measure.is_length() && measure != Measure::Cosine);
    measures.iter().map(each).fold(lengths + Workload::solves(needs_solves.into()), |sum, work| sum + work)
}
