//! What every plot has: a title, ranges, perhaps axes, and a file.

use std::ops::Range;
use std::path::Path;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::point::Point;
use crate::error::in_file;
use crate::{AtomicFile, Fault, Result, palette, source};

pub(super) const FONT: &str = "sans-serif";

/// In pixels: the whole picture, the title above the chart, and the margins around that.
const SIZE: (u32, u32) = (820, 600);
const TITLE_HEIGHT: u32 = 58;
const MARGIN: u32 = 20;
const LEGEND_WIDTH: u32 = 130;
const AXIS_ROOM: [u32; 2] = [85, 50];

/// Given coordinates whose extents differ by more than this are taken to be in different units.
const MOST_WIDENING: f64 = 20.0;

pub(super) type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy, Default)]
pub(super) struct Frame<'a> {
    pub title: &'a str,
    /// A line under the title.
    pub remark: Option<&'a str>,
    /// The names of the axes, unless the coordinates mean nothing.
    pub axes: Option<[&'a str; 2]>,
    /// Whether only whole numbers are marked along the bottom.
    pub whole_x: bool,
    /// Whether a unit is as long on both axes, as far as the points' shape allows.
    pub is_to_scale: bool,
    pub has_legend: bool,
}

impl Frame<'_> {
    /// Writes a chart that holds the finite `points`, with its `content`.
    pub fn draw(
        self,
        path: &Path,
        points: &[Point],
        content: impl FnOnce(&mut Chart<'_, '_>) -> Drawn,
    ) -> Result<()> {
        check_path(path)?;
        let right = if self.has_legend { LEGEND_WIDTH } else { 30 };
        let [left, bottom] = if self.axes.is_some() { AXIS_ROOM } else { [0; 2] };
        let mut ranges = [extent(points, 0), extent(points, 1)];
        if self.is_to_scale {
            let pixels = [SIZE.0 - MARGIN - left - right, SIZE.1 - TITLE_HEIGHT - MARGIN - bottom];
            even_out(&mut ranges, pixels, if self.axes.is_some() { MOST_WIDENING } else { f64::INFINITY });
        }
        let mut svg = String::new();
        let render = || -> Drawn {
            let root = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
            root.fill(&WHITE)?;
            root.draw(&Text::new(as_text(self.title), (MARGIN as i32, 12), (FONT, 22)))?;
            if let Some(remark) = self.remark {
                root.draw(&Text::new(remark, (MARGIN as i32, 36), (FONT, 15)))?;
            }
            let mut chart = ChartBuilder::on(&root)
                .margin(MARGIN)
                .margin_top(TITLE_HEIGHT)
                .margin_right(right)
                .x_label_area_size(bottom)
                .y_label_area_size(left)
                .build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
            if let Some(axes) = self.axes {
                self.draw_axes(&mut chart, axes, &ranges)?;
            }
            content(&mut chart)?;
            root.present()
        };
        in_file(path, || Ok({ render }().map_err(std::io::Error::other)?))?;
        AtomicFile::save(path, svg.replace(" stroke=\"none\" stroke-width=\"1\"", "").as_bytes())
    }

    fn draw_axes(self, chart: &mut Chart<'_, '_>, axes: [&str; 2], ranges: &[Range<f64>; 2]) -> Drawn {
        let is_marked = |x: f64| !self.whole_x || (x - x.round()).abs() <= 1e-9;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(8)
            .x_desc(axes[0])
            .y_desc(axes[1])
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17))
            .x_label_formatter(&|&x| if is_marked(x) { tick(x, &ranges[0]) } else { String::new() })
            .y_label_formatter(&|&y| tick(y, &ranges[1]))
            .draw()
    }
}

/// A user's text without the characters that XML forbids. The backend escapes the rest.
pub(super) fn as_text(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Widens one range so that a unit takes as many of the `pixels` on both axes.
fn even_out(ranges: &mut [Range<f64>; 2], pixels: [u32; 2], most_widening: f64) {
    let units = [0, 1].map(|axis| (ranges[axis].end - ranges[axis].start) / f64::from(pixels[axis]));
    let narrow = usize::from(units[1] < units[0]);
    let widening = units[1 - narrow] / units[narrow];
    if widening <= most_widening {
        let Range { start, end } = ranges[narrow];
        let more = (widening - 1.0) * (end - start) / 2.0;
        ranges[narrow] = start - more..end + more;
    }
}

/// The range of one coordinate, with a margin, and never so narrow or so wide that it cannot be divided.
fn extent(points: &[Point], axis: usize) -> Range<f64> {
    let values = || {
        points
            .iter()
            .map(|point| point[axis])
            .filter(|value| value.is_finite())
            .map(|value| value.clamp(-1e300, 1e300))
    };
    let (low, high) = (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(0.0));
    let size = low.abs().max(high.abs());
    let margin =
        if size < 1e-300 { 1.0 } else { 0.04 * if high - low > 1e-9 * size { high - low } else { size } };
    low - margin..high + margin
}

/// A short label, in one notation for the whole axis, without the rounding error of the tick's position.
fn tick(value: f64, axis: &Range<f64>) -> String {
    let size = axis.start.abs().max(axis.end.abs());
    match format!("{value:.11e}").parse::<f64>().unwrap_or(value) {
        rounded if rounded.abs() < 1e-9 * size => "0".into(),
        rounded if (1e-3..1e6).contains(&size) => rounded.to_string(),
        rounded => format!("{rounded:e}"),
    }
}

pub(super) fn colour(cluster: u32) -> RGBColor {
    let [red, green, blue] = palette::colour(cluster as usize);
    RGBColor(red, green, blue)
}

/// Fails unless `path` ends in `.svg`. Call it before long work.
pub fn check_path(path: &Path) -> Result<()> {
    in_file(path, || match source::extensions(path) {
        (extension, None) if extension == "svg" => Ok(()),
        _ => Err(Fault::Usage("a plot is drawn as SVG; end its name with .svg".into()).into()),
    })
}
