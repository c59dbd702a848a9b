//! A list of ids that remembers how each was typed.

use std::collections::HashMap;

use ctd_core::Node;

use super::aliases::Alias;
use super::lookup::{Code, Ids};
use super::table::Strings;
use crate::error::excerpt;
use crate::text::numbers::integer;
use crate::{Error, Fault, Place, Result};

/// Ids as they were typed, each with its nodes: a set has several, two sites may share one, and an unknown id has none.
#[derive(Clone, Debug)]
pub struct IdList {
    ids: Ids,
    /// Codes past those of `ids` stand for `strangers`.
    codes: Vec<Code>,
    strangers: Strings,
}

impl Ids {
    /// The sets in their order or, if there are none, the sites.
    pub fn sets(&self) -> IdList {
        let aliases = &self.aliases;
        let first = if aliases.sets.len() > 0 { aliases.first_set() } else { aliases.first_site() };
        let codes = (self.len() as Code + first..self.code_count() as Code).collect();
        IdList { ids: self.admitting_sets(), codes, strangers: Strings::default() }
    }
}

impl IdList {
    pub(crate) fn empty(ids: &Ids) -> Self {
        Self::of_nodes(ids, [])
    }

    /// Looks up ids, such as those on a command line. An unknown one is an error.
    pub fn resolve(ids: &Ids, typed: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let code = |id: &[u8]| ids.code(id).ok_or_else(|| ids.unknown(id));
        let codes = typed.into_iter().map(|id| code(id.as_ref().as_bytes())).collect::<Result<_, _>>()?;
        Ok(Self { codes, ..Self::empty(ids) })
    }

    /// Looks up ids, and keeps the unknown ones as rows with no node.
    pub fn with_unknown(ids: &Ids, typed: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut list = Self::empty(ids);
        typed
            .into_iter()
            .for_each(|id| list.push(ids.code(id.as_ref().as_bytes()).ok_or(id.as_ref().as_bytes())));
        list
    }

    /// Nodes under their own ids; any that `ids` does not have are left out.
    pub fn of_nodes(ids: &Ids, nodes: impl IntoIterator<Item = Node>) -> Self {
        let codes = nodes.into_iter().filter(|&node| (node as usize) < ids.len()).collect();
        Self { ids: ids.clone(), codes, strangers: Strings::default() }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The node in `row`, unless its id is unknown or a set of several.
    #[inline]
    pub fn node(&self, row: usize) -> Option<Node> {
        self.ids.node_of(*self.codes.get(row)?)
    }

    /// The nodes in `row`, ascending: those of a set, or just one, or none for an unknown id.
    pub fn members(&self, row: usize) -> &[Node] {
        self.codes.get(row).map_or(&[], |code| self.ids.members_of(code))
    }

    /// Whether some row is a set of several nodes.
    pub fn has_sets(&self) -> bool {
        (0..self.len()).any(|row| self.members(row).len() > 1)
    }

    /// Fails if two rows share a node.
    pub fn check_disjoint(&self) -> Result<()> {
        let mut owners = HashMap::new();
        for row in 0..self.len() {
            for &node in self.members(row) {
                if let Some(earlier) = owners.insert(node, row) {
                    return Err(self.overlap(node, [earlier, row]));
                }
            }
        }
        Ok(())
    }

    /// Blames the later of the two lines that put `node` in these rows.
    fn overlap(&self, node: Node, rows: [usize; 2]) -> Error {
        let [one, other] = rows.map(|row| excerpt(self.name(row).as_bytes()));
        if one == other {
            return Fault::RepeatedId { id: one }.into();
        }
        let origin = |row: usize| match self.ids.alias(self.codes[row])? {
            Alias::Set { sets, set, .. } => Some((sets.line(set, node), sets.path.as_deref()?)),
            Alias::Member(..) => None,
        };
        let origin = origin(rows[0]).max(origin(rows[1]));
        Error {
            path: origin.map(|(_, path)| path.into()),
            place: origin.and_then(|(line, _)| line.map(Place::Line)),
            fault: Box::new(Fault::Overlap { id: excerpt(self.ids.name(node).as_bytes()), one, other }),
        }
    }

    /// The nodes of the rows that have [one](Self::node).
    pub fn nodes(&self) -> Vec<Node> {
        (0..self.len()).filter_map(|row| self.node(row)).collect()
    }

    /// Whether every row is a node under its own id, rather than a site or an unknown id.
    pub fn is_plain(&self) -> bool {
        self.codes.iter().all(|&code| (code as usize) < self.ids.len())
    }

    /// Some of the rows, in any order and with repeats.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn pick(&self, rows: impl IntoIterator<Item = u32>) -> Self {
        Self {
            ids: self.ids.clone(),
            codes: rows.into_iter().map(|row| self.codes[row as usize]).collect(),
            strangers: self.strangers.clone(),
        }
    }

    /// The id in `row`, as typed.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn name(&self, row: usize) -> String {
        let mut text = Vec::new();
        self.push_text(row, &mut text);
        String::from_utf8_lossy(&text).into()
    }

    /// The same, but a set goes without `set:`.
    pub fn bare_name(&self, row: usize) -> String {
        match self.ids.alias(self.codes[row]) {
            Some(Alias::Set { sets, set, .. }) => sets.name(set),
            _ => self.name(row),
        }
    }

    /// Adds a row: a known code, or the text of an unknown id.
    #[inline]
    pub(crate) fn push(&mut self, id: Result<Code, &[u8]>) {
        self.codes.push(id.unwrap_or_else(|text| {
            self.strangers.push(text);
            (self.ids.code_count() + self.strangers.len() - 1) as Code
        }));
    }

    pub(crate) fn append(&mut self, other: &Self) {
        if other.strangers.len() == 0 {
            return self.codes.extend_from_slice(&other.codes);
        }
        (0..other.len()).for_each(|row| self.push(other.get(row)));
    }

    #[inline]
    fn get(&self, row: usize) -> Result<Code, &[u8]> {
        let code = self.codes[row];
        (code as usize)
            .checked_sub(self.ids.code_count())
            .map_or(Ok(code), |index| Err(self.strangers.get(index)))
    }

    #[inline]
    pub(crate) fn push_text(&self, row: usize, out: &mut Vec<u8>) {
        match self.get(row) {
            Ok(code) => self.ids.push(code, out),
            Err(text) => out.extend_from_slice(text),
        }
    }

    pub(crate) fn integer(&self, row: usize) -> Option<i64> {
        self.get(row).map_or_else(integer, |code| self.ids.integer_of(code))
    }
}
