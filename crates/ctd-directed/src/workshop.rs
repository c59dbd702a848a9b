//! Where all of a graph's solvers are made.

use std::sync::{Mutex, PoisonError};

use ctd_core::{Error, Job, Result, Settings, SolverKind, Workload, message, setting};

use crate::graph::Digraph;
use crate::solver::{Chain, Plan, Solver};

/// A factor is made again at most so many times. Each gains hundreds of decades.
const MOST_REGROUNDINGS: usize = 5;

/// A graph, how its solvers are prepared, and the kinds that have been.
pub(crate) struct Workshop {
    pub graph: Digraph,
    pub settings: Settings,
    kinds: Mutex<Vec<SolverKind>>,
}

impl Workshop {
    pub fn new(graph: Digraph, settings: Settings) -> Self {
        Self { graph, settings, kinds: Mutex::default() }
    }

    pub fn kinds(&self) -> Vec<SolverKind> {
        self.kinds.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn record(&self, kind: SolverKind) {
        let mut kinds = self.kinds.lock().unwrap_or_else(PoisonError::into_inner);
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }

    /// Makes the solver of `plan`. Where a factor's ground proves rare, the `chain` is factored again.
    pub fn build(&self, mut plan: Plan, chain: &dyn Fn() -> Chain, job: &Job) -> Result<Solver> {
        let mut regroundings = 0;
        loop {
            match plan.build(&self.settings, job)? {
                (solver, Some(ground)) if regroundings < MOST_REGROUNDINGS => {
                    drop(solver);
                    plan = Plan::new(chain().grounded_at(ground), &[], &self.for_factor(), job)?;
                    regroundings += 1;
                }
                (solver, _) => {
                    self.record(solver.kind());
                    return Ok(solver);
                }
            }
        }
    }

    /// The same settings, with the factor asked for.
    pub fn for_factor(&self) -> Settings {
        Settings { solver: Some(SolverKind::Cholesky), ..self.settings.clone() }
    }

    /// Whether a factor may take the place of an iteration that has failed. If not, the user hears of it.
    pub fn allows_factor(&self, job: &Job) -> Result<bool> {
        if self.settings.solver == Some(SolverKind::Cg) {
            let factor = setting::METHOD.is(SolverKind::Cholesky);
            job.monitor.note(message!("iteration falls short on this chain; {} is more robust", factor))?;
        }
        Ok(self.settings.solver.is_none())
    }

    /// The factor of `chain` for `work`, in place of an iteration that has failed, if that is allowed and fits.
    pub fn factor_instead(
        &self,
        chain: &dyn Fn() -> Chain,
        work: Workload,
        job: &Job,
    ) -> Result<Option<Solver>> {
        if !self.allows_factor(job)? {
            return Ok(None);
        }
        match Plan::new(chain(), &[work], &self.for_factor(), job) {
            Err(Error::Memory { .. }) => job
                .monitor
                .note("iteration falls short, and the factor does not fit in memory")
                .map(|()| None),
            plan => {
                job.monitor.note("iteration falls short, so the factor is used")?;
                self.build(plan?, chain, job).map(Some)
            }
        }
    }
}
