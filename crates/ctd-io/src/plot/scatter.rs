//! Nodes as dots, with the edges and names of a small graph.

use std::collections::HashMap;
use std::path::Path;

use ctd_core::{Monitor, Node};
use plotters::prelude::*;

use super::frame::{Chart, Drawn, FONT, Frame, as_text, colour};
use super::point::{NOWHERE, Point, SMALL, cluster_count};
use super::subject::Subject;
use crate::{Result, counted};

/// A scatter has at most one dot in each square of this many pixels, which bounds the file's size.
const SQUARE: i32 = 5;

/// Clusters named in the legend.
const LEGEND_ROWS: usize = 12;

/// The bulk is all but this share of the points at either end of an axis.
const TAIL: f64 = 0.03;

/// Points are left out that lie over this many times the bulk's extent beyond it.
const REACH: f64 = 1.0;

/// More edges than this hide the nodes, so only the heaviest are drawn.
const MOST_EDGES: usize = 2500;

/// A name's height and the usual width of a letter, in pixels, and its most letters.
const NAME_HEIGHT: i32 = 12;
const LETTER_WIDTH: i32 = 7;
const MOST_LETTERS: usize = 20;

pub(super) struct Scatter<'a> {
    pub subject: Subject<'a>,
    /// Each node's place, or [`NOWHERE`].
    pub points: Vec<Point>,
    pub clusters: Option<&'a [u32]>,
    /// Whether a small graph gets its names. Places that were given say more.
    pub is_named: bool,
    /// Which nodes are nowhere.
    pub left_out: Option<String>,
}

struct Dot {
    at: Point,
    cluster: u32,
    count: usize,
}

impl Scatter<'_> {
    pub fn draw(mut self, path: &Path, frame: Frame<'_>, monitor: &Monitor) -> Result<()> {
        let is_small = self.drawn().count() <= SMALL;
        // Only places that were given can have outliers; a layout has none.
        let far = if is_small || frame.axes.is_none() { 0 } else { self.drop_outliers() };
        let far = (far > 0).then(|| format!("{} far outside the frame", counted(far, "node")));
        let left_out = Vec::from_iter(self.left_out.take().into_iter().chain(far)).join(" and ");
        let remark = (!left_out.is_empty()).then(|| format!("the plot leaves out {left_out}"));
        remark.iter().try_for_each(|remark| monitor.note(remark.as_str()))?;
        Frame { remark: remark.as_deref(), ..frame }.draw(path, &self.points, |chart| {
            if is_small {
                self.draw_edges(chart)?;
            }
            self.draw_dots(chart, is_small)?;
            if is_small && self.is_named {
                self.draw_names(chart)?;
            }
            draw_legend(chart, self.clusters.map_or(0, cluster_count))
        })
    }

    fn drawn(&self) -> impl Iterator<Item = (Node, Point)> {
        (0..).zip(self.points.iter().copied()).filter(|(_, point)| point.iter().all(|x| x.is_finite()))
    }

    /// Takes out the few points that would squeeze all others into a corner, and counts them.
    fn drop_outliers(&mut self) -> usize {
        let before = self.drawn().count();
        let fences = [0, 1].map(|axis| {
            let mut values: Vec<f64> = self.drawn().map(|(_, point)| point[axis]).collect();
            let tail = (TAIL * before as f64) as usize;
            let [low, high] =
                [tail, before - 1 - tail].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
            let reach = if high > low { REACH * (high - low) } else { f64::INFINITY };
            low - reach..=high + reach
        });
        let is_far = |point: &Point| !fences.iter().zip(point).all(|(fence, x)| fence.contains(x));
        self.points.iter_mut().filter(|point| is_far(point)).for_each(|point| *point = NOWHERE);
        before - self.drawn().count()
    }

    fn draw_edges(&self, chart: &mut Chart<'_, '_>) -> Drawn {
        let graph = self.subject.graph;
        let ends = |edge: usize| graph.edges()[edge].map(|end| <(f64, f64)>::from(self.points[end as usize]));
        let mut edges: Vec<usize> =
            (0..graph.edge_count()).filter(|&edge| ends(edge)[0].0.is_finite()).collect();
        edges.sort_by(|&a, &b| graph.weights()[b].total_cmp(&graph.weights()[a]));
        edges.truncate(MOST_EDGES);
        let ink = BLACK.mix(if edges.len() > MOST_EDGES / 4 { 0.07 } else { 0.2 });
        chart.draw_series(edges.into_iter().map(|edge| PathElement::new(ends(edge), ink))).map(drop)
    }

    /// Points that fall together become one dot, in their commonest colour and darker the more they are.
    fn draw_dots(&self, chart: &mut Chart<'_, '_>, is_small: bool) -> Drawn {
        let dots = self.dots(chart);
        let densest = dots.iter().map(|dot| dot.count).max().unwrap_or(1);
        let is_flat = is_small || densest == 1 || self.subject.ids.grid().is_some();
        let circle = |dot: &Dot| {
            let density = if is_flat { 1.0 } else { (dot.count as f64).ln() / (densest as f64).ln() };
            let opacity = (6.0 + 4.0 * density).round() / 10.0;
            Circle::new(
                dot.at.into(),
                if is_small { 5 } else { 3 },
                colour(dot.cluster).mix(opacity).filled(),
            )
        };
        chart.draw_series(dots.iter().map(circle)).map(drop)
    }

    /// A dot for each square that has points, at the first point of its commonest cluster.
    fn dots(&self, chart: &Chart<'_, '_>) -> Vec<Dot> {
        let mut groups = HashMap::new();
        for (node, at) in self.drawn() {
            let (x, y) = chart.backend_coord(&at.into());
            let cluster = self.clusters.map_or(0, |clusters| clusters[node as usize]);
            groups
                .entry(([x / SQUARE, y / SQUARE], cluster))
                .or_insert(Dot { at, cluster, count: 0 })
                .count += 1;
        }
        let mut groups: Vec<_> = groups.into_iter().map(|((square, _), dot)| (square, dot)).collect();
        groups.sort_by_key(|(square, dot)| (*square, dot.count, dot.cluster));
        let merge = |square: &[(_, Dot)]| Dot {
            count: square.iter().map(|(_, dot)| dot.count).sum(),
            ..square[square.len() - 1].1
        };
        groups.chunk_by(|a, b| a.0 == b.0).map(merge).collect()
    }

    /// Names the nodes from the highest degree down, wherever no other name is in the way.
    fn draw_names(&self, chart: &mut Chart<'_, '_>) -> Drawn {
        let degree = |node: Node| self.subject.graph.degrees()[node as usize];
        let mut nodes: Vec<_> = self.drawn().collect();
        nodes.sort_by(|a, b| degree(b.0).total_cmp(&degree(a.0)));
        let (root, mut taken) = (chart.plotting_area().use_screen_coord(), Vec::<Label>::new());
        let frame = chart.plotting_area().get_pixel_range().0;
        for (node, at) in nodes {
            let mut name: Vec<char> = as_text(&self.subject.ids.name(node)).chars().collect();
            if name.len() > MOST_LETTERS {
                name.splice(MOST_LETTERS - 1.., ['…']);
            }
            let ((x, y), width) = (chart.backend_coord(&at.into()), LETTER_WIDTH * name.len() as i32);
            let left = (x - width / 2).min(frame.end - width).max(frame.start);
            let mut places = [y - NAME_HEIGHT - 5, y + 7].into_iter().map(|top| Label { left, top, width });
            if let Some(label) = places.find(|label| !taken.iter().any(|other| label.overlaps(other))) {
                root.draw(&Text::new(String::from_iter(name), (left, label.top), (FONT, NAME_HEIGHT + 2)))?;
                taken.push(label);
            }
        }
        Ok(())
    }
}

/// The pixels that a name takes.
struct Label {
    left: i32,
    top: i32,
    width: i32,
}

impl Label {
    fn overlaps(&self, other: &Self) -> bool {
        (self.top - other.top).abs() < NAME_HEIGHT
            && self.left < other.left + other.width
            && other.left < self.left + self.width
    }
}

fn draw_legend(chart: &mut Chart<'_, '_>, count: usize) -> Drawn {
    let (across, down) = chart.plotting_area().get_pixel_range();
    let root = chart.plotting_area().use_screen_coord();
    for row in 0..count.min(LEGEND_ROWS + 1) {
        let text = if row < LEGEND_ROWS { format!("cluster {row}") } else { format!("{} more", count - row) };
        let mark = if row < LEGEND_ROWS { colour(row as u32).filled() } else { TRANSPARENT.filled() };
        let place = EmptyElement::at((across.end + 24, down.start + 12 + 22 * row as i32));
        root.draw(&(place + Circle::new((0, 0), 5, mark) + Text::new(text, (12, -6), (FONT, 15))))?;
    }
    Ok(())
}
