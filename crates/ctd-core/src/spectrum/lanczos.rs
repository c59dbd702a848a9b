//! Block Lanczos on A = L⁺M with thick restarts, for components whose solves are cheap or must be exact.
//!
//! A's largest eigenvalues θ are the inverses of the lowest λ. A block has as many vectors as are
//! wanted, so no copy of a repeated eigenvalue is missed. Rounding is relative to the largest θ; if that
//! would swamp the smallest, the leading vectors are locked away and the search starts again without them.
//! A slow search also locks what it has, and starts again on (L − σM)⁻¹M.

use std::ops::RangeInclusive;

use bytemuck::cast_slice_mut;
use faer::Mat;
use rayon::prelude::*;

use super::basis::{LEAST_BLOCKS, memory, step_seconds, width};
use super::block::{Block, WIDTH_STEP, combine};
use super::locked::Locked;
use super::pencil::{Goal, Modes, Pencil, Request, Watch};
use super::ritz::Ritz;
use super::shifts::{Precision, Shift, Shifter};
use super::small::{self, product, set_columns};
use crate::solver::Solver;
use crate::{Estimate, Job, Result};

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

/// The plain products that clear a block of eigenvectors far from the shift, which residuals in θ barely show.
const LEAST_SHIFTED_PRODUCTS: u32 = 3;

/// The aim of an iterative solve, near the best that it can do.
const SOLVE_ERROR: f64 = 1e-12;

/// The rounding error of a product with A, relative to its length.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The share of the error allowed that may go to a basis that is not quite orthonormal.
const SLACK: f64 = 0.01;

/// What multiplies by A.
enum Inverse<'a> {
    Plain(&'a Solver),
    Shifted(Box<Shift>),
}

impl Inverse<'_> {
    fn sigma(&self) -> f64 {
        match self {
            Self::Plain(_) => 0.0,
            Self::Shifted(shift) => shift.sigma,
        }
    }

    fn solve_seconds(&self) -> f64 {
        match self {
            Self::Plain(solver) => solver.prices().column,
            Self::Shifted(shift) => shift.prices.column,
        }
    }

    /// `tiles` ← A · `block`, up to a constant. Returns the largest error of a column in the energy norm.
    fn multiply(
        &self,
        pencil: &Pencil<'_>,
        block: &Block<f64>,
        tiles: &mut [Block<f64>],
        refines: bool,
    ) -> Result<f64> {
        let job = &Job { error: SOLVE_ERROR, monitor: pencil.monitor.muted() };
        let solve = |(number, tile): (usize, &mut Block<f64>)| {
            tile.weigh(block, number * WIDTH_STEP, &pencil.masses);
            match self {
                Self::Plain(solver) => solver.solve_tile(cast_slice_mut(&mut tile.values), job),
                Self::Shifted(shift) => shift.solve(tile, refines, job).map(|()| 0.0),
            }
        };
        let errors: Vec<f64> = tiles.par_iter_mut().enumerate().map(solve).collect::<Result<_>>()?;
        Ok(errors.into_iter().fold(0.0, f64::max))
    }
}

/// The lowest eigenpairs. It starts with a shift if it is told the `lowest` eigenvalue, or has no `solver`.
pub(super) fn solve(
    pencil: &Pencil<'_>,
    solver: Option<&Solver>,
    request: Request,
    shifter: &mut Shifter<'_>,
    lowest: Option<Estimate>,
) -> Result<Modes> {
    let mut locked = Locked::new(pencil)?;
    let mut inverse = solver.map(Inverse::Plain);
    let mut next = lowest;
    if solver.is_none() && lowest.is_none() {
        shifter.would_pay(f64::INFINITY)?;
        next = Some(Estimate::exact(0.0));
    }
    let mut is_told = false;
    while locked.values.len() < request.count {
        if let Some(next) = next {
            let sigma = inverse.take().map_or(0.0, |inverse| inverse.sigma());
            inverse = shifter.shift(sigma, next, &locked.values)?.map(Box::new).map(Inverse::Shifted);
        }
        let inverse = inverse.as_ref().ok_or_else(|| request.failure(f64::INFINITY))?;
        let room = Room::new(pencil, request.count, shifter.memory());
        if room.is_short && !std::mem::replace(&mut is_told, true) {
            pencil.monitor.note("memory is short, so the search for eigenvalues restarts more often")?;
        }
        let request = Request { count: request.count - locked.values.len(), ..request };
        next = Search { pencil, inverse, request, locked: &mut locked, shifter }.run(room.blocks)?;
    }
    Ok(locked.into_modes(request.goal))
}

/// How large the basis may be.
struct Room {
    /// The most blocks: at first, and ever.
    blocks: RangeInclusive<usize>,
    is_short: bool,
}

impl Room {
    fn new(pencil: &Pencil<'_>, count: usize, taken: u64) -> Self {
        let (nodes, width) = (pencil.masses.len(), width(count));
        let usual = (USUAL_COLUMNS / width).max(LEAST_BLOCKS + 2);
        let room = (GROWTH * usual).min((nodes - 1) / width - 2);
        let fits = |&blocks: &usize| memory(nodes, count, blocks) + taken <= pencil.settings.memory.spare();
        let most = (LEAST_BLOCKS..=room).rfind(fits).unwrap_or(LEAST_BLOCKS);
        Self { blocks: usual.min(most)..=most, is_short: most < usual.min(room) }
    }
}

/// What to do after a step.
enum Verdict {
    GoOn,
    /// Lock this many pairs, and search again for any others.
    Lock(usize),
    /// The same, with a shift under the first of the others.
    LockAndShift(usize),
}

/// One run of Lanczos from a random block.
struct Search<'a, 'b, 'c> {
    pencil: &'a Pencil<'a>,
    inverse: &'a Inverse<'a>,
    request: Request,
    locked: &'a mut Locked<'b>,
    shifter: &'a mut Shifter<'c>,
}

impl Search<'_, '_, '_> {
    /// Finds and locks the next eigenpairs, all that are asked for if rounding and time allow.
    /// Returns the eigenvalue to shift to, if the others want that.
    fn run(mut self, blocks: RangeInclusive<usize>) -> Result<Option<Estimate>> {
        let (pencil, request, sigma) = (self.pencil, self.request, self.inverse.sigma());
        let (nodes, count, width) = (pencil.masses.len(), request.count, width(request.count));
        let mut watch = Watch::start(pencil.monitor, request, USUAL_STEPS as f64 * self.step_seconds())?;
        let overflow = || request.failure(f64::INFINITY);

        let tiles = (0..width / WIDTH_STEP).map(|_| Block::zeroed(nodes, WIDTH_STEP));
        let mut tiles = tiles.collect::<Result<Vec<_>>>()?;
        let mut next = self.first_block(&mut tiles)?;
        let Precision { refines, mut noise } = match self.inverse {
            Inverse::Plain(_) => Precision::default(),
            Inverse::Shifted(shift) => shift.precision(pencil, &next, request)?,
        };
        // A locked vector that is tilted by δ leaves δ² of its θ behind.
        let locked = self.locked.values.iter().zip(&self.locked.tilts);
        let inherited: f64 = locked.map(|(found, tilt)| tilt * tilt / (found.value - sigma).abs()).sum();
        let (mut basis, mut spare) = (Vec::new(), Vec::new());
        // VᵀMAV for the basis V, and the first block that the next product is not orthogonal to.
        let (mut projected, mut coupled) = (Mat::zeros(0, 0), 0);
        let (mut solve_error, mut slack, mut skew) = (0.0f64, 0.0, 0.0f64);
        let (mut capacity, mut at_restart) = (*blocks.start(), f64::INFINITY);
        loop {
            let room = spare.pop().map_or_else(|| Block::zeroed(nodes, width), Ok)?;
            basis.push(std::mem::replace(&mut next, room));
            let (last, size) = (basis.len() - 1, basis.len() * width);
            solve_error =
                solve_error.max(self.inverse.multiply(pencil, &basis[last], &mut tiles, refines)?);
            next.join(&tiles);
            let weights =
                self.locked.orthonormalise(&mut next, &basis, coupled, slack).ok_or_else(overflow)?;
            let (above, onto_next) = weights.split_at_row(weights.nrows() - width);
            projected.resize_with(size, size, |_, _| 0.0);
            set_columns(&mut projected, last * width, above.subrows(above.nrows() - size, size));
            coupled = last;

            let (values, vectors) = small::eigen(projected.as_ref()).ok_or_else(overflow)?;
            let residuals = product(onto_next, vectors.subrows(last * width, width));
            let residuals = residuals.col_iter().map(|residual| residual.norm_l2()).collect();
            let largest = weights.norm_max().max(values[0]);
            // Rounding moves each λ by a share of itself, and dθ = θ² dλ.
            let drift = f64::EPSILON * sigma.abs() * values[0] * values[0];
            noise = noise.max(ROUNDING * largest + solve_error * values[0].sqrt() + drift);
            skew = skew.max(slack * largest);
            if last > 0 && self.locked.values.is_empty() {
                slack = SLACK * values[count - 1] / largest / request.excess(1.0, 1.0);
            }
            let ritz =
                Ritz { values, vectors, residuals, sigma, noise, skew, inherited, request, width, nodes };

            let (done, shifts) = match self.judge(&ritz, &mut watch)? {
                Verdict::GoOn => (0, false),
                Verdict::Lock(done) => (done, false),
                Verdict::LockAndShift(done) => (done, true),
            };
            if done > 0 || shifts {
                drop((next, tiles, spare));
                if done > 0 && (done < count || request.goal != Goal::Values) {
                    self.locked.add_vectors(&basis, ritz.vectors.subcols(0, done))?;
                }
                self.locked.values.extend((0..done).map(|i| ritz.eigenvalue(i)));
                self.locked.tilts.extend((0..done).map(|i| ritz.tilt(i)));
                return Ok(shifts.then(|| ritz.eigenvalue(done)));
            }
            if basis.len() == capacity {
                // Restarts that cut through a cluster of eigenvalues gain little, so then the basis grows.
                let is_slow = watch.best() * LEAST_GAIN > std::mem::replace(&mut at_restart, watch.best());
                if is_slow && capacity < *blocks.end() {
                    capacity = (capacity + 2).min(*blocks.end());
                    continue;
                }
                let kept = capacity / 2 * width;
                let dropped = basis.split_off(capacity / 2);
                combine(&mut basis, &Vec::from_iter(&dropped), ritz.vectors.subcols(0, kept));
                spare = dropped;
                projected = Mat::from_fn(kept, kept, |i, j| if i == j { ritz.values[i] } else { 0.0 });
                coupled = 0;
            }
        }
    }

    fn step_seconds(&self) -> f64 {
        step_seconds(self.pencil.masses.len(), width(self.request.count), self.inverse.solve_seconds())
    }

    /// A random block, after a few plain products with A.
    fn first_block(&mut self, tiles: &mut [Block<f64>]) -> Result<Block<f64>> {
        let (nodes, width) = (self.pencil.masses.len(), width(self.request.count));
        let mut products = (nodes / width).ilog(BULK_PER_STEP);
        if let Inverse::Shifted(_) = self.inverse {
            products = products.max(LEAST_SHIFTED_PRODUCTS);
        }
        let mut block = Block::zeroed(nodes, width)?;
        self.locked.scramble(&mut block, 0);
        for product in 0..=products {
            if product > 0 {
                self.inverse.multiply(self.pencil, &block, tiles, false)?;
                block.join(tiles);
            }
            let weights = self.locked.orthonormalise(&mut block, &[], 0, 0.0);
            weights.ok_or_else(|| self.request.failure(f64::INFINITY))?;
        }
        Ok(block)
    }

    fn judge(&mut self, ritz: &Ritz, watch: &mut Watch<'_>) -> Result<Verdict> {
        let count = self.request.count;
        let worst = ritz.worst(count);
        let has_stalled = watch.has_stalled(worst, ritz.values[..count].iter().map(|x| x.abs().recip()))?;
        let failure = self.request.failure(watch.best());
        if !watch.may_stop() {
            return Ok(Verdict::GoOn);
        }
        if worst <= 1.0 {
            return Ok(Verdict::Lock(count));
        }
        let window = ritz.window();
        if window == 0 {
            return Err(failure);
        }
        // The last pairs are lost in the rounding of the first, so those go once they are as good as they get.
        let are_first_done = (has_stalled || ritz.is_settled(window)) && ritz.worst(window) <= 1.0;
        if are_first_done && !ritz.is_in_reach(count - 1) {
            // A shift beside the locked ones would spoil the solves for pairs of another scale.
            let moves_on = matches!(self.inverse, Inverse::Shifted(_)) && ritz.is_far_but_known(window);
            return Ok(if moves_on { Verdict::LockAndShift(window) } else { Verdict::Lock(window) });
        }
        let finished = ritz.finished_vectors();
        let stake = if has_stalled { f64::INFINITY } else { watch.steps_left() * self.step_seconds() };
        if ritz.could_use_shift(finished) && self.shifter.would_pay(stake)? {
            return Ok(Verdict::LockAndShift(finished));
        }
        if has_stalled { Err(failure) } else { Ok(Verdict::GoOn) }
    }
}
