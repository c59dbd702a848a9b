//! The arguments of the commands that rank nodes.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use ctd::Measure;
use ctd::io::Unknown;

use super::Common;
use super::values::{count, one_of};

/// The nearest nodes to each of some sources
#[derive(Args)]
#[command(group = ArgGroup::new("sources").required(true).args(["source", "from", "all"]))]
#[command(override_usage = "ctd nearest [OPTIONS] <GRAPH> <U | --from F | --all>")]
#[command(after_help = "Examples:
  ctd nearest edges.csv alice -k 5
  ctd nearest edges.csv --from homes.txt --to shops.txt -k 1 -m hitting
  ctd nearest edges.csv --all --exclude-linked --error 0.05 -o links.csv")]
pub struct Nearest {
    /// One source
    #[arg(index = 2, value_name = "U", allow_negative_numbers = true)]
    pub source: Option<String>,
    /// A list of sources
    #[arg(long, value_name = "F")]
    pub from: Option<PathBuf>,
    /// Every node is a source
    #[arg(long)]
    pub all: bool,
    /// Rank only the listed nodes
    #[arg(long, value_name = "F")]
    pub to: Option<PathBuf>,
    /// Leave out the nodes that share an edge with the source, to predict links
    #[arg(long)]
    pub exclude_linked: bool,
    #[command(flatten)]
    pub ranking: Ranking,
    #[command(flatten)]
    pub common: Common,
}

/// The best new items for each user, from a table of users and items
///
/// Ratings are ignored unless --weight-column names them.
#[derive(Args)]
#[command(mut_arg("graph", |graph| graph.value_name("RATINGS").help("Rows of a user and an item, or their saved index")))]
#[command(mut_arg("measure", |measure| measure.help("Rank by the smallest distance or the largest similarity [default: cosine]")))]
#[command(after_help = "Examples:
  ctd recommend ratings.csv alice
  ctd recommend ratings.csv -k 20 --weight-column rating -o top.parquet")]
pub struct Recommend {
    /// One user [default: every user]
    #[arg(index = 2, allow_negative_numbers = true)]
    pub user: Option<String>,
    /// A list of users
    #[arg(long, value_name = "F", conflicts_with = "user")]
    pub users: Option<PathBuf>,
    #[command(flatten)]
    pub ranking: Ranking,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Ranking {
    /// The length of each list
    #[arg(short, default_value_t = 10, value_parser = count(u32::MAX.into()))]
    pub k: usize,
    /// Rank by the smallest distance or the largest similarity [default: commute, or cosine with --exclude-linked]
    #[arg(short, long, value_name = "M", value_parser = one_of!(Measure))]
    pub measure: Option<Measure>,
    /// Settle an approximate shortlist by solves [default: if that is quick]
    #[arg(long, conflicts_with = "no_refine")]
    pub refine: bool,
    /// Rank by the approximate values alone
    #[arg(long)]
    pub no_refine: bool,
    /// What becomes of an id that the graph does not have; it has no ranking, so nan skips it too
    #[arg(long, value_name = "FATE", default_value_t, value_parser = one_of!(Unknown))]
    pub unknown: Unknown,
}
