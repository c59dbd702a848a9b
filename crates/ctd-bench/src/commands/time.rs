//! `ctd-bench time`: the library's side of `scripts/time_commands.py`, which has the same jobs.

use std::path::{Path, PathBuf};

use ctd::io::{ReadOptions, Side, write_graph};
use ctd::walk::{Walker, Walks};
use ctd::{
    EmbeddingKind, GraphMeasure, Index, Laplacian, Measure, Nearest, Node, NodeMeasure, Options, Pair, Pairs,
    Source, Workload,
};

use super::Error;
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
            let reading = ReadOptions { ratings: job == Job::Recommend, ..ReadOptions::default() };
            let ((), usage) = measure(|| job.run(&Source::read(&self.graph, &reading)?, &self.into))?;
            println!("{}\t{:.4}", format!("{job:?}").to_lowercase(), usage.seconds);
        }
        Ok(())
    }
}

impl Job {
    fn run(self, source: &Source, folder: &Path) -> Result<(), Error> {
        let (graph, nodes) = (&source.graph, Vec::from_iter(source.graph.nodes()));
        let exact = |work| source.index(&Options::default().workload(work));
        let rough = |work| source.index(&Options::default().error(ROUGH).workload(work));
        let distances = |index: &dyn Fn(Workload) -> ctd::Result<Index>, pairs: Pairs<'_>, measure| {
            let index = index(pairs.workload(graph, &[measure]))?;
            pairs.batches(graph).try_for_each(|batch| index.distances(&batch, measure).map(drop))
        };
        let rank = |query: Nearest| rough(query.workload(graph, &[0]))?.nearest(&[0], &query).map(drop);
        let spread = |count| spread_pairs(nodes.len(), count);
        let (idle, laplacian) = (Workload::default(), Laplacian::Combinatorial);
        match self {
            Self::Info => drop(ctd::counts(graph)),
            Self::Kirchhoff => _ = rough(Workload::diagonal(nodes.len()))?.info(GraphMeasure::Kirchhoff)?,
            Self::Pair => distances(&exact, Pairs::List(&spread(1)), Measure::Commute)?,
            Self::Pairs => distances(&exact, Pairs::List(&spread(32)), Measure::Commute)?,
            Self::Hitting => distances(&exact, Pairs::List(&spread(16)), Measure::Hitting)?,
            Self::Row => distances(&rough, Pairs::Between(&[0], &nodes), Measure::Commute)?,
            Self::Edges => distances(&rough, Pairs::Edges, Measure::Commute)?,
            Self::Closeness => _ = rough(idle)?.nodes(NodeMeasure::Closeness)?,
            Self::Nearest => rank(Nearest::new(10))?,
            Self::Recommend => rank(Nearest::recommending(source.ids.side(Side::Right).unwrap_or(0..0), 10))?,
            Self::Spectrum => _ = exact(idle)?.spectrum(9, laplacian)?,
            Self::Embed => _ = exact(idle)?.embed(8, EmbeddingKind::Commute, laplacian)?,
            Self::Sketch => _ = exact(idle)?.embed(32, EmbeddingKind::Sketch, laplacian)?,
            Self::Cluster => _ = exact(idle)?.cluster(8, Laplacian::RandomWalk)?,
            Self::Walk => {
                let walks = Walks { start: 0, steps: Some(1000), until: None, count: 1000, seed: 0 };
                Walker::new(graph).walk(&walks, &Default::default(), |_| Ok::<_, Error>(()))?;
            }
            Self::Solve => {
                let (mut currents, [from, to]) = (vec![0.0; nodes.len()], spread(1)[0]);
                (currents[from as usize], currents[to as usize]) = (1.0, -1.0);
                exact(idle)?.solve(&currents, 1)?;
            }
            Self::Sparsify => _ = exact(idle)?.sparsify(0.5)?,
            Self::Convert => _ = write_graph(Some(&folder.join("graph.parquet")), graph, &source.ids)?,
            Self::Index => source
                .index(&Options::default().error(ROUGH).to_keep())?
                .save(folder.join("graph.ctd"), &source.ids)?,
        }
        Ok(())
    }
}

/// Nodes at even steps through the first half, each with its like in the second.
fn spread_pairs(nodes: usize, count: usize) -> Vec<Pair> {
    (0..count).map(|pair| pair * (nodes / 2) / count).map(|u| [u as Node, (u + nodes / 2) as Node]).collect()
}
