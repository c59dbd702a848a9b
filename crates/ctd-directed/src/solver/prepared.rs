//! A prepared solver of either kind. It aims at `job.error` and reports what it reached; callers judge that.

use std::sync::OnceLock;

use ctd_core::lent::{Lu, Prices};
use ctd_core::memory::{MORE_MEMORY, Reserved};
use ctd_core::prices::directed;
use ctd_core::store::{Sections, Store, ensure};
use ctd_core::{Estimate, Job, Pair, Result, Settings, SolverKind, Workload, cached};

use super::direct::{Carried, Direct};
use super::iterative::{Iterative, Scale};
use super::load::Load;
use super::rows::inverted;
use super::runs::{both_ways, there_and_back};
use super::shares::Shares;
use crate::accuracy::{complete, product};
use crate::toll::Toll;

/// What the sections of a saved factor are called, before their last dot.
const SECTION: &str = "lu";

#[allow(clippy::large_enum_variant, reason = "a solver has just one")]
pub(super) enum Way {
    Direct(Direct),
    Iterative(Iterative),
}

/// A chain's solver. Its methods take the chain's own numbers for the nodes, and keep positions to themselves.
pub(crate) struct Solver {
    pub(super) way: Way,
    /// The node at each position, and each node's position.
    pub(super) order: Vec<u32>,
    pub(super) positions: Vec<u32>,
    /// Those of a closed chain.
    shares: Option<Shares>,
    /// For each kind of toll.
    loads: [OnceLock<Load>; 2],
    carried: [OnceLock<Carried>; 2],
    _reserved: Reserved,
}

/// A kind of toll, with its amount at each of a chain's nodes.
#[derive(Clone, Copy)]
pub(crate) struct Tolls<'a> {
    pub kind: Toll,
    pub at: &'a (dyn Fn(u32) -> f64 + Sync),
}

/// The seconds on one core for `work` on a prepared solver, whose pattern's has these `prices`.
pub(super) fn seconds(kind: SolverKind, prices: Prices, nodes: usize, work: Workload) -> f64 {
    let (ratio, prices) = match kind {
        // A factor has no labels, and its random potentials take both substitutions.
        SolverKind::Cholesky => {
            (directed::FACTOR, Prices { labels: f64::INFINITY, projection: prices.solve, ..prices })
        }
        _ => (directed::ITERATING, Prices { column: directed::COLUMN * prices.column, ..prices }),
    };
    ratio * Workload { seconds: 0.0, ..work }.price(prices, nodes) + work.seconds
}

impl Solver {
    pub(super) fn new(way: Way, order: Vec<u32>, shares: Option<Shares>, _reserved: Reserved) -> Self {
        let positions = inverted(&order);
        Self {
            way,
            order,
            positions,
            shares,
            loads: Default::default(),
            carried: Default::default(),
            _reserved,
        }
    }

    pub fn kind(&self) -> SolverKind {
        if matches!(self.way, Way::Direct(_)) { SolverKind::Cholesky } else { SolverKind::Cg }
    }

    /// The seconds on one core for `work`.
    pub fn seconds(&self, work: Workload) -> f64 {
        let prices = match &self.way {
            Way::Direct(factor) => {
                Prices { table: factor.diagonal_seconds() / directed::FACTOR, ..factor.lu.side_prices() }
            }
            Way::Iterative(solver) => solver.prices,
        };
        seconds(self.kind(), prices, self.order.len(), work)
    }

    /// The shares of a closed chain, by position.
    pub fn shares(&self) -> &Shares {
        self.shares.as_ref().expect("only a closed chain is asked")
    }

    pub fn share(&self, node: u32) -> Estimate {
        self.shares().at(self.positions[node as usize])
    }

    /// The node with the greatest share.
    pub fn commonest(&self) -> u32 {
        self.order[self.shares().commonest() as usize]
    }

    /// The mean toll of a step on a long walk.
    pub fn mean_toll(&self, tolls: Tolls<'_>) -> Estimate {
        self.load(tolls).mean
    }

    fn load(&self, tolls: Tolls<'_>) -> &Load {
        let make = || Load::new(self.order.iter().map(|&node| (tolls.at)(node)).collect(), self.shares());
        self.loads[tolls.kind as usize].get_or_init(make)
    }

    pub(super) fn placed(&self, pairs: &[Pair]) -> Vec<Pair> {
        pairs.iter().map(|pair| pair.map(|end| self.positions[end as usize])).collect()
    }

    /// The toll from each pair's source to its target, which is another node of a closed chain.
    pub fn passages(&self, pairs: &[Pair], tolls: Tolls<'_>, job: &Job) -> Result<Vec<Estimate>> {
        let (pairs, shares, load) = (&self.placed(pairs), self.shares(), self.load(tolls));
        match &self.way {
            Way::Direct(_) if shares.least.is_infinite() => Ok(vec![Estimate::UNKNOWN; pairs.len()]),
            Way::Direct(factor) => {
                let carried = cached(&self.carried[tolls.kind as usize], || factor.carry(&load.tolls))?;
                factor.passages(pairs, shares, load, carried, job)
            }
            Way::Iterative(solver) => solver.passages(pairs, shares, load, job),
        }
    }

    /// The same there and back.
    pub fn commutes(&self, pairs: &[Pair], tolls: Tolls<'_>, job: &Job) -> Result<Vec<Estimate>> {
        let by_passages = |pairs: &[Pair]| self.passages(&both_ways(pairs), tolls, job).map(there_and_back);
        let prefers_hubs = match &self.way {
            Way::Direct(factor) => factor.prefers_hubs(pairs),
            Way::Iterative(solver) => solver.prefers_hubs(pairs),
        };
        let mut values =
            if prefers_hubs { by_passages(pairs)? } else { vec![Estimate::UNKNOWN; pairs.len()] };
        let mean = if tolls.kind == Toll::Time { Estimate::exact(1.0) } else { self.mean_toll(tolls) };
        complete(&mut values, pairs, job, |open| {
            let (open, job) = (&self.placed(open), &job.with_error(job.error - mean.relative_error()));
            let times = match &self.way {
                Way::Direct(factor) => factor.commutes(open, self.shares(), job)?,
                Way::Iterative(solver) => solver.commutes(open, self.shares(), job)?,
            };
            Ok(times.into_iter().map(|time| product(time, mean)).collect())
        })?;
        if !prefers_hubs {
            complete(&mut values, pairs, job, by_passages)?;
        }
        Ok(values)
    }

    /// Gb for each of `columns`, which have an amount that is not negative for each node of an open chain but its ground.
    pub fn solve(&self, mut columns: Vec<Vec<f64>>, scale: Scale, job: &Job) -> Result<Vec<Vec<Estimate>>> {
        for column in &mut columns {
            *column =
                self.order.iter().map(|&node| column.get(node as usize).copied().unwrap_or(0.0)).collect();
        }
        let mut found = match &self.way {
            Way::Direct(factor) => factor.solve(&columns, job)?,
            Way::Iterative(solver) => solver.solve(&columns, scale, job)?,
        };
        let positions = &self.positions[..self.positions.len() - 1];
        for column in &mut found {
            *column = positions.iter().map(|&position| column[position as usize]).collect();
        }
        Ok(found)
    }

    /// Adds the sections `lu.*`, if it has a factor.
    pub fn save<'a>(&'a self, sections: &mut Sections<'a>) {
        if let Way::Direct(factor) = &self.way {
            sections.add(format!("{SECTION}.order"), &self.order);
            factor.lu.save(SECTION, sections);
        }
    }

    /// Reads the factor of a closed chain of so many `nodes`, if `store` has one.
    pub fn load_from(store: &dyn Store, nodes: usize, settings: &Settings) -> Result<Option<Self>> {
        let name = &format!("{SECTION}.order");
        if !store.has(name) {
            return Ok(None);
        }
        let (order, mut is_listed) = (store.array::<u32>(name)?.to_vec(), vec![false; nodes]);
        let is_new =
            |&node: &u32| is_listed.get_mut(node as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        ensure(order.len() == nodes && order.iter().all(is_new), name)?;
        let factor = Direct::new(Lu::load(SECTION, nodes, store, settings)?, &settings.memory);
        let reserved = settings.memory.reserve("the saved solver", factor.lu.bytes(), MORE_MEMORY)?;
        let (shares, _) = factor.shares()?;
        Ok(Some(Self::new(Way::Direct(factor), order, Some(shares), reserved)))
    }
}
