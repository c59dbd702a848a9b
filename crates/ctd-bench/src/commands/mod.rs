//! The subcommands of `ctd-bench`, one to a file.

mod calibrate;
mod compare;
mod generate;
mod links;
mod recommend;
mod scale;
mod shared;
mod time;

pub use calibrate::Calibrate;
pub use compare::Compare;
pub use generate::Generate;
pub use links::Links;
pub use recommend::Recommend;
pub use scale::Scale;
pub use shared::Error;
pub use time::Time;

/// Generates graphs and measures ctd on them.
#[derive(clap::Parser)]
#[command(name = "ctd-bench", version)]
pub enum Command {
    /// Compare exact with approximate answers on one graph: time, memory and error
    Compare(Box<Compare>),
    /// Measure time and memory against nodes and threads
    Scale(Scale),
    /// Time a job of the command line, done through the Rust library
    Time(Time),
    /// Time each task against what the planner's prices predict, and refit them
    Calibrate(Calibrate),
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
            Self::Calibrate(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Recommend(command) => command.run(),
            Self::Links(command) => command.run(),
        }
    }
}
