//! L⁺ to a stated accuracy, from a solver for each component.
//!
//! Components, loops, scaling and node order are dealt with here, once, before any solver.

mod centred;
mod choice;
mod part;
mod passages;
mod potentials;
mod projection;
mod reground;

use std::sync::Arc;

use rayon::prelude::*;

use choice::Plan;
pub use part::Part;
pub use projection::Projector;

use crate::batch::scatter;
use crate::graph::Buckets;
use crate::solver::{Ends, Network, Position};
use crate::{
    Array, Error, Estimate, Graph, Job, Mass, Node, Pair, Pseudoinverse, Result, Settings, SolverKind,
    Workload,
};

/// Components up to this size, other than the largest, share one factor whatever solver was asked for.
const SMALL_COMPONENT: u32 = 64;

/// The solvers chosen for a graph, before the costly part of preparing them.
pub struct Prospect {
    graph: Graph,
    plans: Vec<Plan>,
    settings: Settings,
}

/// Prepared exact solvers for a graph. Clones share them.
#[derive(Clone)]
pub struct Exact {
    graph: Graph,
    /// One for each large component in order, then one for all the others.
    parts: Arc<[Part]>,
    /// Each node's position in its part.
    positions: Array<Position>,
    settings: Settings,
    /// The bytes allowed beyond the least that the solvers need.
    spare_memory: u64,
}

impl Prospect {
    /// Chooses the fastest solver for `workload` on each component, or refuses if memory is short.
    pub fn new(graph: &Graph, workload: Workload, settings: &Settings, job: &Job) -> Result<Self> {
        // A node of high degree is close to most others, so as a ground it leaves little to cancel.
        let grounds = graph.components().largest_by(graph.degrees().iter().copied());
        let sizes = graph.components().sizes();
        let large = sizes.partition_point(|&size| size > SMALL_COMPONENT).max(1).min(sizes.len());
        let mut groups: Vec<&[Node]> = grounds[..large].chunks(1).collect();
        groups.extend(Some(&grounds[large..]).filter(|small| !small.is_empty()));
        let networks = Network::around(graph.node_count(), graph.edges(), graph.weights(), &groups)?;

        let plan = |(part, network): (usize, Network)| {
            let workload = workload.share(network.len() as f64 / graph.node_count() as f64);
            let solver = if part < large { settings.solver } else { Some(SolverKind::Cholesky) };
            Plan::new(network, workload, &Settings { solver, ..*settings }, &job_for_part(job, part))
        };
        let plans: Vec<Plan> = networks.into_par_iter().enumerate().map(plan).collect::<Result<_>>()?;
        let needed = plans.iter().map(|plan| plan.memory).sum();
        if needed > settings.memory {
            let remedy = match plans[..large].iter().any(|plan| plan.kind() == SolverKind::Cholesky) {
                true if settings.solver.is_none() => {
                    job.monitor.note(
                        "the Cholesky factors would be faster but do not fit in memory, so cg is used",
                    )?;
                    drop(plans);
                    return Self::new(
                        graph,
                        workload,
                        &Settings { solver: Some(SolverKind::Cg), ..*settings },
                        job,
                    );
                }
                true => "--method cg needs less",
                false => "no method needs less, so raise --max-memory",
            };
            return Err(Error::Memory { what: "the solver", needed, allowed: settings.memory, remedy });
        }
        Ok(Self { graph: graph.clone(), plans, settings: *settings })
    }

    /// The predicted seconds on one core to prepare the solvers and do `workload`.
    pub fn seconds(&self, workload: Workload) -> f64 {
        let each = |plan: &Plan| {
            let share = workload.share(plan.len() as f64 / self.graph.node_count() as f64);
            plan.prices.setup + share.seconds(plan.prices, plan.len())
        };
        self.plans.iter().map(each).sum()
    }

    /// Prepares the solvers.
    pub fn build(self, job: &Job) -> Result<Exact> {
        let Self { graph, plans, settings } = self;
        let spare = settings.memory - plans.iter().map(|plan| plan.memory).sum::<u64>();
        let build = |(part, plan): (usize, Plan)| {
            let share = (spare as f64 * plan.len() as f64 / graph.node_count() as f64) as u64;
            let settings = Settings { memory: plan.memory.saturating_add(share), ..settings };
            Part::new(plan, &settings, &job_for_part(job, part))
        };
        let parts: Vec<Part> = plans.into_par_iter().enumerate().map(build).collect::<Result<_>>()?;
        let mut positions = vec![Position(0); graph.node_count()];
        for part in &parts {
            part.nodes()
                .iter()
                .zip(0..)
                .for_each(|(&node, position)| positions[node as usize] = Position(position));
        }
        Ok(Exact { graph, parts: parts.into(), positions: positions.into(), settings, spare_memory: spare })
    }
}

/// Only the largest component's part reports progress, since parts run side by side.
fn job_for_part(job: &Job, part: usize) -> Job {
    Job { error: job.error, monitor: if part == 0 { job.monitor.clone() } else { job.monitor.muted() } }
}

impl Exact {
    /// Chooses and prepares solvers for `workload`.
    pub fn new(graph: &Graph, workload: Workload, settings: &Settings, job: &Job) -> Result<Self> {
        Prospect::new(graph, workload, settings, job)?.build(job)
    }

    /// The solvers: one for each large component in order, then one for all the small ones.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The predicted seconds on one core for `workload`.
    pub fn seconds(&self, workload: Workload) -> f64 {
        let each = |part: &Part| {
            let nodes = part.nodes().len();
            workload.share(nodes as f64 / self.graph.node_count() as f64).seconds(part.solver.prices(), nodes)
        };
        self.parts.iter().map(each).sum()
    }

    /// The least bytes that the solvers need.
    pub(crate) fn memory(&self) -> u64 {
        self.settings.memory - self.spare_memory
    }

    fn part_of(&self, node: Node) -> usize {
        self.graph.components().of(node).min(self.parts.len() - 1)
    }

    /// Has `answer` answer each part's pairs.
    fn by_part(
        &self,
        pairs: &[Pair],
        job: &Job,
        answer: &(dyn Fn(&Part, &[Ends], &Job) -> Result<Vec<Estimate>> + Sync),
    ) -> Result<Vec<Estimate>> {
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
        let ask = |(number, part): (usize, &Part)| match groups.get(number) {
            [] => Ok(Vec::new()),
            group => answer(
                part,
                &group.iter().map(|&i| locate(&pairs[i])).collect::<Vec<_>>(),
                &job_for_part(job, number),
            ),
        };
        let found: Vec<Vec<Estimate>> = self.parts.par_iter().enumerate().map(ask).collect::<Result<_>>()?;
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        found.into_iter().enumerate().for_each(|(part, found)| scatter(&mut values, groups.get(part), found));
        Ok(values)
    }
}

/// Fails unless every value is finite and within `job.error`.
fn certify(what: &'static str, values: Vec<Estimate>, job: &Job) -> Result<Vec<Estimate>> {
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
        let values = self.by_part(pairs, job, &|part, pairs, job| {
            Ok(part.resistances(pairs, job)?.into_iter().map(|resistance| resistance * part.scale).collect())
        })?;
        certify("a resistance", values, job)
    }

    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        self.centred(&nodes.iter().map(|&node| [node; 2]).collect::<Vec<_>>(), mass, job)
    }

    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.centred(pairs, Mass::Uniform, job)
    }

    fn passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        certify("a hitting time or cost", self.first_passages(pairs, mass, job)?, job)
    }
}
