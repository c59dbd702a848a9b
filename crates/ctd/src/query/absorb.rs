//! Which set a walk meets first.

use ctd_core::flows::{self, Absorption, Sets};
use ctd_core::{Result, counted};

use super::answers::Answers;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// Each node's chance of reaching each of some sets before any other. The sets must not overlap.
///
/// That is label propagation, and on an image the random walker's segmentation. Errors count relative to 1.
/// On a directed graph a walk may reach none, so a node's chances need not sum to 1.
///
/// ```
/// use ctd::{Absorb, Graph, Index, Options, Sets};
///
/// let path = Index::build(Graph::from_edges((0..4).map(|u| (u, u + 1, 1.0)))?, &Options::default())?;
/// let found = path.ask(&Absorb::new(&Sets::new([[0], [4]])?))?;
/// assert!((found.chances[2 * 3] - 0.25).abs() < 1e-6 && found.likeliest[3] == Some(1));
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Absorb<'a> {
    /// The sets.
    pub sets: &'a Sets,
}

impl<'a> Absorb<'a> {
    /// For `sets`.
    pub fn new(sets: &'a Sets) -> Self {
        Self { sets }
    }
}

impl Query for Absorb<'_> {
    type Answer = Absorption;
    const NAME: &'static str = "absorb";

    fn admit_arcs(&self) -> Result<()> {
        Ok(())
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        let (graph, count) = (index.graph(), self.sets.len());
        self.sets.iter().try_for_each(|members| graph.check_nodes(members))?;
        let answer_bytes = Answers::bytes(count + 1, graph.node_count() as u64, false);
        Ok(match index.chains() {
            Some(chains) => {
                Demand { answer_bytes, seconds: chains.guess_seconds(count), ..Demand::default() }
            }
            None => Demand { answer_bytes, ..Demand::own_solver(index.undirected(), count) },
        })
    }

    fn answer(&self, route: &Route) -> Result<Absorption> {
        let found = match route.index.chains() {
            Some(chains) => chains.absorb(self.sets, route.job())?,
            None => {
                route.on_own_solver(|graph, settings, job| flows::absorb(graph, self.sets, settings, job))?
            }
        };
        let stranded = found.likeliest.iter().filter(|likeliest| likeliest.is_none()).count();
        if stranded > 0 {
            route.job().monitor.note(format!("no set can be reached from {}", counted(stranded, "node")))?;
        }
        Ok(found)
    }
}
