//! Where a ranking's shortlists and values come from, and whether solves then refine them.

use ctd_core::measures::Form;
use ctd_core::{Pseudoinverse, Workload, message, prices, setting};

use super::points::NodePoints;
use super::pools::Pools;
use super::query::Nearest;
use crate::Result;
use crate::plan::Route;

/// A list to refine has this many nodes for each one wanted, and this many more.
const REFINED_A_PLACE: usize = 2;
const REFINED_BESIDES: usize = 20;

/// The low-rank form is searched in f32, which breaks its ties, so its lists have this many more nodes.
const SPARE: usize = 8;

/// Refinement is the default if it takes one core no more than this many seconds.
const AFFORDABLE: f64 = 10.0;

/// The length of a list from which solves pick the first `k`.
pub(super) fn refined_length(k: usize) -> usize {
    k.saturating_mul(REFINED_A_PLACE).saturating_add(REFINED_BESIDES)
}

/// The way to one query's rankings, on its route.
pub(super) struct Strategy<'a> {
    /// What gives the values, unless solves do.
    pub approximation: Option<Box<dyn Pseudoinverse + 'a>>,
    /// What gives the shortlists, unless columns of L⁺ do.
    pub points: Option<NodePoints<'a>>,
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

impl<'a> Strategy<'a> {
    pub fn new(route: &'a Route, pools: &Pools<'_>, query: &Nearest) -> Result<Self> {
        let (mut strategy, sources) = (Self::unrefined(route, query)?, pools.sources.len());
        let demand = pools.demand(query.measure.form());
        let columns = Workload { diagonal: 0.0, ..demand.solves + demand.lengths };
        strategy.seconds =
            demand.seconds + if strategy.points.is_some() { 0.0 } else { route.price(columns) };
        if strategy.approximation.is_none() {
            return Ok(strategy);
        }
        let is_sketch = route.index.approximation.sketching().is_some();
        let length = refined_length(query.k);
        // The sketch of B has no exact part, so near nodes change places more.
        let length = if query.measure.form() == Form::Biharmonic { length.saturating_mul(2) } else { length };
        let second_length = if is_sketch && strategy.points.is_some() { length / 2 } else { 0 };
        let listed = pools.pairs(length.saturating_add(second_length));
        let solves = Workload::pairs(listed) + Workload::columns(if second_length > 0 { sources } else { 0 });
        let (seconds, monitor) = (route.price(solves), &route.job().monitor);
        if query.refine.unwrap_or(is_sketch && seconds <= AFFORDABLE) {
            monitor.note("each source's approximate shortlist is ranked again by solves")?;
            route.index.solvers_for(solves)?;
            let seconds = strategy.seconds + route.price(solves) + prices::ranking::IN_LIST * listed as f64;
            return Ok(Self { refines: true, length, second_length, seconds, ..strategy });
        }
        if is_sketch && query.refine.is_none() {
            monitor.note(message!(
                "the ranking is the sketch's own; {} would improve it, in about {} s of processor time",
                setting::REFINE,
                seconds.round() as u64
            ))?;
        }
        Ok(strategy)
    }

    fn unrefined(route: &'a Route, query: &Nearest) -> Result<Self> {
        let (graph, form) = (route.index.undirected(), query.measure.form());
        let exact = Self {
            approximation: None,
            points: None,
            refines: false,
            length: query.k,
            second_length: 0,
            seconds: 0.0,
        };
        let is_by_points = match form {
            Form::Passage { .. } => return Ok(exact),
            Form::Biharmonic => {
                return Ok(Self {
                    approximation: route.sketcher(&[])?.map(|sketcher| Box::new(sketcher) as _),
                    ..exact
                });
            }
            Form::Resistance { .. } | Form::Amplified => true,
            Form::Entry | Form::Cosine => false,
        };
        if let Some(low_rank) = route.low_rank()?.filter(|low_rank| low_rank.rank() > 0) {
            let (points, length) =
                (NodePoints::of_low_rank(graph, low_rank, form), query.k.saturating_add(SPARE));
            return Ok(Self {
                approximation: Some(Box::new(low_rank.clone())),
                points: Some(points),
                length,
                ..exact
            });
        }
        let stored = if is_by_points { route.stored_sketch(&[])? } else { None };
        let points = stored
            .map(|sketch| sketch.whole())
            .transpose()?
            .map(|all| NodePoints::of_sketch(graph, all, form));
        Ok(Self {
            approximation: route.sketcher(&[])?.map(|sketcher| Box::new(sketcher) as _),
            points,
            ..exact
        })
    }
}
