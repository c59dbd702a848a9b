//! What the user asks of an [`Index`](crate::Index), in the command line's words.

use ctd_core::memory;
use ctd_core::{Error, Job, Monitor, Result, Settings, SolverKind};

/// Beyond this, rounding in double precision decides.
pub(crate) const LEAST_ERROR: f64 = 1e-12;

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

/// The accuracy wanted, and the means allowed. The default is exact answers by the fastest way.
///
/// ```
/// let options = ctd::Options::default().error(0.05).seed(7);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// See [`error`](Self::error()).
    pub error: Option<f64>,
    /// See [`method`](Self::method()).
    pub method: Method,
    /// See [`dim`](Self::dim()).
    pub dim: Option<usize>,
    /// See [`epsilon`](Self::epsilon()).
    pub epsilon: Option<f64>,
    /// See [`seed`](Self::seed()).
    pub seed: u64,
    /// See [`max_memory`](Self::max_memory()).
    pub max_memory: Option<u64>,
    /// See [`monitor`](Self::monitor()).
    pub monitor: Monitor,
}

impl Options {
    /// The relative error allowed: 1e-6 in every answer by default. From 0.005 up a sketch may serve,
    /// and it is then the root mean square over the answers.
    pub fn error(self, error: f64) -> Self {
        Self { error: Some(error), ..self }
    }

    /// Forces the way to the answers.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The columns of the sketch or the rank of the low-rank L⁺, in place of an error.
    pub fn dim(self, dim: usize) -> Self {
        Self { dim: Some(dim), ..self }
    }

    /// Enough sketch columns that all pairs are within 1 ± `epsilon` with probability 1 − 1/n.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: Some(epsilon), ..self }
    }

    /// Seeds every random choice; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The bytes that the work may use; by default, what the machine or container has free.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Hears of progress, and may cancel.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Fails if a value is out of range or two options contradict each other.
    pub fn validate(&self) -> Result<()> {
        let sizes = [self.error.is_some(), self.dim.is_some(), self.epsilon.is_some()];
        let is_exact = self.solver().is_some();
        let faults = [
            (
                self.error.is_some_and(|error| !(LEAST_ERROR..1.0).contains(&error)),
                "error must be at least 1e-12 and under 1",
            ),
            (
                self.epsilon.is_some_and(|epsilon| !(epsilon > 0.0 && epsilon < 1.0)),
                "epsilon must be between 0 and 1",
            ),
            (self.dim == Some(0), "dim must be at least 1"),
            (sizes.iter().filter(|&&given| given).count() > 1, "give only one of error, dim and epsilon"),
            (is_exact && (sizes[1] || sizes[2]), "dim and epsilon are for the methods sketch and lowrank"),
            (self.method == Method::LowRank && self.dim.is_none(), "the method lowrank needs dim, its rank"),
        ];
        match faults.into_iter().find(|&(applies, _)| applies) {
            Some((_, fault)) => Err(Error::Invalid(fault.into())),
            None => Ok(()),
        }
    }

    fn solver(&self) -> Option<SolverKind> {
        match self.method {
            Method::Cg => Some(SolverKind::Cg),
            Method::Cholesky => Some(SolverKind::Cholesky),
            Method::Auto | Method::Sketch | Method::LowRank => None,
        }
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings {
            solver: self.solver(),
            seed: self.seed,
            memory: memory::Budget::new(self.max_memory.unwrap_or_else(memory::free)),
            ..Settings::default()
        }
    }

    pub(crate) fn job(&self) -> Job {
        Job { error: self.error.unwrap_or(Job::DEFAULT_ERROR), monitor: self.monitor.clone() }
    }
}
