//! `ctd embed`: coordinates for every node.

use std::path::{Path, PathBuf};

use ctd::io::{Column, Kind, plot};
use ctd::{EmbeddingKind, Laplacian, Workload};

use super::Task;
use crate::Result;
use crate::session::Session;

pub struct Embed {
    pub dim: usize,
    pub kind: EmbeddingKind,
    pub laplacian: Laplacian,
    pub plot: Option<PathBuf>,
}

impl Task for Embed {
    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let mut heads = vec![("node".to_owned(), Kind::Id), ("component".to_owned(), Kind::Integer)];
        heads.extend((1..=self.dim).map(|axis| (format!("x{axis}"), Kind::Float)));
        let table = session.table(&heads)?;
        let embedding = session.index(Workload::default())?.embed(self.dim, self.kind, self.laplacian)?;
        if let Some(path) = &self.plot {
            plot::embedding(path, &format!("The {} embedding", self.kind), &embedding, None)?;
        }
        let graph = session.graph();
        table.write_whole(&[
            Column::Nodes(&graph.nodes().collect::<Vec<_>>()),
            Column::Unsigned(graph.components().labels()),
            Column::Matrix(&embedding.coordinates, embedding.dim),
        ])
    }
}
