//! Tables out: streamed in batches, formatted in parallel, and put in place whole.

mod atomic;
mod column;
mod convert;
mod format;
mod map;
mod npy;
#[cfg(feature = "formats")]
mod npz;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod sink;
mod text;

use std::path::{Path, PathBuf};

pub use atomic::{AtomicFile, remove_unfinished_files};
pub use column::Column;
use column::OutputRows;
pub use convert::{Matrix, write_graph, write_matrix};
pub use format::OutputFormat;
use output::Output;
use sink::Sink;

use crate::{Fault, IdList, Ids, Kind, Result};

/// Writes a table to standard output or to a file, in the format of its extension.
///
/// Nothing is written before the first batch, and a file appears only on [`finish`](Self::finish).
/// For a grid, `.tif` maps a table by its last column of ids, and so do `.asc` and `.png` if it has one measure.
///
/// ```
/// use ctd_io::{Column, Ids, Kind, TableWriter};
///
/// let ids = Ids::from_strings(["a", "b"])?;
/// let mut table = TableWriter::create(None, &ids, &[("node", Kind::Id), ("degree", Kind::Float)])?;
/// table.write(&[Column::Nodes(&[0, 1]), Column::Floats(&[2.0, 0.5])])?;
/// table.finish()?;
/// # Ok::<(), ctd_io::Error>(())
/// ```
pub struct TableWriter {
    sink: Box<dyn Sink>,
    path: Option<PathBuf>,
    ids: Ids,
    kinds: Vec<Kind>,
}

impl TableWriter {
    /// Starts a table with these columns. Do so before long work, since a bad path is refused here.
    pub fn create(path: Option<&Path>, ids: &Ids, columns: &[(impl AsRef<str>, Kind)]) -> Result<Self> {
        Self::start(path, ids, columns, false)
    }

    /// Starts a matrix with a column for each of `targets`, after one of ids called `node`.
    ///
    /// Each batch is a column of ids and a [`Column::Matrix`].
    pub fn square(path: Option<&Path>, ids: &Ids, targets: &IdList) -> Result<Self> {
        let values = (0..targets.len()).map(|row| (targets.name(row), Kind::Float));
        Self::create(path, ids, &[("node".into(), Kind::Id)].into_iter().chain(values).collect::<Vec<_>>())
    }

    fn start(
        path: Option<&Path>,
        ids: &Ids,
        columns: &[(impl AsRef<str>, Kind)],
        for_reading: bool,
    ) -> Result<Self> {
        let path = file_or_stdout(path);
        let (names, kinds): (Vec<String>, Vec<Kind>) =
            columns.iter().map(|(name, kind)| (name.as_ref().into(), *kind)).unzip();
        let sink = blame(path, || {
            Ok::<Box<dyn Sink>, _>(match (OutputFormat::of(path)?, path) {
                (OutputFormat::JsonLines, _) => Box::new(text::JsonLines::new(Output::create(path)?, &names)),
                (OutputFormat::Npy, Some(path)) => Box::new(npy::Npy::create(path, &kinds)?),
                #[cfg(feature = "parquet")]
                (OutputFormat::Parquet, Some(path)) => {
                    Box::new(parquet::Parquet::create(path, ids, &names, &kinds)?)
                }
                #[cfg(not(feature = "parquet"))]
                (OutputFormat::Parquet, _) => return Err(Fault::NoParquet.into()),
                (format, Some(path)) if format.is_map() => {
                    Box::new(map::Map::create(path, format, ids, &names, &kinds)?)
                }
                (format @ (OutputFormat::Tsv | OutputFormat::Csv), _) => {
                    let separator = if format == OutputFormat::Csv { b',' } else { b'\t' };
                    Box::new(text::Delimited::new(Output::create(path)?, separator, Some(names), for_reading))
                }
                (format, _) => {
                    let refusal = format!(
                        "a table cannot be written as .{format}; use .tsv, .csv, .jsonl, .parquet or .npy"
                    );
                    return Err(Fault::Usage(refusal).into());
                }
            })
        })?;
        Ok(Self { sink, path: path.map(Into::into), ids: ids.clone(), kinds })
    }

    /// Writes a batch, whose columns are of equal length and of the table's kinds.
    pub fn write(&mut self, columns: &[Column<'_>]) -> Result<()> {
        blame(self.path.as_deref(), || self.sink.write(&OutputRows::new(columns, &self.kinds, &self.ids)?))
    }

    /// Keeps the rows that wait to be written within about `bytes`, and returns the bytes that they may take.
    pub fn hold_at_most(&mut self, bytes: u64) -> u64 {
        self.sink.hold_at_most(bytes)
    }

    /// What to tell the user of the rows so far.
    pub fn notes(&self) -> Vec<String> {
        self.sink.notes()
    }

    /// Ends the table, and puts its file in place.
    pub fn finish(self) -> Result<()> {
        blame(self.path.as_deref(), || self.sink.finish())
    }
}

fn file_or_stdout(path: Option<&Path>) -> Option<&Path> {
    path.filter(|&path| path != Path::new("-"))
}

fn blame<T>(path: Option<&Path>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    crate::error::in_file(path.unwrap_or(Path::new("standard output")), work)
}
