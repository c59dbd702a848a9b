//! The lowest eigenvalues and eigenvectors of the three Laplacians, and what is made of them.
//!
//! Each component is a problem Lx = λMx of its own, where M is I or D. Small ones are solved densely,
//! those with a Cholesky factor by block Lanczos on L⁺, and the others by LOBPCG. Where eigenvalues lie
//! too close together for either, Lanczos goes on with factors of L − σM.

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

use crate::{Duplicates, EdgeRows, Estimate, Exact, Graph, Job, Laplacian, Node, Result};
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

    /// The second largest modulus among the eigenvalues of the walk; zero if there is no second node.
    ///
    /// The bipartite double cover has each of those eigenvalues with both signs, so this is 1 less its gap.
    pub fn mixing_rate(&self) -> Result<Estimate> {
        if self.graph.node_count() < 2 || self.graph.components().count() > 1 {
            return Ok(Estimate::exact(f64::from(self.graph.node_count() >= 2)));
        }
        let cover = &double_cover(self.graph, self.settings)?;
        let exact = &|work| Exact::new(cover, work, self.settings, self.job);
        let mut job = self.job.clone();
        loop {
            let gap = Eigensolver { graph: cover, exact, job: &job, ..*self }.gap(Laplacian::RandomWalk)?;
            let rate = Estimate { value: (1.0 - gap.value).max(0.0), error: gap.error };
            // A small rate cancels, and one of zero has no relative error at all.
            if rate.relative_error() <= self.job.error || job.error <= LEAST_GAP_ERROR {
                let value = if rate.value <= rate.error.max(LEAST_GAP_ERROR) { 0.0 } else { rate.value };
                return Ok(Estimate { value, ..rate });
            }
            job.error = (0.5 * job.error.min(self.job.error * rate.value)).max(LEAST_GAP_ERROR);
        }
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

/// The finest relative error asked of the gap behind a mixing rate.
const LEAST_GAP_ERROR: f64 = 1e-11;

/// Two copies of each node, with each edge leading from one copy to the other.
fn double_cover(graph: &Graph, settings: &Settings) -> Result<Graph> {
    let nodes = graph.node_count();
    check_memory(64 * (graph.edge_count() + nodes) as u64, settings)?;
    let lift = |(&[u, v], &weight): (&[Node; 2], &f64)| {
        [[u, v + nodes as Node], [v, u + nodes as Node]]
            .map(|ends| (ends, weight))
            .into_iter()
            .take(1 + usize::from(u != v))
    };
    let (ends, weights) = graph.edges().iter().zip(graph.weights()).flat_map(lift).unzip();
    let duplicates = Some(Duplicates::Sum);
    Graph::from_rows(EdgeRows {
        ends,
        weights: Some(weights),
        nodes: Some(2 * nodes),
        duplicates,
        ..EdgeRows::default()
    })
}

fn check_memory(needed: u64, settings: &Settings) -> Result<()> {
    let remedy = "a smaller -k or --dim needs less, or raise --max-memory";
    settings.memory.check("the search for eigenvalues", needed, remedy)
}
