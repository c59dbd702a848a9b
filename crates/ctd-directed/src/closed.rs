//! One closed component's solver: chosen for its first query, and replaced by a factor once the queries have outgrown
//! it or it has failed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ctd_core::memory::MORE_MEMORY;
use ctd_core::store::Store;
use ctd_core::{Error, Estimate, Job, Node, Result, Settings, SolverKind, Workload};

use crate::accuracy::{fill, is_met};
use crate::solver::{Chain, Plan, Solver};
use crate::workshop::Workshop;

/// A second look expects this many times the work so far, and a third waits until that has come.
const GROWTH: f64 = 2.0;

pub(crate) struct Closed {
    workshop: Arc<Workshop>,
    pub component: usize,
    settings: Settings,
    /// The index file that may have its factor.
    saved: Option<Arc<dyn Store>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    solver: Option<Arc<Solver>>,
    /// The solver that is to come next.
    plan: Option<Plan>,
    asked: Workload,
    /// The seconds of iteration after which to look again.
    patience: f64,
}

impl Closed {
    pub fn new(
        workshop: &Arc<Workshop>,
        component: usize,
        settings: Settings,
        saved: Option<Arc<dyn Store>>,
    ) -> Self {
        Self { workshop: workshop.clone(), component, settings, saved, state: Mutex::default() }
    }

    /// It is never held during work: a rayon worker that waits may steal a task that wants it too.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn members(&self) -> &[Node] {
        self.workshop.graph.components().members(self.component)
    }

    pub fn chain(&self) -> Chain {
        Chain::closed(&self.workshop.graph, self.component)
    }

    pub fn current(&self) -> Option<Arc<Solver>> {
        self.state().solver.clone()
    }

    fn plan(&self, works: &[Workload], settings: &Settings, job: &Job) -> Result<Plan> {
        settings.memory.check(
            "the solver",
            Chain::working_bytes(&self.workshop.graph, self.members()),
            MORE_MEMORY,
        )?;
        Plan::new(self.chain(), works, settings, job)
    }

    /// Makes sure that there is a solver or a plan, whichever is best for the cheapest of `works`.
    fn look(&self, works: &[Workload], job: &Job) -> Result<()> {
        let (solver, patience) = match &*self.state() {
            State { plan: Some(_), .. } => return Ok(()),
            State { solver, patience, .. } => (solver.clone(), *patience),
        };
        let Some(solver) = solver else {
            let store = self.saved.as_deref().filter(|_| self.settings.solver != Some(SolverKind::Cg));
            match store
                .map_or(Ok(None), |store| Solver::load_from(store, self.members().len(), &self.settings))?
            {
                Some(solver) => {
                    self.workshop.record(solver.kind());
                    self.state().solver = Some(Arc::new(solver));
                }
                None => {
                    let plan = self.plan(works, &self.settings, job)?;
                    self.state().plan = Some(plan);
                }
            }
            return Ok(());
        };
        let spent = works.iter().map(|&work| solver.seconds(work)).fold(f64::INFINITY, f64::min);
        if solver.kind() == SolverKind::Cg && self.settings.solver.is_none() && spent > patience {
            self.state().patience = GROWTH * spent;
            match self.plan(&Vec::from_iter(works.iter().map(|&work| work * GROWTH)), &self.settings, job) {
                Ok(plan) if plan.kind() == SolverKind::Cholesky => self.state().plan = Some(plan),
                Ok(plan) => self.state().patience = plan.patience().max(GROWTH * spent),
                Err(Error::Memory { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The seconds on one core from now until each of `works` is done, on the best solver for the cheapest.
    pub fn seconds(&self, works: &[Workload], job: &Job) -> Result<Vec<f64>> {
        let asked = self.state().asked;
        self.look(&Vec::from_iter(works.iter().map(|&work| asked + work)), job)?;
        let state = self.state();
        let seconds = |&work: &Workload| match (&state.plan, &state.solver) {
            (Some(plan), _) => plan.seconds(work),
            (None, solver) => solver.as_ref().map_or(0.0, |solver| solver.seconds(work)),
        };
        Ok(works.iter().map(seconds).collect())
    }

    /// The best solver for `work` and all before it.
    pub fn solver(&self, work: Workload, job: &Job) -> Result<Arc<Solver>> {
        let asked = {
            let mut state = self.state();
            state.asked = state.asked + work;
            state.asked
        };
        let plan = loop {
            self.look(&[asked], job)?;
            let mut state = self.state();
            match (state.plan.take(), &state.solver) {
                (Some(plan), _) => break plan,
                (None, Some(solver)) => return Ok(solver.clone()),
                // Another thread has taken the plan.
                (None, None) => {}
            }
        };
        let (kind, patience) = (plan.kind(), plan.patience());
        let solver = match self.workshop.build(plan, &|| self.chain(), job) {
            Err(failure @ Error::Inaccurate { .. }) if kind == SolverKind::Cg => {
                self.factor(job)?.ok_or(failure)?
            }
            built => Arc::new(built?),
        };
        let mut state = self.state();
        (state.solver, state.patience) = (Some(solver.clone()), patience);
        Ok(solver)
    }

    /// The factor, in place of an iteration that has failed, if that is allowed and fits.
    fn factor(&self, job: &Job) -> Result<Option<Arc<Solver>>> {
        if !self.workshop.allows_factor(job)? {
            return Ok(None);
        }
        // The iteration gives its memory back first.
        let asked = std::mem::take(&mut *self.state()).asked;
        let factor = self.workshop.factor_instead(&|| self.chain(), asked, job)?.map(Arc::new);
        Ok(factor.inspect(|factor| self.state().solver = Some(factor.clone())))
    }

    /// Has `answer` answer `queries`, which amount to `work`. Those that iteration leaves short of `job.error` go on to
    /// the factor. Values may still fall short, or be unknown.
    pub fn answer<Q: Copy>(
        &self,
        queries: &[Q],
        work: Workload,
        job: &Job,
        answer: impl FnMut(&Solver, &[Q]) -> Result<Vec<Estimate>>,
    ) -> Result<Vec<Estimate>> {
        self.answer_until(queries, work, job, |value| is_met(value, job), answer)
    }

    /// The same for values that are judged by `is_good`.
    pub fn answer_until<Q: Copy>(
        &self,
        queries: &[Q],
        work: Workload,
        job: &Job,
        is_good: impl Fn(Estimate) -> bool,
        mut answer: impl FnMut(&Solver, &[Q]) -> Result<Vec<Estimate>>,
    ) -> Result<Vec<Estimate>> {
        let unknown = || vec![Estimate::UNKNOWN; queries.len()];
        let solver = match self.solver(work, job) {
            Err(Error::Inaccurate { .. }) => return Ok(unknown()),
            solver => solver?,
        };
        let mut values = match answer(&solver, queries) {
            Err(Error::Inaccurate { .. }) => unknown(),
            values => values?,
        };
        let open: Vec<usize> = (0..queries.len()).filter(|&i| !is_good(values[i])).collect();
        if solver.kind() == SolverKind::Cg && !open.is_empty() {
            drop(solver);
            if let Some(factor) = self.factor(job)? {
                fill(&mut values, &open, queries, |open| answer(&factor, open))?;
            }
        }
        Ok(values)
    }
}
