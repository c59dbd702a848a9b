//! Potentials from currents.

use std::borrow::Cow;

use ctd_approx::Host;
use ctd_core::flows::Boundary;
use ctd_core::{Error, Graph, Node, Result, Workload, memory};

use super::answers::Answers;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The potentials for each column of some currents, as a row for each node.
///
/// In a component with no ground and no fixed node they are L⁺b, and its currents must sum to zero. Errors count relative
/// to a column's largest potential.
///
/// ```
/// use ctd::{Graph, Index, Options, Solve};
///
/// let index = Index::build(Graph::from_edges([(0, 1, 3.0), (1, 2, 1.0)])?, &Options::default())?;
/// let potentials = index.ask(&Solve::without_currents().fixed(&[(0, 4.0), (2, 0.0)]))?;
/// assert!((potentials[1] - 3.0).abs() < 1e-6);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Solve<'a> {
    nodes: Option<&'a [Node]>,
    currents: &'a [f64],
    pub(super) width: usize,
    fixed: &'a [(Node, f64)],
    grounds: &'a [(Node, f64)],
}

impl<'a> Solve<'a> {
    /// For `currents` that have a row of `width` values for each node.
    pub fn new(currents: &'a [f64], width: usize) -> Self {
        Self { nodes: None, currents, width, fixed: &[], grounds: &[] }
    }

    /// For one column that only [fixed](Self::fixed) potentials drive.
    pub fn without_currents() -> Self {
        Self::new(&[], 1).at(&[])
    }

    /// The same where the rows are those of `nodes`. Rows of one node add, and a node with none has no current.
    pub fn at(self, nodes: &'a [Node]) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// Nodes that keep a potential in every column, each listed once.
    pub fn fixed(self, fixed: &'a [(Node, f64)]) -> Self {
        Self { fixed, ..self }
    }

    /// Conductances to ground, which is at zero. Those of one node add.
    pub fn grounds(self, grounds: &'a [(Node, f64)]) -> Self {
        Self { grounds, ..self }
    }

    pub(super) fn boundary(&self) -> Boundary {
        Boundary { fixed: self.fixed.into(), grounds: self.grounds.into() }
    }

    pub(super) fn check(&self, graph: &Graph) -> Result<()> {
        let Self { nodes, currents, width, .. } = *self;
        graph.check_nodes(nodes.unwrap_or_default())?;
        let (rows, count) = (nodes.map_or(graph.node_count(), <[Node]>::len), currents.len());
        if rows.checked_mul(width) != Some(count) {
            return Err(Error::Invalid(format!(
                "expected {width} currents for each of {rows} nodes, got {count} in all"
            )));
        }
        Ok(())
    }

    pub(super) fn at_every_node(&self, graph: &Graph) -> Result<Cow<'a, [f64]>> {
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
    const NAME: &'static str = "solve";

    fn demand(&self, index: &Index) -> Result<Demand> {
        self.check(index.undirected())?;
        let answer_bytes = Answers::bytes(self.width, index.undirected().node_count() as u64, false);
        let working_bytes = if self.nodes.is_some() { answer_bytes } else { 0 };
        let work = match self.boundary().is_empty() {
            true => Demand::solves(Workload::solves(self.width)),
            false => Demand::own_solver(index.undirected(), self.width),
        };
        Ok(Demand { working_bytes, answer_bytes, ..work })
    }

    fn answer(&self, route: &Route) -> Result<Vec<f64>> {
        self.check(route.graph())?;
        let (boundary, currents) = (self.boundary(), self.at_every_node(route.graph())?);
        if boundary.is_empty() {
            return route.solvers(Workload::default())?.solve(&currents, self.width, route.job());
        }
        route.on_own_solver(|graph, settings, job| {
            boundary.potentials(graph, &currents, self.width, settings, job)
        })
    }
}

impl Index {
    /// The potentials L⁺b for each column b of `currents`, which has a row of `width` values for each node.
    pub fn solve(&self, currents: &[f64], width: usize) -> Result<Vec<f64>> {
        self.ask(&Solve::new(currents, width))
    }
}
