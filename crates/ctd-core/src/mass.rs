//! Weights on the nodes, about which potentials are centred.

use crate::{Error, Graph, Node, Result};

/// A weight on each node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mass {
    /// 1.
    Uniform,
    /// The degree d_u.
    Degree,
    /// g_u, the degree times the mean cost of a step.
    Cost,
}

impl Mass {
    /// The mass of each node of `graph`.
    pub fn of(self, graph: &Graph) -> Result<impl Fn(Node) -> f64 + Copy + Sync> {
        let masses = match self {
            Self::Uniform => None,
            Self::Degree => Some(graph.degrees()),
            Self::Cost => Some(graph.weighted_costs().ok_or(Error::NoCosts)?),
        };
        Ok(move |node: Node| masses.map_or(1.0, |masses| masses[node as usize]))
    }

    /// The total mass of each component of `graph`.
    pub fn totals(self, graph: &Graph) -> Result<Vec<f64>> {
        let components = graph.components();
        Ok(match self {
            Self::Uniform => components.sizes().iter().map(|&size| size.into()).collect(),
            Self::Degree => components.volumes().to_vec(),
            Self::Cost => components.sums(graph.nodes().map(self.of(graph)?)),
        })
    }
}
