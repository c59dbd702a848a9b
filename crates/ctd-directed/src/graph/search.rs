//! Strong components by Tarjan's search, on a stack of its own.

use ctd_core::lent::Buckets;
use ctd_core::{Node, prefetch};

/// Each node's arcs out, ascending: the node that one leads to, and its number.
pub(crate) type ArcRows = Buckets<(Node, u32)>;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// Room for searches, each of which takes time only for what it reaches.
pub(crate) struct Search<'a> {
    rows: &'a ArcRows,
    /// One more than a node's place on the stack, while it is there.
    ranks: Vec<u32>,
}

/// A node on the path from the start.
struct Frame {
    node: Node,
    next_arc: u32,
    /// The lowest rank that it or a descendant leads to.
    lowest: u32,
}

impl<'a> Search<'a> {
    pub fn new(rows: &'a ArcRows) -> Self {
        Self { rows, ranks: vec![UNSEEN; rows.starts.len() - 1] }
    }

    /// The strong components among the nodes that `starts` lead to short of any stop, each after all that it leads to.
    pub fn components(
        &mut self,
        starts: impl IntoIterator<Item = Node>,
        is_stop: impl Fn(Node) -> bool,
    ) -> Buckets<Node> {
        let (rows, ranks) = (self.rows, &mut self.ranks);
        let mut found = Buckets { starts: vec![0], items: Vec::new() };
        let (mut stack, mut path) = (Vec::<Node>::new(), Vec::<Frame>::new());
        let enter = |node: Node, stack: &mut Vec<Node>, ranks: &mut [u32]| {
            for &(head, _) in rows.get(node as usize) {
                prefetch(ranks, head as usize);
                prefetch(&rows.starts, head as usize);
            }
            stack.push(node);
            ranks[node as usize] = stack.len() as u32;
            Frame { node, next_arc: rows.starts[node as usize], lowest: stack.len() as u32 }
        };
        for start in starts {
            if ranks[start as usize] == UNSEEN && !is_stop(start) {
                path.push(enter(start, &mut stack, ranks));
            }
            while let Some(frame) = path.last_mut() {
                if frame.next_arc < rows.starts[frame.node as usize + 1] {
                    let (head, _) = rows.items[frame.next_arc as usize];
                    frame.next_arc += 1;
                    match ranks[head as usize] {
                        UNSEEN if is_stop(head) => {}
                        UNSEEN => path.push(enter(head, &mut stack, ranks)),
                        rank => frame.lowest = frame.lowest.min(rank),
                    }
                    continue;
                }
                let (lowest, rank) = (frame.lowest, ranks[frame.node as usize]);
                path.pop();
                if lowest == rank {
                    let members = stack.drain(rank as usize - 1..);
                    found.items.extend(members.inspect(|&member| ranks[member as usize] = DONE));
                    found.starts.push(found.items.len() as u32);
                } else if let Some(parent) = path.last_mut() {
                    parent.lowest = parent.lowest.min(lowest);
                }
            }
        }
        found.items.iter().for_each(|&node| ranks[node as usize] = UNSEEN);
        found
    }
}
