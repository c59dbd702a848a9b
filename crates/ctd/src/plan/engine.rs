//! Which family of solvers serves a graph.

use std::sync::Arc;

use ctd_core::store::Store;
use ctd_core::{Estimate, Graph, Result, Settings, SolverKind};
use ctd_directed::{AnyGraph, Chains, Reversible};

use super::solvers::Solvers;

#[derive(Clone)]
pub(crate) enum Engine {
    /// For an undirected graph, or for the one with the same walk as a reversible chain.
    Edges {
        solvers: Arc<Solvers>,
        /// How far the rounding that was forgiven in such a chain can move an answer, relative to it.
        error: f64,
    },
    Arcs(Chains),
}

impl Engine {
    /// The quickest that can answer to within `error`, with whatever is `saved` of it.
    pub fn new(
        graph: &AnyGraph,
        saved: Option<Arc<dyn Store>>,
        settings: &Settings,
        error: f64,
    ) -> Result<Self> {
        let arcs = match graph {
            AnyGraph::Undirected(graph) => return Ok(Self::of_edges(graph.clone(), saved, settings)),
            AnyGraph::Directed(arcs) => arcs,
        };
        let Some(Reversible { graph, error }) = arcs.reversible(error) else {
            return Ok(Self::Arcs(Chains::new(arcs, saved, settings)));
        };
        let was_prepared = saved.as_deref().map_or(Ok(false), |store| holds(store, &graph))?;
        let solvers = Solvers::new(graph, settings.clone(), saved.filter(|_| was_prepared));
        Ok(Self::Edges { solvers: Arc::new(solvers), error })
    }

    pub fn of_edges(graph: Graph, saved: Option<Arc<dyn Store>>, settings: &Settings) -> Self {
        Self::Edges { solvers: Arc::new(Solvers::new(graph, settings.clone(), saved)), error: 0.0 }
    }

    /// The relative error that it has before any solve.
    pub fn own_error(&self) -> f64 {
        if let Self::Edges { error, .. } = self { *error } else { 0.0 }
    }

    /// Adds that to the errors of `found`.
    pub fn widen(&self, found: &mut [Estimate]) {
        let error = self.own_error();
        if error > 0.0 {
            let finite = found.iter_mut().filter(|estimate| estimate.value.is_finite());
            finite.for_each(|estimate| estimate.error += error * estimate.value);
        }
    }

    /// The kind of each solver so far.
    pub fn kinds(&self) -> Vec<SolverKind> {
        match self {
            Self::Edges { solvers, .. } => solvers.kinds(),
            Self::Arcs(chains) => chains.kinds(),
        }
    }
}

/// Whether what is saved in `store` was prepared for `graph`. Another release may weigh a reversible chain otherwise.
fn holds(store: &(dyn Store + 'static), graph: &Graph) -> Result<bool> {
    if !store.has("graph.edges") {
        return Ok(false);
    }
    Graph::load(store).map(|saved| saved.edges() == graph.edges() && saved.weights() == graph.weights())
}
