//! Which set a walk meets first: the potential with that set at 1 and all others at 0.

use rayon::prelude::*;

use super::circuit::{Circuit, Found};
use super::potentials::Drive;
use super::sets::Sets;
use super::settle::{Scale, settle};
use crate::{Error, Graph, Job, Result, Settings};

/// Each node's chance of reaching each set before any other.
#[derive(Clone, Debug, PartialEq)]
pub struct Absorption {
    /// A row for each node, with a chance for each set. All are zero where no set can be reached.
    pub chances: Vec<f64>,
    /// For each node, the first of the likeliest sets, if any can be reached.
    pub likeliest: Vec<Option<u32>>,
}

impl Absorption {
    /// Takes a row of `sets` chances for each node. Chances closer than their `error` count as equal.
    pub fn new(mut chances: Vec<f64>, sets: usize, error: f64) -> Self {
        let tie = 1.0 - 2.0 * error.min(Job::DEFAULT_ERROR);
        let likeliest = |row: &mut [f64]| {
            row.iter_mut().for_each(|chance| *chance = if *chance > 0.0 { chance.min(1.0) } else { 0.0 });
            let most = row.iter().copied().fold(0.0, f64::max);
            row.iter().position(|&chance| chance > 0.0 && chance >= tie * most).map(|set| set as u32)
        };
        let likeliest = chances.par_chunks_mut(sets).with_min_len(1 << 12).map(likeliest).collect();
        Self { chances, likeliest }
    }
}

/// The chances of reaching each of `sets` first, within `job.error` of 1. The sets must not overlap.
pub fn absorb(graph: &Graph, sets: &Sets, settings: &Settings, job: &Job) -> Result<Found<Absorption>> {
    if sets.is_empty() {
        return Err(Error::Invalid("absorption needs at least one set".into()));
    }
    let circuit = Circuit::with_roles(graph, &sets.as_terminals(graph)?, &[], sets.len(), settings, job)?;
    let drives: Vec<Drive> = (0..sets.len()).map(Drive::raising).collect();
    Ok(circuit.found(Absorption::new(settle(&circuit, &drives, Scale::One, job)?, sets.len(), job.error)))
}
