//! An index's sketch: whether it is stored or streamed, and what else is made from it.

use std::ops::Range;
use std::sync::{OnceLock, PoisonError};

use ctd_approx::{Host, Reached, SavedSketch, Size, Sketch, Sketcher, Stored};
use ctd_core::{Exact, measures};

use crate::method::sketch_workload;
use crate::{Error, Estimate, Graph, Index, Measure, Method, Options, Pair, Pairs, Result, Workload};

/// A sparsifier needs resistances only this well.
const SPARSIFIER_ERROR: f64 = 0.1;

/// What an index that may sketch knows of it.
pub(crate) struct Sketching {
    pub size: Size,
    /// Whether it serves even where solves would be faster.
    pub is_forced: bool,
    /// Whether more queries are expected than one batch, so that coordinates are worth keeping.
    pub keeps: bool,
    /// The kept sketch, once that is settled, or why memory does not hold it.
    stored: OnceLock<Result<Option<Box<dyn Stored>>>>,
}

impl Sketching {
    /// `None` unless the options allow a sketch.
    pub fn new(graph: &Graph, options: &Options) -> Result<Option<Self>> {
        let size = match (options.method, options.error, options.dim, options.epsilon) {
            (Method::Cg | Method::Cholesky | Method::LowRank, ..) => return Ok(None),
            (_, _, Some(dim), _) => Size::Columns(dim),
            (.., Some(epsilon)) => Size::for_all_pairs(epsilon, graph.node_count()),
            (Method::Sketch, error, ..) => Size::Error(error.unwrap_or(Size::DEFAULT_ERROR)),
            (_, Some(error), ..) if error >= Size::LEAST_ERROR => Size::Error(error),
            _ => return Ok(None),
        };
        size.validate()?;
        let is_forced = options.method == Method::Sketch || matches!(size, Size::Columns(_));
        let keeps =
            options.keep || options.workload.is_none_or(|work| pair_count(work) > Pairs::BATCH as f64);
        Ok(Some(Self { size, is_forced, keeps, stored: OnceLock::new() }))
    }

    /// For a sketch from an index file.
    pub fn saved(sketch: SavedSketch) -> Self {
        let (size, stored) = (sketch.summary().size(), OnceLock::from(Ok(Some(Box::new(sketch) as _))));
        Self { size, is_forced: true, keeps: true, stored }
    }

    /// The stored sketch, if there is one already.
    pub fn kept(&self) -> Option<&dyn Stored> {
        self.stored.get()?.as_ref().ok()?.as_deref()
    }
}

/// About how many pairs `work` stands for, other than edges, which come as one batch.
pub(crate) fn pair_count(work: Workload) -> f64 {
    work.pairs + work.columns * work.diagonal.max(work.columns / 2.0)
}

impl Host for Index {
    fn graph(&self) -> &Graph {
        self.graph()
    }

    fn solvers(&self, work: Workload) -> Result<&Exact> {
        self.exact(work)
    }

    fn record(&self, Reached { dim, error }: Reached) {
        let mut worst = self.shared.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let before = worst.unwrap_or(Reached { dim, error });
        *worst = Some(Reached { dim: dim.max(before.dim), error: error.max(before.error) });
    }
}

impl Index {
    /// The columns and the error to report, if anything has been sketched.
    pub(crate) fn reached(&self) -> Option<Reached> {
        let kept = self.shared.sketching.as_ref().and_then(Sketching::kept);
        let stored = kept
            .map(Stored::summary)
            .map(|sketch| Reached { dim: sketch.dim as usize, error: sketch.error() });
        self.shared.reached.lock().unwrap_or_else(PoisonError::into_inner).or(stored)
    }

    /// The stored sketch, made now if need be; `None` if solves serve this index, and an error if
    /// memory does not hold it.
    ///
    /// An index keeps its sketch unless a [workload](Options::workload) says that the queries fit one batch.
    pub fn sketch(&self) -> Result<Option<&Sketch>> {
        self.kept_sketch(&[])?.map(Stored::whole).transpose()
    }

    /// The same, for the pairs `typical` if there are any. One that is made now meets its error over
    /// them too.
    fn kept_sketch(&self, typical: &[Pair]) -> Result<Option<&dyn Stored>> {
        match &self.shared.sketching {
            Some(sketching) if sketching.keeps => self.stored_sketch(Workload::default(), typical),
            _ => Ok(None),
        }
    }

    /// The same whatever the workload said, for `work` that cannot do without stored coordinates.
    pub(crate) fn stored_sketch(&self, work: Workload, typical: &[Pair]) -> Result<Option<&dyn Stored>> {
        let Some(sketching) = &self.shared.sketching else { return Ok(None) };
        if let Some(settled) = sketching.stored.get() {
            return settled.as_ref().map(Option::as_deref).map_err(Error::clone);
        }
        let (exact, expected) = (self.exact(work)?, self.shared.expected + work);
        let by_sketch = exact.seconds(sketch_workload(expected, sketching.size));
        let pays = sketching.is_forced || by_sketch < exact.seconds(expected);
        // Made outside the lock: a rayon worker that waits inside it may steal a task that wants it too.
        let made = pays.then(|| Sketch::new(exact, sketching.size, typical, &self.job)).transpose();
        match made {
            Err(Error::Memory { .. }) => {
                self.job
                    .monitor
                    .note("the sketch does not fit in memory, so each batch is answered afresh")?;
            }
            Err(error) => return Err(error),
            Ok(_) => {}
        }
        sketching.stored.get_or_init(|| made.map(|made| made.map(|sketch| Box::new(sketch) as _)));
        self.stored_sketch(work, typical)
    }

    /// What answers `pairs`, and other queries that amount to `work`, if a sketch may.
    pub(crate) fn sketcher(&self, work: Workload, pairs: &[Pair]) -> Result<Option<Sketcher<'_>>> {
        let Some(sketching) = &self.shared.sketching else { return Ok(None) };
        let stored = match self.kept_sketch(pairs) {
            Err(Error::Memory { .. }) => None,
            stored => stored?,
        };
        let may_solve = !sketching.is_forced;
        let work =
            if may_solve && stored.is_none() && !pairs.is_empty() { self.work_of(pairs) } else { work };
        Ok(Some(Sketcher { stored, may_solve, work, ..Sketcher::new(self, sketching.size) }))
    }

    /// The work of solving for the resistances of `pairs`.
    fn work_of(&self, pairs: &[Pair]) -> Workload {
        match self.shared.expected.edges > 0.0 || std::ptr::eq(pairs, self.graph().edges()) {
            true => Workload::edges(pairs.len()),
            false => Pairs::List(pairs).workload(self.graph(), &[Measure::Resistance]),
        }
    }

    /// The sums for `measure` of `pairs` over some `blocks` of the sketch's columns, so that machines can share the work.
    ///
    /// Indexes built from the same graph and options make the same blocks, and the sums of different
    /// blocks add element by element. Starting from none, make and add blocks until there are as
    /// many as [`blocks_wanted`](Self::blocks_wanted); [`estimates_from`](Self::estimates_from) then
    /// gives what one machine would stream.
    pub fn partial_sums(&self, pairs: &[Pair], measure: Measure, blocks: Range<usize>) -> Result<Vec<f64>> {
        self.streaming(None)?.partial_sums(&self.apart(pairs)?, measure, blocks, &self.job)
    }

    /// How many blocks `measure` of `pairs` needs in all, judged by the `sums` of the first ones, if any.
    pub fn blocks_wanted(&self, pairs: &[Pair], measure: Measure, sums: Option<&[f64]>) -> Result<usize> {
        self.streaming(sums)?.blocks_wanted(&self.apart(pairs)?, measure, &self.job)
    }

    /// The `measure` of each pair from the added [`partial_sums`](Self::partial_sums) of the first blocks.
    pub fn estimates_from(&self, pairs: &[Pair], measure: Measure, sums: &[f64]) -> Result<Vec<Estimate>> {
        Ok(measures::of_pairs(&self.streaming(Some(sums))?, pairs, &[measure], &self.job)?.remove(0))
    }

    fn streaming<'a>(&'a self, sums: Option<&'a [f64]>) -> Result<Sketcher<'a>> {
        match &self.shared.sketching {
            Some(sketching) => Ok(Sketcher { sums, ..Sketcher::new(self, sketching.size) }),
            None => Err(Error::Invalid("partial sums need the method sketch".into())),
        }
    }

    /// Those of `pairs` that have two different nodes of one component.
    fn apart(&self, pairs: &[Pair]) -> Result<Vec<Pair>> {
        self.graph().check_nodes(pairs.as_flattened())?;
        let components = self.graph().components();
        Ok(pairs.iter().copied().filter(|&[u, v]| u != v && components.connect([u, v])).collect())
    }

    /// A row of `dim` coordinates for each node, whose squared distances estimate commute times without bias.
    pub(crate) fn sketch_coordinates(&self, dim: usize) -> Result<Vec<f64>> {
        Size::Columns(dim).validate()?;
        let coordinates =
            ctd_approx::commute_coordinates(self.exact(Workload::projections(dim))?, dim, &self.job)?;
        // The bound on a squared distance's relative standard deviation.
        self.record(Reached { dim, error: (2.0 / dim as f64).sqrt() });
        Ok(coordinates)
    }

    /// A reweighted subgraph with at most about 4 n ln n / ε² edges whose xᵀLx is within 1 ± `epsilon`
    /// of the graph's for every x, with high probability (Spielman and Srivastava).
    ///
    /// It has the same nodes and loops, and no costs unless it is the graph itself: a graph that is
    /// already that sparse comes back whole.
    pub fn sparsify(&self, epsilon: f64) -> Result<Graph> {
        ctd_approx::sparsify(self.graph(), epsilon, self.shared.settings.seed, |edges| {
            let (work, size) = (Workload::edges(edges.len()), Size::Error(SPARSIFIER_ERROR));
            // Solvers that are still to be chosen are chosen for a sketch, which is near-linear on any graph.
            self.exact(sketch_workload(work, size))?;
            let sketcher = Sketcher { may_solve: true, work, ..Sketcher::new(self, size) };
            Ok(measures::of_pairs(&sketcher, edges, &[Measure::Resistance], &self.job)?.remove(0))
        })
    }
}
