//! `ctd-bench time`: one of the command line's jobs, through the library. `scripts/time_commands.py` lists them.

use std::path::PathBuf;

use ctd::io::{PairReader, ReadOptions, Side, Unknown, read_currents, write_graph};
use ctd::{
    Absorb, Augment, Cluster, Currents, Distances, Edges, Embed, Flows, Info, Nearest, Node, Nodes, Options,
    Pair, Pairs, Sets, Solve, Source, Spectrum, Walk,
};

use super::shared::Error;
use crate::meter::measure;

/// The arguments of `ctd-bench time`. The options mean what they do to `ctd`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  ctd-bench time edges.csv distance --pairs pairs.csv -m hitting")]
pub struct Time {
    /// The graph's file
    graph: PathBuf,
    /// The command of ctd to time, from the file on, with some of its options
    command: Command,
    /// A node's id
    node: Option<String>,
    #[arg(short)]
    measure: Option<String>,
    #[arg(long)]
    error: Option<f64>,
    #[arg(long)]
    pairs: Option<PathBuf>,
    #[arg(long)]
    edges: bool,
    #[arg(long)]
    sets: Option<PathBuf>,
    #[arg(long)]
    currents: Option<PathBuf>,
    #[arg(short, long = "dim")]
    k: Option<usize>,
    #[arg(long)]
    kind: Option<String>,
    #[arg(long)]
    steps: Option<u64>,
    #[arg(long, default_value_t = 1)]
    walks: u64,
    #[arg(long)]
    epsilon: Option<f64>,
    #[arg(short)]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Command {
    Info,
    Distance,
    Nodes,
    Edges,
    Nearest,
    Recommend,
    Spectrum,
    Embed,
    Cluster,
    Walk,
    Solve,
    Current,
    Absorb,
    Augment,
    Sparsify,
    Convert,
    Index,
}

fn needed<T>(option: Option<T>, name: &str) -> ctd::Result<T> {
    option.ok_or_else(|| ctd::Error::Invalid(format!("this command needs {name}")))
}

impl Time {
    pub(super) fn run(self) -> Result<(), Error> {
        let mut reading = ReadOptions::default().ratings(self.command == Command::Recommend);
        reading.sets.clone_from(&self.sets);
        let ((), usage) = measure(|| self.answer(&Source::read(&self.graph, &reading)?))?;
        println!("{:.4}", usage.seconds);
        Ok(())
    }

    fn answer(&self, source: &Source) -> Result<(), Error> {
        let mut options = Options::default();
        options.error = self.error;
        let (index, ids, k) = (source.index(&options)?, &source.ids, needed(self.k, "-k or --dim"));
        let sets = || {
            let list = ids.sets();
            Sets::new((0..list.len()).map(|row| list.members(row)))
        };
        match self.command {
            Command::Info if self.measure.is_none() => drop(ctd::counts(&source.graph)),
            Command::Info => _ = index.ask(&Info::new([self.measure()?]))?,
            Command::Distance => self.distance(source, &index)?,
            Command::Nodes => _ = index.ask(&Nodes::new([self.measure()?]))?,
            Command::Edges => _ = index.ask(&Edges::new([self.measure()?]))?,
            Command::Nearest => _ = index.nearest(&[self.node(source)?], &Nearest::default())?,
            Command::Recommend => {
                let [_, items] = needed(source.users_and_items(), "users and items")?;
                _ = index.recommend(&[self.node(source)?], items, Nearest::DEFAULT_K)?;
            }
            Command::Spectrum => _ = index.ask(&Spectrum::new(k?))?,
            Command::Embed => {
                let mut query = Embed::new(k?);
                query.kind = self.kind.as_deref().map(str::parse).transpose()?;
                _ = index.ask(&query)?;
            }
            Command::Cluster => _ = index.ask(&Cluster::new(k?))?,
            Command::Walk => {
                let mut query = Walk::new(self.node(source)?).walks(self.walks);
                query.steps = self.steps;
                index.stream(&query, |_| Ok::<_, Error>(()))?;
            }
            Command::Solve => {
                let currents = read_currents(needed(self.currents.as_ref(), "--currents")?, ids)?;
                _ = index.ask(&Solve::new(currents.rows(), currents.width()).at(currents.nodes()))?;
            }
            Command::Current => _ = index.ask(&Currents::new(Flows::Among(&sets()?)))?,
            Command::Absorb => _ = index.ask(&Absorb::new(&sets()?))?,
            Command::Augment => _ = index.ask(&Augment::new(k?))?,
            Command::Sparsify => _ = index.sparsify(needed(self.epsilon, "--epsilon")?)?,
            Command::Convert => {
                _ = write_graph(Some(needed(self.output.as_ref(), "-o")?), &source.graph, ids)?
            }
            Command::Index => index.save(needed(self.output.as_ref(), "-o")?, ids)?,
        }
        Ok(())
    }

    fn distance(&self, source: &Source, index: &ctd::Index) -> Result<(), Error> {
        let measure = if self.measure.is_some() { self.measure()? } else { Distances::DEFAULT_MEASURE };
        let ask = |pairs: Pairs<'_>| Ok(index.ask(&Distances::new(pairs).measures([measure])).map(drop)?);
        if let Some(path) = &self.pairs {
            let mut pairs: Vec<Pair> = Vec::new();
            for batch in PairReader::open(path, &source.ids, Unknown::Error)? {
                pairs.extend(batch?.pairs);
            }
            return ask(Pairs::List(&pairs));
        }
        if self.edges {
            return ask(Pairs::Edges);
        }
        ask(Pairs::Between(&[self.node(source)?], &Vec::from_iter(source.graph.nodes())))
    }

    fn measure<M: std::str::FromStr<Err = ctd::Error>>(&self) -> ctd::Result<M> {
        needed(self.measure.as_ref(), "-m")?.parse()
    }

    /// In ratings, it is a user.
    fn node(&self, source: &Source) -> Result<Node, Error> {
        let ids = source.ids.bare(Side::Left).unwrap_or_else(|| source.ids.clone());
        Ok(ids.resolve(needed(self.node.as_ref(), "a node")?)?)
    }
}
