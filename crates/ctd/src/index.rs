//! A graph with all that has been prepared for its queries.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ctd_approx::{Reached, Stored};
use ctd_core::edges::Cycles;
use ctd_core::memory::Budget;
use ctd_core::store::Store;
use ctd_core::walk::Walker;
use ctd_core::{Graph, InstructionSet, Job, Monitor, Node, Result, Settings, SolverKind};
use ctd_directed::{AnyGraph, Chains};

use crate::options::{Method, Options};
use crate::plan::approximation::{Approximation, Sketching};
use crate::plan::engine::Engine;
use crate::plan::solvers::Solvers;

/// A batch takes this share of the memory that the solvers are expected to leave, and at least this share of all.
const BATCH_SHARE: f64 = 0.25;
const LEAST_SHARE: f64 = 0.03;

/// About the bytes of an iterative solver with a sketch's workspace, for each node and each edge.
const SOLVER_NODE_BYTES: usize = 400;
const SOLVER_EDGE_BYTES: usize = 120;

/// Smaller batches than this would spend their time on starting.
const LEAST_BATCH: usize = 1 << 10;

/// A graph that answers [queries](crate::Query). It is `Send` and `Sync`, and clones share everything.
///
/// It prepares what its first query needs, and prepares again if later ones add up to far more. Answers
/// from before and after that differ within their error; [`prepare`](Self::prepare) rules it out.
#[derive(Clone)]
pub struct Index {
    pub(crate) graph: AnyGraph,
    pub(crate) engine: Engine,
    pub(crate) settings: Settings,
    pub(crate) approximation: Arc<Approximation>,
    pub(crate) cycles: Arc<OnceLock<Cycles>>,
    pub(crate) walker: Arc<OnceLock<Walker>>,
    /// The most columns and the largest error of anything sketched so far.
    pub(crate) reached: Arc<Mutex<Option<Reached>>>,
    /// The method that was asked for.
    pub(crate) method: Method,
    /// Whether the graph is known to join points or cells.
    pub(crate) is_spatial: bool,
    /// What notes call a node.
    pub(crate) name: Arc<dyn Fn(Node) -> String + Send + Sync>,
    /// The relative error allowed in an answer.
    pub(crate) error: f64,
    /// What the engine leaves of that for solves, and the monitor.
    pub(crate) job: Job,
}

/// How an index has come by its answers so far.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The methods used: any approximation first, then the solvers from the largest component down.
    pub methods: Vec<Method>,
    /// The columns of the sketch or the rank of the low-rank L⁺.
    pub dim: Option<usize>,
    /// The relative error: a bound on every exact answer, and a root mean square for approximate ones.
    pub error: f64,
    /// The vector instructions used.
    pub simd: InstructionSet,
}

impl Index {
    /// An index of a [`Graph`] or a [`Digraph`](crate::Digraph). It fails only if the options contradict each
    /// other or the graph's kind.
    pub fn build(graph: impl Into<AnyGraph>, options: &Options) -> Result<Self> {
        options.validate()?;
        Self::assemble(graph.into(), None, options)
    }

    /// One with the solvers that are `saved`, but no approximation that is.
    pub(crate) fn assemble(
        graph: AnyGraph,
        saved: Option<Arc<dyn Store>>,
        options: &Options,
    ) -> Result<Self> {
        let (approximation, settings, job) =
            (Approximation::allowed_by(options, &graph)?, options.settings(), options.job());
        let engine = Engine::new(&graph, saved, &settings, job.error)?;
        Ok(Self {
            approximation: Arc::new(approximation),
            cycles: Arc::default(),
            walker: Arc::default(),
            reached: Arc::default(),
            method: options.method,
            is_spatial: false,
            name: Arc::new(|node| node.to_string()),
            error: job.error,
            job: job.with_error(job.error - engine.own_error()),
            graph,
            engine,
            settings,
        })
    }

    /// An exact index of another graph, within the same memory and with the same seed, error and monitor.
    pub(crate) fn of_another(&self, graph: Graph) -> Self {
        Self {
            engine: Engine::of_edges(graph.clone(), None, &self.settings),
            graph: graph.into(),
            approximation: Arc::new(Approximation::None),
            cycles: Arc::default(),
            walker: Arc::default(),
            ..self.clone()
        }
    }

    /// The graph.
    pub fn graph(&self) -> &AnyGraph {
        &self.graph
    }

    /// The solvers of arcs, unless those of an undirected graph serve.
    pub(crate) fn chains(&self) -> Option<&Chains> {
        if let Engine::Arcs(chains) = &self.engine { Some(chains) } else { None }
    }

    /// The solvers of an index that has no [`chains`](Self::chains).
    pub(crate) fn solvers(&self) -> &Solvers {
        match &self.engine {
            Engine::Edges { solvers, .. } => solvers,
            Engine::Arcs(_) => {
                unreachable!("a query that admits arcs asks the chains, and any other is refused")
            }
        }
    }

    /// The graph of those solvers: the index's own, or the one with a reversible chain's walk.
    pub(crate) fn undirected(&self) -> &Graph {
        &self.solvers().graph
    }

    /// The same index, reporting to another monitor.
    pub fn with_monitor(&self, monitor: Monitor) -> Self {
        Self { job: Job { error: self.job.error, monitor }, ..self.clone() }
    }

    /// The memory that its work may use. A caller's own large buffers can be reserved from it too.
    pub fn memory(&self) -> &Budget {
        &self.settings.memory
    }

    /// How many items go into a batch, if each takes `bytes` meanwhile.
    pub(crate) fn batch_of(&self, bytes: u64) -> usize {
        let (graph, limit) = (self.graph(), self.memory().limit() as f64);
        let solvers =
            (SOLVER_NODE_BYTES * graph.node_count() + SOLVER_EDGE_BYTES * graph.edge_count()) as f64;
        let room = (BATCH_SHARE * (limit - solvers)).max(LEAST_SHARE * limit);
        LEAST_BATCH.max((room / bytes as f64) as usize)
    }

    /// Enters what a sketch has achieved in the report.
    pub(crate) fn record(&self, Reached { dim, error }: Reached) {
        let mut worst = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let before = worst.unwrap_or(Reached { dim, error });
        *worst = Some(Reached { dim: dim.max(before.dim), error: error.max(before.error) });
    }

    /// How it has come by its answers so far.
    pub fn report(&self) -> Report {
        let stored = self.approximation.sketching().and_then(Sketching::kept).map(Stored::summary);
        let stored = stored.map(|sketch| Reached { dim: sketch.dim as usize, error: sketch.error() });
        let sketched = self.reached.lock().unwrap_or_else(PoisonError::into_inner).or(stored);
        let truncated =
            self.approximation.low_rank().map(|low| Reached { dim: low.rank(), error: low.shortfall() });

        let mut methods = Vec::new();
        methods.extend(sketched.map(|_| Method::Sketch));
        methods.extend(truncated.map(|_| Method::LowRank));
        for kind in self.engine.kinds() {
            let method = if kind == SolverKind::Cg { Method::Cg } else { Method::Cholesky };
            methods.extend(Some(method).filter(|method| !methods.contains(method)));
        }
        // A low-rank index can sketch an embedding too. The rougher of the two then gives the figures.
        let roughest = sketched.into_iter().chain(truncated).max_by(|a, b| a.error.total_cmp(&b.error));
        Report {
            methods,
            dim: roughest.map(|reached| reached.dim),
            error: roughest.map_or(self.error, |reached| reached.error),
            simd: self.settings.simd,
        }
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (nodes, edges) = (self.graph().node_count(), self.graph().edge_count());
        f.debug_struct("Index")
            .field("nodes", &nodes)
            .field("edges", &edges)
            .field("report", &self.report())
            .finish()
    }
}
