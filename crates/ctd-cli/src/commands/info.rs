//! `ctd info`: counts, and measures of the whole graph.

use clap::Args;
use ctd::io::{Column, Kind, ReadOptions};
use ctd::{GraphMeasure, Options, Report};

use crate::account::Account;
use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::table::{check_distinct, heads};
use crate::values::one_of;

/// Counts, and measures of the whole graph
#[derive(Args)]
#[command(after_help = "Examples:
  ctd info edges.csv
  ctd info edges.csv --largest-component -m kirchhoff,kemeny --error 0.05")]
pub struct Info {
    /// Measures to add to the counts
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', value_parser = one_of!(GraphMeasure))]
    measures: Vec<GraphMeasure>,
    /// Add a column with each value's absolute error
    #[arg(long)]
    with_error: bool,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Info {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        check_distinct(&self.measures)
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let table = session.table(&Vec::from_iter(
            [("name".into(), Kind::Text)].into_iter().chain(heads("value", self.with_error)),
        ))?;
        let (mut names, mut values): (Vec<_>, Vec<_>) =
            ctd::counts(&session.source.graph).into_iter().unzip();
        let are_counts: Vec<bool> = names.iter().map(|&name| name != "volume").collect();
        let mut errors = vec![0.0; names.len()];
        for (measure, found) in
            self.measures.iter().zip(session.index.ask(&ctd::Info::new(self.measures.clone()))?)
        {
            names.push(measure.word());
            values.push(found.value);
            errors.push(found.error);
        }
        let mut columns = vec![Column::Text(&names), Column::Amounts(&values, &are_counts)];
        columns.extend(self.with_error.then_some(Column::Floats(&errors)));
        table.write_whole(&columns)
    }

    fn record(&self, account: &mut Account, report: &Report) {
        if !self.measures.is_empty() {
            account.record(report);
        }
    }
}
