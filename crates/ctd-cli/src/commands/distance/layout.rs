//! The two shapes of the answers: a row for each pair, or a matrix.

use ctd::Measure;
use ctd::io::{Column, IdList, Kind};

use super::Batch;
use crate::Result;
use crate::session::Session;
use crate::table::{Table, WithError};

pub struct Layout<'a> {
    table: Table,
    matrix: Option<Matrix<'a>>,
}

/// Cuts the stream of values into rows.
struct Matrix<'a> {
    sources: &'a IdList,
    width: usize,
    written: u32,
    /// The start of a row that ends in the next batch.
    rest: Vec<f64>,
}

impl<'a> Layout<'a> {
    pub fn rows(measures: &[Measure], with_error: WithError, session: &Session) -> Result<Self> {
        let mut heads = vec![("source".to_owned(), Kind::Id), ("target".to_owned(), Kind::Id)];
        heads.extend(measures.iter().flat_map(|measure| with_error.heads(measure.word())));
        Ok(Self { table: session.table(&heads)?, matrix: None })
    }

    pub fn matrix(sources: &'a IdList, targets: &IdList, session: &Session) -> Result<Self> {
        let table = session.square_table(targets)?;
        Ok(Self {
            table,
            matrix: Some(Matrix { sources, width: targets.len(), written: 0, rest: Vec::new() }),
        })
    }

    pub fn write(&mut self, batch: &Batch<'_>, numbers: Vec<Vec<f64>>) -> Result<()> {
        let Some(Matrix { sources, width, written, rest }) = &mut self.matrix else {
            let mut columns = batch.ids();
            columns.extend(numbers.iter().map(|column| Column::Floats(column)));
            return self.table.write(&columns);
        };
        numbers.into_iter().for_each(|values| rest.extend(values));
        let rows: Vec<u32> = (*written..).take(rest.len() / *width).collect();
        let whole = rows.len() * *width;
        self.table.write(&[Column::Picked(sources, &rows), Column::Matrix(&rest[..whole], *width)])?;
        *written += rows.len() as u32;
        rest.drain(..whole);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.table.finish()
    }
}
