//! A graph with fewer edges and nearly the same Laplacian.

use ctd_core::{Graph, Measure, Result, Workload, message, setting};

use super::distances::Distances;
use super::pairs::Pairs;
use crate::index::Index;
use crate::options::Options;
use crate::plan::{Demand, Query, Route};

/// A sparsifier needs resistances only this well.
const RESISTANCE_ERROR: f64 = 0.1;

/// A reweighted subgraph with at most about 4 n ln n / ε² edges whose xᵀLx is within 1 ± ε of the
/// graph's for every x, with high probability (Spielman and Srivastava).
///
/// It has the same nodes and loops, and no costs unless it is the graph itself: a graph that is
/// already that sparse comes back whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sparsify {
    /// ε.
    pub epsilon: f64,
}

impl Sparsify {
    /// To within 1 ± `epsilon`.
    pub fn new(epsilon: f64) -> Self {
        Self { epsilon }
    }
}

impl Query for Sparsify {
    type Answer = Graph;
    const NAME: &'static str = "sparsify";

    fn validate(&self) -> Result<()> {
        Options::default().epsilon(self.epsilon).validate()
    }

    /// Which edges need a resistance shows only on the way.
    fn demand(&self, _: &Index) -> Result<Demand> {
        Ok(Demand::default())
    }

    fn answer(&self, route: &Route) -> Result<Graph> {
        let (graph, rough) = (route.index.undirected(), route.index.allowing(RESISTANCE_ERROR));
        let sparse = ctd_approx::sparsify(graph, self.epsilon, rough.settings.seed, |edges| {
            let query = Distances::new(Pairs::List(edges)).measures([Measure::Resistance]).with_error(true);
            let demand = Demand { lengths: Workload::edges(edges.len()), ..query.demand(&rough)? };
            Ok(query.answer(&rough.plan(demand)?)?.estimates(0))
        })?;
        if sparse.edge_count() == graph.edge_count() {
            let note = message!(
                "every edge is kept: the graph is already as sparse as this {} allows",
                setting::EPSILON
            );
            route.job().monitor.note(note)?;
        }
        Ok(sparse)
    }
}

impl Index {
    /// A sparser graph whose xᵀLx is within 1 ± `epsilon` of this one's.
    pub fn sparsify(&self, epsilon: f64) -> Result<Graph> {
        self.ask(&Sparsify::new(epsilon))
    }
}
