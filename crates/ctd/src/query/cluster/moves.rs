//! Moving single nodes to the cluster where they belong.
//!
//! A network's eigenvectors are all but zero on its fringes, where k-means is left to guess. A node moves only
//! if that raises the modularity and adds nothing to the cut: modularity alone would even out true sizes.

use crate::{Graph, Monitor, Result};

/// Sweeps end once under this share of the nodes moves, or after this many.
const STILL: f64 = 1e-3;
const MOST_SWEEPS: usize = 20;

/// Improves the `labels`, which are under `k`, and empties no cluster. Nodes without one stay so.
pub(super) fn improve(graph: &Graph, labels: &mut [Option<u32>], k: usize, monitor: &Monitor) -> Result<()> {
    let (adjacency, total) = (graph.adjacency(), graph.components().volumes().iter().sum::<f64>());
    // Each cluster's share of the volume, and its nodes.
    let (mut shares, mut sizes) = (vec![0.0; k], vec![0usize; k]);
    for (label, degree) in labels.iter().zip(graph.degrees()) {
        if let Some(label) = *label {
            shares[label as usize] += degree / total;
            sizes[label as usize] += 1;
        }
    }
    // The weight from one node to each cluster, and the clusters that it touches.
    let (mut pulls, mut touched) = (vec![0.0; k], Vec::new());
    for _ in 0..MOST_SWEEPS {
        monitor.check()?;
        let mut moved = 0;
        for node in graph.nodes() {
            let Some(own) = labels[node as usize].map(|label| label as usize) else { continue };
            for (neighbour, weight) in adjacency.row(node).filter(|&(neighbour, _)| neighbour != node) {
                let cluster = labels[neighbour as usize].map_or(own, |label| label as usize);
                if pulls[cluster] == 0.0 {
                    touched.push(cluster);
                }
                pulls[cluster] += weight;
            }
            let degree = graph.degrees()[node as usize];
            shares[own] -= degree / total;
            // Joining a cluster adds 2(pull − degree · share)/vol to the modularity.
            let gain = |cluster: usize| pulls[cluster] - degree * shares[cluster];
            let mut best = own;
            for &cluster in &touched {
                if sizes[own] > 1 && pulls[cluster] >= pulls[own] && gain(cluster) > gain(best) {
                    best = cluster;
                }
            }
            shares[best] += degree / total;
            sizes[own] -= 1;
            sizes[best] += 1;
            labels[node as usize] = Some(best as u32);
            moved += usize::from(best != own);
            touched.drain(..).for_each(|cluster| pulls[cluster] = 0.0);
        }
        if moved as f64 <= STILL * labels.len() as f64 {
            break;
        }
    }
    Ok(())
}
