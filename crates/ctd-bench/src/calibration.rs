//! Refitting the planner's prices: each group is scaled by the time that its task takes over the time announced.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use ctd::io::{Column, Ids, Kind, TableWriter};
use ctd::{
    Distances, EmbeddingKind, Event, Graph, Index, Laplacian, Measure, Method, Monitor, Nearest, NodeMeasure,
    Options, Pairs, Result, Walk,
};

use crate::Family;
use crate::accuracy::Sampler;

/// A group of prices, with a job in which its task stands out.
pub struct Experiment {
    /// The group's module in the file of prices.
    pub group: &'static str,
    /// The task that is timed; without one it is the whole job, against its forecast.
    task: Option<&'static str>,
    method: Method,
    job: fn(&Index) -> Result<()>,
}

/// Some experiment for each group of prices that decides a route or a forecast.
pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("ordering", Some("ordering"), Method::Cholesky, |index| pairs(index, 1)),
    Experiment::new("factoring", Some("factoring"), Method::Cholesky, |index| pairs(index, 1)),
    Experiment::new("inverting", Some("inverting"), Method::Cholesky, |index| {
        index.nodes(NodeMeasure::Pinv).map(drop)
    }),
    Experiment::new("climbing", Some("solving"), Method::Cholesky, |index| pairs(index, 2000)),
    Experiment::new("substituting", Some("solving"), Method::Cholesky, columns),
    Experiment::new("drawing", Some("sketching"), Method::Cholesky, projections),
    Experiment::new("preconditioning", Some("preconditioning"), Method::Cg, |index| pairs(index, 1)),
    Experiment::new("iterating", Some("solving"), Method::Cg, |index| pairs(index, 64)),
    Experiment::new("eigenvalues", Some("finding eigenvalues"), Method::Auto, |index| {
        index.spectrum(9, Laplacian::Combinatorial).map(drop)
    }),
    Experiment::new("clustering", Some("clustering"), Method::Auto, |index| {
        index.cluster(8, Laplacian::RandomWalk).map(drop)
    }),
    Experiment::new("ranking", Some("ranking"), Method::Sketch, |index| {
        index
            .nearest(&Vec::from_iter(index.graph().nodes().take(1000)), &Nearest::default().refine(false))
            .map(drop)
    }),
    Experiment::new("walking", None, Method::Auto, walks),
    Experiment::new("tallying", None, Method::Sketch, |index| pairs(index, 20 * index.graph().node_count())),
];

fn pairs(index: &Index, count: usize) -> Result<()> {
    let pairs = Sampler::new(index.graph().undirected()?, 1).pairs(count);
    index.ask(&Distances::new(Pairs::List(&pairs)).measures([Measure::Resistance])).map(drop)
}

fn columns(index: &Index) -> Result<()> {
    let balanced = (0..index.graph().node_count()).flat_map(|node| [[1.0, -1.0, 0.0][node.min(2)]; 32]);
    index.solve(&Vec::from_iter(balanced), 32).map(drop)
}

fn projections(index: &Index) -> Result<()> {
    index.embed(64, EmbeddingKind::Sketch, Laplacian::Combinatorial).map(drop)
}

fn walks(index: &Index) -> Result<()> {
    let (folder, ids) =
        (tempfile::tempdir().map_err(ctd::io::Error::from)?, Ids::indices(index.graph().node_count()));
    let mut table = TableWriter::create(Some(&folder.path().join("walks.tsv")), &ids, &[("node", Kind::Id)])?;
    let walks = Walk::new(0).walks(index.graph().node_count() as u64 / 4);
    Ok(index.stream(&walks, |visits| table.write(&[Column::Nodes(&visits.nodes)]))?)
}

/// The seconds that a task was announced with, and those that it took, over all its stretches.
#[derive(Default)]
struct Stopwatch {
    announced: f64,
    taken: f64,
    /// The start of the present stretch, and its steps to come.
    running: Option<(Instant, u64)>,
}

impl Stopwatch {
    fn hear(&mut self, event: Event<'_>, timed: Option<&str>) {
        match (event, &mut self.running) {
            (Event::Forecast { seconds, .. }, _) if timed.is_none() => self.start(seconds, u64::MAX),
            (Event::Started { task, steps, seconds }, _) if timed == Some(task) => self.start(seconds, steps),
            (Event::Started { .. }, _) if timed.is_some() => self.stop(),
            (Event::Advanced(done @ 1..), Some((_, left))) if done >= *left => self.stop(),
            (Event::Advanced(done), Some((_, left))) => *left -= done.min(*left),
            _ => {}
        }
    }

    fn start(&mut self, seconds: f64, steps: u64) {
        self.stop();
        (self.announced, self.running) = (self.announced + seconds, Some((Instant::now(), steps)));
    }

    fn stop(&mut self) {
        self.taken += self.running.take().map_or(0.0, |(since, _)| since.elapsed().as_secs_f64());
    }
}

impl Experiment {
    const fn new(
        group: &'static str,
        task: Option<&'static str>,
        method: Method,
        job: fn(&Index) -> Result<()>,
    ) -> Self {
        Self { group, task, method, job }
    }

    /// Whether it can be run on graphs of `family`: only those with small separators have a factor.
    pub fn suits(&self, family: Family) -> bool {
        self.method != Method::Cholesky || matches!(family, Family::Raster | Family::Road | Family::Mesh)
    }

    /// The time taken on `graph` over the time announced, if the task came up.
    pub fn ratio(&self, graph: &Graph) -> Result<Option<f64>> {
        let (stopwatch, task) = (Arc::new(Mutex::new(Stopwatch::default())), self.task);
        let listener = stopwatch.clone();
        let monitor = Monitor::new(move |event| {
            listener.lock().unwrap_or_else(PoisonError::into_inner).hear(event, task);
            ControlFlow::Continue(())
        });
        let index = Index::build(graph.clone(), &Options::default().method(self.method).monitor(monitor))?;
        (self.job)(&index)?;
        let mut stopwatch = stopwatch.lock().unwrap_or_else(PoisonError::into_inner);
        stopwatch.stop();
        Ok((stopwatch.announced > 0.0).then(|| stopwatch.taken / stopwatch.announced))
    }
}

/// The `source` of the file of prices, with each constant in the module `group` multiplied by `ratio`.
pub fn rescaled(source: &str, group: &str, ratio: f64) -> String {
    let mut is_inside = false;
    let rescale = |line: &str| {
        is_inside =
            line.strip_prefix("pub mod ").map_or(is_inside, |name| name.trim_end_matches(" {") == group);
        let constant = line.strip_suffix(';').and_then(|line| line.split_once(": f64 = "));
        match constant
            .filter(|_| is_inside)
            .and_then(|(name, price)| Some((name, price.parse::<f64>().ok()?)))
        {
            Some((name, price)) => format!("{name}: f64 = {:.1e};\n", price * ratio),
            None => format!("{line}\n"),
        }
    };
    source.lines().map(rescale).collect()
}
