//! What several subcommands use.

use clap::builder::TypedValueParser;
use ctd::io::{Column, Ids, Kind, TableWriter};

use crate::Family;

pub(super) fn family() -> impl TypedValueParser<Value = Family> {
    ctd_cli::words(Family::ALL.iter().map(|family| family.word()))
}

/// Prints a row for each of the `measures`, with a value under each of the `heads`, to two decimals.
pub(super) fn print_percentages(
    measures: &[&str],
    heads: &[&str],
    values: impl Iterator<Item = f64>,
) -> Result<(), Error> {
    // Adding zero takes the sign off an empty sum.
    let values: Vec<f64> = values.map(|percent| (percent * 100.0).round() / 100.0 + 0.0).collect();
    let mut columns = vec![("measure", Kind::Text)];
    columns.extend(heads.iter().map(|&head| (head, Kind::Float)));
    let mut table = TableWriter::create(None, &Ids::indices(0), &columns)?;
    table.write(&[Column::Text(measures), Column::Matrix(&values, heads.len())])?;
    Ok(table.finish()?)
}

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] ctd::Error),

    #[error(transparent)]
    File(#[from] ctd::io::Error),

    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
