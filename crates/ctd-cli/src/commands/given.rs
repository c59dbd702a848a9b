//! What `solve` and `current` share: currents, grounds and fixed potentials.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::Node;
use ctd::io::{self, NodeValues};

use crate::failure::{Failure, Result};
use crate::session::Session;

const GIVEN: &str = "Currents and boundaries";

#[derive(Args)]
pub struct GivenFlags {
    /// Rows of an id and the current put in there, or a raster
    #[arg(long, value_name = "F", help_heading = GIVEN)]
    currents: Option<PathBuf>,
    /// Rows of an id and its conductance to ground, or a raster
    #[arg(long, value_name = "F", help_heading = GIVEN)]
    grounds: Option<PathBuf>,
    /// Rows of an id and the potential that it keeps, or a raster
    #[arg(long, value_name = "F", help_heading = GIVEN)]
    fixed: Option<PathBuf>,
}

/// What those files hold.
pub struct Given {
    pub currents: Option<io::Currents>,
    grounds: Vec<(Node, f64)>,
    fixed: Vec<(Node, f64)>,
}

impl GivenFlags {
    pub fn inputs(&self) -> Vec<Option<&Path>> {
        [&self.currents, &self.grounds, &self.fixed].map(Option::as_deref).into()
    }

    pub fn is_empty(&self) -> bool {
        self.inputs() == [None; 3]
    }

    pub fn check(&self) -> Result<()> {
        match (&self.currents, &self.fixed) {
            (None, None) => Err(Failure::usage("nothing drives a flow; give --currents or --fixed")),
            _ => Ok(()),
        }
    }

    pub fn read(&self, session: &Session) -> Result<Given> {
        let ids = session.ids();
        let currents = self.currents.as_ref().map(|path| io::read_currents(path, &ids)).transpose()?;
        session
            .console
            .notes_from(currents.iter().flat_map(|currents| currents.notes.clone()).collect::<Vec<_>>());
        let values = |found: Option<io::Result<NodeValues>>| -> Result<Vec<(Node, f64)>> {
            let Some(NodeValues { values, notes }) = found.transpose()? else { return Ok(Vec::new()) };
            session.console.notes_from(notes);
            Ok(values)
        };
        let grounds = values(self.grounds.as_ref().map(|path| io::read_grounds(path, &ids)))?;
        let fixed = values(self.fixed.as_ref().map(|path| io::read_fixed(path, &ids)))?;
        Ok(Given { currents, grounds, fixed })
    }

    /// Names the file of currents that do not balance.
    pub fn blame(&self, error: ctd::Error, session: &Session) -> Failure {
        match (&error, &self.currents) {
            (ctd::Error::Unbalanced { .. }, Some(path)) => {
                Failure::Other(format!("{}: {}", path.display(), ctd::explain(&error, &session.source.ids)))
            }
            _ => error.into(),
        }
    }
}

impl Given {
    pub fn query(&self) -> ctd::Solve<'_> {
        let driven = match &self.currents {
            Some(currents) => ctd::Solve::new(currents.rows(), currents.width()).at(currents.nodes()),
            None => ctd::Solve::without_currents(),
        };
        driven.grounds(&self.grounds).fixed(&self.fixed)
    }
}
