//! Answering queries from a sketch, stored or made on the way, and from solves where it cannot serve.

use ctd_core::{
    Error, Estimate, Exact, Graph, Job, Mass, Node, NodeMeasure, Pair, Pseudoinverse, Result, Workload,
    measures,
};

use crate::blocks::{Blocks, Coordinates};
use crate::draws::{add_columns, lazily};
use crate::queries::{Kind, Queries};
use crate::tally::{Scale, Tally, root_mean_square};
use crate::{Reached, Sampled, Sampler, Size, Stored, local};

/// The bytes that a query takes while columns are added to its sums.
const QUERY_BYTES: u64 = 48;

/// The exact energies below a cut may take this share of the time of the usual columns.
const CUT_SHARE: f64 = 0.5;

/// What a sketch should do, now that it turns out to need more columns than usual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// Draw them.
    GoOn,
    /// Start again on the host's solvers, which have changed.
    StartAgain,
    /// Leave the answers to solves.
    Solve,
}

/// What a [`Sketcher`] works for.
pub trait Host: Sync {
    /// The graph.
    fn graph(&self) -> &Graph;

    /// Its solvers, which are asked for only when needed, with a hint of the `work` to come.
    fn solvers(&self, work: Workload) -> Result<Exact>;

    /// Decides on a sketch that still needs so many `columns`.
    fn reconsider(&self, _columns: usize) -> Result<Turn> {
        Ok(Turn::GoOn)
    }

    /// Hears of each batch that a sketch answers.
    fn record(&self, _reached: Reached) {}
}

impl Host for Exact {
    fn graph(&self) -> &Graph {
        Pseudoinverse::graph(self)
    }

    fn solvers(&self, _work: Workload) -> Result<Exact> {
        Ok(self.clone())
    }
}

/// L⁺ by a sketch for squared lengths, and by solves for the rest.
///
/// Each batch gets the columns that its own error calls for. Only the resistances of a stored sketch
/// are taken as they come, since its error was measured when it was made.
#[derive(Clone, Copy)]
pub struct Sketcher<'a> {
    /// The graph and its solvers.
    pub host: &'a dyn Host,
    /// The size of the sketch.
    pub size: Size,
    /// A sketch of that size that is at hand.
    pub stored: Option<&'a dyn Stored>,
    /// Whether solves may answer in its place, to the same error.
    pub may_solve: bool,
}

impl<'a> Sketcher<'a> {
    /// One that streams a sketch for every batch.
    pub fn new(host: &'a dyn Host, size: Size) -> Self {
        Self { host, size, stored: None, may_solve: false }
    }

    fn exact(&self) -> Result<Exact> {
        self.host.solvers(Workload::projections(self.size.usual_columns()))
    }

    /// The values that `sample` draws, to this size, on the host's solvers.
    pub fn sampled(&self, sample: impl FnOnce(Sampler<'_>) -> Result<Sampled>) -> Result<Vec<Estimate>> {
        let found = sample(Sampler { exact: &self.exact()?, size: self.size, may_solve: self.may_solve })?;
        found.reached.into_iter().for_each(|reached| self.host.record(reached));
        Ok(found.values)
    }

    /// Every node's closeness. It is estimated as a whole, since each node's own term and the trace
    /// come from the same columns.
    pub fn closeness(&self, job: &Job) -> Result<Vec<Estimate>> {
        let (graph, components) = (self.host.graph(), self.host.graph().components());
        let farness = self.estimate(Kind::Farness, job)?;
        let is_spoilt = |u: &Node| farness[*u as usize] == Estimate::UNKNOWN;
        let spoilt = components.sums(graph.nodes().map(|u| f64::from(is_spoilt(&u))));
        let unsketched: Vec<Node> = graph.nodes().filter(|&u| spoilt[components.of(u)] > 0.0).collect();
        let mut closeness = measures::of_nodes(graph, NodeMeasure::Closeness, || {
            let mut diagonal = vec![Estimate::exact(1.0); graph.node_count()];
            if !unsketched.is_empty() {
                let found = self.exact()?.diagonal(&unsketched, Mass::Uniform, &self.solving(job))?;
                unsketched.iter().zip(found).for_each(|(&u, own)| diagonal[u as usize] = own);
            }
            Ok(diagonal)
        })?;
        for ((closeness, &farness), &own) in closeness.iter_mut().zip(&farness).zip(components.labels()) {
            let size = f64::from(components.sizes()[own as usize]);
            if size > 1.0 && spoilt[own as usize] == 0.0 {
                *closeness = Estimate::exact(1.0 - 1.0 / size) / farness;
            }
        }
        Ok(closeness)
    }

    /// A tally of all that is at hand, and the form of the coordinates that continue it.
    fn tally<'q>(&self, kind: Kind<'q>, job: &Job) -> Result<(Tally<'q>, Coordinates)>
    where
        'a: 'q,
    {
        self.size.validate()?;
        let graph = self.host.graph();
        if let Some(stored) = self.stored {
            return Ok((stored.whole()?.tally(graph, kind)?, Coordinates::Smoothed));
        }
        let exact = self.exact()?;
        let cut = match kind {
            Kind::Resistances(pairs) => {
                let seconds = exact.seconds(Workload::projections(self.size.usual_columns()));
                exact.cut(CUT_SHARE * seconds / pairs.len() as f64)
            }
            _ => None,
        };
        let locals = |pairs: &[Pair]| match cut {
            Some(cut) => {
                Ok(exact.energies_below(pairs, cut, job)?.iter().map(|energy| energy.value).collect())
            }
            None => Ok(local::of_pairs(graph, pairs)),
        };
        let scale = Scale { size: self.size, unit: exact.unit() };
        let tally = Tally::new(Queries::new(graph, kind, locals)?, scale);
        Ok((tally, cut.map_or(Coordinates::Smoothed, Coordinates::Above)))
    }

    /// An estimate for each query, or [`Estimate::UNKNOWN`] where solves must answer.
    fn estimate(&self, kind: Kind<'_>, job: &Job) -> Result<Vec<Estimate>> {
        let count = match kind {
            Kind::Resistances(pairs) | Kind::Amplified(pairs) => pairs.len(),
            Kind::Diagonal(nodes, _) => nodes.len(),
            Kind::Farness => self.host.graph().node_count(),
            Kind::MeanDiagonal(_) => 1,
        };
        let unanswered = || Ok(vec![Estimate::UNKNOWN; count]);
        if count == 0 {
            return unanswered();
        }
        if let (Some(stored), Kind::Resistances(pairs)) = (self.stored, kind) {
            let estimates = stored.resistances(self.host.graph(), pairs)?;
            self.host
                .record(Reached { dim: stored.summary().dim as usize, error: root_mean_square(&estimates) });
            return Ok(estimates);
        }
        let (mut tally, form) = self.tally(kind, job)?;
        if tally.missing().is_some() {
            match self.extend(&mut tally, form, job) {
                Ok(Turn::GoOn) => {}
                Ok(Turn::StartAgain) => return self.estimate(kind, job),
                Ok(Turn::Solve) => return unanswered(),
                Err(Error::Memory { .. }) if self.may_solve => {
                    job.monitor
                        .note("a sketch would be faster but does not fit in memory, so solves are used")?;
                    return unanswered();
                }
                Err(error) => return Err(error),
            }
        }
        let estimates = tally.estimates();
        self.host.record(Reached { dim: tally.columns(), error: root_mean_square(&estimates) });
        Ok(estimates)
    }

    /// Adds columns to `tally` until it has enough, or until the host decides otherwise.
    fn extend(&self, tally: &mut Tally<'_>, form: Coordinates, job: &Job) -> Result<Turn> {
        let exact = self.exact()?;
        let mut blocks = None;
        while let Some(columns) = tally.missing() {
            if columns.len() > self.size.usual_columns() {
                match self.host.reconsider(columns.len())? {
                    Turn::GoOn => {}
                    turn => return Ok(turn),
                }
            }
            add_columns(&exact, (tally.queries.kind, form), columns, tally, job, |tally, columns| {
                let blocks = lazily(&mut blocks, || blocks_for(&exact, &tally.queries, form, job))?;
                blocks.make(columns, QUERY_BYTES * tally.queries.len() as u64, |block| tally.add(block))
            })?;
        }
        Ok(Turn::GoOn)
    }

    /// The job of solves that stand in for the sketch.
    fn solving(&self, job: &Job) -> Job {
        if self.may_solve { job.clone() } else { job.with_error(job.error.min(Job::DEFAULT_ERROR)) }
    }

    /// Has `solve` answer those of `queries` whose estimates are unknown.
    fn complete<Q: Copy>(
        &self,
        mut estimates: Vec<Estimate>,
        queries: &[Q],
        solve: impl FnOnce(&Exact, &[Q]) -> Result<Vec<Estimate>>,
    ) -> Result<Vec<Estimate>> {
        let open: Vec<usize> = (0..queries.len()).filter(|&i| estimates[i] == Estimate::UNKNOWN).collect();
        if !open.is_empty() {
            let found = solve(
                &self.host.solvers(Workload::pairs(open.len()))?,
                &open.iter().map(|&i| queries[i]).collect::<Vec<_>>(),
            )?;
            open.into_iter().zip(found).for_each(|(i, found)| estimates[i] = found);
        }
        Ok(estimates)
    }
}

fn blocks_for<'a>(
    exact: &'a Exact,
    queries: &Queries<'_>,
    form: Coordinates,
    job: &Job,
) -> Result<Blocks<'a>> {
    Blocks::new(exact, queries.pairs().map(<[Pair]>::as_flattened), form, &[queries], job)
}

impl Pseudoinverse for Sketcher<'_> {
    fn graph(&self) -> &Graph {
        self.host.graph()
    }

    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        let sketched = self.estimate(Kind::Resistances(pairs), job)?;
        self.complete(sketched, pairs, |exact, open| exact.resistances(open, &self.solving(job)))
    }

    fn amplified(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        let sketched = self.estimate(Kind::Amplified(pairs), job)?;
        self.complete(sketched, pairs, |exact, open| exact.amplified(open, job))
    }

    fn biharmonic(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.sampled(|sampler| sampler.biharmonic(pairs, job))
    }

    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        let sketched = self.estimate(Kind::Diagonal(nodes, mass), job)?;
        self.complete(sketched, nodes, |exact, open| exact.diagonal(open, mass, &self.solving(job)))
    }

    fn trace(&self, mass: Mass, job: &Job) -> Result<Estimate> {
        match self.estimate(Kind::MeanDiagonal(mass), job)?[0] {
            Estimate::UNKNOWN => self.exact()?.trace(mass, &self.solving(job)),
            mean => Ok(mean * mass.totals(self.host.graph())?.iter().sum()),
        }
    }

    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.host.solvers(Workload::columns(pairs.len()))?.entries(pairs, job)
    }

    fn passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        self.host.solvers(Workload::columns(pairs.len()))?.passages(pairs, mass, job)
    }
}
