//! Passages between sets: to the first member of one, and in the mean over the members of the other.

use std::collections::HashMap;

use ctd_core::flows::Sets;
use ctd_core::{Error, Estimate, Job, Node, Pair, Result};

use super::passages::BATCH;
use crate::accuracy::product;
use crate::chains::Chains;
use crate::solver::Scale;
use crate::solver::runs::{SOURCE, TARGET, runs};
use crate::sweep::Sweep;
use crate::toll::Toll;

/// The members that a walk from a set may start at, and the chance of each.
pub(super) struct Start {
    pub nodes: Vec<Node>,
    pub chances: Vec<Estimate>,
}

impl Start {
    /// The mean of its nodes' values, which come next in `values`.
    fn mean(&self, values: &mut impl Iterator<Item = Estimate>) -> Estimate {
        let mean: Estimate =
            self.chances.iter().zip(values).map(|(&chance, value)| product(chance, value)).sum();
        if mean.value.is_finite() { mean } else { Estimate::exact(f64::INFINITY) }
    }
}

impl Chains {
    /// Fails unless all members are nodes, and there is a set of each of `numbers`.
    pub(super) fn check_sets(&self, sets: &Sets, numbers: &[u32]) -> Result<()> {
        match numbers.iter().find(|&&set| set as usize >= sets.len()) {
            Some(set) => {
                Err(Error::Invalid(format!("set {set} is out of range: there are {} sets", sets.len())))
            }
            None => sets.iter().try_for_each(|members| self.graph().check_nodes(members)),
        }
    }

    /// Members count by their stationary shares, or equally if all are transient.
    pub(super) fn start(&self, members: &[Node], job: &Job) -> Result<Start> {
        let mut nodes = members.to_vec();
        nodes.retain(|&node| self.graph().components().is_recurrent(node));
        let weights = if nodes.len() > 1 { self.shares(&nodes, job)? } else { Vec::new() };
        let nodes = if nodes.is_empty() { members.to_vec() } else { nodes };
        let weights = if weights.is_empty() { vec![Estimate::exact(1.0); nodes.len()] } else { weights };
        let total: Estimate = weights.iter().copied().sum();
        Ok(Start { nodes, chances: weights.into_iter().map(|weight| weight / total).collect() })
    }

    /// The toll from each pair's first set to its second.
    pub(super) fn set_passages(
        &self,
        sets: &Sets,
        pairs: &[Pair],
        toll: Toll,
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let all = || (0..pairs.len()).collect();
        let start = |set: u32| Ok((set, self.start(sets.members(set as usize), &job.tightened(0.25))?));
        let starts: HashMap<u32, Start> =
            runs(pairs, all(), SOURCE, 1.0).iter().map(|run| start(run.hub)).collect::<Result<_>>()?;
        let (start, job) = (|place: usize| &starts[&pairs[place][SOURCE]], &job.tightened(0.5));
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        let mut average = |places: &[usize], found: Vec<Estimate>| {
            let mut found = found.into_iter();
            places.iter().for_each(|&place| values[place] = start(place).mean(&mut found));
        };
        let (mut sweep, mut places, mut singles) =
            (Sweep::new(self.workshop(), 1, Scale::Own)?, Vec::new(), Vec::new());
        for run in runs(pairs, all(), TARGET, 1.0) {
            let sources = run.places.iter().flat_map(|&place| &start(place).nodes).copied();
            match sets.members(run.hub as usize) {
                &[target] => {
                    singles.extend(sources.map(|source| [source, target]));
                    places.extend(run.places);
                }
                targets => {
                    average(&run.places, sweep.passages(&Vec::from_iter(sources), targets, toll, job)?)
                }
            }
            if singles.len() >= BATCH {
                average(
                    &std::mem::take(&mut places),
                    self.passages(&std::mem::take(&mut singles), toll, job)?,
                );
            }
        }
        average(&places, self.passages(&singles, toll, job)?);
        Ok(values)
    }
}
