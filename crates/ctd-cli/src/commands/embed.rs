//! `ctd embed`: coordinates for every node.

use std::path::{Path, PathBuf};

use ctd::io::{Column, Kind, plot};
use ctd::{Embedding, EmbeddingKind, Laplacian, Method, Workload};

use super::Task;
use crate::Result;
use crate::account::Account;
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

    fn qualify(&self, account: &mut Account) {
        if self.kind == EmbeddingKind::Sketch {
            account.methods.retain(|&method| method != Method::Sketch.word());
            account.methods.insert(0, Method::Sketch.word());
            // The bound on a squared distance's relative standard deviation.
            (account.dim, account.error) = (Some(self.dim), Some((2.0 / self.dim as f64).sqrt()));
        }
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let mut heads = vec![("node".to_owned(), Kind::Id), ("component".to_owned(), Kind::Integer)];
        heads.extend((1..=self.dim).map(|axis| (format!("x{axis}"), Kind::Float)));
        let table = session.table(&heads)?;
        let embedding = session.index(Workload::default())?.embed(self.dim, self.kind, self.laplacian)?;
        if let Some(path) = &self.plot {
            draw(path, &format!("The {} embedding", self.kind), &embedding, None)?;
        }
        let graph = session.graph();
        table.write_whole(&[
            Column::Nodes(&graph.nodes().collect::<Vec<_>>()),
            Column::Unsigned(graph.components().labels()),
            Column::Matrix(&embedding.coordinates, embedding.dim),
        ])
    }
}

/// Draws the first two coordinates, or the only one against the order of the nodes.
pub fn draw(path: &Path, title: &str, embedding: &Embedding, clusters: Option<&[u32]>) -> Result<()> {
    let point = |(row, node): (&[f64], u32)| match *row {
        [x1, x2, ..] => [x1, x2],
        _ => [node.into(), row[0]],
    };
    let points: Vec<_> = embedding.coordinates.chunks(embedding.dim).zip(0..).map(point).collect();
    let axes = if embedding.dim > 1 { ["x1", "x2"] } else { ["node order", "x1"] };
    Ok(plot::scatter(path, title, axes, &points, clusters)?)
}
