//! Tables, whether text, Parquet or in memory.
//!
//! Each kind describes its columns in a [`Schema`], and offers its rows as [`Row`]s. The functions in
//! [`roles`] say from the schema alone what each column is for, and a [`Reader`] takes what it needs from a row.

mod expected;
#[cfg(feature = "parquet")]
mod parquet;
mod profile;
mod reader;
pub(crate) mod roles;
mod schema;
pub(crate) mod text;
mod typed;
pub(crate) mod vocabulary;

use ctd_core::Monitor;
pub(crate) use expected::Expected;
use expected::SAMPLE_ROWS;
pub use expected::sample_rows;
pub(crate) use profile::{Content, Profile, are_unix_times, is_missing};
pub use profile::{Origin, Stored};
pub(crate) use reader::{Reader, Row};
pub(crate) use roles::labels_both_ways;
pub(crate) use schema::{Naming, Schema};
use text::{TextTable, Top};
pub use typed::Values;
pub(crate) use typed::{Data, Slice};

use crate::source::Input;
use crate::{Format, Message, Result};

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
        return Err(crate::Fault::NoParquet.into());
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
        mut consume: impl FnMut(R::Chunk, u64) -> Result<()> + Send,
    ) -> Result<()> {
        match &mut self.body {
            Body::Text(table) => {
                table.read(&self.schema, reader, text::Extent::All(monitor), consume).map(drop)
            }
            #[cfg(feature = "parquet")]
            Body::Parquet(table) => table.read_all(reader, monitor, |part| consume(part, 0)),
            Body::Memory(columns) => columns.read_all(reader, monitor, |part| consume(part, 0)),
        }
    }

    /// Reads about a million rows, and returns whether any were left.
    pub fn read_batch<R: Reader>(
        &mut self,
        reader: &R,
        rows: usize,
        mut consume: impl FnMut(R::Chunk) + Send,
    ) -> Result<bool> {
        let mut consume = |part| {
            consume(part);
            Ok(())
        };
        match &mut self.body {
            Body::Text(table) => {
                table.read(&self.schema, reader, text::Extent::Rows(rows), |part, _| consume(part))
            }
            #[cfg(feature = "parquet")]
            Body::Parquet(table) => table.read_batch(reader, rows, consume),
            Body::Memory(columns) => {
                let columns = std::mem::take(columns);
                columns.read_all(reader, &Monitor::default(), consume).map(|()| columns.rows > 0)
            }
        }
    }
}
