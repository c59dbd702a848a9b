//! The biharmonic distance ‖L⁺b‖: the length of a pair's potentials, once their mean is taken off.
//!
//! A pair takes one solve. With y_u the centred column of G at u, pairs that share nodes share solves as
//! ‖y_u‖² + ‖y_v‖² − 2(Gy_u)_v, and those that lose too many digits that way are solved by themselves.

use std::sync::{MutexGuard, PoisonError};

use super::part::{Length, group_by_hub};
use super::piece::{Block, MARGIN, Piece};
use super::{Exact, certify};
use crate::solver::{Ends, Position};
use crate::support::batch::{distinct, gather};
use crate::{Estimate, Graph, Job, Pair, Result, Workload};

/// A node that pairs share takes this many solves.
const HUB_SOLVES: usize = 2;

/// The solve for a node's length counts for this much of one, since the length is kept for later pairs.
const KEPT_SOLVE: f64 = 0.6;

/// A square under this may have lost terms to underflow.
const LEAST_SQUARE: f64 = 1e-280;

impl Exact {
    pub(super) fn biharmonic_distances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        let values = self.by_piece(pairs, job, &|piece, places, job| {
            let pairs = gather(pairs, places);
            let mut values = shared(piece, &pairs, &job.tightened(MARGIN))?;
            let error = |_, value: Estimate| value.relative_error();
            piece.settle("a biharmonic distance", &pairs, &mut values, error, &centred_length, job)?;
            Ok(values)
        })?;
        certify("a biharmonic distance", values, job)
    }
}

impl Workload {
    /// The biharmonic distances of `pairs` pairs among `nodes` nodes of `graph`.
    pub fn biharmonic(graph: &Graph, pairs: usize, nodes: usize) -> Self {
        // A solve stays within one component, which is as likely as it is large.
        let share = |&size: &u32| (f64::from(size) / graph.node_count() as f64).powi(2);
        Self::solves(pairs.min(HUB_SOLVES * nodes)) * graph.components().sizes().iter().map(share).sum()
    }
}

fn centred_length(potentials: &mut [f64], noise: f64) -> Estimate {
    let count = potentials.len() as f64;
    let mean = potentials.iter().sum::<f64>() / count;
    let largest = potentials.iter().fold(f64::MIN_POSITIVE, |most, x| (x - mean).abs().max(most));
    let squares: f64 = potentials.iter().map(|x| ((x - mean) / largest).powi(2)).sum();
    Estimate { value: largest * squares.sqrt(), error: noise * count.sqrt() }
}

/// The distances of those of `pairs` that are cheaper to get from columns; the others are unknown.
fn shared(piece: &Piece<'_>, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
    let mut values = vec![Estimate::UNKNOWN; pairs.len()];
    let ends: Vec<Ends> = pairs.iter().map(|&pair| piece.ends(pair)).collect();
    let by_hub = group_by_hub(&ends, &Vec::from_iter(0..pairs.len()), piece.len());
    let runs: Vec<_> =
        by_hub.chunk_by(|a, b| a.0[0] == b.0[0]).filter(|run| run.len() > HUB_SOLVES).collect();
    let hubs: Vec<Position> = runs.iter().map(|run| run[0].0[0]).collect();
    let all_ends = hubs.iter().copied().chain(runs.iter().copied().flatten().map(|(pair, _)| pair[1]));
    let mut others = distinct(all_ends, piece.len()).0.split_off(hubs.len());
    let known = lengths(piece);
    others.retain(|node| known[node.index()].aim > job.error);
    drop(known);
    let saved: usize = runs.iter().map(|run| run.len() - HUB_SOLVES).sum();
    if saved as f64 <= KEPT_SOLVE * others.len() as f64 {
        return Ok(values);
    }

    let (width, _memory) = piece.room(others.len().max(hubs.len()))?;
    piece.start(others.len() + HUB_SOLVES * hubs.len(), job)?;
    for nodes in others.chunks(width) {
        centred_columns(piece, nodes, job)?;
    }
    let mut products = Vec::new();
    for (hubs, runs) in hubs.chunks(width).zip(runs.chunks(width)) {
        let twice = piece.solve(&centred_columns(piece, hubs, job)?.values, hubs.len(), job)?;
        for (column, run) in runs.iter().enumerate() {
            products.extend(run.iter().map(|&([_, other], _)| Estimate {
                value: twice.get(other, column),
                error: piece.part().solver.potential_error(other, 0.0, twice.errors[column]),
            }));
        }
    }
    let known = lengths(piece);
    for (&(pair, i), product) in runs.iter().copied().flatten().zip(products) {
        let [u, v] = pair.map(|end| known[end.index()].length);
        // The lengths' errors bound those of the columns, and so of all three terms.
        let error = 2.0 * (u.value + v.value + u.error + v.error) * (u.error + v.error) + LEAST_SQUARE;
        let square = Estimate { value: u.value * u.value + v.value * v.value, error } - product * 2.0;
        values[i as usize] = square.sqrt() * piece.part().scale;
    }
    Ok(values)
}

fn lengths<'a>(piece: &'a Piece<'_>) -> MutexGuard<'a, Vec<Length>> {
    let mut known = piece.part().lengths.lock().unwrap_or_else(PoisonError::into_inner);
    known.resize(piece.len(), Length { length: Estimate::UNKNOWN, aim: f64::INFINITY });
    known
}

/// y_u for each of `nodes`. Their lengths are remembered.
fn centred_columns(piece: &Piece<'_>, nodes: &[Position], job: &Job) -> Result<Block> {
    let (mut block, root) = (piece.solve_from(nodes, job)?, (piece.len() as f64).sqrt());
    let sizes = block.sums(|x| x * x);
    block.centre();
    let (squares, mut known) = (block.sums(|x| x * x), lengths(piece));
    for (column, node) in nodes.iter().enumerate() {
        let error = root * piece.noise(sizes[column].sqrt() / root, block.errors[column]);
        if job.error < known[node.index()].aim {
            known[node.index()] =
                Length { length: Estimate { value: squares[column].sqrt(), error }, aim: job.error };
        }
    }
    Ok(block)
}
