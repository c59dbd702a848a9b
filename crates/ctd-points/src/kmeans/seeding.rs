//! The random parts of k-means: a sample of the points, and the first centres.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use super::weighted::Weighted;
use crate::points::{Points, squared_distance};
use ctd_core::{InstructionSet, Monitor, Result};

/// Draws indices in proportion to their shares; the last, if all are zero.
struct Lottery(Vec<f64>);

impl Lottery {
    fn new(shares: impl Iterator<Item = f64>) -> Self {
        let running_sum = |sum: &mut f64, share| {
            *sum += share;
            Some(*sum)
        };
        Self(shares.scan(0.0, running_sum).collect())
    }

    fn draw(&self, random: &mut Random) -> usize {
        let (total, rest) = self.0.split_last().expect("there is a point");
        let ticket = total * random.random::<f64>();
        rest.partition_point(|&sum| sum <= ticket)
    }
}

/// The coordinates and weights of a lightweight coreset (Bachem, Lucic and Krause, 2018).
///
/// Half the draws are uniform, and half go by squared distance from the mean. A uniform sample would
/// miss a small cluster far out, which is just what a spectral embedding makes of a small community.
pub(super) fn sample(points: Points<'_>, size: usize, random: &mut Random) -> (Vec<f64>, Vec<f64>) {
    let count = points.count();
    let mut mean = vec![0.0; points.dimensions()];
    for point in 0..count {
        mean.iter_mut().zip(points.get(point)).for_each(|(sum, x)| *sum += x);
    }
    mean.iter_mut().for_each(|sum| *sum /= count as f64);
    let squares: Vec<f64> =
        (0..count).into_par_iter().map(|point| squared_distance(points.get(point), &mean)).collect();
    let variance = (squares.iter().sum::<f64>() / count as f64).max(f64::MIN_POSITIVE);
    let share = |point: usize| 1.0 + squares[point] / variance;

    let lottery = Lottery::new((0..count).map(share));
    let drawn: Vec<usize> = (0..size).map(|_| lottery.draw(random)).collect();
    let coordinates = drawn.iter().flat_map(|&point| points.get(point)).copied().collect();
    (coordinates, drawn.iter().map(|&point| 1.0 / share(point)).collect())
}

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007): each centre is the best of 2 + ln k points drawn
/// by their squared distance from the centres so far.
pub(super) fn centres(
    data: Weighted<'_>,
    clusters: usize,
    random: &mut Random,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let points = data.points;
    let trials = 2 + (clusters as f64).ln() as usize;
    let mut lottery = Lottery::new((0..points.count()).map(|point| data.weight(point)));
    let mut costs = vec![f64::INFINITY; points.count()];
    let mut centres = Vec::with_capacity(clusters * points.dimensions());
    for _ in 0..clusters {
        monitor.check()?;
        let tried = if centres.is_empty() { 1 } else { trials };
        let candidates: Vec<&[f64]> = (0..tried).map(|_| points.get(lottery.draw(random))).collect();
        let mut totals = vec![0.0; tried];
        let mut lowered = vec![0.0; tried * costs.len()];
        InstructionSet::default().run(
            #[inline(always)]
            || {
                for (point, (lowered, cost)) in lowered.chunks_exact_mut(tried).zip(&costs).enumerate() {
                    for ((lowered, total), candidate) in lowered.iter_mut().zip(&mut totals).zip(&candidates)
                    {
                        *lowered =
                            cost.min(data.weight(point) * squared_distance(points.get(point), candidate));
                        *total += *lowered;
                    }
                }
            },
        );
        let best = (0..tried).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
        centres.extend_from_slice(candidates[best]);
        costs = lowered.chunks_exact(tried).map(|lowered| lowered[best]).collect();
        lottery = Lottery::new(costs.iter().copied());
    }
    Ok(centres)
}
