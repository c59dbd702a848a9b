//! Graphs made from another: with nodes joined, or with edges taken away or put in.

use super::{Duplicates, EdgeRows, Graph, Node};
use crate::{Error, Result};

impl Graph {
    /// The graph in which each node u is `node_of[u]`. Parallel edges add, and the volume stays.
    pub fn contracted(&self, node_of: &[Node]) -> Result<Self> {
        if node_of.len() != self.node_count() {
            return Err(Error::Invalid("a contraction needs a new node for each node".into()));
        }
        let nodes = node_of.iter().max().map_or(0, |&last| last as usize + 1);
        let mut rows = AddingRows::new(nodes, self.step_costs.is_some());
        for (edge, &[u, v]) in self.ends.iter().enumerate() {
            let ends = [u, v].map(|node| node_of[node as usize]);
            let (weight, costs) = (self.weights[edge], self.costs_of(edge));
            if u != v && ends[0] == ends[1] {
                // The edge counted in two degrees, and a loop counts in one.
                rows.push(ends, 2.0 * weight, [costs[0].midpoint(costs[1]); 2]);
            } else {
                rows.push(ends, weight, costs);
            }
        }
        let mut graph = rows.build()?;
        if let (Some(costs), None) = (self.weighted_costs(), &graph.weighted_costs) {
            let mut sums = vec![0.0; nodes];
            node_of.iter().zip(costs).for_each(|(&node, cost)| sums[node as usize] += cost);
            graph.weighted_costs = Some(sums.into());
        }
        Ok(graph)
    }

    /// The graph without these of its [`edges`](Self::edges). It has costs only if this has [those of steps](Self::step_costs).
    pub fn without_edges(&self, edges: &[usize]) -> Result<Self> {
        let mut stays = vec![true; self.edge_count()];
        for &edge in edges {
            *stays.get_mut(edge).ok_or_else(|| Error::Invalid(format!("there is no edge {edge}")))? = false;
        }
        let mut rows = AddingRows::new(self.node_count(), self.step_costs.is_some());
        for edge in (0..self.edge_count()).filter(|&edge| stays[edge]) {
            rows.push(self.ends[edge], self.weights[edge], self.costs_of(edge));
        }
        rows.build()
    }

    /// The graph with the edges of `other` too, which add to any that are there. It has costs if both have those of steps.
    pub fn with_edges(&self, other: &Self) -> Result<Self> {
        let has_costs = self.step_costs.is_some() && other.step_costs.is_some();
        let mut rows = AddingRows::new(self.node_count().max(other.node_count()), has_costs);
        for graph in [self, other] {
            for edge in 0..graph.edge_count() {
                rows.push(graph.ends[edge], graph.weights[edge], graph.costs_of(edge));
            }
        }
        rows.build()
    }

    fn costs_of(&self, edge: usize) -> [f64; 2] {
        self.step_costs().map_or([0.0; 2], |costs| costs[edge])
    }
}

/// Rows that all add.
struct AddingRows(EdgeRows);

impl AddingRows {
    fn new(nodes: usize, has_costs: bool) -> Self {
        Self(EdgeRows {
            weights: Some(Vec::new()),
            costs: has_costs.then(Vec::new),
            back_costs: has_costs.then(Vec::new),
            nodes: Some(nodes),
            duplicates: Some(Duplicates::Sum),
            ..EdgeRows::default()
        })
    }

    fn push(&mut self, ends: [Node; 2], weight: f64, [there, back]: [f64; 2]) {
        let EdgeRows { ends: all_ends, weights, costs, back_costs, .. } = &mut self.0;
        all_ends.push(ends);
        for (column, value) in [(weights, weight), (costs, there), (back_costs, back)] {
            if let Some(column) = column {
                column.push(value);
            }
        }
    }

    fn build(self) -> Result<Graph> {
        Graph::from_rows(self.0)
    }
}
