//! The potentials of a block of flows, held in tiles of eight.
//!
//! A current w (x_u − x_v) loses digits across a strong edge, however good x is. Where that matters the
//! residual is solved for, and its potentials are kept apart as *corrections*: x is then a sum of two floats.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::wiring::Wiring;
use crate::solver::{Inspection, Position};
use crate::support::aligned::Aligned;
use crate::support::memory::{MORE_MEMORY, Reserved};
use crate::support::simd::{Lanes, prefetch};
use crate::{Error, Estimate, InstructionSet, Job, Node, Pair, Result, Settings};

/// Columns in a tile: one cache line for each row.
pub(super) const LANES: usize = 8;

/// One node's or edge's values in the flows of a tile.
pub(super) type Row = Lanes<f64, LANES>;

/// No solver is asked for a relative error under this.
const BEST_AIM: f64 = 1e-12;

/// Each round of refinement aims to leave this share of the error. One round nearly always does.
const REFINEMENT: f64 = 1e-6;
const MOST_ROUNDS: usize = 4;

/// The currents of one column, by row.
type Load = Vec<(usize, f64)>;

/// What makes one flow run.
#[derive(Clone, Debug, Default)]
pub struct Drive {
    pub(super) currents: Vec<(Node, f64)>,
    /// The potentials of those terminals that are not at zero.
    pub(super) held: Vec<(u32, f64)>,
}

impl Drive {
    /// Currents that enter at some nodes. What they do not take out of a component leaves at its solver's ground.
    pub fn new(currents: Vec<(Node, f64)>) -> Self {
        Self { currents, held: Vec::new() }
    }

    /// A unit current from `source` to `target`, which must lie in one component.
    pub fn between(source: Node, target: Node) -> Self {
        Self::new(if source == target { Vec::new() } else { vec![(source, 1.0), (target, -1.0)] })
    }

    /// One terminal at 1, and all others at 0.
    pub(super) fn raising(terminal: usize) -> Self {
        Self { currents: Vec::new(), held: vec![(terminal as u32, 1.0)] }
    }

    /// Its currents, with those that the terminals would send into rows at zero.
    fn load(&self, wiring: &Wiring) -> Result<Load> {
        self.currents.iter().try_for_each(|&(node, _)| wiring.graph.check_nodes(&[node]))?;
        let mut load: Load = self.currents.iter().map(|&(node, amount)| (wiring.row(node), amount)).collect();
        for &(terminal, potential) in &self.held {
            let ties = wiring.ties.get(terminal as usize);
            load.extend(ties.iter().map(|&(row, weight)| (row as usize, weight * potential)));
        }
        Ok(load)
    }
}

/// The potentials of some flows at every node of a [`Circuit`](super::Circuit).
pub struct Potentials<'a> {
    pub(super) wiring: &'a Wiring,
    pub(super) simd: InstructionSet,
    tiles: Vec<Tile>,
    width: usize,
    _memory: Reserved,
}

/// Eight columns, of which the last may be zero.
struct Tile {
    values: Aligned<Row>,
    corrections: Option<Aligned<Row>>,
    errors: [Errors; LANES],
}

/// How far one column may be off.
#[derive(Clone, Copy, Default)]
struct Errors {
    /// In the norm √(xᵀLx), beside rounding.
    energy: f64,
    /// In the current of any edge or node.
    current: f64,
}

/// A tile as the kernels read it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    values: &'a [Row],
    /// Empty unless the tile was refined.
    corrections: &'a [Row],
}

impl View<'_> {
    /// The fall in potential from one row to another.
    #[inline(always)]
    pub fn fall(&self, from: usize, to: usize) -> Row {
        let fall = self.values[from] - self.values[to];
        if self.corrections.is_empty() {
            fall
        } else {
            fall + (self.corrections[from] - self.corrections[to])
        }
    }

    #[inline(always)]
    pub fn fetch(&self, row: usize) {
        prefetch(self.values, row);
    }
}

impl Tile {
    fn zeroed(rows: usize) -> Result<Self> {
        Ok(Self { values: Aligned::zeroed(rows)?, corrections: None, errors: Default::default() })
    }

    fn view(&self) -> View<'_> {
        View { values: &self.values, corrections: self.corrections.as_deref().unwrap_or_default() }
    }

    /// Adds the potentials of the residual, which leaves only their error.
    fn correct(&mut self, mut correction: Self) {
        if let Some(earlier) = &self.corrections {
            for ((value, small), &earlier) in
                self.values.iter_mut().zip(correction.values.iter_mut()).zip(earlier.iter())
            {
                let (sum, lost) = two_sum(*value, earlier);
                *value = sum;
                *small += lost;
            }
        }
        self.corrections = Some(correction.values);
        self.errors = correction.errors;
    }
}

/// The rounded sum, and exactly what the rounding lost (Knuth).
#[inline(always)]
fn two_sum(a: Row, b: Row) -> (Row, Row) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

#[inline(always)]
pub(super) fn absolute(row: Row) -> Row {
    Lanes::from_fn(|lane| row.0[lane].abs())
}

#[inline(always)]
pub(super) fn greater(a: Row, b: Row) -> Row {
    a.zip(b, |a, b| if a > b { a } else { b })
}

/// The greatest of its lanes.
#[inline(always)]
pub(super) fn greatest(row: Row) -> f64 {
    row.0.iter().fold(0.0, |most, &value| if value > most { value } else { most })
}

impl<'a> Potentials<'a> {
    pub(super) fn solve(
        wiring: &'a Wiring,
        drives: &[Drive],
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let (simd, bytes) =
            (settings.simd, drives.len().div_ceil(LANES) * wiring.row_count() * size_of::<Row>());
        let _memory = settings.memory.reserve("the potentials", bytes as u64, MORE_MEMORY)?;
        let loads = drives.iter().map(|drive| drive.load(wiring)).collect::<Result<_>>()?;
        let mut tiles = solve_loads(wiring, loads, simd, job)?;
        for (column, drive) in drives.iter().enumerate() {
            for &(terminal, potential) in &drive.held {
                tiles[column / LANES].values[wiring.terminal(terminal)].0[column % LANES] = potential;
            }
        }
        Ok(Self { wiring, simd, tiles, width: drives.len(), _memory })
    }

    /// Corrects the potentials of `drives` until no current of one is off by more than it is `allowed`.
    pub(super) fn refine(&mut self, drives: &[Drive], allowed: &[f64], job: &Job) -> Result<()> {
        let refining = job.muted().with_error(REFINEMENT);
        for ((tile, drives), allowed) in
            self.tiles.iter_mut().zip(drives.chunks(LANES)).zip(allowed.chunks(LANES))
        {
            for round in 0.. {
                let failed =
                    tile.errors.iter().zip(allowed).find(|&(errors, &allowed)| errors.current > allowed);
                let Some((errors, allowed)) = failed else { break };
                if round == MOST_ROUNDS || errors.current.is_infinite() {
                    let reached = job.error * errors.current / allowed;
                    return Err(Error::Inaccurate { what: "a current", wanted: job.error, reached });
                }
                let residuals = residuals(self.wiring, tile.view(), drives)?;
                tile.correct(solve_loads(self.wiring, residuals, self.simd, &refining)?.remove(0));
            }
        }
        Ok(())
    }

    /// The number of flows.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The potential of `node` in one flow, above that of its solver's ground.
    #[inline]
    pub fn get(&self, node: Node, column: usize) -> f64 {
        self.view(column / LANES).fall(self.wiring.row(node), self.wiring.earth()).0[column % LANES]
    }

    /// The same with its error, in a flow whose currents all have one sign.
    pub(super) fn estimate(&self, node: Node, column: usize) -> Estimate {
        let value = self.get(node, column);
        Estimate { value, error: self.exposure(node).error(value, self.energy_error(column)) }
    }

    pub(super) fn exposure(&self, node: Node) -> Exposure {
        let Some((part, position)) = self.wiring.locate(self.wiring.row(node)) else {
            return Exposure::default();
        };
        let (solver, scale) = (self.wiring.parts[part].solver(), self.wiring.parts[part].scale());
        Exposure {
            rounding: solver.potential_error(position, 1.0, 0.0),
            sensitivity: solver.potential_error(position, 0.0, scale.sqrt()),
        }
    }

    pub(super) fn energy_error(&self, column: usize) -> f64 {
        self.tiles[column / LANES].errors[column % LANES].energy
    }

    /// The most that the current of an edge or a node is off in one flow.
    pub(super) fn current_error(&self, column: usize) -> f64 {
        self.tiles[column / LANES].errors[column % LANES].current
    }

    /// Writes x_u − x_v in each flow to `falls`. Times the weight, that is the current of an edge.
    #[inline]
    pub fn falls(&self, [u, v]: Pair, falls: &mut [f64]) {
        let (from, to) = (self.wiring.row(u), self.wiring.row(v));
        for (tile, falls) in self.tiles.iter().zip(falls.chunks_mut(LANES)) {
            falls.copy_from_slice(&tile.view().fall(from, to).0[..falls.len()]);
        }
    }

    #[inline]
    pub(super) fn view(&self, tile: usize) -> View<'_> {
        self.tiles[tile].view()
    }

    pub(super) fn views(&self) -> Vec<View<'_>> {
        self.tiles.iter().map(Tile::view).collect()
    }

    /// Shows `visit` the first column of each of `pairs` less the second, eight pairs to a tile.
    pub(super) fn differences(
        &self,
        pairs: &[[usize; 2]],
        mut visit: impl FnMut(View<'_>) -> Result<()>,
    ) -> Result<()> {
        let (views, rows) = (self.views(), self.wiring.row_count());
        let is_refined = self.tiles.iter().any(|tile| tile.corrections.is_some());
        let mut values = Aligned::<Row>::zeroed(rows)?;
        let mut corrections = Aligned::<Row>::zeroed(if is_refined { rows } else { 0 })?;
        for pairs in pairs.chunks(LANES) {
            let pick = |side: usize, read: &dyn Fn(View<'_>) -> Row| {
                let column = |pair: &[usize; 2]| read(views[pair[side] / LANES]).0[pair[side] % LANES];
                Row::from_fn(|lane| pairs.get(lane).map_or(0.0, column))
            };
            let difference = |row: usize| {
                let value = |view: View<'_>| view.values[row];
                two_sum(pick(0, &value), pick(1, &value) * -1.0)
            };
            values
                .par_iter_mut()
                .enumerate()
                .with_min_len(1 << 12)
                .for_each(|(row, own)| *own = difference(row).0);
            corrections.par_iter_mut().enumerate().with_min_len(1 << 12).for_each(|(row, own)| {
                let small = |view: View<'_>| view.corrections.get(row).copied().unwrap_or(Row::zero());
                *own = difference(row).1 + (pick(0, &small) - pick(1, &small));
            });
            visit(View { values: &values, corrections: &corrections })?;
        }
        Ok(())
    }
}

/// How one node's potential takes up the errors of a solve.
#[derive(Clone, Copy, Default)]
pub(super) struct Exposure {
    rounding: f64,
    pub sensitivity: f64,
}

impl Exposure {
    /// Its error, where `size` is the potential that the flow's currents would give if all were positive.
    #[inline]
    pub fn error(self, size: f64, energy_error: f64) -> f64 {
        let from_iteration = if self.sensitivity == 0.0 { 0.0 } else { self.sensitivity * energy_error };
        self.rounding * size.abs() + from_iteration
    }
}

/// What enters each row less what its edges carry off, in each of a tile's flows.
fn residuals(wiring: &Wiring, tile: View<'_>, drives: &[Drive]) -> Result<Vec<Load>> {
    let mut left = Aligned::<Row>::zeroed(wiring.row_count())?;
    let edges =
        wiring.graph.edges().iter().map(|ends| ends.map(|end| wiring.row(end))).zip(wiring.graph.weights());
    let leaks = wiring.leaks.iter().map(|(node, leak)| ([wiring.row(*node), wiring.earth()], leak));
    for ([from, to], &weight) in edges.chain(leaks) {
        let current = tile.fall(from, to) * weight;
        left[from] -= current;
        left[to] += current;
    }
    for (lane, drive) in drives.iter().enumerate() {
        drive.currents.iter().for_each(|&(node, amount)| left[wiring.row(node)].0[lane] += amount);
    }
    let column =
        |lane: usize| left.iter().map(|row| row.0[lane]).enumerate().filter(|left| left.1 != 0.0).collect();
    Ok((0..drives.len()).map(column).collect())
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

/// G times each of `loads`.
fn solve_loads(wiring: &Wiring, loads: Vec<Load>, simd: InstructionSet, job: &Job) -> Result<Vec<Tile>> {
    let blank = |_| Tile::zeroed(wiring.row_count()).map(Mutex::new);
    let tiles: Vec<Mutex<Tile>> = (0..loads.len().div_ceil(LANES)).map(blank).collect::<Result<_>>()?;
    let solve_share = |(part, share): (usize, &Share)| {
        if share.sources.iter().all(Vec::is_empty) {
            return Ok(());
        }
        // A column may be shown again, improved, so its errors count only at the end.
        let found = Mutex::new(vec![Errors::default(); share.columns.len()]);
        let keep = |slots: &[usize], values: &[f64], lanes: usize, energy_errors: &[f64]| {
            let mut first = 0;
            for run in slots.chunk_by(|&a, &b| share.columns[a] / LANES == share.columns[b] / LANES) {
                let columns: Vec<usize> = run.iter().map(|&slot| share.columns[slot]).collect();
                let solved =
                    Solved { wiring, part, values: &values[first..], lanes, errors: &energy_errors[first..] };
                let tile = &mut locked(&tiles[columns[0] / LANES]).values;
                let errors = simd.run(
                    #[inline(always)]
                    || solved.copy_to(tile, &columns),
                );
                run.iter().zip(errors).for_each(|(&slot, errors)| locked(&found)[slot] = errors);
                first += run.len();
            }
        };
        let monitor = if part == 0 { job.monitor.clone() } else { job.monitor.muted() };
        let inspection = Inspection { sources: &share.sources, targets: None, inspect: &keep };
        wiring.parts[part].solver().inspect(&inspection, &Job { error: job.error.max(BEST_AIM), monitor })?;
        for (column, own) in share.columns.iter().zip(locked(&found).iter()) {
            let all = &mut locked(&tiles[column / LANES]).errors[column % LANES];
            *all = Errors { energy: all.energy.max(own.energy), current: all.current.max(own.current) };
        }
        Ok::<(), Error>(())
    };
    share_out(wiring, loads).par_iter().enumerate().try_for_each(solve_share)?;
    Ok(tiles.into_iter().map(|tile| tile.into_inner().unwrap_or_else(PoisonError::into_inner)).collect())
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Some columns where a solver has left them, in its own scale.
struct Solved<'a> {
    wiring: &'a Wiring,
    part: usize,
    values: &'a [f64],
    lanes: usize,
    /// In the energy norm.
    errors: &'a [f64],
}

impl Solved<'_> {
    /// Copies its first lanes to `columns`, which all lie in `tile`, and returns their errors.
    #[inline(always)]
    fn copy_to(&self, tile: &mut [Row], columns: &[usize]) -> Vec<Errors> {
        let (part, rows) = (&self.wiring.parts[self.part], self.wiring.rows_of(self.part));
        let (scale, degrees) = (part.scale(), &self.wiring.degrees[rows.clone()]);
        let terminals = &self.wiring.degrees[self.wiring.earth()..];
        let strongest = degrees.iter().chain(terminals).fold(0.0, |most: f64, &degree| most.max(degree));
        let (mut strain, mut faults) = (Row::zero(), Row::zero());
        for ((row, from), &degree) in tile[rows].iter_mut().zip(self.values.chunks(self.lanes)).zip(degrees) {
            if columns.len() == LANES {
                *row = Row::from_fn(|lane| from[lane]) * scale;
            } else {
                columns.iter().zip(from).for_each(|(column, value)| row.0[column % LANES] = value * scale);
            }
            strain = greater(strain, absolute(*row) * degree);
            faults += *row * 0.0;
        }
        let rounding = part.solver().potential_error(Position(0), 1.0, 0.0);
        let mut all = Vec::new();
        for (column, error) in columns.iter().zip(self.errors) {
            let is_number = faults.0[column % LANES] == 0.0 && !error.is_nan();
            let energy = if is_number { error * scale.sqrt() } else { f64::INFINITY };
            // Σ_v w |e_u − e_v| ≤ √d_u ‖e‖, and rounding moves each potential by a share of itself.
            let current = strongest.sqrt() * energy + 2.0 * rounding * strain.0[column % LANES];
            all.push(Errors { energy, current });
        }
        all
    }
}
