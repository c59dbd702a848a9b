//! Columns of G by substitution, a tile of eight to a thread.
//!
//! A sparse current passes only its ancestors on the way up, and a potential needs only its own on the way down.

use super::Cholesky;
use super::elimination_tree::ROOT;
use super::panel::add_scaled;
use super::substitution::{LANES, Row, Substitution};
use super::symbolic::Supernode;
use crate::solver::Ends;
use crate::solver::Position;
use crate::solver::tiles::{DenseColumns, Inspection, Tiled, UnitColumns};
use crate::support::aligned::Aligned;
use crate::support::parallel::map_with;
use crate::{Estimate, Job, Result, Workload};

/// Rows of the root's inverse are summed this many entries at a time, so that the sums stay in the cache.
const STRETCH: usize = 2048;

impl Cholesky {
    pub fn entries(&self, pairs: &[Ends], job: &Job) -> Result<Vec<Estimate>> {
        let (units, inverse) = (UnitColumns::new(pairs), self.inverse.get().map(|inverse| &**inverse));
        let unseen = || vec![false; self.structure.supernodes.len()];
        self.by_tiles(
            units.len(),
            units.len() as f64 * self.prices.column,
            job,
            unseen,
            |seen, tile, columns| {
                let pairs = || columns.iter().flat_map(|&column| units.pairs(column));
                let up = self.ancestors(pairs().map(|pair| pair[0]), seen);
                let down = self.ancestors(pairs().flatten().copied(), seen);
                down.iter().for_each(|supernode| tile[supernode.columns()].fill(Row::zero()));
                units.place(columns, bytemuck::cast_slice_mut(tile), LANES);
                self.substitute(up.into_iter(), down.into_iter(), inverse, tile);
                units.store(columns, bytemuck::cast_slice(tile), LANES);
            },
        )?;
        Ok(units.finish(|_, node, value| self.potential_error(node, value, 0.0)))
    }

    pub fn inspect(&self, units: &Inspection<'_>, job: &Job) -> Result<()> {
        let (count, supernodes) = (units.sources.len(), &*self.structure.supernodes);
        let entries = count as f64 * units.targets.map_or(0, <[_]>::len) as f64;
        let work = Workload { rankings: count as f64, entries, ..Workload::default() };
        let inverse = match self.inverse.get().is_some() || work.takes_table(self.prices()) {
            true => Some(self.inverse(job)?),
            false => None,
        };
        let unseen = || vec![false; supernodes.len()];
        let read = match units.targets {
            Some(targets) => self.ancestors(targets.iter().copied(), &mut unseen()),
            None => supernodes.iter().collect(),
        };
        self.by_tiles(count, work.price(self.prices(), self.len()), job, unseen, |seen, tile, columns| {
            let sources = columns.iter().flat_map(|&column| &units.sources[column]);
            let up = self.ancestors(sources.map(|&(position, _)| position), seen);
            // What lies above a source alone comes last on the way down.
            let is_unread =
                |own: &&Supernode| read.binary_search_by_key(&own.first, |other| other.first).is_err();
            let unread: Vec<&Supernode> = up.iter().copied().filter(is_unread).collect();
            let down = unread.iter().chain(&read).copied();
            down.clone().for_each(|supernode| tile[supernode.columns()].fill(Row::zero()));
            units.place(columns, bytemuck::cast_slice_mut(tile), LANES);
            self.substitute(up.into_iter(), down, inverse, tile);
            units.store(columns, bytemuck::cast_slice(tile), LANES);
        })
    }

    pub fn solve(
        &self,
        currents: &[f64],
        potentials: &mut [f64],
        width: usize,
        job: &Job,
    ) -> Result<Vec<f64>> {
        let (block, all) = (DenseColumns::new(currents, potentials, width), self.structure.supernodes.iter());
        self.by_tiles(
            width,
            width as f64 * self.prices.solve,
            job,
            || (),
            |(), tile, columns| {
                block.load(columns, bytemuck::cast_slice_mut(tile), LANES);
                self.substitute(all.clone(), all.clone(), None, tile);
                block.store(columns, bytemuck::cast_slice(tile), LANES);
            },
        )?;
        Ok(vec![0.0; width])
    }

    pub fn solve_tile(&self, tile: &mut [Row], job: &Job) -> Result<f64> {
        self.substitute(self.structure.supernodes.iter(), self.structure.supernodes.iter(), None, tile);
        job.monitor.check().map(|()| 0.0)
    }

    /// The same for a tile whose only currents are at `sources`.
    pub fn solve_sparse(&self, sources: impl Iterator<Item = Position>, tile: &mut [Row]) {
        let up = self.ancestors(sources, &mut vec![false; self.structure.supernodes.len()]);
        self.substitute(up.into_iter(), self.structure.supernodes.iter(), None, tile);
    }

    /// Runs `work(workspace, tile, columns)` on columns `0..count`, eight at a time.
    fn by_tiles<W>(
        &self,
        count: usize,
        seconds: f64,
        job: &Job,
        workspace: impl Fn() -> W + Sync,
        work: impl Fn(&mut W, &mut [Row], &[usize]) + Sync,
    ) -> Result<()> {
        job.monitor.start("solving", count, seconds)?;
        let columns: Vec<usize> = (0..count).collect();
        let blocks: Vec<_> = columns.chunks(LANES).collect();
        let workers = &self.memory.workers(blocks.len(), (self.len() * size_of::<Row>()) as u64);
        let prepare = || Ok((workspace(), Aligned::zeroed(self.len())?));
        map_with(blocks.len(), workers, prepare, |(own, tile), block| {
            work(own, tile, blocks[block]);
            job.monitor.advance(blocks[block].len())
        })?;
        Ok(())
    }

    /// Substitutes forward through the supernodes `up`, then backward through `down`. A root is done with at
    /// once, from the table's `inverse` if that is quicker.
    fn substitute<'a>(
        &self,
        up: impl Iterator<Item = &'a Supernode>,
        down: impl DoubleEndedIterator<Item = &'a Supernode>,
        inverse: Option<&[f64]>,
        tile: &mut [Row],
    ) {
        let (structure, panels) = (&self.structure, &*self.panels);
        self.simd.run(
            #[inline(always)]
            || {
                let mut unfinished = Vec::new();
                for supernode in up {
                    if supernode.parent == ROOT {
                        if let Some(all) = inverse
                            && sum_rows(&all[supernode.panel()], &mut tile[supernode.columns()])
                        {
                            continue;
                        }
                        unfinished.push(supernode);
                    }
                    Substitution::new(structure, panels, supernode).forward(tile);
                }
                for supernode in unfinished.into_iter().chain(down.rev().filter(|own| own.parent != ROOT)) {
                    Substitution::new(structure, panels, supernode).backward(tile);
                }
            },
        );
    }
}

/// x ← Gx on a root, from its `inverse`, unless x has so many currents that substitution reads less.
#[inline(always)]
fn sum_rows(inverse: &[f64], x: &mut [Row]) -> bool {
    let (width, mut currents) = (x.len(), Vec::new());
    for (node, row) in x.iter().enumerate().filter(|(_, row)| row.0 != [0.0; LANES]) {
        currents.extend((0..LANES).filter(|&lane| row.0[lane] != 0.0).map(|lane| (node, lane, row.0[lane])));
    }
    if currents.len() > width / 2 {
        return false;
    }
    let mut sums = [(); LANES].map(|()| vec![0.0; STRETCH.min(width)]);
    for (number, stretch) in x.chunks_mut(STRETCH).enumerate() {
        for &(node, lane, current) in &currents {
            add_scaled(
                &mut sums[lane],
                &inverse[node * width + number * STRETCH..][..stretch.len()],
                current,
            );
        }
        for (node, row) in stretch.iter_mut().enumerate() {
            *row = Row::from_fn(|lane| std::mem::take(&mut sums[lane][node]));
        }
    }
    true
}
