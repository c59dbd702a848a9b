//! A picture that boxes and text are drawn on, and its PNG file.

use std::convert::Infallible;
use std::io;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_10X20;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{Dimensions, DrawTarget, Drawable, Pixel, Point, Size};
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};

/// Red, green, blue and opacity.
pub(super) type Colour = [u8; 4];

pub(super) const INK: Colour = [30, 30, 30, u8::MAX];
pub(super) const LETTER_WIDTH: usize = FONT_10X20.character_size.width as usize;
pub(super) const LETTER_HEIGHT: usize = FONT_10X20.character_size.height as usize;

pub(super) struct Canvas {
    pub width: usize,
    /// Row after row from the top.
    pub pixels: Vec<Colour>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, colour: Colour) -> Self {
        Self { width, pixels: vec![colour; width * height] }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Fills as much of a box as is on the canvas.
    pub fn fill(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        for row in self.pixels.chunks_mut(self.width).skip(top).take(height) {
            row.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = colour);
        }
    }

    pub fn write(&mut self, [left, top]: [usize; 2], text: &str) {
        let style = MonoTextStyle::new(&FONT_10X20, BinaryColor::On);
        let Ok(_) =
            Text::with_baseline(text, Point::new(left as i32, top as i32), style, Baseline::Top).draw(self);
    }

    /// Copies `other` here, with each of its pixels `zoom` times as wide and as high.
    pub fn paste(&mut self, [left, top]: [usize; 2], other: &Self, zoom: usize) {
        for (at, &colour) in other.pixels.iter().enumerate() {
            self.fill([left + at % other.width * zoom, top + at / other.width * zoom], [zoom; 2], colour);
        }
    }

    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

impl Dimensions for Canvas {
    fn bounding_box(&self) -> Rectangle {
        Rectangle::new(Point::zero(), Size::new(self.width as u32, self.height() as u32))
    }
}

impl DrawTarget for Canvas {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        pixels.into_iter().for_each(|Pixel(at, _)| self.fill([at.x as usize, at.y as usize], [1; 2], INK));
        Ok(())
    }
}
