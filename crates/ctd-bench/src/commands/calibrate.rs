//! `ctd-bench calibrate`: the planner's prices against this machine.

use std::path::PathBuf;

use ctd::io::{self, AtomicFile, Column, Ids, Kind, TableWriter};

use super::shared::Error;
use crate::Family;
use crate::calibration::{EXPERIMENTS, rescaled};

const FAMILIES: [Family; 5] = [Family::Raster, Family::Road, Family::Mesh, Family::Social, Family::Knn];

/// The arguments of `ctd-bench calibrate`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  ctd-bench calibrate --refit crates/ctd-core/src/support/prices.rs")]
pub struct Calibrate {
    /// The nodes of each generated graph
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    nodes: usize,
    /// Scale the constants in this file, which the program must have been built from, by the ratios
    #[arg(long, value_name = "prices.rs")]
    refit: Option<PathBuf>,
}

impl Calibrate {
    pub(super) fn run(self) -> Result<(), Error> {
        let mut source =
            self.refit.as_ref().map(std::fs::read_to_string).transpose().map_err(io::Error::from)?;
        let graphs =
            FAMILIES.iter().map(|family| family.generate(self.nodes, 1)).collect::<ctd::Result<Vec<_>>>()?;
        let heads =
            [("prices", Kind::Text), ("ratio", Kind::Float), ("least", Kind::Float), ("most", Kind::Float)];
        let mut table = TableWriter::create(None, &Ids::indices(0), &heads)?;
        // Prices are for one core.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        for experiment in EXPERIMENTS {
            let mut ratios = Vec::new();
            for (_, graph) in FAMILIES.iter().zip(&graphs).filter(|&(&family, _)| experiment.suits(family)) {
                ratios.extend(pool.install(|| experiment.ratio(graph))?);
            }
            ratios.sort_by(f64::total_cmp);
            let (Some(&least), Some(&most)) = (ratios.first(), ratios.last()) else { continue };
            // Halfway between them, the worst forecast is off by the least factor.
            let ratio = (least * most).sqrt();
            let [ratio_shown, least, most] =
                [ratio, least, most].map(|ratio| [(ratio * 100.0).round() / 100.0]);
            let numbers = [&ratio_shown, &least, &most].map(|number| Column::Floats(number));
            table.write(&[&[Column::Text(&[experiment.group])], &numbers[..]].concat())?;
            source = source.map(|source| rescaled(&source, experiment.group, ratio));
        }
        table.finish()?;
        Ok(self
            .refit
            .zip(source)
            .map_or(Ok(()), |(path, source)| AtomicFile::save(&path, source.as_bytes()))?)
    }
}
