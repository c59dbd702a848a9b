//! Potentials from currents.

use std::borrow::Cow;

use ctd_approx::Host;
use ctd_core::{Error, Graph, Node, Result, Workload, memory};

use super::answers::Answers;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The potentials L⁺b for each column b of some currents, as a row for each node.
///
/// Currents must sum to zero in every component. Errors count relative to a column's largest potential.
#[derive(Clone, Copy, Debug)]
pub struct Solve<'a> {
    nodes: Option<&'a [Node]>,
    currents: &'a [f64],
    width: usize,
}

impl<'a> Solve<'a> {
    /// For `currents` that have a row of `width` values for each node.
    pub fn new(currents: &'a [f64], width: usize) -> Self {
        Self { nodes: None, currents, width }
    }

    /// The same where the rows are those of `nodes`. Rows of one node add, and a node with none has no current.
    pub fn at(self, nodes: &'a [Node]) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    fn check(&self, graph: &Graph) -> Result<()> {
        let Self { nodes, currents, width } = *self;
        graph.check_nodes(nodes.unwrap_or_default())?;
        let (rows, count) = (nodes.map_or(graph.node_count(), <[Node]>::len), currents.len());
        if rows.checked_mul(width) != Some(count) {
            return Err(Error::Invalid(format!(
                "expected {width} currents for each of {rows} nodes, got {count} in all"
            )));
        }
        Ok(())
    }

    fn at_every_node(&self, graph: &Graph) -> Result<Cow<'a, [f64]>> {
        let Some(nodes) = self.nodes else { return Ok(self.currents.into()) };
        let mut currents: Vec<f64> = memory::zeros(graph.node_count() * self.width)?;
        for (&node, row) in nodes.iter().zip(self.currents.chunks(self.width.max(1))) {
            currents[node as usize * self.width..]
                .iter_mut()
                .zip(row)
                .for_each(|(sum, current)| *sum += current);
        }
        Ok(currents.into())
    }
}

impl Query for Solve<'_> {
    type Answer = Vec<f64>;

    fn demand(&self, index: &Index) -> Result<Demand> {
        self.check(index.graph())?;
        let answer_bytes = Answers::bytes(self.width, index.graph().node_count() as u64, false);
        let working_bytes = if self.nodes.is_some() { answer_bytes } else { 0 };
        Ok(Demand { working_bytes, answer_bytes, ..Demand::solves(Workload::solves(self.width)) })
    }

    fn answer(&self, route: &Route) -> Result<Vec<f64>> {
        self.check(route.graph())?;
        route.solvers(Workload::default())?.solve(
            &self.at_every_node(route.graph())?,
            self.width,
            route.job(),
        )
    }
}

impl Index {
    /// The potentials L⁺b for each column b of `currents`, which has a row of `width` values for each node.
    pub fn solve(&self, currents: &[f64], width: usize) -> Result<Vec<f64>> {
        self.ask(&Solve::new(currents, width))
    }
}
