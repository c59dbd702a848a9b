//! `ctd nodes`: measures of every node.

use clap::Args;
use ctd::io::{Column, Kind, ReadOptions};
use ctd::{NodeMeasure, Options};

use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::table::{check_distinct, heads};
use crate::values::one_of;

/// Measures of every node
#[derive(Args)]
#[command(after_help = "Examples:
  ctd nodes edges.csv -m degree,stationary,closeness
  ctd nodes land.asc --weights resistance -m closeness -o closeness.asc")]
pub struct Nodes {
    /// The measures, a column each
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', default_value = "degree")]
    #[arg(value_parser = one_of!(NodeMeasure))]
    measures: Vec<NodeMeasure>,
    /// Follow each measure with its absolute error
    #[arg(long)]
    with_error: bool,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Nodes {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        check_distinct(&self.measures)
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let mut all_heads = vec![("node".to_owned(), Kind::Id)];
        for &measure in &self.measures {
            match measure {
                NodeMeasure::Component => all_heads.push((measure.to_string(), Kind::Integer)),
                _ => all_heads.extend(heads(measure, self.with_error)),
            }
        }
        let (table, graph) = (session.table(&all_heads)?, session.graph());
        let real = self.measures.iter().copied().filter(|&measure| measure != NodeMeasure::Component);
        let found = session.index.ask(&ctd::Nodes::new(real).with_error(self.with_error))?;

        let nodes: Vec<_> = graph.nodes().collect();
        let mut columns = vec![Column::Nodes(&nodes)];
        columns.extend(found.columns().map(Column::Floats));
        if let Some(place) = all_heads.iter().position(|head| head.1 == Kind::Integer) {
            columns.insert(place, Column::Unsigned(graph.component_labels()));
        }
        table.write_whole(&columns)
    }
}
