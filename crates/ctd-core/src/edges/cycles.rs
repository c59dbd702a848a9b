//! The edges that need solves, apart from the bridges and loops, whose values follow from counting.

use crate::support::batch::scatter;
use crate::{Estimate, Graph, Pair};

/// The edges of a graph that lie on a cycle of three nodes or more.
pub struct Cycles {
    /// The graph.
    pub graph: Graph,
    /// Their places among its edges, ascending.
    pub places: Vec<usize>,
    /// Their ends.
    pub pairs: Vec<Pair>,
    /// Their weights.
    pub weights: Vec<f64>,
    /// [`Graph::bridges`].
    sides: Vec<u32>,
}

/// An edge whose loss would split its component.
#[derive(Clone, Copy)]
pub struct Bridge {
    /// Its conductance.
    pub weight: f64,
    /// The nodes on each side of it, in either order.
    pub sides: [f64; 2],
}

impl Cycles {
    /// Finds them by search.
    pub fn new(graph: &Graph) -> Self {
        let (sides, edges) = (graph.bridges(), graph.edges());
        let places: Vec<usize> =
            (0..edges.len()).filter(|&i| sides[i] == 0 && edges[i][0] != edges[i][1]).collect();
        let (pairs, weights) = places.iter().map(|&i| (edges[i], graph.weights()[i])).unzip();
        Self { graph: graph.clone(), places, pairs, weights, sides }
    }

    /// A value for every edge of the graph: `values` on cycles, what `of_bridge` gives, and 0 for a loop.
    pub fn complete(&self, values: Vec<Estimate>, of_bridge: impl Fn(Bridge) -> f64) -> Vec<Estimate> {
        let counted = |(edge, &side): (usize, &u32)| {
            let (side, weight) = (f64::from(side), self.graph.weights()[edge]);
            let sides = [side, self.size(self.graph.edges()[edge]) - side];
            Estimate::exact(if side == 0.0 { 0.0 } else { of_bridge(Bridge { weight, sides }) })
        };
        let mut all: Vec<Estimate> = self.sides.iter().enumerate().map(counted).collect();
        scatter(&mut all, &self.places, values);
        all
    }

    /// The resistance of every edge of the graph, given those on cycles.
    pub fn resistances(&self, on_cycles: Vec<Estimate>) -> Vec<Estimate> {
        self.complete(on_cycles, |bridge| bridge.weight.recip())
    }

    /// w R of every edge of the graph, given the resistances on cycles.
    pub fn spanning(&self, on_cycles: Vec<Estimate>) -> Vec<Estimate> {
        let chance = |(resistance, &weight): (Estimate, &f64)| Estimate {
            value: (resistance.value * weight).min(1.0),
            error: resistance.error * weight,
        };
        self.complete(on_cycles.into_iter().zip(&self.weights).map(chance).collect(), |_| 1.0)
    }

    /// The nodes in the component of an edge.
    pub fn size(&self, [u, _]: Pair) -> f64 {
        self.graph.components().sizes()[self.graph.components().of(u)].into()
    }
}
