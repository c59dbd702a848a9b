//! Whether a ranking comes from solves or from an approximation, and whether solves then refine it.

use ctd_approx::Sketcher;
use ctd_core::Pseudoinverse;

use super::Nearest;
use super::points::Points;
use super::pools::Pools;
use crate::{Index, Measure, Result, Workload};

/// A list to refine has this many nodes for each one wanted, and this many more.
const LONGER: (usize, usize) = (2, 20);

/// The low-rank form is searched in f32, which breaks its ties, so its lists have this many more nodes.
const SPARE: usize = 8;

/// Refinement is the default if it takes one core no more than this many seconds.
const AFFORDABLE: f64 = 10.0;

/// Seconds for each edge to prepare a solver and to solve for one pair, before there is one to ask.
const SOLVER_GUESS: (f64, f64) = (3e-7, 2e-8);

/// Seconds to look at one pair: in a column, in a list, and in a product.
const PAIR_SECONDS: (f64, f64, f64) = (4e-9, 2e-7, 1e-9);

/// The way to one query's rankings.
pub(super) struct Plan<'a> {
    /// What gives the values, unless solves do.
    pub approximation: Option<Box<dyn Pseudoinverse + 'a>>,
    /// What gives the shortlists, unless columns of L⁺ do.
    pub points: Option<Points<'a>>,
    /// Whether solves rank the approximation's shortlists again.
    pub refines: bool,
    /// The length of a shortlist.
    pub length: usize,
    /// The length of a second list to refine, from the source's own column and a sketched diagonal.
    ///
    /// On a well-connected graph the sketch's noise at the source swamps the differences between its
    /// near nodes, and a column has none. On a flat one it is the diagonal's noise that does.
    pub second_length: usize,
    /// The predicted seconds on one core, once all that the sources share is prepared.
    pub seconds: f64,
}

impl<'a> Plan<'a> {
    /// Makes the solvers or the sketch that it needs, and tells the monitor what is to come.
    pub fn new(index: &'a Index, pools: &Pools<'_>, query: &Nearest) -> Result<Self> {
        let (work, monitor) = (pools.workload(query.measure), &index.job.monitor);
        // Solvers that are prepared for this very work come with a forecast.
        let is_unforeseen = index.shared.exact.get().is_some() && index.shared.expected != work;
        let mut plan = Self::unrefined(index, query, work)?;
        let pairs = pools.pairs(usize::MAX) as f64;
        let listed = PAIR_SECONDS.1 * pools.pairs(query.k) as f64;
        let mut shared = 0.0;
        if plan.points.is_some() {
            plan.seconds = listed + PAIR_SECONDS.2 * pairs;
        } else {
            let (exact, columns) = (index.exact(work)?, Workload { diagonal: 0.0, ..work });
            plan.seconds = listed + PAIR_SECONDS.0 * pairs + exact.seconds(columns);
            if plan.approximation.is_none() {
                shared = exact.seconds(work) - exact.seconds(columns);
            }
        }

        if plan.approximation.is_some() {
            let length = query.k.saturating_mul(LONGER.0).saturating_add(LONGER.1);
            let is_sketch = index.shared.sketching.is_some();
            let second_length = if is_sketch && plan.points.is_some() { length / 2 } else { 0 };
            let solves = Workload::pairs(pools.pairs(length.saturating_add(second_length)));
            let guess = index.graph().edge_count() as f64 * (SOLVER_GUESS.0 + SOLVER_GUESS.1 * solves.pairs);
            let solves = Workload { columns: work.rankings, ..solves };
            let seconds = index.shared.exact.get().map_or(guess, |exact| exact.seconds(solves));
            plan.refines = query.refine.unwrap_or(is_sketch && seconds <= AFFORDABLE);
            if plan.refines {
                plan = Self { length, second_length, seconds: plan.seconds + seconds, ..plan };
                monitor.note("each source's approximate shortlist is ranked again by solves")?;
                index.exact(solves)?;
            } else if is_sketch && query.refine.is_none() {
                monitor.note(&format!(
                    "the ranking is the sketch's own; --refine would improve it, \
                     in about {seconds:.0} s of processor time"
                ))?;
            }
        }
        if is_unforeseen || index.shared.exact.get().is_none() {
            monitor.forecast(shared + plan.seconds, None)?;
        }
        Ok(plan)
    }

    fn unrefined(index: &'a Index, query: &Nearest, work: Workload) -> Result<Self> {
        let (graph, measure) = (index.graph(), query.measure);
        let mut plan = Self {
            approximation: None,
            points: None,
            refines: false,
            length: query.k,
            second_length: 0,
            seconds: 0.0,
        };
        if let Some(low_rank) = index.shared.low_rank.get()
            && low_rank.rank() > 0
            && (measure.is_length() || measure.is_similarity())
        {
            plan.approximation = Some(Box::new(low_rank.clone()));
            plan.points = Some(Points::of_low_rank(graph, low_rank, measure));
            plan.length = query.k.saturating_add(SPARE);
        }
        let Some(sketching) = &index.shared.sketching else { return Ok(plan) };
        let stored = match measure {
            // Only the diagonal is sketched, so coordinates need not be kept.
            Measure::Cosine => {
                let (exact, drawn) =
                    (index.exact(work)?, Workload::projections(sketching.size.usual_columns()));
                let solved = Workload { diagonal: work.diagonal, ..Workload::default() };
                if !sketching.is_forced && exact.seconds(solved) <= exact.seconds(drawn) {
                    return Ok(plan);
                }
                if sketching.kept().is_some() { index.stored_sketch(work, &[])? } else { None }
            }
            _ if measure.is_length() => {
                let Some(sketch) = index.stored_sketch(work, &[])? else { return Ok(plan) };
                plan.points = Some(Points::of_sketch(graph, sketch.whole()?, measure));
                Some(sketch)
            }
            _ => return Ok(plan),
        };
        plan.approximation = Some(Box::new(Sketcher { stored, ..Sketcher::new(index, sketching.size) }));
        Ok(plan)
    }
}
