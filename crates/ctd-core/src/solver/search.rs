//! Breadth-first search. Threads share the rows of a wide level, and the result is that of a plain queue.

use std::ops::Range;

use rayon::prelude::*;

use crate::Node;
use crate::graph::Buckets;
use crate::support::parallel::{GRAIN, spans, within_pool};
use crate::support::simd::prefetch;

/// How far down its queue the search fetches rows ahead.
const LOOKAHEAD: usize = 16;

/// A level is cut into about this many tasks, if each still has this many nodes.
const TASKS: usize = 64;
const SHORTEST_TASK: usize = 512;

/// An edge, seen from one end.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// That end's place in the search, and the other as the graph's node.
    pub from: u32,
    pub to: Node,
    /// Its index in the graph.
    pub edge: u32,
}

/// The components of some nodes.
#[derive(Default)]
pub(super) struct Search {
    /// The nodes in the order in which they were found.
    pub nodes: Vec<Node>,
    /// The place at which each component starts, and that at which each level ends.
    pub starts: Vec<u32>,
    pub level_ends: Vec<u32>,
    /// The edges other than loops, in lists of any length.
    pub links: Vec<Vec<Link>>,
}

/// Two bits for each node, which stay in the cache: 0 until it is found, and then the [`mark`] of its level.
pub(super) struct Marks(Vec<u32>);

/// A node's neighbours lie in its own level, the next or the last, so two marks tell them apart.
fn mark(level: usize) -> u32 {
    1 + level as u32 % 2
}

impl Marks {
    pub fn new(nodes: usize) -> Self {
        Self(vec![0; nodes.div_ceil(16)])
    }

    #[inline(always)]
    fn of(&self, node: Node) -> u32 {
        self.0[node as usize / 16] >> (node % 16 * 2) & 3
    }

    /// Gives `node` this `mark` if it has none, and returns whether it had none.
    #[inline(always)]
    fn claim(&mut self, node: Node, mark: u32) -> bool {
        let is_new = self.of(node) == 0;
        self.0[node as usize / 16] |= (mark * u32::from(is_new)) << (node % 16 * 2);
        is_new
    }
}

/// What the rows of some nodes hold.
#[derive(Default)]
struct Scan {
    links: Vec<Link>,
    /// The neighbours that have not been found, as often as they were met.
    unseen: Vec<Node>,
}

impl Search {
    /// Searches from each of `starts` that `marks` do not have yet.
    pub fn new(rows: &Buckets<(Node, u32)>, starts: &[Node], marks: &mut Marks) -> Self {
        within_pool(rows.items.len() > 16 * GRAIN, || {
            let (mut search, mut narrow) = (Self::default(), Scan::default());
            for &start in starts {
                let mut level = search.nodes.len()..search.nodes.len();
                search.admit(&[start], marks);
                search.starts.extend((level.end < search.nodes.len()).then_some(level.end as u32));
                while level.end < search.nodes.len() {
                    level = level.end..search.nodes.len();
                    search.level_ends.push(level.end as u32);
                    search.expand(level.clone(), rows, marks, &mut narrow);
                }
            }
            search.links.push(narrow.links);
            search
        })
    }

    /// Finds the next level. Narrow levels add to one scan, since a path has as many levels as nodes.
    fn expand(
        &mut self,
        level: Range<usize>,
        rows: &Buckets<(Node, u32)>,
        marks: &mut Marks,
        narrow: &mut Scan,
    ) {
        if level.len() < 4 * SHORTEST_TASK {
            narrow.read(level, &self.nodes, rows, marks);
            self.admit(&narrow.unseen, marks);
            narrow.unseen.clear();
            if narrow.links.len() >= GRAIN {
                self.links.push(narrow.links.drain(..).collect());
            }
            return;
        }
        self.links.push(narrow.links.drain(..).collect());
        let read = |task| {
            let mut scan = Scan::default();
            scan.read(task, &self.nodes, rows, marks);
            scan.links.shrink_to_fit();
            scan
        };
        let size = level.len().div_ceil(TASKS.min(level.len() / SHORTEST_TASK));
        for scan in spans(level, size).map(read).collect::<Vec<_>>() {
            self.admit(&scan.unseen, marks);
            self.links.push(scan.links);
        }
    }

    /// Adds those of `found` that are new to the next level.
    fn admit(&mut self, found: &[Node], marks: &mut Marks) {
        let (mut count, mark) = (self.nodes.len(), mark(self.level_ends.len()));
        self.nodes.resize(count + found.len(), 0);
        for &node in found {
            // Without a branch, since about every other one is new.
            self.nodes[count] = node;
            count += usize::from(marks.claim(node, mark));
        }
        self.nodes.truncate(count);
    }
}

impl Scan {
    /// Lists the edges from the places `task` of one level to the next level, and within it to higher nodes.
    fn read(&mut self, task: Range<usize>, queue: &[Node], rows: &Buckets<(Node, u32)>, marks: &Marks) {
        let (mut links, mut unseen) = (self.links.len(), self.unseen.len());
        let most: usize = queue[task.clone()].iter().map(|&node| rows.range(node as usize).len()).sum();
        self.links.resize(links + most, Link::default());
        self.unseen.resize(unseen + most, 0);
        let own_mark = marks.of(queue[task.start]);
        for own in task {
            if let Some(&coming) = queue.get(own + LOOKAHEAD) {
                let row = rows.range(coming as usize);
                prefetch(&rows.items, row.start);
                prefetch(&rows.items, row.end.wrapping_sub(1));
            }
            for &(to, edge) in rows.get(queue[own] as usize) {
                let mark = marks.of(to);
                (self.links[links], self.unseen[unseen]) = (Link { from: own as u32, to, edge }, to);
                links += usize::from((mark == 0) | (mark == own_mark) & (to > queue[own]));
                unseen += usize::from(mark == 0);
            }
        }
        self.links.truncate(links);
        self.unseen.truncate(unseen);
    }
}
