//! G on the pattern of the factor, from the roots down (Takahashi), for about twice the cost of factoring.
//!
//! Given G₂₂ on the nodes below a supernode:  G₂₁ = G₂₂W  and  G₁₁ = TᵀD⁻¹T + WᵀG₂₁.  Every term is
//! positive, so each entry has a small relative error. With two sides, the transposed factors are the opposite
//! side's, and one side holds the transpose of the other's G.

use std::array::from_fn;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut};

use super::elimination_tree::ROOT;
use super::numeric::zeroed_sides;
use super::panel::{self, add_scaled, opposite};
use super::schedule::{self, Direction, Parcel};
use super::symbolic::Structure;
use crate::graph::Buckets;
use crate::support::aligned::Aligned;
use crate::support::dense::{self, transposed, unit_lower, whole};
use crate::{Monitor, Result};

/// Up to this width plain loops beat calls to dense kernels.
const NARROW: usize = 3;

/// The entries of G, laid out like the factor's `panels`.
pub(super) fn invert<const S: usize>(
    structure: &Structure,
    panels: [&[f64]; S],
    seconds: f64,
    monitor: &Monitor,
) -> Result<[Aligned<f64>; S]> {
    let supernodes = &*structure.supernodes;
    let children = Buckets::new(supernodes.len(), || {
        supernodes
            .iter()
            .zip(0u32..)
            .map(|(child, number)| (child.parent, number))
            .filter(|&(parent, _)| parent != ROOT)
    });
    let mut inverse = zeroed_sides(structure)?;
    schedule::sweep(
        supernodes,
        inverse.each_mut().map(|side| &mut **side),
        Direction::Down,
        ("inverting", seconds, monitor),
        &|number, mut own, stack| {
            let supernode = &supernodes[number];
            let (width, below, front) = (supernode.width(), supernode.below(), supernode.front());
            let parcel = schedule::collect(stack, number).next();
            let known = parcel.map_or(from_fn(|_| Vec::new()), |parcel| parcel.values);
            let panels = panels.map(|side| &side[supernode.panel()]);
            if width <= NARROW {
                by_loops(panels, width, &known, &mut own)
            } else {
                by_blocks(panels, width, &known, &mut own)
            }

            for &child in children.get(number) {
                let places = &structure.places[supernodes[child as usize].rows()];
                let (size, inner) = (places.len(), places.partition_point(|&place| (place as usize) < width));
                let mut values: [Vec<f64>; S] = from_fn(|_| Vec::with_capacity(size * size));
                for (j, &place) in places.iter().enumerate() {
                    for side in 0..S {
                        let Some(later) = (place as usize).checked_sub(width) else {
                            let column = &own[side][place as usize * front..][..front];
                            values[side].extend(places.iter().map(|&row| column[row as usize]));
                            continue;
                        };
                        for i in 0..inner {
                            let mirrored = values[opposite::<S>(side)][i * size + j];
                            values[side].push(mirrored);
                        }
                        let column = &known[side][later * below..][..below];
                        values[side].extend(places[inner..].iter().map(|&row| column[row as usize - width]));
                    }
                }
                stack.push(Parcel { from: number as u32, to: child, values });
            }
        },
    )?;
    Ok(inverse)
}

/// Fills `own` with all of G₁₁ over G₂₁, from the full square `known` = G₂₂.
fn by_loops<const S: usize>(
    panels: [&[f64]; S],
    width: usize,
    known: &[Vec<f64>; S],
    own: &mut [&mut [f64]; S],
) {
    let front = panels[0].len() / width;
    let below = front - width;
    let t = |side: usize, i: usize, j: usize| if i == j { 1.0 } else { panels[side][j * front + i] };
    let w = |side: usize, j: usize| &panels[side][j * front..][width..front];
    for j in 0..width {
        for side in 0..S {
            for (l, &share) in w(side, j).iter().enumerate() {
                add_scaled(
                    &mut own[side][j * front..][width..front],
                    &known[side][l * below..][..below],
                    share,
                );
            }
        }
        for side in 0..S {
            let other = opposite::<S>(side);
            for i in 0..=j {
                let inside: f64 =
                    (j..width).map(|l| t(side, l, i) * t(other, l, j) * panels[0][l * front + l]).sum();
                let outside: f64 =
                    w(side, i).iter().zip(&own[other][j * front + width..]).map(|(share, g)| share * g).sum();
                own[other][j * front + i] = inside + outside;
                own[side][i * front + j] = inside + outside;
            }
        }
    }
}

/// The same by dense products.
fn by_blocks<const S: usize>(
    panels: [&[f64]; S],
    width: usize,
    known: &[Vec<f64>; S],
    own: &mut [&mut [f64]; S],
) {
    let front = panels[0].len() / width;
    let below = front - width;
    for side in 0..S {
        let ((t, w), (other_t, other_w)) =
            (panel::split(panels[side], width), panel::split(panels[opposite::<S>(side)], width));
        let (mut square, mut beside) =
            MatMut::from_column_major_slice_mut(&mut *own[side], front, width).split_at_row_mut(width);
        let known = faer::MatRef::from_column_major_slice(&known[side], below, below);
        dense::multiply_rows(beside.rb_mut(), known, whole(w));
        dense::by_columns(square.rb_mut(), &|first, piece| {
            let (t, piece) = (t.get(first.., first..), piece.get_mut(first.., ..));
            let scaled = Mat::from_fn(t.nrows(), piece.ncols(), |i, j| match i.cmp(&j) {
                std::cmp::Ordering::Less => 0.0,
                std::cmp::Ordering::Equal => t[(i, i)],
                std::cmp::Ordering::Greater => t[(i, i)] * t[(i, j)],
            });
            let left = transposed(unit_lower(other_t.get(first.., first..)));
            dense::multiply(piece, Accum::Replace, left, whole(scaled.as_ref()));
        });
        dense::add_lower(square.rb_mut(), other_w.transpose(), beside.rb().transpose());
    }
    for side in 0..S {
        for j in 1..width {
            (0..j).for_each(|i| own[side][j * front + i] = own[opposite::<S>(side)][i * front + j]);
        }
    }
}
