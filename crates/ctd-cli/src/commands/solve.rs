//! `ctd solve`: potentials from currents.

use std::path::{Path, PathBuf};

use ctd::Workload;
use ctd::io::{self, Column, Kind};

use super::Task;
use crate::session::Session;
use crate::{Failure, Result};

pub struct Solve {
    pub currents: PathBuf,
}

impl Task for Solve {
    fn inputs(&self) -> [Option<&Path>; 2] {
        [Some(&self.currents), None]
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let (graph, ids) = (session.graph(), session.ids());
        let currents = io::read_currents(&self.currents, &ids)?;
        currents.notes.iter().for_each(|note| session.console.note(&note.to_string()));
        let width = currents.width();
        let head = |column: usize| match &currents.names {
            _ if width == 1 => "potential".into(),
            Some(names) => format!("potential_{}", names[column]),
            None => format!("potential_{}", column + 1),
        };
        let potentials = (0..width).map(|column| (head(column), Kind::Float));
        let table =
            session.table(&[("node".into(), Kind::Id)].into_iter().chain(potentials).collect::<Vec<_>>())?;

        // The index prepares for the columns once it has seen that they balance.
        let potentials = match session.index(Workload::default())?.solve(&currents.matrix(), width) {
            Err(error @ ctd::Error::Unbalanced { .. }) => {
                let (file, cause) = (self.currents.display(), ctd::explain(&error, &ids));
                return Err(Failure::Other(format!("{file}: {cause}")));
            }
            solved => solved?,
        };
        table.write_whole(&[
            Column::Nodes(&graph.nodes().collect::<Vec<_>>()),
            Column::Matrix(&potentials, width),
        ])
    }
}
