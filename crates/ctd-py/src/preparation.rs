//! When to prepare an index, for a caller who has not said what work is coming.
//!
//! The first query is taken for all the work there is, as on the command line. If the queries then
//! outgrow that guess, the index is prepared again, for several times as much as has been asked.

use std::sync::Mutex;

use ctd::{Index, Method, Monitor, Options, Result, Source, Workload};

use crate::call::lock;

/// The next preparation is for this many times the work so far, and is outgrown at as many times again.
const GROWTH: f64 = 4.0;

/// Fewer solves than this take about as long as preparing for them, so another solver cannot pay.
const FEW_SOLVES: f64 = 64.0;

/// A stored sketch costs about as much as this many streamed ones.
const STREAMED_SKETCHES: usize = 3;

pub struct Preparation {
    pub source: Source,
    pub options: Options,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
struct State {
    index: Option<Index>,
    /// The work that the index was prepared for, and all that has been asked.
    planned: Workload,
    asked: Workload,
    queries: usize,
    keeps: bool,
    /// Whether the caller has said what is coming, which ends the guessing.
    is_settled: bool,
}

fn solves(work: Workload) -> f64 {
    work.pairs + work.diagonal + work.edges + work.columns + work.projections
}

impl Preparation {
    pub fn new(source: Source, options: Options) -> Self {
        Self { source, options, state: Mutex::default() }
    }

    /// The index as it stands.
    pub fn current(&self) -> Option<Index> {
        lock(&self.state).index.clone()
    }

    /// Prepares once and for all, for `work` or else for queries at length.
    pub fn settle(&self, work: Option<Workload>, monitor: Monitor) -> Result<()> {
        let options = self.options.clone().monitor(monitor);
        let index = self.source.index(&match work {
            Some(work) => options.workload(work),
            None => options.to_keep(),
        })?;
        let keeps = work.is_none();
        *lock(&self.state) = State { index: Some(index), keeps, is_settled: true, ..State::default() };
        Ok(())
    }

    /// An index that is fit to be saved.
    pub fn kept(&self, monitor: Monitor) -> Result<Index> {
        let State { is_settled, keeps, .. } = *lock(&self.state);
        if !(is_settled && keeps) {
            self.settle(None, monitor.clone())?;
        }
        self.ready_for(Workload::default(), monitor)
    }

    /// An index for a query that amounts to `work`.
    pub fn ready_for(&self, work: Workload, monitor: Monitor) -> Result<Index> {
        // The lock is not held while preparing: a rayon worker that waits may steal a task that wants it.
        let mut state = {
            let mut state = lock(&self.state);
            (state.asked, state.queries) = (state.asked + work, state.queries + 1);
            state.clone()
        };
        let methods = state.index.as_ref().map(|index| index.report().methods).unwrap_or_default();
        let has_outgrown = solves(state.asked) >= FEW_SOLVES.max(GROWTH * solves(state.planned));
        let may_factor = methods.contains(&Method::Cg) && self.options.method != Method::Cg;
        let should_keep = methods.contains(&Method::Sketch) && state.queries > STREAMED_SKETCHES;
        let is_unfit = methods.is_empty() || (has_outgrown && may_factor) || (should_keep && !state.keeps);
        match state.index.take() {
            Some(index) if state.is_settled || !is_unfit => return Ok(index.with_monitor(monitor)),
            _ => {}
        }
        state.planned = if methods.is_empty() { work } else { state.asked * GROWTH };
        state.keeps |= should_keep;
        // A spectral query prepares a solver itself, and only if it needs one.
        let hint = Workload { projections: 0.0, ..state.planned };
        let mut options = self.options.clone().workload(hint).monitor(monitor);
        options.keep = state.keeps;
        let index = self.source.index(&options)?;
        *lock(&self.state) = State { index: Some(index.clone()), ..state };
        Ok(index)
    }
}
