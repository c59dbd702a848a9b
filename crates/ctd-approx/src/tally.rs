//! The accumulator: sums over columns for each query, and the estimates that follow from them.

use std::ops::Range;

use ctd_core::share::{self, Join, Sums};
use ctd_core::{BLOCK, Estimate, Job};
use rayon::prelude::*;

use crate::columns::Columns;
use crate::margin::{self, SAMPLED_COLUMNS, SAMPLED_QUERIES};
use crate::queries::{Kind, Queries, Squares, total};
use crate::{GRAIN, Size};

/// A generous bound on a coordinate's relative rounding error, gathered on its way down the factor.
pub(crate) const ROUNDING: f64 = 32.0 * f32::EPSILON as f64;

/// An estimate is spoilt if rounding may add more than this share of the usual error to it, or of the default.
const BLUR_SHARE: f64 = 0.01;

/// A pair's rows are fetched this many pairs before they are needed.
const PAIRS_AHEAD: usize = 8;

/// Sums over columns of one query's squares, their squares and their magnitudes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Moments {
    first: f64,
    second: f64,
    magnitude: f64,
}

const MOMENTS: usize = size_of::<Moments>() / size_of::<f64>();

/// The sums start with the number of columns and the sum of their biases.
const HEAD: usize = 2;

/// Terms keep 24 bits, so sums of like terms are exact and do not depend on how blocks are grouped.
#[inline(always)]
fn shorten(term: f64) -> f64 {
    f64::from_bits(term.to_bits() & !0 << 29)
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, squares: Squares) {
        self.first += shorten(total(squares.each));
        self.second += shorten(total(squares.each.map(|square| square * square)));
        self.magnitude += shorten(squares.magnitude);
    }
}

/// How sums turn into estimates.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub size: Size,
    /// The resistance that a squared coordinate of 1 stands for.
    pub unit: f64,
}

/// Queries, with their sums over the columns seen so far.
pub(crate) struct Tally<'a> {
    pub queries: Queries<'a>,
    scale: Scale,
    /// The [`HEAD`]; each query's moments; and the first squares of a sample of the queries.
    /// The sums of different blocks add element by element.
    pub sums: Vec<f64>,
}

impl<'a> Tally<'a> {
    pub fn new(queries: Queries<'a>, scale: Scale) -> Self {
        let length = HEAD + MOMENTS * queries.len() + queries.len().min(SAMPLED_QUERIES) * SAMPLED_COLUMNS;
        Self { queries, scale, sums: vec![0.0; length] }
    }

    pub fn columns(&self) -> usize {
        self.sums[0] as usize
    }

    /// The relative bias that rough solves may have left in a remainder.
    pub fn bias(&self) -> f64 {
        self.sums[1] / self.sums[0]
    }

    pub fn add(&mut self, columns: Columns<'_>) {
        self.sums[0] += columns.width as f64;
        self.sums[1] += shorten(columns.width as f64 * columns.bias);
        let (queries, count) = (&self.queries, self.queries.len());
        let (moments, sample) = self.sums[HEAD..].split_at_mut(MOMENTS * count);
        let moments: &mut [Moments] = bytemuck::cast_slice_mut(moments);
        let mut record = |block: Columns<'_>, squares: &dyn Fn(usize) -> Squares| {
            for (query, row) in
                margin::sample(count, SAMPLED_QUERIES).zip(sample.chunks_exact_mut(SAMPLED_COLUMNS))
            {
                row[block.first..][..BLOCK].copy_from_slice(&squares(query).each);
            }
        };
        if let Some(pairs) = queries.pairs() {
            moments.par_chunks_mut(GRAIN).zip(pairs.par_chunks(GRAIN)).for_each(|(moments, pairs)| {
                for (i, (moments, pair)) in moments.iter_mut().zip(pairs).enumerate() {
                    if let Some(later) = pairs.get(i + 2 * PAIRS_AHEAD) {
                        (0..2).for_each(|end| columns.prefetch(pairs[i + PAIRS_AHEAD][end], later[end]));
                    }
                    add_pair(moments, pair.map(|u| columns.row(u)));
                }
            });
            for block in columns.blocks().take_while(|block| block.first < SAMPLED_COLUMNS) {
                record(block, &|i| Squares::between(block.row(pairs[i][0]), block.row(pairs[i][1])));
            }
            return;
        }
        for block in columns.blocks() {
            let squares = queries.centred(block);
            moments.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(i, own)| own.add(squares(i)));
            if block.first < SAMPLED_COLUMNS {
                record(block, &squares);
            }
        }
    }

    /// Each query's value and standard error; [`Estimate::UNKNOWN`] where rounding has spoilt it.
    pub fn estimates(&self) -> Vec<Estimate> {
        let moments: &[Moments] = bytemuck::cast_slice(&self.sums[HEAD..][..MOMENTS * self.queries.len()]);
        let (Scale { size, unit }, columns, bias) = (self.scale, self.sums[0], self.bias());
        let is_amplified = matches!(self.queries.kind, Kind::Amplified(_));
        let is_sum = matches!(self.queries.kind, Kind::MeanDiagonal(_)) && columns >= BLOCK as f64;
        let most_blur = BLUR_SHARE * size.usual_error().min(Size::DEFAULT_ERROR);
        let estimate = |(moments, &local): (&Moments, &f64)| {
            let mean = moments.first / columns;
            let scatter = (moments.second - mean * moments.first).max(0.0);
            // One more degree of freedom at the Gaussian's 2·mean² steadies the spread of few columns.
            // A sum over all nodes spreads far less than that, and would be swamped by it.
            let spread =
                if is_sum { scatter / (columns - 1.0) } else { (scatter + 2.0 * mean * mean) / columns };
            let error = unit * (spread / columns + (bias * mean).powi(2)).sqrt();
            let (remainder, blur) = (unit * mean, unit * (ROUNDING * ROUNDING * moments.magnitude / columns));
            let value = if is_amplified { remainder } else { local + remainder };
            if blur <= most_blur * value && error.is_finite() {
                Estimate { value, error }
            } else if is_amplified && blur <= most_blur * Job::DEFAULT_ERROR * local {
                // As with twin leaves: zero to the accuracy of an exact answer, which is relative to R.
                Estimate::exact(0.0)
            } else {
                Estimate::UNKNOWN
            }
        };
        moments.par_iter().zip(&self.queries.locals).with_min_len(GRAIN).map(estimate).collect()
    }

    /// The columns that it still needs, as far as it can tell.
    pub fn missing(&self) -> Option<Range<usize>> {
        Some(self.columns()..self.columns_wanted()).filter(|columns| !columns.is_empty())
    }

    /// The columns wanted in all: no more than it has, once its size is met.
    pub fn columns_wanted(&self) -> usize {
        let (columns, size) = (self.columns(), self.scale.size);
        let (Size::Error(error), true) = (size, columns >= size.first_columns()) else {
            return size.first_columns();
        };
        let estimates = self.estimates();
        let sample = self.sums[HEAD + MOMENTS * estimates.len()..].chunks_exact(SAMPLED_COLUMNS);
        let seen = columns.min(SAMPLED_COLUMNS);
        let deviations =
            margin::sample(estimates.len(), SAMPLED_QUERIES).zip(sample).map(|(query, squares)| {
                let (squares, Estimate { value, .. }) = (&squares[..seen], estimates[query]);
                let mean = squares.iter().sum::<f64>() / seen as f64;
                let relative =
                    |square: &f64| if value > 0.0 { self.scale.unit * (square - mean) / value } else { 0.0 };
                squares.iter().map(relative).collect()
            });
        let margin = margin::factor(estimates.iter().map(relative_variance), &deviations.collect::<Vec<_>>());
        let wanted = columns as f64 * margin * (root_mean_square(&estimates) / error).powi(2);
        (wanted.min(Size::MAX_COLUMNS as f64).ceil() as usize).next_multiple_of(BLOCK)
    }
}

impl Sums for Tally<'_> {
    fn joins(&self) -> Vec<Join> {
        vec![Join::Add]
    }

    fn clear(&mut self) {
        self.sums.fill(0.0);
    }

    fn to_columns(&self) -> share::Columns {
        vec![self.sums.clone()]
    }

    fn absorb(&mut self, columns: &[Vec<f64>]) {
        self.sums.iter_mut().zip(&columns[0]).for_each(|(sum, term)| *sum += term);
    }
}

#[inline(always)]
fn add_pair(moments: &mut Moments, [a, b]: [&[f32]; 2]) {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<BLOCK>(), b.as_chunks::<BLOCK>());
    for (a, b) in a.iter().zip(b) {
        moments.add(Squares::between(a, b));
    }
    if !a_rest.is_empty() {
        moments.add(Squares::between(a_rest, b_rest));
    }
}

/// Spoilt estimates count as none, since solves replace them.
fn relative_variance(estimate: &Estimate) -> f64 {
    if estimate.value > 0.0 { (estimate.error / estimate.value).powi(2) } else { 0.0 }
}

/// The root mean square of the relative standard errors.
pub(crate) fn root_mean_square(estimates: &[Estimate]) -> f64 {
    (estimates.iter().map(relative_variance).sum::<f64>() / estimates.len().max(1) as f64).sqrt()
}
