//! `ctd-bench links`.

use std::path::PathBuf;

use ctd::{Options, Source};
use ctd_cli::ReadFlags;

use super::shared::{Error, print_percentages};
use crate::{LIST, Predictor};

/// The arguments of `ctd-bench links`.
#[derive(clap::Args)]
pub struct Links {
    /// A graph file
    graph: PathBuf,
    /// The relative error allowed in the measures; 0.05 suits a large graph [default: exact]
    #[arg(long, value_name = "E")]
    error: Option<f64>,
    /// Chooses the edges that are held out
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Links {
    pub(super) fn run(self) -> Result<(), Error> {
        let mut options = Options::default().seed(self.seed);
        options.error = self.error;
        options.validate()?;
        let links = crate::Links::hold_out(
            Source::read(&self.graph, &self.reading.into())?.graph.undirected()?,
            self.seed,
        )?;
        eprintln!("held-out edges judged: {}; nodes ranked for: {}", links.linked.len(), links.lost.len());
        let scores = links.scores(&Predictor::ALL, options)?;
        let values = scores.iter().flat_map(|scores| [scores.auc, scores.recall]);
        print_percentages(&Predictor::ALL.map(Predictor::word), &["auc", &format!("recall_{LIST}")], values)
    }
}
