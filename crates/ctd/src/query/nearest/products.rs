//! Shortlists from points, by a screen of matrix products.
//!
//! The products only rule targets out, under a bound on their rounding, and those that are left get their
//! keys from differences. So the result does not depend on how the work is cut, and the products may
//! stop at the first few coordinates: a distance in those is already a lower bound.

use std::collections::HashSet;

use ctd_points::{Bound, Neighbour, Screen, Smallest};
use rayon::prelude::*;

use super::points::{NodePoints, squared_distance};
use super::pools::Pools;
use crate::{InstructionSet, Monitor, Node, Result};

/// The sources that are screened together.
const SOURCES: usize = 256;

/// A product with fewer sources than this takes no less time.
const FEWEST_ROWS: usize = 16;

/// The fewest coordinates in a product, and the strips after which their number is reviewed.
const NARROWEST: usize = 8;
const REVIEW: usize = 32;

/// A key from differences costs as much as this many multiply-adds for each coordinate, and this many more.
const KEY_COST_A_COORDINATE: usize = 5;
const KEY_COST_BESIDES: usize = 2000;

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
    fn new(points: &NodePoints<'_>, pools: &Pools<'_>, source: Node, length: usize) -> Self {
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
                best.offer(Neighbour { key: points.key([source, node], place < linked), id: node });
            }
        }
        seen.sort_unstable();
        Self { source, seen, best }
    }
}

/// For each of `sources`, all of one component, the `length` targets of least key in no order; or
/// `None` if the points are too coarse there.
pub(super) fn shortlists(
    points: &NodePoints<'_>,
    pools: &Pools<'_>,
    sources: &[Node],
    length: usize,
    monitor: &Monitor,
) -> Result<Vec<Option<Vec<Node>>>> {
    let targets = pools.targets(pools.component(sources[0]));
    let length = length.min(targets.len());
    let stretches = (4 * rayon::current_num_threads()).div_ceil(sources.len().div_ceil(SOURCES));
    let stretch = targets.len().div_ceil(stretches).next_multiple_of(REVIEW * Screen::STRIP);
    let search_group = |sources: &[Node]| {
        let start = |&source: &Node| Search::new(points, pools, source, length);
        let mut searches: Vec<Search> = sources.par_iter().map(start).collect();
        let scan = |targets| {
            InstructionSet::default().dispatch(Scan { points, searches: &searches, targets, monitor })
        };
        let found: Vec<Vec<Smallest>> = targets.par_chunks(stretch).map(scan).collect::<Result<_>>()?;
        for (search, more) in found.iter().flat_map(|found| found.iter().enumerate()) {
            more.items().for_each(|near| searches[search].best.offer(near));
        }
        let finish = |Search { source, best, .. }| {
            let reach = best.items().map(|near| near.key).fold(0.0, f64::max);
            points.resolves(source, reach).then(|| best.items().map(|near| near.id).collect())
        };
        let lists: Vec<_> = searches.into_iter().map(finish).collect();
        monitor.advance(lists.iter().flatten().count()).map(|()| lists)
    };
    let groups: Vec<Vec<_>> = sources.par_chunks(SOURCES).map(search_group).collect::<Result<_>>()?;
    Ok(groups.into_iter().flatten().collect())
}

/// Finds what some targets add to each search.
struct Scan<'a> {
    points: &'a NodePoints<'a>,
    searches: &'a [Search],
    targets: &'a [Node],
    monitor: &'a Monitor,
}

impl Scan<'_> {
    /// A lower bound on what `node` adds to a key, over the weight, beside the product of `width` coordinates.
    #[inline(always)]
    fn share(&self, node: Node, origin: &[f32]) -> f32 {
        let NodePoints { dim, weight, .. } = *self.points;
        // Lengths, products and keys are each sums of at most `dim` rounded terms.
        let (epsilon, terms) = (f64::from(f32::EPSILON), (3 * dim + 32) as f64);
        let square = f64::from(squared_distance(&self.points.row(node)[..origin.len()], origin));
        let offset = self.points.offset(node) / weight;
        let rounding =
            terms * (epsilon * square + f64::from(f32::MIN_POSITIVE)) + 4.0 * epsilon * offset.abs();
        if square.is_finite() { (offset + square - rounding) as f32 } else { f32::NAN }
    }
}

impl pulp::WithSimd for Scan<'_> {
    type Output = Result<Vec<Smallest>>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let Self { points, searches, .. } = self;
        let (dim, mut screen) = (points.dim, Screen::default());
        screen.load(
            &Vec::from_iter(searches.iter().flat_map(|search| points.row(search.source)).copied()),
            dim,
        );
        let mut found: Vec<Smallest> = searches.iter().map(|search| search.best.continued()).collect();
        let (mut gathered, zeros) = (Vec::new(), vec![0.0; dim]);
        let reach = |found: &Smallest| ((found.reach() / points.weight) as f32).next_up();

        let mut strips = self.targets.chunks(Screen::STRIP);
        let mut width = dim.min(4 * NARROWEST);
        while strips.len() > 0 {
            self.monitor.check()?;
            let origin = &zeros[..width];
            for (row, search) in searches.iter().enumerate() {
                screen
                    .set(row, Bound { length: self.share(search.source, origin), reach: reach(&found[row]) });
            }
            let (budget, mut spent) =
                (REVIEW * Screen::STRIP * searches.len().max(FEWEST_ROWS) * width / 2, 0);
            for strip in strips.by_ref().take(REVIEW) {
                gathered.clear();
                strip.iter().for_each(|&target| gathered.extend_from_slice(&points.row(target)[..width]));
                screen.meet(
                    &gathered,
                    width,
                    #[inline(always)]
                    |place| Bound { length: self.share(strip[place], origin), reach: f32::NEG_INFINITY },
                    #[inline(always)]
                    |row, place| {
                        let (search, target) = (&searches[row], strip[place]);
                        let key = points.key([search.source, target], false);
                        spent += KEY_COST_A_COORDINATE * dim + KEY_COST_BESIDES;
                        if key <= found[row].reach() && search.seen.binary_search(&target).is_err() {
                            found[row].offer(Neighbour { key, id: target });
                        }
                        [reach(&found[row]), f32::NEG_INFINITY]
                    },
                );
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
