//! Where the cells of a raster or an image lie.

/// Two grids line up if their edges are within this share of a cell. Headers round a cell's size, and that adds up along a row.
const SLACK: f64 = 0.1;

/// Where a grid lies on the map. An image's unit is the pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// The number of rows, which count from the top.
    pub rows: u32,
    /// The number of columns.
    pub columns: u32,
    /// The x of the left edge.
    pub left: f64,
    /// The y of the first row's outer edge.
    pub top: f64,
    /// The y of the last row's outer edge. Formats state one of the two, which is kept to the bit.
    pub bottom: f64,
    /// The extent of a cell in x.
    pub cell_width: f64,
    /// The extent of a cell in y. It is negative if the rows run from south to north.
    pub cell_height: f64,
}

impl Grid {
    pub(crate) fn of_pixels(rows: u32, columns: u32) -> Self {
        Self { rows, columns, left: 0.0, top: rows.into(), bottom: 0.0, cell_width: 1.0, cell_height: 1.0 }
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.rows as usize * self.columns as usize
    }

    fn right(&self) -> f64 {
        self.left + f64::from(self.columns) * self.cell_width
    }

    /// The cell that holds a point, counted along the rows; the far edges belong to the last cells.
    pub(crate) fn cell_at(&self, x: f64, y: f64) -> Option<usize> {
        let step = |steps: f64, count: u32| {
            (0.0..=f64::from(count)).contains(&steps).then(|| (steps as u32).min(count - 1) as usize)
        };
        let row = self.rows as usize - 1 - step((y - self.bottom) / self.cell_height, self.rows)?;
        Some(row * self.columns as usize + step((x - self.left) / self.cell_width, self.columns)?)
    }

    pub(crate) fn centre(&self, cell: usize) -> [f64; 2] {
        let [row, column] = self.place(cell);
        let (across, up) = (column as f64 + 0.5, f64::from(self.rows) - row as f64 - 0.5);
        [self.left + across * self.cell_width, self.bottom + up * self.cell_height]
    }

    /// The row and the column.
    pub(crate) fn place(&self, cell: usize) -> [usize; 2] {
        [cell / self.columns as usize, cell % self.columns as usize]
    }

    pub(crate) fn cell_name(&self, cell: usize) -> String {
        let [row, column] = self.place(cell);
        format!("{row}:{column}")
    }

    /// The row that is so many from the northern edge.
    pub(crate) fn row_from_north(&self, count: usize) -> usize {
        if self.cell_height > 0.0 { count } else { self.rows as usize - 1 - count }
    }

    pub(crate) fn has_extent_of(&self, other: &Self) -> bool {
        let across = (self.left - other.left).abs().max((self.right() - other.right()).abs());
        let up = (self.top - other.top).abs().max((self.bottom - other.bottom).abs());
        across <= SLACK * self.cell_width && up <= SLACK * self.cell_height.abs()
    }

    pub(crate) fn extent(&self) -> String {
        format!("x from {} to {} and y from {} to {}", self.left, self.right(), self.bottom, self.top)
    }

    /// Whether it would fit on the globe, with cells too small and a corner too odd for a plain sheet.
    pub(crate) fn may_be_in_degrees(&self) -> bool {
        let is_on_globe =
            self.left >= -181.0 && self.right() <= 361.0 && self.top.abs().max(self.bottom.abs()) <= 91.0;
        is_on_globe && self.cell_width < 1.0 && (self.left, self.bottom) != (0.0, 0.0)
    }
}
