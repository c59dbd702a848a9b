//! What `nearest` and `recommend` share: their options, and the table of a ranking.

use std::collections::HashMap;

use clap::Args;
use ctd::io::{Column, IdList, Ids, Kind, Unknown};
use ctd::{Measure, Node, Ranking};

use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::values::{count, one_of};

#[derive(Args)]
pub struct RankingFlags {
    /// The length of each list
    #[arg(short, default_value_t = ctd::Nearest::DEFAULT_K, value_parser = count(u32::MAX.into()))]
    pub k: usize,
    /// Rank by the smallest distance or the largest similarity [default: commute, or cosine with --exclude-linked]
    #[arg(short, long, value_name = "M", value_parser = one_of!(Measure))]
    measure: Option<Measure>,
    /// Settle an approximate shortlist by solves [default: if that is quick]
    #[arg(long, conflicts_with = "no_refine")]
    refine: bool,
    /// Rank by the approximate values alone
    #[arg(long)]
    no_refine: bool,
}

/// An unknown id has no ranking, so `nan` skips it too.
pub fn unknown(common: &Common) -> Unknown {
    if common.unknown() == Unknown::Nan { Unknown::Skip } else { common.unknown() }
}

impl RankingFlags {
    /// `query` with the options that were given.
    pub fn applied_to(&self, mut query: ctd::Nearest) -> ctd::Nearest {
        query.refine = (self.refine || self.no_refine).then_some(self.refine);
        self.measure.into_iter().fold(query, ctd::Nearest::measure)
    }
}

/// How a ranking's nodes are written: as they were typed, since a site may name them.
pub struct RankingTable<'a> {
    pub ids: &'a Ids,
    pub heads: [&'a str; 2],
    pub sources: &'a IdList,
    pub targets: Option<&'a IdList>,
}

impl RankingTable<'_> {
    /// Streams the ranking for every source.
    pub fn rank(&self, query: ctd::Nearest, session: &Session) -> Result<()> {
        let [source, target] = self.heads.map(|head| (head, Kind::Id));
        let heads = [
            source,
            ("rank", Kind::Integer),
            target,
            (query.measure_on(&session.source.graph).word(), Kind::Float),
        ];
        let (mut table, mut passed) = (session.table_of(self.ids, &heads)?, 0);
        let sites = self.targets.filter(|targets| !targets.is_plain()).map(|list| (list, first_rows(list)));
        session.index.stream(&query.sources(self.sources.nodes()), |ranking| {
            let source_rows = self.source_rows(ranking, &mut passed);
            let target_rows: Vec<u32>;
            let targets = match &sites {
                Some((list, rows)) => {
                    target_rows = ranking.targets.iter().map(|node| rows[node]).collect();
                    Column::Picked(list, &target_rows)
                }
                None => Column::Nodes(&ranking.targets),
            };
            let sources = Column::Picked(self.sources, &source_rows);
            table.write(&[
                sources,
                Column::Unsigned(&ranking.ranks),
                targets,
                Column::Floats(&ranking.values),
            ])
        })?;
        table.finish()
    }

    /// The row of the list that each row of `ranking` is for, after the first `passed`.
    fn source_rows(&self, ranking: &Ranking, passed: &mut usize) -> Vec<u32> {
        let row = |(&source, &rank): (&Node, &u32)| {
            if rank == 1 {
                // Sources with nothing to rank have no rows.
                let mut later = *passed..self.sources.len();
                *passed = 1 + later
                    .find(|&row| self.sources.node(row) == Some(source))
                    .expect("rankings are in order");
            }
            *passed as u32 - 1
        };
        ranking.sources.iter().zip(&ranking.ranks).map(row).collect()
    }
}

/// The first row that names each node of `list`.
fn first_rows(list: &IdList) -> HashMap<Node, u32> {
    (0..list.len()).rev().filter_map(|row| Some((list.node(row)?, row as u32))).collect()
}
