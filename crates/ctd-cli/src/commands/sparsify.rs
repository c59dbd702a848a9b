//! `ctd sparsify`: a graph with fewer edges and nearly the same Laplacian.

use std::path::Path;

use clap::Args;
use ctd::io::{self, OutputFormat, ReadOptions};
use ctd::{AnyGraph, Options, Query, Report};

use crate::account::Account;
use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;

/// A graph with fewer edges and nearly the same Laplacian
#[derive(Args)]
#[command(mut_arg("epsilon", |epsilon| {
    epsilon.required(true).help("Keep every xᵀLx within 1 ± E of the graph's").help_heading(None)
}))]
#[command(after_help = "Examples:
  ctd sparsify dense.csv --epsilon 0.5 -o sparse.csv")]
pub struct Sparsify {
    #[command(flatten)]
    pub common: Common,
}

impl Sparsify {
    fn query(&self) -> ctd::Sparsify {
        ctd::Sparsify::new(self.common.accuracy.epsilon.unwrap_or_default())
    }
}

impl Command for Sparsify {
    fn check(&self, _: &mut ReadOptions, options: &mut Options) -> Result<()> {
        // Here it bounds the quadratic form, and sizes no sketch.
        options.epsilon = None;
        Ok(self.query().validate()?)
    }

    fn check_output(&self, output: Option<&Path>) -> Result<()> {
        match OutputFormat::of(output)? {
            map if map.is_map() => Err(Failure::usage(format!(
                "a graph cannot be written as a .{map} map; use .tsv, .csv or .mtx"
            ))),
            _ => Ok(()),
        }
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let sparse: AnyGraph = session.index.ask(&self.query())?.into();
        session.console.hide_bar();
        session.console.notes_from(io::write_graph(session.output.as_deref(), &sparse, &session.source.ids)?);
        session.console.say(&format!("{} of {} edges are kept", sparse.edge_count(), session.account.edges));
        Ok(())
    }

    /// Its resistances only steer the sampling, so their error is not the result's.
    fn record(&self, account: &mut Account, report: &Report) {
        account.record(report);
        account.error = None;
    }
}
