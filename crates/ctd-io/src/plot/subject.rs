//! What a picture shows.

use ctd_core::Graph;

use super::point::{NOWHERE, Point};
use crate::{Account, Ids, Result, counted};

/// The graph that a picture shows.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The graph.
    pub graph: &'a Graph,
    /// The names of its nodes.
    pub ids: &'a Ids,
    /// How it was read, which tells where its points lie.
    pub account: Option<&'a Account>,
}

impl Subject<'_> {
    /// Where the nodes lie, if they are cells or points in a plane.
    pub(super) fn places(self) -> Option<Vec<Point>> {
        let plane = self.account.and_then(|account| account.plane.as_deref());
        let place = |node| match plane {
            Some(plane) => plane.get(self.ids.integer(node)? as usize).copied(),
            None => self.ids.cell_centre(node),
        };
        self.graph.nodes().map(place).collect()
    }

    /// Takes the nodes out of `points` unless their component `is_drawn`, and says what that leaves out.
    pub(super) fn leave_out(self, points: &mut [Point], is_drawn: impl Fn(usize) -> bool) -> Option<String> {
        let components = self.graph.components();
        let mut nodes = 0;
        for node in self.graph.nodes().filter(|&node| !is_drawn(components.of(node))) {
            points[node as usize] = NOWHERE;
            nodes += 1;
        }
        let others = (0..components.count()).filter(|&component| !is_drawn(component)).count();
        (nodes > 0).then(|| format!("{} in {}", counted(nodes, "node"), counted(others, "smaller component")))
    }

    pub(super) fn check_length(self, length: usize, each: usize) -> Result<()> {
        match self.graph.node_count() {
            nodes if nodes.checked_mul(each) == Some(length) && self.ids.len() == nodes => Ok(()),
            _ => Err(ctd_core::Error::Invalid("a plot needs an id and a value for each node".into()).into()),
        }
    }
}
