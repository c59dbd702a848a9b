//! The resistance curvature of Devriendt and Lambiotte: p_u = 1 − ½ Σ_v w R at a node, 2 (p_u + p_v) / R on an edge.

use super::Cycles;
use crate::flows::Per;
use crate::support::batch::{gather, scatter};
use crate::{Error, Estimate, Exact, Graph, Job, Result};

/// Resistances are first found this much better than the curvature, which serves unless there are hubs.
const MARGIN: f64 = 1.0 / 32.0;

/// The curvature of a graph's nodes, with the resistances of its edges.
pub struct Curvature<'a> {
    /// The graph.
    pub graph: &'a Graph,
    /// p at each node.
    pub nodes: Vec<Estimate>,
    /// R of each edge.
    pub resistances: Vec<Estimate>,
}

impl<'a> Curvature<'a> {
    /// From the resistances of the edges on cycles.
    pub fn new(cycles: &'a Cycles, on_cycles: Vec<Estimate>) -> Self {
        let (graph, resistances) = (&cycles.graph, cycles.resistances(on_cycles));
        let mut nodes = vec![Estimate::exact(1.0); graph.node_count()];
        for ((pair, &weight), &resistance) in graph.edges().iter().zip(graph.weights()).zip(&resistances) {
            pair.iter().for_each(|&u| nodes[u as usize] = nodes[u as usize] - resistance * (weight / 2.0));
        }
        Self { graph, nodes, resistances }
    }

    /// The curvature of each node or edge. That of a loop is 0.
    pub fn values(&self, per: Per) -> Vec<Estimate> {
        let of_edge = |(&[u, v], &resistance): (&[u32; 2], &Estimate)| match u == v {
            true => Estimate::exact(0.0),
            false => (self.nodes[u as usize] + self.nodes[v as usize]) * 2.0 / resistance,
        };
        match per {
            Per::Node => self.nodes.clone(),
            Per::Edge => self.graph.edges().iter().zip(&self.resistances).map(of_edge).collect(),
        }
    }

    /// The errors of [`values`](Self::values), relative to 1 at a node and to 1/R on an edge.
    pub fn relative_errors(&self, per: Per) -> Vec<f64> {
        let scale = |i: usize| if per == Per::Node { 1.0 } else { self.resistances[i].value.recip() };
        self.values(per).iter().enumerate().map(|(i, value)| value.error_beside(scale(i))).collect()
    }
}

/// The curvature of every node or edge.
pub fn curvature(exact: &Exact, cycles: &Cycles, per: Per, job: &Job) -> Result<Vec<Estimate>> {
    let mut resistances = exact.uncertified_resistances(&cycles.pairs, &job.tightened(MARGIN))?;
    let mut curvature = Curvature::new(cycles, resistances.clone());
    let worst = |curvature: &Curvature<'_>| curvature.relative_errors(per).into_iter().fold(0.0, f64::max);
    if worst(&curvature) > job.error {
        // A relative error ε in every resistance moves p_u by ε (1 − p_u), and an edge's value by under
        // 8 ε (1 + |p_u|) / R at its larger end. So the hubs' edges are found again.
        let load = |u: u32| 8.0 * (1.0 + curvature.nodes[u as usize].value.abs());
        let aim = |i: usize| job.error / 2.0 / load(cycles.pairs[i][0]).max(load(cycles.pairs[i][1]));
        let open: Vec<usize> =
            (0..resistances.len()).filter(|&i| resistances[i].relative_error() > aim(i)).collect();
        let finer = job.with_error(open.iter().map(|&i| aim(i)).fold(job.error, f64::min));
        let found = exact.uncertified_resistances(&gather(&cycles.pairs, &open), &finer)?;
        scatter(&mut resistances, &open, found);
        curvature = Curvature::new(cycles, resistances);
    }
    match worst(&curvature) {
        reached if reached <= job.error => Ok(curvature.values(per)),
        reached => Err(Error::Inaccurate { what: "a curvature", wanted: job.error, reached }),
    }
}
