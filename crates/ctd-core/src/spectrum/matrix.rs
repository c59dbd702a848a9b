//! Which eigenproblem is posed: a Laplacian, perhaps regularised.

use crate::{Error, Graph, Laplacian, Result};

/// Past this many times the mean degree, rounding leaves too little of the graph beside τ.
const MOST_REGULARIZATION: f64 = 1e6;

/// A Laplacian with τ added to every degree: (L + τI)x = λ(D + τI)x.
///
/// The normalized form has the eigenvectors of (D + τI)^-½ W (D + τI)^-½. If τ > 0 no eigenvalue is zero,
/// and the lowest is found like any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    pub(super) laplacian: Laplacian,
    /// τ, which is a conductance from every node to earth.
    pub(super) leak: f64,
}

impl From<Laplacian> for Matrix {
    fn from(laplacian: Laplacian) -> Self {
        Self { laplacian, leak: 0.0 }
    }
}

impl Matrix {
    /// Adds `amount` to every degree.
    pub fn regularized(laplacian: Laplacian, amount: f64) -> Result<Self> {
        if !(amount >= 0.0 && amount.is_finite()) {
            return Err(Error::Invalid(format!(
                "regularize is {amount}, but it must be finite and not negative"
            )));
        }
        if amount > 0.0 && laplacian == Laplacian::Combinatorial {
            let reason =
                "regularize does nothing to the combinatorial Laplacian; use normalized or random-walk";
            return Err(Error::Invalid(reason.into()));
        }
        Ok(Self { laplacian, leak: amount.abs() })
    }

    /// The Laplacian.
    pub fn laplacian(self) -> Laplacian {
        self.laplacian
    }

    /// τ.
    pub fn regularization(self) -> f64 {
        self.leak
    }

    /// Whether τ > 0.
    pub fn is_regularized(self) -> bool {
        self.leak > 0.0
    }

    /// The factor that brings a component's mean regularised degree to 1.
    pub(super) fn scale(self, graph: &Graph, component: usize) -> f64 {
        (graph.components().mean_degree(component) + self.leak).recip()
    }

    /// The share of a component's regularised degrees that is the graph's own. The eigenvalues lie about that
    /// near to 1, so their errors must be that much smaller.
    pub(super) fn own_share(self, graph: &Graph, component: usize) -> f64 {
        let share = graph.components().mean_degree(component) * self.scale(graph, component);
        if self.is_regularized() { share.max(MOST_REGULARIZATION.recip()) } else { 1.0 }
    }

    /// Fails if τ swamps the graph, which must have a node.
    pub(super) fn check(self, graph: &Graph) -> Result<()> {
        let mean = graph.components().mean_degree(0);
        if self.leak / MOST_REGULARIZATION > mean {
            let amount = self.leak;
            return Err(Error::Invalid(format!(
                "regularize is {amount:e}, which swamps the graph; its mean degree, {mean:.3e}, is a usual amount"
            )));
        }
        Ok(())
    }
}
