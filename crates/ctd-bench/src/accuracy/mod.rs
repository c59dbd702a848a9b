//! Exact against approximate: what each method costs on one graph, and how wrong it is.

mod design;
mod estimator;
mod sample;
mod statistics;
mod verdict;

use std::time::Instant;

use ctd::{Error, Graph, Options, Pair, Pairs, Result};
pub use design::Design;
pub use estimator::Estimator;
use estimator::Resistances;
pub(crate) use sample::{CANDIDATES, Sampler};
pub use statistics::Errors;
use verdict::Job;
pub use verdict::{Run, Verdict};

use crate::meter::measure;

/// Recall is of this many nearest nodes.
const NEAREST: usize = 10;

/// An approximation is timed on this many pairs. The exact solver is timed on as many as take a second.
const TIMED_PAIRS: usize = 100_000;

/// Every node is a candidate for the nearest if an exact pair with each takes under this many seconds.
const SECONDS_FOR_ALL: f64 = 5.0;

/// One method at one size.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Trial {
    /// The method.
    pub method: Estimator,
    /// Its columns or rank.
    pub dim: Option<usize>,
    /// The time to prepare it.
    pub build_seconds: f64,
    /// Random pairs answered a second after that.
    pub queries_per_second: f64,
    /// The time to read the graph, prepare it and answer the job's pairs.
    pub job_seconds: f64,
    /// The most memory that the process held meanwhile.
    pub peak_bytes: u64,
    /// Its errors on random pairs.
    pub pairs: Errors,
    /// Its errors on edges.
    pub edges: Errors,
    /// The share of the ten nearest nodes that it finds.
    pub recall: f64,
    /// Its resistances for the sample of random pairs.
    pub values: Vec<f64>,
}

/// The whole comparison.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Study {
    /// The graph's name.
    pub graph: String,
    /// The nodes of its largest component, where all of this is measured.
    pub nodes: usize,
    /// That component's edges.
    pub edges: usize,
    /// The threads used.
    pub threads: usize,
    /// The number of pairs in the job.
    pub queries: u64,
    /// Whether recall is over all nodes, rather than each source's candidates.
    pub recall_over_all: bool,
    /// The exact solver first, then the approximations.
    pub trials: Vec<Trial>,
    /// The methods that could not be run, with the reason.
    pub skipped: Vec<String>,
    /// What ctd itself does with the job: by default, and then with ever more error allowed.
    pub verdicts: Vec<Verdict>,
}

/// Random pairs, edges, and then each source's neighbourhood; or their resistances.
type Groups<T> = Vec<Vec<T>>;

impl Study {
    /// Runs every method on the largest component of `graph`, which took `reading_seconds` to read.
    /// `announce` hears of each before it starts.
    pub fn new(
        name: &str,
        graph: &Graph,
        reading_seconds: f64,
        design: &Design,
        announce: impl Fn(&str),
    ) -> ctd::io::Result<Self> {
        let graph = &graph.largest_component().0;
        if graph.node_count() < 2 {
            return Err(Error::Invalid("the graph has no edge between two nodes".into()).into());
        }
        let mut sampler = Sampler::new(graph, design.seed);
        let edge_places = sampler.edges(design.sample as usize);
        let edges = edge_places.iter().map(|&place| graph.edges()[place]).collect();
        let mut groups = vec![sampler.pairs(design.sample as usize), edges];
        let timed = sampler.pairs(TIMED_PAIRS);

        announce(Estimator::Exact.name());
        let ((cost, truth, recall_over_all), usage) = measure(|| {
            let (exact, mut cost) = Cost::of(|| Estimator::Exact.build(graph, 0, design), &groups[0])?;
            if cost.queries_per_second > groups[0].len() as f64 {
                cost.queries_per_second =
                    rate(&exact, &timed[..TIMED_PAIRS.min(cost.queries_per_second as usize)])?;
            }
            let all = graph.node_count() as f64 / cost.queries_per_second < SECONDS_FOR_ALL;
            groups.extend(sampler.neighbourhoods(design.sources as usize, all));
            Ok::<_, Error>((cost, answer(&exact, &groups)?, all))
        })?;
        let trial = |method, dim, cost: Cost, peak_bytes, found: Groups<f64>| Trial {
            method,
            dim,
            build_seconds: cost.build_seconds,
            queries_per_second: cost.queries_per_second,
            job_seconds: reading_seconds + cost.build_seconds + design.pairs as f64 / cost.queries_per_second,
            peak_bytes,
            pairs: Errors::new(&found[0], &truth[0]),
            edges: Errors::new(&found[1], &truth[1]),
            recall: (2..found.len()).map(|i| statistics::recall(&found[i], &truth[i], NEAREST)).sum::<f64>()
                / f64::from(design.sources),
            values: found[0].clone(),
        };

        let (mut trials, mut skipped) =
            (vec![trial(Estimator::Exact, None, cost, usage.peak_bytes, truth.clone())], Vec::new());
        let sized = [
            (Estimator::Sketch, &design.dims),
            (Estimator::PlainSketch, &design.dims),
            (Estimator::LowRank, &design.ranks),
        ];
        let sized =
            sized.into_iter().flat_map(|(method, dims)| dims.iter().map(move |&dim| (method, Some(dim))));
        for (method, dim) in sized.chain([(Estimator::Degrees, None)]) {
            announce(&label(method, dim));
            let outcome = measure(|| {
                let (estimator, cost) = Cost::of(|| method.build(graph, dim.unwrap_or(0), design), &timed)?;
                Ok((cost, answer(&estimator, &groups)?))
            });
            match outcome {
                Ok(((cost, found), usage)) => trials.push(trial(method, dim, cost, usage.peak_bytes, found)),
                Err(error @ (Error::Memory { .. } | Error::Inaccurate { .. })) => {
                    skipped.push(format!("{}: {error}", label(method, dim)))
                }
                Err(error) => return Err(error.into()),
            }
        }

        let listed = [&groups[0][..], &sampler.pairs((design.pairs as usize).min(2 * Pairs::BATCH))].concat();
        let listed = Pairs::List(&listed[..listed.len() - groups[0].len()]);
        let pairs =
            Job::new(graph, listed, design.pairs, (0..).zip(truth[0].clone()).collect(), reading_seconds)?;
        let known_edges = edge_places.into_iter().zip(truth[1].clone()).collect();
        let edges = Job::new(graph, Pairs::Edges, graph.edge_count() as u64, known_edges, reading_seconds)?;
        let mut verdicts = Vec::new();
        for error in [None].into_iter().chain(verdict::ERRORS.map(Some)) {
            announce(&error.map_or("ctd distance".into(), |error| format!("ctd distance --error {error}")));
            let options = &error.into_iter().fold(Options::default().seed(design.seed), Options::error);
            verdicts.push(Verdict { error, pairs: pairs.run(options)?, edges: edges.run(options)? });
        }
        trials[0].job_seconds = verdicts[0].pairs.seconds;
        Ok(Self {
            graph: name.into(),
            nodes: graph.node_count(),
            edges: graph.edge_count(),
            threads: rayon::current_num_threads(),
            queries: design.pairs,
            recall_over_all,
            trials,
            skipped,
            verdicts,
        })
    }
}

impl Trial {
    /// The method and its size, such as "sketch 64".
    pub fn label(&self) -> String {
        label(self.method, self.dim)
    }
}

fn label(method: Estimator, dim: Option<usize>) -> String {
    dim.map_or(method.name().into(), |dim| format!("{} {dim}", method.name()))
}

#[derive(Clone, Copy)]
struct Cost {
    build_seconds: f64,
    queries_per_second: f64,
}

impl Cost {
    fn of<'a>(
        build: impl FnOnce() -> Result<Resistances<'a>>,
        pairs: &[Pair],
    ) -> Result<(Resistances<'a>, Self)> {
        let started = Instant::now();
        let estimator = build()?;
        let cost = Self {
            build_seconds: started.elapsed().as_secs_f64(),
            queries_per_second: rate(&estimator, pairs)?,
        };
        Ok((estimator, cost))
    }
}

fn rate(estimator: &Resistances<'_>, pairs: &[Pair]) -> Result<f64> {
    let started = Instant::now();
    estimator(pairs)?;
    Ok(pairs.len() as f64 / started.elapsed().as_secs_f64())
}

/// Asks for all groups in one batch, so that they share what work they can.
fn answer(estimator: &Resistances<'_>, groups: &Groups<Pair>) -> Result<Groups<f64>> {
    let mut values = estimator(&groups.concat())?.into_iter();
    Ok(groups.iter().map(|group| values.by_ref().take(group.len()).collect()).collect())
}
