//! A directed graph with its solvers.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ctd_core::store::{Sections, Store};
use ctd_core::walk::Stepper;
use ctd_core::{Job, Node, Result, Settings, SolverKind, Workload, prices};

use crate::closed::Closed;
use crate::graph::{Digraph, Gates};
use crate::solver::Solver;
use crate::solver::dense::SMALL;
use crate::workshop::Workshop;

/// The products of one column on a graph that has not been looked at, with the proof of its error.
const USUAL_PRODUCTS: f64 = 25.0;

/// Answers questions about the walk on a [`Digraph`]. Clones share their solvers.
///
/// Each closed component's solver is chosen and made on first use, and kept. A factor takes over from iteration once it
/// would have been the cheaper way to all that was asked, or where iteration falls short. Every answer is within its
/// job's error, or is an error.
#[derive(Clone)]
pub struct Chains(Arc<Shared>);

struct Shared {
    workshop: Arc<Workshop>,
    /// The largest closed component's solver, unless that is a single node.
    main: Option<Arc<Closed>>,
    /// Those of the other large ones, as far as they have been asked for.
    others: Mutex<HashMap<usize, Arc<Closed>>>,
    gates: OnceLock<Gates>,
    /// With the nodes that have no arc out.
    stepper: OnceLock<(Stepper, Vec<Node>)>,
}

/// What an index file can hold of some [`Chains`].
pub struct Kept(Option<Arc<Solver>>);

impl Kept {
    /// Adds the sections `lu.*`, if the largest closed component has a factor.
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        self.0.iter().for_each(|solver| solver.save(sections));
    }
}

impl Chains {
    /// Does no work yet. A factor that `saved` has is read when it is first needed.
    pub fn new(graph: &Digraph, saved: Option<Arc<dyn Store>>, settings: &Settings) -> Self {
        let (workshop, components) =
            (Arc::new(Workshop::new(graph.clone(), settings.clone())), graph.components());
        let largest = components.closed().next().filter(|&component| components.sizes()[component] > 1);
        let main =
            largest.map(|component| Arc::new(Closed::new(&workshop, component, settings.clone(), saved)));
        Self(Arc::new(Shared {
            workshop,
            main,
            others: Mutex::default(),
            gates: OnceLock::new(),
            stepper: OnceLock::new(),
        }))
    }

    /// Its graph.
    pub fn graph(&self) -> &Digraph {
        &self.0.workshop.graph
    }

    /// The seconds on one core until each of `works` is done, preparation included.
    ///
    /// This chooses the largest closed component's solver for the cheapest of them, but does not make it.
    pub fn seconds(&self, works: &[Workload], job: &Job) -> Result<Vec<f64>> {
        match &self.0.main {
            Some(main) => main.seconds(works, job),
            None => Ok(works.iter().map(|work| work.seconds + self.guess_seconds(0)).collect()),
        }
    }

    /// Makes the largest closed component's solver now, as the best for `work`.
    pub fn prepare(&self, work: Workload, job: &Job) -> Result<()> {
        let Some(main) = &self.0.main else { return Ok(()) };
        main.seconds(&[work], job)?;
        main.solver(Workload::default(), job).map(drop)
    }

    /// The seconds on one core of a query that makes its own solver for so many `columns`, from sizes alone.
    pub fn guess_seconds(&self, columns: usize) -> f64 {
        let setup = prices::directed::PRECONDITIONING * prices::preconditioning::EDGE;
        let column = prices::directed::ITERATING * USUAL_PRODUCTS * prices::iterating::EDGE;
        let (graph, largest) =
            (self.graph(), self.graph().components().sizes().first().copied().unwrap_or(0));
        let in_largest = f64::from(largest) / graph.node_count().max(1) as f64;
        graph.arc_count() as f64 * (in_largest * setup + columns as f64 * column)
    }

    /// The kinds of solver that have been used, each once.
    pub fn kinds(&self) -> Vec<SolverKind> {
        self.0.workshop.kinds()
    }

    /// What is worth saving of its solvers.
    pub fn kept(&self) -> Kept {
        Kept(self.0.main.as_ref().and_then(|main| main.current()))
    }

    pub(crate) fn workshop(&self) -> &Workshop {
        &self.0.workshop
    }

    /// Whether a closed `component` is factored whatever solver was asked for, and anew for each query.
    pub(crate) fn is_minor(&self, component: usize) -> bool {
        !self.is_main(component) && self.graph().components().sizes()[component] as usize <= SMALL
    }

    fn is_main(&self, component: usize) -> bool {
        self.0.main.as_ref().is_some_and(|main| main.component == component)
    }

    /// The solver of a closed `component` of several nodes, and `job` as it applies there: only the largest reports progress.
    pub(crate) fn closed(&self, component: usize, job: &Job) -> (Arc<Closed>, Job) {
        let workshop = &self.0.workshop;
        let make = |settings| Arc::new(Closed::new(workshop, component, settings, None));
        match &self.0.main {
            Some(main) if main.component == component => (main.clone(), job.clone()),
            _ if self.is_minor(component) => (make(workshop.for_factor()), job.muted()),
            _ => {
                let mut others = self.0.others.lock().unwrap_or_else(PoisonError::into_inner);
                (
                    others.entry(component).or_insert_with(|| make(workshop.settings.clone())).clone(),
                    job.muted(),
                )
            }
        }
    }

    pub(crate) fn gates(&self) -> &Gates {
        self.0.gates.get_or_init(|| Gates::new(self.graph()))
    }

    pub(crate) fn stepper(&self) -> &OnceLock<(Stepper, Vec<Node>)> {
        &self.0.stepper
    }
}

impl fmt::Debug for Chains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chains").field("kinds", &self.kinds()).finish_non_exhaustive()
    }
}
