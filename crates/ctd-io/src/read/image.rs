//! An image as a grid of pixels, joined by the likeness of their colours. Files and arrays all come here.

use ctd_core::EdgeRows;
use ctd_core::points::Gaussian;

use super::cells::Cells;
use super::draft::Draft;
use crate::{Account, Fault, Grid, Message, Neighbours, ReadOptions, Result};

/// Twice the largest photographs from phones. A small file can claim far more.
const MAX_PIXELS: usize = 100_000_000;

/// The channels of each pixel, row after row from the top.
pub(super) enum Samples {
    Bytes(Vec<u8>),
    /// From 0 to 255 if their type has a value for white, and else as they were.
    Numbers(Vec<f64>),
}

pub(super) struct Image {
    pub rows: usize,
    pub columns: usize,
    /// Grey or RGB, and then alpha if the count is even.
    pub channels: usize,
    pub samples: Samples,
    pub note: Option<Message>,
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), Fault> {
    Fault::limit("pixels", (rows as u64).saturating_mul(columns as u64), MAX_PIXELS).map(drop)
}

impl Image {
    /// An array of rows and columns, and perhaps of channels. `white` is the top of its type's range.
    pub fn of_array(shape: &[usize], mut values: Vec<f64>, white: Option<f64>) -> Result<Self, Fault> {
        let (rows, columns, channels) = match *shape {
            [rows @ (1..), columns @ (1..)] => (rows, columns, 1),
            [rows @ (1..), columns @ (1..), channels @ 1..=4] => (rows, columns, channels),
            _ => {
                let cause = format!("its shape is {shape:?}, not rows by columns by at most four channels");
                return Err(Fault::malformed("as an image", cause));
            }
        };
        check_size(rows, columns)?;
        if let Some(&value) = values.iter().find(|value| value.is_infinite()) {
            return Err(Fault::NotFinite { what: "pixel", value });
        }
        if let Some(white) = white {
            values.iter_mut().for_each(|value| *value /= white / 255.0);
        }
        Ok(Self { rows, columns, channels, samples: Samples::Numbers(values), note: None })
    }

    fn sample(&self, pixel: usize, channel: usize) -> f64 {
        match &self.samples {
            Samples::Bytes(bytes) => bytes[pixel * self.channels + channel].into(),
            Samples::Numbers(numbers) => numbers[pixel * self.channels + channel],
        }
    }

    /// Whether a pixel is neither fully transparent nor NaN.
    fn is_visible(&self, pixel: usize) -> bool {
        (self.channels % 2 == 1 || self.sample(pixel, self.channels - 1) > 0.0)
            && (0..self.channels).all(|channel| !self.sample(pixel, channel).is_nan())
    }

    fn squared_difference(&self, [a, b]: [usize; 2]) -> f64 {
        let colours = if self.channels < 3 { 1 } else { 3 };
        (0..colours).map(|channel| (self.sample(a, channel) - self.sample(b, channel)).powi(2)).sum()
    }

    pub fn into_draft(self, options: &ReadOptions) -> Result<Draft> {
        let grid = Grid {
            rows: self.rows as u32,
            columns: self.columns as u32,
            left: 0.0,
            bottom: 0.0,
            cell_size: 1.0,
        };
        let cells = Cells::new(grid, |pixel| self.is_visible(pixel));
        let (ends, mut squares) = cells
            .edges(options.neighbours.unwrap_or(Neighbours::Four), |pair, _| self.squared_difference(pair));
        let mut account = Account { notes: Vec::from_iter(self.note), ..Account::default() };
        // An image's y counts down from the top.
        let locate = |x, y: f64| grid.cell_at(x, f64::from(grid.rows) - y.floor() - 0.5);
        let ids = cells.into_ids(options.sites.as_deref(), None, &mut account.notes, locate)?;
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
}
