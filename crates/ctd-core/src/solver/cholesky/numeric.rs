//! The multifrontal factorisation: each supernode sums its edges and its children's fill, and eliminates.

use super::elimination_tree::ROOT;
use super::panel;
use super::schedule::{self, Direction, Parcel};
use super::symbolic::Structure;
use crate::graph::Buckets;
use crate::support::aligned::Aligned;
use crate::{Monitor, Result};

/// All panels of an undirected network, one after another.
pub(super) fn factor(
    structure: &Structure,
    edges: &Buckets<(u32, f64)>,
    seconds: f64,
    monitor: &Monitor,
) -> Result<Aligned<f64>> {
    let later = |position| edges.get(position).iter().map(|&(row, weight)| (0, row, weight));
    factor_sides(structure, later, seconds, monitor).map(|[panels]| panels)
}

/// The same for each side. `later` lists a position's entries: a side, a later position and a weight.
pub(super) fn factor_sides<const S: usize, I: Iterator<Item = (usize, u32, f64)>>(
    structure: &Structure,
    later: impl Fn(usize) -> I + Sync,
    seconds: f64,
    monitor: &Monitor,
) -> Result<[Aligned<f64>; S]> {
    let supernodes = &*structure.supernodes;
    let mut sides = zeroed_sides(structure)?;
    schedule::sweep(
        supernodes,
        sides.each_mut().map(|panels| &mut **panels),
        Direction::Up,
        ("factoring", seconds, monitor),
        &|number, panels, stack| {
            let supernode = &supernodes[number];
            let (width, below, front) = (supernode.width(), supernode.below(), supernode.front());
            for (column, position) in supernode.columns().enumerate() {
                for (side, row, weight) in later(position) {
                    let place = structure.place(supernode, row).expect("every edge is in the pattern");
                    panels[side][column * front + place] = weight;
                }
            }
            let mut updates: [Vec<f64>; S] = std::array::from_fn(|_| vec![0.0; below * below]);
            for child in schedule::collect(stack, number) {
                let places = &structure.places[supernodes[child.from as usize].rows()];
                for side in 0..S {
                    add_fill(&child.values[side], places, panels[side], width, &mut updates[side]);
                }
            }
            panel::eliminate(panels, width, updates.each_mut().map(|update| &mut update[..]));
            // With one node below there is no pair to fill.
            if supernode.parent != ROOT && below > 1 {
                stack.push(Parcel { from: number as u32, to: supernode.parent, values: updates });
            }
        },
    )?;
    Ok(sides)
}

/// Room for all the panels of each side.
pub(super) fn zeroed_sides<const S: usize>(structure: &Structure) -> Result<[Aligned<f64>; S]> {
    let entries = structure.supernodes.last().map_or(0, |last| last.panel().end);
    let sides: Vec<_> = (0..S).map(|_| Aligned::zeroed(entries)).collect::<Result<_>>()?;
    Ok(sides.try_into().ok().expect("there is one for each side"))
}

/// Adds a child's `fill`, whose rows have these `places` in the front, to a panel and its update.
#[inline(always)]
fn add_fill(fill: &[f64], places: &[u32], panel: &mut [f64], width: usize, update: &mut [f64]) {
    let front = panel.len() / width;
    let below = front - width;
    for (j, (fill, &place)) in fill.chunks_exact(places.len()).zip(places).enumerate() {
        let (column, skipped) = match (place as usize).checked_sub(width) {
            None => (&mut panel[place as usize * front..][..front], 0),
            Some(later) => (&mut update[later * below..][..below], width),
        };
        for (&row, fill) in places[j + 1..].iter().zip(&fill[j + 1..]) {
            column[row as usize - skipped] += fill;
        }
    }
}
