//! Where the current goes.

use ctd_approx::Host;
use ctd_core::flows::{self, CurrentMap, CurrentMeasure, Per, Sets};
use ctd_core::{Error, Pair, Result, Workload, prices};

use super::answers::Answers;
use super::pairs::{Pairs, short_circuits};
use super::solve::Solve;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The bytes of the totals at each node or edge, of each node's place in the circuit, and of each listed pair.
const TOTAL_BYTES: u64 = 24;
const NODE_BYTES: u64 = 12;
const PAIR_BYTES: u64 = 64;

/// The flows whose currents are added up.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Flows<'a> {
    /// A unit between every two sets, from the earlier to the later. Only a pair's own sets are short-circuited.
    Among(&'a Sets),
    /// The same for some pairs, which name the sets by their numbers.
    Pairs(&'a Sets, Pairs<'a>),
    /// For each set, a unit into it with all the others at zero. All are short-circuited, and must not overlap.
    OneToAll(&'a Sets),
    /// For each set, a unit into each of the others with it at zero. All are short-circuited, and must not overlap.
    AllToOne(&'a Sets),
    /// The one flow of these currents, grounds and fixed potentials.
    Given(Solve<'a>),
}

/// The currents of some [`Flows`], as a column for each measure with a value for each node or edge.
///
/// A node's current is the greater of what flows in and what flows out. Errors count relative to the largest current.
///
/// ```
/// use ctd::{Currents, Flows, Graph, Index, Options, Sets};
///
/// let triangle = Index::build(Graph::from_edges([(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)])?, &Options::default())?;
/// let columns = triangle.ask(&Currents::new(Flows::Among(&Sets::new([[0], [1]])?)))?;
/// assert!((columns[0][2] - 1.0 / 3.0).abs() < 1e-6);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Currents<'a> {
    /// The flows.
    pub flows: Flows<'a>,
    /// See [`per`](Self::per()).
    pub per: Per,
    /// See [`measures`](Self::measures()).
    pub measures: Option<Vec<CurrentMeasure>>,
}

impl<'a> Currents<'a> {
    /// Every measure of `flows` at each node.
    pub fn new(flows: Flows<'a>) -> Self {
        Self { flows, per: Per::Node, measures: None }
    }

    /// Whether the rows are nodes or edges.
    pub fn per(self, per: Per) -> Self {
        Self { per, ..self }
    }

    /// The measures, a column each. By default they are [all that the rows have](Per::measures).
    pub fn measures(self, measures: impl IntoIterator<Item = CurrentMeasure>) -> Self {
        Self { measures: Some(measures.into_iter().collect()), ..self }
    }

    fn map(&self) -> CurrentMap<'_> {
        CurrentMap { per: self.per, measures: self.measures.as_deref().unwrap_or(self.per.measures()) }
    }

    fn check(&self, index: &Index) -> Result<()> {
        let graph = index.undirected();
        match self.flows {
            Flows::Pairs(sets, pairs) => pairs.check_sets(sets, index.graph()),
            Flows::Given(given) => given.check(graph),
            Flows::Among(sets) | Flows::OneToAll(sets) | Flows::AllToOne(sets) => sets.check(graph, &[]),
        }
    }

    /// The sum over `pairs`, a batch at a time.
    fn of_pairs(&self, sets: &Sets, pairs: Pairs<'_>, route: &Route) -> Result<Vec<Vec<f64>>> {
        let (graph, map, size) = (route.index.graph(), self.map(), batch_size(&route.index));
        let exact = route.solvers(Workload::default())?;
        let job = &route.job().tightened((pairs.count(graph).div_ceil(size as u64).max(1) as f64).recip());
        let mut batches = pairs.batches_of(graph, size);
        let mut totals = flows::between(&exact, sets, &batches.next().unwrap_or_default(), map, job)?;
        for batch in batches {
            let columns = flows::between(&exact, sets, &batch, map, job)?;
            for ((totals, column), &measure) in totals.iter_mut().zip(columns).zip(map.measures) {
                for (total, value) in totals.iter_mut().zip(column) {
                    *total =
                        if measure == CurrentMeasure::MaxCurrent { total.max(value) } else { *total + value };
                }
            }
        }
        Ok(totals)
    }

    /// Whether two ends of some flow cannot reach each other.
    fn has_ends_apart(&self, index: &Index) -> bool {
        let graph = index.undirected();
        match self.flows {
            Flows::Given(_) => false,
            _ if graph.components().count() == 1 => false,
            Flows::Pairs(sets, pairs) => pairs
                .batches(index.graph())
                .any(|batch| batch.iter().any(|&pair: &Pair| sets.are_apart(graph, pair))),
            Flows::Among(sets) | Flows::OneToAll(sets) | Flows::AllToOne(sets) => {
                (1..sets.len() as u32).any(|other| sets.are_apart(graph, [0, other]))
            }
        }
    }
}

fn batch_size(index: &Index) -> usize {
    index.batch_of(PAIR_BYTES).min(Pairs::BATCH)
}

/// The solves of `count` pairs of `sets`: one for each node, and one for each pair with a larger set.
fn solves(sets: &Sets, count: u64) -> Workload {
    let (large, count) = (sets.iter().filter(|members| members.len() > 1).count(), count as usize);
    let with_large = large * (sets.len() - large) + large * large.saturating_sub(1) / 2;
    Workload::solves(count.min(sets.len() - large + with_large)) + short_circuits(sets, count as u64)
}

impl Query for Currents<'_> {
    type Answer = Vec<Vec<f64>>;
    const NAME: &'static str = "current";

    fn validate(&self) -> Result<()> {
        match self.flows {
            Flows::Among(sets) | Flows::OneToAll(sets) | Flows::AllToOne(sets) if sets.len() < 2 => Err(
                Error::Invalid(format!("a current needs two sites or sets, and there are {}", sets.len())),
            ),
            Flows::Given(Solve { width, .. }) if width != 1 => {
                Err(Error::Invalid(format!("a flow has one column of currents, and there are {width}")))
            }
            _ => self.map().check(),
        }
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        let graph = index.undirected();
        self.check(index)?;
        let (nodes, edges) = (graph.node_count() as u64, graph.edge_count() as u64);
        let adding = |flows: u64| prices::adding::EDGE * flows as f64 * edges as f64;
        let work = match self.flows {
            Flows::Among(sets) => {
                let count = sets.len() as u64;
                Demand { seconds: adding(count), ..Demand::solves(solves(sets, count * (count - 1) / 2)) }
            }
            Flows::Pairs(sets, pairs) => {
                let count = pairs.count(index.graph());
                let working_bytes = PAIR_BYTES * count.min(batch_size(index) as u64);
                Demand { seconds: adding(count), working_bytes, ..Demand::solves(solves(sets, count.max(1))) }
            }
            Flows::OneToAll(sets) | Flows::AllToOne(sets) => Demand::own_solver(graph, sets.len()),
            Flows::Given(_) => Demand::own_solver(graph, 1),
        };
        let rows = if self.per == Per::Node { nodes } else { edges };
        Ok(Demand {
            working_bytes: work.working_bytes + TOTAL_BYTES * rows + NODE_BYTES * nodes,
            answer_bytes: Answers::bytes(self.map().measures.len(), rows, false),
            ..work
        })
    }

    fn answer(&self, route: &Route) -> Result<Vec<Vec<f64>>> {
        self.check(&route.index)?;
        if self.has_ends_apart(&route.index) {
            route
                .job()
                .monitor
                .note("some sites or sets lie in different components, so no current runs between them")?;
        }
        let map = self.map();
        match self.flows {
            Flows::Among(sets) => flows::among(&route.solvers(Workload::default())?, sets, map, route.job()),
            Flows::Pairs(sets, pairs) => self.of_pairs(sets, pairs, route),
            Flows::OneToAll(sets) => {
                route.on_own_solver(|graph, settings, job| flows::one_to_all(graph, sets, map, settings, job))
            }
            Flows::AllToOne(sets) => {
                route.on_own_solver(|graph, settings, job| flows::all_to_one(graph, sets, map, settings, job))
            }
            Flows::Given(given) => route.on_own_solver(|graph, settings, job| {
                given.boundary().currents(graph, &given.at_every_node(graph)?, map, settings, job)
            }),
        }
    }
}
