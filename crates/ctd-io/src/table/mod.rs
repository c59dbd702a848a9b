//! Tables, whether text, Parquet or in memory.
//!
//! Each kind describes its columns in a [`Schema`], and offers its rows as [`Row`]s. The functions in
//! [`roles`] say from the schema alone what each column is for, and a [`Reader`] takes what it needs from a row.

#[cfg(feature = "parquet")]
mod parquet;
mod profile;
pub(crate) mod roles;
mod schema;
pub(crate) mod text;
mod typed;
pub(crate) mod vocabulary;

use ctd_core::Monitor;
pub(crate) use profile::{Content, Profile, are_unix_times};
pub use profile::{Origin, Stored};
pub(crate) use roles::labels_both_ways;
pub(crate) use schema::{Naming, Schema};
use text::{TextTable, Top};
pub use typed::Values;
pub(crate) use typed::{Data, Slice};

use crate::ids::Tokens;
use crate::source::Input;
use crate::text::numbers::finite;
use crate::{ColumnName, Fault, Format, Ids, Message, ReadOptions, Result};

/// Enough rows to tell a column's kind, and few enough to split them every way.
const SAMPLE_ROWS: usize = 200;

/// How many of its first rows describe a typed table that has so many `columns`.
pub fn sample_rows(columns: usize) -> usize {
    /// A wide table is a matrix, whose first few rows tell as much.
    const SAMPLE_CELLS: usize = 20_000;
    (SAMPLE_CELLS / columns.max(1)).clamp(8, SAMPLE_ROWS)
}

/// What the reader of a table knows beforehand.
#[derive(Clone, Default)]
pub(crate) struct Expected<'a> {
    /// How many columns hold ids.
    pub id_columns: usize,
    pub header: Option<bool>,
    /// The graph's ids, if it is read already.
    pub ids: Option<&'a Ids>,
    /// The columns that options name.
    pub asked: Vec<&'a ColumnName>,
    pub is_matrix: bool,
}

impl<'a> Expected<'a> {
    /// A graph, or with `knn` its points.
    pub fn graph(options: &'a ReadOptions) -> Self {
        let asked =
            options.columns.iter().flatten().chain(&options.weight_column).chain(&options.cost_column);
        Self {
            id_columns: if options.knn.is_some() { 0 } else { 2 },
            header: options.header,
            ids: None,
            asked: asked.collect(),
            is_matrix: options.format == Some(Format::Matrix),
        }
    }

    /// A list with `id_columns` of a graph's `ids` in each row.
    pub fn list(id_columns: usize, ids: Option<&'a Ids>) -> Self {
        Self { id_columns, ids, ..Self::default() }
    }

    fn is_graph(&self) -> bool {
        self.id_columns == 2 && self.ids.is_none()
    }

    /// Whether it is a list of edges, of whose columns the options say nothing.
    fn goes_by_places(&self) -> bool {
        self.is_graph() && !self.is_matrix && self.header.is_none() && self.asked.is_empty()
    }

    fn is_known(&self, id: &str) -> bool {
        self.ids.is_some_and(|ids| ids.find(id).is_some())
    }

    /// Whether an option names one of `names`, by a word that cannot be a column's number.
    fn is_asked_for(&self, names: &[String]) -> bool {
        let mut words = self.asked.iter().filter(|asked| asked.0.parse::<usize>().is_err());
        words.any(|asked| names.iter().any(|name| asked.matches(name)))
    }
}

/// One row of any table.
pub(crate) trait Row {
    /// Its line in the part being read, if the table is text.
    fn line(&self) -> Option<u64>;

    /// A cell as text, which is empty if the cell is blank.
    fn text(&mut self, column: usize) -> &[u8];

    fn is_blank(&self, column: usize) -> bool;

    /// A cell that must hold an id.
    fn id(&mut self, column: usize) -> Result<&[u8], Fault>;

    /// A cell that must hold a number; `what` says what that is.
    fn number(&mut self, column: usize, what: &'static str) -> Result<f64, Fault>;

    #[inline(always)]
    fn finite(&mut self, column: usize, what: &'static str) -> Result<f64, Fault> {
        finite(self.number(column, what)?, what)
    }

    #[inline(always)]
    fn push_id(&mut self, column: usize, ids: &mut Tokens) -> Result<(), Fault> {
        ids.push(self.id(column)?)
    }

    /// A cell that holds a list of numbers, if it does.
    #[inline(always)]
    fn list(&self, _column: usize) -> Option<&[f64]> {
        None
    }
}

/// Takes what it needs from rows. Parts of a table are read in parallel, and handed over in order.
pub(crate) trait Reader: Sync {
    type Part: Send;

    /// The columns that it looks at; a typed table decodes no others.
    fn columns(&self) -> Vec<usize>;

    fn start(&self) -> Self::Part;

    fn read(&self, row: &mut impl Row, part: &mut Self::Part) -> Result<(), Fault>;
}

pub(crate) struct Table {
    pub schema: Schema,
    body: Body,
}

enum Body {
    Text(Box<TextTable>),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::ParquetTable>),
    Memory(Slice),
}

impl Table {
    /// Opens Parquet if that is the `format`, and else text.
    pub fn open(input: Input, format: Format, expected: &Expected<'_>) -> Result<Self> {
        if format != Format::Parquet {
            let (table, schema) = TextTable::open(input.stream, expected)?;
            return Ok(Self { schema, body: Body::Text(Box::new(table)) });
        }
        #[cfg(not(feature = "parquet"))]
        return Err(Fault::NoParquet.into());
        #[cfg(feature = "parquet")]
        {
            // For points the types tell all, and a sample would decode most of a wide table.
            let (table, schema) = parquet::ParquetTable::open(input, expected.id_columns > 0)?;
            Ok(Self { schema, body: Body::Parquet(Box::new(table)) })
        }
    }

    pub fn in_memory(schema: Schema, columns: Slice) -> Self {
        Self { schema, body: Body::Memory(columns) }
    }

    /// What stands at its top, if it is text.
    pub fn top(&self) -> Option<&Top> {
        if let Body::Text(table) = &self.body { Some(&table.top) } else { None }
    }

    /// Lets rows of text have more fields than the first.
    pub fn allow_any_width(&mut self) {
        if let Body::Text(table) = &mut self.body {
            table.width = usize::MAX;
        }
    }

    /// What to tell the user of the lines that were skipped so far.
    pub fn notes(&self) -> Vec<Message> {
        if let Body::Text(table) = &self.body { table.notes() } else { Vec::new() }
    }

    /// Reads all rows. `consume` gets each part with the number of lines of text above it.
    pub fn read_all<R: Reader>(
        &mut self,
        reader: &R,
        monitor: &Monitor,
        mut consume: impl FnMut(R::Part, u64) -> Result<()> + Send,
    ) -> Result<()> {
        match &mut self.body {
            Body::Text(table) => table.read(&self.schema, reader, Some(monitor), consume).map(drop),
            #[cfg(feature = "parquet")]
            Body::Parquet(table) => table.read_all(reader, monitor, |part| consume(part, 0)),
            Body::Memory(columns) => columns.read_all(reader, monitor, |part| consume(part, 0)),
        }
    }

    /// Reads about a million rows, and returns whether any were left.
    pub fn read_batch<R: Reader>(
        &mut self,
        reader: &R,
        mut consume: impl FnMut(R::Part) + Send,
    ) -> Result<bool> {
        let mut consume = |part| {
            consume(part);
            Ok(())
        };
        match &mut self.body {
            Body::Text(table) => table.read(&self.schema, reader, None, |part, _| consume(part)),
            #[cfg(feature = "parquet")]
            Body::Parquet(table) => table.read_batch(reader, consume),
            Body::Memory(columns) => {
                let columns = std::mem::take(columns);
                columns.read_all(reader, &Monitor::default(), consume).map(|()| columns.rows > 0)
            }
        }
    }
}
