//! `ctd cluster`: spectral clustering.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::io::{Column, Kind, ReadOptions, plot};
use ctd::{Laplacian, Options, Query, Report};

use crate::account::{self, Account};
use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::values::{count, one_of};

/// Spectral clustering of a graph, of points or of an image
#[derive(Args)]
#[command(after_help = "Examples:
  ctd cluster edges.csv -k 5
  ctd cluster points.csv --knn 10 -k 3 --plot clusters.svg
  ctd cluster photo.png -k 4 -o segments.png")]
pub struct Cluster {
    /// How many clusters
    #[arg(short, value_parser = count(u32::MAX.into()))]
    k: usize,
    /// Which Laplacian
    #[arg(long, value_name = "KIND", default_value_t = ctd::Cluster::DEFAULT_LAPLACIAN, value_parser = one_of!(Laplacian))]
    laplacian: Laplacian,
    /// Add T to every degree; 0 is the textbook method [default: the mean degree on a network, else 0]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    regularize: Option<f64>,
    /// Draw the nodes, coloured by cluster
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

impl Cluster {
    fn query(&self) -> ctd::Cluster {
        let mut query = ctd::Cluster::new(self.k).laplacian(self.laplacian);
        query.regularize = self.regularize;
        query
    }
}

impl Command for Cluster {
    fn check(&self, _: &mut ReadOptions, _: &mut Options) -> Result<()> {
        Ok(self.query().validate()?)
    }

    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let table = session.table(&[("node", Kind::Id), ("cluster", Kind::Integer)])?;
        let clusters = session.index.ask(&self.query())?;
        if let Some(path) = &self.plot {
            plot::clusters(path, session.source.subject()?, &clusters.labels, &session.console.monitor())?;
        }
        session.account.modularity = Some(clusters.modularity);
        session.account.regularization = Some(clusters.regularization);
        let each = clusters.sizes.iter().zip(&clusters.conductances);
        session.account.clusters =
            each.map(|(&size, &conductance)| account::Cluster { size, conductance }).collect();
        table.write_whole(&[
            Column::Nodes(&session.graph().nodes().collect::<Vec<_>>()),
            Column::Unsigned(&clusters.labels),
        ])
    }

    /// Labels have no error to state.
    fn record(&self, account: &mut Account, report: &Report) {
        account.record(report);
        account.error = None;
    }
}
