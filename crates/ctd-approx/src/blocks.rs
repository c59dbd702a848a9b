//! Making coordinates a block of columns at a time, one block to a thread.

use std::ops::Range;

use ctd_core::{BLOCK, Cut, Error, Exact, Job, Node, Projector, Pseudoinverse, Result, Workload, prefetch};
use rayon::prelude::*;

use crate::Size;

type Row = [f32; BLOCK];

/// The slot of a node that is not wanted.
const UNWANTED: u32 = u32::MAX;

/// How many entries ahead to fetch scattered rows: about a trip to memory.
const AHEAD: usize = 48;

/// Some consecutive columns of a sketch.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    /// Row after row, each `stride` long and with `width` values that count.
    pub values: &'a [f32],
    pub stride: usize,
    pub width: usize,
    /// Each node's row, unless that is its own number.
    pub slots: Option<&'a [u32]>,
    /// The number of the first column, which starts a block.
    pub first: usize,
}

impl<'a> Columns<'a> {
    #[inline]
    pub fn row(&self, node: Node) -> &'a [f32] {
        let slot = self.slots.map_or(node, |slots| slots[node as usize]);
        &self.values[slot as usize * self.stride..][..self.width]
    }

    /// Starts fetching the row of `next`, and the slot of a `later` node.
    #[inline]
    pub fn prefetch(&self, next: Node, later: Node) {
        prefetch(self.slots.unwrap_or_default(), later as usize);
        let row = self.row(next);
        (0..row.len()).step_by(BLOCK).chain([row.len() - 1]).for_each(|column| prefetch(row, column));
    }

    /// Each block by itself.
    pub fn blocks(self) -> impl Iterator<Item = Self> {
        (0..self.width).step_by(BLOCK).map(move |skipped| Self {
            values: self.values.get(skipped..).unwrap_or_default(),
            width: BLOCK.min(self.width - skipped),
            first: self.first + skipped,
            ..self
        })
    }
}

/// Rows of a matrix whose product with the random potentials is the coordinates.
struct Mixing {
    starts: Vec<u32>,
    places: Vec<u32>,
    shares: Vec<f64>,
}

impl Mixing {
    fn apply(&self, potentials: &[Row], coordinates: &mut [Row]) {
        for (row, range) in coordinates.iter_mut().zip(self.starts.windows(2)) {
            let range = range[0] as usize..range[1] as usize;
            let mut sum = [0.0; BLOCK];
            for &coming in self.places.get(range.start + AHEAD..range.end + AHEAD).unwrap_or_default() {
                prefetch(potentials, coming as usize);
            }
            for (&place, share) in self.places[range.clone()].iter().zip(&self.shares[range]) {
                sum.iter_mut()
                    .zip(potentials[place as usize])
                    .for_each(|(sum, z)| *sum += share * f64::from(z));
            }
            *row = sum.map(|sum| sum as f32);
        }
    }
}

/// Which coordinates to make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// z itself.
    Plain,
    /// Pz: the mean of z over a node's neighbours.
    Smoothed,
    /// The part of z that comes from above a cut of the elimination tree.
    Above(Cut),
}

/// A source of blocks of coordinates for some nodes.
pub(crate) struct Blocks<'a> {
    exact: &'a Exact,
    cut: Option<Cut>,
    slots: Vec<u32>,
    mixing: Mixing,
    /// The places whose potentials `mixing` reads.
    read: Vec<bool>,
    workers: Vec<(Projector<'a>, Vec<Row>)>,
    /// The solves' tolerance, and the monitor.
    job: Job,
}

impl<'a> Blocks<'a> {
    /// For the nodes `wanted`, which may repeat, or for all.
    pub fn new(exact: &'a Exact, wanted: Option<&[Node]>, form: Form, size: Size, job: &Job) -> Self {
        let (graph, places) = (exact.graph(), exact.places());
        // Rows go in the solvers' order, so that the potentials of their neighbours are near one another.
        let mut nodes = vec![UNWANTED; places.len()];
        let want = |node: Node| nodes[places[node as usize] as usize] = node;
        match wanted {
            Some(wanted) => wanted.iter().copied().for_each(want),
            None => graph.nodes().for_each(want),
        }
        nodes.retain(|&node| node != UNWANTED);

        let mut slots = vec![UNWANTED; places.len()];
        let mut mixing = Mixing { starts: vec![0], places: Vec::new(), shares: Vec::new() };
        for (&node, slot) in nodes.iter().zip(0..) {
            slots[node as usize] = slot;
            if form != Form::Smoothed {
                mixing.places.push(node);
                mixing.shares.push(1.0);
            } else {
                let (adjacency, degree) = (graph.adjacency(), graph.degrees()[node as usize]);
                mixing.places.extend_from_slice(adjacency.neighbours(node));
                mixing.shares.extend(adjacency.weights(node).iter().map(|weight| weight / degree));
            }
            mixing.starts.push(mixing.places.len() as u32);
        }
        let mut read = vec![false; places.len()];
        for place in &mut mixing.places {
            *place = places[*place as usize];
            read[*place as usize] = true;
        }
        let job = Job { error: size.tolerance(), monitor: job.monitor.clone() };
        let cut = if let Form::Above(cut) = form { Some(cut) } else { None };
        Self { exact, cut, slots, mixing, read, workers: Vec::new(), job }
    }

    /// Hands `take` each block of `columns` in order. Fails at once if memory does not hold one worker
    /// beside the `kept` bytes that the caller needs.
    pub fn make(
        &mut self,
        columns: Range<usize>,
        kept: u64,
        mut take: impl FnMut(Columns<'_>),
    ) -> Result<()> {
        let blocks: Vec<usize> = (columns.start / BLOCK..columns.end.div_ceil(BLOCK)).collect();
        let workers = self.affordable(kept)?.min(rayon::current_num_threads());
        self.workers.truncate(workers);
        while self.workers.len() < workers.min(blocks.len()) {
            let rows = vec![[0.0; BLOCK]; self.mixing.starts.len() - 1];
            self.workers.push((self.exact.projector(&self.read, self.cut, &self.job)?, rows));
        }
        let seconds = self.exact.seconds(Workload::projections(blocks.len() * BLOCK));
        self.job.monitor.start("sketching", blocks.len(), seconds)?;
        for wave in blocks.chunks(workers) {
            self.workers.par_iter_mut().zip(wave).try_for_each(|((projector, rows), &block)| {
                self.mixing.apply(projector.draw(block)?, rows);
                self.job.monitor.advance(1)
            })?;
            for ((_, rows), &block) in self.workers.iter().zip(wave) {
                let (values, first) = (rows.as_flattened(), block * BLOCK);
                let width = BLOCK.min(columns.end - first);
                take(Columns { values, stride: BLOCK, width, slots: Some(&self.slots), first });
            }
        }
        Ok(())
    }

    /// How many workers fit in memory beside `kept` bytes; fails if none does.
    pub fn affordable(&self, kept: u64) -> Result<usize> {
        let (projector, spare) = self.exact.projector_memory();
        let each = projector + (self.mixing.starts.len() * size_of::<Row>()) as u64;
        // The graph's rows, and those of the wanted nodes.
        let shared = (24 * self.exact.graph().edge_count() + 12 * self.mixing.places.len()) as u64;
        match spare.saturating_sub(kept.saturating_add(shared)) / each {
            0 => Err(Error::Memory {
                what: "beside the solver, the sketch",
                needed: kept.saturating_add(shared + each),
                allowed: spare,
                remedy: match kept > each {
                    true => "a larger --error or a smaller --dim needs less",
                    false => "exact answers need less",
                },
            }),
            workers => Ok(workers.min(usize::MAX as u64) as usize),
        }
    }
}
