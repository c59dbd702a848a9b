//! `ctd-bench generate`.

use std::path::PathBuf;

use ctd::io::{Ids, write_graph};

use super::shared::{Error, family};
use crate::Family;

/// The arguments of `ctd-bench generate`.
#[derive(Debug, clap::Args)]
pub struct Generate {
    /// The kind of graph
    #[arg(value_parser = family())]
    family: Family,

    /// About how many nodes it has
    #[arg(long, value_name = "N")]
    nodes: usize,

    /// The same seed gives the same graph
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,

    /// Where to write it, in the format of the extension
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Generate {
    pub(super) fn run(self) -> Result<(), Error> {
        let graph = ctd::AnyGraph::from(self.family.generate(self.nodes, self.seed)?);
        for note in write_graph(Some(&self.output), &graph, &Ids::indices(graph.node_count()))? {
            eprintln!("{note}");
        }
        eprintln!("{}: {} nodes, {} edges", self.output.display(), graph.node_count(), graph.edge_count());
        Ok(())
    }
}
