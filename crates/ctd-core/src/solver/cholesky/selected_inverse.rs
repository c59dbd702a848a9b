//! G on the pattern of the factor, from the roots down (Takahashi), for about twice the cost of factoring.
//!
//! Given G₂₂ on the nodes below a supernode:  G₂₁ = G₂₂W  and  G₁₁ = TᵀD⁻¹T + WᵀG₂₁.  Every term is
//! positive, so each entry has a small relative error.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut};

use super::elimination_tree::ROOT;
use super::panel::{self, add_scaled};
use super::schedule::{self, Direction, Parcel};
use super::symbolic::Structure;
use crate::graph::Buckets;
use crate::support::aligned::Aligned;
use crate::support::dense::{self, transposed, unit_lower, whole};
use crate::{Monitor, Result};

/// Up to this width plain loops beat calls to dense kernels.
const NARROW: usize = 3;

/// The entries of G, laid out like the factor's `panels`.
pub(super) fn invert(
    structure: &Structure,
    panels: &[f64],
    seconds: f64,
    monitor: &Monitor,
) -> Result<Aligned<f64>> {
    let supernodes = &*structure.supernodes;
    let children = Buckets::new(supernodes.len(), || {
        supernodes
            .iter()
            .zip(0u32..)
            .map(|(child, number)| (child.parent, number))
            .filter(|&(parent, _)| parent != ROOT)
    });
    let mut inverse = Aligned::zeroed(panels.len())?;
    schedule::sweep(
        supernodes,
        &mut inverse,
        Direction::Down,
        ("inverting", seconds, monitor),
        &|number, own, stack| {
            let supernode = &supernodes[number];
            let (width, below, front) = (supernode.width(), supernode.below(), supernode.front());
            let known = schedule::collect(stack, number).next().map_or(Vec::new(), |parcel| parcel.values);
            let panel = &panels[supernode.panel()];
            if width <= NARROW {
                by_loops(panel, width, &known, own)
            } else {
                by_blocks(panel, width, &known, own)
            }

            for &child in children.get(number) {
                let places = &structure.places[supernodes[child as usize].rows()];
                let (size, inner) = (places.len(), places.partition_point(|&place| (place as usize) < width));
                let mut values = Vec::with_capacity(size * size);
                for (j, &place) in places.iter().enumerate() {
                    match (place as usize).checked_sub(width) {
                        None => {
                            let column = &own[place as usize * front..][..front];
                            values.extend(places.iter().map(|&row| column[row as usize]));
                        }
                        Some(later) => {
                            (0..inner).for_each(|i| values.push(values[i * size + j]));
                            let column = &known[later * below..][..below];
                            values.extend(places[inner..].iter().map(|&row| column[row as usize - width]));
                        }
                    }
                }
                stack.push(Parcel { from: number as u32, to: child, values });
            }
        },
    )?;
    Ok(inverse)
}

/// Fills `own` with all of G₁₁ over G₂₁, from the full square `known` = G₂₂.
fn by_loops(panel: &[f64], width: usize, known: &[f64], own: &mut [f64]) {
    let front = panel.len() / width;
    let below = front - width;
    let t = |i: usize, j: usize| if i == j { 1.0 } else { panel[j * front + i] };
    let w = |j: usize| &panel[j * front..][width..front];
    for j in 0..width {
        for (l, &share) in w(j).iter().enumerate() {
            add_scaled(&mut own[j * front..][width..front], &known[l * below..][..below], share);
        }
        for i in 0..=j {
            let inside: f64 = (j..width).map(|l| t(l, i) * t(l, j) * panel[l * front + l]).sum();
            let outside: f64 = w(i).iter().zip(&own[j * front + width..]).map(|(share, g)| share * g).sum();
            (own[j * front + i], own[i * front + j]) = (inside + outside, inside + outside);
        }
    }
}

/// The same by dense products.
fn by_blocks(panel: &[f64], width: usize, known: &[f64], own: &mut [f64]) {
    let (t, w) = panel::split(panel, width);
    let below = w.nrows();
    let (mut square, mut beside) =
        MatMut::from_column_major_slice_mut(own, width + below, width).split_at_row_mut(width);
    dense::multiply_rows(
        beside.rb_mut(),
        faer::MatRef::from_column_major_slice(known, below, below),
        whole(w),
    );
    dense::by_columns(square.rb_mut(), &|first, piece| {
        let (t, piece) = (t.get(first.., first..), piece.get_mut(first.., ..));
        let scaled = Mat::from_fn(t.nrows(), piece.ncols(), |i, j| match i.cmp(&j) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => t[(i, i)],
            std::cmp::Ordering::Greater => t[(i, i)] * t[(i, j)],
        });
        dense::multiply(piece, Accum::Replace, transposed(unit_lower(t)), whole(scaled.as_ref()));
    });
    dense::add_lower(square.rb_mut(), w.transpose(), beside.rb().transpose());
    for j in 1..width {
        (0..j).for_each(|i| own[j * (width + below) + i] = own[i * (width + below) + j]);
    }
}
