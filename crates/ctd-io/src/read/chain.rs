//! A matrix as a Markov chain, and the ways in which one is saved that its rows as arcs would get wrong.

use super::counted::Entries;
use crate::options::setting::{NO_TRANSPOSE, TRANSPOSE};
use crate::weight::is_one;
use crate::{Fault, Message, counted, message};

/// Rounding in single precision moves a sum by less than this share of its terms.
const ROUNDING: f64 = 1e-5;

/// Columns that are this many times nearer to 1 than the rows are what was normalised.
const FAR_NEARER: f64 = 10.0;

/// The sums of the rows, and of the columns.
fn sums(Entries { ends, values }: &Entries, side: usize) -> [Vec<f64>; 2] {
    [0, 1].map(|end| {
        let mut sums = vec![0.0; side];
        ends.iter().zip(values).for_each(|(place, value)| sums[place[end] as usize] += value);
        sums
    })
}

/// Whether every row sums to 1, or every column.
pub(super) fn is_stochastic(entries: &Entries, side: usize) -> bool {
    is_one(entries.values.iter().sum::<f64>() / side as f64)
        && sums(entries, side).into_iter().any(|sums| sums.into_iter().all(is_one))
}

/// Fails if the entries are rates, or may run from column to row. Chances that go missing get a note.
pub(super) fn check(
    entries: &Entries,
    side: usize,
    transpose: Option<bool>,
) -> Result<Option<Message>, Fault> {
    let [rows, columns] = sums(entries, side);
    if [&rows, &columns].into_iter().any(|sums| are_rates(entries, sums)) {
        let cause = "these are the rates Q of a chain in continuous time; give it I + Q/r, \
                     for any r of at least the largest rate out of a state, and divide the times by r";
        return Err(Fault::malformed("as a transition matrix", cause));
    }
    if entries.values.iter().all(|value| value.fract() == 0.0) {
        return Ok(None);
    }
    let [row_gap, column_gap] = [&rows, &columns].map(|sums| widest_gap(sums));
    let are_columns_chances =
        is_one(1.0 + column_gap) && (!is_one(1.0 + row_gap) || row_gap > FAR_NEARER * column_gap + ROUNDING);
    if transpose.is_none() && are_columns_chances {
        let remedy = message!(
            "pass {} if a step leads from a column to a row, or {} if from a row to a column",
            TRANSPOSE,
            NO_TRANSPOSE
        );
        return Err(Fault::unclear("the matrix's columns sum to 1, and its rows do not", remedy));
    }
    let leaving = if transpose == Some(true) { columns } else { rows };
    let whole = leaving.iter().filter(|&&sum| is_one(sum)).count();
    let short = leaving.iter().filter(|&&sum| sum > 0.0 && sum < 1.0 && !is_one(sum)).count();
    let is_leaky = whole > 0 && short > 0 && leaving.iter().all(|&sum| sum < 1.0 || is_one(sum));
    Ok(is_leaky.then(|| {
        message!(
            "the chances out of {} sum to less than 1 and are scaled up; if the rest ends the walk, give it a state",
            counted(short, "state")
        )
    }))
}

/// How far from 1 the `sums` are, but for those of states with no way out.
fn widest_gap(sums: &[f64]) -> f64 {
    sums.iter().filter(|&&sum| sum != 0.0).fold(0.0, |widest, sum| (sum - 1.0).abs().max(widest))
}

/// Whether the diagonal alone is negative, and makes the `sums` zero.
fn are_rates(Entries { ends, values }: &Entries, sums: &[f64]) -> bool {
    let fastest = values.iter().fold(0.0, |fastest: f64, value| fastest.max(-value));
    fastest > 0.0
        && ends
            .iter()
            .zip(values)
            .all(|([row, column], &value)| value == 0.0 || (row == column) == (value < 0.0))
        && sums.iter().all(|sum| sum.abs() <= ROUNDING * fastest)
}
