//! `ctd-bench time`: the library's side of `scripts/time_commands.py`, which has the same jobs.

use std::path::{Path, PathBuf};

use ctd::io::{ReadOptions, Side, write_graph};
use ctd::{
    Distances, EmbeddingKind, GraphMeasure, Index, Laplacian, Measure, Nearest, Node, NodeMeasure, Options,
    Pair, Pairs, Source, Walk,
};

use super::shared::Error;
use crate::meter::measure;

/// The error allowed where exact answers would take a solve a node.
const ROUGH: f64 = 0.05;

/// The arguments of `ctd-bench time`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  ctd-bench time edges.csv pairs spectrum")]
pub struct Time {
    /// A connected graph, as an edge list
    graph: PathBuf,
    /// The jobs to time, each from the file on
    #[arg(required = true)]
    jobs: Vec<Job>,
    /// The folder that convert and index write to
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    into: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Job {
    Info,
    Kirchhoff,
    Pair,
    Pairs,
    Hitting,
    Row,
    Edges,
    Closeness,
    Nearest,
    Recommend,
    Spectrum,
    Embed,
    Sketch,
    Cluster,
    Walk,
    Solve,
    Sparsify,
    Convert,
    Index,
}

impl Time {
    pub(super) fn run(self) -> Result<(), Error> {
        for job in self.jobs {
            let reading = ReadOptions::default().ratings(job == Job::Recommend);
            let ((), usage) = measure(|| job.run(&Source::read(&self.graph, &reading)?, &self.into))?;
            println!("{}\t{:.4}", format!("{job:?}").to_lowercase(), usage.seconds);
        }
        Ok(())
    }
}

impl Job {
    fn run(self, source: &Source, folder: &Path) -> Result<(), Error> {
        let (graph, nodes) = (&source.graph, Vec::from_iter(source.graph.nodes()));
        let (exact, rough) =
            (source.index(&Options::default())?, source.index(&Options::default().error(ROUGH))?);
        let distances = |index: &Index, pairs: Pairs<'_>, measure| {
            index.ask(&Distances::new(pairs).measures([measure])).map(drop)
        };
        let rank = |query: Nearest| rough.nearest(&[0], &query).map(drop);
        let (spread, laplacian) = (|count| spread_pairs(nodes.len(), count), Laplacian::Combinatorial);
        match self {
            Self::Info => drop(ctd::counts(graph)),
            Self::Kirchhoff => _ = rough.info(GraphMeasure::Kirchhoff)?,
            Self::Pair => distances(&exact, Pairs::List(&spread(1)), Measure::Commute)?,
            Self::Pairs => distances(&exact, Pairs::List(&spread(32)), Measure::Commute)?,
            Self::Hitting => distances(&exact, Pairs::List(&spread(16)), Measure::Hitting)?,
            Self::Row => distances(&rough, Pairs::Between(&[0], &nodes), Measure::Commute)?,
            Self::Edges => distances(&rough, Pairs::Edges, Measure::Commute)?,
            Self::Closeness => _ = rough.nodes(NodeMeasure::Closeness)?,
            Self::Nearest => rank(Nearest::new(10))?,
            Self::Recommend => rank(Nearest::recommending(source.ids.side(Side::Right).unwrap_or(0..0), 10))?,
            Self::Spectrum => _ = exact.spectrum(9, laplacian)?,
            Self::Embed => _ = exact.embed(8, EmbeddingKind::Commute, laplacian)?,
            Self::Sketch => _ = exact.embed(32, EmbeddingKind::Sketch, laplacian)?,
            Self::Cluster => _ = exact.cluster(8, Laplacian::RandomWalk)?,
            Self::Walk => exact.stream(&Walk::new(0).steps(1000).walks(1000), |_| Ok::<_, Error>(()))?,
            Self::Solve => {
                let (mut currents, [from, to]) = (vec![0.0; nodes.len()], spread(1)[0]);
                (currents[from as usize], currents[to as usize]) = (1.0, -1.0);
                exact.solve(&currents, 1)?;
            }
            Self::Sparsify => _ = exact.sparsify(0.5)?,
            Self::Convert => _ = write_graph(Some(&folder.join("graph.parquet")), graph, &source.ids)?,
            Self::Index => rough.save(folder.join("graph.ctd"), &source.ids)?,
        }
        Ok(())
    }
}

/// Nodes at even steps through the first half, each with its like in the second.
fn spread_pairs(nodes: usize, count: usize) -> Vec<Pair> {
    (0..count).map(|pair| pair * (nodes / 2) / count).map(|u| [u as Node, (u + nodes / 2) as Node]).collect()
}
