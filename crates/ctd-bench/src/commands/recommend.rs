//! `ctd-bench recommend`.

use std::path::PathBuf;

use ctd::io::{Column, Ids, Kind, ReadOptions, TableWriter, read_graph};

use super::Error;
use crate::{Comparison, RECALL_AT, Scorer};

/// The arguments of `ctd-bench recommend`.
#[derive(Debug, clap::Args)]
pub struct Recommend {
    /// The ratings to recommend from: a user and an item in each row, such as MovieLens' u1.base
    train: PathBuf,

    /// The ratings to predict, such as u1.test
    test: PathBuf,
}

impl Recommend {
    pub(super) fn run(self) -> Result<(), Error> {
        let options = ReadOptions { ratings: true, ..ReadOptions::default() };
        let comparison =
            Comparison::new(read_graph(&self.train, &options)?, &read_graph(&self.test, &options)?)?;
        eprintln!("users judged: {}; test ratings left out: {}", comparison.users(), comparison.skipped);
        let mut values = Vec::new();
        for scores in comparison.scores(&Scorer::ALL)? {
            let row = [scores.agreement, scores.percentile].into_iter().chain(scores.recall);
            values.extend(row.map(|percent| (percent * 100.0).round() / 100.0));
        }

        let recalls = RECALL_AT.map(|length| format!("recall_{length}"));
        let mut columns =
            vec![("measure", Kind::Text), ("agreement", Kind::Float), ("percentile", Kind::Float)];
        columns.extend(recalls.iter().map(|name| (name.as_str(), Kind::Float)));
        let mut table = TableWriter::create(None, &Ids::indices(0), &columns)?;
        table.write(&[
            Column::Text(&Scorer::ALL.map(Scorer::word)),
            Column::Matrix(&values, columns.len() - 1),
        ])?;
        Ok(table.finish()?)
    }
}
