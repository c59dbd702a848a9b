//! Plots as SVG: eigenvalues, embeddings and clusters.

mod discs;
mod frame;
mod layout;
mod point;
mod scatter;
mod subject;

use std::path::Path;

use ctd_core::spectrum::Embedding;
use ctd_core::{Monitor, Node};
pub use frame::check_path;
use frame::{Frame, colour};
use plotters::prelude::*;
use point::{NOWHERE, Point, SMALL, cluster_count};
use scatter::Scatter;
pub use subject::Subject;

use crate::Result;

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
