//! What `ctd distance` would do with the job at each accuracy, found by doing it.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use ctd::io::{self, Column, Ids, Kind, PairReader, TableWriter, Unknown};
use ctd::{Distances, Error, Event, Graph, Index, Measure, Monitor, Narrator, Options, Pair, Pairs};

use super::Errors;

/// The errors that are tried, beside the default.
pub(super) const ERRORS: [f64; 4] = [0.01, 0.05, 0.1, 0.2];

/// Solving is cut short if over this many seconds are still to come, and its pace is taken to hold.
const PATIENCE: f64 = 4.0;

/// A job done by ctd's own choice of method.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Run {
    /// The methods that it chose.
    pub methods: Vec<String>,
    /// From the graph's file to the table of answers.
    pub seconds: f64,
    /// Whether it was cut short, so that `seconds` is projected from its pace.
    pub is_projected: bool,
    /// The root-mean-square error of the sample; none if the run was cut short before that was answered.
    pub error: Option<f64>,
}

/// The two jobs at one accuracy.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Verdict {
    /// The value of `--error`; none for the default.
    pub error: Option<f64>,
    /// The random pairs.
    pub pairs: Run,
    /// Every edge.
    pub edges: Run,
}

/// The resistances of some pairs, a few of which have known answers.
pub(super) struct Job<'a> {
    graph: &'a Graph,
    /// The first batches, and the number of pairs in all.
    pairs: Pairs<'a>,
    count: u64,
    /// Places in the first batch, with their resistances.
    known: Vec<(usize, f64)>,
    /// The time to read the inputs and write the answers.
    file_seconds: f64,
}

impl<'a> Job<'a> {
    /// `reading_seconds` is what the graph's file takes.
    pub fn new(
        graph: &'a Graph,
        pairs: Pairs<'a>,
        count: u64,
        known: Vec<(usize, f64)>,
        reading_seconds: f64,
    ) -> io::Result<Self> {
        let whole = graph.clone().into();
        let batch = pairs.batches(&whole).next().unwrap_or_default();
        let (folder, ids, started) = (tempfile::tempdir()?, Ids::indices(graph.node_count()), Instant::now());
        let path = folder.path().join("pairs.tsv");
        let heads = [("source", Kind::Id), ("target", Kind::Id), ("resistance", Kind::Float)];
        let values: Vec<f64> = known.iter().map(|&(_, value)| value).cycle().take(batch.len()).collect();
        let mut table = TableWriter::create(Some(&path), &ids, &heads)?;
        table.write(&[Column::Pairs(&batch), Column::Floats(&values)])?;
        table.finish()?;
        if let Pairs::List(_) = pairs {
            PairReader::open(&path, &ids, Unknown::Error)?.try_for_each(|rows| rows.map(drop))?;
        }
        let file_seconds =
            reading_seconds + started.elapsed().as_secs_f64() * count as f64 / batch.len() as f64;
        Ok(Self { graph, pairs, count, known, file_seconds })
    }

    /// Does the job under `options`.
    pub fn run(&self, options: &Options) -> ctd::Result<Run> {
        let (started, watcher) = (Instant::now(), Watcher::default());
        let index = Index::build(self.graph.clone(), &options.clone().monitor(watcher.monitor()))?;
        let query = Distances::new(self.pairs).measures([Measure::Resistance]).out_of(self.count);
        let route = index.route(&query)?;

        let (mut error, mut left, mut seconds_left) = (None, self.count, 0.0);
        for batch in self.pairs.batches_of(index.graph(), query.batch_size(&index)) {
            let batch_started = Instant::now();
            let cut_short = match route.answer(&query.of(Pairs::List(&batch))) {
                Ok(found) => {
                    error = error.or_else(|| Some(self.error(&batch, |place| found.values(0)[place])));
                    None
                }
                Err(Error::Cancelled) => watcher.state().narrator.seconds_left(),
                Err(failure) => return Err(failure),
            };
            left -= batch.len() as u64;
            let whole = batch_started.elapsed().as_secs_f64() + cut_short.unwrap_or(0.0);
            seconds_left = cut_short.unwrap_or(0.0) + whole * left as f64 / batch.len() as f64;
            if cut_short.is_some() {
                break;
            }
        }
        Ok(Run {
            methods: index.report().methods.iter().map(ToString::to_string).collect(),
            seconds: self.file_seconds + started.elapsed().as_secs_f64() + seconds_left,
            is_projected: seconds_left > 0.0,
            error,
        })
    }

    fn error(&self, batch: &[Pair], value: impl Fn(usize) -> f64) -> f64 {
        let known = self.known.iter().filter(|&&(place, _)| place < batch.len());
        let (found, truth): (Vec<f64>, Vec<f64>) = known.map(|&(place, truth)| (value(place), truth)).unzip();
        Errors::new(&found, &truth).rms
    }
}

/// Cuts a run short once the pace of its solves is known, if they have far to go.
#[derive(Clone, Default)]
struct Watcher(Arc<Mutex<Watched>>);

#[derive(Default)]
struct Watched {
    narrator: Narrator,
    is_solving: bool,
}

impl Watcher {
    fn state(&self) -> MutexGuard<'_, Watched> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn monitor(&self) -> Monitor {
        let watcher = self.clone();
        Monitor::new(move |event| {
            let Watched { narrator, is_solving } = &mut *watcher.state();
            narrator.hear(event);
            if let Event::Started { task, .. } = event {
                *is_solving = matches!(task, "solving" | "sketching");
            }
            let is_far = matches!(event, Event::Advanced(1..)) && narrator.seconds_left() > Some(PATIENCE);
            if *is_solving && is_far { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }
}
