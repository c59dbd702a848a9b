//! PNG images as grids of pixels, joined by the likeness of their colours.

use std::io::{Cursor, Read};

use ctd_core::EdgeRows;
use ctd_core::points::Gaussian;

use super::cells::Cells;
use super::draft::Draft;
use crate::source::Stream;
use crate::{Fault, Grid, Neighbours, ReadOptions, Result};

/// Twice the largest photographs from phones. A small file can claim far more.
const MAX_PIXELS: usize = 100_000_000;

struct Image {
    grid: Grid,
    bytes: Vec<u8>,
    /// Grey or RGB, and then alpha if the count is even.
    channels: usize,
    sixteen_bits: bool,
}

impl Image {
    fn decode(file: &[u8]) -> Result<Self, Fault> {
        let malformed = |error| Fault::malformed("PNG", error);
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(malformed)?;
        let (columns, rows) = reader.info().size();
        Fault::limit("pixels", u64::from(rows) * u64::from(columns), MAX_PIXELS)?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut bytes).map_err(malformed)?;
        let grid = Grid { rows: frame.height, columns: frame.width, left: 0.0, bottom: 0.0, cell_size: 1.0 };
        Ok(Self {
            grid,
            bytes,
            channels: frame.color_type.samples(),
            sixteen_bits: frame.bit_depth == png::BitDepth::Sixteen,
        })
    }

    /// From 0 to 255, whatever the depth.
    fn sample(&self, pixel: usize, channel: usize) -> f64 {
        let at = pixel * self.channels + channel;
        if self.sixteen_bits {
            f64::from(u16::from_be_bytes([self.bytes[2 * at], self.bytes[2 * at + 1]])) / 257.0
        } else {
            self.bytes[at].into()
        }
    }

    fn is_visible(&self, pixel: usize) -> bool {
        self.channels % 2 == 1 || self.sample(pixel, self.channels - 1) > 0.0
    }

    fn squared_difference(&self, [a, b]: [usize; 2]) -> f64 {
        let colours = if self.channels < 3 { 1 } else { 3 };
        (0..colours).map(|channel| (self.sample(a, channel) - self.sample(b, channel)).powi(2)).sum()
    }
}

pub(super) fn read(mut stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut file = Vec::new();
    stream.read_to_end(&mut file)?;
    let image = Image::decode(&file)?;
    let cells = Cells::new(image.grid, |pixel| image.is_visible(pixel));
    let (ends, mut squares) =
        cells.edges(options.neighbours.unwrap_or(Neighbours::Four), |pair, _| image.squared_difference(pair));
    // An image's y counts down from the top.
    let locate = |x, y: f64| image.grid.cell_at(x, f64::from(image.grid.rows) - y.floor() - 0.5);
    let ids = cells.into_ids(options.sites.as_deref(), locate)?;
    let mut draft = Draft::new(EdgeRows { ends, ..EdgeRows::default() }, ids);
    if !options.ignores_weights() {
        let gaussian = options.sigma.map_or_else(|| Ok(Gaussian::for_pixels(&squares)), Gaussian::new)?;
        gaussian.weigh(&mut squares);
        let floor = if gaussian.floor() > 0.0 {
            format!(", at least {:.1e}", gaussian.floor())
        } else {
            String::new()
        };
        (draft.account.sigma, draft.account.weights) =
            (Some(gaussian.sigma()), Some(format!("the pixels' colours{floor}")));
        draft.rows.weights = Some(squares);
    }
    Ok(draft)
}
