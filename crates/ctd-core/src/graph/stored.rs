//! A graph in an index file.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Components, Graph, MAX_EDGES, MAX_NODES, Pair, components};
use crate::Result;
use crate::support::store::{Sections, Store, ensure};

impl Graph {
    /// Adds the sections `graph.*`.
    #[doc(hidden)]
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        sections.add("graph.edges", self.edges());
        sections.add("graph.weights", self.weights());
        sections.add("graph.degrees", self.degrees());
        sections.add("graph.components", self.components.labels());
        if let Some(costs) = self.weighted_costs() {
            sections.add("graph.costs", costs);
        }
    }

    /// Reads a saved graph, and checks that its sections fit one another.
    #[doc(hidden)]
    pub fn load(store: &dyn Store) -> Result<Self> {
        let (ends, weights) = (store.array::<Pair>("graph.edges")?, store.array::<f64>("graph.weights")?);
        let (degrees, labels) =
            (store.array::<f64>("graph.degrees")?, store.array::<u32>("graph.components")?);
        let weighted_costs =
            store.has("graph.costs").then(|| store.array::<f64>("graph.costs")).transpose()?;
        let nodes = degrees.len();
        ensure(nodes <= MAX_NODES && labels.len() == nodes, "graph.degrees")?;
        ensure(ends.len() <= MAX_EDGES && weights.len() == ends.len(), "graph.weights")?;
        ensure(weighted_costs.as_ref().is_none_or(|costs| costs.len() == nodes), "graph.costs")?;
        let last = |piece: &[u32]| piece.iter().fold(0, |last, &node| node.max(last)) as usize;
        let (components, in_range) = rayon::join(
            || Components::from_labels(labels, &degrees),
            || ends.as_flattened().par_chunks(1 << 16).all(|piece| last(piece) < nodes),
        );
        ensure(in_range, "graph.edges")?;
        Ok(Self {
            ends,
            weights,
            degrees,
            weighted_costs,
            step_costs: None,
            components: components?,
            adjacency: Arc::default(),
            is_sound: Arc::default(),
        })
    }

    /// Fails unless a solver can be built on it. That takes a pass over a saved graph's edges, which a
    /// query on a saved factor or sketch is spared.
    pub(crate) fn verify(&self) -> Result<()> {
        let check = || {
            self.weights.iter().all(|&weight| weight > 0.0 && weight.is_finite())
                && components::label(self.node_count(), &self.ends).0 == self.components.labels()
        };
        ensure(*self.is_sound.get_or_init(check), "graph.components")
    }
}
