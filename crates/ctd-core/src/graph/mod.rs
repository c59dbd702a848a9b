//! The weighted undirected graph, with loops and components.

mod adjacency;
mod bridges;
pub(crate) mod buckets;
mod components;
mod edits;
mod hops;
mod listed;
mod matrices;
mod node;
mod repeats;
mod rows;
mod sorted;
mod stored;

use std::sync::{Arc, OnceLock};

pub use adjacency::Adjacency;
pub(crate) use buckets::Buckets;
pub use components::Components;
pub(crate) use components::find_root;
pub use listed::{Duplicates, EdgeRows};
pub use matrices::Laplacian;
pub use node::{Node, Pair};
pub use repeats::{Merged, Precision, Uneven};

use crate::support::parallel::made_once;
use crate::{Array, Error, Result};

/// The most nodes that a graph may have.
pub const MAX_NODES: usize = 500_000_000;

/// The most rows that a graph may be built from; both directions of each must fit a 32-bit offset.
pub const MAX_EDGES: usize = 2_000_000_000;

/// An undirected graph with positive conductances. It never changes, and clones share their storage.
#[derive(Clone, Debug)]
pub struct Graph {
    ends: Array<Pair>,
    weights: Array<f64>,
    degrees: Array<f64>,
    /// g_u = Σ_v w_uv c_uv, which is all that the measures need of the costs.
    weighted_costs: Option<Array<f64>>,
    /// Kept only to be written out again. An index file does not have them.
    step_costs: Option<Array<[f64; 2]>>,
    components: Components,
    adjacency: Arc<OnceLock<Adjacency>>,
    /// Whether the components and weights are what they should be, which a saved graph must show.
    is_sound: Arc<OnceLock<bool>>,
}

impl Graph {
    /// Builds a graph from `(u, v, weight)`; its nodes are 0 up to the largest named.
    ///
    /// Repeated rows combine as [`EdgeRows`] describes.
    pub fn from_edges(edges: impl IntoIterator<Item = (Node, Node, f64)>) -> Result<Self> {
        let (ends, weights) = edges.into_iter().map(|(u, v, weight)| ([u, v], weight)).unzip();
        Self::from_rows(EdgeRows { ends, weights: Some(weights), ..EdgeRows::default() })
    }

    /// Builds a graph from rows that may have costs, a node count and a rule for repeats.
    pub fn from_rows(rows: EdgeRows) -> Result<Self> {
        Ok(rows.build()?.0)
    }

    /// Takes edges that are distinct, in range and of positive weight.
    fn from_distinct(
        nodes: usize,
        ends: Vec<Pair>,
        weights: Vec<f64>,
        costs: Option<Vec<f64>>,
    ) -> Result<Self> {
        let (degrees, (labels, sizes)) =
            rayon::join(|| degrees(nodes, &ends, &weights), || components::label(nodes, &ends));
        if !degrees.iter().sum::<f64>().is_finite() {
            return Err(Error::Overflow { what: "the sum of the weights" });
        }
        if costs.as_ref().is_some_and(|costs| !costs.iter().sum::<f64>().is_finite()) {
            return Err(Error::Overflow { what: "the weighted sum of the costs" });
        }
        Ok(Self {
            components: Components::new(labels.into(), sizes, &degrees),
            ends: ends.into(),
            weights: weights.into(),
            degrees: degrees.into(),
            weighted_costs: costs.map(Array::from),
            step_costs: None,
            adjacency: Arc::default(),
            is_sound: Arc::new(true.into()),
        })
    }

    /// The number of nodes, isolated ones included.
    pub fn node_count(&self) -> usize {
        self.degrees.len()
    }

    /// Every node.
    pub fn nodes(&self) -> std::ops::Range<Node> {
        0..self.node_count() as Node
    }

    /// The number of edges, loops included.
    pub fn edge_count(&self) -> usize {
        self.ends.len()
    }

    /// Each edge once, in the order and direction of its first row.
    pub fn edges(&self) -> &[Pair] {
        &self.ends
    }

    /// The conductance of each of [`edges`](Self::edges).
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// d_u = Σ_v w_uv for each node; a loop counts once.
    pub fn degrees(&self) -> &[f64] {
        &self.degrees
    }

    /// g_u = Σ_v w_uv c_uv for each node, if the graph has costs.
    pub fn weighted_costs(&self) -> Option<&[f64]> {
        self.weighted_costs.as_deref()
    }

    /// The cost of a step along each of [`edges`](Self::edges), and of the step back. A saved graph has none.
    pub fn step_costs(&self) -> Option<&[[f64; 2]]> {
        self.step_costs.as_deref()
    }

    /// The connected components.
    pub fn components(&self) -> &Components {
        &self.components
    }

    /// Each node's neighbours in ascending order, itself included if it has a loop. Built on first use.
    pub fn adjacency(&self) -> &Adjacency {
        made_once(&self.adjacency, || Adjacency::new(self.node_count(), &self.ends, &self.weights))
    }

    /// The bytes that it holds now.
    pub fn bytes(&self) -> u64 {
        let costs = self.weighted_costs().map_or(0, size_of_val) + self.step_costs().map_or(0, size_of_val);
        let nodes = size_of_val(self.degrees()) + size_of_val(self.components.labels());
        let edges = size_of_val(self.edges()) + size_of_val(self.weights());
        (nodes + edges + costs + self.adjacency.get().map_or(0, Adjacency::bytes)) as u64
    }

    /// Fails on the first of `nodes` that the graph does not have.
    pub fn check_nodes(&self, nodes: &[Node]) -> Result<()> {
        check_range(nodes, self.node_count())
    }

    /// The largest component as a graph of its own, and the index here of each of its nodes.
    pub fn largest_component(&self) -> (Self, Vec<Node>) {
        let kept: Vec<Node> = self.nodes().filter(|&u| self.components.of(u) == 0).collect();
        let mut renumbered = vec![0; self.node_count()];
        for (new, &old) in kept.iter().enumerate() {
            renumbered[old as usize] = new as Node;
        }
        let (ends, weights) = (self.ends.iter().zip(self.weights()))
            .filter(|(ends, _)| self.components.of(ends[0]) == 0)
            .map(|(ends, weight)| (ends.map(|u| renumbered[u as usize]), weight))
            .unzip();
        let costs = self.weighted_costs().map(|costs| kept.iter().map(|&u| costs[u as usize]).collect());
        let graph =
            Self::from_distinct(kept.len(), ends, weights, costs).expect("a part of a finite sum is finite");
        let step_costs = self.step_costs().map(|costs| {
            let edges = self.ends.iter().zip(costs).filter(|(ends, _)| self.components.of(ends[0]) == 0);
            Vec::from_iter(edges.map(|(_, &costs)| costs)).into()
        });
        (Self { step_costs, ..graph }, kept)
    }
}

fn check_range(nodes: &[Node], count: usize) -> Result<()> {
    match nodes.iter().find(|&&u| u as usize >= count) {
        Some(&node) => Err(Error::NoSuchNode { node: node.into(), nodes: count }),
        None => Ok(()),
    }
}

fn degrees(nodes: usize, ends: &[Pair], weights: &[f64]) -> Vec<f64> {
    let mut degrees = vec![0.0; nodes];
    for (&[u, v], &weight) in ends.iter().zip(weights) {
        degrees[u as usize] += weight;
        if u != v {
            degrees[v as usize] += weight;
        }
    }
    degrees
}
