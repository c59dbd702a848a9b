//! Where solvers get their right-hand sides and leave their solutions, a few columns at a time.
//!
//! A *tile* has a row of `lanes` values for each position. Lanes beyond the given columns are zero.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::{Ends, Position};
use crate::Estimate;

pub(super) trait Tiled: Sync {
    /// Fills `tile` with the currents of `columns`.
    fn load(&self, columns: &[usize], tile: &mut [f64], lanes: usize);

    /// Takes the potentials of `columns` from `tile`.
    fn store(&self, columns: &[usize], tile: &[f64], lanes: usize);

    /// The same, given each column's error in the energy norm.
    fn store_with_errors(&self, columns: &[usize], tile: &[f64], lanes: usize, _errors: &[f64]) {
        self.store(columns, tile, lanes);
    }
}

/// Row-major blocks of currents and potentials.
pub(super) struct DenseColumns<'a> {
    currents: &'a [f64],
    potentials: Mutex<&'a mut [f64]>,
    width: usize,
}

impl<'a> DenseColumns<'a> {
    pub fn new(currents: &'a [f64], potentials: &'a mut [f64], width: usize) -> Self {
        Self { currents, potentials: Mutex::new(potentials), width }
    }
}

impl Tiled for DenseColumns<'_> {
    fn load(&self, columns: &[usize], tile: &mut [f64], lanes: usize) {
        for (to, from) in tile.chunks_exact_mut(lanes).zip(self.currents.chunks_exact(self.width)) {
            for (lane, to) in to.iter_mut().enumerate() {
                *to = columns.get(lane).map_or(0.0, |&column| from[column]);
            }
        }
    }

    fn store(&self, columns: &[usize], tile: &[f64], lanes: usize) {
        let mut potentials = self.potentials.lock().unwrap_or_else(PoisonError::into_inner);
        for (from, to) in tile.chunks_exact(lanes).zip(potentials.chunks_exact_mut(self.width)) {
            columns.iter().zip(from).for_each(|(&column, &value)| to[column] = value);
        }
    }
}

/// A unit current at the first end of each run of pairs, with its potentials wanted at the second ends.
pub(super) struct UnitColumns<'a> {
    pairs: &'a [Ends],
    runs: Vec<Range<usize>>,
    values: Mutex<Vec<f64>>,
}

impl<'a> UnitColumns<'a> {
    pub fn new(pairs: &'a [Ends]) -> Self {
        let mut end = 0;
        let runs = pairs.chunk_by(|a, b| a[0] == b[0]).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        Self { pairs, runs: runs.collect(), values: Mutex::new(vec![0.0; pairs.len()]) }
    }

    pub fn len(&self) -> usize {
        self.runs.len()
    }

    pub fn pairs(&self, column: usize) -> &[Ends] {
        &self.pairs[self.runs[column].clone()]
    }

    /// The value of each pair, with the error that `error(column, second end, value)` gives it.
    pub fn finish(self, error: impl Fn(usize, Position, f64) -> f64) -> Vec<Estimate> {
        let values = self.values.into_inner().unwrap_or_else(PoisonError::into_inner);
        let each = self.runs.into_iter().enumerate().flat_map(|(column, run)| run.map(move |i| (column, i)));
        each.map(|(column, i)| Estimate {
            value: values[i],
            error: error(column, self.pairs[i][1], values[i]),
        })
        .collect()
    }

    /// Like [`load`](Tiled::load), where the rows that matter are zero already.
    pub fn place(&self, columns: &[usize], tile: &mut [f64], lanes: usize) {
        for (lane, &column) in columns.iter().enumerate() {
            tile[self.pairs(column)[0][0].index() * lanes + lane] = 1.0;
        }
    }
}

impl Tiled for UnitColumns<'_> {
    fn load(&self, columns: &[usize], tile: &mut [f64], lanes: usize) {
        tile.fill(0.0);
        self.place(columns, tile, lanes);
    }

    fn store(&self, columns: &[usize], tile: &[f64], lanes: usize) {
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        for (lane, &column) in columns.iter().enumerate() {
            for i in self.runs[column].clone() {
                values[i] = tile[self.pairs[i][1].index() * lanes + lane];
            }
        }
    }
}

/// Sparse currents, whose potentials are looked at in the tile and not kept.
pub(crate) struct Inspection<'a> {
    /// For each column, where current enters and how much.
    pub sources: &'a [Vec<(Position, f64)>],
    /// The only rows that are read beside the sources' own, if not all are.
    pub targets: Option<&'a [Position]>,
    pub inspect: &'a Inspect<'a>,
}

/// Takes the arguments of [`Tiled::store_with_errors`].
type Inspect<'a> = dyn Fn(&[usize], &[f64], usize, &[f64]) + Sync + 'a;

impl Inspection<'_> {
    /// Like [`load`](Tiled::load), where the rows that matter are zero already.
    pub(super) fn place(&self, columns: &[usize], tile: &mut [f64], lanes: usize) {
        for (lane, &column) in columns.iter().enumerate() {
            for &(position, amount) in &self.sources[column] {
                tile[position.index() * lanes + lane] += amount;
            }
        }
    }
}

impl Tiled for Inspection<'_> {
    fn load(&self, columns: &[usize], tile: &mut [f64], lanes: usize) {
        tile.fill(0.0);
        self.place(columns, tile, lanes);
    }

    fn store(&self, columns: &[usize], tile: &[f64], lanes: usize) {
        self.store_with_errors(columns, tile, lanes, &vec![0.0; columns.len()]);
    }

    fn store_with_errors(&self, columns: &[usize], tile: &[f64], lanes: usize, errors: &[f64]) {
        (self.inspect)(columns, tile, lanes, errors);
    }
}
