//! `ctd recommend`: the best new items for each user.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::Options;
use ctd::io::{IdList, ReadOptions, Side};

use super::ranking::{RankingFlags, RankingTable};
use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;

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
    user: Option<String>,
    /// A list of users
    #[arg(long, value_name = "F", conflicts_with = "user")]
    users: Option<PathBuf>,
    #[command(flatten)]
    ranking: RankingFlags,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Recommend {
    fn check(&self, reading: &mut ReadOptions, _: &mut Options) -> Result<()> {
        reading.ratings = true;
        Ok(())
    }

    fn inputs(&self) -> Vec<Option<&Path>> {
        vec![self.users.as_deref()]
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let Some((ids, [users, items])) =
            session.ids().bare(Side::Left).zip(session.source.users_and_items())
        else {
            return Err(Failure::usage("this index has no users and items; make it with --bipartite"));
        };
        let chosen = session.chosen(
            self.user.as_deref(),
            self.users.as_deref(),
            &ids,
            super::ranking::unknown(&self.common),
        )?;
        let sources = &chosen.unwrap_or_else(|| IdList::of_nodes(&ids, users));
        let table = RankingTable { ids: &ids, heads: ["user", "item"], sources, targets: None };
        table.rank(self.ranking.applied_to(ctd::Nearest::recommending(items, self.ranking.k)), session)
    }
}
