//! A directed graph in an index file.

use ctd_core::graph::{MAX_EDGES, MAX_NODES};
use ctd_core::store::{Sections, Store, ensure};
use ctd_core::{Pair, Result};

use super::digraph::{Digraph, rows_of};

impl Digraph {
    /// Adds the sections `digraph.*`.
    #[doc(hidden)]
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        sections.add("digraph.arcs", self.arcs());
        sections.add("digraph.weights", self.weights());
        sections.add("digraph.degrees", self.degrees());
        if let Some(costs) = self.step_costs() {
            sections.add("digraph.costs", costs);
        }
    }

    /// Whether `store` has a directed graph.
    #[doc(hidden)]
    pub fn is_saved_in(store: &(dyn Store + 'static)) -> bool {
        store.has("digraph.degrees")
    }

    /// Reads a saved graph, and checks that its sections fit one another.
    #[doc(hidden)]
    pub fn load(store: &dyn Store) -> Result<Self> {
        let (ends, weights) = (store.array::<Pair>("digraph.arcs")?, store.array::<f64>("digraph.weights")?);
        let costs = store.has("digraph.costs").then(|| store.array::<f64>("digraph.costs")).transpose()?;
        let degrees = store.array::<f64>("digraph.degrees")?;
        let (nodes, arcs) = (degrees.len(), ends.len());
        let are_amounts = |values: &[f64]| {
            values.len() == arcs && values.iter().all(|value| (0.0..f64::INFINITY).contains(value))
        };
        ensure(nodes <= MAX_NODES && arcs <= MAX_EDGES, "digraph.arcs")?;
        ensure(ends.as_flattened().iter().all(|&end| (end as usize) < nodes), "digraph.arcs")?;
        ensure(are_amounts(&weights) && !weights.contains(&0.0), "digraph.weights")?;
        ensure(costs.as_deref().is_none_or(are_amounts), "digraph.costs")?;
        let rows = rows_of(nodes, &ends);
        ensure((0..nodes).all(|node| rows.get(node).is_sorted_by(|a, b| a.0 < b.0)), "digraph.arcs")?;
        let graph = Self::from_distinct(rows, ends, weights, costs)?;
        ensure(*graph.degrees() == *degrees, "digraph.degrees").map(|()| graph)
    }
}
