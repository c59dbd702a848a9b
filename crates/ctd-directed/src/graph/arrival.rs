//! Whether walks reach a set with certainty, and why not.

use std::collections::HashSet;

use ctd_core::Node;
use ctd_core::lent::Buckets;

use super::digraph::Digraph;
use super::search::Search;

/// Why a time is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant says what its fields mean")]
pub enum Obstacle {
    /// No path leads `from` this source to the target.
    Unreachable { from: Node },
    /// One does, but the walk may first stop `at` a node that it cannot leave.
    DeadEnd { from: Node, at: Node },
    /// One does, but the walk may first enter the closed component that `at` is in.
    Trap { from: Node, at: Node },
}

impl Digraph {
    /// Why the time from any of the nodes `from` to the set `to` is infinite; `None` if every walk arrives.
    pub fn obstacle(&self, from: &[Node], to: &[Node]) -> Option<Obstacle> {
        let (mut search, mut is_target) = (self.search(), vec![false; self.node_count()]);
        to.iter().for_each(|&node| is_target[node as usize] = true);
        let is_target = |node: Node| is_target[node as usize];
        let lost = self.lost(&search.components(from.iter().copied(), is_target));
        let &from = from.iter().find(|node| lost.contains(node))?;
        Some(self.obstacle_of(from, &mut search, is_target))
    }

    fn obstacle_of(
        &self,
        from: Node,
        search: &mut Search<'_>,
        is_target: impl Fn(Node) -> bool + Copy,
    ) -> Obstacle {
        let blocks = search.components([from], is_target);
        let trap = each(&blocks).find(|block| self.is_trap(block));
        match trap.filter(|_| blocks.items.iter().any(|&node| self.heads(node).any(is_target))) {
            None => Obstacle::Unreachable { from },
            Some(&[at]) => Obstacle::DeadEnd { from, at },
            Some(block) => Obstacle::Trap { from, at: block[0] },
        }
    }

    /// Whether no arc leaves `block`, which a search that stops at the targets has found.
    fn is_trap(&self, block: &[Node]) -> bool {
        let (components, own) = (self.components(), self.components().of(block[0]));
        components.is_closed(own) && components.members(own).len() == block.len()
    }

    /// The nodes of such `blocks` from which a walk may never reach a target.
    pub(crate) fn lost(&self, blocks: &Buckets<Node>) -> HashSet<Node> {
        let mut lost = HashSet::new();
        for block in each(blocks) {
            let leads_astray = || block.iter().any(|&node| self.heads(node).any(|head| lost.contains(&head)));
            if self.is_trap(block) || (!lost.is_empty() && leads_astray()) {
                lost.extend(block);
            }
        }
        lost
    }
}

/// The members of each of `blocks`.
pub(crate) fn each(blocks: &Buckets<Node>) -> impl Iterator<Item = &[Node]> {
    (0..blocks.starts.len() - 1).map(|block| blocks.get(block))
}
