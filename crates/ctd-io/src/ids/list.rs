//! A list of ids that remembers how each was typed.

use ctd_core::Node;

use super::{Code, Ids, Strings};
use crate::Result;
use crate::text::numbers::integer;

/// Ids as they were typed, each with its node: two sites may share a node, and an unknown id has none.
#[derive(Clone, Debug)]
pub struct IdList {
    ids: Ids,
    /// Codes past those of `ids` stand for `strangers`.
    codes: Vec<Code>,
    strangers: Strings,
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

    /// The node in `row`, unless its id is unknown.
    #[inline]
    pub fn node(&self, row: usize) -> Option<Node> {
        self.ids.node_of(*self.codes.get(row)?)
    }

    /// The nodes of the rows whose ids are known.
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
        self.get(row).map_or_else(integer, |code| self.ids.integer(code))
    }
}
