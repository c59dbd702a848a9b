//! The subcommands of `ctd-bench`, one to a file.

mod generate;

use std::path::PathBuf;

pub use generate::Generate;

/// Generates graphs and measures ctd on them.
#[derive(Debug, clap::Parser)]
#[command(name = "ctd-bench", version)]
pub enum Command {
    /// Write a seeded, connected graph as lines of `u v w`
    Generate(Generate),
}

impl Command {
    /// Does what the command line asked.
    pub fn run(self) -> Result<(), Error> {
        match self {
            Self::Generate(command) => command.run(),
        }
    }
}

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] ctd_core::Error),

    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: std::io::Error },
}
