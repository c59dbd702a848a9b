//! `ctd index`: solves once, and saves the result to stand for the graph.

use std::path::{Path, PathBuf};

use super::Task;
use crate::session::Session;
use crate::{Failure, Result};

pub struct Index {
    pub path: PathBuf,
}

impl Task for Index {
    fn check_output(&self, _: Option<&Path>) -> Result<()> {
        match self.path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("ctd") => Ok(()),
            _ => Err(Failure::usage(format!("{}: end an index's name with .ctd", self.path.display()))),
        }
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let index = session.index_with(&session.options.clone().to_keep())?;
        session.console.start("saving", 1);
        Ok(index.save(&self.path, &session.source.ids)?)
    }
}
