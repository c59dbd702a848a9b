//! A table's numbers as a two-dimensional NumPy array, with its other columns beside it in `FILE.ids`.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::column::{Cells, OutputRows};
use super::output::Output;
use super::text::Delimited;
use super::{AtomicFile, Kind, Sink};
use crate::Result;

/// Room for any shape, so that the header can be rewritten once the rows are counted.
const HEADER_BYTES: usize = 128;
/// Values converted between two writes: they stay in cache.
pub(super) const VALUES_PER_WRITE: usize = 1 << 15;

pub(super) struct Npy {
    file: AtomicFile,
    beside: PathBuf,
    labels: Option<Box<Delimited>>,
    integers: bool,
    shape: [usize; 2],
}

/// `FILE.ids`.
pub(super) fn ids_path(path: &Path) -> PathBuf {
    [path.as_os_str(), ".ids".as_ref()].into_iter().collect::<std::ffi::OsString>().into()
}

/// A table with no header, so that its lines match the rows of an array.
pub(super) fn id_lines(path: &Path) -> Result<Box<Delimited>> {
    Ok(Box::new(Delimited::new(Output::create(Some(path))?, b'\t', None, false)))
}

/// The start of a version 1 `.npy` file.
pub(super) fn header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let length = HEADER_BYTES - 10;
    [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], format!("{text:0$}\n", length - 1).as_bytes()]
        .concat()
}

fn is_number(kind: Kind) -> bool {
    matches!(kind, Kind::Integer | Kind::Float)
}

/// The values row after row, if that is how `columns` hold them already.
fn as_matrix<'a>(columns: &[Cells<'a>]) -> Option<&'a [f64]> {
    let &Cells::Floats(all, _) = columns.first()? else { return None };
    let is_in_place = |(place, cells): (usize, &Cells<'_>)| match *cells {
        Cells::Floats(own, step) => step == columns.len() && own.as_ptr() == all.as_ptr().wrapping_add(place),
        _ => false,
    };
    columns.iter().enumerate().all(is_in_place).then_some(all)
}

impl Npy {
    pub fn create(path: &Path, kinds: &[Kind]) -> Result<Self> {
        let width = kinds.iter().filter(|&&kind| is_number(kind)).count();
        let mut file = AtomicFile::create(path)?;
        file.write_all(&[0; HEADER_BYTES])?;
        let beside = ids_path(path);
        let labels = (width < kinds.len()).then(|| id_lines(&beside)).transpose()?;
        Ok(Self { file, beside, labels, integers: !kinds.contains(&Kind::Float), shape: [0, width] })
    }

    fn write_numbers(&mut self, columns: &[Cells<'_>], batch: &OutputRows<'_>) -> std::io::Result<()> {
        let width = columns.len();
        if let Some(values) = as_matrix(columns).filter(|_| cfg!(target_endian = "little")) {
            return self.file.write_all(bytemuck::cast_slice(values));
        }
        let step = (VALUES_PER_WRITE / width.max(1)).max(1);
        let mut words = Vec::new();
        for first in (0..batch.rows).step_by(step) {
            words.resize(step.min(batch.rows - first) * width, [0; 8]);
            for (column, cells) in columns.iter().enumerate() {
                for (word, row) in words[column..].iter_mut().step_by(width).zip(first..) {
                    *word = if self.integers {
                        cells.integer(row, batch.ids).unwrap_or(0).to_le_bytes()
                    } else {
                        cells.float(row).to_le_bytes()
                    };
                }
            }
            self.file.write_all(words.as_flattened())?;
        }
        Ok(())
    }
}

impl Sink for Npy {
    fn write(&mut self, batch: &OutputRows<'_>) -> Result<()> {
        let (numbers, columns): (Vec<_>, Vec<_>) =
            batch.columns.iter().partition(|cells| is_number(cells.kind()));
        self.shape[0] += batch.rows;
        let mut labels = self.labels.take();
        let (array, ids) = rayon::join(
            || self.write_numbers(&numbers, batch),
            || labels.as_mut().map_or(Ok(()), |labels| labels.write(&OutputRows { columns, ..*batch })),
        );
        self.labels = labels;
        array?;
        ids
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.file.rewind()?;
        self.file.write_all(&header(if self.integers { "<i8" } else { "<f8" }, &self.shape))?;
        let labels = self.labels.map_or(Ok(None), |labels| labels.into_file())?;
        self.file.commit_with(&self.beside, labels)
    }
}
