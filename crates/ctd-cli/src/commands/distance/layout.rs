//! The two shapes of the answers: a row for each pair, or a matrix.

use std::collections::HashSet;

use ctd::io::{Column, IdList, Kind};
use ctd::{Answers, Measure};

use super::batches::PairRows;
use crate::failure::Result;
use crate::session::Session;
use crate::table::{self, Table};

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
    /// The `kept` columns of a pair file go between the ids and the measures.
    pub fn rows(
        kept: Vec<(String, Kind)>,
        measures: &[Measure],
        with_error: bool,
        session: &Session,
    ) -> Result<Self> {
        let mut heads = vec![("source".to_owned(), Kind::Id), ("target".to_owned(), Kind::Id)];
        heads.extend(measures.iter().flat_map(|measure| table::heads(measure, with_error)));
        let mut names: HashSet<String> = heads.iter().map(|head| head.0.clone()).collect();
        let unique = |(mut name, kind): (String, Kind)| {
            // Two columns of one name would be lost on whoever reads the table.
            if names.contains(&name) {
                name += "_input";
            }
            while !names.insert(name.clone()) {
                name += &format!("_{}", names.len());
            }
            (name, kind)
        };
        heads.splice(2..2, kept.into_iter().map(unique));
        Ok(Self { table: session.table_of(&session.ids().admitting_sets(), &heads)?, matrix: None })
    }

    pub fn matrix(sources: &'a IdList, targets: &IdList, session: &Session) -> Result<Self> {
        let table = session.square_table(targets)?;
        Ok(Self {
            table,
            matrix: Some(Matrix { sources, width: targets.len(), written: 0, rest: Vec::new() }),
        })
    }

    pub fn write(&mut self, batch: &PairRows<'_>, answers: &Answers) -> Result<()> {
        let numbers: Vec<_> = answers.columns().map(|column| batch.spread(column)).collect();
        let Some(Matrix { sources, width, written, rest }) = &mut self.matrix else {
            let mut columns = batch.columns();
            columns.extend(numbers.iter().map(|column| Column::Floats(column)));
            return self.table.write(&columns);
        };
        numbers.iter().for_each(|values| rest.extend_from_slice(values));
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
