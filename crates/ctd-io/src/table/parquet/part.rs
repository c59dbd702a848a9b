//! One Parquet file: its columns, with those that its folders and pandas' notes add, and its row groups.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;
use serde_json::Value;

use super::decode::{self, guarded};
use super::folder::Partition;
use super::store::{Location, Store};
use crate::table::{Origin, Reader, Slice, Stored, Values};
use crate::text::numbers::integer;
use crate::{Error, Fault, Place, Result};

/// Cells decoded at a time: they stay in cache. A list counts as this many.
const SLICE_CELLS: usize = 1 << 17;
const LIST_CELLS: usize = 1 << 8;
const LEAST_SLICE_ROWS: usize = 1 << 8;

pub(super) struct ParquetFile {
    pub path: PathBuf,
    pub columns: Vec<PartColumn>,
    /// Its own number for each of the whole table's columns that it has.
    pub places: Vec<Option<usize>>,
    location: Location,
    metadata: ParquetMetaData,
}

pub(super) struct PartColumn {
    pub name: String,
    pub stored: Stored,
    pub origin: Origin,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Leaf(usize),
    /// The value in a partition's name.
    Constant(String),
    /// A `RangeIndex`, of which pandas stores only the start and the step.
    Count {
        start: i64,
        step: i64,
    },
}

impl ParquetFile {
    pub fn open(path: PathBuf, location: Location, partitions: Vec<Partition>) -> Result<Self, Fault> {
        let store = location.open()?;
        let metadata = guarded(|| ParquetMetaDataReader::new().parse_and_finish(&store));
        let metadata = metadata.map_err(|fault| store.explain(fault))?;
        let mut part = Self { path, columns: Vec::new(), places: Vec::new(), location, metadata };
        let indexes = part.pandas_indexes();
        for (leaf, found) in part.metadata.file_metadata().schema_descr().columns().iter().enumerate() {
            // A list's own name is the first of a path such as `embedding.list.element`.
            let is_list = found.max_rep_level() > 0 && found.path().parts().len() <= 3;
            let name = if is_list { found.path().parts()[0].clone() } else { found.path().string() };
            let origin =
                if indexes.iter().any(|index| *index == name) { Origin::Index } else { Origin::Table };
            part.columns.push(PartColumn {
                name,
                stored: decode::stored(found),
                origin,
                source: Source::Leaf(leaf),
            });
        }
        let ranges: Vec<_> = indexes.iter().filter_map(|index| part.range_index(index)).collect();
        let partitions = partitions.into_iter().map(|Partition { name, value }| {
            let stored = match (integer(value.as_bytes()), value.parse::<f64>()) {
                _ if value.is_empty() => Stored::Blank,
                (Some(_), _) => Stored::Integers,
                (None, Ok(_)) if value.contains('.') => Stored::Floats(Default::default()),
                _ => Stored::Text,
            };
            PartColumn { name, stored, origin: Origin::Partition, source: Source::Constant(value) }
        });
        for outside in ranges.into_iter().chain(partitions) {
            // Some writers keep a partition's column in the files too.
            if part.columns.iter().all(|column| column.name != outside.name) {
                part.columns.push(outside);
            }
        }
        Ok(part)
    }

    /// Each is the name of a column, or describes a range.
    fn pandas_indexes(&self) -> Vec<Value> {
        let mut notes = self.metadata.file_metadata().key_value_metadata().into_iter().flatten();
        let pandas = notes.find(|note| note.key == "pandas").and_then(|note| note.value.as_deref());
        match pandas.and_then(|text| serde_json::from_str::<Value>(text).ok()) {
            Some(pandas) => pandas["index_columns"].as_array().cloned().unwrap_or_default(),
            None => Vec::new(),
        }
    }

    /// A named range. One that does not fit the rows is that of the table from which this part was cut.
    fn range_index(&self, index: &Value) -> Option<PartColumn> {
        let [start, stop, step] =
            [index["start"].as_i64()?, index["stop"].as_i64()?, index["step"].as_i64()?];
        let length = stop.abs_diff(start).div_ceil(step.unsigned_abs().max(1));
        let (name, source) = (index["name"].as_str()?.into(), Source::Count { start, step });
        (length == self.rows()).then_some(PartColumn {
            name,
            stored: Stored::Integers,
            origin: Origin::Index,
            source,
        })
    }

    pub fn groups(&self) -> usize {
        self.metadata.num_row_groups()
    }

    pub fn rows(&self) -> u64 {
        self.rows_before(self.groups())
    }

    fn rows_before(&self, group: usize) -> u64 {
        let counts = self.metadata.row_groups()[..group].iter().map(|group| group.num_rows().max(0) as u64);
        counts.fold(0, u64::saturating_add)
    }

    /// Whether the file's statistics show that a column has only nulls.
    pub fn is_all_null(&self, column: usize) -> bool {
        let Source::Leaf(leaf) = self.columns[column].source else {
            return self.columns[column].stored == Stored::Blank;
        };
        self.metadata.row_groups().iter().all(|group| {
            let nulls = group.columns().get(leaf).and_then(|chunk| chunk.statistics()?.null_count_opt());
            group.num_rows() == 0 || nulls == u64::try_from(group.num_rows()).ok()
        })
    }

    /// Opens some of the table's `columns` in a row group.
    pub fn group(&self, group: usize, columns: &[usize]) -> Result<Group> {
        let mut wanted = vec![None; self.places.len()];
        for &column in columns.iter().filter(|&&column| column < self.places.len()) {
            wanted[column] = self.places[column];
        }
        let open = || -> Result<_, Fault> {
            let store = Arc::new(self.location.open()?);
            let (first, group) = (self.rows_before(group), self.metadata.row_group(group));
            let rows = group.num_rows().max(0) as u64;
            let decoder = |column: usize| match &self.columns[column].source {
                &Source::Leaf(leaf) => guarded(|| {
                    let (chunk, rows) = (group.column(leaf), rows as usize);
                    let pages = Box::new(SerializedPageReader::new(store.clone(), chunk, rows, None)?);
                    let reader = Box::new(get_column_reader(chunk.column_descr_ptr(), pages));
                    Ok(Decoder::Leaf(reader, chunk.column_descr_ptr()))
                }),
                Source::Constant(value) => Ok(Decoder::Constant(value.clone())),
                &Source::Count { start, step } => Ok(Decoder::Count { start, step }),
            };
            let decoders =
                wanted.iter().map(|column| column.map(decoder).transpose()).collect::<Result<_, _>>()?;
            let cells =
                |&column: &usize| if self.columns[column].stored == Stored::Lists { LIST_CELLS } else { 1 };
            let slice_rows = (SLICE_CELLS / wanted.iter().flatten().map(cells).sum::<usize>().max(1))
                .max(LEAST_SLICE_ROWS);
            Ok(Group {
                path: self.path.clone(),
                store,
                rows: first..first.saturating_add(rows),
                slice_rows,
                decoders,
            })
        };
        open().map_err(|fault| Error::from(fault).in_file(&self.path))
    }
}

enum Decoder {
    Leaf(Box<ColumnReader>, ColumnDescPtr),
    Constant(String),
    Count { start: i64, step: i64 },
}

/// A row group, read a slice at a time.
pub(super) struct Group {
    path: PathBuf,
    store: Arc<Store>,
    /// The rows that are left, counted in their file.
    rows: Range<u64>,
    slice_rows: usize,
    decoders: Vec<Option<Decoder>>,
}

impl Group {
    /// Up to `most` of the next rows.
    pub fn slice(&mut self, most: usize) -> Result<Slice> {
        let (first, rows) = (self.rows.start, (self.rows.end - self.rows.start).min(most as u64) as usize);
        let decode = |decoder: &mut Decoder| match decoder {
            Decoder::Leaf(reader, leaf) => decode::read(reader, leaf, rows),
            Decoder::Constant(value) => {
                let blanks = vec![true; if value.is_empty() { rows } else { 0 }];
                Ok(Values { blanks, ..Values::text(std::iter::repeat_n(value.as_bytes(), rows)) })
            }
            Decoder::Count { start, step } => {
                let count = |row: u64| start.wrapping_add(step.wrapping_mul(row as i64));
                Ok(Values::integers((first..).take(rows).map(count).collect()))
            }
        };
        let columns: Result<_, Fault> =
            self.decoders.iter_mut().map(|decoder| decoder.as_mut().map(decode).transpose()).collect();
        self.rows.start += rows as u64;
        let columns = columns.map_err(|fault| Error::from(self.store.explain(fault)).in_file(&self.path))?;
        Ok(Slice { columns, rows })
    }

    /// Reads the next slice, if any rows are left, and tells how many it had.
    pub fn read<R: Reader>(&mut self, reader: &R) -> Result<Option<(R::Chunk, usize)>> {
        if self.rows.is_empty() {
            return Ok(None);
        }
        let (first, slice) = (self.rows.start, self.slice(self.slice_rows)?);
        match slice.read(reader, 0..slice.rows) {
            Ok(part) => Ok(Some((part, slice.rows))),
            Err((row, fault)) => Err(fault.at(Place::Row(first + row as u64 + 1)).in_file(&self.path)),
        }
    }
}
