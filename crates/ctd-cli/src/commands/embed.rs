//! `ctd embed`: coordinates for every node.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::io::{Column, Kind, ReadOptions, plot};
use ctd::{EmbeddingKind, Laplacian, Method, Options, Query};

use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::values::one_of;

/// Coordinates for every node
#[derive(Args)]
#[command(mut_arg("dim", |dim| dim.required(true).help("How many coordinates").help_heading(None)))]
#[command(after_help = "Examples:
  ctd embed edges.csv --dim 16 -o coordinates.npy
  ctd embed edges.csv --dim 1 --kind eigenmap    (the Fiedler vector)
  ctd embed edges.csv --dim 2 --plot map.svg")]
pub struct Embed {
    /// Squared distances in commute and sketch estimate commute times [default: commute]
    #[arg(long, value_parser = one_of!(EmbeddingKind))]
    kind: Option<EmbeddingKind>,
    /// Which Laplacian, for an eigenmap [default: combinatorial, or normalized with --regularize]
    #[arg(long, value_name = "KIND", value_parser = one_of!(Laplacian))]
    laplacian: Option<Laplacian>,
    /// Add T to every degree, for an eigenmap; the mean degree suits a network
    #[arg(long, value_name = "T", default_value_t, allow_negative_numbers = true)]
    regularize: f64,
    /// Draw the largest component by its first two coordinates
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

impl Embed {
    fn query(&self) -> ctd::Embed {
        let mut query =
            ctd::Embed::new(self.common.accuracy.dim.unwrap_or_default()).regularize(self.regularize);
        (query.kind, query.laplacian) = (self.kind, self.laplacian);
        query
    }
}

impl Command for Embed {
    fn check(&self, _: &mut ReadOptions, options: &mut Options) -> Result<()> {
        // Here it counts coordinates. The low-rank form, which it would size, is the default embedding anyway.
        options.dim = None;
        if options.method == Method::LowRank {
            options.method = Method::Auto;
        }
        Ok(self.query().validate()?)
    }

    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let (query, graph) = (self.query(), session.graph());
        let mut heads = vec![("node".to_owned(), Kind::Id), ("component".to_owned(), Kind::Integer)];
        heads.extend((1..=query.dim).map(|axis| (format!("x{axis}"), Kind::Float)));
        let table = session.table(&heads)?;
        let embedding = session.index.ask(&query)?;
        if let Some(path) = &self.plot {
            let (subject, kind) = (session.source.subject()?, query.kind_on(&session.index));
            plot::embedding(path, subject, kind.word(), &embedding, &session.console.monitor())?;
        }
        table.write_whole(&[
            Column::Nodes(&graph.nodes().collect::<Vec<_>>()),
            Column::Unsigned(graph.component_labels()),
            Column::Matrix(&embedding.coordinates, embedding.dim),
        ])
    }
}
