//! Each way of choosing pairs as a stream of batches, with the route that answers them all.

use std::borrow::Cow;

use ctd::io::{self, Column, IdList, PairBatch, PairReader};
use ctd::{AnyGraph, Distances, Index, Node, Pair, Pairs, Route, Sets};

use crate::commands::choice::Numbering;
use crate::failure::Result;
use crate::lists::with_remedy;

/// The batches expected from a long pipe, whose length cannot be known.
const PIPED_BATCHES: u64 = 4;

/// The rows that are held at once while a file is only counted.
const COUNTED_ROWS: usize = 1 << 19;

pub enum PairRows<'a> {
    /// Nodes that go by their own ids.
    Nodes(Cow<'a, [Pair]>),
    /// Ids as they were typed, which may be sites or unknown.
    Typed(Box<PairBatch>),
    /// The same where some are sets of several nodes. The pairs name `sets`, and are the rows with no unknown id.
    Sets { rows: Box<PairBatch>, sets: Sets, pairs: Vec<Pair> },
}

impl PairRows<'_> {
    /// Numbers its sets, if it has any.
    pub fn with_sets(self) -> Result<Self> {
        match self {
            Self::Typed(rows) if rows.sources.has_sets() || rows.targets.has_sets() => {
                let mut numbering = Numbering::default();
                let pairs = numbering.pairs(&rows.sources, &rows.targets);
                Ok(Self::Sets { rows, sets: numbering.sets()?, pairs })
            }
            plain => Ok(plain),
        }
    }

    /// The pairs to compute.
    pub fn pairs(&self) -> &[Pair] {
        match self {
            Self::Nodes(pairs) => pairs,
            Self::Typed(rows) => &rows.pairs,
            Self::Sets { pairs, .. } => pairs,
        }
    }

    /// Turns a value for each pair into one for each row.
    pub fn spread<'v>(&self, values: &'v [f64]) -> Cow<'v, [f64]> {
        match self {
            Self::Typed(rows) | Self::Sets { rows, .. } if values.len() < rows.sources.len() => {
                rows.spread(values.to_vec()).into()
            }
            _ => values.into(),
        }
    }

    /// The sources, the targets, and any columns that are kept.
    pub fn columns(&self) -> Vec<Column<'_>> {
        match self {
            Self::Nodes(pairs) => vec![Column::Pairs(pairs)],
            Self::Typed(rows) | Self::Sets { rows, .. } => {
                let ids = [&rows.sources, &rows.targets].map(Column::Listed);
                ids.into_iter().chain(rows.kept.iter().map(Column::Kept)).collect()
            }
        }
    }
}

pub struct Batches<'a> {
    pub stream: Box<dyn Iterator<Item = Result<PairRows<'a>>> + Send + 'a>,
    pub route: Route,
    /// The pairs in all, if that is known.
    pub count: Option<u64>,
}

impl<'a> Batches<'a> {
    pub fn of_nodes(query: Distances<'a>, index: &Index, graph: &'a AnyGraph) -> Result<Self> {
        let batches = query.pairs.batches_of(graph, query.batch_size(index));
        let stream = Box::new(batches.map(|batch| Ok(PairRows::Nodes(batch))));
        Ok(Self { stream, route: index.route(&query)?, count: Some(query.pairs.count(graph)) })
    }

    /// The rows that `reader` has left. A long file is first read through, if it can be opened `again`: that
    /// costs little beside answering it, and finds a bad row before the work rather than hours into it.
    pub fn of_file(
        query: &Distances<'_>,
        index: &Index,
        reader: &'a mut PairReader,
        again: Option<impl FnOnce() -> io::Result<PairReader>>,
    ) -> Result<Self> {
        let size = query.of(Pairs::List(&[])).batch_size(index);
        let first = reader.next_rows(size).map_err(with_remedy)?;
        let pairs = first.as_ref().map_or(&[][..], |batch| &batch.pairs);
        let count = match (first.as_ref().is_some_and(|batch| batch.sources.len() >= size), again) {
            (false, _) => Some(pairs.len() as u64),
            (true, Some(open)) => {
                let (mut again, mut count) = (open()?, 0);
                while let Some(batch) = again.next_rows(size.min(COUNTED_ROWS)).map_err(with_remedy)? {
                    count += batch.pairs.len() as u64;
                }
                Some(count)
            }
            (true, None) => None,
        };
        let route = index
            .route(&query.of(Pairs::List(pairs)).out_of(count.unwrap_or(PIPED_BATCHES * size as u64)))?;

        let rest = std::iter::from_fn(move || reader.next_rows(size).map_err(with_remedy).transpose());
        let stream = first.map(Ok).into_iter().chain(rest).map(|rows| Ok(PairRows::Typed(Box::new(rows?))));
        Ok(Self { stream: Box::new(stream), route, count })
    }
}

/// A list of ids, with the nodes that it names and the numbers of its rows.
struct List<'a> {
    ids: &'a IdList,
    nodes: Vec<Node>,
    rows: Vec<u32>,
}

/// One list against another or, without targets, against itself.
pub struct Crossed<'a> {
    sources: List<'a>,
    targets: Option<List<'a>>,
}

impl<'a> Crossed<'a> {
    pub fn new(sources: &'a IdList, targets: Option<&'a IdList>) -> Self {
        let list = |ids: &'a IdList| List { ids, nodes: ids.nodes(), rows: (0..ids.len() as u32).collect() };
        Self { sources: list(sources), targets: targets.map(list) }
    }

    pub fn batches(&'a self, query: &Distances<'_>, index: &'a Index) -> Result<Batches<'a>> {
        let cross = |part: fn(&'a List<'a>) -> &'a [u32]| match &self.targets {
            Some(targets) => Pairs::Between(part(&self.sources), part(targets)),
            None => Pairs::Among(part(&self.sources)),
        };
        let (query, graph) = (query.of(cross(|list| &list.nodes)), index.graph());
        let mut batches = Batches::of_nodes(query.clone(), index, graph)?;
        let lists = [&self.sources, self.targets.as_ref().unwrap_or(&self.sources)];
        if !lists.iter().all(|list| list.ids.is_plain()) {
            // Pair up the rows rather than their nodes, so that each keeps the id that was typed.
            batches.stream = Box::new(
                cross(|list| &list.rows).batches_of(graph, query.batch_size(index)).map(move |rows| {
                    let [sources, targets] =
                        [0, 1].map(|end| lists[end].ids.pick(rows.iter().map(|row| row[end])));
                    Ok(PairRows::Typed(Box::new(PairBatch::new(sources, targets))))
                }),
            );
        }
        Ok(batches)
    }
}
