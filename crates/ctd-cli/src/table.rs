//! A command's result on its way out.

use std::io::IsTerminal;

use ctd::Estimate;
use ctd::io::{Column, Kind, TableWriter};

use crate::Result;
use crate::console::Console;
use crate::session::Session;

/// A table that keeps out of the progress bar's way.
pub struct Table {
    writer: TableWriter,
    console: Console,
    on_screen: bool,
}

impl Table {
    pub fn new(writer: TableWriter, session: &Session) -> Self {
        let on_screen = session.output().is_none() && std::io::stdout().is_terminal();
        Self { writer, console: session.console.clone(), on_screen }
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
        notes.iter().for_each(|note| self.console.note(note));
        Ok(())
    }

    /// Writes the only batch.
    pub fn write_whole(mut self, columns: &[Column<'_>]) -> Result<()> {
        self.write(columns)?;
        self.finish()
    }
}

/// Whether each measure's column is followed by one of its errors.
#[derive(Clone, Copy)]
pub struct WithError(pub bool);

impl WithError {
    /// The heads of a measure's columns.
    pub fn heads(self, measure: &str) -> impl Iterator<Item = (String, Kind)> + use<> {
        let error = self.0.then(|| format!("{measure}_error"));
        [measure.to_owned()].into_iter().chain(error).map(|name| (name, Kind::Float))
    }

    /// A measure's columns.
    pub fn columns(self, estimates: &[Estimate]) -> impl Iterator<Item = Vec<f64>> + use<> {
        let errors = self.0.then(|| estimates.iter().map(|estimate| estimate.error).collect());
        [estimates.iter().map(|estimate| estimate.value).collect()].into_iter().chain(errors)
    }
}
