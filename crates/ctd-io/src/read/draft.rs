//! Rows of edges with their ids, and the last steps that all formats share.

use std::path::Path;

use ctd_core::{EdgeRows, Node};
use ctd_directed::AnyGraph;
use rayon::prelude::*;

use super::direction::{self, Claims};
use crate::amend::{Amended, amend};
use crate::error::{in_file, quoted};
use crate::ids::{Names, Scheme, Strings};
use crate::text::numbers::{any_whole, integer};
use crate::{Account, Fault, Ids, Place, ReadOptions, Result, Side, counted, lists, message};

/// A graph, the ids of its nodes, and how they were read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The graph.
    pub graph: AnyGraph,
    /// Its nodes' ids, and its [grid](Ids::grid) if it has one.
    pub ids: Ids,
    /// What was read, and how.
    pub account: Account,
}

/// What a format's reader makes of its file. The weights are conductances already.
pub(super) struct Draft {
    pub rows: EdgeRows,
    pub ids: Ids,
    pub account: Account,
    pub lines: LineMap,
    pub claims: Claims,
}

/// The line of each row, stored only where it is not the line after the previous row's.
#[derive(Debug, Default)]
pub(super) struct LineMap(Vec<(usize, u64)>);

impl LineMap {
    #[inline]
    pub fn record(&mut self, row: usize, line: u64) {
        if self.0.last().is_none_or(|&(first, start)| start + (row - first) as u64 != line) {
            self.0.push((row, line));
        }
    }

    /// Takes in the map of a chunk that follows `rows` rows and `lines` lines.
    pub fn absorb(&mut self, later: Self, rows: usize, lines: u64) {
        later.0.into_iter().for_each(|(row, line)| self.record(rows + row, lines + line));
    }

    pub fn line(&self, row: usize) -> Option<u64> {
        let (first, line) = self.0[self.0.partition_point(|&(first, _)| first <= row).checked_sub(1)?];
        Some(line + (row - first) as u64)
    }
}

impl Draft {
    pub fn new(rows: EdgeRows, ids: Ids) -> Self {
        Self { rows, ids, account: Account::default(), lines: LineMap::default(), claims: Claims::default() }
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<Loaded> {
        if let Some(path) = &options.nodes {
            self.fix_nodes(path)?;
        }
        let Self { mut rows, ids, mut account, claims, .. } = self;
        if ids.is_empty() {
            return Err(Fault::Empty { what: "edges" }.into());
        }
        options.monitor.check()?;
        rows.nodes = Some(ids.len());
        let (graph, near_equals) = rayon::join(
            || direction::settle(rows, claims, &ids, options, &mut account),
            || ids.near_equals(),
        );
        let graph = graph?;
        account.notes.extend(near_equals.map(|[one, other]| {
            let [one, other] = [one, other].map(|id| quoted(&id));
            message!(
                "{} and {} are two nodes, though they differ only in letter case or Unicode form",
                one,
                other
            )
        }));
        let Amended { mut graph, mut ids, notes, .. } = amend(graph, ids, options)?;
        account.notes.extend(notes);
        if options.largest_component && graph.component_count() > 1 {
            let (largest, kept) = graph.largest_component();
            let stays = |node: Node| graph.component_labels()[node as usize] == 0;
            if let exits @ 1.. = graph.edges().par_iter().filter(|&&[u, v]| stays(u) && !stays(v)).count() {
                let exits = counted(exits, "arc");
                account.notes.push(message!(
                    "{} out of the largest component went too, which changes the walk",
                    exits
                ));
            }
            let sets = ids.set_count();
            account.dropped_nodes = ids.len() - kept.len();
            (graph, ids) = (largest, ids.select(&kept));
            if let dropped @ 1.. = sets - ids.set_count() {
                account
                    .notes
                    .push(message!("{} of the sites or sets lay outside the largest component", dropped));
            }
        }
        (account.nodes, account.edges) = (graph.node_count(), graph.edge_count());
        (account.directed, account.closed_components) = (graph.is_directed(), graph.closed_count());
        account.loops = graph.edges().par_iter().filter(|[u, v]| u == v).count();
        account.components = graph.component_count();
        account.bipartite = ids.side(Side::Left).is_some();
        Ok(Loaded { graph, ids, account })
    }

    /// Makes the ids listed in `path` the nodes, in its order.
    fn fix_nodes(&mut self, path: &Path) -> Result<()> {
        let (names, notes) = lists::read_names(path, &self.ids)?;
        self.account.notes.extend(notes);
        self.relist(in_file(path, || Ok(self.listed_ids(&names)?))?)
    }

    pub fn relist(&mut self, listed: Ids) -> Result<()> {
        const UNLISTED: Node = Node::MAX;
        let mut moved = vec![UNLISTED; self.ids.len()];
        let mut id = Vec::new();
        for node in 0..listed.len() as Node {
            id.clear();
            listed.push(node, &mut id);
            if let Some(old) = self.ids.code(&id) {
                moved[old as usize] = node;
            }
        }
        let ends = self.rows.ends.as_flattened_mut();
        if let Some(end) = ends.iter().position(|&node| moved[node as usize] == UNLISTED) {
            let fault = Fault::Unlisted { id: self.ids.name(ends[end]) };
            return Err(crate::Error { place: self.lines.line(end / 2).map(Place::Line), ..fault.into() });
        }
        ends.par_iter_mut().for_each(|node| *node = moved[*node as usize]);
        self.ids = listed;
        Ok(())
    }

    pub fn listed_ids(&self, listed: &Strings) -> Result<Ids, Fault> {
        let names =
            |ids: Vec<&[u8]>, floats: bool| Names::listed(&ids, if floats { any_whole } else { integer });
        let Scheme::Sides { sides, .. } = &self.ids.scheme else {
            return Ok(Ids::new(Scheme::Plain(names(listed.iter().collect(), self.ids.are_integers())?)));
        };
        if let Some(id) =
            listed.iter().find(|id| !Side::BOTH.iter().any(|side| id.starts_with(side.prefix())))
        {
            return Err(self.ids.unknown(id));
        }
        let [left, right] = Side::BOTH.map(|side| {
            names(
                listed.iter().filter_map(|id| id.strip_prefix(side.prefix())).collect(),
                sides[side as usize].are_integers(),
            )
        });
        Ok(Ids::new(Scheme::Sides { sides: [left?, right?], bare: None }))
    }
}
