//! The lowest eigenvalues and eigenvectors of the three Laplacians, and what is made of them.
//!
//! Each component is a problem Lx = λMx of its own, where M is I or D. Small ones are solved densely,
//! those with a Cholesky factor by block Lanczos on L⁺, and the others by LOBPCG. Where eigenvalues lie
//! too close together for either, Lanczos goes on with factors of L − σM.

mod basis;
mod block;
mod components;
mod direct;
mod embedding;
mod kernel;
mod lanczos;
mod light;
mod lobpcg;
mod locked;
mod low_rank;
mod matrix;
mod operator;
mod pencil;
mod ritz;
mod shifts;
mod small;

pub use embedding::{Embedding, Spectra};
pub use low_rank::LowRank;
pub use matrix::Matrix;
use pencil::Goal;

use crate::{Estimate, Exact, Graph, Job, Laplacian, Result, message, setting};
use crate::{Settings, Workload};

/// The relative error of eigenvalues whose vectors need only be rough.
const ROUGH_ERROR: f64 = 1e-3;

/// Finds the low end of a graph's spectrum. Each eigenvalue is within `job.error` of itself.
#[derive(Clone, Copy)]
pub struct Eigensolver<'a> {
    /// The graph.
    pub graph: &'a Graph,
    /// Gives the graph's solvers, prepared for the given work if they are not yet. Small graphs need none.
    pub exact: &'a (dyn Fn(Workload) -> Result<Exact> + Sync),
    /// The seed and the memory limit.
    pub settings: &'a Settings,
    /// The error allowed, and the monitor.
    pub job: &'a Job,
}

impl Workload {
    /// The lowest `count` eigenvalues or eigenvectors.
    pub fn eigenpairs(count: usize) -> Self {
        Self::projections(lanczos::USUAL_STEPS * count.clamp(8, 1 << 20))
    }
}

impl Eigensolver<'_> {
    /// The `count` smallest eigenvalues, ascending, with a zero for each component; all if there are fewer.
    pub fn eigenvalues(&self, count: usize, laplacian: Laplacian) -> Result<Vec<Estimate>> {
        let zeros = self.graph.components().count().min(count);
        let mut values = vec![Estimate::exact(0.0); zeros];
        for solved in self.solve(zeros, count - zeros, laplacian.into(), Goal::Values)? {
            values.extend(solved.modes.values);
        }
        values.sort_by(|a, b| a.value.total_cmp(&b.value));
        values.truncate(count);
        Ok(values)
    }

    /// The second smallest eigenvalue; zero if the graph is disconnected or has no second node.
    pub fn gap(&self, laplacian: Laplacian) -> Result<Estimate> {
        Ok(self.eigenvalues(2, laplacian)?.get(1).copied().unwrap_or_default())
    }

    /// Each component's lowest `count` eigenpairs, the zero aside, with residuals under a hundredth of the error.
    pub fn eigenpairs(&self, count: usize, matrix: impl Into<Matrix>) -> Result<Spectra> {
        self.spectra(self.graph.components().count(), count, matrix.into(), Goal::Vectors)
    }

    /// The same for the first `components` components only, with vectors good to a few percent.
    pub fn rough_eigenpairs(
        &self,
        components: usize,
        count: usize,
        matrix: impl Into<Matrix>,
    ) -> Result<Spectra> {
        let job = &Job { error: ROUGH_ERROR, monitor: self.job.monitor.clone() };
        let components = components.min(self.graph.components().count());
        Eigensolver { job, ..*self }.spectra(components, count, matrix.into(), Goal::RoughVectors)
    }

    /// Rows of √vol · UΛ^-½: with all n − 1 columns, squared distances are commute times.
    pub fn commute_embedding(&self, dim: usize) -> Result<Embedding> {
        let volumes = self.graph.components().volumes();
        let spectra = self.eigenpairs(dim, Laplacian::Combinatorial)?;
        Ok(spectra.scaled(self.graph, |component, value| volumes[component].sqrt() / value.sqrt()))
    }
}

fn check_memory(needed: u64, settings: &Settings) -> Result<()> {
    let remedy = message!("a smaller {} or {} needs less", setting::K, setting::DIM);
    settings.memory.check("the search for eigenvalues", needed, remedy)
}
