//! The subcommands of `ctd-bench`, one to a file.

mod compare;
mod generate;
mod links;
mod recommend;
mod scale;
mod time;

use clap::builder::TypedValueParser;
pub use compare::Compare;
use ctd::io::{Column, Ids, Kind, TableWriter};
pub use generate::Generate;
pub use links::Links;
pub use recommend::Recommend;
pub use scale::Scale;
pub use time::Time;

use crate::Family;

/// Generates graphs and measures ctd on them.
#[derive(clap::Parser)]
#[command(name = "ctd-bench", version)]
pub enum Command {
    /// Compare exact with approximate answers on one graph: time, memory and error
    Compare(Box<Compare>),
    /// Measure time and memory against nodes and threads
    Scale(Scale),
    /// Time the jobs of the command line, done through the Rust library
    Time(Time),
    /// Write a seeded, connected graph
    Generate(Generate),
    /// Compare the measures as recommenders: how well each predicts held-out ratings, in percent
    Recommend(Recommend),
    /// Compare the measures as predictors of held-out edges, beside counts of shared neighbours, in percent
    Links(Box<Links>),
}

impl Command {
    /// Does what the command line asked.
    pub fn run(self) -> Result<(), Error> {
        match self {
            Self::Compare(command) => command.run(),
            Self::Scale(command) => command.run(),
            Self::Time(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Recommend(command) => command.run(),
            Self::Links(command) => command.run(),
        }
    }
}

fn family() -> impl TypedValueParser<Value = Family> {
    ctd_cli::words(Family::ALL.iter().map(|family| family.word()))
}

/// Prints a row for each of the `measures`, with a value under each of the `heads`, to two decimals.
fn print_percentages(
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
