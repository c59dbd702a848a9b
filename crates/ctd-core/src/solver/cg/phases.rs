//! The approximate factor of a whole graph. Nodes go in phases, lowest degrees first.

use rayon::prelude::*;

use super::rounds::{Block, Deal, Post};
use super::stages::Stages;
use crate::solver::columns::Eliminations;
use crate::solver::network::Edge;
use crate::solver::signs::Signs;
use crate::solver::{invert, permuted};
use crate::support::parallel::{joined, spans, tally, within_pool};
use crate::support::simd::Real;
use crate::{Error, Monitor, Result};

/// A phase eliminates one node in this many. Smaller phases track the degrees better but take longer.
const PHASE_DIVISOR: usize = 3;

/// A phase shuffles nodes only within runs of this many, so that it sweeps memory once.
const TILE: usize = 6144;

/// The degree up to which nodes leave is judged from about this many.
const SAMPLE: usize = 2048;

/// The most blocks, and the fewest edges and nodes that each must have. Neither depends on the threads.
const MOST_BLOCKS: usize = 16;
const BLOCK_EDGES: usize = 1 << 15;
const BLOCK_NODES: usize = 256;

/// A factor has about this many entries for each edge.
const USUAL_FILL: usize = 4;

/// How to factor.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    /// The most samples drawn for one neighbour.
    pub copies: u32,
    /// Whether the nodes may go in any order, or only in that of their numbers.
    pub may_reorder: bool,
    pub signs: Signs,
}

pub(super) struct Factored<T> {
    /// The nodes in the order of elimination, and their columns in it.
    pub order: Vec<u32>,
    pub columns: Eliminations<T>,
    pub stages: Stages,
}

/// What is left of the graph. Its nodes have the numbers from `gone` on.
struct Remainder<T> {
    blocks: Vec<Block<T>>,
    /// The graph's node for each number.
    names: Vec<u32>,
    gone: usize,
}

impl Recipe {
    /// Factors a connected graph whose last node is the ground, and which has the edges `plain` and all of `sampled`.
    pub fn factor<T: Real>(
        self,
        nodes: usize,
        plain: &[Edge],
        sampled: Vec<Vec<Edge>>,
        monitor: &Monitor,
    ) -> Result<Factored<T>> {
        let edges = plain.len() + sampled.iter().map(Vec::len).sum::<usize>();
        let count = self.blocks_for(nodes, edges);
        within_pool(count > 1, || {
            let block = |number: usize| {
                let share = |length: usize| length * number / count..length * (number + 1) / count;
                let mut lists = vec![&plain[share(plain.len())]];
                lists.extend(sampled[share(sampled.len())].iter().map(Vec::as_slice));
                Block::new(lists.concat(), self.copies)
            };
            let blocks = (0..count).into_par_iter().map(block).collect();
            drop(sampled);
            let mut rest = Remainder { blocks, names: (0..nodes as u32).collect(), gone: 0 };
            let mut done =
                Factored { order: Vec::new(), columns: Eliminations::new(), stages: Stages::default() };
            done.columns.parents.reserve(USUAL_FILL * edges);
            done.columns.shares.reserve(USUAL_FILL * edges);
            let mut post = Post::default();
            while rest.len() > 1 {
                monitor.check()?;
                let signs = self.signs.branch(done.order.len() as u64);
                let (places, deal) = self.next_phase(&mut rest, signs.branch(0));
                let rounds = post.eliminate(&mut rest.blocks, &places, deal, signs.branch(1));
                done.take(&rest, &rounds)?;
            }
            done.order.push(rest.names[rest.gone]);
            done.columns.push(std::iter::empty());
            done.stages.push(&[1], 0);
            done.columns.renumber(&invert(&done.order));
            Ok(done)
        })
    }

    fn blocks_for(self, nodes: usize, edges: usize) -> usize {
        let most = if self.may_reorder { MOST_BLOCKS } else { 1 };
        1 << (edges / BLOCK_EDGES).min(nodes / BLOCK_NODES).clamp(1, most).ilog2()
    }

    /// Chooses the nodes that leave next. Returns every number's new one, by which `rest` has its names already.
    fn next_phase<T: Real>(self, rest: &mut Remainder<T>, signs: Signs) -> (Vec<u32>, Deal) {
        rest.merge_blocks(self.blocks_for(rest.len(), rest.edge_count()));
        let (mut order, leaving) = match self.may_reorder {
            true => rest.lowest_degrees_first(signs),
            false => {
                ((rest.gone as u32..rest.names.len() as u32).collect(), (rest.len() / PHASE_DIVISOR).max(1))
            }
        };
        rest.merge_blocks(1 << leaving.ilog2());
        let seats = leaving / rest.blocks.len();
        let deal = Deal { leaving: (seats * rest.blocks.len()) as u32, power: rest.blocks.len().ilog2() };
        // Each block gets a run of neighbouring nodes.
        for (block, run) in order[..deal.leaving as usize].to_vec().chunks(seats).enumerate() {
            run.iter().enumerate().for_each(|(seat, &node)| order[deal.node(block, seat) as usize] = node);
        }
        let mut places = vec![0; rest.names.len()];
        order.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        (rest.names, rest.gone) = (permuted(&rest.names, &order), deal.leaving as usize);
        (places, deal)
    }
}

impl<T: Real> Remainder<T> {
    fn len(&self) -> usize {
        self.names.len() - self.gone
    }

    fn edge_count(&self) -> usize {
        self.blocks.iter().map(|block| block.edges.len()).sum()
    }

    /// Leaves at most `count` blocks.
    fn merge_blocks(&mut self, count: usize) {
        for (number, block) in self.blocks.split_off(count.min(self.blocks.len())).into_iter().enumerate() {
            self.blocks[number % count].edges.extend(block.edges);
        }
    }

    /// An order that starts with the nodes of lowest degree and keeps the rest as they are, and how many those are.
    fn lowest_degrees_first(&self, signs: Signs) -> (Vec<u32>, usize) {
        let degrees =
            tally(self.names.len(), [self.blocks.len(), self.edge_count()], |blocks, degrees: &mut [u32]| {
                for edge in self.blocks[blocks].iter().flat_map(|block| &block.edges) {
                    edge.ends.iter().for_each(|&end| degrees[end as usize] += 1);
                }
            });
        let key = |node: usize| u64::from(degrees[node]) << 32 | signs.bits(node as u64) >> 32;
        let ground = self.names.len() - 1;
        let mut sample: Vec<u64> = (self.gone..ground).step_by(1 + self.len() / SAMPLE).map(key).collect();
        let rank = (sample.len() - 1) / PHASE_DIVISOR;
        let cut = *sample.select_nth_unstable(rank).1;
        let split = |tile: std::ops::Range<usize>| {
            let (mut first, mut rest) = (Vec::with_capacity(tile.len()), Vec::with_capacity(tile.len()));
            for node in tile.clone() {
                match key(node) {
                    // The key's last bits make way for the node, since plain numbers sort fastest.
                    key if key <= cut => first.push(key >> 16 << 16 | (node - tile.start) as u64),
                    _ => rest.push(node as u32),
                }
            }
            first.sort_unstable();
            (Vec::from_iter(first.into_iter().map(|key| (tile.start + usize::from(key as u16)) as u32)), rest)
        };
        let (mut lists, rest): (Vec<_>, Vec<_>) = spans(self.gone..ground, TILE).map(split).unzip();
        let leaving = lists.iter().map(Vec::len).sum();
        lists.extend(rest.into_iter().chain([vec![ground as u32]]));
        (joined(&lists, |&node| node), leaving)
    }
}

impl<T: Real> Factored<T> {
    /// Appends the columns that the blocks of `rest` have made in these `rounds`.
    fn take(&mut self, rest: &Remainder<T>, rounds: &[Vec<u32>]) -> Result<()> {
        let added: usize = rest.blocks.iter().map(|block| block.columns.parents.len()).sum();
        let (count, limit) = ((self.columns.parents.len() + added) as u64, u32::MAX.into());
        if count > limit {
            return Err(Error::TooMany { what: "entries in the preconditioner", count, limit });
        }
        let (mut picks, mut starts) = (Vec::with_capacity(rest.gone), &vec![0; rest.blocks.len()]);
        for ends in rounds {
            let (mut lengths, mut entries) = (Vec::new(), 0);
            for (number, block) in rest.blocks.iter().enumerate() {
                let (start, end) = (starts[number], ends[number]);
                picks.extend((start..end).map(|column| (number as u32, column)));
                lengths.push(end - start);
                entries += block.columns.starts[end as usize] - block.columns.starts[start as usize];
            }
            self.stages.push(&lengths, entries);
            starts = ends;
        }
        let locate = |&(block, column): &(u32, u32)| (&rest.blocks[block as usize], column as usize);
        let name = |node: u32| rest.names[node as usize];
        self.order.extend(picks.iter().map(locate).map(|(block, column)| name(block.eliminated[column])));
        self.columns.append(&picks, |pick| (&locate(pick).0.columns, pick.1 as usize), name);
        Ok(())
    }
}
