//! `ctd-bench compare`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use ctd::Source;
use ctd::io::AtomicFile;
use ctd_cli::ReadFlags;

use super::shared::Error;
use crate::{Design, Family, Study};

/// The arguments of `ctd-bench compare`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctd-bench compare edges.csv -o report.html
  ctd-bench compare social --size 1000000 --dims 16,64 --json report.json")]
pub struct Compare {
    /// A graph file, or a family to generate: grid, raster, mesh, road, social or knn
    graph: PathBuf,
    /// About how many nodes a generated graph has
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    size: usize,
    /// Write a self-contained page with plots
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// Write every figure as JSON
    #[arg(long, value_name = "FILE.json")]
    json: Option<PathBuf>,
    #[command(flatten)]
    design: Design,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Compare {
    pub(super) fn run(self) -> Result<(), Error> {
        // Opened first, so that a bad path fails before the long work.
        let [page, json] =
            [&self.output, &self.json].map(|path| path.as_ref().map(AtomicFile::create).transpose());
        let (page, json) = (page?, json?);
        let name = self.graph.display().to_string();
        let started = Instant::now();
        let (graph, reading_seconds) = match name.parse::<Family>() {
            Ok(family) if !self.graph.exists() => (family.generate(self.size, self.design.seed)?, 0.0),
            _ => (
                Source::read(&self.graph, &self.reading.into())?.graph.undirected()?.clone(),
                started.elapsed().as_secs_f64(),
            ),
        };
        let study =
            Study::new(&name, &graph, reading_seconds, &self.design, |method| eprintln!("running {method}"))?;

        let figures = serde_json::to_string_pretty(&study).expect("a study has no map with odd keys") + "\n";
        for (file, text) in [(page, study.html()), (json, figures)] {
            let Some(mut file) = file else { continue };
            file.write_all(text.as_bytes()).map_err(ctd::io::Error::from)?;
            file.commit()?;
        }
        Ok(std::io::stdout().write_all(study.text().as_bytes()).map_err(ctd::io::Error::from)?)
    }
}
