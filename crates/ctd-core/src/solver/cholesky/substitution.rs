//! Forward and backward substitution on a tile of eight columns: x = F⁻ᵀD⁻¹F⁻¹b.

use faer::{Accum, MatMut, MatRef};

use super::panel;
use super::symbolic::{Structure, Supernode};
use crate::dense::{self, transposed, unit_lower, whole};
use crate::simd::Lanes;

/// Columns in a tile: one cache line for each node.
pub(super) const LANES: usize = 8;

pub(super) type Row = Lanes<f64, LANES>;

/// From this width dense kernels beat plain loops.
const WIDE: usize = 16;

pub(super) struct Substitution<'a> {
    pub structure: &'a Structure,
    pub panels: &'a [f64],
    /// A supernode's front, gathered.
    pub front: Vec<Row>,
}

fn matrix(rows: &[Row]) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(bytemuck::cast_slice(rows), rows.len(), LANES)
}

fn matrix_mut(rows: &mut [Row]) -> MatMut<'_, f64> {
    let count = rows.len();
    MatMut::from_row_major_slice_mut(bytemuck::cast_slice_mut(rows), count, LANES)
}

impl Substitution<'_> {
    /// One supernode's step of x ← D⁻¹F⁻¹x.
    #[inline(always)]
    pub fn forward(&mut self, supernode: &Supernode, x: &mut [Row]) {
        let (panel, rows) = (&self.panels[supernode.panel()], &self.structure.rows[supernode.rows()]);
        let (width, size) = (supernode.width(), supernode.front());
        if width < WIDE {
            for (j, position) in supernode.columns().enumerate().rev() {
                let (column, current) = (&panel[j * size..][..size], x[position]);
                for (later, &share) in x[position + 1..].iter_mut().zip(&column[j + 1..width]) {
                    *later += current * share;
                }
                for (&row, &share) in rows.iter().zip(&column[width..]) {
                    x[row as usize] += current * share;
                }
            }
        } else {
            self.front.resize(size, Row::zero());
            let ((t, w), (own, below)) = (panel::split(panel, width), self.front.split_at_mut(width));
            let currents = whole(matrix(&x[supernode.columns()]));
            dense::multiply(matrix_mut(own), Accum::Replace, unit_lower(t), currents);
            dense::multiply(matrix_mut(below), Accum::Replace, whole(w), currents);
            x[supernode.columns()].copy_from_slice(own);
            for (&row, &current) in rows.iter().zip(&*below) {
                x[row as usize] += current;
            }
        }
        for (j, position) in supernode.columns().enumerate() {
            x[position] = x[position] * panel[j * (size + 1)];
        }
    }

    /// One supernode's step of x ← F⁻ᵀx.
    #[inline(always)]
    pub fn backward(&mut self, supernode: &Supernode, x: &mut [Row]) {
        let (panel, rows) = (&self.panels[supernode.panel()], &self.structure.rows[supernode.rows()]);
        let (width, size) = (supernode.width(), supernode.front());
        if width < WIDE {
            for (j, position) in supernode.columns().enumerate() {
                let (column, mut potential) = (&panel[j * size..][..size], x[position]);
                for (&later, &share) in x[position + 1..].iter().zip(&column[j + 1..width]) {
                    potential += later * share;
                }
                for (&row, &share) in rows.iter().zip(&column[width..]) {
                    potential += x[row as usize] * share;
                }
                x[position] = potential;
            }
        } else {
            self.front.clear();
            self.front.extend_from_slice(&x[supernode.columns()]);
            self.front.extend(rows.iter().map(|&row| x[row as usize]));
            let ((t, w), (own, below)) = (panel::split(panel, width), self.front.split_at(width));
            let potentials = &mut x[supernode.columns()];
            dense::multiply(
                matrix_mut(potentials),
                Accum::Replace,
                transposed(unit_lower(t)),
                whole(matrix(own)),
            );
            dense::multiply(matrix_mut(potentials), Accum::Add, whole(w.transpose()), whole(matrix(below)));
        }
    }
}
