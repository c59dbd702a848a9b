//! Plots as SVG: eigenvalues, and a scatter of nodes.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use ctd_core::spectrum::Embedding;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::error::in_file;
use crate::{AtomicFile, Fault, Result, palette, source};

const SIZE: (u32, u32) = (820, 600);
const FONT: &str = "sans-serif";
/// A scatter has at most one dot in each square of a grid this many across, which bounds the file's size.
const SCATTER_CELLS: f64 = 130.0;
/// Clusters named in the legend.
const LEGEND_ROWS: usize = 12;
/// The room at the right for the legend, in pixels.
const LEGEND_WIDTH: u32 = 130;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Fails unless `path` ends in `.svg`. Call it before long work.
pub fn check_path(path: &Path) -> Result<()> {
    in_file(path, || match source::extensions(path) {
        (extension, None) if extension == "svg" => Ok(()),
        _ => Err(Fault::Usage("a plot is drawn as SVG; end its name with .svg".into()).into()),
    })
}

/// Draws eigenvalues against their index from 0.
pub fn eigenvalues(path: &Path, title: &str, values: &[f64]) -> Result<()> {
    let points: Vec<[f64; 2]> =
        values.iter().zip(0..).map(|(&value, index)| [f64::from(index), value]).collect();
    draw(
        path,
        Frame { title, axes: ["index", "eigenvalue"], whole_x: true, legend: false },
        &points,
        |chart| {
            let colour = colour(0);
            let finite = points.iter().filter(|[_, y]| y.is_finite()).map(|&[x, y]| (x, y));
            chart.draw_series([PathElement::new(finite.clone().collect::<Vec<_>>(), colour.mix(0.4))])?;
            chart
                .draw_series(finite.map(|point| {
                    Circle::new(point, if points.len() > 100 { 2 } else { 4 }, colour.filled())
                }))?;
            Ok(())
        },
    )
}

/// Draws the first two coordinates, or the only one against the order of the nodes.
pub fn embedding(path: &Path, title: &str, embedding: &Embedding, clusters: Option<&[u32]>) -> Result<()> {
    let point = |(row, node): (&[f64], u32)| match *row {
        [x1, x2, ..] => [x1, x2],
        _ => [node.into(), row[0]],
    };
    let points: Vec<_> = embedding.coordinates.chunks(embedding.dim.max(1)).zip(0..).map(point).collect();
    let axes = if embedding.dim > 1 { ["x1", "x2"] } else { ["node order", "x1"] };
    scatter(path, title, axes, &points, clusters)
}

/// Draws points, coloured by their cluster if `clusters` has one for each.
///
/// Points that fall together become one dot, in their commonest colour and darker the more they are.
pub fn scatter(
    path: &Path,
    title: &str,
    axes: [&str; 2],
    points: &[[f64; 2]],
    clusters: Option<&[u32]>,
) -> Result<()> {
    let cluster = |point: usize| clusters.and_then(|clusters| clusters.get(point)).copied().unwrap_or(0);
    draw(path, Frame { title, axes, whole_x: false, legend: clusters.is_some() }, points, |chart| {
        let dots = dots(points, [chart.x_range(), chart.y_range()], cluster);
        let densest = dots.iter().map(|dot| dot.count).max().unwrap_or(1);
        let radius = if points.len() > 500 { 3 } else { 4 };
        chart.draw_series(dots.iter().map(|dot| {
            let density = if densest == 1 { 1.0 } else { (dot.count as f64).ln() / (densest as f64).ln() };
            let opacity = (4.5 + 5.5 * density).round() / 10.0;
            Circle::new(dot.at.into(), radius, colour(dot.cluster).mix(opacity).filled())
        }))?;

        let count = clusters.and_then(|clusters| clusters.iter().max()).map_or(0, |&last| last as usize + 1);
        let area = chart.plotting_area().strip_coord_spec();
        let left = area.dim_in_pixel().0 as i32 + 24;
        let root = area.use_screen_coord();
        let (x, y) = area.get_base_pixel();
        for row in 0..count.min(LEGEND_ROWS + 1) {
            let (x, y) = (x + left, y + 12 + 22 * row as i32);
            let text =
                if row < LEGEND_ROWS { format!("cluster {row}") } else { format!("{} more", count - row) };
            let mark = if row < LEGEND_ROWS { colour(row as u32).filled() } else { TRANSPARENT.filled() };
            root.draw(
                &(EmptyElement::at((x, y))
                    + Circle::new((0, 0), 5, mark)
                    + Text::new(text, (12, -6), (FONT, 15))),
            )?;
        }
        Ok(())
    })
}

struct Dot {
    at: [f64; 2],
    cluster: u32,
    count: usize,
}

/// A dot for each square that has points, at the first point of its commonest cluster.
fn dots(points: &[[f64; 2]], ranges: [Range<f64>; 2], cluster: impl Fn(usize) -> u32) -> Vec<Dot> {
    let mut groups = HashMap::new();
    for (index, &at) in points.iter().enumerate().filter(|(_, at)| at.iter().all(|value| value.is_finite())) {
        let square = [0, 1].map(|axis| {
            ((at[axis] - ranges[axis].start) / (ranges[axis].end - ranges[axis].start) * SCATTER_CELLS) as u32
        });
        groups
            .entry((square, cluster(index)))
            .or_insert(Dot { at, cluster: cluster(index), count: 0 })
            .count += 1;
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|((square, cluster), dot)| (*square, dot.count, *cluster));
    let merge = |square: &[(_, Dot)]| Dot {
        count: square.iter().map(|(_, dot)| dot.count).sum(),
        ..square[square.len() - 1].1
    };
    groups.chunk_by(|a, b| a.0.0 == b.0.0).map(merge).collect()
}

struct Frame<'a> {
    title: &'a str,
    axes: [&'a str; 2],
    /// Whether only whole numbers are marked along the bottom.
    whole_x: bool,
    legend: bool,
}

fn draw(
    path: &Path,
    frame: Frame<'_>,
    points: &[[f64; 2]],
    content: impl FnOnce(&mut Chart<'_, '_>) -> Drawn,
) -> Result<()> {
    check_path(path)?;
    let mut svg = String::new();
    let render = || -> Drawn {
        let root = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        root.fill(&WHITE)?;
        let ranges = [extent(points, 0), extent(points, 1)];
        let mut chart = ChartBuilder::on(&root)
            .caption(frame.title.replace(char::is_control, " "), (FONT, 22))
            .margin(20)
            .margin_right(if frame.legend { LEGEND_WIDTH } else { 30 })
            .x_label_area_size(50)
            .y_label_area_size(85)
            .build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(8)
            .x_desc(frame.axes[0])
            .y_desc(frame.axes[1])
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17))
            .x_label_formatter(&|&x| {
                if frame.whole_x && (x - x.round()).abs() > 1e-9 {
                    String::new()
                } else {
                    tick(x, &ranges[0])
                }
            })
            .y_label_formatter(&|&y| tick(y, &ranges[1]))
            .draw()?;
        content(&mut chart)?;
        root.present()
    };
    in_file(path, || Ok({ render }().map_err(std::io::Error::other)?))?;
    AtomicFile::save(path, svg.replace(" stroke=\"none\" stroke-width=\"1\"", "").as_bytes())
}

/// The range of one coordinate, with a margin, and never so narrow or so wide that it cannot be divided.
fn extent(points: &[[f64; 2]], axis: usize) -> Range<f64> {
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
        if size < 1e-300 { 1.0 } else { 0.04 * if high - low > 1e-4 * size { high - low } else { size } };
    low - margin..high + margin
}

/// A short label, in one notation for the whole axis, without the rounding error of the tick's position.
fn tick(value: f64, axis: &Range<f64>) -> String {
    let size = axis.start.abs().max(axis.end.abs());
    match format!("{value:.5e}").parse::<f64>().unwrap_or(value) {
        rounded if rounded.abs() < 1e-9 * size => "0".into(),
        rounded if (1e-3..1e6).contains(&size) => rounded.to_string(),
        rounded => format!("{rounded:e}"),
    }
}

fn colour(cluster: u32) -> RGBColor {
    let [red, green, blue] = palette::colour(cluster as usize);
    RGBColor(red, green, blue)
}
