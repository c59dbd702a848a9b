//! Seeded random walks along the arcs.

use ctd_core::graph::Adjacency;
use ctd_core::walk::{Stepper, Visit, Walks};
use ctd_core::{Error, Job, Node, cached};

use crate::chains::Chains;
use crate::graph::{Digraph, Obstacle};

impl Chains {
    /// Takes `walks`, and hands their visits to `sink` as the undirected walker does.
    ///
    /// A walk also ends at a node with no arc out. Without `steps`, one that may never arrive is an error.
    pub fn walk<E: From<Error>>(
        &self,
        walks: &Walks<'_>,
        job: &Job,
        sink: impl FnMut(&[Visit]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (graph, targets) = (self.graph(), walks.until.unwrap_or_default());
        graph.check_nodes(walks.start).and(graph.check_nodes(targets)).and(walks.validate())?;
        let start = self.start(walks.start, job)?;
        if walks.steps.is_none()
            && let Some(obstacle) = graph.obstacle(&start.nodes, targets)
        {
            let (Obstacle::Unreachable { from }
            | Obstacle::DeadEnd { from, .. }
            | Obstacle::Trap { from, .. }) = obstacle;
            return Err(Error::MayNotArrive { from, to: targets[0] }.into());
        }
        let (stepper, dead_ends) = cached(self.stepper(), || Ok(prepare(graph)))?;
        if start
            .nodes
            .iter()
            .all(|node| dead_ends.binary_search(node).is_ok() && targets.binary_search(node).is_err())
        {
            job.monitor.note("no arc leaves the start, so each walk ends at step 0")?;
        }
        let mut stops = [targets, if walks.steps.is_some() { dead_ends } else { &[] }].concat();
        stops.sort_unstable();
        let walks =
            Walks { start: &start.nodes, until: Some(&*stops).filter(|stops| !stops.is_empty()), ..*walks };
        let chances = start.chances.iter().map(|chance| chance.value).collect();
        stepper.walk(&walks, chances, &self.workshop().settings.memory, &job.monitor, sink)
    }
}

/// The graph's tables of steps, and its nodes that have no arc out.
fn prepare(graph: &Digraph) -> (Stepper, Vec<Node>) {
    let (heads, weights): (Vec<Node>, Vec<f64>) = graph.nodes().flat_map(|node| graph.row(node)).unzip();
    let rows = Adjacency::from_rows(graph.rows().starts.clone().into(), heads.into(), weights.into());
    (
        Stepper::new(&rows, graph.degrees()),
        graph.nodes().filter(|&node| graph.degrees()[node as usize] == 0.0).collect(),
    )
}
