//! Choosing a network's solver by predicted time and memory.

use crate::solver::cg::{ConjugateGradients, Extent};
use crate::solver::cholesky::outlook::{self, OrderingSeconds};
use crate::solver::cholesky::{Cholesky, Footprint, Symbolic};
use crate::solver::peel::{Peeled, peel};
use crate::solver::{Network, Prices, Solver, permuted};
use crate::support::prices::dissecting;
use crate::{Job, Result, Settings, SolverKind, Workload};

/// The bytes held while a network is ordered, for each node and each edge.
const ORDERING_NODE_BYTES: usize = 100;
const ORDERING_EDGE_BYTES: usize = 52;

/// Work is planned again only once it has grown by this factor, so that looks take a bounded share of it.
const REGROWTH: f64 = 1.25;

/// Other work may suit a factor better, so it is taken to save at least this share of iteration's time.
const LEAST_SAVING: f64 = 0.25;

/// The share of the iterative solver's time that may be staked against the odds: on ordering the whole
/// network, and on one more ball of it.
const STAKE: f64 = 0.1;
const BALL_STAKE: f64 = 0.01;

/// A second order, by dissection, may take this share of the time that the first one's fill would.
/// It seldom divides that by more than the second number.
const DISSECTION_STAKE: f64 = 0.15;
const MOST_DISSECTION_GAIN: f64 = 6.0;

/// A factor that was asked for is ordered unseen if a refusal would still come within this many seconds.
const PROMPT_REFUSAL: f64 = 4.0;

/// Solves that take this many times the set-up repay a better memory layout.
const MANY_SOLVES: f64 = 5.0;

/// A network with the solver chosen for it, before the costly part.
pub(super) struct Choice {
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
    Iterative { peeled: Peeled, extent: Extent, many_solves: bool },
    Direct(Symbolic),
}

/// What a look at the factor found.
enum Verdict<T> {
    Promising(T),
    /// With the prices that it may have, if it may fit in memory.
    Slower(Option<Prices>),
}

/// One network's work, and what the iterative solver would charge for it.
struct Contest<'a> {
    network: &'a Network,
    peeled: &'a Peeled,
    works: &'a [Workload],
    iterative: Prices,
    ordering: OrderingSeconds,
    settings: &'a Settings,
    job: &'a Job,
}

impl Choice {
    /// Chooses the solver that is soonest done with any one of `works`.
    pub fn new(mut network: Network, works: &[Workload], settings: &Settings, job: &Job) -> Result<Self> {
        let peeled = peel(&network);
        let extent = Extent {
            nodes: network.len() as u32,
            core_nodes: peeled.rest.len() as u32,
            core_edges: peeled.edges.len() as u32,
            levels: network.level_ends.len() as u32,
        };
        let (iterative, ordering) = (extent.prices(), outlook::ordering_seconds(peeled.edges.len()));
        let contest =
            Contest { network: &network, peeled: &peeled, works, iterative, ordering, settings, job };
        let (way, prices, [kept, peak], patience) = match contest.judge()? {
            Verdict::Promising(symbolic) => {
                let bytes = symbolic.memory();
                let prices = contest.within_memory(symbolic.prices(), bytes);
                (Way::Direct(symbolic), prices, [bytes.kept, bytes.peak()], f64::INFINITY)
            }
            Verdict::Slower(rival) => {
                let patience = rival.map_or(f64::INFINITY, |rival| contest.patience(rival));
                let many_solves = contest.work(iterative) > MANY_SOLVES * (iterative.setup + iterative.call);
                (Way::Iterative { peeled, extent, many_solves }, iterative, [extent.memory(); 2], patience)
            }
        };
        network.edges = Vec::new();
        Ok(Self { network, way, prices, kept, peak, patience })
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

    /// The graph's node for each of the network's, and the analysed factor if that is the way.
    pub fn into_analysis(self) -> (Vec<u32>, Option<Symbolic>) {
        (self.network.nodes, if let Way::Direct(symbolic) = self.way { Some(symbolic) } else { None })
    }

    /// Returns the solver, the graph's node at each of its positions, and the network's scale.
    pub fn build(self, settings: &Settings, job: &Job) -> Result<(Solver, Vec<u32>, f64)> {
        let (solver, order) = match self.way {
            Way::Iterative { peeled, extent, many_solves } => {
                job.monitor.start("preconditioning", 1, self.prices.setup)?;
                let (solver, order) = ConjugateGradients::new(peeled, extent, many_solves, settings, job)?;
                (Solver::Iterative(solver.into()), order)
            }
            Way::Direct(symbolic) => {
                let (factor, order) = Cholesky::new(symbolic, settings, job)?;
                (Solver::Direct(factor.into()), order)
            }
        };
        Ok((solver, permuted(&self.network.nodes, &order), self.network.scale))
    }
}

impl Contest<'_> {
    /// The seconds of the cheapest of the works, once prepared.
    fn work(&self, prices: Prices) -> f64 {
        Workload::least_price(self.works, prices, self.network.len())
    }

    fn total(&self, prices: Prices) -> f64 {
        prices.setup + self.work(prices)
    }

    /// Whether a factor that is still to be ordered would win at these `prices`.
    fn would_win(&self, prices: Prices) -> bool {
        self.ordering.usual + self.total(prices) < self.total(self.iterative)
    }

    /// The seconds of iteration at which a factor of these prices would draw level.
    fn patience(&self, rival: Prices) -> f64 {
        let saving = 1.0 - self.work(rival) / self.work(self.iterative).max(f64::MIN_POSITIVE);
        let behind = self.ordering.usual + rival.setup - self.iterative.setup;
        let level = self.iterative.setup + behind / saving.max(LEAST_SAVING);
        // From there on the network is ordered whatever the odds.
        let staked = self.ordering.worst / STAKE;
        let patience = if self.total(self.iterative) < staked { level.min(staked) } else { level };
        patience.max(REGROWTH * self.total(self.iterative))
    }

    fn within_memory(&self, prices: Prices, bytes: Footprint) -> Prices {
        match self.settings.memory.spare() {
            spare if bytes.peak() + bytes.table <= spare => prices,
            spare if bytes.peak() <= spare => Prices { table: f64::INFINITY, ..prices },
            _ => Prices { setup: f64::INFINITY, ..prices },
        }
    }

    /// Whether `what` fits in `bytes`. If not, that is an error where the factor was asked for, and else a note.
    fn fits(&self, what: &'static str, bytes: u64) -> Result<bool> {
        match self.settings.memory.check(what, bytes, iterate_instead()) {
            Err(_) if self.settings.solver.is_none() => {
                let note = "the Cholesky factor would be faster but does not fit in memory, so cg is used";
                self.job.monitor.note(note).map(|()| false)
            }
            checked => checked.map(|()| true),
        }
    }

    /// The analysed factor, if that is the way.
    fn judge(&self) -> Result<Verdict<Symbolic>> {
        match self.settings.solver {
            Some(SolverKind::Cg) => return Ok(Verdict::Slower(None)),
            Some(SolverKind::Cholesky) => self.refuse_early()?,
            None => {
                if let Verdict::Slower(rival) = self.survey()? {
                    return Ok(Verdict::Slower(rival));
                }
            }
        }
        let bytes = ORDERING_NODE_BYTES * self.network.len() + ORDERING_EDGE_BYTES * self.network.edges.len();
        if !self.fits("ordering the Cholesky factor", bytes as u64)? {
            return Ok(Verdict::Slower(None));
        }
        let symbolic = self.analyse()?;
        let (prices, bytes) = (symbolic.prices(), symbolic.memory());
        let afforded = self.within_memory(prices, bytes);
        let judged = if afforded.setup.is_finite() { afforded } else { prices };
        Ok(if self.settings.solver.is_none() && self.total(judged) > self.total(self.iterative) {
            Verdict::Slower(afforded.setup.is_finite().then_some(afforded))
        } else if self.fits("the Cholesky factor", bytes.peak())? {
            Verdict::Promising(symbolic)
        } else {
            Verdict::Slower(None)
        })
    }

    /// The quickest factor that is worth looking for.
    fn analyse(&self) -> Result<Symbolic> {
        let afforded = |prices, bytes| self.total(self.within_memory(prices, bytes));
        self.job.monitor.start("ordering", 1, self.ordering.usual)?;
        let first = Symbolic::new(self.network, self.peeled)?.with_best_root(afforded);
        let (prices, bytes) = (first.prices(), first.memory());

        let search = dissecting::EDGE * self.peeled.edges.len() as f64;
        let by_iteration = self.settings.solver.map_or(self.total(self.iterative), |_| f64::INFINITY);
        // The part of the time that comes from fill, which is all that another order could save.
        let from_fill = self.total(prices) - self.total(outlook::best_factor(self.peeled));
        let may_win = self.total(prices) / MOST_DISSECTION_GAIN + search < by_iteration;
        if !may_win || search > DISSECTION_STAKE * from_fill {
            return Ok(first);
        }
        self.job.monitor.start("dissecting", 1, search)?;
        let second = Symbolic::dissected(self.network, self.peeled)?.with_best_root(afforded);
        // Where neither fits, the smaller is the one to name.
        let is_better = (afforded(second.prices(), second.memory()), second.memory().peak())
            < (afforded(prices, bytes), bytes.peak());
        Ok(if is_better { second } else { first })
    }

    /// Whether the network is worth ordering.
    fn survey(&self) -> Result<Verdict<()>> {
        let (by_iteration, best) = (self.total(self.iterative), outlook::best_factor(self.peeled));
        if self.ordering.worst < STAKE * by_iteration
            || self.would_win(outlook::guess_factor(self.network, self.peeled))
        {
            return Ok(Verdict::Promising(()));
        }
        // Calls that repeat pay for a late factor twice, so for them it is better to look too soon.
        let leanest = outlook::leanest_factor(self.peeled);
        let repeats = self.works.iter().any(|work| work.calls > 1.0);
        if !self.would_win(if repeats { leanest } else { best }) {
            return Ok(Verdict::Slower(Some(leanest)));
        }
        for look in outlook::looks(self.peeled) {
            let look = look?;
            self.job.monitor.check()?;
            if look.least_bytes > self.settings.memory.spare() {
                return Ok(Verdict::Slower(None));
            }
            let is_worth_a_bet = look.next_risk < BALL_STAKE * by_iteration && self.would_win(look.least);
            if !self.would_win(look.likely) && !is_worth_a_bet {
                return Ok(Verdict::Slower(Some(look.likely)));
            }
        }
        Ok(Verdict::Promising(()))
    }

    /// Fails if a part of the factor is too large already, where ordering all of it might take long.
    fn refuse_early(&self) -> Result<()> {
        let is_safe = self.ordering.worst < PROMPT_REFUSAL
            || self.network.grounds.len() > 1
            || outlook::guess_factor(self.network, self.peeled).setup < self.ordering.worst;
        if !is_safe {
            for look in outlook::looks(self.peeled) {
                self.job.monitor.check()?;
                self.fits("even a part of the Cholesky factor", look?.least_bytes)?;
            }
        }
        Ok(())
    }
}

/// The remedy for a factor that does not fit.
pub(super) fn iterate_instead() -> crate::Message {
    crate::message!("{} needs far less", crate::setting::METHOD.is(SolverKind::Cg))
}
