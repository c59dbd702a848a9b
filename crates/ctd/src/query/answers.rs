//! The answer to a query for several measures.

use ctd_core::{Estimate, Result, memory};

/// A column of values for each measure, each followed by a column of absolute errors if those were asked for.
///
/// An error is a bound if the value is exact, and the standard error if it is a sketch's.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    numbers: Vec<f64>,
    rows: usize,
    measures: usize,
    with_error: bool,
}

impl Answers {
    pub(super) fn bytes(measures: usize, rows: u64, with_error: bool) -> u64 {
        rows.saturating_mul((size_of::<f64>() * measures * (1 + usize::from(with_error))) as u64)
    }

    pub(super) fn zeroed(measures: usize, rows: usize, with_error: bool) -> Result<Self> {
        let numbers =
            memory::zeros(Self::bytes(measures, rows as u64, with_error) as usize / size_of::<f64>())?;
        Ok(Self { numbers, rows, measures, with_error })
    }

    /// Writes the `estimates` of one measure, from the row `first` on.
    pub(super) fn put(&mut self, measure: usize, first: usize, estimates: &[Estimate]) {
        let start = self.stride() * measure * self.rows;
        let (values, errors) = self.numbers[start..].split_at_mut(self.rows);
        values[first..].iter_mut().zip(estimates).for_each(|(value, found)| *value = found.value);
        if self.with_error {
            errors[first..].iter_mut().zip(estimates).for_each(|(error, found)| *error = found.error);
        }
    }

    fn stride(&self) -> usize {
        1 + usize::from(self.with_error)
    }

    fn column(&self, column: usize) -> &[f64] {
        &self.numbers[column * self.rows..][..self.rows]
    }

    /// The values of the measure at this place in the query's list.
    pub fn values(&self, measure: usize) -> &[f64] {
        self.column(self.stride() * measure)
    }

    /// Their errors, if those were asked for.
    pub fn errors(&self, measure: usize) -> Option<&[f64]> {
        self.with_error.then(|| self.column(2 * measure + 1))
    }

    /// Each value with its error, which must have been asked for.
    pub(super) fn estimates(&self, measure: usize) -> Vec<Estimate> {
        let both = self.values(measure).iter().zip(self.errors(measure).unwrap_or_default());
        both.map(|(&value, &error)| Estimate { value, error }).collect()
    }

    /// Every column in order.
    pub fn columns(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.stride() * self.measures).map(|column| self.column(column))
    }

    /// The columns one after another.
    pub fn into_vec(self) -> Vec<f64> {
        self.numbers
    }
}
