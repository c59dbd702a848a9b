//! Forward and backward substitution on a tile of eight columns: x = F⁻ᵀD⁻¹F⁻¹b.
//!
//! A panel is read once, so its pace is that of memory. Four of its columns at a time, held in
//! registers, keep up with that; a general product would spend longer on packing them.

use std::array::from_fn;

use super::symbolic::{Structure, Supernode};
use crate::support::simd::{Lanes, prefetch};

/// Columns in a tile: one cache line for each node.
pub(super) const LANES: usize = 8;

pub(super) type Row = Lanes<f64, LANES>;

/// A panel's columns that go together.
const BAND: usize = 4;

/// How far ahead to fetch, in the factor and in the tile: about a trip to memory.
const PANEL_AHEAD: usize = 1024;
const ROWS_AHEAD: usize = 64;

/// One supernode's part of the factor.
pub(super) struct Substitution<'a> {
    panel: &'a [f64],
    /// The position of its first node, its width, and the positions below it.
    first: usize,
    width: usize,
    rows: &'a [u32],
}

impl<'a> Substitution<'a> {
    #[inline(always)]
    pub fn new(structure: &'a Structure, panels: &'a [f64], supernode: &Supernode) -> Self {
        let (panel, rows) = (&panels[supernode.panel()], &structure.rows[supernode.rows()]);
        Self { panel, first: supernode.first as usize, width: supernode.width(), rows }
    }

    /// Its step of x ← D⁻¹F⁻¹x.
    #[inline(always)]
    pub fn forward(&self, x: &mut [Row]) {
        self.fetch(x, 1);
        let banded = self.width - self.width % BAND;
        match self.width % BAND {
            1 => self.pass_on::<1>(banded, x),
            2 => self.pass_on::<2>(banded, x),
            3 => self.pass_on::<3>(banded, x),
            _ => {}
        }
        for band in (0..banded / BAND).rev() {
            self.pass_on::<BAND>(band * BAND, x);
        }
        for j in 0..self.width {
            x[self.first + j] = x[self.first + j] * self.column(j)[j];
        }
    }

    /// Its step of x ← F⁻ᵀx.
    #[inline(always)]
    pub fn backward(&self, x: &mut [Row]) {
        self.fetch(x, -1);
        let banded = self.width - self.width % BAND;
        for band in 0..banded / BAND {
            self.take_back::<BAND>(band * BAND, x);
        }
        match self.width % BAND {
            1 => self.take_back::<1>(banded, x),
            2 => self.take_back::<2>(banded, x),
            3 => self.take_back::<3>(banded, x),
            _ => {}
        }
    }

    /// Fetches for the narrow supernodes to come in this `direction`, which are too short to fetch for themselves.
    #[inline(always)]
    fn fetch(&self, x: &[Row], direction: isize) {
        for entry in (0..self.panel.len().min(PANEL_AHEAD)).step_by(LANES) {
            prefetch(self.panel, entry.wrapping_add_signed(direction * PANEL_AHEAD as isize));
        }
        for position in self.first..self.first + self.width.min(ROWS_AHEAD) {
            prefetch(x, position.wrapping_add_signed(direction * ROWS_AHEAD as isize));
        }
    }

    #[inline(always)]
    fn column(&self, j: usize) -> &'a [f64] {
        let size = self.width + self.rows.len();
        &self.panel[j * size..][..size]
    }

    /// Shares out the currents of the `N` nodes from `j` on among all later ones.
    #[inline(always)]
    fn pass_on<const N: usize>(&self, j: usize, x: &mut [Row]) {
        let (columns, own) = (self.band::<N>(j), &mut x[self.first + j..self.first + self.width]);
        let currents: [Row; N] = from_fn(|c| own[c]);
        for c in 0..N {
            for i in c + 1..N {
                own[i] += currents[c] * columns[c][j + i];
            }
        }
        let inner = part(columns, j + N, own.len() - N);
        for (i, row) in own[N..].iter_mut().enumerate() {
            gather(row, &currents, inner, i);
        }
        let (outer, coming) = (part(columns, self.width, self.rows.len()), BAND * columns[0].len());
        for (i, &row) in self.rows.iter().enumerate() {
            prefetch(outer[0], (BAND * i).wrapping_sub(coming));
            gather(&mut x[row as usize], &currents, outer, i);
        }
    }

    /// Adds to the `N` nodes from `j` on their shares of all later potentials.
    #[inline(always)]
    fn take_back<const N: usize>(&self, j: usize, x: &mut [Row]) {
        let (columns, own) = (self.band::<N>(j), &x[self.first + j..self.first + self.width]);
        let mut sums: [Row; N] = from_fn(|c| own[c]);
        for c in 0..N {
            for i in c + 1..N {
                sums[c] += own[i] * columns[c][j + i];
            }
        }
        let inner = part(columns, j + N, own.len() - N);
        for (i, &potential) in own[N..].iter().enumerate() {
            spread(&mut sums, potential, inner, i);
        }
        let (outer, coming) = (part(columns, self.width, self.rows.len()), BAND * columns[0].len());
        for (i, &row) in self.rows.iter().enumerate() {
            prefetch(outer[0], BAND * i + coming);
            spread(&mut sums, x[row as usize], outer, i);
        }
        x[self.first + j..][..N].copy_from_slice(&sums);
    }

    #[inline(always)]
    fn band<const N: usize>(&self, j: usize) -> [&'a [f64]; N] {
        from_fn(|c| self.column(j + c))
    }
}

/// The same `length` entries of each column.
#[inline(always)]
fn part<const N: usize>(columns: [&[f64]; N], start: usize, length: usize) -> [&[f64]; N] {
    from_fn(|c| &columns[c][start..][..length])
}

/// `sum` += Σ `rows`_c · `columns`_ci.
#[inline(always)]
fn gather<const N: usize>(sum: &mut Row, rows: &[Row; N], columns: [&[f64]; N], i: usize) {
    let mut total = *sum;
    for c in 0..N {
        total += rows[c] * columns[c][i];
    }
    *sum = total;
}

/// `sums`_c += `row` · `columns`_ci.
#[inline(always)]
fn spread<const N: usize>(sums: &mut [Row; N], row: Row, columns: [&[f64]; N], i: usize) {
    for c in 0..N {
        sums[c] += row * columns[c][i];
    }
}
