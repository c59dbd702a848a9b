//! The targets of each component, and the work that ranking them takes.

use ctd_core::Exact;

use super::{Nearest, bounds};
use crate::{Graph, Measure, Node, Pair, Result, Workload};

/// Up to this many targets are given a solve each, if there are more sources.
const FEW_TARGETS: usize = 1024;

/// A column of L⁺ costs about as much as one listed pair for every so many nodes.
const NODES_A_PAIR: usize = 16;

/// A block has about this many candidates, or as many sources as make this many entries to look at.
const BLOCK_CANDIDATES: usize = 1 << 20;
const BLOCK_ENTRIES: usize = 1 << 30;

/// The nodes that each source is ranked against.
pub(super) struct Pools<'a> {
    pub graph: &'a Graph,
    k: usize,
    exclude_linked: bool,
    /// The targets, component after component, ascending within each.
    targets: Vec<Node>,
    starts: Vec<usize>,
    /// The number of sources in each component.
    sources: Vec<usize>,
}

impl<'a> Pools<'a> {
    pub fn new(graph: &'a Graph, sources: &[Node], query: &Nearest) -> Result<Self> {
        let components = graph.components();
        let count = |nodes: &[Node]| {
            let mut counts = vec![0; components.count()];
            nodes.iter().for_each(|&node| counts[components.of(node)] += 1);
            counts
        };
        graph.check_nodes(sources)?;
        let mut targets = components.members();
        if let Some(listed) = &query.targets {
            graph.check_nodes(listed)?;
            let mut is_listed = vec![false; graph.node_count()];
            listed.iter().for_each(|&node| is_listed[node as usize] = true);
            targets.retain(|&node| is_listed[node as usize]);
        }
        let mut starts = vec![0];
        count(&targets).into_iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        Ok(Self {
            graph,
            k: query.k,
            exclude_linked: query.exclude_linked,
            targets,
            starts,
            sources: count(sources),
        })
    }

    pub fn component(&self, node: Node) -> usize {
        self.graph.components().of(node)
    }

    pub fn targets(&self, component: usize) -> &[Node] {
        &self.targets[self.starts[component]..self.starts[component + 1]]
    }

    /// Whether the second node, a target in the component of the first, may be in its ranking.
    pub fn admits(&self, [u, v]: Pair) -> bool {
        u != v && !(self.exclude_linked && self.graph.adjacency().weight([u, v]) > 0.0)
    }

    /// Whether it is cheapest to list every pair of a component, rather than screen for the near ones.
    pub fn is_listed(&self, component: usize) -> bool {
        let (targets, nodes) = (self.targets(component).len(), self.graph.components().sizes()[component]);
        let few = FEW_TARGETS.min(self.sources[component]).min(nodes as usize / NODES_A_PAIR);
        targets <= few.max(Exact::SMALL_COMPONENT)
    }

    /// The diagonal entries that a component's sources are expected to need.
    fn diagonal(&self, component: usize) -> usize {
        self.sources[component]
            .saturating_mul(bounds::usual_solves(self.k))
            .min(self.targets(component).len())
    }

    /// Whether a component has so few sources that [`bounds`] should spare most of its diagonal.
    pub fn spares_diagonal(&self, component: usize) -> bool {
        self.diagonal(component) < self.targets(component).len()
    }

    /// The components that have sources.
    fn asked(&self) -> impl Iterator<Item = usize> {
        (0..self.sources.len()).filter(|&component| self.sources[component] > 0)
    }

    /// The components that have sources, and are screened.
    pub fn screened(&self) -> Vec<usize> {
        self.asked().filter(|&component| !self.is_listed(component)).collect()
    }

    /// The work of exact rankings by `measure`.
    pub fn workload(&self, measure: Measure) -> Workload {
        let each = |component: usize| {
            let (sources, targets) = (self.sources[component], self.targets(component).len());
            match measure {
                _ if self.is_listed(component) => Workload::between(sources, targets),
                Measure::Pinv | Measure::HittingBack => Workload::columns(sources),
                _ => Workload::columns(sources) + Workload::diagonal(self.diagonal(component)),
            }
        };
        let work = self.asked().map(each).fold(Workload::default(), |sum, work| sum + work);
        match measure.is_length() {
            true => Workload { rankings: work.columns, columns: 0.0, ..work },
            false => work + Workload::solves(usize::from(measure != Measure::Cosine)),
        }
    }

    /// The number of pairs of a source and a target, counting at most `most` targets for a source.
    pub fn pairs(&self, most: usize) -> usize {
        self.asked().map(|component| self.sources[component] * self.targets(component).len().min(most)).sum()
    }

    /// Cuts `sources` into blocks of bounded memory and time, if each keeps `length` candidates.
    pub fn blocks<'s>(&self, mut sources: &'s [Node], length: usize) -> impl Iterator<Item = &'s [Node]> {
        std::iter::from_fn(move || {
            let mut taken = 0;
            let fits = |&&source: &&Node| {
                let targets = self.targets(self.component(source)).len();
                let kept = if self.is_listed(self.component(source)) { targets } else { targets.min(length) };
                let has_room = taken < BLOCK_CANDIDATES;
                taken += 1 + kept.max(targets / (BLOCK_ENTRIES / BLOCK_CANDIDATES));
                has_room
            };
            let count = sources.iter().take_while(fits).count();
            sources.split_off(..count).filter(|block| !block.is_empty())
        })
    }
}
