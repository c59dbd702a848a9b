//! The prepared graph that answers queries.

use std::sync::{Arc, Mutex, OnceLock};

use ctd_approx::Reached;
use ctd_core::spectrum::LowRank;
use ctd_core::store::Store;
use ctd_core::{Exact, Job, Prospect, Pseudoinverse, Settings};

use crate::saved::{Approximation, with_saved_error};
use crate::sketching::Sketching;
use crate::spectral::Truncated;
use crate::{Graph, Method, Monitor, Options, Pair, Result, Workload};

/// A graph with its solver prepared. It is `Send` and `Sync`, and clones share everything.
#[derive(Clone)]
pub struct Index {
    pub(crate) shared: Arc<Shared>,
    /// The accuracy of solves, and the monitor.
    pub(crate) job: Job,
    /// Whether the nodes are known to be points, pixels or cells.
    pub(crate) is_spatial: bool,
}

pub(crate) struct Shared {
    pub graph: Graph,
    /// The index file that the graph came from.
    pub saved: Option<Arc<dyn Store>>,
    pub settings: Settings,
    pub expected: Workload,
    pub exact: OnceLock<Exact>,
    pub low_rank: OnceLock<LowRank>,
    pub sketching: Option<Sketching>,
    /// The most columns and the largest error of anything sketched so far.
    pub reached: Mutex<Option<Reached>>,
}

impl Index {
    /// Chooses a method for the options' workload and does the costly preparation.
    pub fn build(graph: Graph, options: &Options) -> Result<Self> {
        Self::prepare(graph, None, options)
    }

    pub(crate) fn prepare(graph: Graph, saved: Option<Arc<dyn Store>>, options: &Options) -> Result<Self> {
        options.validate()?;
        let (found, options) = match &saved {
            Some(store) => {
                (Approximation::load(store, &graph, options)?, &with_saved_error(&**store, options)?)
            }
            None => (Approximation::default(), options),
        };
        let is_ready = found.sketching.is_some() || found.low_rank.is_some();
        let shared = Shared {
            sketching: if is_ready { found.sketching } else { Sketching::new(&graph, options)? },
            graph,
            saved,
            settings: options.settings(),
            expected: options.expected(),
            exact: OnceLock::new(),
            reached: Mutex::default(),
            low_rank: found.low_rank.map(OnceLock::from).unwrap_or_default(),
        };
        let index = Self { shared: Arc::new(shared), job: options.job(), is_spatial: false };
        if is_ready {
            return Ok(index);
        }
        if let (Method::LowRank, Some(rank)) = (options.method, options.dim) {
            let low_rank = index.spectrally(|solver| LowRank::new(solver, rank))?;
            index.shared.low_rank.get_or_init(|| low_rank);
        } else if index.shared.expected != Workload::default() {
            index.exact(Workload::default())?;
        }
        if options.keep || options.workload.is_none() {
            index.sketcher(Workload::default(), &[])?;
        }
        Ok(index)
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.shared.graph
    }

    /// The same index, reporting to another monitor.
    pub fn with_monitor(&self, monitor: Monitor) -> Self {
        Self { job: Job { error: self.job.error, monitor }, ..self.clone() }
    }

    /// The exact solvers. If they are still to be prepared, it is for the expected work plus `work`.
    pub(crate) fn exact(&self, work: Workload) -> Result<&Exact> {
        let Shared { graph, saved, settings, expected, exact, .. } = &*self.shared;
        if let Some(exact) = exact.get() {
            return Ok(exact);
        }
        // Built outside the lock: a rayon worker that waits inside it may steal a task that wants it too.
        let prospect = Prospect::new(
            graph,
            saved.as_deref(),
            &[self.solver_workload(*expected + work)],
            settings,
            &self.job,
        )?;
        self.forecast(&prospect, *expected + work)?;
        // Preparing is mostly serial, and a sketch without a factor wants the graph's rows next.
        let will_sketch = self.shared.sketching.as_ref().is_some_and(|sketching| sketching.is_forced);
        let wants_rows = will_sketch && prospect.iterates();
        let rows = || wants_rows.then(|| graph.adjacency());
        let built = rayon::join(|| prospect.build(&self.job), rows).0?;
        Ok(exact.get_or_init(|| built))
    }

    /// What answers queries that amount to `work`, among them any about `pairs`.
    pub(crate) fn inverse(&self, work: Workload, pairs: &[Pair]) -> Result<Box<dyn Pseudoinverse + '_>> {
        if let Some(low_rank) = self.shared.low_rank.get() {
            return Ok(Box::new(Truncated { index: self, low_rank }));
        }
        Ok(match self.sketcher(work, pairs)? {
            Some(sketcher) => Box::new(sketcher),
            None => Box::new(self.exact(work)?.clone()),
        })
    }
}
