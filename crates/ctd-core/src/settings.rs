//! What a caller says about the work: how to prepare, and how accurate it must be.

use crate::support::memory::Budget;
use crate::{InstructionSet, Monitor};

crate::words! {
    /// The exact solvers.
    pub enum SolverKind {
        /// Conjugate gradients, preconditioned by approximate Cholesky.
        Cg = "cg",
        /// Sparse Cholesky.
        Cholesky = "cholesky",
    }
}

/// How solvers are prepared.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The solver to use, or `None` for the faster on each component.
    pub solver: Option<SolverKind>,
    /// Seeds every random choice.
    pub seed: u64,
    /// What solvers and their work reserve their bytes from.
    pub memory: Budget,
    /// The vector instructions to use. All give the same answers.
    pub simd: InstructionSet,
}

impl Default for Settings {
    fn default() -> Self {
        Self { solver: None, seed: 0, memory: Budget::new(u64::MAX), simd: InstructionSet::default() }
    }
}

/// What one computation must achieve, and who hears of it.
#[derive(Clone, Debug)]
pub struct Job {
    /// The relative error allowed.
    pub error: f64,
    /// Hears of progress, and may cancel.
    pub monitor: Monitor,
}

impl Job {
    /// The relative error allowed unless the user says otherwise.
    pub const DEFAULT_ERROR: f64 = 1e-6;

    /// The same job with its error multiplied by `factor`.
    pub fn tightened(&self, factor: f64) -> Self {
        self.with_error(self.error * factor)
    }

    /// The same job with another `error`.
    pub fn with_error(&self, error: f64) -> Self {
        Self { error, monitor: self.monitor.clone() }
    }

    /// The same job as an inner step of a task: it can be cancelled, but reports no progress.
    pub fn muted(&self) -> Self {
        Self { error: self.error, monitor: self.monitor.muted() }
    }
}

impl Default for Job {
    fn default() -> Self {
        Self { error: Self::DEFAULT_ERROR, monitor: Monitor::default() }
    }
}
