//! `ctd edges`: measures of every edge.

use clap::Args;
use ctd::io::{Column, Kind, ReadOptions};
use ctd::{EdgeMeasure, Options};

use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::table::{check_distinct, heads};
use crate::values::one_of;

/// Measures of every edge
#[derive(Args)]
#[command(after_help = "Examples:
  ctd edges grid.csv -m criticality,betweenness
  ctd edges roads.gr -m criticality --error 0.05 -o critical.parquet")]
pub struct Edges {
    /// The measures, a column each
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',')]
    #[arg(default_values_t = ctd::Edges::DEFAULT_MEASURES, value_parser = one_of!(EdgeMeasure))]
    measures: Vec<EdgeMeasure>,
    /// Follow each measure with its absolute error
    #[arg(long)]
    with_error: bool,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Edges {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        check_distinct(&self.measures)
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let mut all_heads = vec![("source".to_owned(), Kind::Id), ("target".to_owned(), Kind::Id)];
        all_heads.extend(self.measures.iter().flat_map(|measure| heads(measure, self.with_error)));
        let table = session.table(&all_heads)?;
        let found = session.index.ask(&ctd::Edges::new(self.measures.clone()).with_error(self.with_error))?;

        let (sources, targets): (Vec<_>, Vec<_>) =
            session.graph().edges().iter().map(|&[u, v]| (u, v)).unzip();
        let mut columns = vec![Column::Nodes(&sources), Column::Nodes(&targets)];
        columns.extend(found.columns().map(Column::Floats));
        table.write_whole(&columns)
    }
}
