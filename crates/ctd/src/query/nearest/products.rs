//! Shortlists from points, by ‖a − b‖² = ‖a‖² + ‖b‖² − 2 aᵀb on tiles of sources and targets.
//!
//! The products only rule targets out, under a bound on their rounding, and those that are left get their
//! keys from differences. So the result does not depend on how the work is cut, and the products may
//! stop at the first few coordinates: a distance in those is already a lower bound.

use std::collections::HashSet;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::order::Smallest;
use super::points::{Points, squared_distance};
use super::pools::Pools;
use crate::{InstructionSet, Monitor, Node, Result};

/// The sources and the targets of a tile, whose products then stay in the cache.
const SOURCES: usize = 256;
const TARGETS: usize = 96;

/// Products tested at once: one bit each of a mask.
const LANES: usize = 16;

/// The fewest coordinates in a product, and the tiles after which their number is reviewed.
const NARROWEST: usize = 8;
const REVIEW: usize = 32;

/// A key from differences costs as much as this many multiply-adds for each coordinate, and this many more.
const KEY_COST: (usize, usize) = (5, 2000);

/// A search starts with this many nodes around its source for each one on the list.
const SURROUNDINGS: usize = 4;

/// One source's search.
struct Search {
    source: Node,
    /// The nodes that were looked at first, ascending: the source, its neighbours and a few more.
    seen: Vec<Node>,
    best: Smallest,
}

impl Search {
    /// The nodes a few steps away are usually about as near as any, which lets the products rule out most.
    #[inline(always)]
    fn new(points: &Points<'_>, pools: &Pools<'_>, source: Node, length: usize) -> Self {
        let (adjacency, targets) = (pools.graph.adjacency(), pools.targets(pools.component(source)));
        let mut seen = vec![source];
        seen.extend(adjacency.neighbours(source).iter().filter(|&&node| node != source));
        let (linked, mut next) = (seen.len(), 1);
        let (mut known, enough) = (HashSet::<Node>::from_iter(seen.clone()), linked + SURROUNDINGS * length);
        while next < seen.len() && seen.len() < enough {
            let fresh = adjacency.neighbours(seen[next]).iter().filter(|&&node| known.insert(node));
            seen.extend(fresh.take(enough - seen.len()));
            next += 1;
        }
        let mut best = Smallest::new(length);
        for (place, &node) in seen.iter().enumerate() {
            if pools.admits([source, node]) && targets.binary_search(&node).is_ok() {
                best.offer(points.key([source, node], place < linked), node);
            }
        }
        seen.sort_unstable();
        Self { source, seen, best }
    }
}

/// For each of `sources`, all of one component, the `length` targets of least key in no order; or
/// `None` if the points are too coarse there.
pub(super) fn shortlists(
    points: &Points<'_>,
    pools: &Pools<'_>,
    sources: &[Node],
    length: usize,
    monitor: &Monitor,
) -> Result<Vec<Option<Vec<Node>>>> {
    let targets = pools.targets(pools.component(sources[0]));
    let length = length.min(targets.len());
    let stretches = (4 * rayon::current_num_threads()).div_ceil(sources.len().div_ceil(SOURCES));
    let stretch = targets.len().div_ceil(stretches).next_multiple_of(REVIEW * TARGETS);
    let search_group = |sources: &[Node]| {
        let start = |&source: &Node| Search::new(points, pools, source, length);
        let mut searches: Vec<Search> = sources.par_iter().map(start).collect();
        let scan = |targets| {
            InstructionSet::default().dispatch(Scan { points, searches: &searches, targets, monitor })
        };
        let found: Vec<Vec<Smallest>> = targets.par_chunks(stretch).map(scan).collect::<Result<_>>()?;
        for (search, more) in found.iter().flat_map(|found| found.iter().enumerate()) {
            more.items().for_each(|(key, node)| searches[search].best.offer(key, node));
        }
        let finish = |Search { source, best, .. }| {
            let reach = best.items().map(|(key, _)| key).fold(0.0, f64::max);
            points.resolves(source, reach).then(|| best.items().map(|(_, node)| node).collect())
        };
        let lists: Vec<_> = searches.into_iter().map(finish).collect();
        monitor.advance(lists.iter().flatten().count()).map(|()| lists)
    };
    let groups: Vec<Vec<_>> = sources.par_chunks(SOURCES).map(search_group).collect::<Result<_>>()?;
    Ok(groups.into_iter().flatten().collect())
}

/// Finds what some targets add to each search.
struct Scan<'a> {
    points: &'a Points<'a>,
    searches: &'a [Search],
    targets: &'a [Node],
    monitor: &'a Monitor,
}

impl Scan<'_> {
    /// A lower bound on what `node` adds to a key, over the weight, beside the product of `width` coordinates.
    #[inline(always)]
    fn share(&self, node: Node, origin: &[f32]) -> f64 {
        let Points { dim, weight, .. } = *self.points;
        // Lengths, products and keys are each sums of at most `dim` rounded terms.
        let (epsilon, terms) = (f64::from(f32::EPSILON), (3 * dim + 32) as f64);
        let square = f64::from(squared_distance(&self.points.row(node)[..origin.len()], origin));
        let offset = self.points.offset(node) / weight;
        let rounding =
            terms * (epsilon * square + f64::from(f32::MIN_POSITIVE)) + 4.0 * epsilon * offset.abs();
        if square.is_finite() { offset + square - rounding } else { f64::NAN }
    }
}

impl pulp::WithSimd for Scan<'_> {
    type Output = Result<Vec<Smallest>>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let Self { points, searches, .. } = self;
        let (dim, rows) = (points.dim, searches.len().next_multiple_of(LANES));
        let mut sources = vec![0.0; rows * dim];
        for (row, search) in searches.iter().enumerate() {
            sources[row..]
                .iter_mut()
                .step_by(rows)
                .zip(points.row(search.source))
                .for_each(|(to, &x)| *to = x);
        }
        let mut found: Vec<Smallest> = searches.iter().map(|search| search.best.continued()).collect();
        let (mut products, mut gathered, zeros) = (vec![0.0; rows * TARGETS], Vec::new(), vec![0.0; dim]);
        let (mut shares, mut limits) = (vec![0.0; searches.len()], vec![f32::NEG_INFINITY; rows]);
        let limit = |reach: f64, share: f64| ((reach / points.weight - share) as f32).next_up();

        let mut tiles = self.targets.chunks(TARGETS);
        let mut width = dim.min(4 * NARROWEST);
        while tiles.len() > 0 {
            self.monitor.check()?;
            let origin = &zeros[..width];
            for (row, search) in searches.iter().enumerate() {
                shares[row] = self.share(search.source, origin);
                limits[row] = limit(found[row].reach, shares[row]);
            }
            let (budget, mut spent) = (REVIEW * TARGETS * rows * width / 2, 0);
            for tile in tiles.by_ref().take(REVIEW) {
                gathered.clear();
                tile.iter().for_each(|&target| gathered.extend_from_slice(&points.row(target)[..width]));
                matmul(
                    MatMut::from_column_major_slice_mut(&mut products[..rows * tile.len()], rows, tile.len()),
                    Accum::Replace,
                    MatRef::from_column_major_slice(&sources[..rows * width], rows, width),
                    MatRef::from_column_major_slice(&gathered, width, tile.len()),
                    -2.0,
                    Par::Seq,
                );
                for (&target, products) in tile.iter().zip(products.chunks_exact(rows)) {
                    let share = self.share(target, origin) as f32;
                    if !any_within(products, share, &limits) {
                        continue;
                    }
                    for (group, products) in products.as_chunks::<LANES>().0.iter().enumerate() {
                        let mut mask = within(products, share, &limits.as_chunks().0[group]);
                        while mask != 0 {
                            let row = group * LANES + mask.trailing_zeros() as usize;
                            mask &= mask - 1;
                            let Some(search) = searches.get(row) else { break };
                            let key = points.key([search.source, target], false);
                            spent += KEY_COST.0 * dim + KEY_COST.1;
                            if key <= found[row].reach && search.seen.binary_search(&target).is_err() {
                                found[row].offer(key, target);
                                limits[row] = limit(found[row].reach, shares[row]);
                            }
                        }
                    }
                }
                if spent > budget {
                    break;
                }
            }
            if spent > budget {
                width = (width * 3 / 2).next_multiple_of(NARROWEST).min(dim);
            } else if spent < budget / 8 {
                width = (width * 3 / 4 / NARROWEST * NARROWEST).max(NARROWEST).min(dim);
            }
        }
        Ok(found)
    }
}

/// Whether a product, with the target's share, fails to rule the target out. NaN rules nothing out.
#[inline(always)]
fn is_within(product: f32, share: f32, limit: f32) -> bool {
    let is_beyond = product + share > limit;
    !is_beyond
}

#[inline(always)]
fn any_within(products: &[f32], share: f32, limits: &[f32]) -> bool {
    products.iter().zip(limits).fold(false, |any, (&product, &limit)| any | is_within(product, share, limit))
}

#[inline(always)]
fn within(products: &[f32; LANES], share: f32, limits: &[f32; LANES]) -> u32 {
    (0..LANES).fold(0, |mask, lane| mask | u32::from(is_within(products[lane], share, limits[lane])) << lane)
}
