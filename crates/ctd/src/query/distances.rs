//! Measures of pairs.

use ctd_approx::{Host, Sampler};
use ctd_core::flows::{self, Sets};
use ctd_core::measures::{self, Form};
use ctd_core::{Estimate, Graph, Measure, Pair, Result, Workload, prices, share};

use super::answers::Answers;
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

    fn check(&self, graph: &Graph) -> Result<()> {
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
            take(match route.approximation().filter(|_| self.sets.is_none()) {
                Some(_) => answer(&batch)?,
                None => share::tabled(
                    ("solving", &self.measures),
                    &batch,
                    self.measures.len(),
                    route.job(),
                    answer,
                )?,
            });
        }
        Ok(())
    }

    fn of_batch(&self, batch: &[Pair], route: &Route) -> Result<Vec<Vec<Estimate>>> {
        match self.sets {
            Some(sets) => {
                let exact = route.solvers(Workload::default())?;
                flows::distances(&exact, sets, batch, &self.measures, route.job())
            }
            None => measures::of_pairs(&*route.inverse(batch)?, batch, &self.measures, route.job()),
        }
    }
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

    fn demand(&self, index: &Index) -> Result<Demand> {
        let graph = index.graph();
        self.check(graph)?;
        self.measures.iter().try_for_each(|measure| measure.form().check(graph))?;
        let listed = self.pairs.count(graph);
        let count = self.out_of.unwrap_or(listed);
        if count == 0 {
            return Ok(Demand::default());
        }
        let size = count.min(self.batch_size(index) as u64);
        let (working_bytes, answer_bytes) =
            (self.pair_bytes() * size, Answers::bytes(self.measures.len(), listed, self.with_error));
        if let Some(sets) = self.sets {
            let walks = self.measures.iter().any(|&measure| measure != Measure::Resistance);
            let ends = sets.len().min(2 * count as usize);
            let work = short_circuits(sets, count)
                + if walks { Workload::solves(ends) } else { Workload::pairs(ends) };
            return Ok(Demand { working_bytes, answer_bytes, ..Demand::solves(work) });
        }
        let unrelated =
            Effort { sources: 1, targets: 1, resistances: Workload::pairs(1), entries: Workload::columns(1) };
        let effort = if listed == 0 { unrelated } else { self.pairs.effort(graph) };

        // The measures that follow R share it.
        let forms = self.measures.iter().map(|measure| measure.form());
        let follows = |form: &Form| matches!(form, Form::Resistance { .. });
        let separate = forms.clone().find(follows).into_iter().chain(forms.filter(|form| !follows(form)));
        let sample = listed.max(1);
        let each = separate.map(|form| demand_of(graph, form, &effort, sample as usize)).sum::<Demand>();
        Ok(Demand {
            batches: count.div_ceil(size) as f64,
            seconds: prices::listing::VALUE * count as f64 * (1 + self.measures.len()) as f64,
            working_bytes,
            answer_bytes,
            ..each.repeated(count as f64 / sample as f64)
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
