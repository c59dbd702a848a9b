//! What the sampled measures of edges and nodes share.

use ctd_core::{Estimate, Exact, Job, Workload, prices};

use crate::{Reached, Size};

/// A column in double precision takes the time of this many of a resistance's sketch.
const PROJECTIONS: f64 = 2.5;

/// Estimates biharmonic distances, criticality, curvature and betweenness, each with draws of its own.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    /// The graph's solvers.
    pub exact: &'a Exact,
    /// What decides the number of draws. An error is a root mean square over the answers.
    pub size: Size,
    /// Whether solves answer wherever they are predicted faster.
    pub may_solve: bool,
}

/// A column of answers.
#[derive(Clone, Debug)]
pub struct Sampled {
    /// Each with its standard error, or with a bound if it was solved for.
    pub values: Vec<Estimate>,
    /// What the draws achieved, unless solves gave all the answers.
    pub reached: Option<Reached>,
}

impl Sampled {
    pub(crate) fn solved(values: Vec<Estimate>) -> Self {
        Self { values, reached: None }
    }
}

impl Sampler<'_> {
    /// The columns that biharmonic distances usually take, for each that resistances do.
    pub const LENGTH_COLUMNS: f64 = 2.0;

    /// The work of one column that is added to so many `values`.
    pub fn column_work(values: usize) -> Workload {
        Workload::projections(1) * PROJECTIONS + Workload::seconds(prices::tallying::VALUE * values as f64)
    }

    /// The job of solves that stand in for draws.
    pub(crate) fn solving(&self, job: &Job) -> Job {
        let error = if self.may_solve { job.error } else { job.error.min(Job::DEFAULT_ERROR) };
        job.with_error(error)
    }
}
