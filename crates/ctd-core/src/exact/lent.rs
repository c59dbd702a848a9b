//! What the solvers of directed chains share with those of undirected graphs: the choice between a factor and
//! iteration, the ordering and supernodes, the preconditioner, and lanes.

use super::choice::Choice;
pub use crate::graph::buckets::Buckets;
use crate::solver::cg::ConjugateGradients;
pub use crate::solver::cholesky::lu::{Analysis, Entries, Lu, Side};
pub use crate::solver::signs::Signs;
use crate::solver::{Network, Solver, permuted};
pub use crate::support::aligned::Aligned;
use crate::support::memory::Budget;
pub use crate::support::parallel::{map_with, mapped, parts_mut};
pub use crate::support::simd::{Lanes, Real};
pub use crate::workload::Prices;
use crate::{Error, Job, Node, Pair, Result, Settings, SolverKind, Workload};

/// A connected undirected graph without loops or repeats, that stands for a chain.
pub struct Pattern<'a> {
    /// The number of nodes.
    pub nodes: usize,
    /// The ends of each edge.
    pub ends: &'a [Pair],
    /// The weight of each edge.
    pub weights: &'a [f64],
    /// Where the potential is zero.
    pub ground: Ground<'a>,
}

/// The ground of a [`Pattern`].
pub enum Ground<'a> {
    /// One of its nodes.
    At(Node),
    /// One more node after them, which these weights tie to some of them.
    Tied(&'a [(Node, f64)]),
}

/// The solver that was chosen for a [`Pattern`].
pub struct Chosen {
    /// Its prices on the pattern itself, which has one side.
    pub prices: Prices,
    /// The bytes that it needs at most while it is made, likewise.
    pub peak: u64,
    /// The seconds of iteration after which a factor might have been better, likewise.
    pub patience: f64,
    /// The nodes in the order of elimination if there is a factor to make, and otherwise breadth-first.
    pub order: Vec<Node>,
    /// The shape of that factor.
    pub analysis: Option<Analysis>,
}

/// Approximate Cholesky of a [`Pattern`].
pub struct Preconditioner {
    solver: Box<ConjugateGradients>,
    /// The power of two that it multiplies the weights by.
    pub scale: f64,
}

impl Pattern<'_> {
    fn network(&self) -> Result<Network> {
        let Self { nodes, ends, weights, .. } = *self;
        match self.ground {
            Ground::At(ground) => Ok(Network::around(nodes, ends, weights, &[&[ground]])?.remove(0)),
            Ground::Tied(ties) => Network::tied_to_ground(nodes, ends, weights, ties),
        }
    }

    /// Chooses the solver that is soonest done with any one of `works`, given that a factor has two sides.
    pub fn choose(&self, works: &[Workload], settings: &Settings, job: &Job) -> Result<Chosen> {
        let halved = Settings { memory: Budget::new(settings.memory.spare() / 2), ..settings.clone() };
        let choice = Choice::new(self.network()?, works, &halved, job).map_err(|error| match error {
            Error::Memory { what, needed, remedy, .. } => {
                let (allowed, spare) = (settings.memory.limit(), settings.memory.spare());
                Error::Memory {
                    what,
                    needed: needed.saturating_mul(2).saturating_add(allowed - spare),
                    allowed,
                    remedy,
                }
            }
            other => other,
        })?;
        let (prices, peak, patience) = (choice.prices, choice.peak, choice.patience);
        let (nodes, symbolic) = choice.into_analysis();
        let order = symbolic.as_ref().map(|symbolic| permuted(&nodes, &symbolic.order)).unwrap_or(nodes);
        Ok(Chosen { prices, peak, patience, order, analysis: symbolic.map(Analysis) })
    }

    /// Its preconditioner for `work`, and the node at each of that one's positions. The ground is the last.
    pub fn precondition(
        &self,
        work: Workload,
        settings: &Settings,
        job: &Job,
    ) -> Result<(Preconditioner, Vec<Node>)> {
        let settings = &Settings { solver: Some(SolverKind::Cg), ..settings.clone() };
        match Choice::new(self.network()?, &[work], settings, job)?.build(settings, job)? {
            (Solver::Iterative(solver), order, scale) => Ok((Preconditioner { solver, scale }, order)),
            (Solver::Direct(_), ..) => unreachable!("iteration was asked for"),
        }
    }
}

impl Preconditioner {
    /// Replaces currents r by their rough potentials M⁻¹r, and returns rᵀM⁻¹r. The ground's current is ignored.
    ///
    /// Given `spare` rows, as many as the currents, two threads share the work.
    pub fn apply<T: Real, const N: usize>(
        &self,
        currents: &mut [Lanes<T, N>],
        spare: &mut [Lanes<T, N>],
    ) -> Lanes<f64, N> {
        if spare.is_empty() {
            self.solver.precondition(currents)
        } else {
            self.solver.precondition_together(currents, spare)
        }
    }
}
