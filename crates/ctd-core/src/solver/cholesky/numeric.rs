//! The multifrontal factorisation: each supernode sums its edges and its children's fill, and eliminates.

use super::elimination_tree::ROOT;
use super::panel;
use super::schedule::{self, Direction, Parcel};
use super::symbolic::Structure;
use crate::graph::Buckets;
use crate::support::aligned::Aligned;
use crate::{Monitor, Result};

/// All panels, one after another.
pub(super) fn factor(
    structure: &Structure,
    edges: &Buckets<(u32, f64)>,
    seconds: f64,
    monitor: &Monitor,
) -> Result<Aligned<f64>> {
    let supernodes = &*structure.supernodes;
    let mut panels = Aligned::zeroed(supernodes.last().map_or(0, |last| last.panel().end))?;
    schedule::sweep(
        supernodes,
        &mut panels,
        Direction::Up,
        ("factoring", seconds, monitor),
        &|number, panel, stack| {
            let supernode = &supernodes[number];
            let (width, below, front) = (supernode.width(), supernode.below(), supernode.front());
            for (column, position) in panel.chunks_exact_mut(front).zip(supernode.columns()) {
                for &(row, weight) in edges.get(position) {
                    column[structure.place(supernode, row).expect("every edge is in the pattern")] = weight;
                }
            }
            let mut update = vec![0.0; below * below];
            for child in schedule::collect(stack, number) {
                let places = &structure.places[supernodes[child.from as usize].rows()];
                for (j, (fill, &place)) in child.values.chunks_exact(places.len()).zip(places).enumerate() {
                    let (column, skipped) = match (place as usize).checked_sub(width) {
                        None => (&mut panel[place as usize * front..][..front], 0),
                        Some(later) => (&mut update[later * below..][..below], width),
                    };
                    for (&row, fill) in places[j + 1..].iter().zip(&fill[j + 1..]) {
                        column[row as usize - skipped] += fill;
                    }
                }
            }
            panel::eliminate(panel, width, &mut update);
            // With one node below there is no pair to fill.
            if supernode.parent != ROOT && below > 1 {
                stack.push(Parcel { from: number as u32, to: supernode.parent, values: update });
            }
        },
    )?;
    Ok(panels)
}
