//! What rasters and images share: the edges between cells, and the sites that name cells.

use ctd_core::{Node, Pair};

use crate::ids::{Names, Scheme};
use crate::lists::{Locate, read_sites};
use crate::projection::Projection;
use crate::{Grid, Ids, Message, Neighbours, ReadOptions, Result};

const NO_NODE: Node = Node::MAX;

/// The way from a cell to a neighbour.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Across,
    Down,
    Diagonal,
}

/// A grid, some of whose cells are nodes.
pub(super) struct Cells {
    grid: Grid,
    /// Each cell's node.
    nodes: Vec<Node>,
    /// Each node's cell.
    cells: Vec<i64>,
}

impl Cells {
    pub fn new(grid: Grid, is_node: impl Fn(usize) -> bool) -> Self {
        let cells: Vec<i64> =
            (0..grid.cell_count()).filter(|&cell| is_node(cell)).map(|cell| cell as i64).collect();
        let mut nodes = vec![NO_NODE; grid.cell_count()];
        cells.iter().zip(0..).for_each(|(&cell, node)| nodes[cell as usize] = node);
        Self { grid, nodes, cells }
    }

    /// Each pair of neighbours, and its `value` from the two cells and the step between them.
    pub fn edges(
        &self,
        neighbours: Neighbours,
        value: impl Fn([usize; 2], Step) -> f64,
    ) -> (Vec<Pair>, Vec<f64>) {
        const FORWARD: [(usize, isize, Step); 4] =
            [(0, 1, Step::Across), (1, 0, Step::Down), (1, -1, Step::Diagonal), (1, 1, Step::Diagonal)];
        let steps = &FORWARD[..if neighbours == Neighbours::Four { 2 } else { 4 }];
        let (rows, columns, most) =
            (self.grid.rows as usize, self.grid.columns as usize, steps.len() * self.cells.len());
        let (mut ends, mut values) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for (cell, node) in self.cells.iter().map(|&cell| cell as usize).zip(0..) {
            for &(down, across, step) in steps {
                let (row, column) = (cell / columns + down, (cell % columns).wrapping_add_signed(across));
                if row < rows && column < columns && self.nodes[row * columns + column] != NO_NODE {
                    ends.push([node, self.nodes[row * columns + column]]);
                    values.push(value([cell, row * columns + column], step));
                }
            }
        }
        (ends, values)
    }

    /// What there is to say of the sites goes in `notes`.
    pub fn into_ids(
        self,
        projection: Option<Projection>,
        options: &ReadOptions,
        notes: &mut Vec<Message>,
        locate: Locate<'_>,
    ) -> Result<Ids> {
        let ids =
            Ids::new(Scheme::Cells { grid: self.grid, cells: Names::ascending(self.cells), projection });
        let Some(path) = &options.sites else { return Ok(ids) };
        Ok(ids.with_sites(read_sites(path, &ids, locate, options.unknown, notes)?))
    }
}
