//! Eliminating the first nodes of a graph, in blocks that threads take in rounds.
//!
//! An edge is stored at the end that goes first, and the other end *waits* for it. In a round, each block reads its mail
//! and eliminates those of its nodes that wait for nothing. New edges, and changes to the waits, are mailed to the block
//! that they concern. So each node meets the edges that it would meet if all went one by one.

use rayon::prelude::*;

use super::sampling::{Neighbour, Sampler};
use crate::solver::columns::Eliminations;
use crate::solver::network::Edge;
use crate::solver::signs::Signs;
use crate::support::simd::Real;

/// Edges that are sorted together into those that stay and those that go.
const BATCH: usize = 256;

/// The nodes that leave, `0..leaving`. They are dealt to the blocks in turn, so that all blocks advance together.
#[derive(Clone, Copy)]
pub(super) struct Deal {
    pub leaving: u32,
    /// There are 2 to this power blocks.
    pub power: u32,
}

impl Deal {
    pub fn blocks(self) -> usize {
        1 << self.power
    }

    /// The block of `node`, or the number of blocks if it stays.
    #[inline(always)]
    fn block(self, node: u32) -> usize {
        std::hint::select_unpredictable(
            node < self.leaving,
            node as usize & (self.blocks() - 1),
            self.blocks(),
        )
    }

    #[inline(always)]
    fn seat(self, node: u32) -> usize {
        (node >> self.power) as usize
    }

    pub fn node(self, block: usize, seat: usize) -> u32 {
        (seat << self.power | block) as u32
    }
}

/// What one block has for another.
#[derive(Default)]
struct Letter {
    /// With the end that goes first, first.
    edges: Vec<Edge>,
    /// Nodes, each with the change in the number of edges that it waits for.
    waits: Vec<(u32, i32)>,
}

/// A letter for each block, and then one with what concerns only nodes that stay.
#[derive(Default)]
struct Mail(Vec<Letter>);

impl Mail {
    fn clear(&mut self, deal: Deal) {
        self.0.resize_with(deal.blocks() + 1, Letter::default);
        self.0.iter_mut().for_each(|letter| (_, _) = (letter.edges.clear(), letter.waits.clear()));
    }

    #[inline(always)]
    fn send(&mut self, Edge { ends: [a, b], weight }: Edge, deal: Deal) {
        let ends = [a.min(b), a.max(b)];
        self.0[deal.block(ends[0])].edges.push(Edge { ends, weight });
        self.0[deal.block(ends[1])].waits.push((ends[1], 1));
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Spoke {
    to: u32,
    weight: f64,
}

/// One node of a block: its stretch of the spokes, and the edges that it waits for.
#[derive(Clone, Copy, Default)]
struct Seat {
    start: usize,
    length: u32,
    room: u32,
    waits: i32,
}

/// The edges of a block's nodes.
#[derive(Default)]
struct Rows {
    seats: Vec<Seat>,
    spokes: Vec<Spoke>,
}

impl Rows {
    /// Makes room for the edges in `letters`, and for two in place of each that a node waits for.
    fn lay_out<'a>(&mut self, letters: impl Iterator<Item = &'a Letter>, deal: Deal) {
        self.seats.clear();
        self.seats.resize(deal.seat(deal.leaving), Seat::default());
        for letter in letters {
            letter.edges.iter().for_each(|edge| self.seats[deal.seat(edge.ends[0])].room += 1);
            letter.waits.iter().for_each(|&(node, _)| self.seats[deal.seat(node)].room += 2);
        }
        let mut end = 0;
        for seat in &mut self.seats {
            (seat.start, end) = (end, end + seat.room as usize);
        }
        self.spokes.resize(end, Spoke::default());
    }

    #[inline(always)]
    fn read(&mut self, letter: &Letter, deal: Deal) {
        for &Edge { ends: [from, to], weight } in &letter.edges {
            let seat = &mut self.seats[deal.seat(from)];
            if seat.length == seat.room {
                let old = std::mem::replace(&mut seat.start, self.spokes.len());
                seat.room = 2 * seat.length + 1;
                self.spokes.extend_from_within(old..old + seat.length as usize);
                self.spokes.resize(seat.start + seat.room as usize, Spoke::default());
            }
            self.spokes[seat.start + seat.length as usize] = Spoke { to, weight };
            seat.length += 1;
        }
        letter.waits.iter().for_each(|&(node, change)| self.seats[deal.seat(node)].waits += change);
    }
}

/// Some of the nodes that leave, and some of the edges that stay.
pub(super) struct Block<T> {
    pub edges: Vec<Edge>,
    /// The nodes that it has eliminated, in order, and their columns.
    pub eliminated: Vec<u32>,
    pub columns: Eliminations<T>,
    /// The nodes that it has not.
    pending: Vec<u32>,
    rows: Rows,
    sampler: Sampler,
}

impl<T: Real> Block<T> {
    pub fn new(edges: Vec<Edge>, copies: u32) -> Self {
        let (rows, sampler) = (Rows::default(), Sampler::new(copies));
        Self {
            edges,
            eliminated: Vec::new(),
            columns: Eliminations::new(),
            pending: Vec::new(),
            rows,
            sampler,
        }
    }

    /// Gives the ends of its edges their `places`, and mails the edges that do not stay.
    fn post(&mut self, places: &[u32], deal: Deal, mail: &mut Mail) {
        mail.clear(deal);
        let (mut staying, mut batch) = (0, [Edge::default(); BATCH]);
        for first in (0..self.edges.len()).step_by(BATCH) {
            let mut going = 0;
            for place in first..self.edges.len().min(first + BATCH) {
                let Edge { ends: [a, b], weight } = self.edges[place];
                let ends = [places[a as usize], places[b as usize]];
                let stays = ends[0].min(ends[1]) >= deal.leaving;
                (self.edges[staying], batch[going]) = (Edge { ends, weight }, Edge { ends, weight });
                (staying, going) = (staying + usize::from(stays), going + usize::from(!stays));
            }
            batch[..going].iter().for_each(|&edge| mail.send(edge, deal));
            mail.0[deal.blocks()].waits.clear();
        }
        self.edges.truncate(staying);
    }

    /// One round of block number `own`.
    fn advance(&mut self, own: usize, deal: Deal, signs: Signs, received: &[Mail], sent: &mut Mail) {
        let Self { edges, eliminated, columns, pending, rows, sampler } = self;
        received.iter().for_each(|mail| rows.read(&mail.0[own], deal));
        sent.clear(deal);
        std::mem::swap(edges, &mut sent.0[deal.blocks()].edges);
        pending.retain(|&node| {
            let Seat { start, length, waits: 0, .. } = rows.seats[deal.seat(node)] else { return true };
            let spokes = rows.spokes[start..][..length as usize].iter();
            let spokes = spokes.map(|&Spoke { to, weight }| Neighbour { node: to, edges: 1, weight });
            sampler.eliminate(spokes, signs.bits(node.into()), columns);
            eliminated.push(node);
            sampler.tree.iter().for_each(|&edge| sent.send(edge, deal));
            for neighbour in &sampler.star {
                sent.0[deal.block(neighbour.node)].waits.push((neighbour.node, -(neighbour.edges as i32)));
            }
            // Its own nodes need not wait for the next round.
            rows.read(&sent.0[own], deal);
            sent.0[own].edges.clear();
            sent.0[own].waits.clear();
            sent.0[deal.blocks()].waits.clear();
            false
        });
        std::mem::swap(edges, &mut sent.0[deal.blocks()].edges);
    }
}

/// The mail of two rounds, whose memory serves again and again.
#[derive(Default)]
pub(super) struct Post {
    received: Vec<Mail>,
    sent: Vec<Mail>,
}

impl Post {
    /// Gives each node its new number from `places`, and eliminates those that leave. Returns, for each round, how many
    /// columns each block had by its end.
    pub fn eliminate<T: Real>(
        &mut self,
        blocks: &mut [Block<T>],
        places: &[u32],
        deal: Deal,
        signs: Signs,
    ) -> Vec<Vec<u32>> {
        let Self { received, sent } = self;
        [&mut *received, sent].into_iter().for_each(|mail| mail.resize_with(blocks.len(), Mail::default));
        blocks.par_iter_mut().zip(&mut *received).for_each(|(block, mail)| block.post(places, deal, mail));
        let mut rounds = Vec::new();
        while rounds.is_empty() || blocks.iter().any(|block| !block.pending.is_empty()) {
            blocks.par_iter_mut().zip(&mut *sent).enumerate().for_each(|(own, (block, sent))| {
                if rounds.is_empty() {
                    block.rows.lay_out(received.iter().map(|mail| &mail.0[own]), deal);
                    block.pending.extend((0..deal.seat(deal.leaving)).map(|seat| deal.node(own, seat)));
                    block.eliminated.clear();
                    block.columns.clear();
                }
                block.advance(own, deal, signs, received, sent);
            });
            std::mem::swap(received, sent);
            rounds.push(blocks.iter().map(|block| block.eliminated.len() as u32).collect());
        }
        rounds
    }
}
