//! Random numbers that do not depend on the thread count.

use rand::{Rng, RngExt, SeedableRng};
use rayon::prelude::*;

pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Indices that share a generator. Changing it changes every generated graph.
const CHUNK: usize = 1 << 12;

/// The items that `make` gives for each index below `count`, in order but made in parallel.
pub(crate) fn draw<T: Send, I: IntoIterator<Item = T>>(
    count: usize,
    random: &mut Random,
    make: impl Fn(usize, &mut Random) -> I + Sync,
) -> Vec<T> {
    let seed = random.next_u64();
    let chunks = (0..count.div_ceil(CHUNK)).into_par_iter().flat_map_iter(|chunk| {
        let (mut random, make) = (Random::seed_from_u64(seed ^ chunk as u64), &make);
        (chunk * CHUNK..count.min((chunk + 1) * CHUNK)).flat_map(move |index| make(index, &mut random))
    });
    chunks.collect()
}

/// A standard normal number, by Box and Muller's transform.
pub(crate) fn normal(random: &mut Random) -> f64 {
    let [radius, turn]: [f64; 2] = random.random();
    (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
}

/// A number from 1 up that exceeds x with probability x^−`shape`.
pub(crate) fn pareto(shape: f64, random: &mut Random) -> f64 {
    (1.0 - random.random::<f64>()).powf(-1.0 / shape)
}
