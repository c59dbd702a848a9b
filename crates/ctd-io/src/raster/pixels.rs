//! The pixels of an image, from a file or an array.

use crate::{Fault, Message};

/// Twice the largest photographs from phones. A small file can claim far more.
const MAX_PIXELS: usize = 100_000_000;

/// The channels of each pixel, row after row from the top.
pub(crate) enum Samples {
    Bytes(Vec<u8>),
    /// From 0 to 255 if their type has a value for white, and else as they were.
    Numbers(Vec<f64>),
}

pub(crate) struct Image {
    pub rows: usize,
    pub columns: usize,
    /// Grey or RGB, and then alpha if the count is even.
    pub channels: usize,
    pub samples: Samples,
    pub note: Option<Message>,
}

pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), Fault> {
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
    pub fn is_visible(&self, pixel: usize) -> bool {
        self.opacity(pixel) > 0.0 && (0..self.channels).all(|channel| !self.sample(pixel, channel).is_nan())
    }

    /// A pixel's red, green and blue, unless it is less than half as opaque as `most`.
    pub fn colour(&self, pixel: usize, most: f64) -> Option<[u8; 3]> {
        let channels = if self.channels < 3 { [0; 3] } else { [0, 1, 2] };
        let is_shown = self.is_visible(pixel) && 2.0 * self.opacity(pixel) >= most;
        is_shown.then(|| channels.map(|channel| self.sample(pixel, channel).round() as u8))
    }

    /// The levels as they were stored, if it is a grey file of 16 bits.
    pub fn deep_levels(&self) -> Option<Vec<f64>> {
        let Samples::Numbers(numbers) = &self.samples else { return None };
        (self.channels == 1).then(|| numbers.iter().map(|level| (level * 257.0).round()).collect())
    }

    pub fn opacity(&self, pixel: usize) -> f64 {
        if self.channels % 2 == 1 { 255.0 } else { self.sample(pixel, self.channels - 1) }
    }

    pub fn squared_difference(&self, [a, b]: [usize; 2]) -> f64 {
        let colours = if self.channels < 3 { 1 } else { 3 };
        (0..colours).map(|channel| (self.sample(a, channel) - self.sample(b, channel)).powi(2)).sum()
    }
}
