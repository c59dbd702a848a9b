//! Measures of pairs.

use ctd_approx::{Host, Sampler};
use ctd_core::flows::{self, Sets};
use ctd_core::measures::{self, Form};
use ctd_core::{Error, Estimate, Graph, Mass, Measure, Pair, Result, Workload, prices, share};
use ctd_directed::{AnyGraph, Chains, work};

use super::answers::Answers;
use super::arcs;
use super::pairs::{Effort, Pairs, short_circuits};
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The bytes that a pair takes while its batch is solved, and for each of its measures until it is written.
const PAIR_BYTES: u64 = 128;
const VALUE_BYTES: u64 = 48;

/// Measures of pairs; by default their commute times. Pairs that share nodes share work, so ask for many at once.
///
/// ```
/// use ctd::{Distances, Graph, Index, Measure, Options, Pairs};
///
/// let index = Index::build(Graph::from_edges([(0, 1, 2.0), (1, 2, 1.0)])?, &Options::default())?;
/// let found = index.ask(&Distances::new(Pairs::Edges).measures([Measure::Resistance, Measure::Hitting]))?;
/// assert!((found.values(0)[0] - 0.5).abs() < 1e-6 && (found.values(1)[0] - 1.0).abs() < 1e-6);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Distances<'a> {
    /// The pairs.
    pub pairs: Pairs<'a>,
    /// See [`sets`](Self::sets()).
    pub sets: Option<&'a Sets>,
    /// See [`measures`](Self::measures()).
    pub measures: Vec<Measure>,
    /// See [`with_error`](Self::with_error()).
    pub with_error: bool,
    /// See [`out_of`](Self::out_of()).
    pub out_of: Option<u64>,
}

impl<'a> Distances<'a> {
    /// The measure unless others are named.
    pub const DEFAULT_MEASURE: Measure = Measure::Commute;

    /// The commute times of `pairs`.
    pub fn new(pairs: Pairs<'a>) -> Self {
        Self { pairs, sets: None, measures: vec![Self::DEFAULT_MEASURE], with_error: false, out_of: None }
    }

    /// Has the pairs name `sets`, by their numbers, in place of nodes. Their answers always come from solves.
    ///
    /// A set is short-circuited for the resistance of its own pairs only. A walk to a set ends at its first member,
    /// and one from a set starts at a member drawn by its stationary chance. Similarities have no meaning for sets.
    pub fn sets(self, sets: &'a Sets) -> Self {
        Self { sets: Some(sets), ..self }
    }

    /// The measures, a column each.
    pub fn measures(self, measures: impl IntoIterator<Item = Measure>) -> Self {
        Self { measures: measures.into_iter().collect(), ..self }
    }

    /// Whether each value comes with its error.
    pub fn with_error(self, with_error: bool) -> Self {
        Self { with_error, ..self }
    }

    /// Says that the pairs stand for `count` like them, for a [route](Index::route) that is to answer them all.
    /// If none are listed, those to come are taken to share no nodes.
    pub fn out_of(self, count: u64) -> Self {
        Self { out_of: Some(count), ..self }
    }

    /// The same measures of other pairs of nodes.
    pub fn of<'b>(&self, pairs: Pairs<'b>) -> Distances<'b> {
        Distances {
            pairs,
            sets: None,
            measures: self.measures.clone(),
            with_error: self.with_error,
            out_of: None,
        }
    }

    /// How many of its pairs `index` takes at once, within its memory.
    pub fn batch_size(&self, index: &Index) -> usize {
        let usual = index.batch_of(self.pair_bytes()).min(self.pairs.most_in_batch());
        // Batches are made even, since a small last one would repeat much of the others' shared work.
        match self.pairs.count(index.graph()) as f64 {
            0.0 => usual,
            count => (count / (count / usual as f64).round().max(1.0)).ceil() as usize,
        }
    }

    fn check(&self, graph: &AnyGraph) -> Result<()> {
        check_costs(graph, &self.measures)?;
        self.sets.map_or_else(|| self.pairs.check(graph), |sets| self.pairs.check_sets(sets, graph))
    }

    fn pair_bytes(&self) -> u64 {
        PAIR_BYTES + VALUE_BYTES * self.measures.len() as u64
    }

    /// Hands `take` the estimates of each measure, one batch after another.
    pub(super) fn each_batch(&self, route: &Route, mut take: impl FnMut(Vec<Vec<Estimate>>)) -> Result<()> {
        self.check(route.index.graph())?;
        for batch in self.pairs.batches_of(route.index.graph(), self.batch_size(&route.index)) {
            let answer = |batch: &[Pair]| self.of_batch(batch, route);
            // A sketch is shared by its columns instead.
            let mut columns = match route.approximation().filter(|_| self.sets.is_none()) {
                Some(_) => answer(&batch)?,
                None => share::tabled(
                    ("solving", &self.measures),
                    &batch,
                    self.measures.len(),
                    route.job(),
                    answer,
                )?,
            };
            columns.iter_mut().for_each(|column| route.index.engine.widen(column));
            arcs::explain_pairs(route, (&batch, self.sets), &self.measures, &columns)?;
            take(columns);
        }
        Ok(())
    }

    fn of_batch(&self, batch: &[Pair], route: &Route) -> Result<Vec<Vec<Estimate>>> {
        let (measures, job) = (&self.measures, route.job());
        match (route.index.chains(), self.sets) {
            (Some(chains), Some(sets)) => chains.of_sets(sets, batch, measures, job),
            (Some(chains), None) => arcs::of_pairs(route, chains, batch, measures),
            (None, Some(sets)) => {
                flows::distances(&route.solvers(Workload::default())?, sets, batch, measures, job)
            }
            (None, None) => measures::of_pairs(&*route.inverse(batch)?, batch, measures, job),
        }
    }

    /// What `count` pairs of `sets` take.
    fn demand_of_sets(&self, index: &Index, sets: &Sets, count: u64) -> Demand {
        if let Some(chains) = index.chains() {
            let pairs = self.pairs.batches(index.graph()).next().unwrap_or_default();
            return arcs::demand_of_sets(chains, sets, &pairs, &self.measures);
        }
        let ends = sets.len().min(2 * count as usize);
        let walks = self.measures.iter().any(|&measure| measure != Measure::Resistance);
        Demand::solves(
            short_circuits(sets, count) + if walks { Workload::solves(ends) } else { Workload::pairs(ends) },
        )
    }

    /// What the listed pairs of nodes take or, if there is none, what one does.
    fn demand_of_sample(&self, index: &Index) -> Demand {
        let listed = self.pairs.count(index.graph()) as usize;
        let unrelated =
            Effort { sources: 1, targets: 1, resistances: Workload::pairs(1), entries: Workload::columns(1) };
        let (effort, count) =
            if listed == 0 { (unrelated, 1) } else { (self.pairs.effort(index.graph()), listed) };
        if index.chains().is_some() {
            let shares_ends =
                count >= effort.sources + effort.targets || effort.sources.min(effort.targets) == 1;
            return arcs::demand(index, &self.measures, count, |measures| match shares_ends && count > 1 {
                true => work::between(effort.sources, effort.targets, measures),
                false => work::pairs(count, measures),
            });
        }

        // The measures that follow R share it.
        let forms = self.measures.iter().map(|measure| measure.form());
        let follows = |form: &Form| matches!(form, Form::Resistance { .. });
        let separate = forms.clone().find(follows).into_iter().chain(forms.filter(|form| !follows(form)));
        separate.map(|form| demand_of(index.undirected(), form, &effort, count)).sum()
    }
}

/// Fails if some of `measures` need costs that `graph` lacks.
pub(super) fn check_costs(graph: &AnyGraph, measures: &[Measure]) -> Result<()> {
    let needs_costs = measures.iter().any(|measure| measure.form().scale() == Some(Mass::Cost));
    if needs_costs && !graph.has_costs() { Err(Error::NoCosts) } else { Ok(()) }
}

/// What one measure of `count` pairs takes.
fn demand_of(graph: &Graph, form: Form, effort: &Effort, count: usize) -> Demand {
    let Effort { sources, targets, resistances, entries } = *effort;
    match form {
        Form::Resistance { .. } | Form::Amplified => Demand::lengths(resistances, count),
        Form::Passage { is_back, .. } => {
            Demand::solves(entries + Workload::diagonal(if is_back { sources } else { targets }))
        }
        Form::Biharmonic => {
            let nodes = sources.min(targets) + sources.max(targets) / 2;
            Demand::sampled(Workload::biharmonic(graph, count, nodes), count, Sampler::LENGTH_COLUMNS)
        }
        Form::Entry => Demand::solves(entries),
        Form::Cosine => {
            Demand { solves: entries, ..Demand::lengths(Workload::diagonal(sources + targets), 2 * count) }
        }
    }
}

impl Query for Distances<'_> {
    type Answer = Answers;
    const NAME: &'static str = "distance";

    fn admit_arcs(&self) -> Result<()> {
        arcs::admit(&self.measures, Chains::has_measure)
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        let graph = index.graph();
        self.check(graph)?;
        let listed = self.pairs.count(graph);
        let count = self.out_of.unwrap_or(listed);
        if count == 0 {
            return Ok(Demand::default());
        }
        let size = count.min(self.batch_size(index) as u64);
        let (working_bytes, answer_bytes) =
            (self.pair_bytes() * size, Answers::bytes(self.measures.len(), listed, self.with_error));
        if let Some(sets) = self.sets {
            return Ok(Demand { working_bytes, answer_bytes, ..self.demand_of_sets(index, sets, count) });
        }
        Ok(Demand {
            batches: count.div_ceil(size) as f64,
            seconds: prices::listing::VALUE * count as f64 * (1 + self.measures.len()) as f64,
            working_bytes,
            answer_bytes,
            ..self.demand_of_sample(index).repeated(count as f64 / listed.max(1) as f64)
        })
    }

    fn answer(&self, route: &Route) -> Result<Answers> {
        let rows = self.pairs.count(route.index.graph()) as usize;
        let (mut values, mut done) = (Answers::zeroed(self.measures.len(), rows, self.with_error)?, 0);
        self.each_batch(route, |columns| {
            columns.iter().enumerate().for_each(|(measure, column)| values.put(measure, done, column));
            done += columns.first().map_or(0, Vec::len);
        })?;
        Ok(values)
    }
}

impl Index {
    /// The `measure` of one pair.
    pub fn distance(&self, pair: Pair, measure: Measure) -> Result<f64> {
        Ok(self.distances(&[pair], measure)?[0])
    }

    /// The `measure` of each pair. [`Distances`] has more options.
    pub fn distances(&self, pairs: &[Pair], measure: Measure) -> Result<Vec<f64>> {
        Ok(self.ask(&Distances::new(Pairs::List(pairs)).measures([measure]))?.into_vec())
    }

    /// A column for each of `measures`, with each pair's value and error.
    pub fn estimates(&self, pairs: &[Pair], measures: &[Measure]) -> Result<Vec<Vec<Estimate>>> {
        let query = Distances::new(Pairs::List(pairs)).measures(measures.iter().copied());
        let found = self.ask(&query.with_error(true))?;
        Ok((0..measures.len()).map(|measure| found.estimates(measure)).collect())
    }
}
