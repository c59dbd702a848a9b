//! Directed graphs made from another graph: of its edges both ways, with nodes joined, or with arcs taken away or put in.

use ctd_core::{EdgeRows, Error, Graph, Node, Pair, Result};

use crate::graph::Digraph;

impl Digraph {
    /// The graph with the same walk as `graph`: an arc each way for an edge, and one for a loop.
    pub fn both_ways(graph: &Graph) -> Result<Self> {
        let mut rows = ArcRows::new(graph.node_count(), graph.step_costs().is_some());
        for (edge, (&[u, v], &weight)) in graph.edges().iter().zip(graph.weights()).enumerate() {
            let [there, back] = graph.step_costs().map_or([0.0; 2], |costs| costs[edge]);
            rows.push([u, v], weight, there);
            if u != v {
                rows.push([v, u], weight, back);
            }
        }
        rows.build()
    }

    pub(super) fn contracted(&self, node_of: &[Node]) -> Result<Self> {
        if node_of.len() != self.node_count() {
            return Err(Error::Invalid("a contraction needs a new node for each node".into()));
        }
        let nodes = node_of.iter().max().map_or(0, |&last| last as usize + 1);
        let mut rows = ArcRows::new(nodes, self.step_costs().is_some());
        for (arc, ends) in self.arcs().iter().enumerate() {
            rows.push(ends.map(|node| node_of[node as usize]), self.weights()[arc], self.cost_of(arc));
        }
        rows.build()
    }

    pub(super) fn without_arcs(&self, arcs: &[usize]) -> Result<Self> {
        let mut stays = vec![true; self.arcs().len()];
        for &arc in arcs {
            *stays.get_mut(arc).ok_or_else(|| Error::Invalid(format!("there is no arc {arc}")))? = false;
        }
        let mut rows = ArcRows::new(self.node_count(), self.step_costs().is_some());
        for arc in (0..stays.len()).filter(|&arc| stays[arc]) {
            rows.push(self.arcs()[arc], self.weights()[arc], self.cost_of(arc));
        }
        rows.build()
    }

    pub(super) fn with_arcs(&self, other: &Self) -> Result<Self> {
        let has_costs = self.step_costs().is_some() && other.step_costs().is_some();
        let mut rows = ArcRows::new(self.node_count().max(other.node_count()), has_costs);
        for graph in [self, other] {
            for (arc, &ends) in graph.arcs().iter().enumerate() {
                rows.push(ends, graph.weights()[arc], graph.cost_of(arc));
            }
        }
        rows.build()
    }

    fn cost_of(&self, arc: usize) -> f64 {
        self.step_costs().map_or(0.0, |costs| costs[arc])
    }
}

/// Rows with weights, so that those of one arc add.
struct ArcRows(EdgeRows);

impl ArcRows {
    fn new(nodes: usize, has_costs: bool) -> Self {
        let (weights, costs) = (Some(Vec::new()), has_costs.then(Vec::new));
        Self(EdgeRows { weights, costs, nodes: Some(nodes), ..EdgeRows::default() })
    }

    fn push(&mut self, ends: Pair, weight: f64, cost: f64) {
        self.0.ends.push(ends);
        self.0.weights.iter_mut().for_each(|weights| weights.push(weight));
        self.0.costs.iter_mut().for_each(|costs| costs.push(cost));
    }

    fn build(self) -> Result<Digraph> {
        Ok(Digraph::from_rows(self.0)?.0)
    }
}
