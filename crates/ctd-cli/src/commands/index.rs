//! `ctd index`: solves once, and saves the result to stand for the graph.

use std::path::Path;

use clap::Args;

use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;

/// Solve once and save; NAME.ctd then stands for GRAPH in any command
#[derive(Args)]
#[command(mut_arg("output", |output| {
    output.required(true).value_name("NAME.ctd").help("Where to save the index")
}))]
#[command(after_help = "Examples:
  ctd index roads.gr -o roads.ctd
  ctd index follows.csv --error 0.05 -o follows.ctd
  ctd distance follows.ctd alice bob")]
pub struct Index {
    #[command(flatten)]
    pub common: Common,
}

impl Index {
    fn path(&self) -> &Path {
        self.common.output().unwrap_or(Path::new("-"))
    }
}

impl Command for Index {
    fn check_output(&self, _: Option<&Path>) -> Result<()> {
        match self.path().extension() {
            Some(extension) if extension.eq_ignore_ascii_case("ctd") => Ok(()),
            _ => Err(Failure::usage(format!("{}: end an index's name with .ctd", self.path().display()))),
        }
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        Ok(session.index.save(self.path(), &session.source.ids)?)
    }
}
