//! Splitting a graph into parts, and preparing a solver for each.

use rayon::prelude::*;

use super::choice::Plan;
use super::{Exact, Part, job_for_part};
use crate::solver::{Network, Position};
use crate::store::Store;
use crate::{Error, Graph, Job, Node, Result, Settings, SolverKind, Workload};

/// Components up to this size, other than the largest, share one factor whatever solver was asked
/// for. Index files number their factors by this rule.
pub(super) const SMALL_COMPONENT: u32 = 64;

/// The solvers chosen for a graph, before the costly part of preparing them.
pub struct Prospect {
    graph: Graph,
    /// Each with its part's number.
    saved: Vec<(usize, Part)>,
    plans: Vec<(usize, Plan)>,
    settings: Settings,
}

impl Prospect {
    /// Chooses the fastest solver for `workload` on each component, or refuses if memory is short.
    ///
    /// Factors that `store` has are taken from it, unless `settings` asks for the other solver.
    pub fn new(
        graph: &Graph,
        store: Option<&dyn Store>,
        workload: Workload,
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let (components, sizes) = (graph.components(), graph.components().sizes());
        let large = sizes.partition_point(|&size| size > SMALL_COMPONENT).max(1).min(sizes.len());
        let members = |part: usize| if part < large { part..part + 1 } else { large..sizes.len() };
        let (mut saved, mut missing) = (Vec::new(), Vec::new());
        for part in 0..sizes.len().min(large + 1) {
            let is_its_own = |nodes: &[Node]| {
                nodes.len() == sizes[members(part)].iter().sum::<u32>() as usize
                    && graph.check_nodes(nodes).is_ok()
                    && nodes.iter().all(|&node| members(part).contains(&components.of(node)))
            };
            let store = store.filter(|_| settings.solver != Some(SolverKind::Cg));
            match store.map_or(Ok(None), |store| Part::load(part, store, settings, is_its_own))? {
                Some(loaded) => saved.push((part, loaded)),
                None => missing.push(part),
            }
        }

        let mut networks = Vec::new();
        if !missing.is_empty() {
            graph.verify()?;
            // A node of high degree is close to most others, so as a ground it leaves little to cancel.
            let grounds = components.largest_by(graph.degrees().iter().copied());
            let groups: Vec<&[Node]> = missing.iter().map(|&part| &grounds[members(part)]).collect();
            networks = Network::around(graph.node_count(), graph.edges(), graph.weights(), &groups)?;
        }
        let plan = |(part, network): (usize, Network)| {
            let workload = workload.share(network.len(), graph);
            let solver = if part < large { settings.solver } else { Some(SolverKind::Cholesky) };
            Ok((
                part,
                Plan::new(network, workload, &Settings { solver, ..*settings }, &job_for_part(job, part))?,
            ))
        };
        let plans = missing.into_par_iter().zip(networks).map(plan).collect::<Result<_>>()?;
        let prospect = Self { graph: graph.clone(), saved, plans, settings: *settings };

        let needed = prospect.memory();
        if needed <= settings.memory {
            return Ok(prospect);
        }
        let has_factor =
            prospect.plans.iter().any(|(part, plan)| *part < large && plan.kind() == SolverKind::Cholesky);
        drop(prospect);
        if has_factor && settings.solver.is_none() {
            job.monitor
                .note("the Cholesky factors would be faster but do not fit in memory, so cg is used")?;
            return Self::new(
                graph,
                store,
                workload,
                &Settings { solver: Some(SolverKind::Cg), ..*settings },
                job,
            );
        }
        let remedy = if has_factor { "--method cg needs less" } else { "raise --max-memory" };
        Err(Error::Memory { what: "the solver", needed, allowed: settings.memory, remedy })
    }

    fn memory(&self) -> u64 {
        self.plans.iter().map(|(_, plan)| plan.memory).sum()
    }

    /// The predicted seconds on one core to prepare the solvers and do `workload`.
    pub fn seconds(&self, workload: Workload) -> f64 {
        let work = |prices, nodes| workload.share(nodes, &self.graph).seconds(prices, nodes);
        let planned = self.plans.iter().map(|(_, plan)| plan.prices.setup + work(plan.prices, plan.len()));
        planned.chain(self.saved.iter().map(|(_, part)| work(part.solver.prices(), part.nodes().len()))).sum()
    }

    /// Whether any component is left to conjugate gradients.
    pub fn iterates(&self) -> bool {
        self.plans.iter().any(|(_, plan)| plan.kind() == SolverKind::Cg)
    }

    /// Prepares the solvers.
    pub fn build(self, job: &Job) -> Result<Exact> {
        let spare_memory = self.settings.memory - self.memory();
        let Self { graph, saved, plans, settings } = self;
        let build = |(part, plan): (usize, Plan)| {
            let share = (spare_memory as f64 * plan.len() as f64 / graph.node_count() as f64) as u64;
            let settings = Settings { memory: plan.memory.saturating_add(share), ..settings };
            Ok((part, Part::new(plan, &settings, &job_for_part(job, part))?))
        };
        let mut parts: Vec<(usize, Part)> = plans.into_par_iter().map(build).collect::<Result<_>>()?;
        parts.extend(saved);
        parts.sort_by_key(|&(number, _)| number);
        let mut positions = vec![Position(0); graph.node_count()];
        for (_, part) in &parts {
            part.nodes()
                .iter()
                .zip(0..)
                .for_each(|(&node, position)| positions[node as usize] = Position(position));
        }
        let parts = parts.into_iter().map(|(_, part)| part).collect();
        Ok(Exact { graph, parts, positions: positions.into(), settings, spare_memory })
    }
}
