//! A graph of either kind in an index file.

use ctd_core::store::{Sections, Store};
use ctd_core::{Graph, Result};

use super::AnyGraph;
use crate::graph::Digraph;

impl AnyGraph {
    /// Adds the sections `graph.*` or `digraph.*`.
    #[doc(hidden)]
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        match self {
            Self::Undirected(graph) => graph.save(sections),
            Self::Directed(graph) => graph.save(sections),
        }
    }

    /// Reads a saved graph. An undirected one beside a directed one only stands for its walk.
    #[doc(hidden)]
    pub fn load(store: &(dyn Store + 'static)) -> Result<Self> {
        if Digraph::is_saved_in(store) {
            Digraph::load(store).map(Self::from)
        } else {
            Graph::load(store).map(Self::from)
        }
    }
}
