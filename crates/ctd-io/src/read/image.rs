//! An image as a grid of pixels, joined by the likeness of their colours. Files and arrays all come here.

use ctd_core::EdgeRows;
use ctd_points::Gaussian;

use super::cells::Cells;
use super::draft::Draft;
use crate::raster::Image;
use crate::{Account, Grid, Neighbours, ReadOptions, Result};

pub(super) fn draft(image: Image, options: &ReadOptions) -> Result<Draft> {
    let grid = Grid::of_pixels(image.rows as u32, image.columns as u32);
    let cells = Cells::new(grid, |pixel| image.is_visible(pixel));
    let (ends, mut squares) =
        cells.edges(options.neighbours.unwrap_or(Neighbours::Four), |pair, _| image.squared_difference(pair));
    let mut account = Account { notes: Vec::from_iter(image.note), ..Account::default() };
    // An image's y counts down from the top.
    let locate = |x, y: f64| grid.cell_at(x, f64::from(grid.rows) - y.floor() - 0.5);
    let ids = cells.into_ids(None, options, &mut account.notes, &locate)?;
    let mut rows = EdgeRows { ends, ..EdgeRows::default() };
    if !options.ignores_weights() {
        let gaussian = Gaussian::for_pixels(&squares, options.sigma)?;
        gaussian.weigh(&mut squares);
        account.sigma = Some(gaussian.sigma());
        account.weights = Some(format!("the pixels' colours, at least {:.1e}", gaussian.floor()));
        rows.weights = Some(squares);
    }
    Ok(Draft { account, ..Draft::new(rows, ids) })
}
