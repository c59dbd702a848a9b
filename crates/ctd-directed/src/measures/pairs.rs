//! The measures of two nodes or two sets, each written once over passages and commutes.

use ctd_core::flows::Sets;
use ctd_core::{Error, Estimate, Job, Measure, Pair, Result};

use crate::chains::Chains;
use crate::solver::runs::{both_ways, there_and_back};
use crate::toll::Toll;

/// Which way a measure goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    There,
    Back,
    Both,
}

/// The way that `measure` goes, and what it sums.
pub(super) fn route(measure: Measure) -> Result<(Way, Toll)> {
    match measure {
        Measure::Commute | Measure::Euclidean => Ok((Way::Both, Toll::Time)),
        Measure::CommuteCost => Ok((Way::Both, Toll::Cost)),
        Measure::Hitting => Ok((Way::There, Toll::Time)),
        Measure::HittingBack => Ok((Way::Back, Toll::Time)),
        Measure::Cost => Ok((Way::There, Toll::Cost)),
        _ => Err(Error::Directed { what: measure.to_string() }),
    }
}

/// `measure`, from the sums along its route.
pub(super) fn finish(measure: Measure, mut sums: Vec<Estimate>) -> Vec<Estimate> {
    if measure == Measure::Euclidean {
        sums.iter_mut().filter(|sum| sum.value.is_finite()).for_each(|sum| *sum = sum.sqrt());
    }
    sums
}

impl Chains {
    /// Whether `measure` has a meaning for arcs.
    pub fn has_measure(measure: Measure) -> bool {
        route(measure).is_ok()
    }

    /// A column of values for each of `measures`, with one for each of `pairs`. Pairs that share an end share a solve.
    pub fn of_pairs(&self, pairs: &[Pair], measures: &[Measure], job: &Job) -> Result<Vec<Vec<Estimate>>> {
        self.graph().check_nodes(pairs.as_flattened())?;
        self.columns(measures, |way, toll| match way {
            Way::There => self.passages(pairs, toll, job),
            Way::Back => self.passages(&reversed(pairs), toll, job),
            Way::Both => self.commutes(pairs, toll, job),
        })
    }

    /// The same for `pairs` that number `sets`. A target of several nodes takes a solver of its own.
    pub fn of_sets(
        &self,
        sets: &Sets,
        pairs: &[Pair],
        measures: &[Measure],
        job: &Job,
    ) -> Result<Vec<Vec<Estimate>>> {
        self.check_sets(sets, pairs.as_flattened())?;
        let only_member = |set: u32| if let &[node] = sets.members(set as usize) { Some(node) } else { None };
        let nodes: Option<Vec<Pair>> =
            pairs.iter().map(|&[a, b]| Some([only_member(a)?, only_member(b)?])).collect();
        if let Some(nodes) = nodes {
            return self.of_pairs(&nodes, measures, job);
        }
        self.columns(measures, |way, toll| match way {
            Way::There => self.set_passages(sets, pairs, toll, job),
            Way::Back => self.set_passages(sets, &reversed(pairs), toll, job),
            Way::Both => self.set_passages(sets, &both_ways(pairs), toll, job).map(there_and_back),
        })
    }

    /// Has `sum` find each route of `measures` once. A commute whose two halves are wanted is their sum.
    fn columns(
        &self,
        measures: &[Measure],
        sum: impl Fn(Way, Toll) -> Result<Vec<Estimate>>,
    ) -> Result<Vec<Vec<Estimate>>> {
        let routes: Vec<(Way, Toll)> =
            measures.iter().map(|&measure| route(measure)).collect::<Result<_>>()?;
        routes.iter().try_for_each(|(_, toll)| toll.on(self.graph()).map(drop))?;
        let mut order: Vec<usize> = (0..routes.len()).collect();
        order.sort_by_key(|&column| routes[column].0 == Way::Both);
        let mut columns: Vec<Option<Vec<Estimate>>> = vec![None; routes.len()];
        for column in order {
            let (way, toll) = routes[column];
            let known = |way| {
                routes.iter().position(|&own| own == (way, toll)).and_then(|first| columns[first].as_ref())
            };
            columns[column] = Some(match (known(way), known(Way::There), known(Way::Back)) {
                (Some(same), ..) => same.clone(),
                (None, Some(there), Some(back)) => {
                    there.iter().zip(back).map(|(&there, &back)| there + back).collect()
                }
                _ => sum(way, toll)?,
            });
        }
        Ok(measures
            .iter()
            .zip(columns.into_iter().flatten())
            .map(|(&measure, sums)| finish(measure, sums))
            .collect())
    }
}

fn reversed(pairs: &[Pair]) -> Vec<Pair> {
    pairs.iter().map(|&[u, v]| [v, u]).collect()
}
