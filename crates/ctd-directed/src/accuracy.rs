//! Judging values by their errors.

use ctd_core::{Error, Estimate, Job, Result};

/// Whether `estimate` is finite and within `job.error`.
pub(crate) fn is_met(estimate: Estimate, job: &Job) -> bool {
    estimate.value.is_finite() && estimate.relative_error() <= job.error
}

/// The places of those `values` that are not.
pub(crate) fn unmet(values: &[Estimate], job: &Job) -> Vec<usize> {
    (0..values.len()).filter(|&i| !is_met(values[i], job)).collect()
}

/// Has `answer` answer the `queries` whose `values` are not.
pub(crate) fn complete<Q: Copy>(
    values: &mut [Estimate],
    queries: &[Q],
    job: &Job,
    answer: impl FnOnce(&[Q]) -> Result<Vec<Estimate>>,
) -> Result<()> {
    fill(values, &unmet(values, job), queries, answer)
}

/// Has `answer` answer the `queries` at `places`, if there are any.
pub(crate) fn fill<Q: Copy>(
    values: &mut [Estimate],
    places: &[usize],
    queries: &[Q],
    answer: impl FnOnce(&[Q]) -> Result<Vec<Estimate>>,
) -> Result<()> {
    if !places.is_empty() {
        let found = answer(&Vec::from_iter(places.iter().map(|&i| queries[i])))?;
        places.iter().zip(found).for_each(|(&i, value)| values[i] = value);
    }
    Ok(())
}

/// Fails unless all `values` are within `job.error`.
pub(crate) fn certify(what: &'static str, values: &[Estimate], job: &Job) -> Result<()> {
    match values.iter().map(|value| value.relative_error()).fold(0.0, f64::max) {
        reached if reached <= job.error => Ok(()),
        reached => Err(Error::Inaccurate { what, wanted: job.error, reached }),
    }
}

/// The error of an iteration that has got nowhere.
pub(crate) fn diverged(what: &'static str, job: &Job) -> Error {
    Error::Inaccurate { what, wanted: job.error, reached: f64::INFINITY }
}

/// The product of two values, to first order in their errors.
pub(crate) fn product(one: Estimate, other: Estimate) -> Estimate {
    Estimate { value: one.value * other.value, error: (one * other.value).error + (other * one.value).error }
}

/// The relative error of a sum of so many positive terms, whose roundings add like a random walk.
pub(crate) fn rounding(terms: usize) -> f64 {
    f64::EPSILON * (4.0 + (terms as f64).sqrt())
}
