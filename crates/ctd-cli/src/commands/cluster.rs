//! `ctd cluster`: spectral clustering.

use std::path::{Path, PathBuf};

use ctd::Workload;
use ctd::io::{Column, Kind, plot};

use super::Task;
use crate::Result;
use crate::account::{self, Account};
use crate::session::Session;

pub struct Cluster {
    pub query: ctd::Cluster,
    pub plot: Option<PathBuf>,
}

impl Task for Cluster {
    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn qualify(&self, account: &mut Account) {
        // Labels have no error to state.
        account.error = None;
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let table = session.table(&[("node", Kind::Id), ("cluster", Kind::Integer)])?;
        let index = session.index(Workload::default())?;
        let clusters = index.cluster_with(&self.query)?;
        if let Some(path) = &self.plot {
            plot::clusters(path, session.source.subject(), &clusters.labels, &session.console.monitor())?;
        }
        session.account.modularity = Some(clusters.modularity);
        session.account.regularization = Some(clusters.regularization);
        let each = clusters.sizes.iter().zip(&clusters.conductances);
        session.account.clusters =
            each.map(|(&size, &conductance)| account::Cluster { size, conductance }).collect();
        table.write_whole(&[
            Column::Nodes(&index.graph().nodes().collect::<Vec<_>>()),
            Column::Unsigned(&clusters.labels),
        ])
    }
}
