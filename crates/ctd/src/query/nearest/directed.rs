//! Rankings on a directed graph. A block of sources is measured against all its targets, since the solvers share that work.

use std::borrow::Cow;

use ctd_core::{counted, prices};
use ctd_directed::{Chains, work};
use rayon::prelude::*;

use super::order::{Candidate, Order, rank};
use super::query::Nearest;
use super::ranking::Ranking;
use super::strategy::refined_length;
use crate::plan::{Demand, Route};
use crate::query::arcs;
use crate::{Error, Estimate, Index, Node, Pair, Pairs, Result};

/// The bytes of a pair until its source is ranked.
const PAIR_BYTES: u64 = 192;

/// The sources of a query, and the targets that each may have at a finite distance.
pub(super) struct Lists<'a> {
    index: &'a Index,
    chains: &'a Chains,
    query: &'a Nearest,
    order: Order<'a>,
    sources: Cow<'a, [Node]>,
    /// Ascending; for a round trip, within each component.
    targets: Vec<Node>,
    /// The pairs after which a block ends.
    block: usize,
}

impl<'a> Lists<'a> {
    pub fn new(index: &'a Index, chains: &'a Chains, query: &'a Nearest) -> Result<Self> {
        let (graph, order) = (chains.graph(), Order::new(None, query.measure, index.job.error));
        let (is_target, sources) = query.ends(index.graph())?;
        let mut targets: Vec<Node> = graph.nodes().filter(|&node| is_target[node as usize]).collect();
        if order.form.is_symmetric() {
            targets.retain(|&node| graph.components().is_closed(graph.components().of(node)));
            targets.sort_by_key(|&node| graph.components().of(node));
        }
        let block = index.batch_of(PAIR_BYTES).min(Pairs::BATCH);
        Ok(Self { index, chains, query, order, sources, targets, block })
    }

    /// A round trip is finite only within a closed component.
    fn targets(&self, source: Node) -> &[Node] {
        if !self.order.form.is_symmetric() {
            return &self.targets;
        }
        let component = |node: Node| self.chains.graph().components().of(node);
        let first = self.targets.partition_point(|&target| component(target) < component(source));
        let end = self.targets.partition_point(|&target| component(target) <= component(source));
        &self.targets[first..end]
    }

    fn pair_count(&self, sources: &[Node]) -> usize {
        sources.iter().map(|&source| self.targets(source).len()).sum()
    }

    fn blocks(&self) -> impl Iterator<Item = &[Node]> {
        let mut rest = &*self.sources;
        std::iter::from_fn(move || {
            let mut taken = 0;
            let fits = |&&source: &&Node| {
                let has_room = taken < self.block;
                taken += 1 + self.targets(source).len();
                has_room
            };
            let count = rest.iter().take_while(fits).count();
            rest.split_off(..count).filter(|block| !block.is_empty())
        })
    }

    pub fn demand(&self) -> Demand {
        let of_block = |sources: &[Node]| {
            let pairs = self.pair_count(sources);
            let targets = sources.iter().map(|&source| self.targets(source).len()).max().unwrap_or(0);
            let solving = |measures: &[_]| work::between(pairs / targets.max(1), targets, measures);
            Demand {
                seconds: prices::listing::VALUE * pairs as f64,
                working_bytes: PAIR_BYTES * pairs as u64,
                answer_bytes: Ranking::ROW_BYTES
                    * pairs.min(self.query.k.saturating_mul(sources.len())) as u64,
                ..arcs::demand(self.index, &[self.order.measure], pairs, solving)
            }
        };
        self.blocks().filter(|sources| self.pair_count(sources) > 0).map(of_block).sum()
    }

    pub fn rows<E: From<Error>>(
        &self,
        route: &Route,
        mut sink: impl FnMut(&Ranking) -> Result<(), E>,
    ) -> Result<(), E> {
        let (monitor, mut alone) = (&route.job().monitor, 0);
        monitor.start("ranking", self.sources.len(), 0.0)?;
        for sources in self.blocks() {
            let mut rows = Ranking::default();
            for (&source, list) in sources.iter().zip(self.ranked(sources, route)?) {
                alone += usize::from(list.is_empty());
                for (candidate, rank) in list.iter().zip(1..) {
                    rows.push(source, rank, candidate.node, self.order.value(candidate.key.value));
                }
            }
            monitor.advance(sources.len())?;
            sink(&rows)?;
        }
        if alone > 0 && self.index.graph().component_count() > 1 {
            monitor.note(arcs::infinite(format!(
                "nothing is ranked for {} with every target at inf",
                counted(alone, "source")
            )))?;
        }
        Ok(())
    }

    /// The first k of each of `sources`.
    fn ranked(&self, sources: &[Node], route: &Route) -> Result<Vec<Vec<Candidate>>> {
        let (measure, k) = (&[self.order.measure], self.query.k);
        let mut lists: Vec<Vec<Candidate>> =
            sources.par_iter().map(|&source| self.candidates(source)).collect();
        if route.sketching().is_some() {
            let refines = self.query.refine.unwrap_or(true);
            let sketched = arcs::of_pairs(route, self.chains, &pairs_of(sources, &lists), measure)?.remove(0);
            // Their errors say nothing of ties.
            let values = sketched.into_iter().map(|found| Estimate::exact(found.value));
            self.keep_nearest(sources, &mut lists, values, if refines { refined_length(k) } else { k });
            if !refines {
                return Ok(lists);
            }
            route.job().monitor.note("each source's approximate shortlist is ranked again by solves")?;
        }
        let job = route.job().with_error(self.order.accuracy()).muted();
        let solved = self.chains.of_pairs(&pairs_of(sources, &lists), measure, &job)?.remove(0);
        self.keep_nearest(sources, &mut lists, solved.into_iter(), k);
        Ok(lists)
    }

    fn candidates(&self, source: Node) -> Vec<Candidate> {
        let linked = self.chains.graph().row(source).map(|(head, _)| head);
        let linked: Vec<Node> = if self.query.exclude_linked { linked.collect() } else { Vec::new() };
        let is_admitted = |&target: &Node| target != source && linked.binary_search(&target).is_err();
        self.targets(source).iter().copied().filter(is_admitted).map(Candidate::unsettled).collect()
    }

    /// Gives the candidates their `values`, and cuts each list to its first finite ones.
    fn keep_nearest(
        &self,
        sources: &[Node],
        lists: &mut [Vec<Candidate>],
        mut values: impl Iterator<Item = Estimate>,
        length: usize,
    ) {
        for (&source, list) in sources.iter().zip(&mut *lists) {
            let finite = list.iter().zip(&mut values).filter(|(_, found)| found.value.is_finite());
            *list = finite.map(|(open, found)| self.order.candidate([source, open.node], found)).collect();
        }
        lists.par_iter_mut().for_each(|list| rank(list, length));
    }
}

fn pairs_of(sources: &[Node], lists: &[Vec<Candidate>]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (&source, list) in sources.iter().zip(lists) {
        pairs.extend(list.iter().map(|candidate| [source, candidate.node]));
    }
    pairs
}
