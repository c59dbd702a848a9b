//! Nested dissection: both sides of a cut are ordered, each by itself and in parallel, and the cut comes last.
//!
//! A breadth-first level of a lattice is as short a cut as there is, and costs next to nothing (George and
//! Liu). The ragged levels of other meshes will not do, and their cuts must be searched for.

use super::minimum_degree::minimum_degree;
use super::separator::{Side, separate};
use crate::Result;
use crate::graph::Buckets;
use crate::solver::network::{Edge, edge_counts, neighbours};

/// Pieces of up to this many nodes are left to minimum degree: of a lattice, and of any mesh.
const LEAF: usize = 8192;
const MESH_LEAF: usize = 600;

/// In a lattice, this share of the nodes has one degree, of at most this. The rest lie on borders and around holes.
const INNER_SHARE: f64 = 0.85;
const MOST_DEGREE: usize = 255;

/// A cut must leave this share of the nodes on its smaller side, and may take at most this share itself.
const LEAST_SIDE: f64 = 0.1;
const WIDEST_CUT: f64 = 0.1;

/// The same for a cut that was searched for: small pieces of a solid are mostly surface.
const WIDEST_MESH_CUT: f64 = 0.25;

const OUTSIDE: u32 = u32::MAX;

/// Some of a graph's nodes, numbered from 0, and the edges among them.
struct Piece {
    names: Vec<u32>,
    rows: Buckets<u32>,
}

/// The nodes of a piece before, in and after a useful cut, if there is one.
type Cutter = fn(&Piece) -> Option<[Vec<u32>; 3]>;

/// An order of the nodes, or `None` unless they form a large lattice.
///
/// Hubs, such as a ground that many nodes are tied to or a patch that has been merged, go last.
pub(super) fn of_lattice(nodes: usize, edges: &[Edge]) -> Option<Result<Vec<u32>>> {
    let degrees = edge_counts(nodes, edges);
    let mut counts = [0; MOST_DEGREE + 1];
    degrees
        .iter()
        .filter(|&&degree| degree as usize <= MOST_DEGREE)
        .for_each(|&degree| counts[degree as usize] += 1);
    let usual = counts.iter().position(|&inner| inner as f64 >= INNER_SHARE * nodes as f64)?;
    let (plain, hubs): (Vec<u32>, Vec<u32>) =
        (0..nodes as u32).partition(|&node| degrees[node as usize] as usize <= usual);
    (nodes > LEAF && hubs.len().pow(2) <= nodes).then(|| {
        let mut piece = Piece::whole(nodes, edges);
        if !hubs.is_empty() {
            piece = piece.select(&plain);
        }
        Ok([piece.order(Piece::level_cut)?, hubs].concat())
    })
}

/// An order of the nodes by cuts that are searched for.
pub(super) fn of_mesh(nodes: usize, edges: &[Edge]) -> Result<Vec<u32>> {
    Piece::whole(nodes, edges).order(Piece::searched_cut)
}

impl Piece {
    fn whole(nodes: usize, edges: &[Edge]) -> Self {
        Self { names: (0..nodes as u32).collect(), rows: neighbours(nodes, edges) }
    }

    fn len(&self) -> usize {
        self.names.len()
    }

    /// Both sides of a cut, each in its own order, and then the cut.
    fn order(self, cutter: Cutter) -> Result<Vec<u32>> {
        let Some([near, cut, far]) = cutter(&self) else {
            let earlier = |node| self.rows.get(node as usize).iter().filter(move |&&other| other < node);
            let upper = Buckets::new(self.len(), || {
                (0..self.len() as u32).flat_map(|node| earlier(node).map(move |&other| (node, other)))
            });
            return Ok(minimum_degree(&upper)?.iter().map(|&node| self.names[node as usize]).collect());
        };
        let (near, far) = rayon::join(|| self.select(&near), || self.select(&far));
        let cut = cut.iter().map(|&node| self.names[node as usize]).collect();
        drop(self);
        let (near, far) = rayon::join(|| near.order(cutter), || far.order(cutter));
        Ok([near?, far?, cut].concat())
    }

    fn searched_cut(&self) -> Option<[Vec<u32>; 3]> {
        let sides = (self.len() > MESH_LEAF).then(|| separate(&self.rows))?;
        let on = |side| Vec::from_iter((0..self.len() as u32).filter(|&node| sides[node as usize] == side));
        let [near, cut, far] = [Side::Near, Side::Cut, Side::Far].map(on);
        let share = |count: usize| count as f64 / self.len() as f64;
        let is_useful = share(near.len().min(far.len())) >= LEAST_SIDE && share(cut.len()) <= WIDEST_MESH_CUT;
        is_useful.then_some([near, cut, far])
    }

    /// The narrowest level near the middle.
    fn level_cut(&self) -> Option<[Vec<u32>; 3]> {
        if self.len() <= LEAF {
            return None;
        }
        // Pieces are numbered breadth-first, so the last node lies at a far end.
        let (mut queue, mut levels) = (Vec::with_capacity(self.len()), Vec::new());
        let (mut is_seen, mut seeds) = (vec![false; self.len()], (0..self.len() as u32).rev());
        let mut head = 0;
        while head < self.len() {
            levels.push(head..queue.len());
            // An empty level stands between two components.
            let seed = if head == queue.len() { seeds.find(|&seed| !is_seen[seed as usize]) } else { None };
            seed.iter().for_each(|&seed| is_seen[seed as usize] = true);
            for place in std::mem::replace(&mut head, queue.len())..queue.len() {
                let row = self.rows.get(queue[place] as usize).iter();
                queue.extend(row.filter(|&&other| !std::mem::replace(&mut is_seen[other as usize], true)));
            }
            queue.extend(seed);
        }
        let share = |count: usize| count as f64 / self.len() as f64;
        let cost = |level: &std::ops::Range<usize>| {
            let balance = share(level.start) * share(self.len() - level.end);
            (1 + level.len()) as f64 / (balance * balance)
        };
        let is_useful = |level: &std::ops::Range<usize>| {
            share(level.start.min(self.len() - level.end)) >= LEAST_SIDE && share(level.len()) <= WIDEST_CUT
        };
        let cut = levels.into_iter().filter(is_useful).min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        Some([0..cut.start, cut.clone(), cut.end..self.len()].map(|places| queue[places].to_vec()))
    }

    fn select(&self, nodes: &[u32]) -> Self {
        let mut numbers = vec![OUTSIDE; self.len()];
        nodes.iter().zip(0..).for_each(|(&node, number)| numbers[node as usize] = number);
        let mut rows = Buckets { starts: vec![0], items: Vec::with_capacity(self.rows.items.len() / 2) };
        for &node in nodes {
            let row = self.rows.get(node as usize).iter().map(|&other| numbers[other as usize]);
            rows.items.extend(row.filter(|&number| number != OUTSIDE));
            rows.starts.push(rows.items.len() as u32);
        }
        Self { names: nodes.iter().map(|&node| self.names[node as usize]).collect(), rows }
    }
}
