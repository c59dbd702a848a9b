//! What rasters and images share: the edges between cells, and the sites that name cells.

use std::path::Path;

use ctd_core::{Node, Pair};

use crate::ids::{Names, Scheme};
use crate::lists::read_sites;
use crate::{Grid, Ids, Message, Neighbours, Result};

const NO_NODE: Node = Node::MAX;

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

    /// Each pair of neighbours, and its `value` from the two cells and whether they meet only at a corner.
    pub fn edges(
        &self,
        neighbours: Neighbours,
        value: impl Fn([usize; 2], bool) -> f64,
    ) -> (Vec<Pair>, Vec<f64>) {
        const FORWARD: [(usize, isize); 4] = [(0, 1), (1, 0), (1, -1), (1, 1)];
        let steps = &FORWARD[..if neighbours == Neighbours::Four { 2 } else { 4 }];
        let (rows, columns, most) =
            (self.grid.rows as usize, self.grid.columns as usize, steps.len() * self.cells.len());
        let (mut ends, mut values) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for (cell, node) in self.cells.iter().map(|&cell| cell as usize).zip(0..) {
            for &(down, across) in steps {
                let (row, column) = (cell / columns + down, (cell % columns).wrapping_add_signed(across));
                if row < rows && column < columns && self.nodes[row * columns + column] != NO_NODE {
                    ends.push([node, self.nodes[row * columns + column]]);
                    values.push(value([cell, row * columns + column], down != 0 && across != 0));
                }
            }
        }
        (ends, values)
    }

    /// `locate` gives the cell at a site's x and y. What there is to say of the sites goes in `notes`.
    pub fn into_ids(
        self,
        sites: Option<&Path>,
        projection: Option<Vec<u8>>,
        notes: &mut Vec<Message>,
        locate: impl Fn(f64, f64) -> Option<i64> + Sync,
    ) -> Result<Ids> {
        let node_at = |x, y| match locate(x, y).map(|cell| self.nodes[cell as usize]) {
            None => Err("outside the grid; give x, then y, in the grid's units"),
            Some(NO_NODE) => Err("on a cell with no data; move it, or leave it out"),
            Some(node) => Ok(node),
        };
        let sites = sites.map(|path| read_sites(path, node_at, notes)).transpose()?;
        Ok(Ids(Scheme::Cells {
            grid: self.grid,
            cells: Names::ascending(self.cells),
            sites: sites.unwrap_or_default(),
            projection: projection.map(Into::into),
        }))
    }
}
