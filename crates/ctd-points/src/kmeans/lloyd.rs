//! Lloyd's iteration, with Hamerly's bound: a point that is nearer to its own centre than any other
//! can have come keeps its cluster without a search.

use rayon::prelude::*;

use super::weighted::Weighted;
use crate::points::{Points, squared_distance};
use ctd_core::{InstructionSet, Monitor, Result};

/// The iteration ends when a step lowers the inertia by less than this share.
const TOLERANCE: f64 = 1e-5;

/// Only points without any clusters come near this many steps.
const MAX_STEPS: usize = 300;

/// Points summed by one task. It is fixed, so that sums round alike at any thread count.
const CHUNK: usize = 1 << 13;

/// Centres compared at once: one AVX-512 vector.
const LANES: usize = 8;

pub(super) struct Partition {
    pub labels: Vec<u32>,
    /// Each cluster's mean, by rows.
    pub centres: Vec<f64>,
    pub inertia: f64,
}

/// Sums over each cluster's points.
struct Totals {
    weights: Vec<f64>,
    /// Σ w (x − centre), by rows; offsets keep their digits far from the origin.
    offsets: Vec<f64>,
    /// Σ w ‖x − centre‖² over all clusters.
    inertia: f64,
}

/// Improves `centres` until they settle.
pub(super) fn iterate(data: Weighted<'_>, mut centres: Vec<f64>, monitor: &Monitor) -> Result<Partition> {
    let (count, dimensions) = (data.points.count(), data.points.dimensions());
    let mut labels = vec![0; count];
    // No centre but a point's own is nearer to it than its clearance.
    let mut clearances = vec![0.0; count];
    let mut drift = 0.0;
    for step in 1.. {
        let totals = assign(data, &centres, drift, &mut labels, &mut clearances, monitor)?;
        let mut gain = 0.0;
        drift = 0.0;
        let sums = totals.offsets.chunks(dimensions).zip(&totals.weights);
        for (centre, (offsets, &weight)) in centres.chunks_mut(dimensions).zip(sums).filter(|c| *c.1.1 > 0.0)
        {
            let square: f64 = offsets.iter().map(|offset| (offset / weight).powi(2)).sum();
            centre.iter_mut().zip(offsets).for_each(|(x, offset)| *x += offset / weight);
            // Moving a centre to its mean lowers the inertia by weight · distance².
            gain += weight * square;
            drift = square.sqrt().max(drift);
        }

        let empty = (0..totals.weights.len()).filter(|&cluster| totals.weights[cluster] == 0.0);
        let refilled =
            empty.take_while(|&cluster| refill(data.points, cluster, &mut centres, &mut labels)).count();
        if refilled > 0 {
            drift = f64::INFINITY;
        }
        if step == MAX_STEPS || (refilled == 0 && gain <= TOLERANCE * totals.inertia) {
            break;
        }
    }
    let cost = |point| data.weight(point) * square_to_centre(data.points, point, &centres, labels[point]);
    let costs: Vec<f64> = (0..count).into_par_iter().with_min_len(CHUNK).map(cost).collect();
    Ok(Partition { inertia: costs.iter().sum(), labels, centres })
}

#[inline(always)]
fn square_to_centre(points: Points<'_>, point: usize, centres: &[f64], label: u32) -> f64 {
    let dimensions = points.dimensions();
    squared_distance(points.get(point), &centres[label as usize * dimensions..][..dimensions])
}

/// Gives each point to its nearest centre; none has moved more than `drift` since the last call.
fn assign(
    data: Weighted<'_>,
    centres: &[f64],
    drift: f64,
    labels: &mut [u32],
    clearances: &mut [f64],
    monitor: &Monitor,
) -> Result<Totals> {
    let dimensions = data.points.dimensions();
    let clusters = centres.len() / dimensions;
    let columns = by_columns(centres, dimensions);
    let zero = || Totals { weights: vec![0.0; clusters], offsets: vec![0.0; centres.len()], inertia: 0.0 };
    let chunks = labels.par_chunks_mut(CHUNK).zip(clearances.par_chunks_mut(CHUNK)).enumerate();
    let parts = chunks.map(|(chunk, (labels, clearances))| {
        let mut totals = zero();
        InstructionSet::default().run(
            #[inline(always)]
            || {
                for ((label, clearance), point) in labels.iter_mut().zip(clearances).zip(chunk * CHUNK..) {
                    let (coordinates, weight) = (data.points.get(point), data.weight(point));
                    let mut square = square_to_centre(data.points, point, centres, *label);
                    *clearance = (*clearance - drift).max(0.0);
                    if square >= *clearance * *clearance {
                        (*label, square, *clearance) = nearest(coordinates, &columns);
                    }
                    let row = *label as usize * dimensions..(*label as usize + 1) * dimensions;
                    let offsets = totals.offsets[row.clone()].iter_mut().zip(&centres[row]);
                    offsets.zip(coordinates).for_each(|((sum, centre), x)| *sum += weight * (x - centre));
                    totals.weights[*label as usize] += weight;
                    totals.inertia += weight * square;
                }
            },
        );
        monitor.check().map(|()| totals)
    });
    let mut totals = zero();
    for part in parts.collect::<Result<Vec<_>>>()? {
        totals.weights.iter_mut().zip(part.weights).for_each(|(sum, x)| *sum += x);
        totals.offsets.iter_mut().zip(part.offsets).for_each(|(sum, x)| *sum += x);
        totals.inertia += part.inertia;
    }
    Ok(totals)
}

/// The centres in groups of [`LANES`], axis by axis, padded with centres at infinity.
fn by_columns(centres: &[f64], dimensions: usize) -> Vec<[f64; LANES]> {
    let mut columns = vec![[f64::INFINITY; LANES]; (centres.len() / dimensions).div_ceil(LANES) * dimensions];
    for (cluster, centre) in centres.chunks(dimensions).enumerate() {
        for (column, &x) in columns[cluster / LANES * dimensions..].iter_mut().zip(centre) {
            column[cluster % LANES] = x;
        }
    }
    columns
}

/// The nearest centre, the squared distance to it, and the distance to the next.
#[inline(always)]
fn nearest(point: &[f64], columns: &[[f64; LANES]]) -> (u32, f64, f64) {
    // The bits of a float that is not negative sort as it does, and integers compare without branches.
    let (mut label, mut best, mut second) = (0, f64::INFINITY.to_bits(), f64::INFINITY.to_bits());
    for (group, columns) in columns.chunks_exact(point.len()).enumerate() {
        let mut squares = [0.0; LANES];
        for (x, column) in point.iter().zip(columns) {
            for lane in 0..LANES {
                squares[lane] += (x - column[lane]) * (x - column[lane]);
            }
        }
        for (lane, square) in squares.into_iter().map(f64::to_bits).enumerate() {
            label = std::hint::select_unpredictable(square < best, group * LANES + lane, label);
            second = second.min(square.max(best));
            best = best.min(square);
        }
    }
    (label as u32, f64::from_bits(best), f64::from_bits(second).sqrt())
}

/// Gives an `empty` cluster the point farthest from its centre, with its copies, out of a cluster that
/// has other points too. Returns false if no cluster has two distinct points.
fn refill(points: Points<'_>, empty: usize, centres: &mut [f64], labels: &mut [u32]) -> bool {
    let dimensions = points.dimensions();
    let mut first = vec![None; centres.len() / dimensions];
    let mut mixed = vec![false; first.len()];
    for (point, &label) in labels.iter().enumerate() {
        mixed[label as usize] |= *first[label as usize].get_or_insert(points.get(point)) != points.get(point);
    }
    let movable = (0..labels.len()).filter(|&point| mixed[labels[point] as usize]);
    let squares = movable.map(|point| (square_to_centre(points, point, centres, labels[point]), point));
    let Some((_, farthest)) = squares.max_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
    centres[empty * dimensions..][..dimensions].copy_from_slice(points.get(farthest));
    for point in (0..labels.len()).filter(|&point| points.get(point) == points.get(farthest)) {
        labels[point] = empty as u32;
    }
    true
}
