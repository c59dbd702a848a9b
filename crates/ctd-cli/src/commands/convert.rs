//! `ctd convert`: the graph in another format, or one of its matrices.

use clap::Args;
use ctd::Report;
use ctd::io::{self, Matrix};

use crate::account::Account;
use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::values::one_of;

/// Write the graph in another format, or one of its matrices
///
/// Besides the formats of tables, -o takes .mtx, .npz, .graph (METIS) and .gr (DIMACS).
#[derive(Args)]
#[command(after_help = "Examples:
  ctd convert edges.csv -o edges.parquet
  ctd convert points.csv --knn 10 -o neighbours.mtx
  ctd convert edges.csv --matrix normalized -o laplacian.npz")]
pub struct Convert {
    /// Write this matrix; the last three are Laplacians
    #[arg(long, value_parser = one_of!(Matrix))]
    matrix: Option<Matrix>,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Convert {
    fn run(&self, session: &mut Session) -> Result<()> {
        let (output, graph, ids) = (session.output.as_deref(), &session.source.graph, &session.source.ids);
        session.console.hide_bar();
        session.console.notes_from(match self.matrix {
            Some(matrix) => io::write_matrix(output, graph, ids, matrix)?,
            None => io::write_graph(output, graph, ids)?,
        });
        Ok(())
    }

    /// Nothing is solved.
    fn record(&self, _: &mut Account, _: &Report) {}
}
