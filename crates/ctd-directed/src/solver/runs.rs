//! Pairs that share an end, and so can share a solve.

use ctd_core::Pair;
use rayon::prelude::*;

/// The ends of a pair.
pub(crate) const SOURCE: usize = 0;
pub(crate) const TARGET: usize = 1;

/// The places of the pairs that have one `hub` at one of their ends.
pub(crate) struct Run {
    pub hub: u32,
    pub places: Vec<usize>,
}

/// Groups the `pairs` at `places` by one `end`, and keeps the groups of at `least` so many, by ascending hub.
pub(crate) fn runs(pairs: &[Pair], mut places: Vec<usize>, end: usize, least: f64) -> Vec<Run> {
    if (places.len() as f64) < least {
        return Vec::new();
    }
    places.par_sort_unstable_by_key(|&place| (pairs[place][end], place));
    let groups =
        places.chunk_by(|&a, &b| pairs[a][end] == pairs[b][end]).filter(|same| same.len() as f64 >= least);
    groups.map(|same| Run { hub: pairs[same[0]][end], places: same.to_vec() }).collect()
}

/// The number of pairs in `runs`.
pub(crate) fn covered(runs: &[Run]) -> f64 {
    runs.iter().map(|run| run.places.len() as f64).sum()
}

/// Each pair, and then each the other way round.
pub(crate) fn both_ways(pairs: &[Pair]) -> Vec<Pair> {
    pairs.iter().copied().chain(pairs.iter().map(|&[u, v]| [v, u])).collect()
}

/// The sum of the two values that each pair has among [`both_ways`].
pub(crate) fn there_and_back<T: Copy + std::ops::Add<Output = T>>(values: Vec<T>) -> Vec<T> {
    let (there, back) = values.split_at(values.len() / 2);
    there.iter().zip(back).map(|(&there, &back)| there + back).collect()
}
