//! The entries of random-walk eigenvectors at nodes of very little mass.
//!
//! An eigensolver's errors are small beside √m_u · x_u, which says nothing of x_u where m_u is tiny,
//! as at the outliers of a Gaussian kernel. There x_u = Σ w x_v / (Σ w + leak − λ m_u) settles it.

use super::pencil::{Modes, Pencil};
use crate::graph::Buckets;

/// A node is light under this share of the mean mass.
const LIGHT: f64 = 1e-4;

/// A node whose pivot is under this share of its mass is near resonance, and its equation says little.
const LEAST_PIVOT: f64 = 0.01;

/// Sweeps end once no entry moves by this share of the largest, or after this many.
const STILL: f64 = 1e-12;
const MOST_SWEEPS: usize = 100;

/// Settles the light nodes' entries, as far as that moves √m_u · x_u by no more than `slack`.
pub(super) fn settle(pencil: &Pencil<'_>, modes: &mut Modes, slack: f64) {
    let (masses, width) = (&pencil.masses, modes.values.len());
    let limit = LIGHT * masses.iter().sum::<f64>() / masses.len() as f64;
    let mut light: Vec<usize> = (0..masses.len()).filter(|&node| masses[node] < limit).collect();
    if light.is_empty() {
        return;
    }
    light.sort_by(|&a, &b| masses[b].total_cmp(&masses[a]));
    let edges = (pencil.edges)();
    let rows = Buckets::new(masses.len(), || {
        let halves = edges
            .iter()
            .flat_map(|edge| [0, 1].map(|side| (edge.ends[side], (edge.ends[1 - side], edge.weight))));
        halves.filter(|&(node, _)| masses[node as usize] < limit)
    });
    for (column, value) in modes.values.iter().enumerate() {
        let (x, at) = (&mut modes.vectors, |node: usize| node * width + column);
        let heavy = (0..masses.len()).filter(|&node| masses[node] >= limit);
        let size = heavy.map(|node| x[at(node)].abs()).fold(0.0, f64::max);
        let pivot = |node: usize| {
            rows.get(node).iter().map(|link| link.1).sum::<f64>() + pencil.leak - value.value * masses[node]
        };
        let unsure = light.iter().map(|&node| (node, x[at(node)], pivot(node)));
        let unsure: Vec<_> = unsure
            .filter(|&(node, old, pivot)| {
                old.abs() * masses[node].sqrt() < slack && pivot.abs() > LEAST_PIVOT * masses[node]
            })
            .collect();
        unsure.iter().filter(|&&(_, old, _)| old.abs() > size).for_each(|&(node, ..)| x[at(node)] = 0.0);
        for _ in 0..MOST_SWEEPS {
            let mut moved = 0.0f64;
            for &(node, old, pivot) in &unsure {
                let new: f64 =
                    rows.get(node).iter().map(|&(other, w)| w / pivot * x[at(other as usize)]).sum();
                let new = if (new - old).abs() * masses[node].sqrt() <= slack { new } else { old };
                moved = moved.max((new - std::mem::replace(&mut x[at(node)], new)).abs());
            }
            if moved <= STILL * size {
                break;
            }
        }
    }
}
