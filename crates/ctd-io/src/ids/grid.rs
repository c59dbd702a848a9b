//! The cells of a raster or an image as ids, and the sites that name some of them.

use ctd_core::{Array, Node};

use super::Names;
use crate::text::numbers::push_integer;

/// Where a grid lies on the map. An image's unit is the pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The number of rows, which count from the top.
    pub rows: u32,
    /// The number of columns.
    pub columns: u32,
    /// The x of the left edge.
    pub left: f64,
    /// The y of the bottom edge.
    pub bottom: f64,
    /// The side of a cell.
    pub cell_size: f64,
}

impl Grid {
    pub(crate) fn cell_count(&self) -> usize {
        self.rows as usize * self.columns as usize
    }

    /// The cell that holds a point; the far edges belong to the last cells.
    pub(crate) fn cell_at(&self, x: f64, y: f64) -> Option<i64> {
        let step = |offset: f64, count: u32| {
            let steps = offset / self.cell_size;
            (0.0..=f64::from(count)).contains(&steps).then(|| i64::from((steps as u32).min(count - 1)))
        };
        let row = i64::from(self.rows) - 1 - step(y - self.bottom, self.rows)?;
        Some(row * i64::from(self.columns) + step(x - self.left, self.columns)?)
    }

    pub(super) fn centre(&self, cell: i64) -> [f64; 2] {
        let (row, column) = (cell / i64::from(self.columns), cell % i64::from(self.columns));
        let (across, up) = (column as f64 + 0.5, f64::from(self.rows) - row as f64 - 0.5);
        [self.left + across * self.cell_size, self.bottom + up * self.cell_size]
    }

    pub(super) fn parse_cell(&self, text: &[u8]) -> Option<i64> {
        let (row, column) = text.split_at(memchr::memchr(b':', text)?);
        let below = |text, count| crate::text::numbers::whole(text).filter(|&at| at < u64::from(count));
        Some((below(row, self.rows)? * u64::from(self.columns) + below(&column[1..], self.columns)?) as i64)
    }

    pub(super) fn push_cell(&self, cell: i64, out: &mut Vec<u8>) {
        push_integer(out, cell / i64::from(self.columns));
        out.push(b':');
        push_integer(out, cell % i64::from(self.columns));
    }
}

/// Second names for cells; several may share one.
#[derive(Clone, Debug)]
pub(crate) struct Sites {
    pub names: Names,
    pub nodes: Array<Node>,
}

impl Default for Sites {
    fn default() -> Self {
        Self { names: Names::ascending(Vec::new()), nodes: Vec::new().into() }
    }
}
