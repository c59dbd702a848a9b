//! The nearest-neighbour graph of overlapping blobs.

use ctd::points::{Points, Weighting};
use ctd::{EdgeRows, Monitor, Result};

use crate::random::{Random, draw, normal};

const DIMENSIONS: usize = 5;
const NEIGHBOURS: usize = 8;
const BLOBS: usize = 12;

/// The spread of the blobs' centres, in units of a blob's own: they touch, but stay distinct.
const CENTRE_SPREAD: f64 = 2.0;

/// σ in median edge lengths. It is narrow, so that the sparse fringes give weights decades smaller.
const WIDTH: f64 = 2.0;

/// No weight is below e to minus this.
const MAX_EXPONENT: f64 = 12.0;

pub(super) fn knn(nodes: usize, random: &mut Random) -> Result<EdgeRows> {
    let centres = [[0.0; DIMENSIONS]; BLOBS].map(|centre| centre.map(|_| CENTRE_SPREAD * normal(random)));
    let coordinates = draw(nodes, random, |point, random| centres[point % BLOBS].map(|x| x + normal(random)));
    let weighting = Weighting::Gaussian { sigma: Some(1.0) };
    let mut rows =
        Points::new(&coordinates, DIMENSIONS)?.knn_graph(NEIGHBOURS, weighting, &Monitor::default())?.rows;

    // With σ = 1, a weight's logarithm is minus the squared length.
    let weights = rows.weights.as_mut().expect("weights were asked for");
    let median = *weights.clone().select_nth_unstable_by(weights.len() / 2, f64::total_cmp).1;
    let variance = -median.ln() * WIDTH * WIDTH;
    weights.iter_mut().for_each(|weight| *weight = (weight.ln() / variance).max(-MAX_EXPONENT).exp());
    Ok(rows)
}
