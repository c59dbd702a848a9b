//! A view of some of a sketch's coordinates.

use ctd_core::{BLOCK, Node, prefetch};

/// Some consecutive columns of a sketch.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    /// Row after row, each `stride` long and with `width` values that count.
    pub values: &'a [f32],
    pub stride: usize,
    pub width: usize,
    /// Each node's row, unless that is its own number.
    pub slots: Option<&'a [u32]>,
    /// The number of the first column, which starts a block.
    pub first: usize,
    /// A bound on the relative bias that rough solves have left in their squares.
    pub bias: f64,
}

impl<'a> Columns<'a> {
    #[inline]
    pub fn row(&self, node: Node) -> &'a [f32] {
        let slot = self.slots.map_or(node, |slots| slots[node as usize]);
        &self.values[slot as usize * self.stride..][..self.width]
    }

    /// Starts fetching the row of `next`, and the slot of a `later` node.
    #[inline]
    pub fn prefetch(&self, next: Node, later: Node) {
        prefetch(self.slots.unwrap_or_default(), later as usize);
        let row = self.row(next);
        (0..row.len()).step_by(BLOCK).chain([row.len() - 1]).for_each(|column| prefetch(row, column));
    }

    /// Each block by itself.
    pub fn blocks(self) -> impl Iterator<Item = Self> {
        (0..self.width).step_by(BLOCK).map(move |skipped| Self {
            values: self.values.get(skipped..).unwrap_or_default(),
            width: BLOCK.min(self.width - skipped),
            first: self.first + skipped,
            ..self
        })
    }
}
