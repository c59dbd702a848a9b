//! An index's solvers: chosen for its first query, and chosen again once the queries have outgrown them.
//!
//! A factor takes over when it would have been the cheaper way to all that was asked so far. By then
//! iteration has cost no more than the factor does, so the whole is at most twice the best.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ctd_core::store::Store;
use ctd_core::{Exact, Graph, Job, Prospect, Result, Settings, SolvedPart, SolverKind, Workload};

use super::demand::Demand;

/// A second look expects this many times the work so far, and a third waits until that has come.
const GROWTH: f64 = 2.0;

/// New solvers must cost under this share of the present ones.
const WORTH_CHANGING: f64 = 0.9;

pub(crate) struct Solvers {
    pub graph: Graph,
    pub settings: Settings,
    /// The index file that the graph came from.
    pub saved: Option<Arc<dyn Store>>,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
struct State {
    exact: Option<Exact>,
    /// The seconds that preparing it took, and the total after which to look again.
    setup: f64,
    patience: f64,
    asked: Demand,
    /// Whether the caller has said what is coming, which ends the guessing.
    is_settled: bool,
    /// The kinds of solver that queries have made for themselves.
    others: Vec<SolverKind>,
}

/// Solvers that can price work: those at hand, or those that would be prepared.
pub(crate) enum Quote {
    Ready(Exact),
    Prospective(Prospect),
}

impl Quote {
    /// The seconds on one core from now until `work` is done.
    pub fn seconds(&self, work: Workload) -> f64 {
        match self {
            Self::Ready(exact) => exact.seconds(work),
            Self::Prospective(prospect) => prospect.seconds(work),
        }
    }
}

impl Solvers {
    pub fn new(graph: Graph, settings: Settings, saved: Option<Arc<dyn Store>>) -> Self {
        Self { graph, settings, saved, state: Mutex::default() }
    }

    /// It is never held during work: a rayon worker that waits may steal a task that wants it too.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn current(&self) -> Option<Exact> {
        self.state().exact.clone()
    }

    /// The kind of each solver so far, from the largest component down and then those that queries made.
    pub fn kinds(&self) -> Vec<SolverKind> {
        let state = self.state();
        state
            .exact
            .iter()
            .flat_map(Exact::parts)
            .map(SolvedPart::kind)
            .chain(state.others.iter().copied())
            .collect()
    }

    pub fn enter_other(&self, kind: SolverKind) {
        let others = &mut self.state().others;
        if !others.contains(&kind) {
            others.push(kind);
        }
    }

    /// Enters `demand`, and returns all that the index is expected to meet.
    pub fn enter(&self, demand: Demand) -> Demand {
        let mut state = self.state();
        if !state.is_settled {
            state.asked = state.asked + demand;
        }
        state.asked
    }

    /// Forgets what was asked, so that the next demand stands for all that is to come.
    pub fn reopen(&self) {
        let mut state = self.state();
        (state.asked, state.is_settled) = (Demand::default(), false);
    }

    pub fn settle(&self) {
        self.state().is_settled = true;
    }

    /// The best solvers for the cheapest of `works`, each of which stands for all that was asked.
    pub fn quote(&self, works: &[Workload], job: &Job) -> Result<Quote> {
        let look = |works: &[Workload]| {
            Prospect::new(&self.graph, self.saved.as_deref(), works, &self.settings, job)
        };
        let State { exact, setup, patience, is_settled, .. } = self.state().clone();
        let Some(exact) = exact else { return look(works).map(Quote::Prospective) };
        let least = |works: &[Workload], seconds: &dyn Fn(Workload) -> f64| {
            works.iter().map(|&work| seconds(work)).fold(f64::INFINITY, f64::min)
        };
        let spent = |works: &[Workload]| setup + least(works, &|work| exact.seconds(work));
        if is_settled || spent(works) <= patience {
            return Ok(Quote::Ready(exact));
        }
        let coming: Vec<Workload> = works.iter().map(|&work| work * GROWTH).collect();
        self.state().patience = spent(&coming);
        match look(&coming) {
            Ok(rival) if least(&coming, &|work| rival.seconds(work)) < WORTH_CHANGING * spent(&coming) => {
                return Ok(Quote::Prospective(rival));
            }
            Ok(rival) => self.state().patience = rival.patience().max(spent(&coming)),
            Err(ctd_core::Error::Memory { .. }) => {}
            Err(error) => return Err(error),
        }
        Ok(Quote::Ready(exact))
    }

    /// Prepares the solvers of `quote`, unless they are at hand.
    pub fn accept(&self, quote: Quote, will_sketch: bool, job: &Job) -> Result<Exact> {
        let prospect = match quote {
            Quote::Ready(exact) => return Ok(exact),
            Quote::Prospective(prospect) => prospect,
        };
        let (setup, patience) = (prospect.seconds(Workload::default()), prospect.patience());
        // Preparing is mostly serial, and a sketch without a factor wants the graph's rows next.
        let wants_rows = will_sketch && prospect.iterates();
        let exact = rayon::join(|| prospect.build(job), || wants_rows.then(|| self.graph.adjacency())).0?;
        let mut state = self.state();
        (state.exact, state.setup, state.patience) = (Some(exact.clone()), setup, patience);
        Ok(exact)
    }
}
