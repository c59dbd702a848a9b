//! A command's result on its way out.

use std::io::IsTerminal;

use ctd::Reserved;
use ctd::io::{Column, Kind, TableWriter};

use crate::console::Console;
use crate::failure::{Failure, Result};

/// A table that keeps out of the progress bar's way.
pub struct Table {
    writer: TableWriter,
    console: Console,
    on_screen: bool,
    _memory: Reserved,
}

impl Table {
    pub fn new(writer: TableWriter, _memory: Reserved, console: Console, is_stdout: bool) -> Self {
        Self { writer, console, on_screen: is_stdout && std::io::stdout().is_terminal(), _memory }
    }

    /// Writes a batch. If that fails, any work on later ones is cancelled.
    pub fn write(&mut self, columns: &[Column<'_>]) -> Result<()> {
        if self.on_screen {
            self.console.hide_bar();
        }
        Ok(self.writer.write(columns).inspect_err(|_| self.console.cancel())?)
    }

    pub fn finish(self) -> Result<()> {
        self.console.hide_bar();
        let notes = self.writer.notes();
        self.writer.finish()?;
        self.console.notes_from(notes);
        Ok(())
    }

    /// Writes the only batch.
    pub fn write_whole(mut self, columns: &[Column<'_>]) -> Result<()> {
        self.write(columns)?;
        self.finish()
    }
}

/// The heads of a measure's columns.
pub fn heads(measure: impl ToString, with_error: bool) -> impl Iterator<Item = (String, Kind)> {
    let measure = measure.to_string();
    let error = with_error.then(|| format!("{measure}_error"));
    [measure].into_iter().chain(error).map(|name| (name, Kind::Float))
}

/// Two columns of one name would be lost on whoever reads the table.
pub fn check_distinct<M: PartialEq + std::fmt::Display>(measures: &[M]) -> Result<()> {
    match (0..measures.len()).find(|&i| measures[..i].contains(&measures[i])) {
        Some(i) => Err(Failure::usage(format!("the measure {} is given twice", measures[i]))),
        None => Ok(()),
    }
}
