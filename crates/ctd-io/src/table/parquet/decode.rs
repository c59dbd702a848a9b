//! A Parquet column as [`Values`].

use std::panic::{AssertUnwindSafe, catch_unwind};

use chrono::DateTime;
use ctd_core::graph::Precision;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::schema::types::ColumnDescriptor;

use crate::Fault;
use crate::table::{Data, Stored, Values};

/// Runs the Parquet library, which panics on some damaged files.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Fault> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| {
            Fault::malformed("Parquet", error.to_string().trim_start_matches("Parquet error: "))
        }),
        Err(_) => Err(Fault::malformed("Parquet", "its data is damaged")),
    }
}

pub(super) fn stored(leaf: &ColumnDescriptor) -> Stored {
    let logical = leaf.logical_type_ref();
    let single = match leaf.physical_type() {
        _ if logical == Some(&LogicalType::Unknown) => Stored::Blank,
        _ if ticks_per_day(leaf).is_some() || matches!(logical, Some(LogicalType::Time(_))) => Stored::Times,
        _ if leaf.converted_type() == ConvertedType::DECIMAL => Stored::Floats(Precision::Double),
        _ if leaf.converted_type() == ConvertedType::UINT_64 => Stored::Unsigned,
        _ if logical == Some(&LogicalType::Float16) => Stored::Floats(Precision::Half),
        Type::BOOLEAN => Stored::Flags,
        Type::INT32 | Type::INT64 => Stored::Integers,
        Type::INT96 => Stored::Times,
        Type::FLOAT => Stored::Floats(Precision::Single),
        Type::DOUBLE => Stored::Floats(Precision::Double),
        Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => Stored::Text,
    };
    match (leaf.max_rep_level(), single) {
        (0, _) => single,
        (1, Stored::Integers | Stored::Floats(_)) if leaf.converted_type() != ConvertedType::DECIMAL => {
            Stored::Lists
        }
        _ => Stored::Nested,
    }
}

/// The unit of a column of dates or timestamps.
fn ticks_per_day(leaf: &ColumnDescriptor) -> Option<i64> {
    let per_second = match (leaf.logical_type_ref(), leaf.converted_type()) {
        (_, ConvertedType::DATE) => return Some(1),
        (Some(LogicalType::Timestamp(stamp)), _) if stamp.unit == TimeUnit::NANOS => 1_000_000_000,
        (Some(LogicalType::Timestamp(stamp)), _) if stamp.unit == TimeUnit::MICROS => 1_000_000,
        (_, ConvertedType::TIMESTAMP_MICROS) => 1_000_000,
        (Some(LogicalType::Timestamp(_)), _) | (_, ConvertedType::TIMESTAMP_MILLIS) => 1_000,
        _ => return None,
    };
    Some(per_second * SECONDS_PER_DAY)
}

const SECONDS_PER_DAY: i64 = 86_400;

/// A date, or a time in UTC, as ISO 8601 writes it.
fn date_text(ticks: i64, per_day: i64) -> String {
    let nanos = i128::from(ticks) * i128::from(SECONDS_PER_DAY) * 1_000_000_000 / i128::from(per_day);
    let seconds = i64::try_from(nanos.div_euclid(1_000_000_000)).unwrap_or(i64::MAX);
    match DateTime::from_timestamp(seconds, nanos.rem_euclid(1_000_000_000) as u32) {
        Some(time) if per_day == 1 => time.date_naive().to_string(),
        Some(time) => time.naive_utc().to_string(),
        None => ticks.to_string(),
    }
}

/// Bytes as hexadecimal digits, and sixteen of them as a UUID.
fn hex_text(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(2 * bytes.len() + 4);
    for (at, byte) in bytes.iter().enumerate() {
        if bytes.len() == 16 && [4, 6, 8, 10].contains(&at) {
            text.push(b'-');
        }
        text.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
    text
}

/// A decimal's digits, which may be too many for a float or an integer.
fn decimal_text(bytes: &[u8], scale: i32) -> String {
    let sign = -i128::from(bytes.first() >= Some(&128));
    let digits = bytes.iter().fold(sign, |sum, &byte| sum << 8 | i128::from(byte));
    if scale == 0 { digits.to_string() } else { format!("{digits}e-{scale}") }
}

/// Reads the next `rows` cells of a column.
pub(super) fn read(reader: &mut ColumnReader, leaf: &ColumnDescriptor, rows: usize) -> Result<Values, Fault> {
    let mut levels =
        Levels { rows, defined: leaf.max_def_level(), definitions: Vec::new(), repetitions: Vec::new() };
    let (kind, is_decimal) = (leaf.converted_type(), leaf.converted_type() == ConvertedType::DECIMAL);
    let integers = |values: Vec<i64>| match ticks_per_day(leaf) {
        Some(per_day) => Values::text(values.into_iter().map(|ticks| date_text(ticks, per_day))),
        None if is_decimal && leaf.type_scale() != 0 => {
            let scale = 10f64.powi(leaf.type_scale());
            Values::floats(values.into_iter().map(|value| value as f64 / scale).collect())
        }
        None if kind == ConvertedType::UINT_64 && values.iter().any(|&value| value < 0) => {
            Values::text(values.into_iter().map(|value| (value as u64).to_string()))
        }
        None => Values::integers(values),
    };
    let widen =
        |value: i32| if kind == ConvertedType::UINT_32 { i64::from(value as u32) } else { value.into() };
    let decimals = |values: Vec<&[u8]>| match values.iter().all(|bytes| bytes.len() <= 16) {
        true => Ok(Values::text(values.into_iter().map(|bytes| decimal_text(bytes, leaf.type_scale())))),
        false => Err(Fault::malformed("as a table for ctd", "a decimal has over 38 digits")),
    };
    let filled = match reader {
        ColumnReader::Int64ColumnReader(reader) => integers(levels.read(reader)?),
        ColumnReader::Int32ColumnReader(reader) => {
            integers(levels.read(reader)?.into_iter().map(widen).collect())
        }
        ColumnReader::BoolColumnReader(reader) => {
            integers(levels.read(reader)?.into_iter().map(i64::from).collect())
        }
        ColumnReader::Int96ColumnReader(reader) => {
            let per_day = 1_000_000 * SECONDS_PER_DAY;
            Values::text(levels.read(reader)?.iter().map(|time| date_text(time.to_micros(), per_day)))
        }
        ColumnReader::DoubleColumnReader(reader) => Values::floats(levels.read(reader)?),
        ColumnReader::FloatColumnReader(reader) => {
            Values::floats(levels.read(reader)?.into_iter().map(f64::from).collect())
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            let values = levels.read(reader)?;
            let values = values.iter().map(|bytes| bytes.data());
            if is_decimal { decimals(values.collect())? } else { Values::text(values) }
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            let values = levels.read(reader)?;
            let values = values.iter().map(|bytes| bytes.data());
            if is_decimal {
                decimals(values.collect())?
            } else if leaf.logical_type_ref() == Some(&LogicalType::Float16) {
                let half = |bytes: &[u8]| {
                    bytes.try_into().map_or(f64::NAN, |two| half::f16::from_le_bytes(two).into())
                };
                Values::floats(values.map(half).collect())
            } else {
                Values::text(values.map(hex_text))
            }
        }
    };
    Ok(if leaf.max_rep_level() == 0 { levels.spread(filled) } else { levels.group(filled) })
}

/// How Parquet says which values are null, and where lists start.
struct Levels {
    rows: usize,
    /// The level of a value that is not null.
    defined: i16,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Levels {
    /// The values that are not null.
    fn read<T: DataType>(&mut self, reader: &mut ColumnReaderImpl<T>) -> Result<Vec<T::T>, Fault> {
        let (definitions, repetitions, mut values) =
            (&mut self.definitions, &mut self.repetitions, Vec::new());
        let (rows, ..) =
            guarded(|| reader.read_records(self.rows, Some(definitions), Some(repetitions), &mut values))?;
        let filled = match self.defined {
            0 => rows,
            defined => self.definitions.iter().filter(|&&level| level == defined).count(),
        };
        if rows == self.rows && values.len() == filled {
            return Ok(values);
        }
        Err(Fault::malformed("Parquet", "a column is cut short"))
    }

    /// Gives each null a cell. An empty string counts as one, as it does in text.
    fn spread(&self, filled: Values) -> Values {
        let mut values = filled;
        if values.len() < self.rows {
            let places = self.definitions.iter().scan(0, |next, &level| {
                Some((level == self.defined).then(|| std::mem::replace(next, *next + 1)))
            });
            values = match &values.data {
                Data::Integers(values) => {
                    Values::integers(places.map(|at| at.map_or(0, |at| values[at])).collect())
                }
                Data::Floats(values) => {
                    Values::floats(places.map(|at| at.map_or(0.0, |at| values[at])).collect())
                }
                Data::Text(values) => Values::text(places.map(|at| at.map_or(&[][..], |at| values.get(at)))),
                Data::Lists(..) => return values,
            };
            values.blanks = self.definitions.iter().map(|&level| level != self.defined).collect();
        }
        if let Data::Text(texts) = &values.data
            && texts.iter().any(<[u8]>::is_empty)
        {
            values.blanks = texts.iter().map(<[u8]>::is_empty).collect();
        }
        values
    }

    /// Makes a list of each row's values. One that is null or empty, or holds a null, is a blank.
    fn group(&self, filled: Values) -> Values {
        let numbers = match filled.data {
            Data::Floats(values) => values,
            Data::Integers(values) => values.into_iter().map(|value| value as f64).collect(),
            Data::Text(_) | Data::Lists(..) => Vec::new(),
        };
        let (mut ends, mut blanks) = (Vec::<usize>::new(), Vec::new());
        for (&repetition, &definition) in self.repetitions.iter().zip(&self.definitions) {
            if repetition == 0 || ends.is_empty() {
                ends.push(ends.last().copied().unwrap_or(0));
                blanks.push(false);
            }
            let row = ends.len() - 1;
            if definition == self.defined && ends[row] < numbers.len() {
                ends[row] += 1
            } else {
                blanks[row] = true
            }
        }
        ends.resize(self.rows, ends.last().copied().unwrap_or(0));
        blanks.resize(self.rows, true);
        Values { data: Data::Lists(numbers, ends), blanks }
    }
}
