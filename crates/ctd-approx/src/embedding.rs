//! The plain sketch as an embedding: rows of √vol · L⁺∇ᵀQ/√k.

use ctd_core::{BLOCK, Error, Exact, Job, Node, Pseudoinverse, Result};
use rayon::prelude::*;

use crate::blocks::{Blocks, Coordinates};
use crate::queries::{Kind, LEAST_COORDINATE, Queries};
use crate::stored::samples;
use crate::tally::ROUNDING;
use crate::{GRAIN, Size};

/// A row of `dim` coordinates for each node, centred in each component.
///
/// Squared distances estimate commute times without bias, to a relative standard deviation of at
/// most √(2/`dim`). Fails if the weights span so many decades that rounding would merge near nodes.
pub fn commute_coordinates(exact: &Exact, dim: usize, job: &Job) -> Result<Vec<f64>> {
    let (graph, components, size) = (exact.graph(), exact.graph().components(), Size::Columns(dim));
    size.validate()?;
    let typical = samples(graph, &[]).concat();
    let audited = Queries::new(graph, Kind::Resistances(&typical), |pairs| Ok(vec![0.0; pairs.len()]))?;
    let mut blocks = Blocks::new(exact, None, Coordinates::Plain, &[&audited], job)?;
    let bytes = 8 * dim as u64 * graph.node_count() as u64;
    drop(blocks.reserve(bytes)?);
    let mut coordinates = vec![0.0; dim * graph.node_count()];
    let mut magnitudes = vec![0.0; graph.node_count()];
    blocks.make(0..dim, bytes, |block| {
        let mut sums = vec![[0.0; BLOCK]; components.count()];
        for u in graph.nodes() {
            sums[components.of(u)].iter_mut().zip(block.row(u)).for_each(|(sum, &z)| *sum += f64::from(z));
        }
        let rows = coordinates.par_chunks_exact_mut(dim).zip(&mut magnitudes).enumerate();
        rows.with_min_len(GRAIN).for_each(|(u, (row, magnitude))| {
            let own = components.of(u as Node);
            let (size, volume) = (f64::from(components.sizes()[own]), components.volumes()[own]);
            let scale = (volume * exact.unit() / dim as f64).sqrt();
            for ((x, &z), sum) in row[block.first..].iter_mut().zip(block.row(u as Node)).zip(sums[own]) {
                *x = scale * (f64::from(z) - sum / size);
                *magnitude += (f64::from(z).powi(2) + LEAST_COORDINATE.powi(2)) / dim as f64;
            }
        });
    })?;

    // No resistance from a node is under one over the weight of its edges.
    let mut conductances = vec![0.0; graph.node_count()];
    for (ends, weight) in graph.edges().iter().zip(graph.weights()).filter(|([u, v], _)| u != v) {
        ends.iter().for_each(|&u| conductances[u as usize] += weight * exact.unit());
    }
    let blurs = magnitudes.iter().zip(conductances).map(|(magnitude, d)| ROUNDING * ROUNDING * magnitude * d);
    let reached = blurs.map(|blur| if blur.is_nan() { f64::INFINITY } else { blur }).fold(0.0, f64::max);
    match (2.0 / dim as f64).sqrt() {
        wanted if reached > wanted => {
            Err(Error::Inaccurate { what: "a sketch embedding of weights this far apart", wanted, reached })
        }
        _ => Ok(coordinates),
    }
}
