//! Pair lists, read in batches so that memory does not grow with their length.

use std::path::{Path, PathBuf};

use ctd_core::Pair;

use super::file::{notes, open};
use super::id_rows::IdReader;
use crate::error::in_file;
use crate::table::roles::pair_columns;
use crate::table::{Reader, Stored, Table, Values};
use crate::{IdList, Ids, Kind, Message, Result, Unknown, message};

/// The rows that are parsed in one go: enough to share solves, and small beside a graph.
const BATCH_ROWS: usize = 1 << 20;

/// Consecutive rows of a pair list.
#[derive(Clone, Debug)]
pub struct PairBatch {
    /// Each row's source, as typed.
    pub sources: IdList,
    /// Each row's target, as typed.
    pub targets: IdList,
    /// The nodes of the rows in which each id is [one node](IdList::node).
    pub pairs: Vec<Pair>,
    /// The list's other columns, if they are [kept](PairReader::keep_columns).
    pub kept: Vec<Values>,
}

impl PairBatch {
    /// Pairs up two lists row by row.
    pub fn new(sources: IdList, targets: IdList) -> Self {
        let pairs =
            (0..sources.len()).filter_map(|row| Some([sources.node(row)?, targets.node(row)?])).collect();
        Self { sources, targets, pairs, kept: Vec::new() }
    }

    /// Turns a value for each row whose ids are both known into one for each row, with NaN for the others.
    pub fn spread(&self, values: Vec<f64>) -> Vec<f64> {
        if values.len() == self.sources.len() {
            return values;
        }
        let mut values = values.into_iter();
        let known = |row| self.sources.members(row).first().and(self.targets.members(row).first());
        (0..self.sources.len())
            .map(|row| known(row).and_then(|_| values.next()).unwrap_or(f64::NAN))
            .collect()
    }
}

/// An iterator over a pair list's batches, of about a million rows each. It ends after an error.
pub struct PairReader {
    path: PathBuf,
    table: Table,
    reader: IdReader<2>,
    has_ended: bool,
    unknown: usize,
    notes: Vec<Message>,
}

impl PairReader {
    /// Opens a list of two ids a row, in text or Parquet; `-` is standard input.
    pub fn open(path: impl AsRef<Path>, ids: &Ids, unknown: Unknown) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            let table = open(path, 2, Some(ids))?;
            let reader = IdReader::new(pair_columns(&table.schema, Some(ids))?, ids, unknown);
            Ok(Self { path: path.into(), table, reader, has_ended: false, unknown: 0, notes: Vec::new() })
        })
    }

    /// Has the batches carry the list's other columns, and gives their names and kinds.
    ///
    /// Text stays as it was typed, and Parquet's numbers stay numbers. A column with no name goes by its number.
    pub fn keep_columns(&mut self) -> Vec<(String, Kind)> {
        let (schema, mut heads) = (&self.table.schema, Vec::new());
        self.reader.kept.clear();
        for (at, column) in schema.columns.iter().enumerate() {
            let kind = match column.stored {
                _ if self.reader.columns.contains(&at) => continue,
                Some(Stored::Lists | Stored::Nested) => {
                    self.notes.push(message!("column {} holds lists, and is not kept", schema.label(at)));
                    continue;
                }
                Some(Stored::Integers | Stored::Flags) => Kind::Integer,
                Some(Stored::Floats(_)) => Kind::Float,
                _ => Kind::Text,
            };
            self.reader.kept.push((at, kind));
            heads.push((
                if column.name.is_empty() { format!("column_{}", at + 1) } else { column.name.clone() },
                kind,
            ));
        }
        heads
    }

    /// The rows so far with an unknown id, whether kept or left out.
    pub fn unknown(&self) -> usize {
        self.unknown
    }

    /// What the user should check in the rows so far.
    pub fn notes(&self) -> Vec<Message> {
        [notes(&self.table, &self.path), self.notes.clone()].concat()
    }

    /// The next batch, which has at least `count` rows unless it is the last.
    pub fn next_rows(&mut self, count: usize) -> Result<Option<PairBatch>> {
        self.read(count, count.min(BATCH_ROWS))
    }

    /// Reads until there are `count` rows, by `step` rows or as many as the table takes at once.
    fn read(&mut self, count: usize, step: usize) -> Result<Option<PairBatch>> {
        let (mut rows, mut has_rows) = (self.reader.start(), false);
        while !self.has_ended && (!has_rows || rows.lists[0].len() < count) {
            let read =
                in_file(&self.path, || self.table.read_batch(&self.reader, step, |part| rows.append(&part)));
            self.has_ended = !matches!(read, Ok(true));
            has_rows |= read?;
        }
        self.unknown += rows.unknown;
        let [sources, targets] = rows.lists;
        Ok(has_rows.then(|| PairBatch { kept: rows.kept, ..PairBatch::new(sources, targets) }))
    }
}

impl Iterator for PairReader {
    type Item = Result<PairBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read(0, BATCH_ROWS).transpose()
    }
}
