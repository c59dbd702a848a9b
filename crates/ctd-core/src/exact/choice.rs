//! Choosing a network's solver by predicted time and memory.
//!
//! Ordering is itself slow where the factor is hopeless, so the factor's cost is first guessed from a
//! breadth-first search, and the network is ordered only if that guess or the stakes justify it.

use crate::solver::cg::ConjugateGradients;
use crate::solver::cholesky::{Cholesky, Symbolic, prices_by_size};
use crate::solver::peel::{Peeled, peel};
use crate::solver::{Network, Prices, Solver};
use crate::support::prices::{climbing, factoring, ordering};
use crate::{Job, Result, Settings, SolverKind, Workload};

/// The worst price of ordering an edge holds at this many edges, and grows with this power of their number.
const WORST_AT_EDGES: f64 = 5e6;
const WORST_GROWTH: f64 = 0.7;

/// The bytes held while a network is ordered, for each node and each edge.
const ORDERING_NODE_BYTES: usize = 100;
const ORDERING_EDGE_BYTES: usize = 52;

/// A plane's levels hold about this many times √n nodes. Wider ones mean more dimensions, and fill
/// beyond one level by the square of the excess, up to a limit.
const PLANE_WIDTH: f64 = 2.0;
const MOST_CROWDING: f64 = 16.0;

/// With a widest level of w nodes: the operations of factoring over w³, and over w² the entries of the
/// factor and those on a pair's paths. A dense factor of n nodes takes the last times n³ operations.
const LEVEL_FLOPS: f64 = 2.0;
const LEVEL_ENTRIES: f64 = 5.0;
const LEVEL_PATH_ENTRIES: f64 = 2.0;
const DENSE_FLOPS: f64 = 1.0 / 12.0;

/// Work is planned again only once it has grown by this factor, so that looks take a bounded share of it.
const REGROWTH: f64 = 1.5;

/// Other work may suit a factor better, so it is taken to save at least this share of iteration's time.
const LEAST_SAVING: f64 = 0.25;

/// The share of the iterative solver's time that may be staked on an ordering against the odds.
const STAKE: f64 = 0.1;

/// Solves that take this many times the set-up repay a better memory layout.
const MANY_SOLVES: f64 = 5.0;

/// A network with the solver chosen for it, before the costly part.
pub(super) struct Plan {
    network: Network,
    way: Way,
    pub prices: Prices,
    /// The bytes that the solver keeps, and the most that it needs while it is made.
    pub kept: u64,
    pub peak: u64,
    /// The seconds of iteration after which a factor might have been better.
    pub patience: f64,
}

enum Way {
    Iterative { peeled: Peeled, many_solves: bool },
    Direct(Symbolic),
}

impl Plan {
    /// Chooses the solver that is soonest done with any one of `works`.
    pub fn new(mut network: Network, works: &[Workload], settings: &Settings, job: &Job) -> Result<Self> {
        let (peeled, nodes) = (peel(&network), network.len());
        let work =
            |prices| works.iter().map(|work| work.price(prices, nodes)).reduce(f64::min).unwrap_or(0.0);
        let total = |prices: Prices| prices.setup + work(prices);
        let iterative = ConjugateGradients::predict(
            nodes,
            peeled.rest.len(),
            peeled.edges.len(),
            network.level_ends.len(),
        );
        let break_even = |factor: Prices| {
            let saving = 1.0 - work(factor) / work(iterative).max(f64::MIN_POSITIVE);
            iterative.setup + (factor.setup - iterative.setup) / saving.max(LEAST_SAVING)
        };
        let OrderingSeconds { usual, worst } = ordering_seconds(&peeled);
        let guess = guess_factor(&network, &peeled);
        let guess = Prices { setup: usual + guess.setup, ..guess };
        let is_worth_ordering = total(guess) < total(iterative) || worst < STAKE * total(iterative);
        let mut patience = settings.solver.map_or(break_even(guess).min(worst / STAKE), |_| f64::INFINITY);

        let ordering_bytes = (ORDERING_NODE_BYTES * nodes + ORDERING_EDGE_BYTES * network.edges.len()) as u64;
        let fits = |bytes: u64| match settings.memory.check("the Cholesky factor", bytes, iterate_instead()) {
            Err(_) if settings.solver.is_none() => {
                let note = "the Cholesky factor would be faster but does not fit in memory, so cg is used";
                job.monitor.note(note).map(|()| false)
            }
            checked => checked.map(|()| true),
        };
        if settings.solver.map_or(is_worth_ordering, |kind| kind == SolverKind::Cholesky) {
            patience = f64::INFINITY;
            if fits(ordering_bytes)? {
                job.monitor.start("ordering", 1, usual)?;
                let symbolic = Symbolic::new(&network, &peeled)?;
                let (mut prices, bytes) = (symbolic.prices(), symbolic.memory());
                let (kept, peak) = (bytes.kept, bytes.kept + bytes.working);
                if peak + bytes.table > settings.memory.spare() {
                    prices.table = f64::INFINITY;
                }
                if settings.solver.is_none() && total(prices) > total(iterative) {
                    if peak <= settings.memory.spare() {
                        patience = break_even(Prices { setup: usual + prices.setup, ..prices });
                    }
                } else if fits(peak)? {
                    network.edges = Vec::new();
                    return Ok(Self { network, way: Way::Direct(symbolic), prices, kept, peak, patience });
                }
            }
        }
        network.edges = Vec::new();
        let many_solves = work(iterative) > MANY_SOLVES * (iterative.setup + iterative.call);
        let (kept, patience) =
            (ConjugateGradients::memory(&peeled), patience.max(REGROWTH * total(iterative)));
        Ok(Self {
            network,
            way: Way::Iterative { peeled, many_solves },
            prices: iterative,
            kept,
            peak: kept,
            patience,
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
    let usual = ordering::EDGE * edges;
    let worst = ordering::WORST_EDGE * edges * (edges / WORST_AT_EDGES).powf(WORST_GROWTH);
    OrderingSeconds { usual, worst: usual.max(worst) }
}

/// Each breadth-first level separates the network, and the factor is about dense on its widest
/// separator.
pub(crate) fn guess_factor(network: &Network, peeled: &Peeled) -> Prices {
    let mut rest = peeled.rest.as_slice();
    let width =
        |&end: &u32| rest.split_off(..rest.partition_point(|&node| node < end)).map_or(0, <[u32]>::len);
    let widest = network.level_ends.iter().map(width).max().unwrap_or(0) as f64;
    let (nodes, core, square) = (network.len() as f64, peeled.rest.len() as f64, widest * widest);
    let crowding = (square / (PLANE_WIDTH.powi(2) * core)).clamp(1.0, MOST_CROWDING);
    let flops = (LEVEL_FLOPS * crowding * widest.powi(3)).min(DENSE_FLOPS * core.powi(3));
    let setup = factoring::GUESSED_NODE * nodes
        + factoring::GUESSED_EDGE * peeled.edges.len() as f64
        + factoring::FLOP * flops;
    let pair = climbing::GUESSED_PAIR + climbing::ENTRY * LEVEL_PATH_ENTRIES * square;
    prices_by_size(setup, pair, nodes, LEVEL_ENTRIES * square)
}

/// The remedy for a factor that does not fit.
pub(super) fn iterate_instead() -> crate::Message {
    crate::message!("{} needs far less", crate::setting::METHOD.is(SolverKind::Cg))
}
