//! Tables as Parquet, with the columns of a batch encoded in parallel.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;

use super::column::{Cells, OutputRows};
use super::{AtomicFile, Kind, Sink};
use crate::ids::Strings;
use crate::{Ids, Result};

/// Values in a row group, over all its columns: a million rows of a narrow table.
const GROUP_VALUES: usize = 3 << 20;
/// The bytes that a value takes as it waits, and again as it is encoded.
const VALUE_BYTES: u64 = 24;
/// Rows handed to the encoder at a time: they stay in cache.
const SLICE_ROWS: usize = 1 << 13;

/// A column's values that are not yet in a row group.
enum Pending {
    /// With a level for each row, which is 0 where an unknown id is no integer.
    Integers(Vec<i64>, Vec<i16>),
    Floats(Vec<f64>),
    Text(Strings),
}

pub(super) struct Parquet {
    writer: SerializedFileWriter<AtomicFile>,
    pending: Vec<Pending>,
    rows: usize,
    group_values: usize,
}

impl Parquet {
    pub fn create(path: &Path, ids: &Ids, names: &[String], kinds: &[Kind]) -> Result<Self> {
        let column = |(name, &kind): (&String, &Kind)| {
            let (physical, pending) = match kind {
                Kind::Float => (Physical::DOUBLE, Pending::Floats(Vec::new())),
                _ if kind == Kind::Integer || (kind == Kind::Id && ids.are_integers()) => {
                    (Physical::INT64, Pending::Integers(Vec::new(), Vec::new()))
                }
                _ => (Physical::BYTE_ARRAY, Pending::Text(Strings::default())),
            };
            let field = Type::primitive_type_builder(name, physical)
                .with_repetition(if physical == Physical::INT64 {
                    Repetition::OPTIONAL
                } else {
                    Repetition::REQUIRED
                })
                .with_logical_type((physical == Physical::BYTE_ARRAY).then_some(LogicalType::String));
            Ok((Arc::new(field.build()?), pending))
        };
        let (fields, pending) =
            names.iter().zip(kinds).map(column).collect::<ParquetResult<_>>().map_err(io_error)?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build().map_err(io_error)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None);
        let writer =
            SerializedFileWriter::new(AtomicFile::create(path)?, schema.into(), properties.build().into());
        Ok(Self { writer: writer.map_err(io_error)?, pending, rows: 0, group_values: GROUP_VALUES })
    }

    fn write_group(&mut self) -> ParquetResult<()> {
        let (leaves, properties) = (self.writer.schema_descr().columns(), self.writer.properties());
        let encode = |(pending, leaf): (&mut Pending, &ColumnDescPtr)| {
            pending.encode(leaf.clone(), properties.clone())
        };
        let chunks: Vec<_> =
            self.pending.par_iter_mut().zip(leaves).map(encode).collect::<ParquetResult<_>>()?;
        let mut group = self.writer.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        self.rows = 0;
        group.close().map(drop)
    }
}

impl Pending {
    fn extend(&mut self, cells: &Cells<'_>, rows: Range<usize>, ids: &Ids) {
        match self {
            Self::Floats(values) => values.extend(rows.map(|row| cells.float(row))),
            Self::Integers(values, levels) => levels.extend(
                rows.map(|row| i16::from(cells.integer(row, ids).map(|value| values.push(value)).is_some())),
            ),
            Self::Text(strings) => strings.ends.extend(rows.map(|row| {
                cells.push(row, ids, &mut strings.bytes);
                strings.bytes.len() as u64
            })),
        }
    }

    /// Encodes and forgets the values.
    fn encode(
        &mut self,
        leaf: ColumnDescPtr,
        properties: WriterPropertiesPtr,
    ) -> ParquetResult<(Bytes, ColumnCloseResult)> {
        let mut sink = TrackedWrite::new(Vec::new());
        let mut writer = get_column_writer(leaf, properties, Box::new(SerializedPageWriter::new(&mut sink)));
        match (self, &mut writer) {
            (Self::Floats(values), ColumnWriter::DoubleColumnWriter(writer)) => {
                writer.write_batch(values.drain(..).as_slice(), None, None)?;
            }
            (Self::Integers(values, levels), ColumnWriter::Int64ColumnWriter(writer)) => {
                writer.write_batch(values.drain(..).as_slice(), Some(levels.drain(..).as_slice()), None)?;
            }
            (Self::Text(strings), ColumnWriter::ByteArrayColumnWriter(writer)) => {
                let Strings { bytes, ends } = std::mem::take(strings);
                let (bytes, mut start) = (Bytes::from(bytes), 0);
                for ends in ends.chunks(SLICE_ROWS) {
                    let value = |&end: &u64| {
                        ByteArray::from(
                            bytes.slice(std::mem::replace(&mut start, end as usize)..end as usize),
                        )
                    };
                    writer.write_batch(&ends.iter().map(value).collect::<Vec<_>>(), None, None)?;
                }
            }
            _ => unreachable!("a column's type and its buffer are made together"),
        }
        let closed = writer.close()?;
        Ok((sink.into_inner()?.into(), closed))
    }
}

impl Sink for Parquet {
    fn hold_at_most(&mut self, bytes: u64) -> u64 {
        self.group_values = GROUP_VALUES.min((bytes / VALUE_BYTES) as usize);
        VALUE_BYTES * self.group_values as u64
    }

    fn write(&mut self, batch: &OutputRows<'_>) -> Result<()> {
        let (group_rows, mut first) = ((self.group_values / self.pending.len().max(1)).max(SLICE_ROWS), 0);
        while first < batch.rows {
            let rows = first..batch.rows.min(first + group_rows - self.rows);
            self.pending
                .par_iter_mut()
                .zip(&batch.columns)
                .for_each(|(pending, cells)| pending.extend(cells, rows.clone(), batch.ids));
            (first, self.rows) = (rows.end, self.rows + rows.len());
            if self.rows == group_rows {
                self.write_group().map_err(io_error)?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if self.rows > 0 {
            self.write_group().map_err(io_error)?;
        }
        self.writer.into_inner().map_err(io_error)?.commit()
    }
}

/// The failure of the disk or the pipe, where that is what it was.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |error| *error),
        other => io::Error::other(other),
    }
}
