//! `ctd-bench recommend`.

use std::path::PathBuf;

use ctd::io::{ReadOptions, read_graph};

use super::shared::{Error, print_percentages};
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
        let options = ReadOptions::default().ratings(true);
        let comparison =
            Comparison::new(read_graph(&self.train, &options)?, &read_graph(&self.test, &options)?)?;
        eprintln!("users judged: {}; test ratings left out: {}", comparison.users(), comparison.skipped);
        let scores = comparison.scores(&Scorer::ALL)?;
        let values =
            scores.iter().flat_map(|own| [own.agreement, own.percentile].into_iter().chain(own.recall));
        let [short, long] = RECALL_AT.map(|length| format!("recall_{length}"));
        print_percentages(&Scorer::ALL.map(Scorer::word), &["agreement", "percentile", &short, &long], values)
    }
}
