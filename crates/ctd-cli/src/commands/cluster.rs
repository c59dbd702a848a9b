//! `ctd cluster`: spectral clustering.

use std::path::{Path, PathBuf};

use ctd::io::{self, Column, Kind};
use ctd::{EmbeddingKind, Laplacian, Workload};

use super::Task;
use crate::Result;
use crate::account::{self, Account};
use crate::session::Session;

pub struct Cluster {
    pub k: usize,
    pub laplacian: Laplacian,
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
        let clusters = index.cluster(self.k, self.laplacian)?;
        if let Some(path) = &self.plot {
            let eigenmap = index.embed(2, EmbeddingKind::Eigenmap, self.laplacian)?;
            io::plot::embedding(path, "Clusters in the eigenmap", &eigenmap, Some(&clusters.labels))?;
        }

        if clusters.sizes.len() < self.k {
            let found = io::counted(clusters.sizes.len(), "cluster");
            session.console.note(&format!("the graph divides into only {found}"));
        }
        if clusters.strays > 0 {
            let strays = io::counted(clusters.strays, "node");
            session
                .console
                .note(&format!("cluster 0 includes {strays} of components that got no cluster of their own"));
        }
        let each = clusters.sizes.iter().zip(&clusters.conductances);
        session.account.clusters =
            each.map(|(&size, &conductance)| account::Cluster { size, conductance }).collect();
        table.write_whole(&[
            Column::Nodes(&index.graph().nodes().collect::<Vec<_>>()),
            Column::Unsigned(&clusters.labels),
        ])
    }
}
