//! k-means clustering: greedy k-means++ seeds, Lloyd's iteration, and the best of several restarts.
//!
//! On many points the restarts run on a weighted sample, and only the winner is finished on them all.
//! The result depends on the seed, never on the thread count.

mod lloyd;
mod seeding;
#[cfg(test)]
mod tests;
mod weighted;

use std::cmp::Reverse;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use crate::points::Points;
use ctd_core::prices::clustering;
use ctd_core::{Error, Monitor, Result};
use lloyd::Partition;
use weighted::Weighted;

/// The least size of the sample: it ranks restarts to about one part in a hundred.
const SAMPLE: usize = 1 << 14;

/// The least number of sampled points for each cluster.
const SAMPLE_PER_CLUSTER: usize = 256;

/// What to look for, and how hard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KMeans {
    /// k. Fewer clusters come back only if there are fewer distinct points.
    pub clusters: usize,
    /// How many seedings compete.
    pub restarts: usize,
    /// The same seed gives the same clusters.
    pub seed: u64,
}

/// Clusters numbered from 0, largest first; equal sizes go by their first point. None is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clustering {
    /// Each point's cluster.
    pub labels: Vec<u32>,
    /// Each cluster's number of points.
    pub sizes: Vec<usize>,
    /// The sum of squared distances from the points to the means of their clusters.
    pub inertia: f64,
}

impl KMeans {
    /// Looks for `clusters` clusters with ten restarts and seed 0.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, restarts: 10, seed: 0 }
    }

    /// Clusters `points`.
    ///
    /// ```
    /// use ctd_points::{Points, kmeans::KMeans};
    ///
    /// let line = Points::new(&[0.0, 9.0, 1.0, 10.0, 11.0], 1)?;
    /// assert_eq!(KMeans::new(2).run(line, &Default::default())?.labels, [1, 0, 1, 0, 0]);
    /// # Ok::<(), ctd_core::Error>(())
    /// ```
    pub fn run(&self, points: Points<'_>, monitor: &Monitor) -> Result<Clustering> {
        if self.clusters == 0 || self.restarts == 0 {
            return Err(Error::Invalid("k-means needs at least one cluster and one restart".into()));
        } else if points.count() == 0 {
            return Ok(Clustering::default());
        }
        let clusters = self.clusters.min(points.count());
        let size = SAMPLE.max(clusters.saturating_mul(SAMPLE_PER_CLUSTER));
        let visits = size.min(points.count()) as f64 * self.restarts as f64 + points.count() as f64;
        let seconds = visits * clusters as f64 * points.dimensions() as f64 * clustering::TERM;
        monitor.start("clustering", self.restarts.saturating_add(1), seconds)?;

        let mut random = Random::seed_from_u64(self.seed);
        let all = Weighted { points, weights: None };
        let partition = if points.count() <= size {
            self.best_restart(all, clusters, random.next_u64(), monitor)?
        } else {
            let (coordinates, weights) = seeding::sample(points, size, &mut random);
            let points = Points::new(&coordinates, points.dimensions())?;
            let sample = Weighted { points, weights: Some(&weights) };
            let best = self.best_restart(sample, clusters, random.next_u64(), monitor)?;
            lloyd::iterate(all, best.centres, monitor)?
        };
        monitor.advance(1)?;
        Ok(by_falling_size(partition, clusters))
    }

    fn best_restart(
        &self,
        data: Weighted<'_>,
        clusters: usize,
        seed: u64,
        monitor: &Monitor,
    ) -> Result<Partition> {
        let restarts = (0..self.restarts).into_par_iter().map(|restart| {
            let random = &mut Random::seed_from_u64(seed ^ restart as u64);
            let partition =
                lloyd::iterate(data, seeding::centres(data, clusters, random, monitor)?, monitor)?;
            monitor.advance(1).map(|()| partition)
        });
        // The earlier of equals wins, however the reduction is bracketed.
        let best = restarts.try_reduce_with(|a, b| Ok(if b.inertia < a.inertia { b } else { a }));
        best.expect("there is a restart")
    }
}

fn by_falling_size(Partition { mut labels, inertia, .. }: Partition, clusters: usize) -> Clustering {
    let mut sizes = vec![0; clusters];
    let mut order = Vec::new();
    for &label in &labels {
        if sizes[label as usize] == 0 {
            order.push(label as usize);
        }
        sizes[label as usize] += 1;
    }
    order.sort_by_key(|&label| Reverse(sizes[label]));
    let mut rank = vec![0; clusters];
    order.iter().zip(0..).for_each(|(&label, place)| rank[label] = place);
    labels.iter_mut().for_each(|label| *label = rank[*label as usize]);
    Clustering { labels, sizes: order.iter().map(|&label| sizes[label]).collect(), inertia }
}
