//! Sketched biharmonic distances, and the criticality n w B² / (1 − wR) that rests on them.
//!
//! A small error in R is a large one in the slack 1 − wR of a near-bridge. So R is exact where there is a factor.
//! Otherwise it is sketched, and the edges that this leaves in doubt get solves, or a sketch of the slack itself.

use ctd_core::edges::{self, Cycles};
use ctd_core::{Estimate, Job, Pair, Pseudoinverse, Result, Workload};
use rayon::prelude::*;

use crate::potentials::Signs;
use crate::spread::root_mean_square;
use crate::{Reached, Sampled, Sampler, Size, Sketcher};

/// The shares of the squared error that sketched resistances may take, and the near-bridges beside them.
const RESISTANCE_SHARE: f64 = 0.4;
const NEAR_BRIDGE_SHARE: f64 = 0.1;

/// A slack is in doubt beyond this relative error, or this many times the one allowed. With this many columns, a
/// slack near zero passes for one that is not a few times in a million.
const DOUBT: f64 = 0.15;
const DOUBT_TIMES: f64 = 3.0;
const LEAST_COLUMNS: usize = 128;

/// Slacks that are solved for take this share of the error.
const SOLVED_SHARE: f64 = 0.05;

impl Sampler<'_> {
    /// The biharmonic distance of each pair of different nodes in one component.
    pub fn biharmonic(&self, pairs: &[Pair], job: &Job) -> Result<Sampled> {
        self.size.validate()?;
        self.lengths_of(pairs, job)
    }

    fn lengths_of(&self, pairs: &[Pair], job: &Job) -> Result<Sampled> {
        let mut seen = vec![false; self.exact.graph().node_count()];
        let nodes = pairs.as_flattened().iter().filter(|&&u| !std::mem::replace(&mut seen[u as usize], true));
        let rival = self.exact.seconds(Workload::biharmonic(self.exact.graph(), pairs.len(), nodes.count()));
        let Some(lengths) = self.lengths(Signs::AtNodes, pairs, rival, job)? else {
            return self.exact.biharmonic(pairs, &self.solving(job)).map(Sampled::solved);
        };
        let values = complete(lengths.values, pairs, |open| self.exact.biharmonic(open, &self.solving(job)))?;
        Ok(Sampled { values, reached: Some(lengths.reached) })
    }

    /// The criticality of every edge of the graph.
    pub fn criticality(&self, cycles: &Cycles, job: &Job) -> Result<Sampled> {
        self.size.validate()?;
        let error = match self.size {
            Size::Error(error) => error,
            Size::Columns(count) => (2.0 / count as f64).sqrt(),
        };
        let slacks = self.slacks(cycles, error, &job.with_error(SOLVED_SHARE * error))?;
        let spent = root_mean_square(slacks.iter().map(|slack| slack.relative_error()));
        let left = (error * error - spent * spent).max(error * error / 2.0).sqrt() / 2.0;
        let lengths = self.within(left).lengths_of(&cycles.pairs, &job.tightened(left / error))?;
        let values = edges::criticality_from(cycles, &lengths.values, &slacks, f64::hypot)?;
        let error = root_mean_square(cycles.places.iter().map(|&edge| values[edge].relative_error()));
        Ok(Sampled { values, reached: lengths.reached.map(|reached| Reached { error, ..reached }) })
    }

    /// The same with another error, unless its columns are given.
    fn within(&self, error: f64) -> Self {
        Self { size: if let Size::Error(_) = self.size { Size::Error(error) } else { self.size }, ..*self }
    }

    fn slacks(&self, cycles: &Cycles, error: f64, job: &Job) -> Result<Vec<Estimate>> {
        let (exact, count) = (self.exact, cycles.pairs.len());
        let all: Vec<usize> = (0..count).collect();
        let columns = (2 * self.size.usual_columns()).clamp(LEAST_COLUMNS, Size::MAX_COLUMNS);
        // Even a factor's table is too slow if it takes longer than the lengths will.
        let affordable = self.seconds_to_draw(count, 4 * self.usual_length_columns()) / 2.0;
        if (self.may_solve || !exact.is_rough()) && exact.seconds(Workload::edges(count)) <= affordable {
            return edges::slacks(exact, cycles, &all, job);
        }
        let resistances = Sketcher::new(exact, Size::Columns(columns)).resistances(&cycles.pairs, job)?;
        let mut slacks: Vec<Estimate> = cycles
            .weights
            .iter()
            .zip(resistances)
            .map(|(&weight, found)| edges::slack(weight, found))
            .collect();
        let (budget, most) = (error * error * count as f64, DOUBT.min(DOUBT_TIMES * error));
        let doubtful = worst(&slacks, most, RESISTANCE_SHARE * budget);

        let own_error = (NEAR_BRIDGE_SHARE * budget / doubtful.len() as f64).sqrt().min(most);
        let (places, pairs): (Vec<usize>, Vec<Pair>) =
            doubtful.iter().map(|&i| (cycles.places[i], cycles.pairs[i])).unzip();
        let (sampler, rival) =
            (Self { may_solve: true, ..self.within(own_error / 2.0) }, Workload::pairs(pairs.len()));
        let sketched = match sampler.lengths(Signs::AlongEdges(&places), &pairs, exact.seconds(rival), job)? {
            Some(roots) => roots.values.into_iter().map(squared).collect(),
            None => vec![Estimate::UNKNOWN; pairs.len()],
        };
        let found = complete(sketched, &doubtful, |open| edges::slacks(exact, cycles, open, job))?;
        doubtful.into_iter().zip(found).for_each(|(i, slack)| slacks[i] = slack);
        Ok(slacks)
    }
}

fn squared(root: Estimate) -> Estimate {
    if root == Estimate::UNKNOWN {
        root
    } else {
        Estimate::rounded(root.value.powi(2), 2.0 * root.relative_error())
    }
}

/// The fewest of `estimates` without which each relative error is within `most`, and their squares sum to `budget`.
fn worst(estimates: &[Estimate], most: f64, mut budget: f64) -> Vec<usize> {
    let mut errors: Vec<(f64, usize)> =
        estimates.iter().map(|estimate| estimate.relative_error()).zip(0..).collect();
    errors.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let fits = |&(error, _): &(f64, usize)| {
        budget -= error * error;
        error <= most && budget >= 0.0
    };
    let mut rest: Vec<usize> = errors.into_iter().skip_while(fits).map(|(_, place)| place).collect();
    rest.sort_unstable();
    rest
}

/// Has `solve` answer those of `queries` whose estimates are unknown.
fn complete<Q: Copy>(
    mut estimates: Vec<Estimate>,
    queries: &[Q],
    solve: impl FnOnce(&[Q]) -> Result<Vec<Estimate>>,
) -> Result<Vec<Estimate>> {
    let open: Vec<usize> = (0..queries.len()).filter(|&i| estimates[i] == Estimate::UNKNOWN).collect();
    if !open.is_empty() {
        let found = solve(&Vec::from_iter(open.iter().map(|&i| queries[i])))?;
        open.into_iter().zip(found).for_each(|(i, found)| estimates[i] = found);
    }
    Ok(estimates)
}
