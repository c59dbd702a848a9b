//! A study's plots, as SVG on logarithmic axes.

use std::ops::Range;

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::tables::{percent, short};
use crate::accuracy::{Estimator, Study, Trial};

const SIZE: (u32, u32) = (520, 400);

/// Errors under this are drawn at it, since a logarithmic axis has no zero.
const LEAST_ERROR: f64 = 1e-4;

/// Estimates under this share of the least exact value are drawn at it, or they would flatten the rest.
const LEAST_SHARE: f64 = 0.1;

/// The most dots of one method in a scatter.
const MOST_DOTS: usize = 400;

/// One colour for each [`Estimator`], distinct under colour blindness too.
const COLOURS: [RGBColor; 5] = [
    RGBColor(70, 70, 70),
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];

type Point = (f64, f64);

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Joined,
    Dots,
    Guide,
}

struct Series {
    name: String,
    colour: RGBColor,
    style: Style,
    points: Vec<Point>,
}

struct Axis {
    title: String,
    label: fn(f64) -> String,
}

/// A plot with its legend.
pub struct Chart {
    axes: [Axis; 2],
    series: Vec<Series>,
}

fn axis(title: impl Into<String>, label: fn(f64) -> String) -> Axis {
    Axis { title: title.into(), label }
}

fn guide(name: &str, points: Vec<Point>) -> Series {
    Series { name: name.into(), colour: COLOURS[0], style: Style::Guide, points }
}

/// Each approximation's error on random pairs against `x`, where it has one.
fn errors_by_method(study: &Study, x: impl Fn(&Trial) -> Option<f64>) -> Vec<Series> {
    let series = |&method: &Estimator| {
        let trials = study.trials.iter().filter(|trial| trial.method == method);
        let points = trials.filter_map(|trial| Some((x(trial)?, trial.pairs.rms.max(LEAST_ERROR)))).collect();
        Series { name: method.name().into(), colour: COLOURS[method as usize], style: Style::Joined, points }
    };
    Estimator::ALL[1..].iter().map(series).filter(|series| !series.points.is_empty()).collect()
}

impl Chart {
    pub fn error_against_time(study: &Study) -> Self {
        let mut series = errors_by_method(study, |trial| Some(trial.job_seconds));
        let errors = extent(&series, |point| point.1);
        series.push(guide(
            "exact",
            [errors.start, errors.end].map(|error| (study.trials[0].job_seconds, error)).into(),
        ));
        let time = format!("seconds to build and answer {} pairs", short(study.queries as f64));
        Self { axes: [axis(time, short), axis("rms error", percent)], series }
    }

    pub fn error_against_dimension(study: &Study) -> Self {
        let mut series = errors_by_method(study, |trial| Some(trial.dim? as f64));
        let dims = extent(&series, |point| point.0);
        series
            .push(guide("bound √(2/k)", [dims.start, dims.end].map(|dim| (dim, (2.0 / dim).sqrt())).into()));
        Self { axes: [axis("columns or rank k", short), axis("rms error", percent)], series }
    }

    /// Each method at its largest size.
    pub fn approximate_against_exact(study: &Study) -> Self {
        let truth = &study.trials[0].values;
        let floor = truth.iter().copied().fold(f64::MAX, f64::min) * LEAST_SHARE;
        let largest = |&method: &Estimator| {
            study.trials.iter().filter(|trial| trial.method == method).max_by_key(|trial| trial.dim)
        };
        let dots = |trial: &Trial| Series {
            name: trial.label(),
            colour: COLOURS[trial.method as usize],
            style: Style::Dots,
            points: truth
                .iter()
                .copied()
                .zip(trial.values.iter().map(|value| value.max(floor)))
                .take(MOST_DOTS)
                .collect(),
        };
        let mut series: Vec<Series> =
            Estimator::ALL[1..].iter().rev().filter_map(largest).map(dots).collect();
        let exact = extent(&series, |point| point.0);
        series.push(guide("exact", vec![(exact.start, exact.start), (exact.end, exact.end)]));
        let number =
            |value: f64| if (0.01..1e12).contains(&value) { short(value) } else { format!("{value:.0e}") };
        Self {
            axes: [axis("exact resistance", number), axis("approximate resistance, clipped below", number)],
            series,
        }
    }

    /// The plot and, under it, its legend.
    pub fn html(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        let entry = |Series { name, colour: RGBColor(red, green, blue), style, .. }: &Series| {
            let mark = if *style == Style::Guide { "╌" } else { "●" };
            format!("<span><b style=\"color:rgb({red},{green},{blue})\">{mark}</b> {name}</span> ")
        };
        format!(
            "<figure>{svg}<figcaption>{}</figcaption></figure>\n",
            self.series.iter().map(entry).collect::<String>()
        )
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let padded = |range: Range<f64>| range.start / 1.3..range.end * 1.3;
        let (across, up) =
            (padded(extent(&self.series, |point| point.0)), padded(extent(&self.series, |point| point.1)));
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(
                across.clone().log_scale().with_key_points(ticks(across)),
                up.clone().log_scale().with_key_points(ticks(up)),
            )?;
        let [x, y] = &self.axes;
        (chart.configure_mesh().bold_line_style(BLACK.mix(0.08)).label_style(("sans-serif", 16)))
            .x_desc(&x.title)
            .y_desc(&y.title)
            .x_label_formatter(&|&value| (x.label)(value))
            .y_label_formatter(&|&value| (y.label)(value))
            .draw()?;
        for Series { colour, style, points, .. } in &self.series {
            let dots = |radius, opacity| {
                points.iter().map(move |&point| Circle::new(point, radius, colour.mix(opacity).filled()))
            };
            match style {
                Style::Dots => chart.draw_series(dots(2, 0.55))?,
                Style::Guide => chart.draw_series([DashedPathElement::new(
                    points.clone(),
                    6,
                    4,
                    colour.stroke_width(1),
                )])?,
                Style::Joined => {
                    chart.draw_series([PathElement::new(points.clone(), colour.stroke_width(2))])?;
                    chart.draw_series(dots(4, 1.0))?
                }
            };
        }
        area.present()
    }
}

/// From the least to the greatest of one coordinate.
fn extent(series: &[Series], coordinate: fn(&Point) -> f64) -> Range<f64> {
    let values = || series.iter().flat_map(|series| &series.points).map(coordinate);
    values().reduce(f64::min).unwrap_or(1.0)..values().reduce(f64::max).unwrap_or(1.0)
}

/// At most about eight round values in `range`.
fn ticks(range: Range<f64>) -> Vec<f64> {
    let decades = (range.end / range.start).log10();
    let steps: &[f64] = if decades < 0.9 {
        &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0]
    } else if decades < 2.7 {
        &[1.0, 2.0, 5.0]
    } else {
        &[1.0]
    };
    let powers =
        (range.start.log10().floor() as i32..=range.end.log10() as i32).step_by(1 + decades as usize / 8);
    powers
        .flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)))
        .filter(|tick| range.contains(tick))
        .collect()
}
