//! Measures of every edge, and those of nodes that follow from them.

use std::sync::OnceLock;

use ctd_core::edges::{self, Cycles};
use ctd_core::flows::Per;
use ctd_core::{Estimate, Graph, Result, Workload};

use super::answers::Answers;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The bytes that an edge takes while one measure is found.
const EDGE_BYTES: u64 = 192;

/// The columns that each measure usually takes, for each that resistances do.
const CURVATURE_COLUMNS: f64 = 0.5;
const CRITICALITY_COLUMNS: f64 = 8.0;
const BETWEENNESS_COLUMNS: f64 = 10.0;

ctd_core::words! {
    /// A measure of one edge.
    pub enum EdgeMeasure {
        /// Its conductance w.
        Weight = "weight",
        /// The resistance R between its ends.
        Resistance = "resistance",
        /// w R, its chance of being in a random spanning tree.
        Spanning = "spanning",
        /// The resistance curvature 2 (p_u + p_v) / R.
        Curvature = "curvature",
        /// The rise in its component's Kirchhoff index without it; infinite for a bridge.
        Criticality = "criticality",
        /// Its mean absolute current, over all pairs of its component.
        Betweenness = "betweenness",
    }
}

/// Measures of every edge, in the graph's order.
///
/// ```
/// use ctd::{EdgeMeasure, Graph, Index, Options};
///
/// let triangle_with_tail = Graph::from_edges([(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0), (2, 3, 1.0)])?;
/// let rises = Index::build(triangle_with_tail, &Options::default())?.edges(EdgeMeasure::Criticality)?;
/// assert!((rises[0] - 8.0 / 3.0).abs() < 1e-6 && rises[3] == f64::INFINITY);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edges {
    /// A column for each.
    pub measures: Vec<EdgeMeasure>,
    /// See [`with_error`](Self::with_error()).
    pub with_error: bool,
}

impl Edges {
    /// The measures unless others are named.
    pub const DEFAULT_MEASURES: [EdgeMeasure; 3] =
        [EdgeMeasure::Weight, EdgeMeasure::Resistance, EdgeMeasure::Spanning];

    /// A column for each of `measures`.
    pub fn new(measures: impl IntoIterator<Item = EdgeMeasure>) -> Self {
        Self { measures: measures.into_iter().collect(), with_error: false }
    }

    /// Whether each value comes with its error.
    pub fn with_error(self, with_error: bool) -> Self {
        Self { with_error, ..self }
    }
}

/// What one measure of every edge takes.
pub(super) fn demand_of(index: &Index, measure: EdgeMeasure) -> Demand {
    let graph = index.undirected();
    let count = if measure == EdgeMeasure::Weight { 0 } else { index.cycles().pairs.len() };
    let resistances = Workload::edges(count);
    let demand = match measure {
        _ if count == 0 => Demand::default(),
        EdgeMeasure::Weight | EdgeMeasure::Resistance | EdgeMeasure::Spanning => {
            Demand::lengths(resistances, count)
        }
        EdgeMeasure::Curvature => Demand::sampled(resistances, count, CURVATURE_COLUMNS),
        EdgeMeasure::Criticality => {
            let lengths = Workload::biharmonic(graph, count, graph.node_count());
            Demand::sampled(resistances + lengths, count, CRITICALITY_COLUMNS)
        }
        EdgeMeasure::Betweenness => {
            let work = edges::betweenness_work(index.cycles(), index.memory().spare());
            Demand::sampled(work.into_iter().sum(), count, BETWEENNESS_COLUMNS)
        }
    };
    Demand { working_bytes: EDGE_BYTES * graph.edge_count() as u64, ..demand }
}

/// The curvature of every node or edge.
pub(super) fn curvature(route: &Route, per: Per) -> Result<Vec<Estimate>> {
    let (cycles, job) = (route.index.cycles(), route.job());
    if cycles.pairs.is_empty() {
        return Ok(edges::Curvature::new(cycles, Vec::new()).values(per));
    }
    route.sampled_or_solved(
        |sampler| sampler.curvature(cycles, per, job),
        |exact| edges::curvature(exact, cycles, per, job),
    )
}

/// The betweenness of every node or edge.
pub(super) fn betweenness(route: &Route, per: Per) -> Result<Vec<Estimate>> {
    let (cycles, job) = (route.index.cycles(), route.job());
    if cycles.pairs.is_empty() {
        return Ok(edges::betweenness_from(cycles, Vec::new(), per));
    }
    route.sampled_or_solved(
        |sampler| sampler.betweenness(cycles, per, job),
        |exact| edges::betweenness(exact, cycles, per, job),
    )
}

fn criticality(route: &Route) -> Result<Vec<Estimate>> {
    let (cycles, job) = (route.index.cycles(), route.job());
    if cycles.pairs.is_empty() {
        return edges::criticality_from(cycles, &[], &[], f64::hypot);
    }
    route.sampled_or_solved(
        |sampler| sampler.criticality(cycles, job),
        |exact| edges::criticality(exact, cycles, job),
    )
}

/// The resistance of each edge on a cycle.
fn resistances(route: &Route) -> Result<Vec<Estimate>> {
    match &route.index.cycles().pairs[..] {
        [] => Ok(Vec::new()),
        pairs => route.inverse(pairs)?.resistances(pairs, route.job()),
    }
}

impl Query for Edges {
    type Answer = Answers;
    const NAME: &'static str = "edges";

    fn demand(&self, index: &Index) -> Result<Demand> {
        // The two share the resistances.
        let is_shared = |measure: &&EdgeMeasure| {
            **measure == EdgeMeasure::Spanning && self.measures.contains(&EdgeMeasure::Resistance)
        };
        let each = self
            .measures
            .iter()
            .filter(|measure| !is_shared(measure))
            .map(|&measure| demand_of(index, measure));
        let answer_bytes =
            Answers::bytes(self.measures.len(), index.undirected().edge_count() as u64, self.with_error);
        Ok(Demand { answer_bytes, ..each.sum() })
    }

    fn answer(&self, route: &Route) -> Result<Answers> {
        let (graph, shared): (&Graph, _) = (route.index.undirected(), OnceLock::new());
        let on_cycles = || ctd_core::cached(&shared, || resistances(route)).cloned();
        let mut values = Answers::zeroed(self.measures.len(), graph.edge_count(), self.with_error)?;
        for (place, measure) in self.measures.iter().enumerate() {
            let found = match measure {
                EdgeMeasure::Weight => graph.weights().iter().copied().map(Estimate::exact).collect(),
                EdgeMeasure::Resistance => route.index.cycles().resistances(on_cycles()?),
                EdgeMeasure::Spanning => route.index.cycles().spanning(on_cycles()?),
                EdgeMeasure::Curvature => curvature(route, Per::Edge)?,
                EdgeMeasure::Criticality => criticality(route)?,
                EdgeMeasure::Betweenness => betweenness(route, Per::Edge)?,
            };
            values.put(place, 0, &found);
        }
        Ok(values)
    }
}

impl Index {
    /// The `measure` of every edge, in the graph's order. [`Edges`] has more options.
    pub fn edges(&self, measure: EdgeMeasure) -> Result<Vec<f64>> {
        Ok(self.ask(&Edges::new([measure]))?.into_vec())
    }

    fn cycles(&self) -> &Cycles {
        ctd_core::cached(&self.cycles, || Ok(Cycles::new(self.undirected()))).expect("the search cannot fail")
    }
}
