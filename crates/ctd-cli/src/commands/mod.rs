//! The commands. Each starts its table, asks the library, and writes the answers.

mod cluster;
mod convert;
pub mod distance;
mod embed;
mod index;
mod info;
mod nearest;
mod nodes;
mod recommend;
mod solve;
mod sparsify;
mod spectrum;
mod walk;

use std::path::Path;

pub use cluster::Cluster;
pub use convert::Convert;
use ctd::io::OutputFormat;
pub use embed::Embed;
pub use index::Index;
pub use info::Info;
pub use nearest::Nearest;
pub use nodes::Nodes;
pub use recommend::Recommend;
pub use solve::Solve;
pub use sparsify::Sparsify;
pub use spectrum::Spectrum;
pub use walk::Walk;

use crate::account::Account;
use crate::session::Session;
use crate::{Failure, Result};

/// A command with its arguments resolved.
pub trait Task: Send {
    /// The files that it reads beside the graph.
    fn inputs(&self) -> [Option<&Path>; 2] {
        [None; 2]
    }

    /// The picture that it draws beside its table.
    fn plot(&self) -> Option<&Path> {
        None
    }

    /// Fails if the name of the output is wrong, whatever the graph.
    fn check_output(&self, output: Option<&Path>) -> Result<()> {
        Ok(OutputFormat::of(output).map(drop)?)
    }

    fn run(&self, session: &mut Session) -> Result<()>;

    /// Corrects the account where the index's error is not that of the result.
    fn qualify(&self, _: &mut Account) {}
}

fn check_graph_output(output: Option<&Path>) -> Result<()> {
    match OutputFormat::of(output)? {
        map @ (OutputFormat::Raster | OutputFormat::Png) => {
            Err(Failure::usage(format!("a graph cannot be written as a .{map} map; use .tsv, .csv or .mtx")))
        }
        _ => Ok(()),
    }
}
