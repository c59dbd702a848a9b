//! Measures of every node.

use ctd_core::flows::Per;
use ctd_core::{Error, Estimate, Graph, Mass, NodeMeasure, Result, Workload, measures};
use ctd_directed::{Chains, work};

use super::answers::Answers;
use super::arcs;
use super::edges::{self, EdgeMeasure};
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The bytes that a node takes while the whole diagonal of L⁺ is found.
const DIAGONAL_BYTES: u64 = 128;

/// Measures of every node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Nodes {
    /// A column for each.
    pub measures: Vec<NodeMeasure>,
    /// See [`with_error`](Self::with_error()).
    pub with_error: bool,
}

impl Nodes {
    /// A column for each of `measures`.
    pub fn new(measures: impl IntoIterator<Item = NodeMeasure>) -> Self {
        Self { measures: measures.into_iter().collect(), with_error: false }
    }

    /// Whether each value comes with its error.
    pub fn with_error(self, with_error: bool) -> Self {
        Self { with_error, ..self }
    }
}

/// What the diagonal of L⁺ takes, at every node.
pub(super) fn whole_diagonal(graph: &Graph) -> Demand {
    let nodes = graph.node_count();
    Demand {
        working_bytes: DIAGONAL_BYTES * nodes as u64,
        ..Demand::lengths(Workload::diagonal(nodes), nodes)
    }
}

impl Query for Nodes {
    type Answer = Answers;
    const NAME: &'static str = "nodes";

    fn admit_arcs(&self) -> Result<()> {
        arcs::admit(&self.measures, Chains::has_node_measure)
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        if self.measures.contains(&NodeMeasure::ReturnCost) && !index.graph().has_costs() {
            return Err(Error::NoCosts);
        }
        let answer_bytes =
            Answers::bytes(self.measures.len(), index.graph().node_count() as u64, self.with_error);
        if index.chains().is_some() {
            let is_known = self.measures.iter().all(|&measure| is_known(measure));
            let work = if is_known { Workload::default() } else { work::stationary() };
            return Ok(Demand { answer_bytes, ..Demand::on_arcs(work) });
        }
        let graph = index.undirected();
        let of_edges = |measure: &NodeMeasure| match measure {
            NodeMeasure::Betweenness => edges::demand_of(index, EdgeMeasure::Betweenness),
            NodeMeasure::Curvature => edges::demand_of(index, EdgeMeasure::Curvature),
            _ => Demand::default(),
        };
        let demand: Demand = self.measures.iter().map(of_edges).sum();
        let needs_diagonal = self.measures.iter().any(|measure| measure.needs_diagonal());
        Ok(Demand { answer_bytes, ..if needs_diagonal { demand + whole_diagonal(graph) } else { demand } })
    }

    fn answer(&self, route: &Route) -> Result<Answers> {
        let graph = route.index.graph();
        let mut values = Answers::zeroed(self.measures.len(), graph.node_count(), self.with_error)?;
        for (place, &measure) in self.measures.iter().enumerate() {
            let mut found = match (measure, route.index.chains()) {
                (NodeMeasure::Degree, _) => graph.degrees().iter().copied().map(Estimate::exact).collect(),
                (_, Some(chains)) => chains.of_nodes(measure, route.job())?,
                (_, None) => on_edges(route, measure)?,
            };
            if !is_known(measure) {
                route.index.engine.widen(&mut found);
            }
            if graph.is_directed()
                && let Some(node) = found.iter().position(|found| found.value.is_infinite())
            {
                let example = format!("a walk from {} may not return", (route.index.name)(node as u32));
                route.job().monitor.note(arcs::infinite(example))?;
            }
            values.put(place, 0, &found);
        }
        Ok(values)
    }
}

/// Whether the graph holds `measure` as it is.
fn is_known(measure: NodeMeasure) -> bool {
    matches!(measure, NodeMeasure::Degree | NodeMeasure::Component)
}

fn on_edges(route: &Route, measure: NodeMeasure) -> Result<Vec<Estimate>> {
    let (graph, job) = (route.index.undirected(), route.job());
    let diagonal = || route.inverse(&[])?.diagonal(&Vec::from_iter(graph.nodes()), Mass::Uniform, job);
    match (measure, route.sketcher(&[])?) {
        (NodeMeasure::Betweenness, _) => edges::betweenness(route, Per::Node),
        (NodeMeasure::Curvature, _) => edges::curvature(route, Per::Node),
        (NodeMeasure::Closeness, Some(sketcher)) => sketcher.closeness(job),
        _ => measures::of_nodes(graph, measure, diagonal),
    }
}

impl Index {
    /// The `measure` of every node.
    pub fn nodes(&self, measure: NodeMeasure) -> Result<Vec<f64>> {
        Ok(self.ask(&Nodes::new([measure]))?.into_vec())
    }

    /// The `measure` of every node, with its error.
    pub fn node_estimates(&self, measure: NodeMeasure) -> Result<Vec<Estimate>> {
        Ok(self.ask(&Nodes::new([measure]).with_error(true))?.estimates(0))
    }
}
