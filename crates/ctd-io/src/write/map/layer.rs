//! One column of a table, gathered for a map.

use crate::{Grid, Ids};

/// What most GIS programs expect.
const USUAL_NODATA: f64 = -9999.0;

#[derive(Clone, PartialEq)]
pub(super) enum Content {
    Measure,
    /// Whole numbers, such as clusters.
    Labels,
    /// The numbers of these sets.
    Sets(Vec<(String, f64)>),
}

pub(super) struct Layer {
    pub name: String,
    /// Its place in the table.
    pub column: usize,
    pub content: Content,
    /// A value for each node, or NaN.
    pub values: Vec<f64>,
}

impl Layer {
    pub fn new(name: &str, column: usize, content: Content, nodes: usize) -> Self {
        Self { name: name.into(), column, content, values: vec![f64::NAN; nodes] }
    }

    pub fn finite_values(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| value.is_finite())
    }

    /// The cells along the rows, with `nodata` where there is no finite value. A merged node is on all its cells.
    pub fn cells(&self, grid: &Grid, ids: &Ids, nodata: f64) -> Vec<f64> {
        let mut cells = vec![nodata; grid.cell_count()];
        for (cell, node) in ids.cells().filter(|&(_, node)| self.values[node as usize].is_finite()) {
            cells[cell] = self.values[node as usize];
        }
        cells
    }
}

/// A number that is well below every value.
pub(super) fn nodata(layers: &[Layer]) -> f64 {
    let lowest = layers.iter().flat_map(Layer::finite_values).fold(0.0, f64::min);
    if lowest > USUAL_NODATA + 1.0 { USUAL_NODATA } else { (2.0 * lowest).floor().max(f64::MIN) }
}
