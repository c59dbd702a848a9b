//! `ctd solve`: potentials from currents, grounds and fixed potentials.

use std::path::Path;

use clap::Args;
use ctd::Options;
use ctd::io::{Column, Kind, ReadOptions};

use super::given::GivenFlags;
use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;

/// Potentials from currents, grounds and fixed potentials
#[derive(Args)]
#[command(
    after_help = "Each column of --currents gives a column of potentials. In a component with no ground and no fixed node
they are L⁺b, and the currents must sum to zero.

Examples:
  ctd solve circuit.txt --weights resistance --currents currents.csv
  ctd solve circuit.txt --weights resistance --fixed battery.csv
  ctd solve land.tif --weights resistance --currents sources.tif --grounds grounds.tif -o voltage.tif"
)]
pub struct Solve {
    #[command(flatten)]
    given: GivenFlags,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Solve {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        self.given.check()
    }

    fn inputs(&self) -> Vec<Option<&Path>> {
        self.given.inputs()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let given = self.given.read(session)?;
        let (width, names) =
            given.currents.as_ref().map_or((1, None), |own| (own.width(), own.names.as_ref()));
        let head = |column: usize| match names {
            _ if width == 1 => "potential".into(),
            Some(names) => format!("potential_{}", names[column]),
            None => format!("potential_{}", column + 1),
        };
        let potentials = (0..width).map(|column| (head(column), Kind::Float));
        let table =
            session.table(&[("node".into(), Kind::Id)].into_iter().chain(potentials).collect::<Vec<_>>())?;

        let potentials =
            session.index.ask(&given.query()).map_err(|error| self.given.blame(error, session))?;
        table.write_whole(&[
            Column::Nodes(&session.graph().nodes().collect::<Vec<_>>()),
            Column::Matrix(&potentials, width),
        ])
    }
}
