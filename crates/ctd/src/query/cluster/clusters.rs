//! A division of the nodes, and how good it is.

use std::cmp::Reverse;

use crate::Graph;

/// A division of the nodes. Clusters are numbered from 0, largest first; equal sizes go by their first node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// Each node's cluster.
    pub labels: Vec<u32>,
    /// Each cluster's number of nodes.
    pub sizes: Vec<usize>,
    /// The weight of the edges that leave each cluster, over the smaller of its volume and the rest's.
    pub conductances: Vec<f64>,
    /// The share of the weight that lies within clusters, less the share that would by chance (Newman and Girvan).
    pub modularity: f64,
    /// What was added to every degree; 0 for the textbook method.
    pub regularization: f64,
    /// The nodes of components too small for a cluster of their own. They are in cluster 0.
    pub strays: usize,
}

/// Numbers the clusters by size, puts the nodes without a label into the largest, and measures each.
pub(super) fn describe(graph: &Graph, found: &[Option<u32>], k: usize, regularization: f64) -> Clusters {
    let mut tallies: Vec<_> = (0..k).map(|label| (Reverse(0), usize::MAX, label)).collect();
    for (node, label) in found.iter().enumerate().filter_map(|(node, &label)| Some((node, label?))) {
        let (Reverse(size), first, _) = &mut tallies[label as usize];
        (*size, *first) = (*size + 1, node.min(*first));
    }
    tallies.retain(|tally| tally.0.0 > 0);
    tallies.sort_unstable();
    let mut numbers = vec![0; k];
    tallies.iter().zip(0..).for_each(|(tally, number)| numbers[tally.2] = number);
    let labels: Vec<u32> =
        found.iter().map(|label| label.map_or(0, |label| numbers[label as usize])).collect();

    let count = tallies.len();
    let (mut sizes, mut volumes, mut cuts) = (vec![0; count], vec![0.0; count], vec![0.0; count]);
    for (&label, degree) in labels.iter().zip(graph.degrees()) {
        sizes[label as usize] += 1;
        volumes[label as usize] += degree;
    }
    for (ends, weight) in graph.edges().iter().zip(graph.weights()) {
        let sides = ends.map(|end| labels[end as usize] as usize);
        if sides[0] != sides[1] {
            sides.into_iter().for_each(|side| cuts[side] += weight);
        }
    }
    let total: f64 = volumes.iter().sum();
    let surplus = |(volume, cut): (&f64, &f64)| (volume - cut) / total - (volume / total).powi(2);
    let modularity = if total > 0.0 { volumes.iter().zip(&cuts).map(surplus).sum() } else { 0.0 };
    // Only the heaviest cluster can outweigh the rest, whose volume is summed so that nothing cancels.
    if let Some(heaviest) = (0..count).max_by(|&a, &b| volumes[a].total_cmp(&volumes[b])) {
        let rest: f64 = (0..count).filter(|&other| other != heaviest).map(|other| volumes[other]).sum();
        volumes[heaviest] = rest.min(volumes[heaviest]);
    }
    let conductances =
        cuts.iter().zip(volumes).map(|(&cut, volume)| if cut > 0.0 { cut / volume } else { 0.0 });
    let strays = found.iter().filter(|label| label.is_none()).count();
    Clusters { labels, sizes, conductances: conductances.collect(), modularity, regularization, strays }
}
