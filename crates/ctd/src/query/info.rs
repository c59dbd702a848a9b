//! Counts, and measures of the whole graph.

use ctd_core::memory::MORE_MEMORY;
use ctd_core::{Duplicates, EdgeRows, Estimate, Graph, Laplacian, Mass, Node, Result, measures};
use ctd_directed::{AnyGraph, Chains, work};

use super::arcs;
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
    const NAME: &'static str = "info";

    fn admit_arcs(&self) -> Result<()> {
        arcs::admit(&self.measures, |measure| measure == GraphMeasure::Kemeny)
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        let is_trace = |measure| matches!(measure, &GraphMeasure::Kirchhoff | &GraphMeasure::Kemeny);
        if index.graph().component_count() != 1 || !self.measures.iter().any(is_trace) {
            return Ok(Demand::default());
        }
        Ok(match index.chains() {
            Some(chains) => Demand {
                arcs_sketched: work::sketch_kemeny(index.approximation.sketch_size()),
                ..Demand::on_arcs(work::kemeny(chains.graph()))
            },
            None => whole_diagonal(index.undirected()),
        })
    }

    fn answer(&self, route: &Route) -> Result<Vec<Estimate>> {
        let (index, components) = (&route.index, route.index.graph().component_count());
        let each = |&measure: &GraphMeasure| match index.chains() {
            Some(chains) => kemeny_of_arcs(route, chains),
            None => on_edges(route, measure),
        };
        let mut found: Vec<Estimate> = self.measures.iter().map(each).collect::<Result<_>>()?;
        index.engine.widen(&mut found);
        if index.graph().is_directed() && components > 1 && !found.is_empty() {
            route
                .job()
                .monitor
                .note(arcs::infinite(format!("the graph has {components} strong components")))?;
        }
        Ok(found)
    }
}

fn kemeny_of_arcs(route: &Route, chains: &Chains) -> Result<Estimate> {
    match route.sketching() {
        Some(sketching) => Ok(arcs::recorded(route, chains.sketch_kemeny(sketching.size, route.job())?)[0]),
        None => chains.kemeny(route.job()),
    }
}

fn on_edges(route: &Route, measure: GraphMeasure) -> Result<Estimate> {
    let (index, graph) = (&route.index, route.index.undirected());
    let trace = |mass| route.inverse(&[])?.trace(mass, route.job());
    match measure {
        GraphMeasure::Kirchhoff => measures::kirchhoff(graph, || trace(Mass::Uniform)),
        GraphMeasure::Kemeny => measures::kemeny(graph, || trace(Mass::Degree)),
        GraphMeasure::Connectivity => index.spectrally(|solver| solver.gap(Laplacian::Combinatorial)),
        GraphMeasure::SpectralGap => index.spectrally(|solver| solver.gap(Laplacian::Normalized)),
        GraphMeasure::MixingRate => mixing_rate(index),
    }
}

/// The bipartite double cover has each of the walk's eigenvalues with both signs, so this is 1 less its gap.
fn mixing_rate(index: &Index) -> Result<Estimate> {
    let (graph, error) = (index.undirected(), index.job.error);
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

/// The graph's counts by name, and its volume over all components. A directed graph also counts its closed components.
pub fn counts(graph: &AnyGraph) -> Vec<(&'static str, f64)> {
    let volume = match graph {
        AnyGraph::Undirected(graph) => graph.components().volumes().iter().sum(),
        AnyGraph::Directed(graph) => graph.degrees().iter().sum(),
    };
    let mut counts = vec![
        ("nodes", graph.node_count() as f64),
        ("edges", graph.edge_count() as f64),
        ("components", graph.component_count() as f64),
        ("volume", volume),
        ("largest_component", graph.component_sizes().first().copied().unwrap_or(0).into()),
        ("isolated_nodes", graph.isolated_count() as f64),
        ("loops", graph.edges().iter().filter(|[u, v]| u == v).count() as f64),
    ];
    counts.extend(graph.closed_count().map(|closed| ("closed_components", closed as f64)));
    counts
}
