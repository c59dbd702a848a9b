//! The potentials of a block of flows, and their refinement until the currents are right too.

use rayon::prelude::*;

use super::loads::{Load, Loader};
use super::tile::{LANES, Row, Tile, View, two_sum};
use super::wiring::Wiring;
use crate::support::aligned::Aligned;
use crate::{Error, Estimate, InstructionSet, Job, Node, Pair, Result, Settings};

/// Each round of refinement aims to leave this share of the error. One round nearly always does.
const REFINEMENT: f64 = 1e-6;
const MOST_ROUNDS: usize = 4;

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
    loader: Loader<'a>,
}

impl<'a> Potentials<'a> {
    pub(super) fn solve(
        wiring: &'a Wiring,
        drives: &[Drive],
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let loader = Loader::new(wiring, drives.len(), settings)?;
        let loads = drives.iter().map(|drive| drive.load(wiring)).collect::<Result<_>>()?;
        let mut tiles = loader.solve(loads, job)?;
        for (column, drive) in drives.iter().enumerate() {
            for &(terminal, potential) in &drive.held {
                tiles[column / LANES].values[wiring.terminal(terminal)].0[column % LANES] = potential;
            }
        }
        Ok(Self { wiring, simd: settings.simd, tiles, width: drives.len(), loader })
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
                tile.correct(self.loader.solve(residuals, &refining)?.remove(0));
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
