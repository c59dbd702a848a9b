//! The subcommands of `ctd-bench`, one to a file.

mod compare;
mod generate;
mod recommend;
mod scale;
mod time;

use clap::builder::TypedValueParser;
pub use compare::Compare;
pub use generate::Generate;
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
        }
    }
}

fn family() -> impl TypedValueParser<Value = Family> {
    ctd_cli::words(Family::ALL.iter().map(|family| family.word()))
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
