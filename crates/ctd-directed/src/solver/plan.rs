//! Choosing a chain's solver, and making it.

use ctd_core::lent::{Chosen, Entries, Lu};
use ctd_core::memory::MORE_MEMORY;
use ctd_core::prices::directed;
use ctd_core::{Error, Job, Result, Settings, SolverKind, Workload};

use super::chain::Chain;
use super::direct::Direct;
use super::iterative::{Balanced, Iterative};
use super::prepared::{Solver, Way, seconds};

/// Finding π adds about this many solves to any work.
const SHARE_SOLVES: usize = 2;

/// The bytes of each arc while the flows are balanced: its chance and its flow by both ends, and S.
const ARC_BYTES: u64 = 56;

/// A chain with the solver chosen for it, before the costly part.
pub(crate) struct Plan {
    chain: Chain,
    chosen: Chosen,
    /// The work as the pattern's solvers see it.
    work: Workload,
}

impl Plan {
    /// Chooses the solver that is soonest done with any one of `works`.
    pub fn new(chain: Chain, works: &[Workload], settings: &Settings, job: &Job) -> Result<Self> {
        // The pattern's own factor stands for the chain's, so iteration counts by the ratio of their prices.
        let weighed = |&work: &Workload| {
            let proven = Workload {
                columns: directed::COLUMN * work.columns,
                solves: directed::COLUMN * work.solves,
                ..work
            };
            (proven + Workload::solves(SHARE_SOLVES)) * (directed::ITERATING / directed::FACTOR)
        };
        let works: Vec<Workload> = works.iter().map(weighed).collect();
        let chosen = chain.with_pattern(false, |pattern| pattern.choose(&works, settings, job))?;
        let plan = Self { chain, chosen, work: works.first().copied().unwrap_or_default() };
        settings.memory.check("the solver", plan.bytes(), MORE_MEMORY).map(|()| plan)
    }

    pub fn kind(&self) -> SolverKind {
        if self.chosen.analysis.is_some() { SolverKind::Cholesky } else { SolverKind::Cg }
    }

    /// The seconds on one core to make the solver and do `work`.
    pub fn seconds(&self, work: Workload) -> f64 {
        self.setup() + seconds(self.kind(), self.chosen.prices, self.chain.len(), work)
    }

    /// The seconds of iteration after which a factor might have been better.
    pub fn patience(&self) -> f64 {
        directed::FACTOR * self.chosen.patience
    }

    fn setup(&self) -> f64 {
        self.chosen.prices.setup
            * if self.chosen.analysis.is_some() { directed::FACTOR } else { directed::PRECONDITIONING }
    }

    fn bytes(&self) -> u64 {
        match self.chosen.analysis {
            Some(_) => 2 * self.chosen.peak,
            None => {
                self.chosen.peak
                    + ARC_BYTES * self.chain.rows.heads.len() as u64
                    + Iterative::worker_bytes(self.chain.len())
            }
        }
    }

    /// Makes the solver. A factor also names a node that would make a much better ground, if there is one.
    pub fn build(self, settings: &Settings, job: &Job) -> Result<(Solver, Option<u32>)> {
        let (mut reserved, setup) =
            (settings.memory.reserve("the solver", self.bytes(), MORE_MEMORY)?, self.setup());
        let Self { chain, chosen: Chosen { prices, order, analysis, .. }, work } = self;
        let is_open = chain.is_open;
        let Some(analysis) = analysis else {
            job.monitor.start("preconditioning", 1, setup)?;
            let Balanced { solver, order, shares } =
                Iterative::balance(chain, &order, prices, work, settings, job)?;
            return Ok((Solver::new(Way::Iterative(solver), order, shares, reserved), None));
        };
        let (rows, placed) = (chain.rows, &order);
        let lu = Lu::new(analysis, move || Entries::new(placed, |nodes| rows.arcs(nodes)), settings, job)?;
        let factor = Direct::new(lu, &settings.memory);
        reserved.shrink_to(factor.lu.bytes());
        if is_open && !factor.is_sound() {
            return Err(Error::Overflow { what: "the time that a walk stays among some nodes" });
        }
        let (shares, better) = (!is_open).then(|| factor.shares()).transpose()?.unzip();
        let better = better.flatten().map(|position| order[position as usize]);
        Ok((Solver::new(Way::Direct(factor), order, shares, reserved), better))
    }
}
