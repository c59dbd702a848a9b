//! From currents by row to tiles of potentials, on either solver and within the memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::tile::{Errors, LANES, Row, Tile, absolute, greater};
use super::wiring::Wiring;
use crate::solver::cg::ConjugateGradients;
use crate::solver::cholesky::Cholesky;
use crate::solver::{Inspection, Position};
use crate::support::memory::{Budget, MORE_MEMORY, Reserved};
use crate::support::parallel::map_with;
use crate::{InstructionSet, Job, Result, Settings};

/// No solver is asked for a relative error under this.
const BEST_AIM: f64 = 1e-12;

/// The currents of one column, by row.
pub(super) type Load = Vec<(usize, f64)>;

/// How many columns the largest solver iterates on at once.
#[derive(Clone, Copy)]
enum Pace {
    /// As many as it likes.
    Free,
    /// A tile.
    Tile,
    /// One on each thread, within these bytes.
    Column(u64),
}

/// The solvers of a wiring, with memory for some tiles.
pub(super) struct Loader<'a> {
    wiring: &'a Wiring,
    simd: InstructionSet,
    pace: Pace,
    _memory: Reserved,
}

fn iterative(wiring: &Wiring) -> Option<&ConjugateGradients> {
    wiring.parts.first()?.solver().iterative()
}

/// The bytes that tiles can have of what the largest solver has reserved, if it takes one column at a time.
pub(super) fn lendable(wiring: &Wiring) -> u64 {
    iterative(wiring).map_or(0, |solver| solver.idle_bytes().saturating_sub(solver.block(1)))
}

impl<'a> Loader<'a> {
    pub fn new(wiring: &'a Wiring, columns: usize, settings: &Settings) -> Result<Self> {
        let (bytes, spare) = (columns.div_ceil(LANES) as u64 * wiring.tile_bytes(), settings.memory.spare());
        // What the solver has reserved beyond the needs of its pace holds tiles too.
        let left_beside = |columns| {
            iterative(wiring).map_or(Some(spare), |solver| {
                (spare + solver.idle_bytes()).checked_sub(solver.block(columns))
            })
        };
        let (pace, taken) =
            match [2 * LANES, LANES, 1].map(|columns| left_beside(columns)?.checked_sub(bytes)) {
                [Some(_), ..] => (Pace::Free, bytes.min(spare)),
                [_, Some(_), _] => (Pace::Tile, bytes.min(spare)),
                [.., Some(left)] => (Pace::Column(left), bytes.min(spare)),
                _ => (Pace::Column(0), bytes),
            };
        let _memory = settings.memory.reserve("a block of potentials", taken, MORE_MEMORY)?;
        Ok(Self { wiring, simd: settings.simd, pace, _memory })
    }

    /// G times each of `loads`.
    pub fn solve(&self, loads: Vec<Load>, job: &Job) -> Result<Vec<Tile>> {
        let blank = |_| Tile::zeroed(self.wiring.row_count()).map(Mutex::new);
        let tiles: Vec<Mutex<Tile>> = (0..loads.len().div_ceil(LANES)).map(blank).collect::<Result<_>>()?;
        let (job, shares) = (&job.with_error(job.error.max(BEST_AIM)), share_out(self.wiring, loads));
        let is_loaded = |share: &&Share| share.sources.iter().any(|sources| !sources.is_empty());
        if let Some(share) = shares.first().filter(is_loaded) {
            match self.wiring.parts[0].solver().factor() {
                Some(factor) => self.substitute(factor, share, &tiles, job)?,
                None => self.iterate(share, &tiles, job)?,
            }
        }
        let others = shares.par_iter().enumerate().skip(1).filter(|(_, share)| is_loaded(share));
        others.try_for_each(|(part, share)| {
            self.inspect(part, &share.columns, &share.sources, &tiles, &job.muted())
        })?;
        Ok(tiles.into_iter().map(|tile| tile.into_inner().unwrap_or_else(PoisonError::into_inner)).collect())
    }

    /// Solves the largest part on its `factor`, in the tiles themselves.
    fn substitute(&self, factor: &Cholesky, share: &Share, tiles: &[Mutex<Tile>], job: &Job) -> Result<()> {
        let (count, scale) = (share.columns.len(), self.wiring.parts[0].scale());
        job.monitor.start("solving", count, count as f64 * factor.prices().solve)?;
        tiles.par_iter().zip(share.sources.par_chunks(LANES)).with_max_len(1).try_for_each(
            |(tile, sources)| {
                let Tile { values, errors, .. } = &mut *locked(tile);
                for (lane, sources) in sources.iter().enumerate() {
                    sources
                        .iter()
                        .for_each(|&(position, amount)| values[position.index()].0[lane] += amount * scale);
                }
                factor.solve_sparse(
                    sources.iter().flatten().map(|source| source.0),
                    &mut values[self.wiring.rows_of(0)],
                );
                *errors = self.errors(0, values, [0.0; LANES]);
                job.monitor.advance(sources.len())
            },
        )
    }

    /// Solves the largest part by iteration, at the pace that memory allows.
    fn iterate(&self, share: &Share, tiles: &[Mutex<Tile>], job: &Job) -> Result<()> {
        let solver = iterative(self.wiring).expect("it has no factor");
        let count = share.columns.len();
        let (width, spare) = match self.pace {
            Pace::Free => return self.inspect(0, &share.columns, &share.sources, tiles, job),
            Pace::Tile => (LANES, 0),
            Pace::Column(spare) => (1, spare),
        };
        job.monitor.start("solving", count, count as f64 * solver.prices().solve)?;
        let workers = &Budget::new(spare).workers(count, solver.block(width));
        let solve = |(): &mut (), task: usize| {
            let own = task * width..count.min((task + 1) * width);
            self.inspect(0, &share.columns[own.clone()], &share.sources[own.clone()], tiles, &job.muted())?;
            job.monitor.advance(own.len())
        };
        map_with(count.div_ceil(width), workers, || Ok(()), solve).map(drop)
    }

    /// Has one part's solver work on `columns` in its own memory, and copies them from there.
    fn inspect(
        &self,
        part: usize,
        columns: &[usize],
        sources: &[Vec<(Position, f64)>],
        tiles: &[Mutex<Tile>],
        job: &Job,
    ) -> Result<()> {
        let (rows, scale) = (self.wiring.rows_of(part), self.wiring.parts[part].scale());
        // A column may be shown again, improved, so its errors count only at the end.
        let found = Mutex::new(vec![Errors::default(); columns.len()]);
        let keep = |slots: &[usize], solved: &[f64], width: usize, energy_errors: &[f64]| {
            let mut first = 0;
            for run in slots.chunk_by(|&a, &b| columns[a] / LANES == columns[b] / LANES) {
                let lanes: Vec<usize> = run.iter().map(|&slot| columns[slot] % LANES).collect();
                let tile = &mut locked(&tiles[columns[run[0]] / LANES]).values;
                for (row, solved) in tile[rows.clone()].iter_mut().zip(solved[first..].chunks(width)) {
                    lanes.iter().zip(solved).for_each(|(&lane, value)| row.0[lane] = value * scale);
                }
                let mut energies = [0.0; LANES];
                lanes
                    .iter()
                    .zip(&energy_errors[first..])
                    .for_each(|(&lane, error)| energies[lane] = error * scale.sqrt());
                let errors = self.errors(part, tile, energies);
                run.iter().zip(lanes).for_each(|(&slot, lane)| locked(&found)[slot] = errors[lane]);
                first += run.len();
            }
        };
        self.wiring.parts[part]
            .solver()
            .inspect(&Inspection { sources, targets: None, inspect: &keep }, job)?;
        for (column, own) in columns.iter().zip(locked(&found).iter()) {
            let all = &mut locked(&tiles[column / LANES]).errors[column % LANES];
            *all = Errors { energy: all.energy.max(own.energy), current: all.current.max(own.current) };
        }
        Ok(())
    }

    /// The errors of one part's rows of a `tile`, given its solver's in the energy norm.
    fn errors(&self, part: usize, tile: &[Row], energies: [f64; LANES]) -> [Errors; LANES] {
        let (wiring, rows) = (self.wiring, self.wiring.rows_of(part));
        let mut strongest =
            wiring.degrees[wiring.earth()..].iter().fold(0.0, |most: f64, &degree| most.max(degree));
        // `faults` stays zero while all values are finite.
        let (mut strain, mut faults) = (Row::zero(), Row::zero());
        self.simd.run(
            #[inline(always)]
            || {
                for (&row, &degree) in tile[rows.clone()].iter().zip(&wiring.degrees[rows]) {
                    strain = greater(strain, absolute(row) * degree);
                    faults += row * 0.0;
                    strongest = strongest.max(degree);
                }
            },
        );
        let rounding = wiring.parts[part].solver().potential_error(Position(0), 1.0, 0.0);
        std::array::from_fn(|lane| {
            let energy = if faults.0[lane] == 0.0 && !energies[lane].is_nan() {
                energies[lane]
            } else {
                f64::INFINITY
            };
            // Σ_v w |e_u − e_v| ≤ √d_u ‖e‖, and rounding moves each potential by a share of itself.
            Errors { energy, current: strongest.sqrt() * energy + 2.0 * rounding * strain.0[lane] }
        })
    }
}

/// The columns that go to one solver, ascending, and the currents of each.
#[derive(Clone, Default)]
struct Share {
    columns: Vec<usize>,
    sources: Vec<Vec<(Position, f64)>>,
}

/// Splits `loads` among the solvers. The largest takes every column, so that its blocks are whole tiles.
fn share_out(wiring: &Wiring, loads: Vec<Load>) -> Vec<Share> {
    let mut shares = vec![Share::default(); wiring.parts.len()];
    for (column, load) in loads.into_iter().enumerate() {
        let open = |share: &mut Share| {
            if share.columns.last() != Some(&column) {
                share.columns.push(column);
                share.sources.push(Vec::new());
            }
            share.columns.len() - 1
        };
        shares.first_mut().map(open);
        for (row, amount) in load {
            if let Some((part, position)) = wiring.locate(row) {
                let slot = open(&mut shares[part]);
                shares[part].sources[slot].push((position, amount));
            }
        }
    }
    shares
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
