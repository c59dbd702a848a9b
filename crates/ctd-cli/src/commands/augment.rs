//! `ctd augment`: the edges to add that shorten the resistances most.

use clap::Args;
use ctd::io::{Column, Kind, ReadOptions};
use ctd::{Options, Query};

use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::values::count;

/// The edges to add that lower the Kirchhoff index most
#[derive(Args)]
#[command(after_help = "Examples:
  ctd augment grid.csv -k 10
  ctd augment citations.csv -k 50 --largest-component -o new.csv")]
pub struct Augment {
    /// How many edges to add, one at a time
    #[arg(short, value_parser = count(u32::MAX.into()))]
    k: usize,
    /// The conductance of each new edge
    #[arg(long, value_name = "W", default_value_t = ctd::Augment::DEFAULT_WEIGHT, allow_negative_numbers = true)]
    weight: f64,
    #[command(flatten)]
    pub common: Common,
}

impl Augment {
    fn query(&self) -> ctd::Augment {
        ctd::Augment::new(self.k).weight(self.weight)
    }
}

impl Command for Augment {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        Ok(self.query().validate()?)
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let heads =
            [("step", Kind::Integer), ("source", Kind::Id), ("target", Kind::Id), ("kirchhoff", Kind::Float)];
        let table = session.table(&heads)?;
        let found = session.index.ask(&self.query())?;
        let steps: Vec<u32> = (1..).take(found.edges.len()).collect();
        let (sources, targets): (Vec<_>, Vec<_>) = found.edges.iter().map(|&[u, v]| (u, v)).unzip();
        let ends = [&sources, &targets].map(|nodes| Column::Nodes(nodes));
        table.write_whole(&[Column::Unsigned(&steps), ends[0], ends[1], Column::Floats(&found.kirchhoff)])?;
        session.console.say(&format!("without them the index is {:?}", found.before));
        Ok(())
    }
}
