//! Ranking one block of sources after another.

use std::collections::BTreeMap;

use ctd_core::{Job, Pseudoinverse, measures};
use rayon::prelude::*;

use super::order::{Candidate, Order, rank};
use super::plan::Plan;
use super::pools::Pools;
use super::screen::Screen;
use super::{Nearest, Ranking, products};
use crate::{Estimate, Index, Monitor, Node, Pair, Result, Workload};

/// One query, with what is prepared for it.
pub(super) struct Ranker<'a> {
    index: &'a Index,
    monitor: &'a Monitor,
    pools: &'a Pools<'a>,
    order: Order<'a>,
    k: usize,
    plan: Plan<'a>,
    /// By component.
    screens: BTreeMap<usize, Screen<'a>>,
}

impl<'a> Ranker<'a> {
    /// Prepares all that `sources` sources share, and announces the task.
    pub fn start(index: &'a Index, pools: &'a Pools<'a>, query: &Nearest, sources: usize) -> Result<Self> {
        let order = Order::new(pools.graph, query.measure, index.job.error);
        let (plan, monitor) = (Plan::new(index, pools, query)?, &index.job.monitor);
        let mut ranker = Self { index, monitor, pools, order, k: query.k, plan, screens: BTreeMap::new() };
        if ranker.plan.points.is_some() || query.exclude_linked || query.measure == crate::Measure::Amplified
        {
            // Built here, or every thread would build its own.
            pools.graph.adjacency();
        }
        if ranker.plan.points.is_none() {
            ranker.prepare_screens(pools.screened(), monitor.clone())?;
        }
        monitor.start("ranking", sources, ranker.plan.seconds)?;
        Ok(ranker)
    }

    /// The length of a shortlist.
    pub fn length(&self) -> usize {
        self.plan.length
    }

    fn prepare_screens(&mut self, mut components: Vec<usize>, monitor: Monitor) -> Result<()> {
        components.retain(|component| !self.screens.contains_key(component));
        if !components.is_empty() {
            let exact = self.index.exact(self.pools.workload(self.order.measure))?;
            let sketch = self.plan.approximation.as_deref().filter(|_| self.plan.points.is_none());
            let job = Job { error: self.index.job.error, monitor };
            let screens = Screen::each(self.pools, &components, self.order, (exact, sketch), &job)?;
            self.screens.extend(components.into_iter().zip(screens));
        }
        Ok(())
    }

    /// The rows of `sources`.
    pub fn rank(&mut self, sources: &[Node]) -> Result<Ranking> {
        let mut lists = self.shortlists(sources)?;
        if let Some(approximation) = &self.plan.approximation {
            // An approximate value's error says nothing of ties.
            self.settle(sources, &mut lists, || Ok(&**approximation), |found| Estimate::exact(found.value))?;
            if self.plan.refines {
                lists.par_iter_mut().for_each(|list| {
                    rank(list, self.plan.length);
                    list.iter_mut().for_each(|candidate| candidate.key = Estimate::UNKNOWN);
                });
            }
        }
        if self.plan.approximation.is_none() || self.plan.refines {
            self.settle(sources, &mut lists, || Ok(self.index.exact(Workload::default())?), |found| found)?;
        }
        lists.par_iter_mut().for_each(|list| rank(list, self.k));

        let mut rows = Ranking::default();
        for (&source, list) in sources.iter().zip(&lists) {
            for (candidate, rank) in list.iter().zip(1..) {
                rows.push(source, rank, candidate.node, self.order.value(candidate.key.value));
            }
        }
        let is_counted =
            |source: &&Node| self.plan.refines || self.pools.is_listed(self.pools.component(**source));
        self.monitor.advance(sources.iter().filter(is_counted).count())?;
        Ok(rows)
    }

    fn shortlists(&mut self, sources: &[Node]) -> Result<Vec<Vec<Candidate>>> {
        let (pools, length) = (self.pools, self.plan.length);
        // Refinement is most of the work, so then a source counts as done only after it.
        let monitor = if self.plan.refines { self.monitor.muted() } else { self.monitor.clone() };
        let unsettled = |node| Candidate { node, key: Estimate::UNKNOWN, slack: 0.0 };
        let every_target = |&source: &Node| {
            let component = pools.component(source);
            let admitted = pools.targets(component).iter().filter(|&&target| pools.admits([source, target]));
            pools.is_listed(component).then(|| admitted.copied().map(unsettled).collect())
        };
        let mut lists: Vec<Option<Vec<Candidate>>> = sources.par_iter().map(every_target).collect();

        if let Some(points) = &self.plan.points {
            self.fill(sources, &mut lists, |group| {
                let found = products::shortlists(points, pools, group, length, &monitor)?.into_iter();
                Ok(found.map(|nodes| Some(nodes?.into_iter().map(unsettled).collect())).collect())
            })?;
            let open = self.open_groups(sources, &lists);
            self.prepare_screens(open.into_keys().collect(), self.monitor.muted())?;
        }
        let job = Job { error: self.order.error, monitor };
        self.fill(sources, &mut lists, |group| {
            let screen = &self.screens[&pools.component(group[0])];
            Ok(screen.shortlists(group, length, &job)?.into_iter().map(Some).collect())
        })?;
        Ok(lists.into_iter().flatten().collect())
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
    fn settle<'i>(
        &self,
        sources: &[Node],
        lists: &mut [Vec<Candidate>],
        inverse: impl FnOnce() -> Result<&'i dyn Pseudoinverse>,
        trust: impl Fn(Estimate) -> Estimate,
    ) -> Result<()> {
        let (pairs, open): (Vec<Pair>, Vec<&mut Candidate>) = (sources.iter().zip(lists))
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
