//! `ctd-bench scale`.

use ctd::io::{Column, Ids, Kind, TableWriter};
use ctd::{Graph, Index, Measure, Method, Options, Pair};

use super::shared::{Error, family};
use crate::Family;
use crate::accuracy::Sampler;
use crate::meter::measure;

/// The arguments of `ctd-bench scale`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  ctd-bench scale road social --nodes 10000,100000,1000000 --threads 1,2")]
pub struct Scale {
    /// The kinds of graph
    #[arg(required = true, value_parser = family())]
    families: Vec<Family>,
    /// The sizes to generate
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "10000,100000,1000000")]
    nodes: Vec<usize>,
    /// The thread counts to run on; 0 is every core
    #[arg(long, value_name = "T,…", value_delimiter = ',', default_value = "0", value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: Vec<u16>,
    /// How many random pairs get exact answers; 0 leaves that job out
    #[arg(long, value_name = "N", default_value_t = 64)]
    exact: u32,
    /// How many random pairs get answers from a sketch with an error of 0.05; 0 leaves that job out
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    sketched: u32,
    /// Seeds the graphs and the pairs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

impl Scale {
    pub(super) fn run(self) -> Result<(), Error> {
        let mut heads = vec![("family", Kind::Text), ("method", Kind::Text)];
        heads.extend(["nodes", "edges", "threads", "pairs"].map(|name| (name, Kind::Integer)));
        heads.extend([("seconds", Kind::Float), ("peak_mb", Kind::Integer)]);
        let mut table = TableWriter::create(None, &Ids::indices(0), &heads)?;
        let jobs = [(self.exact, Method::Auto), (self.sketched, Method::Sketch)]
            .into_iter()
            .filter(|&(count, _)| count > 0);
        for (family, &nodes) in
            self.families.iter().flat_map(|family| self.nodes.iter().map(move |nodes| (family, nodes)))
        {
            let graph = family.generate(nodes, self.seed)?;
            if graph.node_count() < 2 {
                return Err(ctd::Error::Invalid("a graph needs two nodes to have a pair".into()).into());
            }
            for (&threads, (count, method)) in
                self.threads.iter().flat_map(|threads| jobs.clone().map(move |job| (threads, job)))
            {
                let pairs = Sampler::new(&graph, self.seed).pairs(count as usize);
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build()?;
                let (methods, usage) = measure(|| pool.install(|| answer(&graph, &pairs, method)))?;
                table.write(&[
                    Column::Text(&[family.word()]),
                    Column::Text(&[&methods]),
                    Column::Integers(&[graph.node_count() as i64]),
                    Column::Integers(&[graph.edge_count() as i64]),
                    Column::Integers(&[pool.current_num_threads() as i64]),
                    Column::Integers(&[pairs.len() as i64]),
                    Column::Floats(&[(usage.seconds * 1e3).round() / 1e3]),
                    Column::Integers(&[(usage.peak_bytes / 1_000_000) as i64]),
                ])?;
            }
        }
        Ok(table.finish()?)
    }
}

/// Does the whole job from the graph on, and names the methods that did it.
fn answer(graph: &Graph, pairs: &[Pair], method: Method) -> ctd::Result<String> {
    let index = Index::build(graph.clone(), &Options::default().method(method))?;
    index.distances(pairs, Measure::Commute)?;
    Ok(index.report().methods.iter().map(|method| method.word()).collect::<Vec<_>>().join("+"))
}
