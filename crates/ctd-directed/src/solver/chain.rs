//! What a solver is given: the chances of the moves within one strong component.

use ctd_core::lent::{Ground, Pattern};
use ctd_core::{Node, Pair};

use super::rows::Rows;
use crate::graph::Digraph;

/// A strong component, without its loops. If it is *open*, all that lies outside is one more node, the ground.
#[derive(Clone)]
pub(crate) struct Chain {
    pub(super) rows: Rows,
    pub(super) ground: u32,
    pub(super) is_open: bool,
}

impl Chain {
    /// A closed `component`.
    pub fn closed(graph: &Digraph, component: usize) -> Self {
        let components = graph.components();
        let members = components.members(component);
        let is_whole = components.count() == 1;
        let rows = rows_of(graph, members, |node| Some(if is_whole { node } else { components.place(node) }));
        // A node with much weight leading in is likely to be a common one, which leaves little to cancel.
        let mut weights = vec![0.0; members.len()];
        for (row, &node) in members.iter().enumerate() {
            rows.row(row).for_each(|(head, chance)| weights[head] += chance * graph.degrees()[node as usize]);
        }
        Self { ground: greatest(&weights), rows, is_open: false }
    }

    /// The block of `members`, which ascend, and which some arc leaves. `place` finds a node among them.
    pub fn open(graph: &Digraph, members: &[Node], place: impl Fn(Node) -> Option<u32> + Sync) -> Self {
        let mut rows = rows_of(graph, members, place);
        rows.starts = rows.starts.iter().copied().chain([rows.heads.len() as u32]).collect();
        Self { rows, ground: members.len() as u32, is_open: true }
    }

    /// The bytes held while the chain of `members` is made and its solver is chosen.
    pub fn working_bytes(graph: &Digraph, members: &[Node]) -> u64 {
        const NODE_BYTES: usize = 80;
        const ARC_BYTES: usize = 48;
        let arcs: usize = members.iter().map(|&node| graph.rows().range(node as usize).len()).sum();
        (NODE_BYTES * members.len() + ARC_BYTES * arcs) as u64
    }

    /// The same closed chain with another ground.
    pub fn grounded_at(self, ground: u32) -> Self {
        Self { ground, ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Runs `work` on the symmetric part of its rows, or on that part's edges alone unless `is_weighted`.
    pub(super) fn with_pattern<R>(&self, is_weighted: bool, work: impl FnOnce(&Pattern<'_>) -> R) -> R {
        let nodes = self.len() - usize::from(self.is_open);
        let mean = |[u, v]: Pair, own: f64| {
            if is_weighted { (own + self.rows.weight([v, u]).unwrap_or(0.0)) / 2.0 } else { 1.0 }
        };
        let (ends, weights) = self.rows.symmetrised(nodes, mean);
        let tie = |node: u32| {
            let mut ways = [[node, self.ground], [self.ground, node]].into_iter();
            ways.find_map(|ends| Some((node, mean(ends, self.rows.weight(ends)?))))
        };
        let ties: Vec<_> = (0..if self.is_open { nodes as u32 } else { 0 }).filter_map(tie).collect();
        let ground = if self.is_open { Ground::Tied(&ties) } else { Ground::At(self.ground) };
        work(&Pattern { nodes, ends: &ends, weights: &weights, ground })
    }
}

/// A row for each of `members`. The moves to nodes without a `place` are one entry, in the column after the last.
fn rows_of(graph: &Digraph, members: &[Node], place: impl Fn(Node) -> Option<u32> + Sync) -> Rows {
    let length = |row: usize| {
        let node = members[row];
        let places = graph.heads(node).filter(|&head| head != node).map(&place);
        let (inside, leaks) = places.fold((0, false), |(inside, leaks), own| {
            (inside + usize::from(own.is_some()), leaks || own.is_none())
        });
        inside + usize::from(leaks)
    };
    let list = |row: usize, entries: &mut Vec<(u32, f64)>| {
        let mut leak = None;
        for (head, chance) in graph.moves(members[row]) {
            match place(head) {
                Some(place) => entries.push((place, chance)),
                None => *leak.get_or_insert(0.0) += chance,
            }
        }
        entries.extend(leak.map(|chance| (members.len() as u32, chance)));
    };
    Rows::listed(members.len(), length, list)
}

/// The place of the first of the greatest `values`. Those that are not numbers do not count.
pub(super) fn greatest(values: &[f64]) -> u32 {
    let most = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    values.iter().position(|&value| value == most).unwrap_or(0) as u32
}
