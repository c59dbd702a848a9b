//! Columns that have types, as Parquet and tables in memory give them.

use std::ops::Range;

use ctd_core::Monitor;
use rayon::prelude::*;

use super::{Reader, Row};
use crate::ids::{Strings, Tokens};
use crate::text::numbers::{self, finite, push_integer, push_number};
use crate::{Fault, Kind, Result};

/// Cells read in one task: they stay in cache.
const TASK_CELLS: usize = 1 << 16;
/// Tasks in flight for each thread.
const TASKS_PER_THREAD: usize = 8;

/// The cells of one column.
#[derive(Clone, Debug)]
pub struct Values {
    pub(crate) data: Data,
    /// Whether each cell is blank. It ends where no later cell is.
    pub(crate) blanks: Vec<bool>,
}

/// A value for every cell, blank ones included.
#[derive(Clone, Debug)]
pub(crate) enum Data {
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    Text(Strings),
    /// Lists end to end, and where each ends.
    Lists(Vec<f64>, Vec<usize>),
}

impl From<Data> for Values {
    fn from(data: Data) -> Self {
        Self { data, blanks: Vec::new() }
    }
}

impl Values {
    /// A column of whole numbers.
    pub fn integers(values: Vec<i64>) -> Self {
        Data::Integers(values).into()
    }

    /// A column of real numbers.
    pub fn floats(values: Vec<f64>) -> Self {
        Data::Floats(values).into()
    }

    /// A column of text.
    pub fn text(values: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let mut strings: Strings = Strings::default();
        values.into_iter().for_each(|value| strings.push(value.as_ref()));
        Data::Text(strings).into()
    }

    /// A column with a list of `length` numbers in each cell.
    pub fn lists(values: Vec<f64>, length: usize) -> Self {
        let ends = (1..=values.len() / length.max(1)).map(|row| row * length).collect();
        Data::Lists(values, ends).into()
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        match &self.data {
            Data::Integers(values) => values.len(),
            Data::Floats(values) => values.len(),
            Data::Text(values) => values.len(),
            Data::Lists(_, ends) => ends.len(),
        }
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The kind of column that they are written as.
    pub fn kind(&self) -> Kind {
        match self.data {
            Data::Integers(_) => Kind::Integer,
            Data::Floats(_) => Kind::Float,
            Data::Text(_) | Data::Lists(..) => Kind::Text,
        }
    }

    /// No cells yet.
    pub(crate) fn of_kind(kind: Kind) -> Self {
        match kind {
            Kind::Integer => Self::integers(Vec::new()),
            Kind::Float => Self::floats(Vec::new()),
            Kind::Id | Kind::Text => Data::Text(Strings::default()).into(),
        }
    }

    /// Adds a cell from its text. What does not fit the column's kind is a blank.
    pub(crate) fn push(&mut self, text: &[u8]) {
        match &mut self.data {
            Data::Integers(values) => {
                let value = numbers::integer(text);
                if value.is_none() {
                    self.blanks.resize(values.len(), false);
                    self.blanks.push(true);
                }
                values.push(value.unwrap_or(0));
            }
            Data::Floats(values) => values.push(numbers::float(text).unwrap_or(f64::NAN)),
            Data::Text(values) => values.push(text),
            Data::Lists(values, ends) => ends.push(values.len()),
        }
    }

    pub(crate) fn append(&mut self, later: &Self) {
        let mut scratch = Vec::new();
        (0..later.len()).for_each(|row| self.push(later.cell(row, &mut scratch)));
    }

    #[inline(always)]
    pub(crate) fn is_blank(&self, row: usize) -> bool {
        self.blanks.get(row) == Some(&true)
    }

    /// A cell as text, which `scratch` may hold. A whole float is written as an integer.
    #[inline]
    pub(crate) fn cell<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        scratch.clear();
        match &self.data {
            _ if self.is_blank(row) => {}
            Data::Text(values) => return values.get(row),
            Data::Integers(values) => push_integer(scratch, values[row]),
            Data::Floats(values) => match numbers::as_integer(values[row]) {
                Some(whole) => push_integer(scratch, whole),
                None => push_number(scratch, values[row]),
            },
            Data::Lists(..) => {}
        }
        scratch
    }
}

/// Some columns of consecutive rows, each at its number in the table.
#[derive(Default)]
pub(crate) struct Slice {
    pub columns: Vec<Option<Values>>,
    pub rows: usize,
}

impl Slice {
    /// Reads some of the rows. A fault comes with its row.
    pub fn read<R: Reader>(&self, reader: &R, rows: Range<usize>) -> Result<R::Chunk, (usize, Fault)> {
        let (mut part, mut cursor) =
            (reader.start(), TypedRow { columns: &self.columns, row: 0, scratch: Vec::new() });
        for row in rows {
            cursor.row = row;
            reader.read(&mut cursor, &mut part).map_err(|fault| (row, fault))?;
        }
        Ok(part)
    }

    pub fn read_all<R: Reader>(
        &self,
        reader: &R,
        monitor: &Monitor,
        mut consume: impl FnMut(R::Chunk) -> Result<()>,
    ) -> Result<()> {
        let step = (TASK_CELLS / reader.columns().len().max(1)).max(64);
        let starts: Vec<usize> = (0..self.rows).step_by(step).collect();
        for wave in starts.chunks(TASKS_PER_THREAD * rayon::current_num_threads()) {
            monitor.check()?;
            let read = |&start: &usize| self.read(reader, start..self.rows.min(start + step));
            for part in wave.par_iter().map(read).collect::<Vec<_>>() {
                consume(part.map_err(|(_, fault)| fault)?)?;
            }
        }
        Ok(())
    }
}

struct TypedRow<'a> {
    columns: &'a [Option<Values>],
    row: usize,
    scratch: Vec<u8>,
}

impl<'a> TypedRow<'a> {
    /// The column, if it has a value in this row.
    #[inline(always)]
    fn filled(&self, column: usize, what: &'static str) -> Result<&'a Values, Fault> {
        match self.columns.get(column) {
            Some(Some(values)) if !values.is_blank(self.row) => Ok(values),
            Some(Some(_)) => Err(Fault::Null { what, column: column + 1 }),
            _ => Err(Fault::Missing { what, column: column + 1 }),
        }
    }
}

fn not_one_value(what: &str, column: usize) -> Fault {
    Fault::malformed("as a table for ctd", format!("the {what} in column {} is a list", column + 1))
}

impl Row for TypedRow<'_> {
    #[inline(always)]
    fn line(&self) -> Option<u64> {
        None
    }

    fn text(&mut self, column: usize) -> &[u8] {
        self.filled(column, "cell").map_or(&[], |values| values.cell(self.row, &mut self.scratch))
    }

    #[inline(always)]
    fn is_blank(&self, column: usize) -> bool {
        !matches!(self.columns.get(column), Some(Some(values)) if !values.is_blank(self.row))
    }

    #[inline(always)]
    fn id(&mut self, column: usize) -> Result<&[u8], Fault> {
        let values = self.filled(column, "id")?;
        match &values.data {
            Data::Floats(values) => _ = finite(values[self.row], "id")?,
            Data::Lists(..) => return Err(not_one_value("id", column)),
            _ => {}
        }
        Ok(values.cell(self.row, &mut self.scratch))
    }

    #[inline(always)]
    fn number(&mut self, column: usize, what: &'static str) -> Result<f64, Fault> {
        match &self.filled(column, what)?.data {
            Data::Floats(values) => Ok(values[self.row]),
            Data::Integers(values) => Ok(values[self.row] as f64),
            Data::Text(values) => numbers::number(values.get(self.row), what),
            Data::Lists(..) => Err(not_one_value(what, column)),
        }
    }

    #[inline(always)]
    fn push_id(&mut self, column: usize, ids: &mut Tokens) -> Result<(), Fault> {
        match &self.filled(column, "id")?.data {
            Data::Integers(values) => ids.push_integer(values[self.row]),
            _ => ids.push(self.id(column)?),
        }
    }

    #[inline(always)]
    fn list(&self, column: usize) -> Option<&[f64]> {
        let Data::Lists(values, ends) = &self.filled(column, "list").ok()?.data else { return None };
        Some(&values[self.row.checked_sub(1).map_or(0, |before| ends[before])..ends[self.row]])
    }
}
