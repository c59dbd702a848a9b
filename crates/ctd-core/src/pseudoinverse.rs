//! The one trait that every measure is written against.

use crate::form::local_resistance;
use crate::{Error, Estimate, Graph, Job, Mass, Node, Pair, Result};

/// A way to evaluate the inner product ⟨a, b⟩ = aᵀL⁺b, in batches.
///
/// Every pair has two different nodes of one component; [`measures`](crate::measures) deals with the
/// others. Below, μ is a [`Mass`] scaled to sum to 1 over that component. An exact method gives each
/// value within `job.error` or fails; an approximate one says what it reached in each [`Estimate`].
pub trait Pseudoinverse: Sync {
    /// The graph whose Laplacian it inverts.
    fn graph(&self) -> &Graph;

    /// The energy ⟨e_u − e_v, e_u − e_v⟩.
    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>>;

    /// The energy ⟨e_u − μ, e_u − μ⟩. With the uniform mass it is L⁺_uu.
    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>>;

    /// L⁺_uv. Its error counts relative to √(L⁺_uu L⁺_vv).
    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>>;

    /// ⟨m − (Σm) e_v, e_u − e_v⟩: the sum of m_k / d_k over a walk from u until it reaches v.
    fn passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>>;

    /// The length ‖L⁺(e_u − e_v)‖, which does not follow from the inner product.
    fn biharmonic(&self, _pairs: &[Pair], _job: &Job) -> Result<Vec<Estimate>> {
        Err(Error::Invalid("this method gives no biharmonic distance".into()))
    }

    /// Σ m_u ⟨e_u − μ, e_u − μ⟩ over all nodes. With the uniform mass it is tr L⁺.
    fn trace(&self, mass: Mass, job: &Job) -> Result<Estimate> {
        let (weight, diagonal) =
            (mass.of(self.graph())?, self.diagonal(&self.graph().nodes().collect::<Vec<_>>(), mass, job)?);
        Ok(diagonal.into_iter().zip(0..).map(|(energy, node)| energy * weight(node)).sum())
    }

    /// The resistance less its [local part](crate::measures::local_resistance).
    fn amplified(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        // A solve's error is relative to R, which may be far larger.
        let job = &job.with_error(job.error.min(Job::DEFAULT_ERROR));
        let less_local = |(resistance, &pair): (Estimate, &Pair)| {
            let value = resistance.value - local_resistance(self.graph(), pair);
            Estimate { value: value.max(0.0), error: resistance.error }
        };
        Ok(self.resistances(pairs, job)?.into_iter().zip(pairs).map(less_local).collect())
    }
}
