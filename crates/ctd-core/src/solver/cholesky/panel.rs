//! Eliminating the nodes of one supernode, without a single subtraction.
//!
//! A front is held as conductances C = −L ≥ 0. A pivot is the sum of what is left of its column, as
//! in Grassmann, Taksar and Heyman's method, so weak edges keep their digits beside strong ones.
//!
//! The finished panel, column-major, is T over W. With L = F D Fᵀ split at the supernode's width,
//! T = F₁₁⁻¹ is unit lower triangular and W = −F₂₁T: column j of W says where a unit current put in
//! at node j comes out. T's diagonal holds 1/D instead of its ones, and 0 at a ground.
//!
//! A directed front has two *sides*, each such a panel: the arcs out of its nodes, whose sums are the pivots, and
//! the arcs into them. Each is filled in by its own columns times the [`opposite`] side's. An undirected front
//! has one side, which is its own opposite.

use std::array::from_fn;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef};

use crate::support::dense::{self, transposed, unit_lower, whole};

/// Up to this width plain loops beat calls to dense kernels.
const NARROW: usize = 3;

/// The recursion on the triangle ends at this width.
const LEAF: usize = 12;

/// A finished panel's T and W.
pub(super) fn split(panel: &[f64], width: usize) -> (MatRef<'_, f64>, MatRef<'_, f64>) {
    MatRef::from_column_major_slice(panel, panel.len() / width, width).split_at_row(width)
}

#[inline(always)]
pub(super) const fn opposite<const S: usize>(side: usize) -> usize {
    S - 1 - side
}

/// Turns each side's panel of conductances into T and W, and adds the fill to the lower triangle of its update.
pub(super) fn eliminate<const S: usize>(panels: [&mut [f64]; S], width: usize, updates: [&mut [f64]; S]) {
    let front = panels[0].len() / width;
    if width <= NARROW || front <= 2 * LEAF {
        return eliminate_by_loops(panels, width, updates);
    }
    let mut updates = updates.into_iter();
    let blocks = panels.map(|panel| {
        let (top, below) = MatMut::from_column_major_slice_mut(panel, front, width).split_at_row_mut(width);
        let update = updates.next().expect("each side has an update");
        Blocks {
            top,
            below,
            update: MatMut::from_column_major_slice_mut(update, front - width, front - width),
        }
    });
    eliminate_by_blocks(blocks, &vec![0.0; width]);
}

fn eliminate_by_loops<const S: usize>(mut panels: [&mut [f64]; S], width: usize, updates: [&mut [f64]; S]) {
    let front = panels[0].len() / width;
    let below = front - width;
    for j in 0..width {
        let mut sides = panels.each_mut().map(|panel| panel[j * front..].split_at_mut(front));
        let pivot: f64 = sides[0].0[j + 1..].iter().sum();
        let inverse = if pivot != 0.0 { pivot.recip() } else { 0.0 };
        for side in 0..S {
            for l in j + 1..width {
                let share = sides[opposite::<S>(side)].0[l] * inverse;
                let (column, later) = &mut sides[side];
                add_scaled(&mut later[(l - j - 1) * front..][l + 1..front], &column[l + 1..], share);
            }
            for l in 0..below {
                let share = sides[opposite::<S>(side)].0[width + l] * inverse;
                add_scaled(
                    &mut updates[side][l * below..][l + 1..below],
                    &sides[side].0[width + l + 1..],
                    share,
                );
            }
        }
        for (column, _) in sides {
            column[j + 1..].iter_mut().for_each(|entry| *entry *= inverse);
            column[j] = inverse;
        }
    }
    // A current handed on to a later column of the panel goes wherever that column sends it.
    for panel in panels {
        for j in (0..width - 1).rev() {
            let (column, later) = panel[j * front..].split_at_mut(front);
            for (l, source) in (j + 1..width).zip(later.chunks_exact(front)).rev() {
                let share = column[l];
                add_scaled(&mut column[l + 1..], &source[l + 1..], share);
            }
        }
    }
}

#[inline(always)]
pub(super) fn add_scaled(target: &mut [f64], source: &[f64], factor: f64) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}

/// One side of a front: the square of the nodes to eliminate, the rows below it, and the square of those.
struct Blocks<'a> {
    top: MatMut<'a, f64>,
    below: MatMut<'a, f64>,
    update: MatMut<'a, f64>,
}

impl Blocks<'_> {
    fn reborrow(&mut self) -> Blocks<'_> {
        Blocks { top: self.top.rb_mut(), below: self.below.rb_mut(), update: self.update.rb_mut() }
    }
}

/// `leaks` is each column's conductance to nodes beyond the front.
fn eliminate_by_blocks<const S: usize>(mut sides: [Blocks<'_>; S], leaks: &[f64]) {
    let mut leaks: Vec<f64> =
        leaks.iter().zip(sides[0].below.rb().col_iter()).map(|(leak, column)| leak + column.sum()).collect();
    invert_triangle(sides.each_mut().map(|side| side.top.rb_mut()), &mut leaks);
    // B = C₂₁Tᵀ, with the opposite T, is each column as it stands when its turn comes, and f = BD⁻¹ its shares.
    let columns: [Mat<f64>; S] = from_fn(|side| {
        let (below, top) = (sides[side].below.rb(), sides[opposite::<S>(side)].top.rb());
        let mut columns = Mat::zeros(below.nrows(), below.ncols());
        dense::multiply_rows(columns.as_mut(), below, transposed(unit_lower(top)));
        columns
    });
    for (side, Blocks { top, below, update }) in sides.into_iter().enumerate() {
        let shares = &columns[side] * top.rb().diagonal();
        dense::add_lower(update, shares.as_ref(), columns[opposite::<S>(side)].as_ref());
        dense::multiply_rows(below, shares.as_ref(), unit_lower(top.rb()));
    }
}

/// Turns the conductances within a supernode into T.
fn invert_triangle<const S: usize>(tops: [MatMut<'_, f64>; S], leaks: &mut [f64]) {
    let width = tops[0].ncols();
    if width <= LEAF {
        let mut panels = [[0.0; LEAF * (LEAF + 1)]; S];
        let mut panels = panels.each_mut().map(|panel| &mut panel[..width * (width + 1)]);
        for (panel, top) in panels.iter_mut().zip(&tops) {
            for (j, column) in panel.chunks_exact_mut(width + 1).enumerate() {
                (j + 1..width).for_each(|i| column[i] = top[(i, j)]);
            }
        }
        panels[0].chunks_exact_mut(width + 1).zip(leaks).for_each(|(column, leak)| column[width] = *leak);
        let mut unused = [[0.0]; S];
        eliminate_by_loops(
            panels.each_mut().map(|panel| &mut **panel),
            width,
            unused.each_mut().map(|update| &mut update[..]),
        );
        return tops
            .into_iter()
            .zip(panels)
            .for_each(|(mut top, panel)| top.copy_from(split(panel, width).0));
    }
    let half = width / 2;
    let mut sides = tops.map(|whole| {
        let (top, _, below, update) = whole.split_at_mut(half, half);
        Blocks { top, below, update }
    });
    let (early, late) = leaks.split_at_mut(half);
    eliminate_by_blocks(sides.each_mut().map(Blocks::reborrow), early);
    // A late node takes on the leaks of the early ones that it leads to.
    let (leading_in, early) = (sides[S - 1].below.rb(), MatRef::from_column_major_slice(early, half, 1));
    let late_column = MatMut::from_column_major_slice_mut(late, width - half, 1);
    dense::multiply(late_column, Accum::Add, whole(leading_in), whole(early));
    invert_triangle(sides.each_mut().map(|side| side.update.rb_mut()), late);
    for Blocks { below, update, .. } in sides {
        let passed = below.to_owned();
        dense::multiply_columns(below, unit_lower(update.rb()), passed.as_ref());
    }
}
