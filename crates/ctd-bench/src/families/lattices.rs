//! The families that are laid out on a lattice.

use ctd::{EdgeRows, Node, Pair};
use rand::RngExt;
use rayon::prelude::*;

use crate::random::{Random, draw, normal};

/// The standard deviation, in cells, of the blur that smooths a landscape.
const BLUR: usize = 6;

/// The standard deviation of a landscape's log conductance. A million cells reach about 4.6 times
/// this either way, which is six decades.
const LOG_SPREAD: f64 = 1.5;

/// The share of a triangulation's sides that are roads. Nearly all junctions are then connected,
/// at a mean degree of 2.9.
const ROAD_SHARE: f64 = 0.47;

fn side(nodes: usize, dimensions: u32) -> usize {
    (nodes as f64).powf(1.0 / f64::from(dimensions)).round() as usize
}

fn lattice(side: usize, dimensions: u32) -> Vec<Pair> {
    let cells = (0..side.pow(dimensions)).flat_map(|cell| {
        let strides = (0..dimensions).map(move |axis| side.pow(axis));
        let inside = strides.filter(move |stride| cell / stride % side + 1 < side);
        inside.map(move |stride| [cell as Node, (cell + stride) as Node])
    });
    cells.collect()
}

pub(super) fn plain(nodes: usize, dimensions: u32) -> EdgeRows {
    EdgeRows { ends: lattice(side(nodes, dimensions), dimensions), ..EdgeRows::default() }
}

pub(super) fn raster(nodes: usize, random: &mut Random) -> EdgeRows {
    let side = side(nodes, 2);
    let cells: Vec<f64> =
        smooth_field(side, random).into_par_iter().map(|x| (LOG_SPREAD * x).exp()).collect();
    let ends = lattice(side, 2);
    let weights = ends.iter().map(|&[u, v]| cells[u as usize].midpoint(cells[v as usize])).collect();
    EdgeRows { ends, weights: Some(weights), ..EdgeRows::default() }
}

/// Blurred white noise of unit variance on a square.
fn smooth_field(side: usize, random: &mut Random) -> Vec<f64> {
    let offsets = (0..=6 * BLUR).map(|tap| tap as f64 / BLUR as f64 - 3.0);
    let mut kernel: Vec<f64> = offsets.map(|x| (-x * x / 2.0).exp()).collect();
    let length = kernel.iter().map(|tap| tap * tap).sum::<f64>().sqrt();
    kernel.iter_mut().for_each(|tap| *tap /= length);

    // Noise past the border keeps the variance there the same.
    let wide = side + kernel.len() - 1;
    let noise = draw(wide * wide, random, |_, random| [normal(random)]);
    let blur = |input: &[f64], stride: usize, output: &mut [f64]| {
        for (shift, tap) in kernel.iter().enumerate() {
            output.iter_mut().zip(&input[shift * stride..]).for_each(|(sum, x)| *sum += tap * x);
        }
    };
    let mut field = vec![0.0; side * side];
    field.par_chunks_mut(side).enumerate().for_each(|(row, cells)| {
        let mut down_columns = vec![0.0; wide];
        blur(&noise[row * wide..], wide, &mut down_columns);
        blur(&down_columns, 1, cells);
    });
    field
}

/// A junction lies anywhere in each cell of a grid. Roads are some of the grid's edges and of the
/// shorter diagonals of its squares.
pub(super) fn road(nodes: usize, random: &mut Random) -> EdgeRows {
    let side = side(nodes, 2);
    let junctions = draw(side * side, random, |cell, random| {
        [[cell % side, cell / side].map(|corner| corner as f64 + random.random::<f64>())]
    });
    let length = |ends: Pair| {
        let [[x, y], [other_x, other_y]] = ends.map(|junction| junctions[junction as usize]);
        (x - other_x).hypot(y - other_y)
    };
    let mut sides = lattice(side, 2);
    for corner in (0..side * (side - 1)).filter(|cell| cell % side + 1 < side) {
        let [a, b, c, d] = [0, 1, side, side + 1].map(|offset| (corner + offset) as Node);
        sides.push(if length([a, d]) < length([b, c]) { [a, d] } else { [b, c] });
    }
    weighted(draw(sides.len(), random, |index, random| {
        // The first is always built, so that even the smallest network has a road.
        (index == 0 || random.random_bool(ROAD_SHARE)).then(|| (sides[index], 1.0 / length(sides[index])))
    }))
}

pub(super) fn weighted(edges: Vec<(Pair, f64)>) -> EdgeRows {
    let (ends, weights) = edges.into_iter().unzip();
    EdgeRows { ends, weights: Some(weights), ..EdgeRows::default() }
}
