//! `ctd solve`: potentials from currents.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::io::{self, Column, Kind};

use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;

/// Potentials from currents: L⁺b for each column b
#[derive(Args)]
#[command(after_help = "Examples:
  ctd solve circuit.txt --weights resistance --currents currents.csv
  ctd solve land.asc --weights resistance --sites sites.txt --currents currents.csv -o voltage.asc")]
pub struct Solve {
    /// Rows of an id and one or more currents, which sum to zero in each component
    #[arg(long, value_name = "F")]
    currents: PathBuf,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Solve {
    fn inputs(&self) -> Vec<Option<&Path>> {
        vec![Some(&self.currents)]
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let (graph, ids) = (session.graph(), session.ids());
        let currents = io::read_currents(&self.currents, &ids)?;
        session.console.notes_from(currents.notes.clone());
        let width = currents.width();
        let head = |column: usize| match &currents.names {
            _ if width == 1 => "potential".into(),
            Some(names) => format!("potential_{}", names[column]),
            None => format!("potential_{}", column + 1),
        };
        let potentials = (0..width).map(|column| (head(column), Kind::Float));
        let table =
            session.table(&[("node".into(), Kind::Id)].into_iter().chain(potentials).collect::<Vec<_>>())?;

        let potentials =
            match session.index.ask(&ctd::Solve::new(currents.rows(), width).at(currents.nodes())) {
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
