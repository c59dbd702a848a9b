//! Nearest neighbours in few dimensions, by a k-d tree.
//!
//! The points of a leaf descend the tree together, so that one vector operation tests a box against
//! all of them. Each then scans only the leaves within its own reach. Rounding is monotone, so the
//! computed distance to a box is never more than that to a point inside, and ties are all seen.

use pulp::Simd;
use rayon::prelude::*;

use super::cloud::{Cloud, Patch};
use crate::screen::set_bits;
use crate::smallest::{Heaps, Neighbour};
use ctd_core::prices::neighbours;
use ctd_core::{InstructionSet, Monitor, Node, Result};

/// Each dimension multiplies the visits of a search by this. Fitted to Gaussian points, the hardest common case.
const VISITS_PER_DIMENSION: f64 = 1.9;

/// Points in a leaf: four AVX-512 vectors, and one bit each of a mask.
const LEAF: usize = 32;

/// Leaves searched between two progress reports.
const LEAVES_PER_TASK: usize = 32;

/// One number for each point of a leaf.
type Lanes = [f64; LEAF];

/// Whether the tree is deep enough to split every axis, and so to beat matrix products.
pub(super) fn suits(cloud: &Cloud) -> bool {
    cloud.dimensions <= (cloud.ids.len() / 16).max(1024).ilog2() as usize
}

/// Rearranges `cloud`, and finds the neighbours of its points in their new order.
pub(super) fn search(cloud: &mut Cloud, mut nearest: Heaps<'_>, monitor: &Monitor) -> Result<()> {
    let count = cloud.ids.len();
    let seconds_per_point =
        neighbours::POINT + neighbours::VISIT * VISITS_PER_DIMENSION.powi(cloud.dimensions as i32);
    monitor.start("finding neighbours", count, count as f64 * seconds_per_point)?;
    let tree = Tree::new(cloud, monitor)?;
    let leaves: Vec<_> = tree.ids.chunks(LEAF).map(|ids| nearest.split_off(ids.len())).enumerate().collect();
    leaves.into_par_iter().chunks(LEAVES_PER_TASK).try_for_each(|task| {
        let points = task.iter().map(|(leaf, _)| tree.leaf_ids(*leaf).len()).sum();
        for (leaf, nearest) in task {
            InstructionSet::default().dispatch(Descent { tree: &tree, leaf, nearest });
        }
        monitor.advance(points)
    })
}

/// The left child takes half of a branch's leaves, rounded down. Only the last leaf may be short.
struct Tree<'a> {
    dimensions: usize,
    /// Each branch's least and greatest coordinate on each axis, in preorder.
    boxes: Vec<[f64; 2]>,
    /// Each leaf's coordinates, axis by axis. NaN pads the last: it is within nobody's reach.
    columns: Vec<Lanes>,
    ids: &'a [Node],
}

/// A subtree: its place in preorder, and its run of leaves.
#[derive(Clone, Copy)]
struct Branch {
    index: usize,
    first: usize,
    leaves: usize,
}

impl Branch {
    fn children(self) -> [Self; 2] {
        let Self { index, first, leaves } = self;
        let half = leaves / 2;
        [
            Self { index: index + 1, first, leaves: half },
            Self { index: index + 2 * half, first: first + half, leaves: leaves - half },
        ]
    }
}

impl<'a> Tree<'a> {
    fn new(cloud: &'a mut Cloud, monitor: &Monitor) -> Result<Self> {
        let (dimensions, leaves) = (cloud.dimensions, cloud.ids.len().div_ceil(LEAF));
        let mut boxes = vec![[f64::INFINITY, f64::NEG_INFINITY]; (2 * leaves - 1) * dimensions];
        grow(cloud.whole(), &mut boxes, monitor)?;
        let mut columns = vec![[f64::NAN; LEAF]; leaves * dimensions];
        for (place, point) in cloud.whole().rows().enumerate() {
            for (column, &x) in columns[place / LEAF * dimensions..].iter_mut().zip(point) {
                column[place % LEAF] = x;
            }
        }
        Ok(Self { dimensions, boxes, columns, ids: &cloud.ids })
    }

    #[inline(always)]
    fn bounds(&self, branch: Branch) -> &[[f64; 2]] {
        &self.boxes[branch.index * self.dimensions..][..self.dimensions]
    }

    #[inline(always)]
    fn leaf_columns(&self, leaf: usize) -> &[Lanes] {
        &self.columns[leaf * self.dimensions..][..self.dimensions]
    }

    #[inline(always)]
    fn leaf_ids(&self, leaf: usize) -> &[Node] {
        &self.ids[leaf * LEAF..self.ids.len().min((leaf + 1) * LEAF)]
    }
}

/// Fills the boxes of a subtree, halving its points along their widest axis.
fn grow(part: Patch<'_>, boxes: &mut [[f64; 2]], monitor: &Monitor) -> Result<()> {
    let (bounds, below) = boxes.split_at_mut(part.dimensions);
    for point in part.rows() {
        for ([low, high], &x) in bounds.iter_mut().zip(point) {
            (*low, *high) = (lesser(*low, x), greater(*high, x));
        }
    }
    let leaves = part.ids.len().div_ceil(LEAF);
    if leaves == 1 {
        return Ok(());
    } else if leaves > LEAVES_PER_TASK {
        monitor.check()?;
    }
    let width = |axis: &usize| bounds[*axis][1] - bounds[*axis][0];
    let axis = (0..bounds.len()).max_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or(0);
    let (left, right) = {
        let mut keyed = part.keyed(|point| point[axis]);
        part.split(keyed.select_nth_unstable_by(leaves / 2 * LEAF, |a, b| a.0.total_cmp(&b.0)).0)
    };
    let (left_boxes, right_boxes) = below.split_at_mut((2 * (leaves / 2) - 1) * bounds.len());
    let (left, right) = rayon::join(|| grow(left, left_boxes, monitor), || grow(right, right_boxes, monitor));
    left.and(right)
}

/// The search for the neighbours of one leaf's points.
struct Descent<'a> {
    tree: &'a Tree<'a>,
    leaf: usize,
    nearest: Heaps<'a>,
}

impl pulp::WithSimd for Descent<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { tree, leaf, mut nearest } = self;
        let queries = tree.leaf_columns(leaf);
        let mut reach = [-1.0; LEAF];
        reach[..tree.leaf_ids(leaf).len()].fill(f64::INFINITY);

        let mut pending = Vec::with_capacity(64);
        pending.push(Branch { index: 0, first: 0, leaves: tree.ids.len().div_ceil(LEAF) });
        while let Some(branch) = pending.pop() {
            let active = within(&squares_to_box(simd, queries, tree.bounds(branch)), &reach);
            if active != 0 && branch.leaves > 1 {
                let [left, right] = branch.children();
                let right_first = if (branch.first..branch.first + branch.leaves).contains(&leaf) {
                    leaf >= right.first
                } else {
                    let query = active.trailing_zeros() as usize;
                    square_to_box(queries, query, tree.bounds(right))
                        < square_to_box(queries, query, tree.bounds(left))
                };
                pending.extend(if right_first { [left, right] } else { [right, left] });
                continue;
            }
            let (columns, ids) = (tree.leaf_columns(branch.first), tree.leaf_ids(branch.first));
            for query in set_bits(active) {
                let squares = squares_to_points(simd, queries, query, columns);
                let itself = u32::from(branch.first == leaf) << query;
                for other in set_bits(within(&squares, &[reach[query]; LEAF]) & !itself) {
                    nearest.offer(query, Neighbour { key: squares[other], id: ids[other] });
                    reach[query] = nearest.reach(query);
                }
            }
        }
    }
}

// Unlike `f64::min` and `max`, these are one instruction each.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn squared_gap(x: f64, [low, high]: [f64; 2]) -> f64 {
    let gap = x - lesser(greater(x, low), high);
    gap * gap
}

#[inline(always)]
fn square_to_box(queries: &[Lanes], query: usize, bounds: &[[f64; 2]]) -> f64 {
    queries.iter().zip(bounds).map(|(column, &range)| squared_gap(column[query], range)).sum()
}

// The next two name their vectors: left to itself, the compiler makes ragged ones.
#[inline(always)]
fn squares_to_box<S: Simd>(simd: S, queries: &[Lanes], bounds: &[[f64; 2]]) -> Lanes {
    let mut squares = [0.0; LEAF];
    for (column, &[low, high]) in queries.iter().zip(bounds) {
        let (low, high) = (simd.splat_f64s(low), simd.splat_f64s(high));
        let (sums, xs) = (S::as_mut_simd_f64s(&mut squares).0, S::as_simd_f64s(column).0);
        for vector in 0..sums.len() {
            let gap = simd.sub_f64s(xs[vector], simd.min_f64s(simd.max_f64s(xs[vector], low), high));
            sums[vector] = simd.add_f64s(sums[vector], simd.mul_f64s(gap, gap));
        }
    }
    squares
}

#[inline(always)]
fn squares_to_points<S: Simd>(simd: S, queries: &[Lanes], query: usize, columns: &[Lanes]) -> Lanes {
    let mut squares = [0.0; LEAF];
    for (own, column) in queries.iter().zip(columns) {
        let own = simd.splat_f64s(own[query]);
        let (sums, xs) = (S::as_mut_simd_f64s(&mut squares).0, S::as_simd_f64s(column).0);
        for vector in 0..sums.len() {
            let gap = simd.sub_f64s(own, xs[vector]);
            sums[vector] = simd.add_f64s(sums[vector], simd.mul_f64s(gap, gap));
        }
    }
    squares
}

/// A bit for each lane whose square is within its reach.
#[inline(always)]
fn within(squares: &Lanes, reach: &Lanes) -> u32 {
    let mut mask = 0;
    for lane in 0..LEAF {
        mask |= u32::from(squares[lane] <= reach[lane]) << lane;
    }
    mask
}
