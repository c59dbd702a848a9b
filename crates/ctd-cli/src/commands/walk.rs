//! `ctd walk`: seeded random walks.

use clap::Args;
use ctd::Report;
use ctd::io::{Column, IdList, Kind};

use crate::account::Account;
use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;

/// Seeded random walks from a node or a set
#[derive(Args)]
#[command(after_help = "Examples:
  ctd walk edges.csv alice --steps 20
  ctd walk edges.csv alice --until bob --walks 1000 --seed 7 -o walks.csv")]
pub struct Walk {
    /// Where every walk starts
    #[arg(index = 2, value_name = "U", allow_negative_numbers = true)]
    start: String,
    /// The most steps in a walk [default: 100, or no limit with --until]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// End a walk when it first reaches this node, or any member of this set
    #[arg(long, value_name = "V", allow_negative_numbers = true)]
    until: Option<String>,
    /// The number of walks
    #[arg(long, value_name = "W", default_value_t = 1)]
    walks: u64,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Walk {
    fn run(&self, session: &mut Session) -> Result<()> {
        let ids = session.ids().admitting_sets();
        let members = |id: &String| IdList::resolve(&ids, [id]).map(|list| list.members(0).to_vec());
        let mut query = ctd::Walk::from_any(members(&self.start)?).walks(self.walks);
        (query.steps, query.until) = (self.steps, self.until.as_ref().map(members).transpose()?);
        let mut table =
            session.table(&[("walk", Kind::Integer), ("step", Kind::Integer), ("node", Kind::Id)])?;
        session.index.stream(&query, |rows| {
            table.write(&[
                Column::Integers(&rows.walks),
                Column::Integers(&rows.steps),
                Column::Nodes(&rows.nodes),
            ])
        })?;
        table.finish()
    }

    /// Walks have no method and no error.
    fn record(&self, _: &mut Account, _: &Report) {}
}
