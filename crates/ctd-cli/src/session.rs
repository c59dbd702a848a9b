//! What every command works with.

use std::path::PathBuf;

use ctd::io::{IdList, Ids, Kind, TableWriter};
use ctd::{AnyGraph, Index, Source};

use crate::account::Account;
use crate::console::Console;
use crate::failure::Result;
use crate::table::Table;

/// Rows that wait to be written may take one part in this many of the memory.
const WRITER_PARTS: u64 = 16;

pub struct Session {
    pub source: Source,
    pub index: Index,
    pub console: Console,
    pub account: Account,
    /// The file for the result, unless it goes to standard output.
    pub output: Option<PathBuf>,
}

impl Session {
    pub fn graph(&self) -> AnyGraph {
        self.source.graph.clone()
    }

    pub fn ids(&self) -> Ids {
        self.source.ids.clone()
    }

    /// Starts the result. Do so before long work, since a table that its format cannot hold is refused here.
    pub fn table(&self, columns: &[(impl AsRef<str>, Kind)]) -> Result<Table> {
        self.table_of(&self.source.ids, columns)
    }

    /// The same with other names for the nodes.
    pub fn table_of(&self, ids: &Ids, columns: &[(impl AsRef<str>, Kind)]) -> Result<Table> {
        self.start(TableWriter::create(self.output.as_deref(), ids, columns)?)
    }

    /// The same for a matrix with a column for each of `targets`.
    pub fn square_table(&self, targets: &IdList) -> Result<Table> {
        self.start(TableWriter::square(self.output.as_deref(), &self.source.ids.admitting_sets(), targets)?)
    }

    fn start(&self, mut writer: TableWriter) -> Result<Table> {
        let memory = self.index.memory();
        let reserved = memory.reserve(
            "the table",
            writer.hold_at_most(memory.limit() / WRITER_PARTS),
            "text needs less",
        )?;
        Ok(Table::new(writer, reserved, self.console.clone(), self.output.is_none()))
    }
}
