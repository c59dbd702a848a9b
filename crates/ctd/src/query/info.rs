//! Counts, and measures of the whole graph.

use ctd_core::memory::MORE_MEMORY;
use ctd_core::{Duplicates, EdgeRows, Estimate, Graph, Laplacian, Mass, Node, Result, measures};

use super::nodes::whole_diagonal;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The finest relative error asked of the gap behind a mixing rate.
const LEAST_GAP_ERROR: f64 = 1e-11;

/// The bytes of the double cover, for each node and each edge of the graph.
const COVER_BYTES: u64 = 64;

ctd_core::words! {
    /// A measure of the whole graph.
    pub enum GraphMeasure {
        /// The sum of R over all pairs.
        Kirchhoff = "kirchhoff",
        /// Mean steps to a node drawn from the stationary distribution.
        Kemeny = "kemeny",
        /// The second smallest eigenvalue of L.
        Connectivity = "connectivity",
        /// The second smallest eigenvalue of the normalized Laplacian.
        SpectralGap = "spectral_gap",
        /// The second largest modulus among the walk's eigenvalues; 1 on a bipartite or disconnected graph.
        MixingRate = "mixing_rate",
    }
}

/// Measures of the whole graph, each with its error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// The measures.
    pub measures: Vec<GraphMeasure>,
}

impl Info {
    /// An estimate of each of `measures`.
    pub fn new(measures: impl IntoIterator<Item = GraphMeasure>) -> Self {
        Self { measures: measures.into_iter().collect() }
    }
}

impl Query for Info {
    type Answer = Vec<Estimate>;

    fn demand(&self, index: &Index) -> Result<Demand> {
        let is_trace = |measure| matches!(measure, &GraphMeasure::Kirchhoff | &GraphMeasure::Kemeny);
        let needs_diagonal = index.graph().components().count() == 1 && self.measures.iter().any(is_trace);
        Ok(if needs_diagonal { whole_diagonal(index.graph()) } else { Demand::default() })
    }

    fn answer(&self, route: &Route) -> Result<Vec<Estimate>> {
        let (index, graph) = (&route.index, route.index.graph());
        let trace = |mass| route.inverse(&[])?.trace(mass, route.job());
        let each = |measure: &GraphMeasure| match measure {
            GraphMeasure::Kirchhoff => measures::kirchhoff(graph, || trace(Mass::Uniform)),
            GraphMeasure::Kemeny => measures::kemeny(graph, || trace(Mass::Degree)),
            GraphMeasure::Connectivity => index.spectrally(|solver| solver.gap(Laplacian::Combinatorial)),
            GraphMeasure::SpectralGap => index.spectrally(|solver| solver.gap(Laplacian::Normalized)),
            GraphMeasure::MixingRate => mixing_rate(index),
        };
        self.measures.iter().map(each).collect()
    }
}

/// The bipartite double cover has each of the walk's eigenvalues with both signs, so this is 1 less its gap.
fn mixing_rate(index: &Index) -> Result<Estimate> {
    let (graph, error) = (index.graph(), index.job.error);
    if graph.node_count() < 2 || graph.components().count() > 1 {
        return Ok(Estimate::exact(f64::from(graph.node_count() >= 2)));
    }
    let bytes = COVER_BYTES * (graph.node_count() + graph.edge_count()) as u64;
    let _memory = index.memory().reserve("the mixing rate", bytes, MORE_MEMORY)?;
    let mut cover = index.of_another(double_cover(graph)?);
    loop {
        let gap = cover.spectrally(|solver| solver.gap(Laplacian::RandomWalk))?;
        let rate = Estimate { value: (1.0 - gap.value).max(0.0), error: gap.error };
        // A small rate cancels, and one of zero has no relative error at all.
        if rate.relative_error() <= error || cover.job.error <= LEAST_GAP_ERROR {
            let value = if rate.value <= rate.error.max(LEAST_GAP_ERROR) { 0.0 } else { rate.value };
            return Ok(Estimate { value, ..rate });
        }
        cover.job.error = (0.5 * cover.job.error.min(error * rate.value)).max(LEAST_GAP_ERROR);
    }
}

/// Two copies of each node, with each edge leading from one copy to the other.
fn double_cover(graph: &Graph) -> Result<Graph> {
    let (nodes, mut ends, mut weights) = (graph.node_count(), Vec::new(), Vec::new());
    for (&[u, v], &weight) in graph.edges().iter().zip(graph.weights()) {
        ends.push([u, v + nodes as Node]);
        ends.extend((u != v).then_some([v, u + nodes as Node]));
        weights.resize(ends.len(), weight);
    }
    let (weights, nodes, duplicates) = (Some(weights), Some(2 * nodes), Some(Duplicates::Sum));
    Graph::from_rows(EdgeRows { ends, weights, nodes, duplicates, ..EdgeRows::default() })
}

impl Index {
    /// A measure of the whole graph, with its error.
    pub fn info(&self, measure: GraphMeasure) -> Result<Estimate> {
        Ok(self.ask(&Info::new([measure]))?[0])
    }
}

/// The graph's counts by name, and its volume over all components.
pub fn counts(graph: &Graph) -> [(&'static str, f64); 7] {
    let components = graph.components();
    [
        ("nodes", graph.node_count() as f64),
        ("edges", graph.edge_count() as f64),
        ("components", components.count() as f64),
        ("volume", components.volumes().iter().sum()),
        ("largest_component", components.sizes().first().copied().unwrap_or(0).into()),
        ("isolated_nodes", graph.degrees().iter().filter(|&&degree| degree == 0.0).count() as f64),
        ("loops", graph.edges().iter().filter(|[u, v]| u == v).count() as f64),
    ]
}
