//! What the formats share whose header counts the nodes, and whose rows number them from 1.

use ctd_core::graph::{MAX_EDGES, MAX_NODES};
use ctd_core::{EdgeRows, Node, Pair};

use super::draft::Draft;
use crate::error::excerpt;
use crate::text::numbers::whole;
use crate::{Fault, Ids};

/// A header may claim this many nodes,
const FREE_NODES: usize = 20_000_000;
/// and this many more for each row, so that a short file cannot ask for all memory.
const NODES_PER_ROW: usize = 100;

/// Rows of numbered nodes.
#[derive(Default)]
pub(super) struct Entries {
    pub ends: Vec<Pair>,
    /// Empty if there are none.
    pub values: Vec<f64>,
}

impl Entries {
    pub fn append(&mut self, later: Self) -> Result<(), Fault> {
        self.ends.extend(later.ends);
        self.values.extend(later.values);
        Fault::limit("edges", self.ends.len() as u64, MAX_EDGES).map(drop)
    }

    /// Adds the entries of a dense row that are not zero.
    pub fn push_row(&mut self, row: Node, values: &[f64]) {
        for (&value, column) in values.iter().zip(0..).filter(|(value, _)| **value != 0.0) {
            self.ends.push([row, column]);
            self.values.push(value);
        }
    }

    /// `weights` says what the values are, and is none if they are to be ignored.
    pub fn into_draft(self, ids: Ids, weights: Option<&str>, inverted: bool) -> Result<Draft, Fault> {
        check_claim(ids.len() as u64, self.ends.len())?;
        let rows = EdgeRows { ends: self.ends, weights: weights.map(|_| self.values), ..EdgeRows::default() };
        let mut draft = Draft::new(rows, ids);
        draft.account.weights = weights.map(Into::into);
        draft.account.inverted = inverted && weights.is_some();
        Ok(draft)
    }
}

/// Fails if a file of `rows` rows may not claim so many nodes.
pub(super) fn check_claim(nodes: u64, rows: usize) -> Result<usize, Fault> {
    Fault::limit("nodes", nodes, MAX_NODES)?;
    Fault::limit("nodes for so few edges", nodes, FREE_NODES + NODES_PER_ROW * rows.min(MAX_NODES))
}

/// The node that `field` numbers from 1.
#[inline(always)]
pub(super) fn node(field: &[u8], nodes: usize) -> Result<Node, Fault> {
    match whole(field) {
        Some(number) if number.wrapping_sub(1) < nodes as u64 => Ok(number as Node - 1),
        _ => Err(Fault::OutOfRange { text: excerpt(field), nodes }),
    }
}

/// The whole numbers on a header's line, if it has nothing else.
pub(super) fn counts<'a>(words: impl Iterator<Item = &'a str>) -> Option<Vec<u64>> {
    words.map(|word| word.parse().ok()).collect()
}

pub(super) fn check_count(what: &'static str, claimed: u64, found: usize) -> Result<(), Fault> {
    if claimed == found as u64 {
        Ok(())
    } else {
        Err(Fault::Miscounted { what, claimed, found: found as u64 })
    }
}
