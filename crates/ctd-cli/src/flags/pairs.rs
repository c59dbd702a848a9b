//! The arguments of the commands that measure pairs of nodes.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use ctd::Measure;
use ctd::io::Unknown;

use super::Common;
use super::values::one_of;

const PAIRS: &str = "Choosing pairs";

/// Commute times and other measures of pairs of nodes
#[derive(Args)]
#[command(group = ArgGroup::new("choice").args(["source", "pairs", "among", "from", "edges", "all"]))]
#[command(
    override_usage = "ctd distance [OPTIONS] <GRAPH> <U [V] | --pairs F | --among F | --from F [--to F] | --edges | --all>"
)]
#[command(after_help = "Examples:
  ctd distance edges.csv alice bob
  ctd distance edges.csv --pairs pairs.csv -m resistance,hitting
  ctd distance edges.csv --among towns.txt --square -o matrix.csv
  ctd distance edges.csv --edges --error 0.05 --with-error -o edges.parquet
  ctd distance edges.csv -- -first -second    (ids that look like options)")]
pub struct Distance {
    /// A node; alone, it is measured against every node
    #[arg(index = 2, value_name = "U", allow_negative_numbers = true)]
    pub source: Option<String>,
    /// The other node of one pair
    #[arg(index = 3, value_name = "V", allow_negative_numbers = true)]
    pub target: Option<String>,
    /// The measures, a column each
    #[arg(short, long = "measure", value_name = "M,…", value_delimiter = ',', default_value = "commute")]
    #[arg(value_parser = one_of!(Measure))]
    pub measures: Vec<Measure>,
    /// Follow each measure with its absolute error: a bound, or a sketch's standard error
    #[arg(long)]
    pub with_error: bool,
    /// Write the matrix from row to column, for --among, --from or --all
    #[arg(long, conflicts_with_all = ["source", "pairs", "edges"])]
    pub square: bool,
    /// Two ids a row; the answers keep the rows' order and repeats
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    pub pairs: Option<PathBuf>,
    /// Carry the other columns of the --pairs file into the answer
    #[arg(long, requires = "pairs", conflicts_with_all = ["source", "among", "from", "edges", "all"], help_heading = PAIRS)]
    pub keep_columns: bool,
    /// Every two of the listed nodes
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    pub among: Option<PathBuf>,
    /// Each listed node against every node, or against those of --to
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    pub from: Option<PathBuf>,
    /// The targets for U or --from
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    #[arg(conflicts_with_all = ["target", "pairs", "among", "edges", "all"])]
    pub to: Option<PathBuf>,
    /// Each edge once, in the order of the file
    #[arg(long, help_heading = PAIRS)]
    pub edges: bool,
    /// Every two nodes
    #[arg(long, help_heading = PAIRS)]
    pub all: bool,
    /// What becomes of a row whose id the graph does not have
    #[arg(long, value_name = "FATE", default_value_t, value_parser = one_of!(Unknown), help_heading = PAIRS)]
    pub unknown: Unknown,
    #[command(flatten)]
    pub common: Common,
}
