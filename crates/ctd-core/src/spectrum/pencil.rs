//! One component's eigenproblem Lx = λMx, what is asked of it, and when it is solved.

use super::block::Block;
use super::kernel::Scalar;
use crate::solver::network::Edge;
use crate::{Error, Estimate, Monitor, Settings};

/// A vector is off by its residual over its relative gap. Residuals always allow for gaps this small, and
/// for smaller ones where those show.
const SMALL_GAP: f64 = 0.01;

/// Rounding keeps residuals from being known more finely.
const LEAST_RESIDUAL: f64 = 1e-11;

/// A random vector has 1/√n of any one eigenvector, or by bad luck this many times less.
const BAD_LUCK: f64 = 10.0;

/// Steps in a row that may bring no progress.
const PATIENCE: usize = 25;

/// Where nearly all eigenvalues agree, a random vector has a small residual; so many steps bring out the others.
const LEAST_STEPS: usize = 4;

/// Steps in all. The tightly packed eigenvalues of a large expander take a few hundred.
const MOST_STEPS: usize = 5000;

/// A search is not called slow before this many steps, nor thought to have over this many times its steps left.
const PROBATION: usize = 8;
const LONGEST_WAIT: f64 = 4.0;

/// A connected graph with a mass on each node. Its eigenvectors are orthonormal under the masses.
pub(super) struct Pencil<'a> {
    pub masses: Vec<f64>,
    /// A conductance from every node to earth, so that L stands for L + `leak` · I. Usually there is none.
    pub leak: f64,
    pub edge_count: usize,
    /// Lists the edges other than loops.
    pub edges: &'a (dyn Fn() -> Vec<Edge> + Sync),
    pub settings: Settings,
    pub monitor: &'a Monitor,
}

impl Pencil<'_> {
    /// How many eigenvalues are zero: that of the constant vector, unless there is a leak.
    pub fn zeros(&self) -> usize {
        usize::from(self.leak == 0.0)
    }
}

/// What must meet the error allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    /// The eigenvalues; no vectors are kept.
    Values,
    /// The eigenvalues. The vectors that come with them have about the square root of their error.
    RoughVectors,
    /// The eigenvalues and the vectors.
    Vectors,
}

/// What is asked of one component.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    /// How many of the lowest eigenpairs, the zero aside.
    pub count: usize,
    pub goal: Goal,
    pub error: f64,
}

/// The lowest eigenpairs, the zero aside.
#[derive(Default)]
pub(super) struct Modes {
    pub values: Vec<Estimate>,
    /// A row for each node with an entry for each value, unless only values were asked for.
    pub vectors: Vec<f64>,
}

impl Request {
    /// The relative residual of a finished vector.
    pub fn residual(self) -> f64 {
        (SMALL_GAP * self.error).max(LEAST_RESIDUAL)
    }

    /// The residual that would turn a vector as far over the usual gap as `residual` does over `gap`.
    pub fn weighed_residual(self, residual: f64, gap: f64) -> f64 {
        residual * self.residual() / (gap.clamp(0.0, SMALL_GAP) * self.error).max(LEAST_RESIDUAL)
    }

    /// The relative error of an eigenvalue whose vector has this `residual`, where no gap shows behind it.
    ///
    /// Some eigenvalue lies within the residual, but the vector may be a mixture of very many, among which
    /// a lower one has too small a part to raise the residual.
    pub fn error_without_gap(self, residual: f64, nodes: usize) -> f64 {
        residual * (BAD_LUCK * (nodes as f64).sqrt()).min(self.error / LEAST_RESIDUAL).max(1.0)
    }

    /// The most that a finished vector of unit length is likely to be off.
    pub fn vector_error(self) -> f64 {
        if self.goal == Goal::Vectors { self.residual() / SMALL_GAP } else { self.error.sqrt() }
    }

    /// How many times too large an eigenpair's errors are; it is done at 1 or less.
    pub fn excess(self, value_error: f64, residual: f64) -> f64 {
        let of_vector = if self.goal == Goal::Vectors { residual / self.residual() } else { 0.0 };
        let excess = of_vector.max(value_error / self.error);
        if value_error >= 0.0 && residual >= 0.0 { excess } else { f64::INFINITY }
    }

    /// The error for a search that got no closer than `excess`.
    pub fn failure(self, excess: f64) -> Error {
        let (what, wanted) = match self.goal {
            Goal::Vectors => ("the residual of an eigenvector", self.residual()),
            _ => ("an eigenvalue", self.error),
        };
        Error::Inaccurate { what, wanted, reached: wanted * excess }
    }
}

impl Modes {
    /// Takes as its vectors the leading columns of each of `blocks`, so many of each, times `scale`.
    pub fn take_vectors<T: Scalar>(&mut self, blocks: &[(&Block<T>, usize)], scale: f64) {
        let rows = blocks[0].0.rows();
        self.vectors = Vec::with_capacity(rows * self.values.len());
        for row in 0..rows {
            for &(block, count) in blocks {
                self.vectors
                    .extend(block.values[row * block.width..][..count].iter().map(|x| x.get() * scale));
            }
        }
    }
}

/// Follows an iteration: reports how far it has come, and tells when it has stalled.
pub(super) struct Watch<'a> {
    monitor: &'a Monitor,
    request: Request,
    /// The least excess so far, after each step.
    bests: Vec<f64>,
    /// The excess and the sum of log λ at the last step that brought progress.
    marked_excess: f64,
    marked_level: f64,
    idle_steps: usize,
    reported: usize,
}

impl<'a> Watch<'a> {
    /// Progress is the share of the digits gained, in this many steps.
    const STEPS: usize = 100;

    pub fn start(monitor: &'a Monitor, request: Request, core_seconds: f64) -> crate::Result<Self> {
        monitor.start("finding eigenvalues", Self::STEPS, core_seconds)?;
        let (marked_excess, marked_level) = (f64::INFINITY, f64::INFINITY);
        Ok(Self {
            monitor,
            request,
            bests: Vec::new(),
            marked_excess,
            marked_level,
            idle_steps: 0,
            reported: 0,
        })
    }

    /// The least excess so far.
    pub fn best(&self) -> f64 {
        self.bests.last().copied().unwrap_or(f64::INFINITY)
    }

    /// The steps still to come, at the pace of the later half of those so far; none while it is too early to say.
    pub fn steps_left(&self) -> f64 {
        let steps = self.bests.len();
        if steps < PROBATION {
            return 0.0;
        }
        let pace = (self.bests[steps / 2 - 1] / self.best()).ln() / (steps - steps / 2) as f64;
        (self.best().ln() / pace).min(LONGEST_WAIT * steps as f64)
    }

    /// Whether enough steps have been noted that small residuals can be trusted.
    pub fn may_stop(&self) -> bool {
        self.bests.len() >= LEAST_STEPS
    }

    /// Notes a step's worst excess and its eigenvalues, and returns whether the search has stalled.
    pub fn has_stalled(&mut self, excess: f64, values: impl Iterator<Item = f64>) -> crate::Result<bool> {
        let level: f64 = values.map(f64::ln).sum();
        self.idle_steps += 1;
        if excess < 0.8 * self.marked_excess || level < self.marked_level - self.request.error.max(1e-7) {
            self.marked_excess = excess.min(self.marked_excess);
            self.marked_level = level.min(self.marked_level);
            self.idle_steps = 0;
        }
        self.bests.push(self.best().min(excess));
        let left = (self.best().ln() / self.request.excess(1.0, 1.0).ln()).clamp(0.0, 1.0);
        let done = self.reported.max(((1.0 - left) * Self::STEPS as f64) as usize);
        self.monitor.advance(done - std::mem::replace(&mut self.reported, done))?;
        Ok(self.idle_steps > PATIENCE || self.bests.len() > MOST_STEPS)
    }
}
