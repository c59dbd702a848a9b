//! Places for the nodes of the largest component, whose distances follow those in the graph.
//!
//! Classical scaling of the distances to a few pivots (Brandes and Pich) gives the outline in linear time.
//! A small graph then has the stress over all its pairs lowered (Gansner, Koren and North).

use ctd_core::{Graph, Monitor, Node, Result};

use super::point::{NOWHERE, Point, SMALL, sunflower};

/// Enough for an outline, at a breadth-first search each.
const PIVOTS: usize = 16;

/// Steps of the power method on the pivots' products, and sweeps against the stress.
const POWER_STEPS: usize = 200;
const SWEEPS: usize = 300;

/// In a small graph, nodes of different clusters lie this many edges further apart.
const BETWEEN_CLUSTERS: f64 = 1.0;

pub(super) fn by_distance(graph: &Graph, labels: &[u32], monitor: &Monitor) -> Result<Vec<Point>> {
    let members: Vec<Node> = graph.nodes().filter(|&node| graph.components().of(node) == 0).collect();
    let distances = |source: Node| -> Result<Vec<f64>> {
        monitor.check()?;
        let hops = graph.hops(source);
        Ok(members.iter().map(|&node| f64::from(hops[node as usize])).collect())
    };
    let mut places = outline(&members, distances)?;
    if members.len() <= SMALL {
        let mut rows = members.iter().map(|&node| distances(node)).collect::<Result<Vec<_>>>()?;
        for (row, &u) in rows.iter_mut().zip(&members) {
            let strangers =
                row.iter_mut().zip(&members).filter(|(_, v)| labels[**v as usize] != labels[u as usize]);
            strangers.for_each(|(distance, _)| *distance += BETWEEN_CLUSTERS);
        }
        lower_stress(&mut places, &rows);
    }
    let mut points = vec![NOWHERE; graph.node_count()];
    members.iter().zip(places).for_each(|(&node, place)| points[node as usize] = place);
    Ok(points)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn outline(members: &[Node], distances: impl Fn(Node) -> Result<Vec<f64>>) -> Result<Vec<Point>> {
    // Each pivot is the node farthest from those before. Its column is −d²/2, centred.
    let (mut columns, mut nearest) = (Vec::new(), vec![f64::INFINITY; members.len()]);
    for _ in 0..PIVOTS.min(members.len()) {
        let farthest = (0..members.len()).max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])).unwrap_or(0);
        let mut column = distances(members[farthest])?;
        nearest.iter_mut().zip(&column).for_each(|(nearest, &distance)| *nearest = nearest.min(distance));
        let mean = dot(&column, &column) / members.len() as f64;
        column.iter_mut().for_each(|entry| *entry = (mean - *entry * *entry) / 2.0);
        columns.push(column);
    }
    for row in 0..members.len() {
        let mean = columns.iter().map(|column| column[row]).sum::<f64>() / columns.len() as f64;
        columns.iter_mut().for_each(|column| column[row] -= mean);
    }
    let products: Vec<Vec<f64>> =
        columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
    let axes = leading_axes(&products);
    let along = |axis: &[f64], row: usize| columns.iter().zip(axis).map(|(column, x)| column[row] * x).sum();
    Ok((0..members.len()).map(|row| [along(&axes[0], row), along(&axes[1], row)]).collect())
}

/// The two leading eigenvectors of CᵀC, scaled so that C takes them to coordinates of the right proportions.
fn leading_axes(products: &[Vec<f64>]) -> [Vec<f64>; 2] {
    let size = products.len();
    let mut axes = [0, 1].map(|axis| Vec::from_iter((1..=size).map(|i| sunflower(i, 1.0)[axis])));
    let mut values = [0.0; 2];
    for axis in 0..2 {
        for _ in 0..POWER_STEPS {
            let mut next: Vec<f64> = products.iter().map(|row| dot(row, &axes[axis])).collect();
            if axis == 1 {
                let overlap = dot(&next, &axes[0]);
                next.iter_mut().zip(&axes[0]).for_each(|(next, first)| *next -= overlap * first);
            }
            values[axis] = dot(&next, &next).sqrt().max(f64::MIN_POSITIVE);
            axes[axis] = next.iter().map(|entry| entry / values[axis]).collect();
        }
    }
    // An eigenvalue grows with the fourth power of the extent, and C already gives the second.
    // A path has no second axis, and its rounding must not be blown up into one.
    let least = f64::EPSILON * values[0];
    [0, 1].map(|axis| axes[axis].iter().map(|entry| entry / values[axis].max(least).powf(0.25)).collect())
}

/// Lowers Σ (‖x_u − x_v‖/d_uv − 1)², a node at a time.
fn lower_stress(places: &mut [Point], distances: &[Vec<f64>]) {
    // Twins start in one place, and would stay there.
    for (number, place) in places.iter_mut().enumerate() {
        let nudge = sunflower(number, 0.01);
        *place = [place[0] + nudge[0], place[1] + nudge[1]];
    }
    for _ in 0..SWEEPS {
        for (u, row) in distances.iter().enumerate() {
            let (mut sum, mut total) = ([0.0; 2], 0.0);
            for (v, &wanted) in row.iter().enumerate().filter(|&(v, _)| v != u) {
                let apart = [0, 1].map(|axis| places[u][axis] - places[v][axis]);
                let (stretch, weight) =
                    (wanted / apart[0].hypot(apart[1]).max(f64::EPSILON), wanted.powi(-2));
                sum = [0, 1].map(|axis| sum[axis] + weight * (places[v][axis] + stretch * apart[axis]));
                total += weight;
            }
            if total > 0.0 {
                places[u] = sum.map(|sum| sum / total);
            }
        }
    }
}
