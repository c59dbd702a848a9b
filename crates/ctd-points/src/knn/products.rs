//! Nearest neighbours in many dimensions, by ‖a − b‖² = ‖a‖² + ‖b‖² − 2 aᵀb on blocks of points.
//!
//! The products are in f32 and only rule pairs out, under a bound on their rounding. Every pair that
//! is left gets its distance in f64 from differences, so the result is exact. Each two blocks meet
//! once, and not at all if their bounding balls are out of each other's reach.

use std::sync::Mutex;

use rayon::prelude::*;

use super::cloud::{Cloud, Patch};
use crate::points::squared_distance;
use crate::screen::{Bound, Screen};
use crate::smallest::{Heaps, Neighbour};
use ctd_core::prices::neighbours;
use ctd_core::{InstructionSet, Monitor, Node, Result};

/// The most points in a block. Rounding a block to f32 should cost little beside a product.
const BLOCK: usize = 1024;

/// Rearranges `cloud`, and finds the neighbours of its points in their new order.
pub(super) fn search(cloud: &mut Cloud, mut nearest: Heaps<'_>, monitor: &Monitor) -> Result<()> {
    let products = (cloud.ids.len() as f64).powi(2) / 2.0 * cloud.dimensions as f64;
    let blocks = divide(cloud.whole(), monitor)?;
    let heaps: Vec<_> = blocks.iter().map(|block| Mutex::new(nearest.split_off(block.ids.len()))).collect();
    let count = blocks.len();
    monitor.start("finding neighbours", count * (count + 1) / 2, products * neighbours::PRODUCT)?;
    // Block a meets a XOR round: near blocks first, and none twice in a round, so no lock ever waits.
    for round in 0..count.next_power_of_two() {
        let pairs: Vec<_> =
            (0..count).map(|a| (a, a ^ round)).filter(|&(a, b)| a <= b && b < count).collect();
        pairs.into_par_iter().try_for_each_init(Workspace::default, |workspace, (a, b)| {
            let lock = |block: usize| heaps[block].lock().expect("no search panics");
            let (mut near_a, mut near_b) = (lock(a), (a != b).then(|| lock(b)));
            let (a, b) = (&blocks[a], &blocks[b]);
            let (near_a, near_b) = (&mut *near_a, near_b.as_deref_mut());
            InstructionSet::default().dispatch(Meeting { a, b, near_a, near_b, workspace });
            monitor.advance(1)
        })?;
    }
    Ok(())
}

/// Points that lie together, and a ball around them.
struct Block<'a> {
    coordinates: &'a [f64],
    ids: &'a [Node],
    centre: Vec<f64>,
    radius: f64,
}

impl<'a> Block<'a> {
    fn new(part: Patch<'a>) -> Self {
        let mut centre = vec![0.0; part.dimensions];
        part.rows().for_each(|point| centre.iter_mut().zip(point).for_each(|(sum, x)| *sum += x));
        centre.iter_mut().for_each(|sum| *sum /= part.ids.len() as f64);
        let radius = squared_distance(farthest(&part, &centre), &centre).sqrt();
        Self { coordinates: part.coordinates, ids: part.ids, centre, radius }
    }

    #[inline(always)]
    fn point(&self, place: usize) -> &[f64] {
        &self.coordinates[place * self.centre.len()..][..self.centre.len()]
    }

    /// The distance beyond which none of its points has use for a neighbour.
    fn reach(&self, nearest: &Heaps<'_>) -> f64 {
        (0..self.ids.len()).map(|place| nearest.reach(place)).fold(0.0, f64::max).sqrt()
    }
}

fn farthest<'a>(part: &'a Patch<'_>, from: &[f64]) -> &'a [f64] {
    let squares = part.rows().map(|point| (squared_distance(point, from), point));
    squares.max_by(|a, b| a.0.total_cmp(&b.0)).expect("no part is empty").1
}

/// Cuts across a long axis at its widest gap, which tends to keep clusters apart, down to blocks.
fn divide<'a>(part: Patch<'a>, monitor: &Monitor) -> Result<Vec<Block<'a>>> {
    let count = part.ids.len();
    if count <= BLOCK {
        return Ok(vec![Block::new(part)]);
    }
    monitor.check()?;
    let one_end = farthest(&part, &part.coordinates[..part.dimensions]);
    let other_end = farthest(&part, one_end);
    let mut keyed = part.keyed(|point| squared_distance(point, one_end) - squared_distance(point, other_end));
    keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    // Gaps are measured in the spacing of a bell curve, whose tails would otherwise always win.
    let gap = |&cut: &usize| (keyed[cut].0 - keyed[cut - 1].0) * (cut as f64 * (count - cut) as f64).powi(2);
    let margin = (count / 16).max(BLOCK / 4);
    let cut = (margin..count - margin).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(count / 2);
    let (left, right) = part.split(&keyed[..cut]);
    let (left, right) = rayon::join(|| divide(left, monitor), || divide(right, monitor));
    Ok(left?.into_iter().chain(right?).collect())
}

/// A block in f32, moved and scaled into the unit ball.
#[derive(Default)]
struct Rounded {
    coordinates: Vec<f32>,
    bounds: Vec<Bound>,
}

impl Rounded {
    #[inline(always)]
    fn fill(&mut self, block: &Block<'_>, nearest: Option<&Heaps<'_>>, origin: &[f64], scale: f64) {
        let dimensions = origin.len();
        // With u = ε/2, the product errs by at most d·u (‖a‖² + ‖b‖²); rounding the points, lengths,
        // reaches and sums adds under 16u times that sum. Underflow adds an absolute error.
        let relative = (dimensions + 16) as f64 * f64::from(f32::EPSILON);
        let absolute = (dimensions + 16) as f64 * f64::from(f32::MIN_POSITIVE);
        self.coordinates.resize(block.ids.len() * dimensions, 0.0);
        self.bounds.clear();
        for (place, row) in self.coordinates.chunks_exact_mut(dimensions).enumerate() {
            let point = block.point(place);
            for ((rounded, x), origin) in row.iter_mut().zip(point).zip(origin) {
                *rounded = ((x - origin) * scale) as f32;
            }
            let length = squared_distance(point, origin) * scale * scale;
            let reach = nearest.map_or(f64::NEG_INFINITY, |nearest| nearest.reach(place));
            let (length, reach) = (length * (1.0 - relative) - absolute, reach * scale * scale);
            self.bounds.push(Bound { length: length as f32, reach: reach as f32 });
        }
    }
}

#[derive(Default)]
struct Workspace {
    a: Rounded,
    b: Rounded,
    screen: Screen,
}

/// Offers the points of two blocks to each other. A block that meets itself has no `near_b`.
struct Meeting<'a, 'heaps> {
    a: &'a Block<'a>,
    b: &'a Block<'a>,
    near_a: &'a mut Heaps<'heaps>,
    near_b: Option<&'a mut Heaps<'heaps>>,
    workspace: &'a mut Workspace,
}

impl pulp::WithSimd for Meeting<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self { a, b, near_a, mut near_b, workspace } = self;
        let apart = squared_distance(&a.centre, &b.centre).sqrt();
        let reach = a.reach(near_a).max(near_b.as_ref().map_or(0.0, |near_b| b.reach(near_b)));
        // The slack covers f64's rounding in all four terms.
        if apart > (a.radius + b.radius + reach) * (1.0 + 1e-6) {
            return;
        }
        let scale = 1.0 / a.radius.max(apart + b.radius).max(f64::MIN_POSITIVE.sqrt());
        let Workspace { a: rounded_a, b: rounded_b, screen } = workspace;
        rounded_a.fill(a, Some(near_a), &a.centre, scale);
        rounded_b.fill(b, near_b.as_deref(), &a.centre, scale);
        let dimensions = a.centre.len();
        screen.load(&rounded_a.coordinates, dimensions);
        rounded_a.bounds.iter().enumerate().for_each(|(i, &bound)| screen.set(i, bound));

        let strips = rounded_b.coordinates.chunks(Screen::STRIP * dimensions);
        for (strip, first) in strips.zip((0..).step_by(Screen::STRIP)) {
            screen.meet(
                strip,
                dimensions,
                |j| rounded_b.bounds[first + j],
                #[inline(always)]
                |i, j| {
                    let j = first + j;
                    if a.ids[i] != b.ids[j] {
                        let key = squared_distance(a.point(i), b.point(j));
                        near_a.offer(i, Neighbour { key, id: b.ids[j] });
                        near_b.iter_mut().for_each(|near_b| near_b.offer(j, Neighbour { key, id: a.ids[i] }));
                    }
                    let reach_b = near_b.as_ref().map_or(f64::NEG_INFINITY, |near_b| near_b.reach(j));
                    [near_a.reach(i), reach_b].map(|reach| (reach * scale * scale) as f32)
                },
            );
        }
    }
}
