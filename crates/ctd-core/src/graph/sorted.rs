//! Rows in the order of a matrix, as most programs write them. Their repeats are known without a sort.

use rayon::prelude::*;

use super::Pair;

/// Rows whose mirror images are compared in one task.
const TASK: usize = 1 << 14;

/// Whether the rows are one triangle of a matrix, by rows or by columns, with no pair twice.
pub(super) fn are_triangle(ends: &[Pair]) -> bool {
    /// Up to here, comparing every two neighbours is quicker than sorting them.
    const FEW: usize = 16;
    let Some(key) = (0..2).find(|&key| ends.is_sorted_by_key(|pair| pair[key])) else { return false };
    let triangular = ends.iter().all(|[u, v]| u <= v) || ends.iter().all(|[u, v]| u >= v);
    let distinct = |group: &[Pair]| {
        if group.len() <= FEW {
            return (1..group.len()).all(|row| !group[..row].contains(&group[row]));
        }
        let mut others: Vec<_> = group.iter().map(|pair| pair[1 - key]).collect();
        others.sort_unstable();
        others.is_sorted_by(|a, b| a < b)
    };
    triangular && ends.par_chunk_by(|a, b| a[key] == b[key]).all(distinct)
}

/// If the rows are a whole symmetric matrix, by rows or by columns, the end that they are sorted by.
///
/// `are_alike` compares the weights of a row and of its later mirror image.
pub(super) fn symmetric_key(
    nodes: usize,
    ends: &[Pair],
    are_alike: impl Fn(usize, usize) -> bool + Sync,
) -> Option<usize> {
    let key = (0..2).find(|&key| ends.is_sorted_by(|a, b| (a[key], a[1 - key]) < (b[key], b[1 - key])))?;
    let mut next = vec![0; nodes];
    (0..ends.len()).rev().for_each(|row| next[ends[row][key] as usize] = row as u32);
    // A node's earlier neighbours name it in the order in which it lists them.
    let mut images = Vec::with_capacity(ends.len() / 2);
    for (pair, row) in ends.iter().zip(0u32..).filter(|(pair, _)| pair[key] < pair[1 - key]) {
        let image = &mut next[pair[1 - key] as usize];
        images.push([row, std::mem::replace(image, *image + 1)]);
    }
    let is_image = |&[row, image]: &[u32; 2]| {
        let ([u, v], image) = (ends[row as usize], image as usize);
        image < ends.len() && (ends[image] == [v, u]) & are_alike(row as usize, image)
    };
    let all_match = |task: &[[u32; 2]]| task.iter().filter(|&rows| is_image(rows)).count() == task.len();
    let later = ends.iter().filter(|pair| pair[key] > pair[1 - key]).count();
    (later == images.len() && images.par_chunks(TASK).all(all_match)).then_some(key)
}
