//! Means over independent draws, with standard errors from their spread.

use ctd_core::Estimate;
use ctd_core::share::{self, Columns, Join};
use rayon::prelude::*;

use crate::GRAIN;
use crate::margin::{self, SAMPLED_COLUMNS, SAMPLED_QUERIES};

/// Each query's sums over the draws so far.
#[doc(hidden)]
pub struct Spread {
    draws: usize,
    sums: Vec<Sums>,
    /// The first draws of a sample of the queries, which show how their errors move together.
    sample: Vec<Vec<f64>>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    values: f64,
    squares: f64,
}

impl Spread {
    pub fn new(queries: usize) -> Self {
        let sample = vec![Vec::new(); queries.min(SAMPLED_QUERIES)];
        Self { draws: 0, sums: vec![Sums::default(); queries], sample }
    }

    pub fn draws(&self) -> usize {
        self.draws
    }

    /// Adds the first `width` of each query's `draws`.
    pub fn add<const N: usize>(&mut self, width: usize, draws: impl Fn(usize) -> [f64; N] + Sync) {
        self.sums.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(query, sums)| {
            let mut own = *sums;
            for draw in &draws(query)[..width] {
                own = Sums { values: own.values + draw, squares: own.squares + draw * draw };
            }
            *sums = own;
        });
        if self.draws < SAMPLED_COLUMNS {
            for (query, row) in margin::sample(self.sums.len(), SAMPLED_QUERIES).zip(&mut self.sample) {
                row.extend_from_slice(&draws(query)[..width]);
            }
        }
        self.draws += width;
    }

    /// A query's mean, with its standard error. The share `bias` of it counts as an error of its own.
    pub fn estimate(&self, query: usize, bias: f64) -> Estimate {
        let (Sums { values, squares }, draws) = (self.sums[query], self.draws as f64);
        let mean = values / draws;
        // One draw shows no spread, and is given that of a Gaussian's square.
        let spread =
            if self.draws > 1 { (squares - mean * values).max(0.0) / (draws - 1.0) } else { 2.0 * squares };
        Estimate { value: mean, error: (spread / draws + (bias * mean).powi(2)).sqrt() }
    }

    /// Every query's estimate, where the draws have no bias.
    pub fn estimates(&self) -> impl Iterator<Item = Estimate> {
        (0..self.sums.len()).map(|query| self.estimate(query, 0.0))
    }

    /// The [margin](margin::factor) on the draws, where each query's error counts times its `weight`.
    pub fn margin(&self, weight: impl Fn(usize) -> f64) -> f64 {
        let deviations = |(query, draws): (usize, &Vec<f64>)| {
            let (mean, weight) = (draws.iter().sum::<f64>() / draws.len() as f64, weight(query));
            draws.iter().map(|draw| if weight == 0.0 { 0.0 } else { (draw - mean) * weight }).collect()
        };
        let sample = margin::sample(self.sums.len(), SAMPLED_QUERIES).zip(&self.sample);
        let variance = |query| match weight(query) {
            0.0 => 0.0,
            weight => (self.estimate(query, 0.0).error * weight).powi(2),
        };
        margin::factor((0..self.sums.len()).map(variance), &Vec::from_iter(sample.map(deviations)))
    }
}

/// Its columns are the number of draws, each query's sums, and the sample draw after draw.
impl share::Sums for Spread {
    fn joins(&self) -> Vec<Join> {
        vec![Join::Add, Join::Add, Join::Append]
    }

    fn clear(&mut self) {
        *self = Self::new(self.sums.len());
    }

    fn to_columns(&self) -> Columns {
        let sums = self.sums.iter().flat_map(|sums| [sums.values, sums.squares]);
        let seen = self.sample.first().map_or(0, Vec::len);
        let sample = (0..seen).flat_map(|draw| self.sample.iter().map(move |row| row[draw]));
        vec![vec![self.draws as f64], sums.collect(), sample.collect()]
    }

    fn absorb(&mut self, columns: &[Vec<f64>]) {
        for (sums, [values, squares]) in self.sums.iter_mut().zip(columns[1].as_chunks().0) {
            *sums = Sums { values: sums.values + values, squares: sums.squares + squares };
        }
        let lacking = SAMPLED_COLUMNS.saturating_sub(self.draws);
        for draw in columns[2].chunks(self.sample.len().max(1)).take(lacking) {
            self.sample.iter_mut().zip(draw).for_each(|(row, &value)| row.push(value));
        }
        self.draws += columns[0][0] as usize;
    }
}

/// The root mean square of `values`; 0 if there are none.
pub fn root_mean_square(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    (values.map(|value| value * value).sum::<f64>() / count).sqrt()
}
