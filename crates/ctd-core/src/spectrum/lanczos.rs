//! Block Lanczos on A = L⁺M with thick restarts, for components whose solves are cheap or must be exact.
//!
//! A's largest eigenvalues θ are the inverses of the lowest λ. A block has as many vectors as are
//! wanted, so no copy of a repeated eigenvalue is missed. Rounding is relative to the largest θ; if that
//! would swamp the smallest, the leading vectors are locked away and the search starts again without them.

use std::ops::RangeInclusive;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::block::{Block, WIDTH_STEP, combine, gram};
use super::pencil::{Goal, Modes, Pencil, Request, Watch};
use super::small::{self, Axes, product, set_columns};
use crate::solver::Solver;
use crate::{Estimate, Job, Result};

/// The fewest blocks that the basis must have room for. A restart keeps half of them.
pub(super) const LEAST_BLOCKS: usize = 4;

/// The basis has about this many vectors: enough that most searches for a few never restart.
const USUAL_COLUMNS: usize = 160;

/// The basis may grow to this many times its usual size, while restarts cut the error by less than this.
const GROWTH: usize = 3;
const LEAST_GAIN: f64 = 4.0;

/// The usual number of steps, for predictions.
pub(super) const USUAL_STEPS: usize = 8;

/// A random block is nearly all small θ, and each of the first steps only cuts the number that matter by
/// about this factor. Plain products do that as well, and leave nothing to keep in the basis.
const BULK_PER_STEP: usize = 15;

/// The aim of an iterative solve, near the best that it can do.
const SOLVE_ERROR: f64 = 1e-12;

/// The rounding error of a product with A, relative to its length.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The share of the error allowed that may go to a basis that is not quite orthonormal.
const SLACK: f64 = 0.01;

/// Vectors are locked together while their θ is at least this share of the largest.
const WINDOW: f64 = 1e-3;

/// Gaps are measured to this many Ritz values past the last one wanted.
const GUARDS: usize = 4;

/// Ritz values within this ratio may be part of a cluster that is wider than a block.
const CLUSTER: f64 = 1.01;

/// Squared extents in a block: from the first up one pass leaves it orthonormal, and under the second
/// they are rounding noise.
const SOUND_EXTENT: f64 = 1e-2;
const LEAST_EXTENT: f64 = 1e-14;
const MOST_PASSES: usize = 8;

/// The vectors in a block, for `count` eigenpairs.
pub(super) fn width(count: usize) -> usize {
    count.next_multiple_of(WIDTH_STEP)
}

/// The bytes needed with room for `blocks` blocks in the basis.
pub(super) fn memory(nodes: usize, count: usize, blocks: usize) -> u64 {
    // Besides the basis: the next block, the solver's copy of it, and locked vectors.
    (8 * nodes as u64).saturating_mul((width(count) * (blocks + 3)) as u64)
}

/// The Ritz pairs of the basis, largest first, with the lengths of their residuals.
struct Ritz {
    values: Vec<f64>,
    vectors: Mat<f64>,
    residuals: Vec<f64>,
}

impl Ritz {
    /// The error of value `i` of `count`: quadratic in its residual, over the gap to what is not yet found.
    fn error(&self, i: usize, count: usize, width: usize) -> f64 {
        let (value, residual) = (self.values[i], self.residuals[i]);
        let cluster_start = self.values.partition_point(|&other| other > CLUSTER * value);
        let guard = (count + GUARDS).min(cluster_start + width) - 1;
        let gap = self.values.get(guard).map_or(0.0, |beyond| value - beyond - self.residuals[guard]);
        if gap > 2.0 * residual { 2.0 * residual * residual / gap } else { residual }
    }
}

struct Lanczos<'a> {
    pencil: &'a Pencil<'a>,
    solver: &'a dyn Solver,
    /// The most blocks in the basis: at first, and ever.
    capacity: RangeInclusive<usize>,
    /// The constant vector, and then the eigenvectors that are done, padded with zeros.
    locked: Vec<Block<f64>>,
    /// How far the errors of locked vectors may move the remaining θ.
    inherited: f64,
    seed: u64,
}

pub(super) fn solve(pencil: &Pencil<'_>, solver: &dyn Solver, request: Request) -> Result<Modes> {
    let (nodes, width) = (pencil.masses.len(), width(request.count));
    let usual = (USUAL_COLUMNS / width).max(LEAST_BLOCKS + 2);
    let room = (GROWTH * usual).min((nodes - 1) / width - 2);
    let fits = |&blocks: &usize| memory(nodes, request.count, blocks) <= pencil.settings.memory;
    let most = (LEAST_BLOCKS..=room).rfind(fits).unwrap_or(LEAST_BLOCKS);
    if most < usual.min(room) {
        pencil.monitor.note("memory is short, so the search for eigenvalues restarts more often")?;
    }
    let capacity = usual.min(most)..=most;
    let mut constant = Block::zeroed(nodes, 1)?;
    constant.values.fill(pencil.masses.iter().sum::<f64>().sqrt().recip());
    let seed = pencil.settings.seed;
    let mut lanczos = Lanczos { pencil, solver, capacity, locked: vec![constant], inherited: 0.0, seed };
    let (mut modes, mut counts) = (Modes::default(), Vec::new());
    while modes.values.len() < request.count {
        let found = lanczos.search(Request { count: request.count - modes.values.len(), ..request })?;
        counts.push(found.len());
        modes.values.extend(found);
    }
    if request.goal != Goal::Values {
        modes.take_vectors(&Vec::from_iter(lanczos.locked[1..].iter().zip(counts)), 1.0);
    }
    Ok(modes)
}

impl Lanczos<'_> {
    /// Finds and locks the next eigenpairs, all that are asked for if rounding allows, and returns their λ.
    fn search(&mut self, request: Request) -> Result<Vec<Estimate>> {
        let (nodes, count, width) = (self.pencil.masses.len(), request.count, width(request.count));
        let seconds = (USUAL_STEPS * width) as f64 * (self.solver.prices().column + 1e-8 * nodes as f64);
        let mut watch = Watch::start(self.pencil.monitor, request, seconds)?;
        let overflow = || request.failure(f64::INFINITY);

        let mut next = Block::zeroed(nodes, width)?;
        let tiles = (0..width / WIDTH_STEP).map(|_| Block::zeroed(nodes, WIDTH_STEP));
        let mut tiles = tiles.collect::<Result<Vec<_>>>()?;
        self.scramble(&mut next, 0);
        self.orthonormalise(&mut next, &[], 0, 0.0).ok_or_else(overflow)?;
        for _ in 0..(nodes / width).ilog(BULK_PER_STEP) {
            self.multiply(&next, &mut tiles)?;
            next.join(&tiles);
            self.orthonormalise(&mut next, &[], 0, 0.0).ok_or_else(overflow)?;
        }
        let (mut basis, mut spare) = (Vec::new(), Vec::new());
        // VᵀMAV for the basis V; the first block that the next product is not orthogonal to; and A's errors.
        let (mut projected, mut coupled, mut noise) = (Mat::zeros(0, 0), 0, 0.0f64);
        let (mut solve_error, mut slack) = (0.0f64, 0.0);
        let (mut capacity, mut at_restart) = (*self.capacity.start(), f64::INFINITY);
        loop {
            let room = spare.pop().map_or_else(|| Block::zeroed(nodes, width), Ok)?;
            basis.push(std::mem::replace(&mut next, room));
            let (last, size) = (basis.len() - 1, basis.len() * width);
            solve_error = solve_error.max(self.multiply(&basis[last], &mut tiles)?);
            next.join(&tiles);
            let weights = self.orthonormalise(&mut next, &basis, coupled, slack).ok_or_else(overflow)?;
            let (above, onto_next) = weights.split_at_row(weights.nrows() - width);
            projected.resize_with(size, size, |_, _| 0.0);
            set_columns(&mut projected, last * width, above.subrows(above.nrows() - size, size));
            coupled = last;

            let (values, vectors) = small::eigen(projected.as_ref()).ok_or_else(overflow)?;
            let residuals = product(onto_next, vectors.subrows(last * width, width));
            let ritz =
                Ritz { values, vectors, residuals: residuals.col_iter().map(|r| r.norm_l2()).collect() };
            let (values, residuals) = (&ritz.values, &ritz.residuals);
            noise = noise
                .max((ROUNDING + slack) * weights.norm_max().max(values[0]) + solve_error * values[0].sqrt());
            if last > 0 && self.locked.len() == 1 {
                slack =
                    SLACK * values[count - 1] / weights.norm_max().max(values[0]) / request.excess(1.0, 1.0);
            }
            let blur = noise + self.inherited;
            let error = |i: usize| ritz.error(i, count, width) + blur;
            let excess = |i: usize| request.excess(error(i) / values[i], (residuals[i] + blur) / values[i]);
            let worst = |count: usize| (0..count).map(excess).fold(0.0, f64::max);

            let is_in_reach = |value: f64| request.excess(blur / value, blur / value) <= 0.5;
            let window = values[..count].partition_point(|&x| x >= WINDOW * values[0] && is_in_reach(x));
            let has_stalled =
                watch.has_stalled(worst(count), values[..count].iter().map(|x| x.abs().recip()))?;
            let is_settled = || has_stalled || residuals[..window].iter().all(|&residual| residual <= noise);
            let done = match window {
                _ if !watch.may_stop() => 0,
                _ if worst(count) <= 1.0 => count,
                1.. if !is_in_reach(values[count - 1]) && is_settled() && worst(window) <= 1.0 => window,
                0 => return Err(request.failure(watch.best)),
                _ if has_stalled => return Err(request.failure(watch.best)),
                _ => 0,
            };
            if done > 0 {
                drop((next, tiles, spare));
                if done < count || request.goal != Goal::Values {
                    self.lock(&basis, ritz.vectors.subcols(0, done))?;
                }
                self.inherited += (0..done).map(|i| (residuals[i] + noise).powi(2) / values[i]).sum::<f64>();
                return Ok((0..done)
                    .map(|i| Estimate::rounded(values[i].recip(), error(i) / values[i]))
                    .collect());
            }
            if basis.len() == capacity {
                // Restarts that cut through a cluster of eigenvalues gain little, so then the basis grows.
                let is_slow = watch.best * LEAST_GAIN > std::mem::replace(&mut at_restart, watch.best);
                if is_slow && capacity < *self.capacity.end() {
                    capacity = (capacity + 2).min(*self.capacity.end());
                    continue;
                }
                let kept = capacity / 2 * width;
                let dropped = basis.split_off(capacity / 2);
                combine(&mut basis, &Vec::from_iter(&dropped), ritz.vectors.subcols(0, kept));
                spare = dropped;
                projected = Mat::from_fn(kept, kept, |i, j| if i == j { values[i] } else { 0.0 });
                coupled = 0;
            }
        }
    }

    /// `tiles` ← A · `block`, up to a constant. Returns the largest error of a column in the energy norm.
    fn multiply(&self, block: &Block<f64>, tiles: &mut [Block<f64>]) -> Result<f64> {
        let job = &Job { error: SOLVE_ERROR, monitor: self.pencil.monitor.muted() };
        let solve = |(number, tile): (usize, &mut Block<f64>)| {
            tile.weigh(block, number * WIDTH_STEP, &self.pencil.masses);
            self.solver.solve_tile(bytemuck::cast_slice_mut(&mut tile.values), job)
        };
        let errors: Vec<f64> = tiles.par_iter_mut().enumerate().map(solve).collect::<Result<_>>()?;
        Ok(errors.into_iter().fold(0.0, f64::max))
    }

    /// Makes the columns from `first` on random, and of about unit length.
    fn scramble(&mut self, block: &mut Block<f64>, first: usize) {
        let masses = &self.pencil.masses;
        self.seed = self.seed.wrapping_add(1);
        block.scramble(first..block.width, self.seed, |row| (3.0 / masses.len() as f64 / masses[row]).sqrt());
    }

    /// Makes `block` orthonormal, and orthogonal to the locked vectors and to `basis`, of which only the
    /// blocks from `coupled` on overlap with it by more than rounding. Returns the weights that give the
    /// old block from the locked vectors, the basis and the new block; `None` after an overflow.
    /// Inner products that are off by under `slack` are let be.
    fn orthonormalise(
        &mut self,
        block: &mut Block<f64>,
        basis: &[Block<f64>],
        coupled: usize,
        slack: f64,
    ) -> Option<Mat<f64>> {
        let (pencil, width) = (self.pencil, block.width);
        let locked: usize = self.locked.iter().map(|block| block.width).sum();
        let known = locked + basis.len() * width;
        let mut weights = Mat::from_fn(known + width, width, |i, j| f64::from(i == known + j));
        for pass in 0..MOST_PASSES {
            let skipped = if pass == 0 { coupled } else { 0 };
            let against: Vec<_> = self.locked.iter().chain(&basis[skipped..]).collect();
            let all = [&against[..], &[block]].concat();
            let products = gram(&all, &[(block, Some(&pencil.masses))], pencil.settings.simd);
            let (overlap, own) = products.split_at_row(products.nrows() - width);
            // A solve magnifies what is left of the constant, by up to √n.
            let constant = overlap.row(0).norm_max() * (block.rows() as f64).sqrt();
            let skew = (own - Mat::<f64>::identity(width, width)).norm_max();
            if skipped == 0 && [constant, skew, overlap.norm_max()].iter().all(|&fault| fault < slack) {
                return Some(weights);
            }
            // What is left after projection has the inner products WᵀW − CᵀC.
            let rest = own - product(overlap.transpose(), overlap);
            let mut axes = Axes::new(rest.as_ref(), |column| own[(column, column)])?;
            let real = axes.extents.partition_point(|&extent| extent > LEAST_EXTENT);
            axes.extents[real..].fill(LEAST_EXTENT);
            let (whitening, so_far) = (axes.whitening(width), weights.subrows(known, width).to_owned());
            let removed = -product(overlap, whitening.as_ref());
            combine(std::slice::from_mut(block), &against, faer::concat![[whitening], [removed]].as_ref());

            for (row, gained) in product(overlap, so_far.as_ref()).row_iter().enumerate() {
                let mut row = weights.row_mut(if row < locked { row } else { row + skipped * width });
                row += gained;
            }
            weights.subrows_mut(known, width).copy_from(product(axes.colouring().as_ref(), so_far.as_ref()));
            if skipped == 0 && axes.extents[width - 1] >= SOUND_EXTENT {
                return Some(weights);
            }
            // Directions that are still missing after three passes weigh nothing: the Krylov space has closed.
            if pass >= 2 && real < width {
                self.scramble(block, real);
                weights.subrows_mut(known + real, width - real).fill(0.0);
            }
        }
        None
    }

    /// Adds the combinations `weights` of the basis to the locked vectors.
    fn lock(&mut self, basis: &[Block<f64>], weights: MatRef<'_, f64>) -> Result<()> {
        let (count, width) = (weights.ncols(), width(weights.ncols()));
        let mut block = [Block::zeroed(self.pencil.masses.len(), width)?];
        let mut padded = Mat::zeros(width + weights.nrows(), width);
        padded.submatrix_mut(width, 0, weights.nrows(), count).copy_from(weights);
        combine(&mut block, &Vec::from_iter(basis), padded.as_ref());
        self.locked.extend(block);
        Ok(())
    }
}
