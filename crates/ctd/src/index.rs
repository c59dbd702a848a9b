//! The prepared graph that answers queries.

use std::sync::{Arc, OnceLock};

use ctd_core::{Exact, Job, Prospect, Pseudoinverse, Settings, SolverKind};

use crate::{Graph, Method, Monitor, Options, Report, Result, Workload};

/// A graph with its solver prepared. It is `Send` and `Sync`, and clones share everything.
#[derive(Clone)]
pub struct Index {
    pub(crate) shared: Arc<Shared>,
    /// The accuracy of solves, and the monitor.
    pub(crate) job: Job,
}

pub(crate) struct Shared {
    pub graph: Graph,
    pub settings: Settings,
    pub expected: Workload,
    pub exact: OnceLock<Exact>,
}

impl Index {
    /// Chooses a method for the options' workload and does the costly preparation.
    pub fn build(graph: Graph, options: &Options) -> Result<Self> {
        options.validate()?;
        let shared = Shared {
            graph,
            settings: options.settings(),
            expected: options.expected(),
            exact: OnceLock::new(),
        };
        let index = Self { shared: Arc::new(shared), job: options.job() };
        if index.shared.expected != Workload::default() {
            index.exact(Workload::default())?;
        }
        Ok(index)
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.shared.graph
    }

    /// The same index, reporting to another monitor.
    pub fn with_monitor(&self, monitor: Monitor) -> Self {
        Self { shared: self.shared.clone(), job: Job { error: self.job.error, monitor } }
    }

    /// How it has come by its answers so far.
    pub fn report(&self) -> Report {
        let mut methods = Vec::new();
        for part in self.shared.exact.get().map_or(&[][..], Exact::parts) {
            let method = if part.kind() == SolverKind::Cg { Method::Cg } else { Method::Cholesky };
            methods.extend(Some(method).filter(|method| !methods.contains(method)));
        }
        Report { methods, dim: None, error: self.job.error, simd: self.shared.settings.simd }
    }

    /// The exact solvers. If they are still to be prepared, it is for the expected work plus `work`.
    pub(crate) fn exact(&self, work: Workload) -> Result<&Exact> {
        let Shared { graph, settings, expected, exact } = &*self.shared;
        if let Some(exact) = exact.get() {
            return Ok(exact);
        }
        // Built outside the lock: a rayon worker that waits inside it may steal a task that wants it too.
        let prospect = Prospect::new(graph, *expected + work, settings, &self.job)?;
        self.job.monitor.forecast(prospect.seconds(*expected + work), None)?;
        let built = prospect.build(&self.job)?;
        Ok(exact.get_or_init(|| built))
    }

    /// What answers queries that amount to `work`.
    pub(crate) fn inverse(&self, work: Workload) -> Result<&dyn Pseudoinverse> {
        Ok(self.exact(work)?)
    }
}
