//! What a walk pays for its steps.

use ctd_core::{Node, Result};

use crate::graph::Digraph;

/// What is summed along a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Toll {
    Time,
    Cost,
}

impl Toll {
    /// The mean amount of a step from each node.
    pub fn on(self, graph: &Digraph) -> Result<impl Fn(Node) -> f64 + Sync + Copy> {
        let costs = (self == Self::Cost).then(|| graph.mean_costs()).transpose()?;
        Ok(move |node: Node| costs.map_or(1.0, |costs| costs[node as usize]))
    }

    /// What an error calls its sum.
    pub fn noun(self) -> &'static str {
        if self == Self::Time { "a first-passage time" } else { "a first-passage cost" }
    }
}
