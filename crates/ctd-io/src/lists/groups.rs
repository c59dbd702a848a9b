//! Names with their members, as they are gathered from a table, a raster or a picture.

use std::path::Path;

use ctd_core::Node;

use super::file::about;
use crate::counted;
use crate::error::{excerpt, listed, quoted};
use crate::ids::{Interner, Membership, Names, NodeSets};
use crate::raster::Band;
use crate::text::numbers::{any_whole, as_integer, integer};
use crate::{Fault, Ids, Message, Result, Unknown, message};

/// The names in order of first appearance. Some may have no member.
#[derive(Default)]
pub(super) struct Groups {
    names: Interner,
    members: Vec<Membership>,
    pub notes: Vec<Message>,
}

/// A row of a table.
pub(super) struct GroupRow {
    pub name: Vec<u8>,
    /// None if it is to be passed over.
    pub node: Option<Node>,
    pub line: Option<u64>,
}

impl GroupRow {
    /// The row, once it is known how many lines stand above its part of the table.
    pub fn below(self, lines: u64) -> Self {
        Self { line: self.line.map(|line| lines + line), ..self }
    }
}

/// What a raster's cell stands for: an id, or NaN for none.
pub(super) fn cell_id(value: f64) -> Result<f64, Fault> {
    match as_integer(value) {
        _ if value <= 0.0 => Ok(f64::NAN),
        Some(_) => Ok(value),
        None => Err(Fault::malformed("as a raster of ids", format!("{value} is not a whole number"))),
    }
}

impl Groups {
    /// The number of the group called `name`.
    pub fn named(&mut self, name: &[u8]) -> u32 {
        self.names.intern(name)
    }

    pub fn add(&mut self, set: u32, node: Node, line: Option<u64>) {
        self.members.push(Membership { set, node, line });
    }

    /// Takes the rows of a table. If all names are whole numbers, `7.0` is 7.
    pub fn of_rows(rows: &[GroupRow], notes: Vec<Message>) -> Self {
        let mut groups = Self { notes, ..Self::default() };
        let are_whole = rows.iter().all(|row| any_whole(&row.name).is_some());
        for GroupRow { name, node, line } in rows {
            let set = match any_whole(name).filter(|_| are_whole) {
                Some(number) => groups.named(itoa::Buffer::new().format(number).as_bytes()),
                None => groups.named(name),
            };
            node.iter().for_each(|&node| groups.add(set, node, *line));
        }
        if let passed @ 1.. = rows.len() - groups.members.len() {
            groups
                .notes
                .push(message!("{} passed over that the graph has no node for", counted(passed, "row")));
        }
        groups
    }

    /// Takes a raster of [ids](cell_id), which go in ascending order.
    pub fn of_raster(band: Band, ids: &Ids) -> Self {
        let mut groups = Self { notes: band.notes, ..Self::default() };
        let mut cells: Vec<(i64, usize)> =
            band.values.iter().enumerate().filter_map(|(cell, &id)| Some((as_integer(id)?, cell))).collect();
        cells.sort_unstable();
        for same_id in cells.chunk_by(|a, b| a.0 == b.0) {
            let set = groups.named(same_id[0].0.to_string().as_bytes());
            same_id
                .iter()
                .filter_map(|&(_, cell)| ids.node_at(cell))
                .for_each(|node| groups.add(set, node, None));
        }
        groups
    }

    /// The groups that have members. `what` they are is named in the plural, and `empty` says what becomes of the others.
    pub fn finish(
        self,
        path: &Path,
        what: &'static str,
        empty: Unknown,
        notes: &mut Vec<Message>,
    ) -> Result<NodeSets> {
        let names: Vec<&[u8]> = self.names.strings.iter().collect();
        let mut is_empty = vec![true; names.len()];
        self.members.iter().for_each(|member| is_empty[member.set as usize] = false);
        let empties: Vec<String> = names
            .iter()
            .zip(is_empty)
            .filter(|(_, is_empty)| *is_empty)
            .map(|(name, _)| excerpt(name))
            .collect();
        if let (Some(id), Unknown::Error) = (empties.first(), empty) {
            let (what, position) = (what.trim_end_matches('s'), "wholly on cells with no data; move it");
            return Err(Fault::StraySite { what, id: id.clone(), position }.into());
        }
        if self.members.is_empty() {
            let what = if names.is_empty() { what } else { "nodes of the graph in it" };
            return Err(Fault::Empty { what }.into());
        }
        notes.extend(about(path, self.notes));
        if !empties.is_empty() {
            let shown = listed(empties.iter().map(|name| quoted(name)));
            notes.extend(about(
                path,
                [message!("{} with no node in the graph were left out: {}", what, shown)],
            ));
        }
        let names = Names::listed(&names, integer)?;
        if let Some([one, other]) = names.near_equals().map(|pair| pair.map(|name| quoted(&name))) {
            let note = message!(
                "{} and {} are two {}, though they differ only in letter case or Unicode form",
                one,
                other,
                what
            );
            notes.extend(about(path, [note]));
        }
        Ok(NodeSets::new(&names, self.members, Some(path.into())))
    }
}
