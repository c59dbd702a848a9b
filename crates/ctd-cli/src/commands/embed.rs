//! `ctd embed`: coordinates for every node.

use std::path::{Path, PathBuf};

use ctd::Workload;
use ctd::io::{Column, Kind, plot};

use super::Task;
use crate::Result;
use crate::session::Session;

pub struct Embed {
    pub query: ctd::Embed,
    pub plot: Option<PathBuf>,
}

impl Task for Embed {
    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let mut heads = vec![("node".to_owned(), Kind::Id), ("component".to_owned(), Kind::Integer)];
        heads.extend((1..=self.query.dim).map(|axis| (format!("x{axis}"), Kind::Float)));
        let table = session.table(&heads)?;
        let embedding = session.index(Workload::default())?.embed_with(&self.query)?;
        if let Some(path) = &self.plot {
            let (subject, monitor) = (session.source.subject(), session.console.monitor());
            plot::embedding(path, subject, self.query.kind.word(), &embedding, &monitor)?;
        }
        let graph = session.graph();
        table.write_whole(&[
            Column::Nodes(&graph.nodes().collect::<Vec<_>>()),
            Column::Unsigned(graph.components().labels()),
            Column::Matrix(&embedding.coordinates, embedding.dim),
        ])
    }
}
