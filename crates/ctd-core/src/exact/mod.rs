//! L⁺ to a stated accuracy, from a solver for each component.
//!
//! Components, loops, scaling and node order are dealt with here, once, before any solver.

mod biharmonic;
mod centred;
mod choice;
mod columns;
pub mod lent;
mod part;
mod passages;
pub(crate) mod piece;
mod potentials;
mod projection;
mod prospect;
mod reground;

use std::sync::Arc;

use rayon::prelude::*;

pub use columns::ColumnReader;
pub use part::SolvedPart;
pub(crate) use potentials::check_balance;
pub use projection::{Audit, Cut, Projector};
pub use prospect::Prospect;

use crate::SolverKind;
use crate::graph::Buckets;
use crate::solver::cg::Extent;
use crate::solver::{Ends, Position};
use crate::support::batch::scatter;
use crate::support::memory::Budget;
use crate::support::store::{Sections, Store};
use crate::{
    Array, Error, Estimate, Graph, Job, Mass, Node, Pair, Pseudoinverse, Result, Settings, Workload, share,
};

/// The breadth-first levels of a graph that has not been looked at: between a social network and a road map.
const USUAL_LEVELS: u32 = 128;

/// Prepared exact solvers for a graph. Clones share them.
#[derive(Clone)]
pub struct Exact {
    graph: Graph,
    /// One for each large component in order, then one for all the others.
    parts: Arc<[SolvedPart]>,
    /// Each node's position in its part.
    positions: Array<Position>,
    settings: Settings,
}

/// Answers one part's pairs.
type Answer<'a> = dyn Fn(&SolvedPart, &[Ends], &Job) -> Result<Vec<Estimate>> + Sync + 'a;

/// Only the largest component's part reports progress, since parts run side by side.
fn job_for_part(job: &Job, part: usize) -> Job {
    if part == 0 { job.clone() } else { job.muted() }
}

impl Exact {
    /// Chooses and prepares solvers for `workload`.
    pub fn new(graph: &Graph, workload: Workload, settings: &Settings, job: &Job) -> Result<Self> {
        Prospect::new(graph, None, &[workload], settings, job)?.build(job)
    }

    /// The solvers: one for each large component in order, then one for all the small ones.
    pub fn parts(&self) -> &[SolvedPart] {
        &self.parts
    }

    /// Whether conjugate gradients serve `component`.
    pub fn iterates_in(&self, component: usize) -> bool {
        self.parts.get(component).is_some_and(|part| part.kind() == SolverKind::Cg)
    }

    /// The predicted seconds on one core for `workload`.
    pub fn seconds(&self, workload: Workload) -> f64 {
        let each = |part: &SolvedPart| {
            let nodes = part.nodes().len();
            workload.share(nodes, self.graph.node_count()).price(part.solver.prices(), nodes)
        };
        self.parts.iter().map(each).sum()
    }

    /// The seconds on one core to prepare for `workload` and do it by conjugate gradients, from sizes alone.
    pub fn guess_seconds(graph: &Graph, workload: Workload) -> f64 {
        let (nodes, core_edges) = (graph.node_count() as u32, graph.edge_count() as u32);
        let prices = Extent { nodes, core_nodes: nodes, core_edges, levels: USUAL_LEVELS }.prices();
        prices.setup + workload.price(prices, graph.node_count())
    }

    /// The bytes of the tables that `workload` would still make. Without room for them it goes on, more slowly.
    pub fn pending_memory(&self, workload: Workload) -> u64 {
        let share = |part: &SolvedPart| workload.share(part.nodes().len(), self.graph.node_count());
        let tabulated = self.parts.iter().filter(|part| share(part).takes_table(part.solver.prices()));
        tabulated.map(SolvedPart::pending_memory).sum()
    }

    /// What its solvers, and the work on them, reserve from.
    pub fn budget(&self) -> &Budget {
        &self.settings.memory
    }

    pub(crate) fn shared_parts(&self) -> Arc<[SolvedPart]> {
        self.parts.clone()
    }

    /// What it was prepared with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Each pair's resistance, aiming at `job.error`, with the error reached however large that is.
    pub(crate) fn uncertified_resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        let answer: &Answer<'_> = &|part, pairs, job| {
            Ok(part.resistances(pairs, job)?.into_iter().map(|resistance| resistance * part.scale).collect())
        };
        share::listed(("solving", "resistances"), pairs, job, |pairs| self.by_part(pairs, job, answer))
    }

    /// Adds the sections `factor.*` and `preconditioner.*`.
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        self.parts.iter().enumerate().for_each(|(number, part)| part.save(number, sections));
    }

    /// Whether `store` has solvers.
    pub fn is_saved_in(store: &(dyn Store + 'static)) -> bool {
        SolverKind::ALL.iter().any(|&kind| part::is_saved(store, kind, 0))
    }

    fn part_of(&self, node: Node) -> usize {
        self.graph.components().of(node).min(self.parts.len() - 1)
    }

    /// Has `answer` answer each part's pairs.
    fn by_part(&self, pairs: &[Pair], job: &Job, answer: &Answer<'_>) -> Result<Vec<Estimate>> {
        let locate = |pair: &Pair| pair.map(|node| self.positions[node as usize]);
        if let [part] = &*self.parts {
            return answer(
                part,
                &pairs.par_iter().with_min_len(1 << 14).map(locate).collect::<Vec<_>>(),
                job,
            );
        }
        let groups = Buckets::new(self.parts.len(), || {
            pairs.iter().enumerate().map(|(i, pair)| (self.part_of(pair[0]) as u32, i))
        });
        let ask = |(number, part): (usize, &SolvedPart)| match groups.get(number) {
            [] => Ok(Vec::new()),
            group => answer(
                part,
                &group.iter().map(|&i| locate(&pairs[i])).collect::<Vec<_>>(),
                &job_for_part(job, number),
            ),
        };
        // Parts that would race for the memory of their tables go in turn.
        let is_roomy =
            self.parts.iter().map(SolvedPart::pending_memory).sum::<u64>() <= self.budget().spare();
        let parts = self.parts.par_iter().with_min_len(if is_roomy { 1 } else { usize::MAX });
        let found: Vec<Vec<Estimate>> = parts.enumerate().map(ask).collect::<Result<_>>()?;
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        found.into_iter().enumerate().for_each(|(part, found)| scatter(&mut values, groups.get(part), found));
        Ok(values)
    }
}

/// Fails unless every value is finite and within `job.error`.
pub(crate) fn certify(what: &'static str, values: Vec<Estimate>, job: &Job) -> Result<Vec<Estimate>> {
    if values.iter().any(|estimate| estimate.value.is_infinite()) {
        return Err(Error::Overflow { what });
    }
    let reached = values.iter().map(|estimate| estimate.relative_error()).fold(0.0, f64::max);
    if reached <= job.error {
        Ok(values)
    } else {
        Err(Error::Inaccurate { what, wanted: job.error, reached })
    }
}

impl Pseudoinverse for Exact {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        certify("a resistance", self.uncertified_resistances(pairs, job)?, job)
    }

    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        share::listed(("solving", ("diagonal", mass)), nodes, job, |nodes| {
            self.centred(&nodes.iter().map(|&node| [node; 2]).collect::<Vec<_>>(), mass, job)
        })
    }

    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        share::listed(("solving", "entries"), pairs, job, |pairs| self.centred(pairs, Mass::Uniform, job))
    }

    fn biharmonic(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        share::listed(("solving", "biharmonic"), pairs, job, |pairs| self.biharmonic_distances(pairs, job))
    }

    fn passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        share::listed(("solving", ("passages", mass)), pairs, job, |pairs| {
            self.first_passages(pairs, mass, job)
        })
    }
}
