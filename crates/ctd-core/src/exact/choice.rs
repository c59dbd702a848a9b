//! Choosing a network's solver by predicted time and memory.
//!
//! Ordering is itself slow where the factor is hopeless, so the factor's cost is first guessed from a
//! breadth-first search, and the network is ordered only if that guess or the stakes justify it.

use crate::solver::cg::ConjugateGradients;
use crate::solver::cholesky::{Cholesky, Symbolic};
use crate::solver::peel::{Peeled, peel};
use crate::solver::{Network, Prices, Solver};
use crate::{Error, Job, Result, Settings, SolverKind, Workload};

/// Seconds that ordering and analysis take for each edge: usually, and at worst, on an expander
/// of five million edges; that grows faster than the edges do.
const ORDERING: f64 = 2.5e-7;
const WORST_ORDERING: f64 = 1.2e-5;

/// The share of the iterative solver's time that may be staked on an ordering against the odds.
const STAKE: f64 = 0.1;

/// Solves that take this many times the set-up repay a better memory layout.
const MANY_SOLVES: f64 = 5.0;

/// A network with the solver chosen for it, before the costly part.
pub(super) struct Plan {
    network: Network,
    way: Way,
    pub prices: Prices,
    /// The bytes that the solver needs at least.
    pub memory: u64,
}

enum Way {
    Iterative { peeled: Peeled, many_solves: bool },
    Direct(Symbolic),
}

impl Plan {
    pub fn new(mut network: Network, workload: Workload, settings: &Settings, job: &Job) -> Result<Self> {
        let (peeled, nodes) = (peel(&network), network.len());
        let total = |prices: Prices| prices.setup + workload.seconds(prices, nodes);
        let iterative = ConjugateGradients::predict(&peeled, network.level_ends.len());
        let OrderingSeconds { usual, worst } = ordering_seconds(&peeled);
        let worth_ordering = || {
            usual + total(guess_factor(&network, &peeled)) < total(iterative)
                || worst < STAKE * total(iterative)
        };
        if settings.solver.map_or_else(worth_ordering, |kind| kind == SolverKind::Cholesky) {
            job.monitor.start("ordering", 1, usual)?;
            let symbolic = Symbolic::new(&network, &peeled)?;
            let (mut prices, (kept, working)) = (symbolic.prices(), symbolic.memory());
            if 2 * kept + working > settings.memory {
                prices.table = f64::INFINITY;
            }
            if settings.solver.is_some() || total(prices) <= total(iterative) {
                let memory = kept + working;
                if memory <= settings.memory {
                    network.edges = Vec::new();
                    return Ok(Self { network, way: Way::Direct(symbolic), prices, memory });
                }
                if settings.solver.is_some() {
                    let remedy = "--method cg needs far less";
                    return Err(Error::Memory {
                        what: "the Cholesky factor",
                        needed: memory,
                        allowed: settings.memory,
                        remedy,
                    });
                }
                job.monitor
                    .note("the Cholesky factor would be faster but does not fit in memory, so cg is used")?;
            }
        }
        network.edges = Vec::new();
        let many_solves = workload.seconds(iterative, nodes) > MANY_SOLVES * iterative.setup;
        let (own, block) = ConjugateGradients::memory(&peeled);
        Ok(Self {
            network,
            way: Way::Iterative { peeled, many_solves },
            prices: iterative,
            memory: own + block,
        })
    }

    pub fn len(&self) -> usize {
        self.network.len()
    }

    pub fn kind(&self) -> SolverKind {
        match self.way {
            Way::Iterative { .. } => SolverKind::Cg,
            Way::Direct(_) => SolverKind::Cholesky,
        }
    }

    /// Returns the solver, the graph's node at each of its positions, and the network's scale.
    pub fn build(self, settings: &Settings, job: &Job) -> Result<(Box<dyn Solver>, Vec<u32>, f64)> {
        let (solver, mut order): (Box<dyn Solver>, _) = match self.way {
            Way::Iterative { peeled, many_solves } => {
                job.monitor.start("preconditioning", 1, self.prices.setup)?;
                ConjugateGradients::new(peeled, self.prices, many_solves, settings, job)
                    .map(|(solver, order)| (Box::new(solver) as _, order))?
            }
            Way::Direct(symbolic) => Cholesky::new(symbolic, settings, job)
                .map(|(solver, order)| (Box::new(solver) as _, order))?,
        };
        order.iter_mut().for_each(|node| *node = self.network.nodes[*node as usize]);
        Ok((solver, order, self.network.scale))
    }
}

/// How long ordering and analysis take.
pub(crate) struct OrderingSeconds {
    pub usual: f64,
    pub worst: f64,
}

pub(crate) fn ordering_seconds(peeled: &Peeled) -> OrderingSeconds {
    let edges = peeled.edges.len() as f64;
    let usual = ORDERING * edges;
    OrderingSeconds { usual, worst: usual.max(WORST_ORDERING * edges * (edges / 5e6).powf(0.7)) }
}

/// Each breadth-first level separates the network, and the factor is about dense on its widest
/// separator.
pub(crate) fn guess_factor(network: &Network, peeled: &Peeled) -> Prices {
    let mut rest = peeled.rest.as_slice();
    let width =
        |&end: &u32| rest.split_off(..rest.partition_point(|&node| node < end)).map_or(0, <[u32]>::len);
    let widest = network.level_ends.iter().map(width).max().unwrap_or(0) as f64;
    let nodes = network.len() as f64;
    // A plane's levels hold about 2√n nodes. Wider ones mean more dimensions, and fill far beyond one level.
    let core = peeled.rest.len() as f64;
    let crowding = (widest * widest / (4.0 * core)).clamp(1.0, 16.0);
    let setup = 1e-7 * nodes
        + 5e-7 * peeled.edges.len() as f64
        + (2.0 * crowding * widest.powi(3)).min(core.powi(3) / 12.0) / 28e9;
    let column = 1e-8 * nodes + 2e-9 * widest * widest;
    Prices {
        setup,
        pair: 2e-6 + 1e-10 * widest * widest,
        column,
        projection: column / 2.0,
        table: 1.5 * setup,
    }
}
