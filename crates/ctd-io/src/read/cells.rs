//! What rasters and images share: the edges between cells, and the sites that name cells.

use std::path::Path;

use ctd_core::{Monitor, Node, Pair};

use crate::error::{excerpt, in_file};
use crate::ids::{Names, Scheme, Sites, distinct};
use crate::table::{Expected, TextTable};
use crate::text::Rows;
use crate::text::numbers::{Decimals, integer, whole_float};
use crate::{Fault, Grid, Ids, Neighbours, Result, source};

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

    /// `locate` gives the cell at a site's x and y.
    pub fn into_ids(
        self,
        sites: Option<&Path>,
        locate: impl Fn(f64, f64) -> Option<i64> + Sync,
    ) -> Result<Ids> {
        let sites = sites.map(|path| in_file(path, || self.read_sites(path, locate))).transpose()?;
        Ok(Ids(Scheme::Cells {
            grid: self.grid,
            cells: Names::ascending(self.cells),
            sites: sites.unwrap_or_default(),
        }))
    }

    fn read_sites(&self, path: &Path, locate: impl Fn(f64, f64) -> Option<i64> + Sync) -> Result<Sites> {
        let table =
            TextTable::open(source::open(path)?, Expected { id_columns: 1, header: None, ids: None })?;
        let columns = &table.columns;
        let named = |words: &[&str]| {
            columns.all().find(|&column| words.contains(&columns.name(column).to_lowercase().as_str()))
        };
        let id = columns.id_column();
        let x = named(&["x", "lon", "long", "longitude", "easting"]).unwrap_or(id + 1);
        let y = named(&["y", "lat", "latitude", "northing"]).unwrap_or(id + 2);

        let parse = |rows: &mut Rows<'_>| {
            let (mut sites, mut decimals) = (Vec::new(), Decimals::default());
            while rows.next_row()? {
                rows.at_most(columns.len().max(3))?;
                let name = str::from_utf8(rows.required(id, "id")?).map_err(|_| Fault::Encoding)?;
                let stray = |position| Fault::StraySite { id: excerpt(name.as_bytes()), position };
                let cell = locate(decimals.finite(rows, x, "x")?, decimals.finite(rows, y, "y")?);
                match self.nodes[cell
                    .ok_or_else(|| stray("outside the grid; give x, then y, in the grid's units"))?
                    as usize]
                {
                    NO_NODE => return Err(stray("on a cell with no data; move it, or leave it out")),
                    node => sites.push((name.to_string(), node, rows.line)),
                }
            }
            Ok(sites)
        };
        let (mut names, mut nodes, mut seen) = (Vec::new(), Vec::new(), std::collections::HashSet::new());
        table.file.parse_all(table.dialect, &Monitor::default(), parse, |sites, above| {
            for (name, node, line) in sites {
                if !seen.insert(name.clone()) {
                    return Err(Fault::RepeatedId { id: excerpt(name.as_bytes()) }.on_line(above + line));
                }
                names.push(name);
                nodes.push(node);
            }
            Ok(())
        })?;
        let numbers =
            names.iter().map(|name| integer(name.as_bytes()).or_else(|| whole_float(name.as_bytes())));
        let names = match numbers.collect() {
            Some(numbers) => Names::integers(numbers)?,
            None => Names::Text { table: distinct(names)?, integers: false },
        };
        Ok(Sites { names, nodes: nodes.into() })
    }
}
