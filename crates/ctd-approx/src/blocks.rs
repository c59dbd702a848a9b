//! Making coordinates a block of columns at a time, one block to a thread.

use std::ops::Range;

use ctd_core::memory::Reserved;
use ctd_core::{
    Audit, BLOCK, Cut, Exact, Graph, Job, Monitor, Node, Projector, Pseudoinverse, Result, Workload,
    parts_mut, prefetch,
};
use ctd_core::{message, setting};
use rayon::prelude::*;

use crate::columns::Columns;
use crate::queries::Queries;
use crate::{GRAIN, probes};

type Row = [f32; BLOCK];

/// The slot of a node that is not wanted.
const UNWANTED: u32 = u32::MAX;

/// How many entries ahead to fetch scattered rows: about a trip to memory.
const AHEAD: usize = 48;

/// The bytes of the graph's rows for each edge, and of a [`Mixing`] for each entry.
const EDGE_BYTES: usize = 24;
const ENTRY_BYTES: usize = 12;

/// Rows of a matrix whose product with the random potentials is the coordinates.
struct Mixing {
    starts: Vec<u32>,
    places: Vec<u32>,
    shares: Vec<f64>,
}

impl Mixing {
    /// Rows that pick the potential of each of `nodes`.
    fn of_nodes(nodes: &[Node], places: &[u32]) -> Self {
        let places = nodes.iter().map(|&node| places[node as usize]).collect();
        Self { starts: (0..=nodes.len() as u32).collect(), places, shares: vec![1.0; nodes.len()] }
    }

    /// Rows that take the mean over the neighbours of each of `nodes`.
    fn of_neighbours(graph: &Graph, nodes: &[Node], places: &[u32]) -> Self {
        let adjacency = graph.adjacency();
        let mut starts = vec![0];
        nodes
            .iter()
            .for_each(|&node| starts.push(starts[starts.len() - 1] + adjacency.range(node).len() as u32));
        let entries = starts[nodes.len()] as usize;
        let mut mixing = Self { starts, places: vec![0; entries], shares: vec![0.0; entries] };
        let length =
            |first: usize| (mixing.starts[nodes.len().min(first + GRAIN)] - mixing.starts[first]) as usize;
        let lengths = || (0..nodes.len()).step_by(GRAIN).map(length);
        let tasks = (
            nodes.par_chunks(GRAIN),
            parts_mut(&mut mixing.places, lengths()),
            parts_mut(&mut mixing.shares, lengths()),
        );
        tasks.into_par_iter().for_each(|(nodes, own_places, shares)| {
            let mut entries = own_places.iter_mut().zip(shares);
            for &node in nodes {
                for ((neighbour, weight), (place, share)) in adjacency.row(node).zip(&mut entries) {
                    (*place, *share) = (places[neighbour as usize], weight / graph.degrees()[node as usize]);
                }
            }
        });
        mixing
    }

    fn row(&self, slot: usize) -> impl Iterator<Item = (u32, f64)> {
        let range = self.starts[slot] as usize..self.starts[slot + 1] as usize;
        self.places[range.clone()].iter().copied().zip(self.shares[range].iter().copied())
    }

    fn apply(&self, potentials: &[Row], coordinates: &mut [Row]) {
        let rows = coordinates.par_iter_mut().zip(self.starts.par_windows(2));
        rows.with_min_len(GRAIN).for_each(|(row, range)| {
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
        });
    }
}

/// Which coordinates to make.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Coordinates {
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
    audit: Option<Audit>,
    monitor: Monitor,
}

impl<'a> Blocks<'a> {
    /// For the nodes `wanted`, which may repeat, or for all. Rough solves are checked on `audited`.
    pub fn new(
        exact: &'a Exact,
        wanted: Option<&[Node]>,
        form: Coordinates,
        audited: &[&Queries<'_>],
        job: &Job,
    ) -> Result<Self> {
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
        nodes.iter().zip(0..).for_each(|(&node, slot)| slots[node as usize] = slot);
        let mixing = match form {
            Coordinates::Smoothed => Mixing::of_neighbours(graph, &nodes, &places),
            Coordinates::Plain | Coordinates::Above(_) => Mixing::of_nodes(&nodes, &places),
        };
        let mut read = vec![false; places.len()];
        mixing.places.iter().for_each(|&place| read[place as usize] = true);
        let cut = if let Coordinates::Above(cut) = form { Some(cut) } else { None };
        let monitor = job.monitor.clone();
        let mut blocks = Self { exact, cut, slots, mixing, read, workers: Vec::new(), audit: None, monitor };
        if exact.is_rough() {
            blocks.audit = Some(blocks.solve_probes(audited)?);
        }
        Ok(blocks)
    }

    /// Solves for probes that stand for `audited`, weighed by a block that is only guessed.
    fn solve_probes(&mut self, audited: &[&Queries<'_>]) -> Result<Audit> {
        let _reserved = self.reserve(0)?;
        self.hire(1)?;
        let (projector, rows) = &mut self.workers[0];
        self.mixing.apply(projector.draw(0, None)?.0, rows);
        let guess = Self::columns(rows, &self.slots, 0..BLOCK, 0.0);
        let at_nodes = probes::currents(audited, guess, self.exact.unit());
        // cᵀ(Pz) = (Pᵀc)ᵀz
        let at_places = at_nodes.into_iter().flat_map(|(node, current)| {
            let row = self.mixing.row(self.slots[node as usize] as usize);
            row.map(move |(place, share)| (place, current.map(|amount| amount * share)))
        });
        self.exact.audit(at_places, &self.monitor)
    }

    fn hire(&mut self, workers: usize) -> Result<()> {
        while self.workers.len() < workers {
            let rows = vec![[0.0; BLOCK]; self.mixing.starts.len() - 1];
            self.workers.push((self.exact.projector(&self.read, self.cut, &self.monitor)?, rows));
        }
        Ok(())
    }

    fn columns<'c>(rows: &'c [Row], slots: &'c [u32], columns: Range<usize>, bias: f64) -> Columns<'c> {
        let (first, width) = (columns.start, columns.len().min(BLOCK));
        Columns { values: rows.as_flattened(), stride: BLOCK, width, slots: Some(slots), first, bias }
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
        let _reserved = self.reserve(kept)?;
        let workers = self.exact.budget().workers(blocks.len(), self.worker_bytes());
        self.workers.truncate(workers.count());
        self.hire(workers.count())?;
        let seconds = self.exact.seconds(Workload::projections(blocks.len() * BLOCK));
        self.monitor.start("sketching", blocks.len(), seconds)?;
        for wave in blocks.chunks(workers.count()) {
            let draw = |((projector, rows), &block): (&mut (Projector<'_>, Vec<Row>), &usize)| {
                let (potentials, error) = projector.draw(block, self.audit.as_ref())?;
                self.mixing.apply(potentials, rows);
                self.monitor.advance(1).map(|()| error)
            };
            let errors: Vec<f64> = self.workers.par_iter_mut().zip(wave).map(draw).collect::<Result<_>>()?;
            for (((_, rows), &block), error) in self.workers.iter().zip(wave).zip(errors) {
                // A square is off by twice the share that its root is.
                take(Self::columns(rows, &self.slots, block * BLOCK..columns.end, 2.0 * error));
            }
        }
        Ok(())
    }

    fn worker_bytes(&self) -> u64 {
        self.exact.projector_memory() + (self.mixing.starts.len() * size_of::<Row>()) as u64
    }

    /// Reserves for one worker, what all share, and `kept` bytes of the caller's.
    pub fn reserve(&self, kept: u64) -> Result<Reserved> {
        let shared = EDGE_BYTES * self.exact.graph().edge_count() + ENTRY_BYTES * self.mixing.places.len();
        let remedy = match kept > self.worker_bytes() {
            true => message!("a larger {} or a smaller {} needs less", setting::ERROR, setting::DIM),
            false => "exact answers need less".into(),
        };
        let bytes = kept.saturating_add(shared as u64 + self.worker_bytes());
        self.exact.budget().reserve("with the solver, the sketch", bytes, remedy)
    }
}
