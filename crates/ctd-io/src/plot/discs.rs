//! Places for a network's nodes: a disc for each cluster, out of which their neighbours pull them.
//!
//! A good cluster stays a clump, and a poor one smears towards those that it is tied to.

use std::f64::consts::TAU;

use ctd_core::Graph;

use super::point::{Point, cluster_count, sunflower};

/// Up to this many discs stand in a ring, where no pull passes over a third. More fill a spiral.
const RING: usize = 12;

/// Discs have this many times their own width to themselves.
const ROOM: f64 = 1.35;

/// A disc is given room for at least this share of the mean cluster.
const LEAST_SIZE: f64 = 0.2;

/// A node goes this share of the way to the centres of its neighbours' discs. Under a half, it stays nearest its own.
const PULL: f64 = 0.45;

pub(super) fn in_discs(graph: &Graph, labels: &[u32]) -> Vec<Point> {
    let mut sizes = vec![0.0; cluster_count(labels)];
    labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
    let least = LEAST_SIZE * labels.len() as f64 / sizes.len() as f64;
    sizes.iter_mut().for_each(|size: &mut f64| *size = size.max(least));
    let centres = if sizes.len() <= RING { ring(&sizes, &ring_order(graph, labels)) } else { spiral(&sizes) };

    // The best connected sit in the middle of their discs.
    let mut nodes: Vec<_> = graph.nodes().collect();
    nodes.sort_by(|&a, &b| graph.degrees()[b as usize].total_cmp(&graph.degrees()[a as usize]));
    let (mut points, mut seated) = (vec![[0.0; 2]; labels.len()], vec![0; sizes.len()]);
    for node in nodes {
        let (own, degree) = (labels[node as usize] as usize, graph.degrees()[node as usize]);
        let seat = sunflower(seated[own], seated[own] as f64);
        seated[own] += 1;
        let mut point = [0, 1].map(|axis| centres[own][axis] + seat[axis]);
        for (neighbour, weight) in graph.adjacency().row(node) {
            let (other, share) = (centres[labels[neighbour as usize] as usize], PULL * weight / degree);
            point = [0, 1].map(|axis| point[axis] + share * (other[axis] - centres[own][axis]));
        }
        points[node as usize] = point;
    }
    points
}

/// The clusters in an order in which each is the most tied, of those left, to the one before.
fn ring_order(graph: &Graph, labels: &[u32]) -> Vec<usize> {
    let mut ties = [[0.0; RING]; RING];
    for (ends, weight) in graph.edges().iter().zip(graph.weights()) {
        let [a, b] = ends.map(|end| labels[end as usize] as usize);
        ties[a][b] += weight;
        ties[b][a] += weight;
    }
    let mut order: Vec<usize> = (0..cluster_count(labels)).collect();
    for placed in 1..order.len() {
        let ties: [f64; RING] = ties[order[placed - 1]];
        order[placed..].sort_by(|&a, &b| ties[b].total_cmp(&ties[a]));
    }
    order
}

fn ring(sizes: &[f64], order: &[usize]) -> Vec<Point> {
    let width = |cluster: usize| 2.0 * ROOM * sizes[cluster].sqrt();
    let length: f64 = order.iter().map(|&cluster| width(cluster)).sum();
    // A chord is shorter than its arc, so the ring grows until it parts every two neighbours.
    let mut radius = 0.0f64;
    for (&a, &b) in order.iter().zip(order.iter().cycle().skip(1)).filter(|(a, b)| a != b) {
        let apart = width(a).midpoint(width(b));
        radius = radius.max(apart / 2.0 / (TAU * apart / length / 2.0).sin());
    }
    let (mut centres, mut passed) = (vec![[0.0; 2]; sizes.len()], -width(order[0]) / 2.0);
    for &cluster in order {
        let (sine, cosine) = (TAU * (passed + width(cluster) / 2.0) / length).sin_cos();
        centres[cluster] = [-radius * cosine, radius * sine];
        passed += width(cluster);
    }
    centres
}

fn spiral(sizes: &[f64]) -> Vec<Point> {
    let (mut centres, mut inside) = (Vec::new(), 0.0);
    for (number, size) in sizes.iter().enumerate() {
        centres.push(sunflower(number, inside + size / 2.0).map(|x| x * ROOM * ROOM));
        inside += size;
    }
    centres
}
