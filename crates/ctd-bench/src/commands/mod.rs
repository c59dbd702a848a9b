//! The subcommands of `ctd-bench`, one to a file.

mod generate;
mod recommend;

pub use generate::Generate;
pub use recommend::Recommend;

/// Generates graphs and measures ctd on them.
#[derive(Debug, clap::Parser)]
#[command(name = "ctd-bench", version)]
pub enum Command {
    /// Write a seeded, connected graph
    Generate(Generate),
    /// Compare the measures as recommenders: how well each predicts held-out ratings, in percent
    Recommend(Recommend),
}

impl Command {
    /// Does what the command line asked.
    pub fn run(self) -> Result<(), Error> {
        match self {
            Self::Generate(command) => command.run(),
            Self::Recommend(command) => command.run(),
        }
    }
}

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] ctd::Error),

    #[error(transparent)]
    File(#[from] ctd::io::Error),
}
