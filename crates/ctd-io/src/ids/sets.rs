//! Named sets of nodes, which may overlap.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ctd_core::{Array, Node};

use super::names::Names;

/// That a node is in a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Membership {
    pub set: u32,
    pub node: Node,
    /// The line of text that says so.
    pub line: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct NodeSets {
    pub names: Names,
    /// Where each set ends in `nodes`. None is empty.
    pub ends: Array<u64>,
    /// Each set's nodes, ascending.
    pub nodes: Array<Node>,
    /// For errors: the file, and the line of each of `nodes`. A saved index has neither.
    pub path: Option<Arc<Path>>,
    pub lines: Array<Option<u64>>,
}

impl Default for NodeSets {
    fn default() -> Self {
        Self::new(&Names::ascending(Vec::new()), Vec::new(), None)
    }
}

impl NodeSets {
    /// Those of `names` that have members, which may come in any order and with repeats.
    pub fn new(names: &Names, mut members: Vec<Membership>, path: Option<Arc<Path>>) -> Self {
        members.sort_unstable();
        members.dedup_by_key(|member| (member.set, member.node));
        let (mut filled, mut ends) = (Vec::new(), Vec::new());
        for set in members.chunk_by(|a, b| a.set == b.set) {
            filled.push(set[0].set);
            ends.push(ends.last().unwrap_or(&0) + set.len() as u64);
        }
        Self {
            names: names.select(filled.into_iter()),
            ends: ends.into(),
            nodes: members.iter().map(|member| member.node).collect(),
            path,
            lines: members.iter().map(|member| member.line).collect(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn range(&self, set: u32) -> Range<usize> {
        let start = set.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[set as usize] as usize
    }

    pub fn members(&self, set: u32) -> &[Node] {
        &self.nodes[self.range(set)]
    }

    pub fn memberships(&self) -> impl Iterator<Item = Membership> {
        (0..self.len() as u32).flat_map(move |set| self.range(set).map(move |at| self.membership(set, at)))
    }

    /// The line that put `node` in `set`.
    pub fn line(&self, set: u32, node: Node) -> Option<u64> {
        let at = self.range(set).start + self.members(set).binary_search(&node).ok()?;
        self.membership(set, at).line
    }

    fn membership(&self, set: u32, at: usize) -> Membership {
        Membership { set, node: self.nodes[at], line: self.lines.get(at).copied().flatten() }
    }

    pub fn name(&self, set: u32) -> String {
        let mut text = Vec::new();
        self.names.push(set, &mut text);
        String::from_utf8_lossy(&text).into()
    }

    /// The sets once each node has `moved`. One that is left with no node goes.
    pub fn renumbered(&self, moved: impl Fn(Node) -> Option<Node>) -> Self {
        let members =
            self.memberships().filter_map(|member| Some(Membership { node: moved(member.node)?, ..member }));
        Self::new(&self.names, members.collect(), self.path.clone())
    }
}
