//! `ctd-bench generate`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ctd_core::Graph;

use super::Error;
use crate::Family;

/// The arguments of `ctd-bench generate`.
#[derive(Debug, clap::Args)]
pub struct Generate {
    /// The kind of graph
    #[arg(value_parser = PossibleValuesParser::new(Family::ALL.iter().map(|family| family.word()))
        .try_map(|word| word.parse::<Family>()))]
    family: Family,

    /// About how many nodes it has
    #[arg(long, value_name = "N")]
    nodes: usize,

    /// The same seed gives the same graph
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Generate {
    pub(super) fn run(self) -> Result<(), Error> {
        let graph = self.family.generate(self.nodes, self.seed)?;
        write_edges(&graph, &self.output)
            .map_err(|source| Error::Write { path: self.output.clone(), source })?;
        eprintln!("{}: {} nodes, {} edges", self.output.display(), graph.node_count(), graph.edge_count());
        Ok(())
    }
}

/// Writes `u v w` lines. The file appears whole or not at all.
fn write_edges(graph: &Graph, path: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = BufWriter::new(tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?);
    for ([u, v], weight) in graph.edges().iter().zip(graph.weights()) {
        writeln!(file, "{u} {v} {weight}")?;
    }
    file.into_inner()?.persist(path)?;
    Ok(())
}
