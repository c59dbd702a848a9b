//! Pair lists, read in batches so that memory does not grow with their length.

use std::path::{Path, PathBuf};

use ctd_core::Pair;

use super::{IdRows, Unknown};
use crate::error::in_file;
use crate::{IdList, Ids, Result};

/// Consecutive rows of a pair list.
#[derive(Clone, Debug)]
pub struct PairBatch {
    /// Each row's source, as typed.
    pub sources: IdList,
    /// Each row's target, as typed.
    pub targets: IdList,
    /// The nodes of the rows in which both ids are known.
    pub pairs: Vec<Pair>,
}

impl PairBatch {
    /// Pairs up two lists row by row.
    pub fn new(sources: IdList, targets: IdList) -> Self {
        let pairs =
            (0..sources.len()).filter_map(|row| Some([sources.node(row)?, targets.node(row)?])).collect();
        Self { sources, targets, pairs }
    }

    /// Turns a value for each of [`pairs`](Self::pairs) into one for each row, with NaN where an id is unknown.
    pub fn spread(&self, values: Vec<f64>) -> Vec<f64> {
        if self.pairs.len() == self.sources.len() {
            return values;
        }
        let mut values = values.into_iter();
        let known = |row| self.sources.node(row).and(self.targets.node(row));
        (0..self.sources.len())
            .map(|row| known(row).and_then(|_| values.next()).unwrap_or(f64::NAN))
            .collect()
    }
}

/// An iterator over a pair list's batches, of about a million rows each. It ends after an error.
pub struct PairReader {
    path: PathBuf,
    rows: Option<IdRows<2>>,
    unknown: usize,
}

impl PairReader {
    /// Opens a list of two ids a row, in text or Parquet; `-` is standard input.
    pub fn open(path: impl AsRef<Path>, ids: &Ids, unknown: Unknown) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self {
            path: path.into(),
            rows: Some(in_file(path, || IdRows::open(path, ids, unknown))?),
            unknown: 0,
        })
    }

    /// The rows so far with an unknown id, whether kept or left out.
    pub fn unknown(&self) -> usize {
        self.unknown
    }

    /// The next batch, which has at least `count` rows unless it is the last.
    pub fn next_rows(&mut self, count: usize) -> Result<Option<PairBatch>> {
        let Some(mut rows) = self.rows.take() else { return Ok(None) };
        let mut next = || in_file(&self.path, || rows.next_batch());
        let Some(mut batch) = next()? else { return Ok(None) };
        while batch.lists[0].len() < count
            && let Some(more) = next()?
        {
            batch.append(&more);
        }
        self.rows = Some(rows);
        self.unknown += batch.unknown;
        let [sources, targets] = batch.lists;
        Ok(Some(PairBatch::new(sources, targets)))
    }
}

impl Iterator for PairReader {
    type Item = Result<PairBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_rows(0).transpose()
    }
}
