//! The factor of a Laplacian plus any diagonal, such as L − σM, which may be indefinite.
//!
//! The diagonal is a conductance, of either sign, from each node to one more node, the earth. That goes
//! last, and the usual elimination does the rest. Nothing is pivoted, so a caller must measure the solves.

use super::substitution::Row;
use super::symbolic::{self, Structure, Symbolic};
use super::{Cholesky, numeric, ordering};
use crate::graph::Buckets;
use crate::solver::network::{Edge, edge_counts};
use crate::solver::peel::{Peeled, peel};
use crate::solver::{Network, Prices};
use crate::support::aligned::Aligned;
use crate::{Array, Job, Node, Result, Settings};

/// A node is a hub from this many times √n neighbours, as for minimum degree.
const HUB: f64 = 10.0;

/// A graph without its hubs, which hide its shape: beside them, every node is two steps from any other.
pub(crate) struct Hubless {
    pub network: Network,
    pub peeled: Peeled,
    is_hub: Vec<bool>,
}

impl Hubless {
    pub fn new(nodes: usize, edges: &[Edge]) -> Result<Self> {
        let limit = (HUB * (nodes as f64).sqrt()) as u32;
        let is_hub: Vec<bool> = edge_counts(nodes, edges).iter().map(|&count| count > limit).collect();
        let is_kept = |ends: &[Node; 2]| !ends.iter().any(|&end| is_hub[end as usize]);
        let ends: Vec<_> = edges.iter().map(|edge| edge.ends).filter(is_kept).collect();
        let others: Vec<Node> = (0..nodes as Node).filter(|&node| !is_hub[node as usize]).collect();
        let network = Network::around(nodes, &ends, &vec![1.0; ends.len()], &[&others])?.remove(0);
        Ok(Self { peeled: peel(&network), network, is_hub })
    }

    /// All the nodes in an order with little fill, the hubs last.
    pub fn order(&self) -> Result<Vec<Node>> {
        let others = ordering::order(&self.network, &self.peeled)?;
        let hubs = (0..self.is_hub.len() as Node).filter(|&node| self.is_hub[node as usize]);
        Ok(others.iter().map(|&node| self.network.nodes[node as usize]).chain(hubs).collect())
    }
}

/// What the factors for all diagonals share.
pub(crate) struct Pattern {
    /// The node at each position but the earth's.
    order: Array<Node>,
    /// Each position's later neighbours; the earth is the last of them.
    edges: Buckets<(u32, f64)>,
    structure: Structure,
}

impl Pattern {
    /// Analyses the elimination of a graph's nodes in this `order`. `None` if it needs over `memory` bytes.
    pub fn new(mut order: Vec<Node>, mut edges: Vec<Edge>, memory: u64) -> Option<Self> {
        let earth = order.len() as Node;
        order.push(earth);
        edges.extend((0..earth).map(|node| Edge { ends: [node, earth], weight: 0.0 }));
        let Symbolic { mut order, edges, supernodes, owners, .. } = Symbolic::in_order(&order, &edges);
        order.pop();
        if bytes(&supernodes, &edges) > memory {
            return None;
        }
        Some(Self { order: order.into(), structure: Symbolic::structure(supernodes, owners, &edges), edges })
    }

    /// The bytes that it and one factor need.
    pub fn memory(&self) -> u64 {
        bytes(&self.structure.supernodes, &self.edges)
    }

    pub fn prices(&self) -> Prices {
        symbolic::prices(&self.structure.supernodes)
    }

    /// Factors L plus the `diagonal` of each node.
    pub fn factor(
        &mut self,
        diagonal: impl Fn(usize) -> f64,
        settings: &Settings,
        job: &Job,
    ) -> Result<Shifted> {
        for (position, &node) in self.order.iter().enumerate() {
            let to_earth = self.edges.range(position).end - 1;
            self.edges.items[to_earth].1 = diagonal(node as usize);
        }
        let prices = self.prices();
        let panels =
            Array::holding(numeric::factor(&self.structure, &self.edges, prices.setup, &job.monitor)?);
        let factor = Cholesky::assemble(self.structure.clone(), panels, prices, settings);
        Ok(Shifted { factor, order: self.order.clone() })
    }
}

fn bytes(supernodes: &[symbolic::Supernode], edges: &Buckets<(u32, f64)>) -> u64 {
    let symbolic::Footprint { kept, working, .. } = symbolic::memory(supernodes);
    kept + working + size_of_val(edges.items.as_slice()) as u64
}

/// One factor.
pub(crate) struct Shifted {
    factor: Cholesky,
    order: Array<Node>,
}

impl Shifted {
    /// The number of negative pivots, and so of negative eigenvalues (Sylvester). `None` if a pivot vanished.
    pub fn negative_eigenvalues(&self) -> Option<usize> {
        let mut negative = 0;
        for position in 0..self.order.len() {
            let supernode = self.factor.structure.owner(position);
            let column = position - supernode.first as usize;
            let inverse = self.factor.panels[supernode.panel()][column * (supernode.front() + 1)];
            if !inverse.is_normal() {
                return None;
            }
            negative += usize::from(inverse < 0.0);
        }
        Some(negative)
    }

    /// Replaces eight columns, with a row for each node, by their solutions.
    pub fn solve_tile(&self, tile: &mut [Row], job: &Job) -> Result<()> {
        let mut ordered = Aligned::<Row>::zeroed(self.factor.len())?;
        ordered.iter_mut().zip(self.order.iter()).for_each(|(row, &node)| *row = tile[node as usize]);
        self.factor.solve_tile(&mut ordered, job)?;
        ordered.iter().zip(self.order.iter()).for_each(|(&row, &node)| tile[node as usize] = row);
        Ok(())
    }
}
