//! Each way of choosing pairs as a stream of batches, with a hint of the work in all of them.

use std::borrow::Cow;
use std::path::Path;

use ctd::io::{self, Column, IdList, Ids, PairBatch, PairReader, Unknown};
use ctd::{Graph, Measure, Node, Pair, Pairs, Workload};

use crate::Result;
use crate::lists::with_remedy;

/// The batches expected from a long pipe, whose length cannot be known.
const PIPED_BATCHES: f64 = 4.0;

pub enum Batch<'a> {
    /// Nodes that go by their own ids.
    Nodes(Cow<'a, [Pair]>),
    /// Ids as they were typed, which may be sites or unknown.
    Typed(Box<PairBatch>),
}

impl Batch<'_> {
    /// The pairs to compute.
    pub fn pairs(&self) -> &[Pair] {
        match self {
            Self::Nodes(pairs) => pairs,
            Self::Typed(rows) => &rows.pairs,
        }
    }

    /// Turns a value for each pair into one for each row.
    pub fn spread(&self, values: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Nodes(_) => values,
            Self::Typed(rows) => rows.spread(values),
        }
    }

    /// The sources, the targets, and any columns that are kept.
    pub fn columns(&self) -> Vec<Column<'_>> {
        match self {
            Self::Nodes(pairs) => vec![Column::Pairs(pairs)],
            Self::Typed(rows) => {
                let ids = [&rows.sources, &rows.targets].map(Column::Listed);
                ids.into_iter().chain(rows.kept.iter().map(Column::Kept)).collect()
            }
        }
    }
}

pub struct Batches<'a> {
    pub stream: Box<dyn Iterator<Item = Result<Batch<'a>>> + Send + 'a>,
    pub work: Workload,
    /// The pairs in all, if that is known.
    pub count: Option<u64>,
}

impl<'a> Batches<'a> {
    pub fn of_nodes(pairs: Pairs<'a>, graph: &'a Graph, measures: &[Measure]) -> Self {
        Self {
            stream: Box::new(pairs.batches(graph).map(|batch| Ok(Batch::Nodes(batch)))),
            work: pairs.workload(graph, measures),
            count: Some(pairs.count(graph)),
        }
    }
}

/// A list of ids, with the nodes that it names and the numbers of its rows.
struct List<'a> {
    ids: &'a IdList,
    nodes: Vec<Node>,
    rows: Vec<u32>,
}

/// One list against another or, without targets, against itself.
pub struct Lists<'a> {
    sources: List<'a>,
    targets: Option<List<'a>>,
}

impl<'a> Lists<'a> {
    pub fn new(sources: &'a IdList, targets: Option<&'a IdList>) -> Self {
        let list = |ids: &'a IdList| List { ids, nodes: ids.nodes(), rows: (0..ids.len() as u32).collect() };
        Self { sources: list(sources), targets: targets.map(list) }
    }

    pub fn batches(&'a self, graph: &'a Graph, measures: &[Measure]) -> Batches<'a> {
        let cross = |part: fn(&'a List<'a>) -> &'a [u32]| match &self.targets {
            Some(targets) => Pairs::Between(part(&self.sources), part(targets)),
            None => Pairs::Among(part(&self.sources)),
        };
        let mut batches = Batches::of_nodes(cross(|list| &list.nodes), graph, measures);
        let lists = [&self.sources, self.targets.as_ref().unwrap_or(&self.sources)];
        if !lists.iter().all(|list| list.ids.is_plain()) {
            // Pair up the rows rather than their nodes, so that each keeps the id that was typed.
            batches.stream = Box::new(cross(|list| &list.rows).batches(graph).map(move |rows| {
                let [sources, targets] =
                    [0, 1].map(|end| lists[end].ids.pick(rows.iter().map(|row| row[end])));
                Ok(Batch::Typed(Box::new(PairBatch::new(sources, targets))))
            }));
        }
        batches
    }
}

/// A file with two ids a row.
pub struct PairFile<'a> {
    pub path: &'a Path,
    pub ids: &'a Ids,
    pub unknown: Unknown,
}

impl PairFile<'_> {
    /// The rows that `reader` has left.
    pub fn batches<'a>(
        &self,
        reader: &'a mut PairReader,
        graph: &Graph,
        measures: &[Measure],
    ) -> Result<Batches<'a>> {
        let first = reader.next_rows(Pairs::BATCH).map_err(with_remedy)?;
        let pairs = first.as_ref().map_or(&[][..], |batch| &batch.pairs);
        let is_long = first.as_ref().is_some_and(|batch| batch.sources.len() >= Pairs::BATCH);
        let count = if is_long { self.count()? } else { Some(pairs.len() as u64) };
        let scale = count.map_or(PIPED_BATCHES, |count| count as f64 / pairs.len().max(1) as f64);
        let work = Pairs::List(pairs).workload(graph, measures) * scale;

        let rest =
            std::iter::from_fn(move || reader.next_rows(Pairs::BATCH).map_err(with_remedy).transpose());
        let stream = first.map(Ok).into_iter().chain(rest).map(|rows| Ok(Batch::Typed(Box::new(rows?))));
        Ok(Batches { stream: Box::new(stream), work, count })
    }

    pub fn open(&self) -> io::Result<PairReader> {
        PairReader::open(self.path, self.ids, self.unknown)
    }

    /// Reads the file through, unless it is a pipe. That costs little beside answering it, and finds a
    /// bad row before the work rather than hours into it.
    fn count(&self) -> Result<Option<u64>> {
        if !self.path.is_file() && !self.path.is_dir() || self.path == Path::new("-") {
            return Ok(None);
        }
        self.open()?.map(|batch| Ok(Some(batch.map_err(with_remedy)?.pairs.len() as u64))).sum()
    }
}
