//! Entries of G for very many pairs:  G_uv = Σ z_u[k] z_v[k]  over their common ancestors k,  z = F⁻ᵀD^-½.
//!
//! Most pairs have only the top separators in common. Nodes of one depth in the elimination tree have no
//! descendant in common, so they share a lane: one backward substitution gives every node its *labels*
//! for eight depths, and serves all pairs. Every term is positive.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Cholesky;
use super::substitution::{LANES, Row, Substitution};
use super::symbolic::Supernode;
use crate::solver::Ends;
use crate::support::aligned::Aligned;
use crate::support::simd::prefetch;
use crate::{Estimate, Job, Result};

/// Pairs in one thread's task, and how many of them ahead their rows are fetched.
const GRAIN: usize = 1 << 12;
const AHEAD: usize = 16;

/// A pair with its sum so far.
struct Meeting {
    ends: Ends,
    /// The nodes from the root down to the end of the lowest supernode above both ends.
    shared: u32,
    /// Its place in the batch.
    place: u32,
    sum: f64,
}

/// The depths at which a supernode has work.
#[derive(Clone, Copy)]
struct Reach {
    /// Its own nodes and their ancestors: it has no labels from that depth on.
    depth: u32,
    /// The most that is shared by a pair with an end in its subtree.
    wanted: u32,
}

impl Cholesky {
    /// G_uv for each pair, in a time that hardly grows with their number.
    pub fn entries_by_labels(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let (meetings, reaches) = &mut self.meetings(pairs);
        let deepest = meetings.first().map_or(0, |meeting| meeting.shared);
        let firsts: Vec<u32> = (0..deepest).step_by(LANES).collect();
        job.monitor.start("solving", firsts.len(), self.prices.by_labels(pairs.len() as f64))?;
        let workers = self.memory.workers(firsts.len(), (self.len() * size_of::<Row>()) as u64);
        let tiles = (0..workers.count()).map(|_| Aligned::<Row>::zeroed(self.len()));
        let mut tiles: Vec<_> = tiles.collect::<Result<_>>()?;
        for wave in firsts.chunks(workers.count()) {
            tiles.par_iter_mut().zip(wave).for_each(|(tile, &first)| self.label(first, reaches, tile));
            let open = meetings.partition_point(|meeting| meeting.shared > wave[0]);
            meetings[..open].par_chunks_mut(GRAIN).for_each(|meetings| {
                for (tile, &first) in tiles.iter().zip(wave) {
                    self.simd.run(
                        #[inline(always)]
                        || add_products(meetings, tile, first),
                    );
                }
            });
            job.monitor.advance(wave.len())?;
        }
        let mut entries = vec![Estimate::UNKNOWN; pairs.len()];
        for meeting in meetings {
            entries[meeting.place as usize] = Estimate::rounded(meeting.sum, 2.0 * self.rounding());
        }
        Ok(entries)
    }

    /// The pairs, those that share most first, and the reach that they give each supernode.
    fn meetings(&self, pairs: &[Ends]) -> (Vec<Meeting>, Vec<Reach>) {
        let (supernodes, owners) = (&*self.structure.supernodes, &*self.structure.owners);
        let mut reaches = vec![Reach { depth: 0, wanted: 0 }; supernodes.len()];
        for (number, supernode) in supernodes.iter().enumerate().rev() {
            let above = reaches.get(supernode.parent as usize).map_or(0, |parent| parent.depth);
            reaches[number].depth = above + supernode.width;
        }
        let meet = |(place, &[u, v]): (usize, &Ends)| {
            // In a postorder, the first ancestor of the earlier end that is not before the later is above both.
            let (mut above, later) = (owners[u.min(v).index()], owners[u.max(v).index()]);
            while above < later {
                above = supernodes[above as usize].parent;
            }
            let shared = reaches.get(above as usize).map_or(0, |reach| reach.depth);
            Meeting { ends: [u.min(v), u.max(v)], shared, place: place as u32, sum: 0.0 }
        };
        let mut meetings: Vec<Meeting> = pairs.par_iter().enumerate().with_min_len(GRAIN).map(meet).collect();
        meetings.par_sort_unstable_by_key(|meeting| (Reverse(meeting.shared), meeting.ends[0]));
        for meeting in &meetings {
            for end in meeting.ends {
                let reach = &mut reaches[owners[end.index()] as usize];
                reach.wanted = reach.wanted.max(meeting.shared);
            }
        }
        for (number, supernode) in supernodes.iter().enumerate() {
            let wanted = reaches[number].wanted;
            if let Some(parent) = reaches.get_mut(supernode.parent as usize) {
                parent.wanted = parent.wanted.max(wanted);
            }
        }
        (meetings, reaches)
    }

    /// Writes the labels for eight depths from `first` on, wherever they are wanted.
    fn label(&self, first: u32, reaches: &[Reach], tile: &mut [Row]) {
        let (structure, panels) = (&self.structure, &*self.panels);
        self.simd.run(
            #[inline(always)]
            || {
                for (supernode, reach) in structure.supernodes.iter().zip(reaches).rev() {
                    if reach.wanted > first {
                        tile[supernode.columns()].fill(Row::zero());
                        if reach.depth > first {
                            self.seed(supernode, reach.depth, first, tile);
                            Substitution::new(structure, panels, supernode).backward(tile);
                        }
                    }
                }
            },
        );
    }

    /// Puts 1/√D in the lane of each node of `supernode` that has one of the eight depths.
    #[inline(always)]
    fn seed(&self, supernode: &Supernode, end: u32, first: u32, tile: &mut [Row]) {
        for depth in first.max(end - supernode.width)..end.min(first + LANES as u32) {
            let column = (end - 1 - depth) as usize;
            let inverse_pivot = self.panels[supernode.panel()][column * (supernode.front() + 1)];
            tile[supernode.first as usize + column].0[(depth - first) as usize] = inverse_pivot.sqrt();
        }
    }
}

/// Adds to each pair the products of its ends' labels, for the depths from `first` on that it shares.
#[inline(always)]
fn add_products(meetings: &mut [Meeting], tile: &[Row], first: u32) {
    for place in 0..meetings.partition_point(|meeting| meeting.shared > first) {
        if let Some(coming) = meetings.get(place + AHEAD) {
            coming.ends.iter().for_each(|end| prefetch(tile, end.index()));
        }
        let Meeting { ends: [u, v], shared, sum, .. } = &mut meetings[place];
        let products = (tile[u.index()] * tile[v.index()]).0;
        *sum += match products.get(..(*shared - first) as usize) {
            Some(some) => some.iter().sum::<f64>(),
            None => products.iter().sum(),
        };
    }
}
