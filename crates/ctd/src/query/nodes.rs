//! Measures of every node.

use ctd_core::flows::Per;
use ctd_core::{Estimate, Graph, Mass, NodeMeasure, Result, Workload, measures};

use super::answers::Answers;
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

    fn demand(&self, index: &Index) -> Result<Demand> {
        let graph = index.graph();
        if self.measures.contains(&NodeMeasure::ReturnCost) {
            Mass::Cost.of(graph).map(drop)?;
        }
        let of_edges = |measure: &NodeMeasure| match measure {
            NodeMeasure::Betweenness => edges::demand_of(index, EdgeMeasure::Betweenness),
            NodeMeasure::Curvature => edges::demand_of(index, EdgeMeasure::Curvature),
            _ => Demand::default(),
        };
        let demand: Demand = self.measures.iter().map(of_edges).sum();
        let needs_diagonal = self.measures.iter().any(|measure| measure.needs_diagonal());
        let answer_bytes = Answers::bytes(self.measures.len(), graph.node_count() as u64, self.with_error);
        Ok(Demand { answer_bytes, ..if needs_diagonal { demand + whole_diagonal(graph) } else { demand } })
    }

    fn answer(&self, route: &Route) -> Result<Answers> {
        let (graph, job) = (route.index.graph(), route.job());
        let mut values = Answers::zeroed(self.measures.len(), graph.node_count(), self.with_error)?;
        let diagonal = || route.inverse(&[])?.diagonal(&Vec::from_iter(graph.nodes()), Mass::Uniform, job);
        for (place, &measure) in self.measures.iter().enumerate() {
            let found = match (measure, route.sketcher(&[])?) {
                (NodeMeasure::Betweenness, _) => edges::betweenness(route, Per::Node)?,
                (NodeMeasure::Curvature, _) => edges::curvature(route, Per::Node)?,
                (NodeMeasure::Closeness, Some(sketcher)) => sketcher.closeness(job)?,
                _ => measures::of_nodes(graph, measure, diagonal)?,
            };
            values.put(place, 0, &found);
        }
        Ok(values)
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
