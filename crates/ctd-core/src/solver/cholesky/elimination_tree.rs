//! The elimination tree, its postorder and the factor's column counts, in near-linear time.
//!
//! The methods are Liu's, and Gilbert, Ng and Peyton's.

use crate::graph::Buckets;

pub(super) const ROOT: u32 = u32::MAX;

/// Each node's parent: the first later node in its column of the factor.
pub(super) fn parents(earlier_neighbours: &Buckets<u32>, nodes: usize) -> Vec<u32> {
    let (mut parents, mut ancestors) = (vec![ROOT; nodes], vec![ROOT; nodes]);
    for node in 0..nodes as u32 {
        for &(mut below) in earlier_neighbours.get(node as usize) {
            while below < node {
                let above = std::mem::replace(&mut ancestors[below as usize], node);
                if above == ROOT {
                    parents[below as usize] = node;
                }
                below = above;
            }
        }
    }
    parents
}

/// Each node's place in a postorder that visits children in their present order.
pub(super) fn postorder(parents: &[u32]) -> Vec<u32> {
    let sizes = subtree_sizes(parents);
    // `free[k]` is where the places of k's children that are still to come end.
    let (mut places, mut free) = (vec![0; parents.len()], vec![0; parents.len()]);
    let mut free_for_roots = parents.len() as u32;
    for node in (0..parents.len()).rev() {
        let end = free.get_mut(parents[node] as usize).unwrap_or(&mut free_for_roots);
        places[node] = *end - 1;
        *end -= sizes[node];
        free[node] = places[node];
    }
    places
}

fn subtree_sizes(parents: &[u32]) -> Vec<u32> {
    let mut sizes = vec![1; parents.len()];
    for (node, &parent) in parents.iter().enumerate().filter(|&(_, &parent)| parent != ROOT) {
        sizes[parent as usize] += sizes[node];
    }
    sizes
}

/// The entries in each column of the factor, its diagonal included. The tree must be in postorder.
///
/// Row i of the factor is a subtree: the paths from its earlier neighbours up to i. It is marked by
/// +1 at each of them and −1 where consecutive paths meet and above i, so a subtree's sum is a count.
pub(super) fn column_counts<T>(later_neighbours: &Buckets<(u32, T)>, parents: &[u32]) -> Vec<u32> {
    let nodes = parents.len();
    let mut marks = vec![0i32; nodes];
    let mut previous = vec![ROOT; nodes];
    let mut merged: Vec<u32> = (0..nodes as u32).collect();
    for node in 0..nodes {
        let rows = later_neighbours.get(node).iter().map(|&(row, _)| row as usize);
        for row in rows.chain([node]) {
            marks[node] += 1;
            let before = std::mem::replace(&mut previous[row], node as u32);
            if before != ROOT {
                marks[crate::graph::find_root(&mut merged, before) as usize] -= 1;
            }
        }
        if parents[node] != ROOT {
            marks[parents[node] as usize] += marks[node] - 1;
            merged[node] = parents[node];
        }
    }
    marks.into_iter().map(|count| count as u32).collect()
}
