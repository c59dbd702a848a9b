//! The choice between exact and approximate answers, and the account of it.

use crate::InstructionSet;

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
