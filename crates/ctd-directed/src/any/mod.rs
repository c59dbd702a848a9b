//! A graph of either kind, for all that treats arcs and edges alike.

mod edits;
mod matrices;
mod stored;

use std::ops::Range;

use ctd_core::{EdgeRows, Error, Graph, Node, Pair, Result};

use crate::graph::Digraph;

/// A graph of edges or of arcs. Its methods call both edges.
#[derive(Clone, Debug)]
pub enum AnyGraph {
    /// A walk crosses each edge both ways.
    Undirected(Graph),
    /// A walk follows each arc from its first end to its second.
    Directed(Digraph),
}

/// The same expression for either kind of graph.
macro_rules! either {
    ($any:expr, $graph:ident => $value:expr) => {
        match $any {
            AnyGraph::Undirected($graph) => $value,
            AnyGraph::Directed($graph) => $value,
        }
    };
}

impl From<Graph> for AnyGraph {
    fn from(graph: Graph) -> Self {
        Self::Undirected(graph)
    }
}

impl From<Digraph> for AnyGraph {
    fn from(graph: Digraph) -> Self {
        Self::Directed(graph)
    }
}

impl AnyGraph {
    /// Whether its edges are arcs.
    pub fn is_directed(&self) -> bool {
        matches!(self, Self::Directed(_))
    }

    /// The undirected graph, or the refusal of a directed one.
    pub fn undirected(&self) -> Result<&Graph> {
        match self {
            Self::Undirected(graph) => Ok(graph),
            Self::Directed(_) => Err(Error::Directed { what: "this".into() }),
        }
    }

    /// A graph of the same kind.
    pub fn alike(&self, rows: EdgeRows) -> Result<Self> {
        match self {
            Self::Undirected(_) => Graph::from_rows(rows).map(Self::from),
            Self::Directed(_) => Digraph::from_rows(rows).map(|(graph, _)| graph.into()),
        }
    }

    /// "edge" or "arc".
    pub fn edge_noun(&self) -> &'static str {
        if self.is_directed() { "arc" } else { "edge" }
    }

    /// The number of nodes, isolated ones included.
    pub fn node_count(&self) -> usize {
        either!(self, graph => graph.node_count())
    }

    /// Every node.
    pub fn nodes(&self) -> Range<Node> {
        either!(self, graph => graph.nodes())
    }

    /// Fails on the first of `nodes` that the graph does not have.
    pub fn check_nodes(&self, nodes: &[Node]) -> Result<()> {
        either!(self, graph => graph.check_nodes(nodes))
    }

    /// The number of edges, loops included.
    pub fn edge_count(&self) -> usize {
        self.edges().len()
    }

    /// Each edge once, in the order and direction of its first row.
    pub fn edges(&self) -> &[Pair] {
        match self {
            Self::Undirected(graph) => graph.edges(),
            Self::Directed(graph) => graph.arcs(),
        }
    }

    /// The weight of each of [`edges`](Self::edges).
    pub fn weights(&self) -> &[f64] {
        either!(self, graph => graph.weights())
    }

    /// The weight that leaves each node.
    pub fn degrees(&self) -> &[f64] {
        either!(self, graph => graph.degrees())
    }

    /// Whether its steps have costs.
    pub fn has_costs(&self) -> bool {
        match self {
            Self::Undirected(graph) => graph.weighted_costs().is_some(),
            Self::Directed(graph) => graph.step_costs().is_some(),
        }
    }

    /// The number of nodes that no edge touches.
    pub fn isolated_count(&self) -> usize {
        let mut is_isolated: Vec<bool> = self.degrees().iter().map(|&degree| degree == 0.0).collect();
        if let Self::Directed(graph) = self {
            graph.arcs().iter().for_each(|&[_, head]| is_isolated[head as usize] = false);
        }
        is_isolated.into_iter().filter(|&is_isolated| is_isolated).count()
    }

    /// Each node's component, which in a directed graph is a strong one. They are numbered from 0, largest first.
    pub fn component_labels(&self) -> &[u32] {
        either!(self, graph => graph.components().labels())
    }

    /// Each component's number of nodes.
    pub fn component_sizes(&self) -> &[u32] {
        either!(self, graph => graph.components().sizes())
    }

    /// The number of components.
    pub fn component_count(&self) -> usize {
        self.component_sizes().len()
    }

    /// In a directed graph, the number of components that no arc leaves.
    pub fn closed_count(&self) -> Option<usize> {
        let Self::Directed(graph) = self else { return None };
        Some(graph.components().closed_count())
    }

    /// The largest component as a graph of its own, and the index here of each of its nodes.
    pub fn largest_component(&self) -> (Self, Vec<Node>) {
        either!(self, graph => {
            let (largest, kept) = graph.largest_component();
            (largest.into(), kept)
        })
    }

    /// The graph in which each node u is `node_of[u]`. Parallel edges add, and those inside a node become loops.
    pub fn contracted(&self, node_of: &[Node]) -> Result<Self> {
        either!(self, graph => graph.contracted(node_of).map(Self::from))
    }

    /// The graph without these of its [`edges`](Self::edges).
    pub fn without_edges(&self, edges: &[usize]) -> Result<Self> {
        match self {
            Self::Undirected(graph) => graph.without_edges(edges).map(Self::from),
            Self::Directed(graph) => graph.without_arcs(edges).map(Self::from),
        }
    }

    /// The graph with the edges of `other` too, which add to any that are there. It has costs if both have.
    pub fn with_edges(&self, other: &Self) -> Result<Self> {
        match (self, other) {
            (Self::Undirected(graph), Self::Undirected(other)) => graph.with_edges(other).map(Self::from),
            (Self::Directed(graph), Self::Directed(other)) => graph.with_arcs(other).map(Self::from),
            _ => Err(Error::Invalid("a graph has either edges or arcs, and cannot take the other".into())),
        }
    }
}
