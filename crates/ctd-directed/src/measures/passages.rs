//! The toll from one node to another, by where the two lie.
//!
//! A target in a closed component is reached with certainty from the nodes that lead to no other. A transient one is,
//! from those whose every way out passes it. What the shared solvers leave short of the error has cancelled, and is
//! found again with the walk stopped at its target.

use ctd_core::{Error, Estimate, Job, Node, Pair, Result, Workload};

use crate::accuracy::{complete, fill};
use crate::chains::Chains;
use crate::solver::runs::{Run, SOURCE, TARGET, both_ways, runs, there_and_back};
use crate::solver::{Scale, Solver, Tolls};
use crate::sweep::Sweep;
use crate::toll::Toll;
use crate::work;

/// The pairs that are listed at a time on behalf of others.
pub(super) const BATCH: usize = 1 << 22;

/// Answers pairs of one closed component, by their places in it.
type Answer = fn(&Solver, &[Pair], Tolls<'_>, &Job) -> Result<Vec<Estimate>>;

impl Chains {
    /// The toll from each pair's source to its target.
    pub(super) fn passages(&self, pairs: &[Pair], toll: Toll, job: &Job) -> Result<Vec<Estimate>> {
        let components = self.graph().components();
        let mut values = settled(pairs);
        let (mut inner, mut gated) = (Vec::new(), Vec::new());
        for (place, &[u, v]) in pairs.iter().enumerate().filter(|(_, [u, v])| u != v) {
            if components.is_recurrent(v) {
                inner.extend(components.ends_in(u, components.of(v)).then_some(place));
            } else if !components.is_recurrent(u) && self.gates().must_pass([u, v]) {
                gated.push(place);
            }
        }
        fill(&mut values, &inner, pairs, |pairs| {
            self.or_alone(self.to_closed(pairs, toll, job), pairs, toll, job)
        })?;
        fill(&mut values, &gated, pairs, |pairs| {
            self.or_alone(self.to_gates(pairs, toll, job), pairs, toll, job)
        })?;
        Ok(values)
    }

    /// The toll there and back.
    pub(super) fn commutes(&self, pairs: &[Pair], toll: Toll, job: &Job) -> Result<Vec<Estimate>> {
        let mut values = settled(pairs);
        fill(&mut values, &self.recurring(pairs), pairs, |pairs| {
            let mut values = self.within_closed(pairs, toll, Solver::commutes, job)?;
            complete(&mut values, pairs, job, |open| {
                self.alone(&both_ways(open), toll, job).map(there_and_back)
            })?;
            Ok(values)
        })?;
        Ok(values)
    }

    /// The places of the pairs of two nodes in one closed component.
    pub(super) fn recurring(&self, pairs: &[Pair]) -> Vec<usize> {
        let components = self.graph().components();
        let recurs =
            |[u, v]: Pair| u != v && components.of(u) == components.of(v) && components.is_recurrent(u);
        (0..pairs.len()).filter(|&place| recurs(pairs[place])).collect()
    }

    /// The `pairs` at `places` by the component that they lie in, each with its nodes' places there.
    pub(super) fn by_component(&self, pairs: &[Pair], places: Vec<usize>) -> (Vec<Run>, Vec<Pair>) {
        let components = self.graph().components();
        let labels: Vec<Pair> = pairs.iter().map(|&[u, _]| [components.of(u) as u32; 2]).collect();
        (
            runs(&labels, places, SOURCE, 1.0),
            pairs.iter().map(|pair| pair.map(|end| components.place(end))).collect(),
        )
    }

    /// Has each closed component's solver `answer` its own pairs, as well as it can.
    fn within_closed(&self, pairs: &[Pair], toll: Toll, answer: Answer, job: &Job) -> Result<Vec<Estimate>> {
        let (toll_at, mut values) = (toll.on(self.graph())?, settled(pairs));
        let (groups, local) = self.by_component(pairs, self.recurring(pairs));
        for Run { hub: component, places } in groups {
            let (closed, job) = &self.closed(component as usize, job);
            let tolls = Tolls { kind: toll, at: &|node| toll_at(closed.members()[node as usize]) };
            fill(&mut values, &places, &local, |pairs| {
                closed.answer(pairs, workload(pairs), job, |solver, pairs| answer(solver, pairs, tolls, job))
            })?;
        }
        Ok(values)
    }

    /// Passages to targets in closed components. A transient source takes those of the nodes where its walks enter.
    fn to_closed(&self, pairs: &[Pair], toll: Toll, job: &Job) -> Result<Vec<Estimate>> {
        let (graph, components) = (self.graph(), self.graph().components());
        let is_recurrent = |node: Node| components.is_recurrent(node);
        if pairs.iter().all(|&[u, _]| is_recurrent(u)) {
            return self.within_closed(pairs, toll, Solver::passages, job);
        }
        let (mut sweep, mut values) = (Sweep::new(self.workshop(), 1, Scale::Own)?, settled(pairs));
        let mut targets = runs(pairs, (0..pairs.len()).collect(), TARGET, 1.0).into_iter().peekable();
        while targets.peek().is_some() {
            let (mut batch, mut entries, mut size) = (Vec::new(), Vec::new(), 0);
            while let Some(run) = targets.next_if(|_| size < BATCH) {
                let sources = run.places.iter().map(|&place| pairs[place][SOURCE]);
                let blocks = sweep.search.components(sources.clone(), is_recurrent);
                let heads = blocks.items.iter().flat_map(|&node| graph.heads(node));
                let mut own: Vec<Node> = sources.chain(heads).filter(|&node| is_recurrent(node)).collect();
                own.sort_unstable();
                own.dedup();
                size += own.len() + blocks.items.len();
                entries.extend(own.iter().map(|&entry| [entry, run.hub]));
                batch.push((run, blocks, own.len()));
            }
            let inner = &job.tightened(0.25);
            let found = self.or_alone(
                self.within_closed(&entries, toll, Solver::passages, inner),
                &entries,
                toll,
                inner,
            )?;
            let mut found = entries.iter().zip(found);
            for (run, blocks, count) in batch {
                found.by_ref().take(count).for_each(|(&[entry, _], value)| sweep.set(entry, 0, value));
                sweep.solve(&blocks, toll.on(graph)?, toll.noun(), job)?;
                run.places.into_iter().for_each(|place| values[place] = sweep.get(pairs[place][SOURCE]));
            }
        }
        Ok(values)
    }

    /// Passages to transient targets that every walk passes. With T the toll until a closed component, each is T_u − T_v.
    fn to_gates(&self, pairs: &[Pair], toll: Toll, job: &Job) -> Result<Vec<Estimate>> {
        let (graph, unknown) = (self.graph(), || vec![Estimate::UNKNOWN; pairs.len()]);
        if pairs.iter().all(|pair| pair[TARGET] == pairs[0][TARGET]) {
            return Ok(unknown());
        }
        let mut sweep = Sweep::new(self.workshop(), 1, Scale::Own)?;
        let sources = pairs.iter().map(|pair| pair[SOURCE]);
        let blocks = sweep.search.components(sources, |node| graph.components().is_recurrent(node));
        match sweep.solve(&blocks, toll.on(graph)?, toll.noun(), job) {
            // What lies beyond the targets need not matter.
            Err(Error::Overflow { .. } | Error::Inaccurate { .. }) => Ok(unknown()),
            solved => solved.map(|()| pairs.iter().map(|&[u, v]| sweep.get(u) - sweep.get(v)).collect()),
        }
    }

    /// The values that were `found` for `pairs`, with those that fall short found again.
    fn or_alone(
        &self,
        found: Result<Vec<Estimate>>,
        pairs: &[Pair],
        toll: Toll,
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let mut values = found?;
        complete(&mut values, pairs, job, |open| self.alone(open, toll, job)).map(|()| values)
    }

    /// Passages by a system for each target.
    fn alone(&self, pairs: &[Pair], toll: Toll, job: &Job) -> Result<Vec<Estimate>> {
        let (mut sweep, mut values) = (Sweep::new(self.workshop(), 1, Scale::Own)?, settled(pairs));
        let sources: Vec<Node> = pairs.iter().map(|pair| pair[SOURCE]).collect();
        let targets = runs(pairs, (0..pairs.len()).collect(), TARGET, 1.0);
        let own = &if targets.len() > 1 { job.muted() } else { job.clone() };
        // Most of a system's time goes on the component that its walks start in.
        let (components, whole) =
            (self.graph().components(), self.guess_seconds(1) / self.graph().node_count() as f64);
        let size = |run: &Run| f64::from(components.sizes()[components.of(sources[run.places[0]])]);
        job.monitor.start(
            "solving for each target",
            targets.len(),
            whole * targets.iter().map(size).sum::<f64>(),
        )?;
        for Run { hub, places } in targets {
            fill(&mut values, &places, &sources, |sources| sweep.passages(sources, &[hub], toll, own))?;
            job.monitor.advance(1)?;
        }
        Ok(values)
    }
}

/// Zero for each pair of one node, and infinity for the others.
pub(super) fn settled(pairs: &[Pair]) -> Vec<Estimate> {
    pairs.iter().map(|[u, v]| Estimate::exact(if u == v { 0.0 } else { f64::INFINITY })).collect()
}

/// The work of `pairs`: each by itself, unless they are many for their ends.
fn workload(pairs: &[Pair]) -> Workload {
    let [sources, targets] =
        [SOURCE, TARGET].map(|end| runs(pairs, (0..pairs.len()).collect(), end, 1.0).len());
    let is_dense = 2 * pairs.len() >= sources * targets && pairs.len() > 1;
    if is_dense { work::passages(sources, targets) } else { Workload::pairs(pairs.len()) }
}
