//! Arcs with their weights and costs.

use std::ops::Range;
use std::sync::Arc;

use ctd_core::lent::Buckets;
use ctd_core::{Array, Error, Node, Pair, Result};

use super::components::StrongComponents;
use super::search::{ArcRows, Search};

/// A directed graph with positive weights. It never changes, and clones share their storage.
#[derive(Clone, Debug)]
pub struct Digraph {
    ends: Array<Pair>,
    weights: Array<f64>,
    step_costs: Option<Array<f64>>,
    degrees: Array<f64>,
    /// c_u = Σ_v p_uv c_uv, which is all that the measures need of the costs.
    mean_costs: Option<Array<f64>>,
    rows: Arc<ArcRows>,
    components: Arc<StrongComponents>,
}

/// The rows of arcs that are in range. The repeats of an arc stand together, in the order of their numbers.
pub(super) fn rows_of(nodes: usize, ends: &[Pair]) -> ArcRows {
    let mut rows = Buckets::of_ranges(nodes, ends.len(), |arcs| {
        ends[arcs.clone()].iter().zip(arcs.start as u32..).map(|(&[u, v], arc)| (u, (v, arc)))
    });
    rows.sort_each_by_key(|&(head, arc)| u64::from(head) << 32 | u64::from(arc));
    rows
}

impl Digraph {
    /// Takes arcs that are distinct and of positive weight, with their `rows`.
    pub(super) fn from_distinct(
        rows: ArcRows,
        ends: Array<Pair>,
        weights: Array<f64>,
        step_costs: Option<Array<f64>>,
    ) -> Result<Self> {
        let sums = |term: &dyn Fn(usize, usize) -> f64| {
            let mut sums = vec![0.0; rows.starts.len() - 1];
            ends.iter().enumerate().for_each(|(arc, &[u, _])| sums[u as usize] += term(arc, u as usize));
            sums
        };
        let (degrees, components) =
            rayon::join(|| sums(&|arc, _| weights[arc]), || StrongComponents::new(&rows, &ends));
        if degrees.iter().any(|degree| degree.is_infinite()) {
            return Err(Error::Overflow { what: "the sum of the weights" });
        }
        let mean_costs =
            step_costs.as_ref().map(|costs| sums(&|arc, u| weights[arc] / degrees[u] * costs[arc]).into());
        let (rows, components) = (Arc::new(rows), Arc::new(components));
        Ok(Self { ends, weights, step_costs, degrees: degrees.into(), mean_costs, rows, components })
    }

    /// The number of nodes, isolated ones included.
    pub fn node_count(&self) -> usize {
        self.degrees.len()
    }

    /// Every node.
    pub fn nodes(&self) -> Range<Node> {
        0..self.node_count() as Node
    }

    /// The number of arcs, loops included.
    pub fn arc_count(&self) -> usize {
        self.ends.len()
    }

    /// Each arc once, in the order of its first row.
    pub fn arcs(&self) -> &[Pair] {
        &self.ends
    }

    /// The weight of each of [`arcs`](Self::arcs).
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The cost of a step along each of [`arcs`](Self::arcs), if the graph has costs.
    pub fn step_costs(&self) -> Option<&[f64]> {
        self.step_costs.as_deref()
    }

    /// d_u = Σ_v w_uv, the weight that leaves each node.
    pub fn degrees(&self) -> &[f64] {
        &self.degrees
    }

    /// The nodes that arcs lead to from `node`, ascending, each with its weight.
    #[inline]
    pub fn row(&self, node: Node) -> impl Iterator<Item = (Node, f64)> + Clone {
        self.rows.get(node as usize).iter().map(|&(head, arc)| (head, self.weights[arc as usize]))
    }

    /// The strong components.
    pub fn components(&self) -> &StrongComponents {
        &self.components
    }

    /// About the bytes that it holds.
    pub fn bytes(&self) -> u64 {
        let costs = [&self.step_costs, &self.mean_costs].map(|costs| costs.as_deref().map_or(0, size_of_val));
        let nodes = size_of_val(self.degrees())
            + size_of_val(&*self.rows.starts)
            + size_of_val(self.components.labels());
        let arcs = size_of_val(self.arcs()) + size_of_val(self.weights()) + size_of_val(&*self.rows.items);
        (nodes + arcs + costs[0] + costs[1]) as u64
    }

    /// Fails on the first of `nodes` that the graph does not have.
    pub fn check_nodes(&self, nodes: &[Node]) -> Result<()> {
        match nodes.iter().find(|&&node| node as usize >= self.node_count()) {
            Some(&node) => Err(Error::NoSuchNode { node: node.into(), nodes: self.node_count() }),
            None => Ok(()),
        }
    }

    /// The largest strong component as a graph of its own, and the index here of each of its nodes.
    pub fn largest_component(&self) -> (Self, Vec<Node>) {
        if self.components.count() <= 1 {
            return (self.clone(), self.nodes().collect());
        }
        let (kept, mut renumbered) = (self.components.members(0), vec![0; self.node_count()]);
        kept.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
        let is_inside = |&arc: &usize| self.ends[arc].iter().all(|&end| self.components.of(end) == 0);
        let arcs: Vec<usize> = (0..self.arc_count()).filter(is_inside).collect();
        let ends: Array<Pair> =
            arcs.iter().map(|&arc| self.ends[arc].map(|end| renumbered[end as usize])).collect();
        let pick = |values: &[f64]| arcs.iter().map(|&arc| values[arc]).collect();
        let part = Self::from_distinct(
            rows_of(kept.len(), &ends),
            ends,
            pick(&self.weights),
            self.step_costs().map(pick),
        );
        (part.expect("a part of a finite sum is finite"), kept.to_vec())
    }

    pub(crate) fn rows(&self) -> &ArcRows {
        &self.rows
    }

    /// The nodes that arcs lead to from `node`, ascending.
    #[inline]
    pub(crate) fn heads(&self, node: Node) -> impl Iterator<Item = Node> {
        self.rows.get(node as usize).iter().map(|&(head, _)| head)
    }

    /// The other nodes that a step from `node` may lead to, each with its chance.
    #[inline]
    pub(crate) fn moves(&self, node: Node) -> impl Iterator<Item = (Node, f64)> {
        let degree = self.degrees[node as usize];
        self.row(node)
            .filter(move |&(head, _)| head != node)
            .map(move |(head, weight)| (head, weight / degree))
    }

    /// The number of the arc with these ends, if there is one.
    #[inline]
    pub(crate) fn find(&self, [u, v]: Pair) -> Option<usize> {
        let row = self.rows.get(u as usize);
        row.binary_search_by_key(&v, |&(head, _)| head).ok().map(|entry| row[entry].1 as usize)
    }

    /// The mean cost of a step from each node.
    pub(crate) fn mean_costs(&self) -> Result<&[f64]> {
        self.mean_costs.as_deref().ok_or(Error::NoCosts)
    }

    pub(crate) fn search(&self) -> Search<'_> {
        Search::new(&self.rows)
    }
}
