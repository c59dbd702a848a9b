//! Plots as SVG: eigenvalues, embeddings and clusters.

mod discs;
mod frame;
mod layout;
mod scatter;

use std::path::Path;

use ctd_core::spectrum::Embedding;
use ctd_core::{Graph, Monitor, Node};
use frame::{Frame, colour};
use plotters::prelude::*;
use scatter::Scatter;

use crate::error::in_file;
use crate::{Account, Fault, Ids, Result, counted, source};

/// A node's place in a picture.
type Point = [f64; 2];

/// The place of a node that is not drawn.
const NOWHERE: Point = [f64::NAN; 2];

/// A graph of up to this many nodes is small: it is drawn with its edges and names.
const SMALL: usize = 200;

/// The graph that a picture shows.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The graph.
    pub graph: &'a Graph,
    /// The names of its nodes.
    pub ids: &'a Ids,
    /// How it was read, which tells where its points lie.
    pub account: Option<&'a Account>,
}

impl Subject<'_> {
    /// Where the nodes lie, if they are cells or points in a plane.
    fn places(self) -> Option<Vec<Point>> {
        let plane = self.account.and_then(|account| account.plane.as_deref());
        let place = |node| match plane {
            Some(plane) => plane.get(self.ids.integer(node)? as usize).copied(),
            None => self.ids.cell_centre(node),
        };
        self.graph.nodes().map(place).collect()
    }

    /// Takes the nodes out of `points` unless their component `is_drawn`, and says what that leaves out.
    fn leave_out(self, points: &mut [Point], is_drawn: impl Fn(usize) -> bool) -> Option<String> {
        let components = self.graph.components();
        let mut nodes = 0;
        for node in self.graph.nodes().filter(|&node| !is_drawn(components.of(node))) {
            points[node as usize] = NOWHERE;
            nodes += 1;
        }
        let others = (0..components.count()).filter(|&component| !is_drawn(component)).count();
        (nodes > 0).then(|| format!("{} in {}", counted(nodes, "node"), counted(others, "smaller component")))
    }

    fn check_length(self, length: usize, each: usize) -> Result<()> {
        match self.graph.node_count() {
            nodes if nodes.checked_mul(each) == Some(length) && self.ids.len() == nodes => Ok(()),
            _ => Err(ctd_core::Error::Invalid("a plot needs an id and a value for each node".into()).into()),
        }
    }
}

/// Fails unless `path` ends in `.svg`. Call it before long work.
pub fn check_path(path: &Path) -> Result<()> {
    in_file(path, || match source::extensions(path) {
        (extension, None) if extension == "svg" => Ok(()),
        _ => Err(Fault::Usage("a plot is drawn as SVG; end its name with .svg".into()).into()),
    })
}

/// Draws eigenvalues against their index from 0.
pub fn eigenvalues(path: &Path, laplacian: ctd_core::Laplacian, values: &[f64]) -> Result<()> {
    let title = &format!("Lowest eigenvalues of the {laplacian} Laplacian");
    let points: Vec<Point> =
        values.iter().zip(0..).map(|(&value, index)| [f64::from(index), value]).collect();
    let frame = Frame { title, axes: Some(["index", "eigenvalue"]), whole_x: true, ..Frame::default() };
    frame.draw(path, &points, |chart| {
        let (colour, radius) = (colour(0), if points.len() > 100 { 2 } else { 4 });
        let finite = points.iter().filter(|[_, y]| y.is_finite()).map(|&[x, y]| (x, y));
        chart.draw_series([PathElement::new(finite.clone().collect::<Vec<_>>(), colour.mix(0.4))])?;
        chart.draw_series(finite.map(|point| Circle::new(point, radius, colour.filled())))?;
        Ok(())
    })
}

/// Draws the largest component by its first two coordinates, or by the only one against the order of the nodes.
///
/// The other components have axes of their own. The `monitor` hears what is left out.
pub fn embedding(
    path: &Path,
    subject: Subject<'_>,
    kind: &str,
    embedding: &Embedding,
    monitor: &Monitor,
) -> Result<()> {
    subject.check_length(embedding.coordinates.len(), embedding.dim)?;
    let point = |node: Node| match *embedding.row(node) {
        [x1, x2, ..] => [x1, x2],
        [x1] => [node.into(), x1],
        [] => NOWHERE,
    };
    let mut points: Vec<Point> = subject.graph.nodes().map(point).collect();
    let left_out = subject.leave_out(&mut points, |component| component == 0);
    let axes = Some(if embedding.dim > 1 { ["x1", "x2"] } else { ["node order", "x1"] });
    let frame = Frame { title: &format!("The {kind} embedding"), axes, ..Frame::default() };
    Scatter { subject, points, clusters: None, is_named: true, left_out }.draw(path, frame, monitor)
}

/// Draws the nodes in the colours of their clusters, `labels`. The `monitor` hears what is left out.
///
/// Cells and points in a plane stay where they lie. A small graph, or one as wide as a road map, is laid out by
/// its distances. No plane holds those of a large network, so there each cluster gets a disc.
pub fn clusters(path: &Path, subject: Subject<'_>, labels: &[u32], monitor: &Monitor) -> Result<()> {
    subject.check_length(labels.len(), 1)?;
    let (graph, clusters) = (subject.graph, Some(labels));
    let frame = Frame { is_to_scale: true, has_legend: true, ..Frame::default() };
    if let Some(points) = subject.places() {
        let frame = Frame { title: "Clusters", axes: Some(["x", "y"]), ..frame };
        return Scatter { subject, points, clusters, is_named: false, left_out: None }
            .draw(path, frame, monitor);
    }
    // Each cluster is shown in the largest component that has any of it.
    let mut homes = vec![usize::MAX; cluster_count(labels)];
    for (&label, node) in labels.iter().zip(graph.nodes()) {
        homes[label as usize] = homes[label as usize].min(graph.components().of(node));
    }
    homes.retain(|&home| home != usize::MAX);
    homes.sort_unstable();
    homes.dedup();
    let is_small = graph.components().sizes()[0] as usize <= SMALL;
    let (title, mut points) = match homes.len() == 1 && (is_small || !graph.is_small_world()) {
        true => ("Clusters, laid out by distance in edges", layout::by_distance(graph, labels, monitor)?),
        false => ("Clusters, with each node drawn towards its neighbours", discs::in_discs(graph, labels)),
    };
    let left_out = subject.leave_out(&mut points, |component| homes.binary_search(&component).is_ok());
    Scatter { subject, points, clusters, is_named: true, left_out }.draw(
        path,
        Frame { title, ..frame },
        monitor,
    )
}

fn cluster_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Seed `number` of a sunflower, with so many `inside` it. Seeds fill a disc evenly, one to an area of π.
fn sunflower(number: usize, inside: f64) -> Point {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let (sine, cosine) = (GOLDEN_ANGLE * number as f64).sin_cos();
    [cosine, sine].map(|part| part * inside.sqrt())
}
