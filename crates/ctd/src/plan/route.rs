//! From a query to the route that answers it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ctd_approx::{Host, Reached, Sampled, Sampler, Size, Sketch, Sketcher, Stored, Turn};
use ctd_core::flows::Found;
use ctd_core::memory::Reserved;
use ctd_core::spectrum::{Eigensolver, LowRank};
use ctd_core::{
    Error, Estimate, Exact, Graph, Job, Mass, Measure, Node, Pair, Pseudoinverse, Result, Settings, Workload,
    message, prices, setting,
};
use ctd_directed::work;

use super::approximation::{Approximation, Offer, Sketching, Way};
use super::arcs;
use super::demand::Demand;
use super::solvers::Quote;
use crate::index::Index;
use crate::options::Method;

/// The pairs expected of an index that is kept. Many more would stake minutes on ordering hopeless graphs.
const KEPT_PAIRS: usize = 3000;

/// Up to this many vectors, the basis of an eigensolver costs no more than a pass over each.
const SMALL_BASIS: f64 = 256.0;

/// A question for an [`Index`], with its options. Only this crate's types are queries.
pub trait Query {
    /// What it gives.
    type Answer;

    /// The command that asks it.
    #[doc(hidden)]
    const NAME: &'static str;

    /// Fails if it makes no sense on any graph.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Fails unless it has a meaning for a directed graph. A query that admits one must look for the index's chains.
    #[doc(hidden)]
    fn admit_arcs(&self) -> Result<()> {
        Err(Error::Directed { what: Self::NAME.into() })
    }

    /// What it takes, or why it makes no sense on this graph.
    #[doc(hidden)]
    fn demand(&self, index: &Index) -> Result<Demand>;

    #[doc(hidden)]
    fn answer(&self, route: &Route) -> Result<Self::Answer>;
}

/// A query whose rows can be taken as they come, so that memory does not grow with their number.
pub trait Rows: Query {
    #[doc(hidden)]
    fn rows<E: From<Error>>(
        &self,
        route: &Route,
        sink: impl FnMut(&Self::Answer) -> Result<(), E>,
    ) -> Result<(), E>;
}

/// The way to a query's answer, prepared, with its memory set aside.
#[derive(Debug)]
pub struct Route {
    pub(crate) index: Index,
    pub(crate) way: Way,
    demand: Demand,
    seconds: f64,
    /// Whether a note has said why an answer is infinite.
    pub(crate) has_explained: AtomicBool,
    _memory: Reserved,
}

/// A choice among offers.
struct Choice {
    way: Way,
    seconds: f64,
    has_new_solvers: bool,
}

impl Index {
    /// Answers `query`.
    pub fn ask<Q: Query>(&self, query: &Q) -> Result<Q::Answer> {
        self.admit(query)?;
        query.answer(&self.plan(query.demand(self)?)?)
    }

    /// Every way to a query's answer starts here.
    pub(crate) fn admit(&self, query: &impl Query) -> Result<()> {
        query.validate()?;
        if self.graph().is_directed() { query.admit_arcs() } else { Ok(()) }
    }

    /// Hands `sink` the rows of `query` a block at a time. An error from it ends the work.
    pub fn stream<Q: Rows, E: From<Error>>(
        &self,
        query: &Q,
        sink: impl FnMut(&Q::Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        query.rows(&self.route(query)?, sink)
    }

    /// Prepares for `query`, whose parts the route can then [answer](Route::answer) one by one.
    pub fn route(&self, query: &impl Query) -> Result<Route> {
        self.admit(query)?;
        self.plan(Demand { answer_bytes: 0, ..query.demand(self)? })
    }

    /// Prepares once and for all, for queries that together amount to `query`.
    pub fn prepare_for(&self, query: &impl Query) -> Result<Route> {
        if let Some(chains) = self.chains() {
            let route = self.route(query)?;
            let Demand { arcs_solved, arcs_sketched, .. } = route.demand;
            chains.prepare(if route.way == Way::Solves { arcs_solved } else { arcs_sketched }, &self.job)?;
            return Ok(route);
        }
        self.solvers().reopen();
        self.route(query).inspect(|_| self.solvers().settle())
    }

    /// Prepares once and for all, for queries at length: a factor wherever one is within reach, and any
    /// sketch stored.
    pub fn prepare(&self) -> Result<()> {
        if let Some(chains) = self.chains() {
            let work = work::pairs(KEPT_PAIRS, &[Measure::Commute]);
            return chains.prepare(work, &self.job);
        }
        self.solvers().reopen();
        let demand = Demand::lengths(Workload::pairs(KEPT_PAIRS), KEPT_PAIRS);
        self.plan(Demand { needs_coordinates: true, ..demand })?.inverse(&[])?;
        self.solvers().settle();
        Ok(())
    }

    /// The stored sketch, after [`prepare`](Self::prepare); none if solves serve this index or its graph
    /// is directed, and an error if memory does not hold it.
    pub fn sketch(&self) -> Result<Option<&Sketch>> {
        let (Some(sketching), None) = (self.approximation.sketching(), self.chains()) else {
            return Ok(None);
        };
        if sketching.stored.get().is_none() {
            self.prepare()?;
        }
        sketching.stored.get().map(|stored| stored.as_ref().map_err(Error::clone)?.whole()).transpose()
    }

    pub(crate) fn plan(&self, demand: Demand) -> Result<Route> {
        let bytes = demand.working_bytes.saturating_add(demand.answer_bytes);
        let _memory = self.memory().reserve("the answer", bytes, "ask for less at a time")?;
        let is_at_hand = self.approximation.sketching().is_some_and(|sketching| sketching.kept().is_some());
        let open = if is_at_hand { Demand { lengths: Workload::default(), ..demand } } else { demand };
        let (way, seconds) = match self.chains() {
            Some(chains) => arcs::choose(chains, &demand, &self.approximation, &self.job)?,
            None => {
                // A query that machines share is planned again for each of its parts, and must come out the same.
                let all = if self.job.monitor.crew().is_some() { open } else { self.solvers().enter(open) };
                self.choose(&demand, &all, None).map(|choice| (choice.way, choice.seconds))?
            }
        };
        Ok(Route { index: self.clone(), way, demand, seconds, has_explained: false.into(), _memory })
    }

    /// Picks the cheapest way for `demand`, on the best solvers for `all` that is expected, forecasts its
    /// time and prepares those solvers. A sketch is taken to need `columns`, or else the usual number.
    fn choose(&self, demand: &Demand, all: &Demand, columns: Option<usize>) -> Result<Choice> {
        let (graph, spare) = (self.undirected(), self.memory().spare());
        let (offers, overall) =
            [demand, all].map(|demand| self.approximation.offers(demand, graph, columns, spare)).into();
        if let [Offer { way, work }] = offers[..]
            && work == Workload::default()
        {
            let seconds = self.job.monitor.forecast(demand.seconds, None)?;
            return Ok(Choice { way, seconds, has_new_solvers: false });
        }
        let quote =
            self.solvers().quote(&Vec::from_iter(overall.iter().map(|offer| offer.work)), &self.job)?;
        let price = |offer: &Offer| quote.seconds(offer.work) + demand.seconds;
        let cheapest = |offers: &[Offer]| {
            *offers.iter().min_by(|a, b| price(a).total_cmp(&price(b))).expect("there is always an offer")
        };
        // A sketch is stored once that would have been the cheapest way to all the queries so far.
        let should_store = columns.is_none() && cheapest(&overall).way == Way::Stored;
        let stored = offers.iter().copied().find(|offer| should_store && offer.way == Way::Stored);
        let chosen = stored.unwrap_or_else(|| cheapest(&offers));

        let would_sketch = matches!(*self.approximation, Approximation::None) && demand.has_lengths();
        let rough = Approximation::Sketch(Sketching::allowed(Size::DEFAULT_ERROR));
        let with_sketch = would_sketch.then(|| cheapest(&rough.offers(demand, graph, None, spare)));
        let with_sketch = with_sketch.filter(|offer| offer.way != Way::Solves).as_ref().map(price);
        let seconds = self.job.monitor.forecast(price(&chosen), with_sketch)?;
        let has_new_solvers = matches!(quote, Quote::Prospective(_));
        self.solvers().accept(quote, chosen.way != Way::Solves, &self.job)?;
        Ok(Choice { way: chosen.way, seconds, has_new_solvers })
    }

    /// The best solvers for `work` and all before it, for a query that learns its work as it goes.
    pub(crate) fn solvers_for(&self, work: Workload) -> Result<Exact> {
        self.plan(Demand::solves(work + Workload { calls: 1.0, ..Workload::default() }))?;
        Ok(self.solvers().current().expect("a plan with solves prepares solvers"))
    }

    /// Runs `query` on an eigensolver that shares this index's solvers.
    pub(crate) fn spectrally<R>(&self, query: impl FnOnce(&Eigensolver<'_>) -> Result<R>) -> Result<R> {
        let exact = &|work: Workload| {
            // Each solved vector is also set against the basis, which grows with their number.
            let entries = work.projections * self.graph().node_count() as f64;
            let basis = (work.projections / SMALL_BASIS).max(1.0);
            self.solvers_for(work + Workload::seconds(prices::eigenvalues::NODE * entries * basis))
        };
        query(&Eigensolver { graph: self.undirected(), exact, settings: &self.settings, job: &self.job })
    }

    /// The same index, allowed a sketch of this `error` in place of what its options allow.
    pub(crate) fn allowing(&self, error: f64) -> Self {
        Self { approximation: Arc::new(Approximation::Sketch(Sketching::allowed(error))), ..self.clone() }
    }
}

impl Route {
    /// Answers `part`, which is the query that the route was made for, or one batch of it.
    pub fn answer<Q: Query>(&self, part: &Q) -> Result<Q::Answer> {
        self.index.admit(part)?;
        part.answer(self)
    }

    /// The approximation that it takes, if any.
    pub fn approximation(&self) -> Option<Method> {
        match self.way {
            Way::Solves => None,
            Way::Streamed | Way::Stored => Some(Method::Sketch),
            Way::LowRank => Some(Method::LowRank),
        }
    }

    /// The time that was forecast for the whole query, preparation included.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    pub(crate) fn job(&self) -> &Job {
        &self.index.job
    }

    /// The answer of `work`, which makes a solver of its own. That goes into the index's report.
    pub(crate) fn on_own_solver<T>(
        &self,
        work: impl FnOnce(&Graph, &Settings, &Job) -> Result<Found<T>>,
    ) -> Result<T> {
        let Found { answer, solver } = work(self.graph(), &self.index.settings, self.job())?;
        solver.into_iter().for_each(|kind| self.index.solvers().enter_other(kind));
        Ok(answer)
    }

    /// The seconds on one core that further `work` would take.
    pub(crate) fn price(&self, work: Workload) -> f64 {
        let guess = || Exact::guess_seconds(self.graph(), work);
        self.index.solvers().current().map_or_else(guess, |exact| exact.seconds(work))
    }

    /// What gives L⁺. A sketch that is stored now meets its error over the pairs `typical` too.
    pub(crate) fn inverse(&self, typical: &[Pair]) -> Result<Box<dyn Pseudoinverse + '_>> {
        if let Some(low_rank) = self.low_rank()? {
            return Ok(Box::new(Truncated { route: self, low_rank }));
        }
        Ok(match self.sketcher(typical)? {
            Some(sketcher) => Box::new(sketcher),
            None => Box::new(self.solvers(self.demand.solves)?),
        })
    }

    /// The low-rank form, if the index has one; it is made now if need be.
    pub(crate) fn low_rank(&self) -> Result<Option<&LowRank>> {
        let Approximation::LowRank { rank, made } = &*self.index.approximation else { return Ok(None) };
        ctd_core::cached(made, || self.index.spectrally(|solver| LowRank::new(solver, *rank))).map(Some)
    }

    /// What estimates squared lengths, if a sketch is the way.
    pub(crate) fn sketcher(&self, typical: &[Pair]) -> Result<Option<Sketcher<'_>>> {
        let Some(sketching) = self.sketching() else { return Ok(None) };
        let stored = match self.stored_sketch(typical) {
            Err(Error::Memory { .. }) => None,
            stored => stored?,
        };
        Ok(Some(Sketcher { stored, may_solve: !sketching.is_forced, ..Sketcher::new(self, sketching.size) }))
    }

    /// Values that have draws of their own: by `sample` if a sketch is the way, and otherwise by `solve`.
    pub(crate) fn sampled_or_solved(
        &self,
        sample: impl FnOnce(Sampler<'_>) -> Result<Sampled>,
        solve: impl FnOnce(&Exact) -> Result<Vec<Estimate>>,
    ) -> Result<Vec<Estimate>> {
        match self.sketching() {
            Some(sketching) => {
                Sketcher { may_solve: !sketching.is_forced, ..Sketcher::new(self, sketching.size) }
                    .sampled(sample)
            }
            None => solve(&self.solvers(self.demand.lengths)?),
        }
    }

    /// The stored sketch, if that is the way; it is made now if need be.
    pub(crate) fn stored_sketch(&self, typical: &[Pair]) -> Result<Option<&dyn Stored>> {
        let Some(sketching) = self.sketching().filter(|_| self.way == Way::Stored) else { return Ok(None) };
        let make =
            || match Sketch::new(&self.solvers(Workload::default())?, sketching.size, typical, self.job()) {
                Ok(sketch) => Ok(Ok(Box::new(sketch) as _)),
                Err(refusal @ Error::Memory { .. }) => {
                    let limit = setting::MAX_MEMORY;
                    let note =
                        message!("the sketch does not fit in {}, so each batch is answered afresh", limit);
                    self.job().monitor.note(note).map(|()| Err(refusal))
                }
                Err(error) => Err(error),
            };
        ctd_core::cached(&sketching.stored, make)?.as_deref().map(Some).map_err(Error::clone)
    }

    /// The sketch's options, if a sketch is the way.
    pub(crate) fn sketching(&self) -> Option<&Sketching> {
        self.index.approximation.sketching().filter(|_| self.way != Way::Solves)
    }
}

impl Host for Route {
    fn graph(&self) -> &Graph {
        self.index.undirected()
    }

    fn solvers(&self, work: Workload) -> Result<Exact> {
        self.index.solvers().current().map_or_else(|| self.index.solvers_for(work), Ok)
    }

    fn reconsider(&self, columns: usize) -> Result<Turn> {
        // What a stored sketch lacks is streamed.
        let demand = &Demand { needs_coordinates: false, ..self.demand };
        Ok(match self.index.choose(demand, demand, Some(columns))? {
            Choice { way: Way::Solves, .. } => Turn::Solve,
            Choice { has_new_solvers: true, .. } => Turn::StartAgain,
            _ => Turn::GoOn,
        })
    }

    fn record(&self, reached: Reached) {
        self.index.record(reached);
    }
}

/// A low-rank L⁺, which answers all but hitting times, costs and biharmonic distances.
struct Truncated<'a> {
    route: &'a Route,
    low_rank: &'a LowRank,
}

impl Pseudoinverse for Truncated<'_> {
    fn graph(&self) -> &Graph {
        self.route.graph()
    }

    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.low_rank.resistances(pairs, job)
    }

    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        self.low_rank.diagonal(nodes, mass, job)
    }

    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.low_rank.entries(pairs, job)
    }

    fn biharmonic(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.route.solvers(self.route.demand.lengths)?.biharmonic(pairs, job)
    }

    fn passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        self.route.solvers(Workload::columns(pairs.len()))?.passages(pairs, mass, job)
    }
}
