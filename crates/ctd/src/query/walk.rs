//! Random walks.

use ctd_core::flows::Sets;
use ctd_core::walk::{Visit, Walker, Walks};
use ctd_core::{Error, Measure, Node, Result, cached, prices};
use ctd_directed::Chains;

use super::distances::Distances;
use super::pairs::Pairs;
use crate::index::Index;
use crate::plan::{Demand, Query, Route, Rows};

/// Walks to a target are forecast, by a solve, once they have taken longer than a second and than that solve:
/// this many steps, and this many for each edge.
const STEPS_BEFORE_FORECAST: usize = 1 << 24;
const STEPS_AN_EDGE: usize = 8;

/// The error of the hitting time behind that forecast.
const FORECAST_ERROR: f64 = 0.1;

/// Seeded random walks from a node or a set. Each ends after its steps or at its target, whichever comes first,
/// or at a node with no arc out.
///
/// ```
/// use ctd::{Graph, Index, Options, Walk};
///
/// let index = Index::build(Graph::from_edges([(0, 1, 1.0)])?, &Options::default())?;
/// assert_eq!(index.ask(&Walk::new(0).steps(3))?.nodes, [0, 1, 0, 1]);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Walk {
    /// Where walks may be at step 0. From a node without edges, that is the whole walk.
    pub start: Vec<Node>,
    /// See [`steps`](Self::steps()).
    pub steps: Option<u64>,
    /// See [`until_any`](Self::until_any).
    pub until: Option<Vec<Node>>,
    /// See [`walks`](Self::walks()).
    pub walks: u64,
    /// See [`seed`](Self::seed()).
    pub seed: Option<u64>,
}

/// Rows of walks, as columns of equal length: walk after walk, and step after step. Both count from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visits {
    /// The walk's number.
    pub walks: Vec<i64>,
    /// The steps that it has taken.
    pub steps: Vec<i64>,
    /// The node that it has reached.
    pub nodes: Vec<Node>,
}

impl Visits {
    const ROW_BYTES: u64 = (2 * size_of::<i64>() + size_of::<Node>()) as u64;

    fn extend(&mut self, visits: &[Visit]) {
        self.walks.extend(visits.iter().map(|visit| visit.walk as i64));
        self.steps.extend(visits.iter().map(|visit| visit.step as i64));
        self.nodes.extend(visits.iter().map(|visit| visit.node));
    }
}

impl Walk {
    /// The length of a walk that is given no end.
    pub const DEFAULT_STEPS: u64 = 100;

    /// One walk from `start`.
    pub fn new(start: Node) -> Self {
        Self::from_any([start])
    }

    /// One walk from a member of a set, which is drawn by its stationary chance.
    pub fn from_any(members: impl Into<Vec<Node>>) -> Self {
        Self { start: members.into(), steps: None, until: None, walks: 1, seed: None }
    }

    /// The most steps in a walk: by default 100, or no limit if it has a target.
    pub fn steps(self, steps: u64) -> Self {
        Self { steps: Some(steps), ..self }
    }

    /// Ends a walk when it is first at `target`, which is at step 0 if that is the start.
    pub fn until(self, target: Node) -> Self {
        self.until_any([target])
    }

    /// Ends a walk when it is first at any of `members`.
    pub fn until_any(self, members: impl Into<Vec<Node>>) -> Self {
        Self { until: Some(members.into()), ..self }
    }

    /// The number of walks.
    pub fn walks(self, walks: u64) -> Self {
        Self { walks, ..self }
    }

    /// A seed in place of the index's. The same seed gives the same walks.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    fn limit(&self) -> Option<u64> {
        self.steps.or(self.until.is_none().then_some(Self::DEFAULT_STEPS))
    }

    /// The seconds on one core for walks of this mean `length`, with their rows.
    fn seconds(&self, length: f64) -> f64 {
        let steps = self.limit().map_or(length, |limit| length.min(limit as f64));
        self.walks as f64 * steps * (prices::walking::STEP + prices::listing::VALUE)
    }

    fn take<E: From<Error>>(
        &self,
        index: &Index,
        mut sink: impl FnMut(&[Visit]) -> Result<(), E>,
    ) -> Result<(), E> {
        let seed = self.seed.unwrap_or(index.settings.seed);
        let ends = Sets::new([&self.start].into_iter().chain(&self.until))?;
        let (start, until) = (ends.members(0), ends.iter().nth(1));
        let walks = Walks { start, steps: self.limit(), until, count: self.walks, seed };
        let patience = STEPS_BEFORE_FORECAST.max(STEPS_AN_EDGE * index.graph().edge_count());
        let (mut is_unforeseen, mut steps) = (until.is_some(), 0);
        let watched = |visits: &[Visit]| {
            steps += visits.len();
            // The walks need no solver, so they go on if there is none to be had.
            if steps > patience
                && std::mem::take(&mut is_unforeseen)
                && let Ok(length) = mean_length(index, &ends)
            {
                index.job.monitor.forecast(self.seconds(length), None)?;
            }
            sink(visits)
        };
        match index.chains() {
            Some(chains) => chains.walk(&walks, &index.job, watched),
            None => {
                let walker = cached(&index.walker, || Ok(Walker::new(index.undirected())))?;
                walker.walk(&walks, index.memory(), &index.job.monitor, watched)
            }
        }
    }
}

/// Roughly the hitting time from the first of two sets to the second.
fn mean_length(index: &Index, ends: &Sets) -> Result<f64> {
    let job = index.job.with_error(FORECAST_ERROR).muted();
    if let Some(chains) = index.chains() {
        let rough = Chains::new(chains.graph(), None, &index.settings);
        return Ok(rough.of_sets(ends, &[[0, 1]], &[Measure::Hitting], &job)?[0][0].value);
    }
    let mut rough = index.of_another(index.undirected().clone());
    rough.job = job;
    let hitting = Distances::new(Pairs::List(&[[0, 1]])).sets(ends).measures([Measure::Hitting]);
    Ok(rough.ask(&hitting)?.values(0)[0])
}

impl Query for Walk {
    type Answer = Visits;
    const NAME: &'static str = "walk";

    fn admit_arcs(&self) -> Result<()> {
        Ok(())
    }

    fn demand(&self, _: &Index) -> Result<Demand> {
        let steps = self.limit().filter(|_| self.until.is_none()).unwrap_or(0);
        let answer_bytes = self.walks.saturating_mul(steps).saturating_mul(Visits::ROW_BYTES);
        Ok(Demand { seconds: self.seconds(steps as f64), answer_bytes, ..Demand::default() })
    }

    fn answer(&self, route: &Route) -> Result<Visits> {
        let mut all = Visits::default();
        self.take(&route.index, |visits| {
            // Only walks to a target have a length that was not known beforehand.
            let unforeseen = self.until.as_ref().map_or(0, |_| Visits::ROW_BYTES * all.nodes.len() as u64);
            route.index.memory().check("the answer", unforeseen, "fewer walks need less")?;
            all.extend(visits);
            Ok::<(), Error>(())
        })?;
        Ok(all)
    }
}

impl Rows for Walk {
    fn rows<E: From<Error>>(
        &self,
        route: &Route,
        mut sink: impl FnMut(&Visits) -> Result<(), E>,
    ) -> Result<(), E> {
        self.take(&route.index, |visits| {
            let mut rows = Visits::default();
            rows.extend(visits);
            sink(&rows)
        })
    }
}
