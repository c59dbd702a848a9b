//! `ctd nearest`: the nearest nodes to each source.

use std::collections::HashMap;
use std::path::Path;

use ctd::io::{Column, IdList, Ids, Kind, TableWriter, Unknown};
use ctd::{Node, Ranking};

use super::Task;
use crate::Result;
use crate::lists::Chosen;
use crate::session::Session;
use crate::table::Table;

pub struct Nearest {
    pub sources: Chosen,
    pub targets: Option<Chosen>,
    pub query: ctd::Nearest,
    pub unknown: Unknown,
}

impl Task for Nearest {
    fn inputs(&self) -> [Option<&Path>; 2] {
        [self.sources.path(), self.targets.as_ref().and_then(Chosen::path)]
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let ids = session.ids();
        let sources = self.sources.resolve(&ids, self.unknown, session)?;
        let targets = self.targets.as_ref().map(|targets| targets.resolve(&ids, self.unknown, session));
        let (targets, mut query) = (targets.transpose()?, self.query.clone());
        query.targets = targets.as_ref().map(IdList::nodes);
        let lists =
            Lists { ids: &ids, heads: ["source", "target"], sources: &sources, targets: targets.as_ref() };
        lists.rank(&query, session)
    }
}

/// How a ranking's nodes are written: as they were typed, since a site may name them.
pub struct Lists<'a> {
    pub ids: &'a Ids,
    pub heads: [&'a str; 2],
    pub sources: &'a IdList,
    pub targets: Option<&'a IdList>,
}

impl Lists<'_> {
    /// Streams the ranking for every source.
    pub fn rank(&self, query: &ctd::Nearest, session: &mut Session) -> Result<()> {
        session.check_costs(query.measure.needs_costs())?;
        let [source, target] = self.heads.map(|head| (head, Kind::Id));
        let heads = [source, ("rank", Kind::Integer), target, (query.measure.word(), Kind::Float)];
        let mut table = Table::new(TableWriter::create(session.output(), self.ids, &heads)?, session);

        let (nodes, mut passed) = (self.sources.nodes(), 0);
        let sites = self.targets.filter(|targets| !targets.is_plain()).map(|list| (list, first_rows(list)));
        let index = session.index(query.workload(&session.source.graph, &nodes))?;
        index.nearest_into(&nodes, query, |ranking| {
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
