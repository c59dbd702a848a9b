//! Pairs that share an end, from a column or a row of G.
//!
//! With t = Gg,  H(u, v) = t_u − t_v + m (G_vv − G_uv) / π_v.  That can cancel, which the carried error shows.

use ctd_core::{Estimate, Job, Pair, Result};

use super::factor::{Carried, Direct};
use crate::accuracy::{complete, product, unmet};
use crate::solver::load::Load;
use crate::solver::runs::{Run, SOURCE, TARGET, both_ways, covered, runs};
use crate::solver::shares::Shares;

/// The time of a solve by itself, in those of a full tile's columns.
const LONE_SOLVE: f64 = 4.0;

impl Direct {
    /// The toll from each pair's source to its target, with whatever error that has.
    pub fn passages(
        &self,
        pairs: &[Pair],
        shares: &Shares,
        load: &Load,
        carried: &Carried,
        job: &Job,
    ) -> Result<Vec<Estimate>> {
        let mut values = vec![Estimate::UNKNOWN; pairs.len()];
        let rounded = |value: f64| Estimate::rounded(value, self.rounding());
        let passage = |[u, v]: Pair, own: f64, between: f64| {
            let [from, to] = [u, v].map(|end| rounded(carried.grounded[end as usize]));
            from - to + product(rounded(own) - rounded(between), load.mean / shares.at(v))
        };
        let targets = self.hubs(pairs, (0..pairs.len()).collect(), TARGET);
        self.by_hubs(&targets, false, &mut values, job, |place, column| {
            passage(pairs[place], column(pairs[place][1]), column(pairs[place][0]))
        })?;
        let untried = unmet(&values, job).into_iter().filter(|&place| values[place] == Estimate::UNKNOWN);
        let sources = self.hubs(pairs, untried.collect(), SOURCE);
        if self.saving(&sources) > self.diagonal_seconds() {
            let diagonal = self.diagonal(job)?;
            self.by_hubs(&sources, true, &mut values, job, |place, row| {
                passage(pairs[place], diagonal[pairs[place][1] as usize], row(pairs[place][1]))
            })?;
        }
        complete(&mut values, pairs, job, |open| self.climb_passages(open, shares, load, carried, job))?;
        Ok(values)
    }

    /// Whether the commutes of `pairs` are sooner found as there plus back, from hubs.
    pub fn prefers_hubs(&self, pairs: &[Pair]) -> bool {
        let by_paths = pairs.len() as f64 * self.pair_seconds();
        if by_paths <= 2.0 * LONE_SOLVE * self.solve_seconds() {
            return false;
        }
        let pairs = &both_ways(pairs);
        let targets = self.hubs(pairs, (0..pairs.len()).collect(), TARGET);
        let is_left =
            |&place: &usize| targets.binary_search_by_key(&pairs[place][TARGET], |run| run.hub).is_err();
        let sources = self.hubs(pairs, (0..pairs.len()).filter(is_left).collect(), SOURCE);
        self.saving(&targets) + (self.saving(&sources) - self.diagonal_seconds()).max(0.0) > by_paths
    }

    /// The runs that repay a solve.
    fn hubs(&self, pairs: &[Pair], places: Vec<usize>, end: usize) -> Vec<Run> {
        let least = self.solve_seconds() / self.pair_seconds();
        let hubs = runs(pairs, places, end, least);
        if covered(&hubs) > LONE_SOLVE * least { hubs } else { Vec::new() }
    }

    /// The seconds that solves for `hubs` take less than climbing would.
    fn saving(&self, hubs: &[Run]) -> f64 {
        covered(hubs) * self.pair_seconds() - hubs.len() as f64 * self.solve_seconds()
    }

    /// Sets the values of the pairs of `hubs` to their `value`, given their hub's column of G, or its row.
    fn by_hubs(
        &self,
        hubs: &[Run],
        is_transposed: bool,
        values: &mut [Estimate],
        job: &Job,
        value: impl Fn(usize, &dyn Fn(u32) -> f64) -> Estimate + Sync,
    ) -> Result<()> {
        if hubs.is_empty() {
            return Ok(());
        }
        let found = self.by_tiles(hubs, job, |tile, hubs| {
            hubs.iter().enumerate().for_each(|(lane, run)| tile[run.hub as usize].0[lane] = 1.0);
            self.substitute(tile, is_transposed);
            let mut found = Vec::new();
            for (lane, run) in hubs.iter().enumerate() {
                found.extend(
                    run.places.iter().map(|&place| value(place, &|node| tile[node as usize].0[lane])),
                );
            }
            found
        })?;
        let places = hubs.iter().flat_map(|run| &run.places);
        places.zip(found.into_iter().flatten()).for_each(|(&place, found)| values[place] = found);
        Ok(())
    }
}
