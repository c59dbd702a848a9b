//! Knyazev's LOBPCG, for components whose solves are dear: a step costs one pass of the preconditioner.
//!
//! Each step takes the best vectors X in the span of the last X, the last change P, and the
//! preconditioned residuals W. LX is made afresh every time, so rounding does not build up, and f32
//! serves until the eigenvalues are exact. Only finer vectors take f64. A pencil with a leak is well conditioned as it is,
//! and needs no preconditioner but its masses and, for rough vectors, a polynomial filter.

use std::f64::consts::PI;

use bytemuck::cast_slice_mut;
use faer::Mat;
use rayon::prelude::*;

use super::basis::step_seconds;
use super::block::{Block, combine, gram};
use super::kernel::Scalar;
use super::operator::Operator;
use super::pencil::{Goal, Modes, Pencil, Request, Watch};
use super::shifts::Shifter;
use super::small::{self, Axes, product, set_columns};
use crate::solver::cg::ConjugateGradients;
use crate::support::prices::eigenvalues;
use crate::support::simd::{Lanes, Real};
use crate::{Estimate, Result};

/// The fewest vectors beyond those wanted. They speed up the last ones, and show the gap behind them.
const GUARDS: usize = 4;

/// rᵀL⁺r may be this many times what the preconditioner makes of it.
const MARGIN: f64 = 3.0;

/// From this error up, f32 holds the eigenvalues.
const SINGLE_ERROR: f64 = 5e-7;

/// The rounding of a Rayleigh quotient that is summed in f64.
const SUM_ROUNDING: f64 = 1e-14;

/// Masses within this factor of 1 leave f32 room.
const MASS_RANGE: f64 = 1e12;

/// Axes of the search space are dropped if their squared extent is under this power of the precision.
/// The rest of it is left for the spread of the eigenvalues.
const EXTENT_POWER: f64 = 2.0 / 3.0;

/// After a warm start, the guards move in one step of this many. They are already as good as they need to be.
const GUARD_STEPS: usize = 6;

/// Inner products are carried from step to step until their rounding may have grown this many times.
const MOST_DRIFT: f64 = 30.0;

/// The usual cost of a search for each vector, in rough solves.
const USUAL_SOLVES: f64 = 4.0;

/// The steps that take as long as one rough solve.
const STEPS_PER_SOLVE: f64 = 6.0;

/// No eigenvalue of a pencil with a leak is higher, since its masses are the diagonal of L or more.
const HIGHEST: f64 = 2.0;

/// The degree of the filter. On networks it cuts the steps to a third, and a higher one gains no more time.
const FILTER_DEGREE: usize = 6;

/// How a search ended.
pub(super) enum Outcome {
    Done(Modes),
    /// Shifts would be faster. This is the lowest eigenvalue, as far as it is known.
    Slow(Estimate),
    /// The weights are out of range, memory is short, or the search stalled.
    Failed,
}

/// The vectors that are iterated for `count` eigenpairs, in strips of `lanes`.
fn width(count: usize, lanes: usize) -> usize {
    (count + GUARDS.max(count / 4)).next_multiple_of(lanes)
}

/// Searches in single precision if that may do, and then in double. Only a pencil with a leak has no `solver`.
pub(super) fn solve(
    pencil: &Pencil<'_>,
    solver: Option<&ConjugateGradients>,
    request: Request,
    shifter: &mut Shifter<'_>,
) -> Result<Outcome> {
    let edges = pencil.edge_count;
    let is_in_range = |mass: &f64| (MASS_RANGE.recip()..=MASS_RANGE).contains(mass);
    if !pencil.masses.iter().all(is_in_range) || !solver.is_none_or(ConjugateGradients::can_precondition) {
        return Ok(Outcome::Failed);
    }
    // Four groups of vectors, each edge twice with its end, and the list that those are made from.
    let values = |lanes| 4 * (width(request.count, lanes) * pencil.masses.len() + edges);
    let fits = |bytes: usize| (bytes + 16 * edges) as u64 <= pencil.settings.memory.spare();
    // Where f32 cannot finish, it still gains the first digits, at half the cost.
    let is_final = request.goal != Goal::Vectors && request.error >= SINGLE_ERROR;
    let rough = Request { goal: Goal::RoughVectors, error: request.error.max(2.0 * SINGLE_ERROR), ..request };
    let mut start = Vec::new();
    if is_final || fits(8 * values(8)) {
        let (first, keep) = if is_final { (request, None) } else { (rough, Some(&mut start)) };
        // Sixteen lanes fill a cache line.
        let found = if width(request.count, 8) > 8 && fits(4 * values(16)) {
            Lobpcg::<f32, 16>::new(pencil, solver, first)?.run(shifter, keep)?
        } else if fits(4 * values(8)) {
            Lobpcg::<f32, 8>::new(pencil, solver, first)?.run(shifter, keep)?
        } else {
            Outcome::Failed
        };
        if !matches!(found, Outcome::Failed) {
            return Ok(found);
        }
    }
    match fits(8 * values(8)) {
        true => Lobpcg::<f64, 8>::new(pencil, solver, request)?.starting_from(start).run(shifter, None),
        false => Ok(Outcome::Failed),
    }
}

struct Lobpcg<'a, T, const N: usize> {
    pencil: &'a Pencil<'a>,
    solver: Option<&'a ConjugateGradients>,
    request: Request,
    operator: Operator<T, N>,
    x: Vec<Block<T>>,
    p: Vec<Block<T>>,
    w: Vec<Block<T>>,
    /// L times the vectors being measured.
    currents: Vec<Block<T>>,
    /// The inner products of [X P W] under L and under M.
    stiffness: Mat<f64>,
    mass: Mat<f64>,
    /// How much the rounding in the products of X, and in those of P, may have grown.
    drift: [f64; 2],
    /// Whether X holds good vectors to start from. The guards then rest in most steps.
    is_warm: bool,
    /// The strips of W that count in this step.
    active: usize,
}

impl<'a, T: Scalar, const N: usize> Lobpcg<'a, T, N> {
    fn new(pencil: &'a Pencil<'a>, solver: Option<&'a ConjugateGradients>, request: Request) -> Result<Self> {
        let strips = width(request.count, N) / N;
        let blocks = || (0..strips).map(|_| Block::zeroed(pencil.masses.len(), N)).collect::<Result<_>>();
        let (x, p, w, currents) = (blocks()?, blocks()?, blocks()?, blocks()?);
        let [stiffness, mass] = [(); 2].map(|()| Mat::zeros(3 * strips * N, 3 * strips * N));
        Ok(Self {
            pencil,
            solver,
            request,
            operator: Operator::new(pencil),
            x,
            p,
            w,
            currents,
            stiffness,
            mass,
            drift: [1.0; 2],
            is_warm: false,
            active: 0,
        })
    }

    /// Starts from the first vectors of `start`, if it has any.
    fn starting_from(mut self, start: Vec<Block<f32>>) -> Self {
        let strips =
            start.iter().flat_map(|block| (0..block.width).step_by(N).map(move |first| (block, first)));
        for (x, (block, first)) in self.x.iter_mut().zip(strips) {
            x.in_tasks(|row, rows| {
                for (own, given) in
                    rows.chunks_exact_mut(N).zip(block.values[row * block.width..].chunks(block.width))
                {
                    own.iter_mut().zip(&given[first..]).for_each(|(own, given)| *own = T::of(given.get()));
                }
            });
        }
        Self { is_warm: !start.is_empty(), ..self }
    }

    fn width(&self) -> usize {
        self.x.len() * N
    }

    /// Searches. If it is to `keep` its vectors for a finer search, it ends as one that failed.
    fn run(mut self, shifter: &mut Shifter<'_>, keep: Option<&mut Vec<Block<T>>>) -> Result<Outcome> {
        let (pencil, request, width) = (self.pencil, self.request, self.width());
        let solve = self
            .solver
            .map_or(eigenvalues::EDGE * pencil.edge_count as f64, |solver| solver.prices().projection);
        let step = step_seconds(pencil.masses.len(), width, solve / STEPS_PER_SOLVE);
        let mut watch = Watch::start(pencil.monitor, request, USUAL_SOLVES * width as f64 * solve)?;
        for (strip, x) in self.x.iter_mut().enumerate() {
            if !self.is_warm {
                let seed = pencil.settings.seed.wrapping_add(strip as u64);
                x.scramble(0..N, seed, |row| pencil.masses[row].sqrt().recip());
            }
            self.operator.centre(x);
        }
        self.measure(0);
        let mut squares = vec![0.0; width];
        for number in 0.. {
            let Some(values) = self.improve() else { return Ok(Outcome::Failed) };
            if self.drift.iter().any(|&drift| drift > MOST_DRIFT) {
                self.refresh();
            }
            let guards_rest = self.is_warm && number % GUARD_STEPS != 0;
            self.active = if guards_rest { request.count.div_ceil(N) } else { width / N };
            self.find_residuals(&values);
            for (i, energy) in self.precondition(&values).into_iter().enumerate() {
                squares[i] = energy / self.stiffness[(i, i)];
            }
            let gaps: Vec<f64> = (0..request.count).map(|i| gap(&values, &squares, i)).collect();
            let errors: Vec<f64> =
                squares.iter().zip(&gaps).map(|(&square, &gap)| self.error(square, gap)).collect();
            let are_values_done = watch.may_stop() && errors.iter().all(|&error| error <= request.error);
            let mut residuals = vec![0.0; request.count];
            if request.goal == Goal::Vectors || !are_values_done {
                // The filter cancels the digits that finer vectors need.
                if self.solver.is_none() && request.goal == Goal::RoughVectors {
                    self.filter(&values);
                }
                self.extend();
                let length =
                    |i: usize| (self.mass[(2 * width + i, 2 * width + i)] / self.mass[(i, i)]).sqrt();
                residuals =
                    (0..request.count).map(|i| request.weighed_residual(length(i), gaps[i])).collect();
            }
            let excesses =
                errors.iter().zip(residuals).map(|(&error, residual)| request.excess(error, residual));
            let worst = excesses.fold(0.0, f64::max);
            if are_values_done && worst <= 1.0 {
                match keep {
                    Some(kept) => *kept = self.x,
                    None => return Ok(self.finish(&errors).map_or(Outcome::Failed, Outcome::Done)),
                }
                break;
            }
            if watch.has_stalled(worst, values[..request.count].iter().copied())? {
                break;
            }
            if shifter.would_pay(watch.steps_left() * step)? {
                return Ok(Outcome::Slow(Estimate::rounded(values[0], errors[0].min(squares[0].sqrt()))));
            }
        }
        Ok(Outcome::Failed)
    }

    /// The relative error of a λ. The `square` rᵀL⁺r / xᵀLx bounds its square, and over the `gap`, the error itself.
    fn error(&self, square: f64, gap: f64) -> f64 {
        let residual = (MARGIN * square).sqrt();
        let without_gap = self.request.error_without_gap(residual, self.pencil.masses.len());
        let error = if gap > residual { residual * residual / gap } else { without_gap };
        error + T::EPSILON.max(SUM_ROUNDING)
    }

    /// Turns the currents in W into centred potentials, and returns their energies.
    fn precondition(&mut self, values: &[f64]) -> Vec<f64> {
        let strip = |(w, spare, values): (&mut Block<T>, &mut Block<T>, &[f64])| {
            let energies = match self.solver {
                Some(solver) => solver.precondition_together::<T, N>(
                    cast_slice_mut(&mut w.values),
                    cast_slice_mut(&mut spare.values),
                ),
                // Near the eigenvector, L is λM.
                None => self.operator.divide_by_masses(w, Lanes::from_fn(|lane| T::of(values[lane].recip()))),
            };
            self.operator.centre(w);
            energies.0
        };
        (&mut self.w[..self.active], &mut self.currents, values.par_chunks(N))
            .into_par_iter()
            .flat_map_iter(strip)
            .collect()
    }

    /// Turns W from M⁻¹r/λ into q(M⁻¹L)x − x, where the Chebyshev polynomial q is 1 at λ, and small from the last of
    /// the `values` up. Its sparse products cost far less than the steps that they spare.
    fn filter(&mut self, values: &[f64]) {
        let (low, operator) = (values[values.len() - 1], &self.operator);
        let root = |j: usize| {
            let angle = PI * (j as f64 + 0.5) / FILTER_DEGREE as f64;
            low + (HIGHEST - low) * (1.0 + angle.cos()) / 2.0
        };
        let strips =
            self.x.iter().zip(&mut self.w[..self.active]).zip(&mut self.currents).zip(values.chunks(N));
        for (((x, w), currents), values) in strips {
            let shift = Lanes::<T, N>::from_fn(|lane| T::of(values[lane]));
            let step = |j: usize| Lanes::from_fn(|lane| T::of((root(j) - values[lane]).recip()));
            // y ← y − M⁻¹(L − λM)y / (root − λ), from y = x.
            let first = shift * step(0);
            operator.update(w, [x], |w, [x], _| x - w * first);
            for step in (1..FILTER_DEGREE).map(step) {
                operator.apply(w, shift, currents);
                operator
                    .update(w, [currents], |y, [current], inverse_mass| y - current * step * inverse_mass);
            }
            operator.update(w, [x], |y, [x], _| y - x);
        }
    }

    /// Takes the inner products of X (0), P (1) or W (2) with itself and with those before it.
    fn measure(&mut self, group: usize) {
        let (groups, width) = ([&self.x[..], &self.p[..], &self.w[..self.active]], self.width());
        let currents = &mut self.currents[..groups[group].len()];
        for (block, currents) in groups[group].iter().zip(&mut *currents) {
            self.operator.apply(block, Lanes::zero(), currents);
        }
        let weighed = groups[group].iter().map(|block| (block, Some(self.operator.masses.as_slice())));
        let right: Vec<_> = currents.iter().map(|block| (block, None)).chain(weighed).collect();
        let left = Vec::from_iter(groups[..=group].iter().copied().flatten());
        let (products, count) = (gram(&left, &right, self.pencil.settings.simd), currents.len() * N);
        set_columns(&mut self.stiffness, group * width, products.subcols(0, count));
        set_columns(&mut self.mass, group * width, products.subcols(count, count));
    }

    /// Adds W to the search space.
    fn extend(&mut self) {
        self.measure(2);
    }

    /// Clears X and P of the constant that rounding brings in, and takes their inner products afresh.
    fn refresh(&mut self) {
        let first = usize::from(self.drift[0] <= MOST_DRIFT / 4.0);
        for group in first..2 {
            [&mut self.x, &mut self.p][group].iter_mut().for_each(|block| self.operator.centre(block));
            self.measure(group);
            self.drift[group] = 1.0;
        }
    }

    /// Rayleigh–Ritz: makes X the best vectors of the search space and P their change, and returns their λ.
    ///
    /// The space is made orthonormal under L, so that the wanted end of the spectrum is the well-conditioned one.
    fn improve(&mut self) -> Option<Vec<f64>> {
        let width = self.width();
        let axes = Axes::new(self.stiffness.as_ref(), |i| self.stiffness[(i, i)])?;
        let rank = axes.extents.partition_point(|&extent| extent > T::EPSILON.powf(EXTENT_POWER));
        let basis = axes.whitening(rank);
        let (inverses, vectors) = small::eigen((rank > 0).then(|| restricted(&self.mass, &basis))?.as_ref())?;
        if inverses.partition_point(|&inverse| inverse > 0.0) < width {
            return None;
        }
        let scale = |j: usize| (self.operator.total_mass / inverses[j]).sqrt();
        let best =
            product(basis.as_ref(), Mat::from_fn(rank, width, |i, j| vectors[(i, j)] * scale(j)).as_ref());

        let (kept, change) = best.split_at_row(width);
        combine(
            &mut self.p,
            &Vec::from_iter(&self.w[..self.active]),
            change.subrows(0, width + self.active * N),
        );
        let identity = Mat::<f64>::identity(width, width);
        combine(&mut self.x, &Vec::from_iter(&self.p), faer::concat![[kept], [identity]].as_ref());
        let next = Mat::from_fn(3 * width, 3 * width, |i, j| match j / width {
            0 => best[(i, j)],
            1 if i >= width => best[(i, j - width)],
            _ => 0.0,
        });
        let (stiffness, mass) = (restricted(&self.stiffness, &next), restricted(&self.mass, &next));
        // A combination that cancels keeps the errors of its terms.
        let growth = |before: &Mat<f64>, after: &Mat<f64>, j: usize| {
            let term =
                |i: usize| next[(i, j)].powi(2) * before[(i, i)] * self.drift.get(i / width).unwrap_or(&1.0);
            (0..3 * width).map(term).sum::<f64>() / after[(j, j)].abs()
        };
        let growth = |j| growth(&self.stiffness, &stiffness, j).max(growth(&self.mass, &mass, j));
        self.drift = [0, width].map(|first| (first..first + width).map(growth).fold(1.0, f64::max));
        (self.stiffness, self.mass) = (stiffness, mass);
        Some(inverses[..width].iter().map(|inverse| inverse.recip()).collect())
    }

    /// W ← LX − MXΛ.
    fn find_residuals(&mut self, values: &[f64]) {
        let shift = |i: usize| T::of(values[i]);
        for (strip, (x, w)) in self.x.iter().zip(&mut self.w[..self.active]).enumerate() {
            self.operator.apply(x, Lanes::from_fn(|lane| shift(strip * N + lane)), w);
        }
    }

    /// The result, unless its vectors turn out not to be orthonormal: a small residual would not show a copy.
    fn finish(self, errors: &[f64]) -> Option<Modes> {
        let Self { x, operator, request, p, w, currents, pencil, .. } = self;
        drop((p, w, currents));
        let wanted = |(strip, block)| (block, N.min(request.count - strip * N));
        let blocks: Vec<_> = x.iter().take(request.count.div_ceil(N)).enumerate().map(wanted).collect();
        let (left, right): (Vec<_>, Vec<_>) =
            blocks.iter().map(|&(block, _)| (block, (block, Some(&*operator.masses)))).unzip();
        let products = gram(&left, &right, pencil.settings.simd);
        let is_sound = |i: usize, j: usize| {
            (products[(i, j)] / operator.total_mass - f64::from(i == j)).abs() <= request.vector_error()
        };
        if !(0..request.count).all(|i| (0..=i).all(|j| is_sound(i, j))) {
            return None;
        }
        let quotients = blocks.iter().flat_map(|(block, _)| operator.quotients(block).0);
        let values = quotients.zip(errors).map(|(value, &error)| Estimate::rounded(value, error)).collect();
        let mut modes = Modes { values, vectors: Vec::new() };
        if request.goal != Goal::Values {
            modes.take_vectors(&blocks, operator.total_mass.sqrt().recip());
        }
        Some(modes)
    }
}

/// The relative gap behind value `i`. A later vector that only lags in the same cluster has a residual
/// beyond its distance, and shows none.
fn gap(values: &[f64], squares: &[f64], i: usize) -> f64 {
    (i + 1..values.len()).map(|j| 1.0 - values[i] / values[j] - squares[j].sqrt()).fold(0.0, f64::max)
}

/// QᵀAQ: the form `matrix` in the coordinates of `basis`.
fn restricted(matrix: &Mat<f64>, basis: &Mat<f64>) -> Mat<f64> {
    product(basis.transpose(), product(matrix.as_ref(), basis.as_ref()).as_ref())
}
