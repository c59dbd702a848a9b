//! Eliminating the nodes of one supernode, without a single subtraction.
//!
//! A front is held as conductances C = −L ≥ 0. A pivot is the sum of what is left of its column, as
//! in Grassmann, Taksar and Heyman's method, so weak edges keep their digits beside strong ones.
//!
//! The finished panel, column-major, is T over W. With L = F D Fᵀ split at the supernode's width,
//! T = F₁₁⁻¹ is unit lower triangular and W = −F₂₁T: column j of W says where a unit current put in
//! at node j comes out. T's diagonal holds 1/D instead of its ones, and 0 at a ground.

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

/// Turns a panel of conductances into T and W, and adds the fill to the lower triangle of `update`.
pub(super) fn eliminate(panel: &mut [f64], width: usize, update: &mut [f64]) {
    let front = panel.len() / width;
    if width <= NARROW || front <= 2 * LEAF {
        return eliminate_by_loops(panel, width, update);
    }
    let (top, below) = MatMut::from_column_major_slice_mut(panel, front, width).split_at_row_mut(width);
    let update = MatMut::from_column_major_slice_mut(update, front - width, front - width);
    eliminate_by_blocks(top, below, update, &vec![0.0; width]);
}

fn eliminate_by_loops(panel: &mut [f64], width: usize, update: &mut [f64]) {
    let front = panel.len() / width;
    let below = front - width;
    for j in 0..width {
        let (column, later) = panel[j * front..].split_at_mut(front);
        let pivot: f64 = column[j + 1..].iter().sum();
        let inverse = if pivot != 0.0 { pivot.recip() } else { 0.0 };
        for (l, target) in (j + 1..).zip(later.chunks_exact_mut(front)) {
            add_scaled(&mut target[l + 1..], &column[l + 1..], column[l] * inverse);
        }
        for l in 0..below {
            add_scaled(
                &mut update[l * below..][l + 1..below],
                &column[width + l + 1..],
                column[width + l] * inverse,
            );
        }
        column[j + 1..].iter_mut().for_each(|entry| *entry *= inverse);
        column[j] = inverse;
    }
    // A current handed on to a later column of the panel goes wherever that column sends it.
    for j in (0..width - 1).rev() {
        let (column, later) = panel[j * front..].split_at_mut(front);
        for (l, source) in (j + 1..width).zip(later.chunks_exact(front)).rev() {
            let share = column[l];
            add_scaled(&mut column[l + 1..], &source[l + 1..], share);
        }
    }
}

#[inline(always)]
pub(super) fn add_scaled(target: &mut [f64], source: &[f64], factor: f64) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}

/// `leaks` is each column's conductance to nodes beyond the front.
fn eliminate_by_blocks(
    mut top: MatMut<'_, f64>,
    mut below: MatMut<'_, f64>,
    update: MatMut<'_, f64>,
    leaks: &[f64],
) {
    let mut leaks: Vec<f64> =
        leaks.iter().zip(below.rb().col_iter()).map(|(leak, column)| leak + column.sum()).collect();
    invert_triangle(top.rb_mut(), &mut leaks);
    // B = C₂₁Tᵀ is each column as it stands when its turn comes, and f = BD⁻¹ its shares.
    let mut columns = Mat::zeros(below.nrows(), below.ncols());
    dense::multiply_rows(columns.as_mut(), below.rb(), transposed(unit_lower(top.rb())));
    let shares = &columns * top.rb().diagonal();
    dense::add_lower(update, shares.as_ref(), columns.as_ref());
    dense::multiply_rows(below.rb_mut(), shares.as_ref(), unit_lower(top.rb()));
}

/// Turns the conductances within a supernode into T.
fn invert_triangle(mut top: MatMut<'_, f64>, leaks: &mut [f64]) {
    let width = top.ncols();
    if width <= LEAF {
        let mut panel = [0.0; LEAF * (LEAF + 1)];
        let panel = &mut panel[..width * (width + 1)];
        for (j, column) in panel.chunks_exact_mut(width + 1).enumerate() {
            (j + 1..width).for_each(|i| column[i] = top[(i, j)]);
            column[width] = leaks[j];
        }
        eliminate_by_loops(panel, width, &mut [0.0]);
        return top.copy_from(split(panel, width).0);
    }
    let half = width / 2;
    let (mut first, _, mut between, mut second) = top.split_at_mut(half, half);
    let (early, late) = leaks.split_at_mut(half);
    eliminate_by_blocks(first.rb_mut(), between.rb_mut(), second.rb_mut(), early);
    let column = |values| MatRef::from_column_major_slice(values, half, 1);
    let late_column = MatMut::from_column_major_slice_mut(late, width - half, 1);
    dense::multiply(late_column, Accum::Add, whole(between.rb()), whole(column(early)));
    invert_triangle(second.rb_mut(), late);
    let passed = between.to_owned();
    dense::multiply_columns(between, unit_lower(second.rb()), passed.as_ref());
}
