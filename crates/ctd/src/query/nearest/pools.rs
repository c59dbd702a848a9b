//! The targets of each component, and the work that ranking them takes.

use std::borrow::Cow;

use ctd_approx::Sampler;
use ctd_core::measures::Form;
use ctd_core::{Exact, Workload, prices};

use super::query::Nearest;
use super::ranking::Ranking;
use crate::plan::Demand;
use crate::{Graph, Index, Node, Pair, Result};

/// Up to this many targets are given a solve each, if there are more sources.
const FEW_TARGETS: usize = 1024;

/// A column of L⁺ costs about as much as one listed pair for every so many nodes.
const NODES_A_PAIR: usize = 16;

/// A block has at most about this many candidates. Looking at this many entries of a column counts as one.
const BLOCK_CANDIDATES: usize = 1 << 20;
const ENTRIES_A_CANDIDATE: usize = 1 << 10;

/// The bytes of a candidate until its row is written, and of a target while its diagonal entry is found.
const CANDIDATE_BYTES: u64 = 160;
const TARGET_BYTES: u64 = 160;

/// A source's first k usually take this many diagonal entries each, and this many more.
const SOLVES_A_PLACE: usize = 30;
const SOLVES_A_SOURCE: usize = 100;

/// The nodes that each source is ranked against.
pub(super) struct Pools<'a> {
    pub index: &'a Index,
    pub graph: &'a Graph,
    pub sources: Cow<'a, [Node]>,
    /// The candidates in a block.
    pub block: usize,
    k: usize,
    exclude_linked: bool,
    /// Whether the measure can be read from a column of L⁺.
    has_screen: bool,
    /// The targets, component after component, ascending within each.
    targets: Vec<Node>,
    starts: Vec<usize>,
    /// The number of sources in each component.
    counts: Vec<usize>,
}

impl<'a> Pools<'a> {
    pub fn new(index: &'a Index, query: &'a Nearest) -> Result<Self> {
        let (graph, components) = (index.undirected(), index.undirected().components());
        let count = |nodes: &[Node]| {
            let mut counts = vec![0; components.count()];
            nodes.iter().for_each(|&node| counts[components.of(node)] += 1);
            counts
        };
        let (is_target, sources) = query.ends(index.graph())?;
        let mut targets = components.members();
        targets.retain(|&node| is_target[node as usize]);
        let mut starts = vec![0];
        count(&targets).into_iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        Ok(Self {
            index,
            graph,
            k: query.k,
            exclude_linked: query.exclude_linked,
            has_screen: query.measure.form() != Form::Biharmonic,
            targets,
            starts,
            counts: count(&sources),
            sources,
            block: BLOCK_CANDIDATES.min(index.batch_of(CANDIDATE_BYTES)),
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
        let few = FEW_TARGETS.min(self.counts[component]).min(nodes as usize / NODES_A_PAIR);
        !self.has_screen || targets <= few.max(Exact::SMALL_COMPONENT)
    }

    /// The diagonal entries that one source's list usually takes.
    pub fn usual_solves(&self) -> usize {
        self.k.saturating_mul(SOLVES_A_PLACE).saturating_add(SOLVES_A_SOURCE)
    }

    /// The diagonal entries that a component's sources are expected to need.
    fn diagonal(&self, component: usize) -> usize {
        self.counts[component].saturating_mul(self.usual_solves()).min(self.targets(component).len())
    }

    /// Whether a component has so few sources that bounds should spare most of its diagonal.
    pub fn spares_diagonal(&self, component: usize) -> bool {
        self.diagonal(component) < self.targets(component).len()
    }

    /// The components that have sources.
    fn asked(&self) -> impl Iterator<Item = usize> {
        (0..self.counts.len()).filter(|&component| self.counts[component] > 0)
    }

    /// The components that have sources, and are screened.
    pub fn screened(&self) -> Vec<usize> {
        self.asked().filter(|&component| !self.is_listed(component)).collect()
    }

    /// What the rankings take.
    pub fn demand(&self, form: Form) -> Demand {
        let (mut columns, mut diagonal) = (Workload::default(), Workload::default());
        for component in self.asked() {
            let (sources, targets) = (self.counts[component], self.targets(component).len());
            if self.is_listed(component) {
                columns = columns + Workload::between(sources, targets);
                continue;
            }
            let (rankings, entries) = (sources as f64, sources as f64 * targets as f64);
            let seconds = prices::ranking::IN_COLUMN * entries;
            columns = columns + Workload { rankings, entries, seconds, ..Workload::default() };
            if form.needs_target_term() {
                diagonal = diagonal + Workload::diagonal(self.diagonal(component));
            }
        }
        let way = match form {
            Form::Resistance { .. } | Form::Amplified => {
                Demand { needs_coordinates: true, ..Demand::lengths(columns + diagonal, 0) }
            }
            // Only the diagonal is sketched, so coordinates need not be kept.
            Form::Cosine => Demand { solves: columns, ..Demand::lengths(diagonal, self.targets.len()) },
            Form::Passage { .. } | Form::Entry => Demand::solves(columns + diagonal),
            Form::Biharmonic => {
                let (pairs, nodes) = (self.pairs(usize::MAX), self.sources.len() + self.targets.len() / 2);
                let (batches, solves) = (
                    pairs.div_ceil(self.block).min(self.sources.len()).max(1),
                    Workload::biharmonic(self.graph, pairs, nodes),
                );
                let each = Demand::sampled(Workload::default(), pairs / batches, Sampler::LENGTH_COLUMNS);
                Demand { lengths: solves, ..each.repeated(batches as f64) }
            }
        };
        let (rows, pairs) = (self.pairs(self.k), self.pairs(usize::MAX));
        Demand {
            seconds: prices::ranking::IN_LIST * rows as f64 + prices::ranking::IN_PRODUCT * pairs as f64,
            working_bytes: CANDIDATE_BYTES * self.block.min(rows) as u64
                + TARGET_BYTES * self.targets.len() as u64,
            answer_bytes: Ranking::ROW_BYTES * rows as u64,
            ..way
        }
    }

    /// The number of pairs of a source and a target, counting at most `most` targets for a source.
    pub fn pairs(&self, most: usize) -> usize {
        self.asked().map(|component| self.counts[component] * self.targets(component).len().min(most)).sum()
    }

    /// Cuts `sources` into blocks of bounded memory and time, if each keeps `length` candidates.
    pub fn blocks<'s>(&self, mut sources: &'s [Node], length: usize) -> impl Iterator<Item = &'s [Node]> {
        std::iter::from_fn(move || {
            let mut taken = 0;
            let fits = |&&source: &&Node| {
                let targets = self.targets(self.component(source)).len();
                let kept = if self.is_listed(self.component(source)) { targets } else { targets.min(length) };
                let has_room = taken < self.block;
                taken += 1 + kept.max(targets / ENTRIES_A_CANDIDATE);
                has_room
            };
            let count = sources.iter().take_while(fits).count();
            sources.split_off(..count).filter(|block| !block.is_empty())
        })
    }
}
