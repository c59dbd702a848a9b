//! Ranking one block of sources after another.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use ctd_approx::Host;
use ctd_core::measures::{self, Form};
use ctd_core::{Exact, Job, Pseudoinverse, Workload, share};
use rayon::prelude::*;

use super::bounds;
use super::order::{Candidate, Order, rank};
use super::pools::Pools;
use super::products;
use super::query::Nearest;
use super::ranking::Ranking;
use super::screen::ColumnScreen;
use super::strategy::Strategy;
use crate::plan::Route;
use crate::{Estimate, Monitor, Node, Pair, Result};

/// The error of the columns for a second list. It only names candidates, and its diagonal is a sketch's.
const SECOND_LIST_ERROR: f64 = 1e-2;

/// One query, with what is prepared for it.
pub(super) struct Ranker<'a> {
    solvers: &'a LazySolvers<'a>,
    monitor: &'a Monitor,
    pools: &'a Pools<'a>,
    order: Order<'a>,
    k: usize,
    strategy: Strategy<'a>,
    screens: Screens<'a>,
    /// Those that give a [second list](Strategy::second_length).
    second_screens: Screens<'a>,
}

/// The route's solvers, taken only when first needed: a saved sketch may need none.
pub(super) struct LazySolvers<'a> {
    route: &'a Route,
    exact: OnceLock<Exact>,
}

impl<'a> LazySolvers<'a> {
    pub fn of(route: &'a Route) -> Self {
        Self { route, exact: OnceLock::new() }
    }

    fn get(&self, pools: &Pools<'_>) -> Result<&Exact> {
        ctd_core::cached(&self.exact, || self.route.solvers(Workload::columns(pools.sources.len())))
    }
}

/// By component.
type Screens<'a> = BTreeMap<usize, ColumnScreen<'a>>;

impl<'a> Ranker<'a> {
    /// Prepares all that the sources share, and announces the task.
    pub fn start(solvers: &'a LazySolvers<'a>, pools: &'a Pools<'a>, query: &Nearest) -> Result<Self> {
        let Job { error, monitor } = solvers.route.job();
        let (order, strategy) = (
            Order::new(Some(pools.graph), query.measure, *error),
            Strategy::new(solvers.route, pools, query)?,
        );
        let (screens, second_screens) = Default::default();
        let mut ranker =
            Self { solvers, monitor, pools, order, k: query.k, strategy, screens, second_screens };
        if ranker.strategy.points.is_some() || query.exclude_linked || order.form == Form::Amplified {
            // Built here, or every thread would build its own.
            pools.graph.adjacency();
        }
        if ranker.strategy.points.is_none() {
            ranker.screens = ranker.screens(pools.screened(), true, order.error, monitor.clone())?;
        } else if ranker.strategy.second_length > 0 {
            ranker.second_screens =
                ranker.screens(pools.screened(), true, SECOND_LIST_ERROR, monitor.clone())?;
        }
        monitor.start("ranking", pools.sources.len(), ranker.strategy.seconds)?;
        Ok(ranker)
    }

    /// The most candidates that a screened source keeps.
    pub fn length(&self) -> usize {
        self.strategy.length.saturating_add(self.strategy.second_length)
    }

    /// Screens for `components` whose solves have this `error`, with the approximation's diagonal if `is_rough`.
    fn screens(
        &self,
        components: Vec<usize>,
        is_rough: bool,
        error: f64,
        monitor: Monitor,
    ) -> Result<Screens<'a>> {
        if components.is_empty() {
            return Ok(Screens::new());
        }
        let exact = self.solvers.get(self.pools)?;
        let sketch = self.strategy.approximation.as_deref().filter(|_| is_rough);
        let job = Job { error: self.solvers.route.job().error, monitor };
        let screens =
            ColumnScreen::each(self.pools, &components, (self.order, error), (exact, sketch), &job)?;
        Ok(components.into_iter().zip(screens).collect())
    }

    /// The rows of `sources`.
    pub fn rank(&mut self, sources: &[Node]) -> Result<Ranking> {
        let mut lists = self.shortlists(sources)?;
        let Strategy { refines, length, .. } = self.strategy;
        if let Some(approximation) = &self.strategy.approximation {
            // Before a refinement, approximate values only serve to cut a list short.
            let lists = sources.iter().zip(&mut lists).filter(|(_, list)| !refines || list.len() > length);
            // Their errors say nothing of ties.
            self.settle(lists, || Ok(&**approximation), |found| Estimate::exact(found.value))?;
        }
        if refines {
            self.reopen(sources, &mut lists)?;
        }
        if refines || self.strategy.approximation.is_none() {
            let exact = || Ok(self.solvers.get(self.pools)? as _);
            self.settle(sources.iter().zip(&mut lists), exact, |found| found)?;
        }
        lists.par_iter_mut().for_each(|list| rank(list, self.k));

        let mut rows = Ranking::default();
        for (&source, list) in sources.iter().zip(&lists) {
            for (candidate, rank) in list.iter().zip(1..) {
                rows.push(source, rank, candidate.node, self.order.value(candidate.key.value));
            }
        }
        let is_counted =
            |source: &&Node| self.strategy.refines || self.pools.is_listed(self.pools.component(**source));
        self.monitor.advance(sources.iter().filter(is_counted).count())?;
        Ok(rows)
    }

    /// The same for any number of `sources`, which machines may share.
    pub fn share(&mut self, sources: &[Node]) -> Result<Ranking> {
        let (route, pools, length) = (self.solvers.route, self.pools, self.length());
        let way = (self.strategy.approximation.is_some(), self.strategy.refines, length);
        let rows: Vec<[f64; 4]> = share::listed(("ranking", way), sources, route.job(), |sources| {
            let mut rows = Vec::new();
            for block in pools.blocks(sources, length) {
                let found = self.rank(block)?;
                rows.extend(
                    found
                        .iter()
                        .map(|row| [row.source.into(), row.rank.into(), row.target.into(), row.value]),
                );
            }
            Ok(rows)
        })?;
        let mut ranking = Ranking::default();
        for [source, rank, target, value] in rows {
            ranking.push(source as Node, rank as u32, target as Node, value);
        }
        Ok(ranking)
    }

    fn shortlists(&mut self, sources: &[Node]) -> Result<Vec<Vec<Candidate>>> {
        let (pools, length) = (self.pools, self.strategy.length);
        // Refinement is most of the work, so then a source counts as done only after it.
        let monitor = if self.strategy.refines { self.monitor.muted() } else { self.monitor.clone() };
        let every_target = |&source: &Node| {
            let component = pools.component(source);
            let admitted = pools.targets(component).iter().filter(|&&target| pools.admits([source, target]));
            pools.is_listed(component).then(|| admitted.copied().map(Candidate::unsettled).collect())
        };
        let mut lists: Vec<Option<Vec<Candidate>>> = sources.par_iter().map(every_target).collect();

        if let Some(points) = &self.strategy.points {
            self.fill(sources, &mut lists, |group| {
                let found = products::shortlists(points, pools, group, length, &monitor)?.into_iter();
                Ok(found.map(|nodes| Some(nodes?.into_iter().map(Candidate::unsettled).collect())).collect())
            })?;
            // Where the points are too coarse, solves take over.
            let open = self.open_groups(sources, &lists).into_keys();
            let new = open.filter(|component| !self.screens.contains_key(component)).collect();
            let mut new = self.screens(new, false, self.order.error, self.monitor.muted())?;
            self.screens.append(&mut new);
        }
        self.fill_by_screens(sources, &mut lists, &self.screens, length, monitor)?;
        Ok(lists.into_iter().flatten().collect())
    }

    /// Turns approximate rankings into the lists of nodes that solves are to rank.
    fn reopen(&self, sources: &[Node], lists: &mut [Vec<Candidate>]) -> Result<()> {
        let lacks_screen = |&source: &Node| !self.second_screens.contains_key(&self.pools.component(source));
        let mut more: Vec<_> = sources.iter().map(|source| lacks_screen(source).then(Vec::new)).collect();
        let length = self.strategy.second_length;
        self.fill_by_screens(sources, &mut more, &self.second_screens, length, self.monitor.muted())?;
        lists.par_iter_mut().zip(more).for_each(|(list, more)| {
            let mut more = more.unwrap_or_default();
            rank(&mut more, length);
            rank(list, self.strategy.length);
            let nodes: BTreeSet<Node> = list.iter().chain(&more).map(|candidate| candidate.node).collect();
            *list = nodes.into_iter().map(Candidate::unsettled).collect();
        });
        Ok(())
    }

    fn fill_by_screens(
        &self,
        sources: &[Node],
        lists: &mut [Option<Vec<Candidate>>],
        screens: &Screens<'_>,
        length: usize,
        monitor: Monitor,
    ) -> Result<()> {
        self.fill(sources, lists, |group| {
            let screen = &screens[&self.pools.component(group[0])];
            let job = Job { error: screen.error, monitor: monitor.clone() };
            Ok(bounds::shortlists(screen, group, length, &job)?.into_iter().map(Some).collect())
        })
    }

    /// The places of the sources that have no list yet, by component.
    fn open_groups(&self, sources: &[Node], lists: &[Option<Vec<Candidate>>]) -> BTreeMap<usize, Vec<usize>> {
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for place in (0..sources.len()).filter(|&place| lists[place].is_none()) {
            groups.entry(self.pools.component(sources[place])).or_default().push(place);
        }
        groups
    }

    /// Has `find` make the missing lists of each component's sources, as far as it can.
    fn fill(
        &self,
        sources: &[Node],
        lists: &mut [Option<Vec<Candidate>>],
        find: impl Fn(&[Node]) -> Result<Vec<Option<Vec<Candidate>>>> + Sync,
    ) -> Result<()> {
        let groups: Vec<Vec<usize>> = self.open_groups(sources, lists).into_values().collect();
        let each = |group: &Vec<usize>| find(&group.iter().map(|&place| sources[place]).collect::<Vec<_>>());
        let found: Vec<Vec<_>> = groups.par_iter().map(each).collect::<Result<_>>()?;
        for (&place, list) in groups.iter().flatten().zip(found.into_iter().flatten()) {
            lists[place] = list;
        }
        Ok(())
    }

    /// Asks the ordinary measures for each candidate that is not settled.
    fn settle<'i, 'l>(
        &self,
        lists: impl Iterator<Item = (&'l Node, &'l mut Vec<Candidate>)>,
        inverse: impl FnOnce() -> Result<&'i dyn Pseudoinverse>,
        trust: impl Fn(Estimate) -> Estimate,
    ) -> Result<()> {
        let (pairs, open): (Vec<Pair>, Vec<&mut Candidate>) = lists
            .flat_map(|(&source, list)| list.iter_mut().map(move |open| ([source, open.node], open)))
            .filter(|(_, candidate)| !candidate.is_settled())
            .unzip();
        if !pairs.is_empty() {
            let job = Job { error: self.order.accuracy(), monitor: self.monitor.muted() };
            let found = measures::of_pairs(inverse()?, &pairs, &[self.order.measure], &job)?.remove(0);
            for ((pair, candidate), found) in pairs.into_iter().zip(open).zip(found) {
                *candidate = self.order.candidate(pair, trust(found));
            }
        }
        Ok(())
    }
}
