//! Parquet files, and folders of them, as flat columns.

use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::Columns;
use crate::error::in_file;
use crate::source::Stream;
use crate::text::numbers::{as_integer, number, push_float, push_integer};
use crate::{Error, Fault, Place, Result};

/// Rows decoded at a time: they stay in cache.
const SLICE_ROWS: usize = 1 << 15;

/// Runs the Parquet library, which panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| {
            Fault::malformed("Parquet", error.to_string().trim_start_matches("Parquet error: "))
        }),
        Err(_) => Err(Fault::malformed("Parquet", "its data is damaged")),
    }
}

struct Part {
    path: PathBuf,
    reader: SerializedFileReader<Bytes>,
}

impl Part {
    fn leaves(&self) -> &[ColumnDescPtr] {
        self.reader.metadata().file_metadata().schema_descr().columns()
    }
}

pub(crate) struct ParquetTable {
    parts: Vec<Part>,
    /// Those of the first part.
    pub columns: Columns,
    /// Each row group as its part and its index there.
    pub groups: Vec<(usize, usize)>,
}

impl ParquetTable {
    /// `stream` is read only if `path` is not a plain file or a folder.
    pub fn open(path: &Path, mut stream: Stream) -> Result<Self> {
        let mut paths = Vec::new();
        if path.is_dir() {
            list_parts(path, &mut paths)?
        } else {
            paths.push(path.into())
        }
        let mut open = |path: PathBuf| {
            let bytes = mapped(&path).map_or_else(
                || {
                    let mut bytes = Vec::new();
                    stream.read_to_end(&mut bytes).map(|_| bytes.into())
                },
                Ok,
            );
            let reader = in_file(&path, || Ok(guarded(|| SerializedFileReader::new(bytes?))?))?;
            Ok(Part { path, reader })
        };
        let parts = paths.drain(..).map(&mut open).collect::<Result<Vec<_>>>()?;
        let leaves = parts.first().ok_or(Fault::Empty { what: ".parquet files in this folder" })?.leaves();
        let names: Vec<String> = leaves.iter().map(|leaf| leaf.path().string()).collect();
        let columns = Columns {
            row_numbers: super::vocabulary::is_unnamed(names.first().map_or("?", |name| name)),
            names: Some(names),
            numeric: leaves.iter().map(|leaf| is_numeric(leaf)).collect(),
        };
        let groups = parts
            .iter()
            .enumerate()
            .flat_map(|(index, part)| (0..part.reader.num_row_groups()).map(move |group| (index, group)))
            .collect();
        Ok(Self { parts, columns, groups })
    }

    /// Opens some columns of a row group, each with what it holds.
    pub fn group(&self, (part, group): (usize, usize), wanted: &[(usize, &'static str)]) -> Result<Group> {
        let part = &self.parts[part];
        in_file(&part.path, || {
            let rows_of = |group| part.reader.metadata().row_group(group).num_rows().max(0) as u64;
            let first = (0..group).map(rows_of).fold(0, u64::saturating_add);
            let open = |&(column, what): &(usize, &'static str)| {
                let name = self.columns.name(column);
                let flat = |leaf: &ColumnDescPtr| leaf.path().string() == name && leaf.max_rep_level() == 0;
                let leaf =
                    part.leaves().iter().position(flat).ok_or(Fault::Missing { what, column: column + 1 })?;
                let reader = guarded(|| part.reader.get_row_group(group)?.get_column_reader(leaf))?;
                Ok(Source { reader, leaf: part.leaves()[leaf].clone(), what, column })
            };
            let sources = wanted.iter().map(open).collect::<Result<_>>()?;
            Ok(Group { path: part.path.clone(), rows: first..first.saturating_add(rows_of(group)), sources })
        })
    }
}

/// The file's bytes, if it can be mapped and is not compressed.
fn mapped(path: &Path) -> Option<Bytes> {
    let file = File::open(Some(path).filter(|path| *path != Path::new("-") && path.is_file())?).ok()?;
    // SAFETY: the map is only read; as with any reader, the file must not change meanwhile.
    let map = unsafe { memmap2::Mmap::map(&file) }.ok()?;
    map.starts_with(b"PAR1").then(|| Bytes::from_owner(map))
}

/// The parts under `folder`, with `part.2` before `part.10`. Spark's own files start with `_` or a dot.
fn list_parts(folder: &Path, parts: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(|entry| (entry.file_name().len(), entry.file_name()));
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with(['_', '.'])) {
        if entry.file_type()?.is_dir() {
            list_parts(&entry.path(), parts)?;
        } else if entry
            .path()
            .extension()
            .is_some_and(|extension| extension == "parquet" || extension == "pq")
        {
            parts.push(entry.path());
        }
    }
    Ok(())
}

fn is_numeric(leaf: &ColumnDescriptor) -> bool {
    let temporal = matches!(
        leaf.logical_type_ref(),
        Some(LogicalType::Date | LogicalType::Time(_) | LogicalType::Timestamp(_) | LogicalType::Unknown)
    );
    let number = matches!(leaf.physical_type(), Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE);
    (number && !temporal) || leaf.converted_type() == ConvertedType::DECIMAL
}

struct Source {
    reader: ColumnReader,
    leaf: ColumnDescPtr,
    what: &'static str,
    column: usize,
}

/// A row group, read a slice at a time.
pub(crate) struct Group {
    path: PathBuf,
    /// The rows that are left, counted in their file.
    rows: Range<u64>,
    sources: Vec<Source>,
}

impl Group {
    /// Calls `visit` with the next slice's columns and each of its rows. Returns the number of rows.
    #[inline]
    pub fn visit_slice(
        &mut self,
        mut visit: impl FnMut(&[Values], usize) -> Result<(), Fault>,
    ) -> Result<usize> {
        let count = (self.rows.end - self.rows.start).min(SLICE_ROWS as u64) as usize;
        let (first, path) = (self.rows.start, &self.path);
        let blame = |row: Option<usize>, fault: Fault| {
            Error { place: row.map(|row| Place::Row(first + row as u64 + 1)), ..fault.into() }.in_file(path)
        };
        let columns = self.sources.iter_mut().map(|source| source.read(count)).collect::<Result<Vec<_>, _>>();
        let columns = columns.map_err(|(row, fault)| blame(row, fault))?;
        for row in 0..count {
            visit(&columns, row).map_err(|fault| blame(Some(row), fault))?;
        }
        self.rows.start += count as u64;
        Ok(count)
    }
}

type RowFault = (Option<usize>, Fault);

impl Source {
    fn read(&mut self, count: usize) -> Result<Values, RowFault> {
        let (kind, defined) = (self.leaf.converted_type(), self.leaf.max_def_level());
        let null = Fault::Null { what: self.what, column: self.column + 1 };
        let slice = Slice { count, defined, null };
        let scale = (kind == ConvertedType::DECIMAL)
            .then(|| 10f64.powi(self.leaf.type_scale()))
            .filter(|&scale| scale != 1.0);
        let unscaled = |bytes: &[u8]| {
            bytes
                .iter()
                .fold(-i128::from(bytes.first() >= Some(&128)), |sum, &byte| sum << 8 | i128::from(byte))
        };
        let decimals = |values: Vec<i128>| {
            Values::Text(
                values
                    .iter()
                    .map(|value| {
                        format!(
                            "{value}{}",
                            scale.map_or(String::new(), |_| format!("e-{}", self.leaf.type_scale()))
                        )
                        .into_bytes()
                        .into()
                    })
                    .collect(),
            )
        };
        let integers = |values: Vec<i64>| match scale {
            Some(scale) => Values::Floats(values.iter().map(|&value| value as f64 / scale).collect()),
            None if kind == ConvertedType::UINT_64 => Values::Unsigned(bytemuck::cast_vec(values)),
            None => Values::Integers(values),
        };
        let widen =
            |value: i32| if kind == ConvertedType::UINT_32 { i64::from(value as u32) } else { value.into() };
        Ok(match &mut self.reader {
            ColumnReader::Int64ColumnReader(reader) => integers(slice.read(reader)?),
            ColumnReader::Int32ColumnReader(reader) => {
                integers(slice.read(reader)?.into_iter().map(widen).collect())
            }
            ColumnReader::BoolColumnReader(reader) => {
                integers(slice.read(reader)?.into_iter().map(i64::from).collect())
            }
            ColumnReader::DoubleColumnReader(reader) => Values::Floats(slice.read(reader)?),
            ColumnReader::FloatColumnReader(reader) => {
                Values::Floats(slice.read(reader)?.into_iter().map(f64::from).collect())
            }
            ColumnReader::ByteArrayColumnReader(reader) if kind != ConvertedType::DECIMAL => {
                Values::Text(slice.read(reader)?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader)
                if kind == ConvertedType::DECIMAL && self.leaf.type_length() <= 16 =>
            {
                decimals(slice.read(reader)?.iter().map(|bytes| unscaled(bytes.data())).collect())
            }
            _ => {
                let cause = format!(
                    "the {} in column {} is neither a number nor a string",
                    self.what,
                    self.column + 1
                );
                return Err((None, Fault::malformed("as a table for ctd", cause)));
            }
        })
    }
}

struct Slice {
    count: usize,
    /// The level of a value that is not null.
    defined: i16,
    null: Fault,
}

impl Slice {
    fn read<T: DataType>(self, reader: &mut ColumnReaderImpl<T>) -> Result<Vec<T::T>, RowFault> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        guarded(|| reader.read_records(self.count, Some(&mut levels), None, &mut values))
            .map_err(|fault| (None, fault))?;
        if values.len() == self.count {
            return Ok(values);
        }
        Err(match levels.iter().position(|&level| level != self.defined) {
            Some(row) => (Some(row), self.null),
            None => (None, Fault::malformed("Parquet", "a column is cut short")),
        })
    }
}

/// A slice of a column.
pub(crate) enum Values {
    Integers(Vec<i64>),
    Unsigned(Vec<u64>),
    Floats(Vec<f64>),
    Text(Vec<ByteArray>),
}

impl Values {
    /// A value as text, which `scratch` may hold.
    #[inline]
    pub fn text<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Result<&'a [u8], Fault> {
        scratch.clear();
        match self {
            Self::Text(values) => return Ok(values[row].data()),
            Self::Integers(values) => push_integer(scratch, values[row]),
            Self::Unsigned(values) => push_integer(scratch, values[row]),
            Self::Floats(values) if !values[row].is_finite() => {
                return Err(Fault::NotFinite { what: "id", value: values[row] });
            }
            Self::Floats(values) => match as_integer(values[row]) {
                Some(whole) => push_integer(scratch, whole),
                None => push_float(scratch, values[row]),
            },
        }
        Ok(scratch)
    }

    #[inline]
    pub fn number(&self, row: usize, what: &'static str) -> Result<f64, Fault> {
        match self {
            Self::Floats(values) => Ok(values[row]),
            Self::Integers(values) => Ok(values[row] as f64),
            Self::Unsigned(values) => Ok(values[row] as f64),
            Self::Text(values) => number(values[row].data(), what),
        }
    }
}
