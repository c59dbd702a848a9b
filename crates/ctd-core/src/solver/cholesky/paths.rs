//! Resistances by forward substitution alone:  R = Σ y_k² / D_k  with  y = F⁻¹(e_u − e_v).
//!
//! y lives on the two paths from u and v to the root. A batch climbs together, so that each panel is
//! read once and multiplies all the currents that pass through it.

use faer::{Accum, MatMut, MatRef};

use super::elimination_tree::ROOT;
use super::panel::{self, add_scaled};
use super::symbolic::{Structure, Supernode};
use crate::solver::Ends;
use crate::support::dense::{self, unit_lower, whole};

/// A panel with fewer entries than this times the currents through it is multiplied by plain loops.
const SMALL_PRODUCT: usize = 400;

/// Currents on the nodes below a supernode: a row for each node, a column for each of `pairs`.
struct Climbers {
    supernode: usize,
    pairs: Vec<u32>,
    currents: Vec<f64>,
}

/// The resistance of each pair. Currents under `noise` are what is left of cancellation, and do not count.
/// The climb ends before the first supernode that it may not enter.
#[inline(always)]
pub(super) fn resistances(
    structure: &Structure,
    panels: &[f64],
    pairs: &[Ends],
    noise: f64,
    may_enter: &dyn Fn(u32) -> bool,
) -> Vec<f64> {
    let ends =
        pairs.iter().zip(0..).flat_map(|([u, v], pair)| [(u.0, pair, 1.0), (v.0, pair, -1.0)]).collect();
    let mut energies = vec![0.0; pairs.len()];
    climb(
        structure,
        panels,
        ends,
        pairs.len(),
        may_enter,
        #[inline(always)]
        |supernode, pairs, passed| {
            for (j, row) in passed.chunks_exact(pairs.len()).enumerate() {
                let inverse_pivot = panels[supernode.panel().start + j * (supernode.front() + 1)];
                for (&pair, &y) in pairs.iter().zip(row) {
                    energies[pair as usize] += if y.abs() > noise { y * y * inverse_pivot } else { 0.0 };
                }
            }
        },
    );
    energies
}

/// Follows `count` currents up the tree from their `ends`: a position, a current's number and an amount.
///
/// `visit` gets each supernode on the way, the currents that reach it, and a row of their y for each of its nodes.
#[inline(always)]
pub(super) fn climb(
    structure: &Structure,
    panels: &[f64],
    mut ends: Vec<(u32, u32, f64)>,
    count: usize,
    may_enter: &dyn Fn(u32) -> bool,
    mut visit: impl FnMut(&Supernode, &[u32], &[f64]),
) {
    let supernodes = &*structure.supernodes;
    ends.retain(|&(position, ..)| may_enter(structure.owners[position as usize]));
    ends.sort_unstable_by_key(|&(position, pair, _)| (position, pair));
    let mut ends = ends.as_slice();
    let mut stack: Vec<Climbers> = Vec::new();
    let mut front = Front { pairs: Vec::new(), columns: vec![0; count], own: Vec::new(), passed: Vec::new() };
    let mut spare: Vec<(Vec<u32>, Vec<f64>)> = Vec::new();
    loop {
        let parent = |climbers: &Climbers| supernodes[climbers.supernode].parent;
        let entered = ends.first().map_or(ROOT, |&(position, ..)| structure.owners[position as usize]);
        let number = stack.last().map_or(ROOT, parent).min(entered);
        let Some(supernode) = supernodes.get(number as usize) else { return };
        let elder = stack.iter().rposition(|climbers| parent(climbers) != number).map_or(0, |last| last + 1);
        let starting =
            ends.iter().take_while(|&&(position, ..)| (position as usize) < supernode.columns().end).count();
        let starting = ends.split_off(..starting).expect("counted within the slice");

        let (list, mut currents) = spare.pop().unwrap_or_default();
        front.list(
            list,
            stack[elder..]
                .iter()
                .flat_map(|child| &child.pairs)
                .chain(starting.iter().map(|(_, pair, _)| pair)),
        );
        let count = front.pairs.len();
        reset(&mut front.own, supernode.width() * count);
        reset(&mut currents, supernode.below() * count);
        for child in stack.drain(elder..) {
            front.add(
                &child,
                &structure.places[supernodes[child.supernode].rows()],
                supernode.width(),
                &mut currents,
            );
            spare.push((child.pairs, child.currents));
        }
        for &(position, pair, sign) in starting {
            front.own
                [(position - supernode.first) as usize * count + front.columns[pair as usize] as usize] +=
                sign;
        }

        front.pass_on(supernode, &panels[supernode.panel()], &mut currents);
        visit(supernode, &front.pairs, &front.passed);
        if supernode.parent != ROOT && may_enter(supernode.parent) {
            stack.push(Climbers {
                supernode: number as usize,
                pairs: std::mem::take(&mut front.pairs),
                currents,
            });
        } else {
            spare.push((std::mem::take(&mut front.pairs), currents));
        }
    }
}

fn reset(values: &mut Vec<f64>, length: usize) {
    values.clear();
    values.resize(length, 0.0);
}

/// The currents at one supernode's own nodes.
struct Front {
    pairs: Vec<u32>,
    /// The column of each of `pairs`; stale for the others.
    columns: Vec<u32>,
    /// As they arrive, and y = T · `own`.
    own: Vec<f64>,
    passed: Vec<f64>,
}

impl Front {
    /// Gives each arriving pair a column. Where both its ends arrive, they share one.
    fn list<'a>(&mut self, storage: Vec<u32>, arriving: impl Iterator<Item = &'a u32>) {
        self.pairs = storage;
        self.pairs.clear();
        for &pair in arriving {
            if self.pairs.get(self.columns[pair as usize] as usize) != Some(&pair) {
                self.columns[pair as usize] = self.pairs.len() as u32;
                self.pairs.push(pair);
            }
        }
    }

    /// Adds a child's currents to the supernode's own nodes and to those `below` it.
    #[inline(always)]
    fn add(&mut self, child: &Climbers, places: &[u32], width: usize, below: &mut [f64]) {
        let count = self.pairs.len();
        let start = self.columns[child.pairs[0] as usize] as usize;
        let in_a_row = self.pairs[start..].starts_with(&child.pairs);
        let columns: Vec<usize> = match in_a_row {
            true => Vec::new(),
            false => child.pairs.iter().map(|&pair| self.columns[pair as usize] as usize).collect(),
        };
        for (source, &place) in child.currents.chunks_exact(child.pairs.len()).zip(places) {
            let row = match (place as usize).checked_sub(width) {
                None => &mut self.own[place as usize * count..][..count],
                Some(later) => &mut below[later * count..][..count],
            };
            if in_a_row {
                add_scaled(&mut row[start..], source, 1.0);
            } else {
                columns.iter().zip(source).for_each(|(&column, current)| row[column] += current);
            }
        }
    }

    /// `passed` ← T · `own`;  `below` += W · `own`.
    #[inline(always)]
    fn pass_on(&mut self, supernode: &Supernode, panel: &[f64], below: &mut [f64]) {
        let (width, count) = (supernode.width(), self.pairs.len());
        self.passed.clone_from(&self.own);
        if count == 1 {
            for (j, (column, &current)) in panel.chunks_exact(supernode.front()).zip(&self.own).enumerate() {
                add_scaled(&mut self.passed[j + 1..], &column[j + 1..width], current);
                add_scaled(below, &column[width..], current);
            }
        } else if panel.len() * count < SMALL_PRODUCT {
            for (j, (column, currents)) in
                panel.chunks_exact(supernode.front()).zip(self.own.chunks_exact(count)).enumerate()
            {
                let rows = self.passed[(j + 1) * count..]
                    .chunks_exact_mut(count)
                    .chain(below.chunks_exact_mut(count));
                rows.zip(&column[j + 1..]).for_each(|(row, &share)| add_scaled(row, currents, share));
            }
        } else {
            let (t, w) = panel::split(panel, width);
            let own = whole(MatRef::from_row_major_slice(&self.own, width, count));
            if width > 1 {
                dense::multiply(
                    MatMut::from_row_major_slice_mut(&mut self.passed, width, count),
                    Accum::Replace,
                    unit_lower(t),
                    own,
                );
            }
            dense::multiply(
                MatMut::from_row_major_slice_mut(below, supernode.below(), count),
                Accum::Add,
                whole(w),
                own,
            );
        }
    }
}
