//! Exact elimination of trees and chains, in linear time and without fill.
//!
//! A node with one or two edges goes without error or subtraction. Neighbours never go in the same
//! round, so a path of n nodes takes log n rounds and a current crosses it in as many steps.

use std::ops::AddAssign;

use super::columns::Eliminations;
use super::network::{Edge, Network};
use crate::support::parallel::{mapped, retain, tally};

/// A network without its trees and chains.
pub(crate) struct Peeled {
    /// The eliminated nodes, in order, and their columns.
    pub order: Vec<u32>,
    pub columns: Eliminations<f64>,
    /// The other nodes, ascending.
    pub rest: Vec<u32>,
    /// The edges between those, by their places in `rest`. A pair may have several.
    pub edges: Vec<Edge>,
}

impl Peeled {
    /// The nodes of the whole network.
    pub fn len(&self) -> usize {
        self.order.len() + self.rest.len()
    }
}

/// A set of edge numbers that can be listed while it has at most two: by their sum and sum of squares.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Incident {
    count: u32,
    sum: u32,
    squares: u64,
}

impl AddAssign for Incident {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.sum = self.sum.wrapping_add(other.sum);
        self.squares = self.squares.wrapping_add(other.squares);
    }
}

impl Incident {
    fn insert(&mut self, edge: u32) {
        *self += Self { count: 1, sum: edge, squares: u64::from(edge).pow(2) };
    }

    fn remove(&mut self, edge: u32) {
        self.count -= 1;
        self.sum = self.sum.wrapping_sub(edge);
        self.squares = self.squares.wrapping_sub(u64::from(edge).pow(2));
    }

    fn list(self) -> (u32, Option<u32>) {
        if self.count == 1 {
            return (self.sum, None);
        }
        // (a − b)² = 2(a² + b²) − (a + b)²
        let gap = (2 * self.squares - u64::from(self.sum).pow(2)).isqrt() as u32;
        let lower = (self.sum - gap) / 2;
        (lower, Some(lower + gap))
    }
}

/// Marks in place of a round number.
const GROUND: u32 = u32::MAX;
const GONE: u32 = u32::MAX - 1;

pub(crate) fn peel(network: &Network) -> Peeled {
    let mut edges = mapped(&network.edges, |&edge| edge);
    let mut incident = tally(network.len(), [edges.len(); 2], |range, incident: &mut [Incident]| {
        for (edge, number) in edges[range.clone()].iter().zip(range.start as u32..) {
            edge.ends.iter().for_each(|&end| incident[end as usize].insert(number));
        }
    });
    // The last round in which each node lost a neighbour.
    let mut touched = vec![0; network.len()];
    network.grounds.iter().for_each(|&ground| touched[ground as usize] = GROUND);

    let (mut order, mut columns) = (Vec::new(), Eliminations::new());
    let mut waiting: Vec<u32> =
        (0..network.len() as u32).filter(|&u| incident[u as usize].count <= 2).collect();
    let mut round = 0;
    while !waiting.is_empty() {
        round += 1;
        for node in std::mem::take(&mut waiting) {
            // A node touched in this round has been queued for the next.
            if touched[node as usize] >= round {
                continue;
            }
            let star = eliminate(node, &mut edges, &mut incident);
            let star = star.iter().flatten().copied();
            for (parent, _) in star.clone() {
                if touched[parent as usize] != GROUND && incident[parent as usize].count <= 2 {
                    touched[parent as usize] = round;
                    waiting.push(parent);
                }
            }
            touched[node as usize] = GONE;
            order.push(node);
            columns.push(star);
        }
    }

    let rest: Vec<u32> = (0..network.len() as u32).filter(|&u| touched[u as usize] != GONE).collect();
    let mut places = touched;
    rest.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
    retain(&mut edges, |edge| {
        edge.ends = edge.ends.map(|end| places[end as usize]);
        edge.weight > 0.0
    });
    Peeled { order, columns, rest, edges }
}

/// Removes `node`, joining its two neighbours in series, and returns its star, heaviest first.
fn eliminate(node: u32, edges: &mut [Edge], incident: &mut [Incident]) -> [Option<(u32, f64)>; 2] {
    let mut detach = |number: u32| {
        let edge = &mut edges[number as usize];
        let other = edge.ends[0] ^ edge.ends[1] ^ node;
        (other, std::mem::take(&mut edge.weight), number)
    };
    let (first, second) = incident[node as usize].list();
    let (first, second) = (detach(first), second.map(detach));
    for (other, _, number) in second.into_iter().chain([first]) {
        incident[other as usize].remove(number);
    }
    match second {
        None => [Some((first.0, first.1)), None],
        Some(second) if second.0 == first.0 => [Some((first.0, first.1 + second.1)), None],
        Some(second) => {
            let (heavy, light) = if first.1 >= second.1 { (first, second) } else { (second, first) };
            let series = Edge { ends: [heavy.0, light.0], weight: light.1 * (heavy.1 / (heavy.1 + light.1)) };
            series.ends.iter().for_each(|&end| incident[end as usize].insert(first.2));
            edges[first.2 as usize] = series;
            [Some((heavy.0, heavy.1)), Some((light.0, light.1))]
        }
    }
}
