//! Splitting a graph into parts, and preparing a solver for each.

use rayon::prelude::*;

use super::choice::{Choice, iterate_instead};
use super::{Exact, SolvedPart, job_for_part};
use crate::solver::{Network, Position};
use crate::support::memory::{MORE_MEMORY, Reserved};
use crate::support::store::Store;
use crate::{Graph, Job, Node, Result, Settings, SolverKind, Workload};

/// Components up to this size, other than the largest, share one factor whatever solver was asked
/// for. Index files number their factors by this rule.
pub(super) const SMALL_COMPONENT: u32 = 64;

/// The bytes held while networks are made and peeled, for each node and each edge.
const NETWORK_NODE_BYTES: usize = 64;
const NETWORK_EDGE_BYTES: usize = 32;

/// A saved preconditioner serves without a look at the factor for up to this many times its own set-up,
/// which is about what the best of factors would take.
const UNSEEN_SETUPS: f64 = 3.0;

/// The solvers chosen for a graph, before the costly part of preparing them.
pub struct Prospect {
    graph: Graph,
    /// Each with its part's number.
    saved: Vec<(usize, SolvedPart)>,
    choices: Vec<(usize, Choice)>,
    /// That of each part that iterates.
    patiences: Vec<f64>,
    settings: Settings,
}

impl Prospect {
    /// Chooses for each component the solver that is soonest done with any one of `works`, or refuses
    /// if memory is short. Only saved solvers are reserved for until it is [built](Self::build).
    ///
    /// Solvers that `store` has are taken from it, unless `settings` asks for the other kind, or a factor
    /// would beat its preconditioner.
    pub fn new(
        graph: &Graph,
        store: Option<&dyn Store>,
        works: &[Workload],
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let (components, sizes) = (graph.components(), graph.components().sizes());
        let large = sizes.partition_point(|&size| size > SMALL_COMPONENT).max(1).min(sizes.len());
        let members = |part: usize| if part < large { part..part + 1 } else { large..sizes.len() };
        let settings_for = |part: usize| {
            let solver = if part < large { settings.solver } else { Some(SolverKind::Cholesky) };
            Settings { solver, ..settings.clone() }
        };
        let shares =
            |nodes: usize| Vec::from_iter(works.iter().map(|work| work.share(nodes, graph.node_count())));
        let (mut saved, mut missing, mut patiences) = (Vec::new(), Vec::new(), Vec::new());
        for part in 0..sizes.len().min(large + 1) {
            let is_its_own = |nodes: &[Node]| {
                nodes.len() == sizes[members(part)].iter().sum::<u32>() as usize
                    && graph.check_nodes(nodes).is_ok()
                    && nodes.iter().all(|&node| members(part).contains(&components.of(node)))
            };
            let load = |store| SolvedPart::load(part, store, &settings_for(part), is_its_own);
            let Some(loaded) = store.map_or(Ok(None), load)? else {
                missing.push(part);
                continue;
            };
            if loaded.kind() == SolverKind::Cg && settings.solver.is_none() {
                let (prices, nodes) = (loaded.solver.prices(), loaded.nodes().len());
                match UNSEEN_SETUPS * prices.setup {
                    patience if Workload::least_price(&shares(nodes), prices, nodes) <= patience => {
                        patiences.push(patience)
                    }
                    _ => missing.push(part),
                }
            }
            saved.push((part, loaded));
        }

        let mut networks = Vec::new();
        if !missing.is_empty() {
            let bytes = NETWORK_NODE_BYTES * graph.node_count() + NETWORK_EDGE_BYTES * graph.edge_count();
            settings.memory.check("the solver", bytes as u64, MORE_MEMORY)?;
            graph.verify()?;
            // A node of high degree is close to most others, so as a ground it leaves little to cancel.
            let grounds = components.largest_by(graph.degrees().iter().copied());
            let groups: Vec<&[Node]> = missing.iter().map(|&part| &grounds[members(part)]).collect();
            networks = Network::around(graph.node_count(), graph.edges(), graph.weights(), &groups)?;
        }
        let choose = |(part, network): (usize, Network)| {
            let works = shares(network.len());
            Ok((part, Choice::new(network, &works, &settings_for(part), &job_for_part(job, part))?))
        };
        let mut choices: Vec<_> = missing.into_par_iter().zip(networks).map(choose).collect::<Result<_>>()?;
        patiences.extend(choices.iter().map(|(_, choice)| choice.patience));
        choices.retain(|(part, choice)| choice.kind() == SolverKind::Cholesky || !has(&saved, *part));
        saved.retain(|(part, _)| !has(&choices, *part));
        let prospect = Self { graph: graph.clone(), saved, choices, patiences, settings: settings.clone() };

        let needed = prospect.choices.iter().map(|(_, choice)| choice.peak).sum();
        if needed <= settings.memory.spare() {
            return Ok(prospect);
        }
        let has_factor = prospect
            .choices
            .iter()
            .any(|(part, choice)| *part < large && choice.kind() == SolverKind::Cholesky);
        if has_factor && settings.solver.is_none() {
            drop(prospect);
            job.monitor
                .note("the Cholesky factors would be faster but do not fit in memory, so cg is used")?;
            return Self::new(
                graph,
                store,
                works,
                &Settings { solver: Some(SolverKind::Cg), ..settings.clone() },
                job,
            );
        }
        let remedy = if has_factor { iterate_instead() } else { MORE_MEMORY.into() };
        settings.memory.check("the solver", needed, remedy).map(|()| prospect)
    }

    /// The predicted seconds on one core to prepare the solvers and do `workload`.
    pub fn seconds(&self, workload: Workload) -> f64 {
        let work = |prices, nodes| workload.share(nodes, self.graph.node_count()).price(prices, nodes);
        let planned =
            self.choices.iter().map(|(_, choice)| choice.prices.setup + work(choice.prices, choice.len()));
        planned.chain(self.saved.iter().map(|(_, part)| work(part.solver.prices(), part.nodes().len()))).sum()
    }

    /// The seconds on the iterative solvers, set-up included, after which a factor might have been the
    /// better choice. Infinite if nothing iterates, the solver was forced or no factor fits.
    pub fn patience(&self) -> f64 {
        let finite = self.patiences.iter().copied().filter(|patience| patience.is_finite());
        finite.reduce(|sum, patience| sum + patience).unwrap_or(f64::INFINITY)
    }

    /// Whether any component is left to conjugate gradients.
    pub fn iterates(&self) -> bool {
        let saved = self.saved.iter().map(|(_, part)| part.kind());
        self.choices.iter().map(|(_, choice)| choice.kind()).chain(saved).any(|kind| kind == SolverKind::Cg)
    }

    /// Prepares the solvers.
    pub fn build(self, job: &Job) -> Result<Exact> {
        let Self { graph, saved, choices, settings, .. } = self;
        let reserve =
            |(_, choice): &(usize, Choice)| settings.memory.reserve("the solver", choice.peak, MORE_MEMORY);
        let reserved: Vec<Reserved> = choices.iter().map(reserve).collect::<Result<_>>()?;
        let build = |((part, choice), reserved)| {
            Ok((part, SolvedPart::new(choice, reserved, &settings, &job_for_part(job, part))?))
        };
        let mut parts: Vec<(usize, SolvedPart)> =
            choices.into_par_iter().zip(reserved).map(build).collect::<Result<_>>()?;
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
        Ok(Exact { graph, parts, positions: positions.into(), settings })
    }
}

/// Whether a list that ascends by the parts' numbers has `part`.
fn has<T>(numbered: &[(usize, T)], part: usize) -> bool {
    numbered.binary_search_by_key(&part, |&(number, _)| number).is_ok()
}
