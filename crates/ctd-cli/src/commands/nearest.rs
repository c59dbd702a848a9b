//! `ctd nearest`: the nearest nodes to each source.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use clap::Args;
use ctd::io::IdList;

use super::ranking::{RankingFlags, RankingTable};
use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;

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
    source: Option<String>,
    /// A list of sources
    #[arg(long, value_name = "F")]
    from: Option<PathBuf>,
    /// Every node is a source
    #[arg(long)]
    all: bool,
    /// Rank only the listed nodes
    #[arg(long, value_name = "F")]
    to: Option<PathBuf>,
    /// Leave out the nodes that share an edge with the source or that its arcs lead to, to predict links
    #[arg(long)]
    exclude_linked: bool,
    #[command(flatten)]
    ranking: RankingFlags,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Nearest {
    fn inputs(&self) -> Vec<Option<&Path>> {
        vec![self.from.as_deref(), self.to.as_deref()]
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let (ids, unknown) = (&session.ids(), super::ranking::unknown(&self.common));
        let sources = session.chosen(self.source.as_deref(), self.from.as_deref(), ids, unknown)?;
        let sources = &sources.unwrap_or_else(|| session.every_node());
        let targets = session.chosen(None, self.to.as_deref(), ids, unknown)?;
        let mut query = ctd::Nearest::new(self.ranking.k).exclude_linked(self.exclude_linked);
        query.targets = targets.as_ref().map(IdList::nodes);
        let table = RankingTable { ids, heads: ["source", "target"], sources, targets: targets.as_ref() };
        table.rank(self.ranking.applied_to(query), session)
    }
}
