//! Rows of edges with their ids, and the last steps that all formats share.

use std::path::Path;

use ctd_core::{EdgeRows, Node};
use rayon::prelude::*;

use super::Loaded;
use super::direction::{self, Claims};
use crate::error::{in_file, quoted};
use crate::ids::{Names, Scheme, Strings};
use crate::text::numbers::{any_whole, integer};
use crate::{Account, Fault, Ids, Place, ReadOptions, Result, Side, lists, message};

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

/// Checks a value from a file, and inverts it if it is a resistance.
#[inline(always)]
pub(super) fn conductance(value: f64, invert: bool) -> Result<f64, Fault> {
    match non_negative(value, if invert { "resistance" } else { "weight" })? {
        weight if !invert => Ok(weight),
        resistance if resistance.recip().is_finite() => Ok(resistance.recip()),
        _ => Err(Fault::ZeroResistance),
    }
}

/// The same for an edge. A loop of no length, as on the diagonal of a table of distances, is no edge.
#[inline(always)]
pub(super) fn edge_conductance(
    value: f64,
    invert: bool,
    is_loop: impl FnOnce() -> bool,
) -> Result<f64, Fault> {
    conductance(value, invert).or_else(|fault| if value == 0.0 && is_loop() { Ok(0.0) } else { Err(fault) })
}

#[inline(always)]
pub(super) fn non_negative(value: f64, what: &'static str) -> Result<f64, Fault> {
    if (0.0..f64::INFINITY).contains(&value) { Ok(value) } else { Err(Fault::BadValue { what, value }) }
}

impl Draft {
    pub fn new(rows: EdgeRows, ids: Ids) -> Self {
        Self { rows, ids, account: Account::default(), lines: LineMap::default(), claims: Claims::default() }
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<Loaded> {
        if let Some(path) = &options.nodes {
            self.fix_nodes(path)?;
        }
        let Self { mut rows, mut ids, mut account, claims, .. } = self;
        if ids.is_empty() {
            return Err(Fault::Empty { what: "edges" }.into());
        }
        options.monitor.check()?;
        rows.nodes = Some(ids.len());
        let (graph, near_equals) = rayon::join(
            || direction::settle(rows, claims, &ids, options, &mut account),
            || ids.near_equals(),
        );
        let mut graph = graph?;
        account.notes.extend(near_equals.map(|[one, other]| {
            let [one, other] = [one, other].map(|id| quoted(&id));
            message!(
                "{} and {} are two nodes, though they differ only in letter case or Unicode form",
                one,
                other
            )
        }));
        if options.largest_component && graph.components().count() > 1 {
            let (largest, kept) = graph.largest_component();
            account.dropped_nodes = ids.len() - kept.len();
            (graph, ids) = (largest, ids.select(&kept));
        }
        (account.nodes, account.edges) = (graph.node_count(), graph.edge_count());
        account.loops = graph.edges().par_iter().filter(|[u, v]| u == v).count();
        account.components = graph.components().count();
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
        let Scheme::Sides { sides, .. } = &self.ids.0 else {
            return Ok(Ids(Scheme::Plain(names(listed.iter().collect(), self.ids.are_integers())?)));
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
        Ok(Ids(Scheme::Sides { sides: [left?, right?], bare: None }))
    }
}
