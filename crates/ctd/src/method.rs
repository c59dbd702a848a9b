//! The choice between exact and approximate answers, and the account of it.

use ctd_approx::{Size, Sketcher};
use ctd_core::{Exact, Prospect, SolverKind};

use crate::sketching::{Sketching, pair_count};
use crate::{Index, InstructionSet, Measure, Pair, Pairs, Result, Workload};

ctd_core::words! {
    /// A way to the answers.
    #[derive(Default)]
    pub enum Method {
        /// The fastest that meets the error allowed.
        #[default]
        Auto = "auto",
        /// Conjugate gradients: a solve for each pair, in near-linear time on any graph.
        Cg = "cg",
        /// A Cholesky factor: far quicker on roads, rasters and small graphs, out of reach on most others.
        Cholesky = "cholesky",
        /// A random projection, with an error of 0.05 unless another is given.
        Sketch = "sketch",
        /// The lowest eigenvectors, which always underestimate distances.
        LowRank = "lowrank",
    }
}

/// How an index has come by its answers so far.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The methods used: any approximation first, then the solvers from the largest component down.
    pub methods: Vec<Method>,
    /// The columns of the sketch or the rank of the low-rank L⁺.
    pub dim: Option<usize>,
    /// The relative error: a bound on every exact answer, and a root mean square for approximate ones.
    pub error: f64,
    /// The vector instructions used.
    pub simd: InstructionSet,
}

/// What is left of `work` for the solvers once a sketch of `size` takes its share.
pub(crate) fn sketch_workload(work: Workload, size: Size) -> Workload {
    if work.pairs + work.diagonal + work.edges + work.columns == 0.0 {
        return work;
    }
    // Columns may stand for the entries under a cosine, so they stay.
    let rest = match work.solves > 0.0 {
        true => work,
        false => Workload { pairs: 0.0, diagonal: 0.0, edges: 0.0, rankings: 0.0, ..work },
    };
    rest + Workload::projections(size.usual_columns())
}

impl Index {
    /// How it has come by its answers so far.
    pub fn report(&self) -> Report {
        let sketched = self.reached().map(|reached| (Method::Sketch, reached.dim, reached.error));
        let truncated = self.shared.low_rank.get().map(|low| (Method::LowRank, low.rank(), low.shortfall()));
        // A low-rank index can sketch an embedding too. The rougher of the two then gives the figures.
        let approximations = || sketched.into_iter().chain(truncated);
        let approximate = approximations().max_by(|a, b| a.2.total_cmp(&b.2));
        let mut methods = Vec::from_iter(approximations().map(|(method, ..)| method));
        for part in self.shared.exact.get().map_or(&[][..], Exact::parts) {
            let method = if part.kind() == SolverKind::Cg { Method::Cg } else { Method::Cholesky };
            methods.extend(Some(method).filter(|method| !methods.contains(method)));
        }
        Report {
            methods,
            dim: approximate.map(|(_, dim, _)| dim),
            error: approximate.map_or(self.job.error, |(.., error)| error),
            simd: self.shared.settings.simd,
        }
    }

    /// Whether a streamed sketch is the way to `measure` of `pairs`, so that machines should share its
    /// [blocks](Self::partial_sums) rather than the pairs.
    pub fn would_stream(&self, pairs: &[Pair], measure: Measure) -> Result<bool> {
        let Some(sketching) = self.shared.sketching.as_ref().filter(|_| measure.is_length()) else {
            return Ok(false);
        };
        let work = Pairs::List(pairs).workload(self.graph(), &[measure]);
        let (exact, columns) = (self.exact(work)?, sketching.size.usual_columns());
        let by_sketch = exact.seconds(Workload::projections(columns))
            + Sketcher::seconds_to_tally(pairs.len() as f64, columns);
        Ok(sketching.is_forced || by_sketch < exact.seconds(work))
    }

    /// The work to choose solvers for, when the queries amount to `work`.
    pub(crate) fn solver_workload(&self, work: Workload) -> Workload {
        let Some(&Sketching { size, is_forced, .. }) = self.shared.sketching.as_ref() else { return work };
        let solves = work.pairs + work.diagonal + work.edges + work.columns;
        let is_light = work.solves > 0.0 || solves < size.usual_columns() as f64;
        if is_light && !is_forced { work } else { sketch_workload(work, size) }
    }

    /// Tells the monitor how long `work` will take, and how long a sketch would that is not allowed.
    pub(crate) fn forecast(&self, prospect: &Prospect, work: Workload) -> Result<()> {
        let by_solves = prospect.seconds(work);
        let by_sketch = |size: Size| {
            let queries = pair_count(work).max(work.diagonal) + work.edges;
            prospect.seconds(sketch_workload(work, size))
                + Sketcher::seconds_to_tally(queries, size.usual_columns())
        };
        let (seconds, with_sketch) = match &self.shared.sketching {
            Some(sketching) if sketching.is_forced => (by_sketch(sketching.size), None),
            Some(sketching) => (by_sketch(sketching.size).min(by_solves), None),
            None => (by_solves, Some(by_sketch(Size::Error(Size::DEFAULT_ERROR)))),
        };
        self.job.monitor.forecast(seconds, with_sketch.filter(|&sketched| sketched < seconds))
    }
}
