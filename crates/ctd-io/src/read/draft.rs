//! Rows of edges with their ids, and the last steps that all formats share.

use std::path::Path;

use ctd_core::{EdgeRows, Node};
use rayon::prelude::*;

use super::Loaded;
use crate::error::in_file;
use crate::ids::{Names, Scheme, Strings, distinct};
use crate::text::numbers::{integer, whole_float};
use crate::{Account, Fault, Ids, Place, ReadOptions, Result, Side, lists};

/// What a format's reader makes of its file. The weights are conductances already.
pub(super) struct Draft {
    pub rows: EdgeRows,
    pub ids: Ids,
    pub account: Account,
    pub lines: LineMap,
    /// Whether the format lists each edge from both ends, so that merged rows are no news.
    pub mirrored: bool,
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

#[inline(always)]
pub(super) fn non_negative(value: f64, what: &'static str) -> Result<f64, Fault> {
    if (0.0..f64::INFINITY).contains(&value) { Ok(value) } else { Err(Fault::BadValue { what, value }) }
}

impl Draft {
    pub fn new(rows: EdgeRows, ids: Ids) -> Self {
        Self { rows, ids, account: Account::default(), lines: LineMap::default(), mirrored: false }
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<Loaded> {
        if let Some(path) = &options.nodes {
            self.fix_nodes(path)?;
        }
        let Self { mut rows, mut ids, mut account, mirrored, .. } = self;
        if ids.is_empty() {
            return Err(Fault::Empty { what: "edges" }.into());
        }
        options.monitor.check()?;
        rows.nodes = Some(ids.len());
        rows.duplicates = options.duplicates.or(rows.duplicates);
        account.duplicates = rows.duplicates.map(|rule| rule.word());
        account.rows = rows.ends.len();
        let (mut graph, merged) = rows.build().map_err(|error| match error {
            ctd_core::Error::UnequalDirections { from, to, forward, backward } => {
                let [forward, backward] =
                    [forward, backward].map(|weight| if account.inverted { weight.recip() } else { weight });
                Fault::UnequalDirections { from: ids.name(from), to: ids.name(to), forward, backward }
            }
            other => other.into(),
        })?;
        let mirror_images = if mirrored { graph.edge_count() } else { 0 };
        if options.largest_component && graph.components().count() > 1 {
            let (largest, kept) = graph.largest_component();
            account.dropped_nodes = ids.len() - kept.len();
            (graph, ids) = (largest, ids.select(&kept));
        }
        (account.merged_rows, account.zero_rows) =
            (merged.repeats.saturating_sub(mirror_images), merged.zeros);
        (account.nodes, account.edges) = (graph.node_count(), graph.edge_count());
        account.loops = graph.edges().par_iter().filter(|[u, v]| u == v).count();
        account.components = graph.components().count();
        account.bipartite = ids.side(Side::Left).is_some();
        Ok(Loaded { graph, ids, account })
    }

    /// Makes the ids listed in `path` the nodes, in its order.
    fn fix_nodes(&mut self, path: &Path) -> Result<()> {
        self.relist(in_file(path, || Ok(self.listed_ids(&lists::read_names(path, &self.ids)?)?))?)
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
        let names = |ids: Vec<&[u8]>, floats: bool| {
            let value = |id: &&[u8]| integer(id).or_else(|| whole_float(id).filter(|_| floats));
            match ids.iter().map(value).collect() {
                Some(values) => Names::integers(values),
                None => Ok(Names::Text { table: distinct(ids)?, integers: false }),
            }
        };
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
