//! The smallest eigenvalues.

use ctd_core::{Laplacian, Result};

use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// The smallest eigenvalues, ascending, with a zero for each component; all if there are fewer.
///
/// ```
/// use ctd::{Graph, Index, Options, Spectrum};
///
/// let triangle = Graph::from_edges([(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)])?;
/// let values = Index::build(triangle, &Options::default())?.ask(&Spectrum::new(2))?;
/// assert!(values[0] == 0.0 && (values[1] - 3.0).abs() < 1e-6);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spectrum {
    /// How many eigenvalues.
    pub k: usize,
    /// Of which Laplacian.
    pub laplacian: Laplacian,
}

impl Spectrum {
    /// The Laplacian unless another is named.
    pub const DEFAULT_LAPLACIAN: Laplacian = Laplacian::Combinatorial;

    /// The `k` smallest of L.
    pub fn new(k: usize) -> Self {
        Self { k, laplacian: Self::DEFAULT_LAPLACIAN }
    }

    /// Those of another Laplacian.
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian, ..self }
    }
}

impl Query for Spectrum {
    type Answer = Vec<f64>;
    const NAME: &'static str = "spectrum";

    /// The eigensolver calls for solvers itself, if it turns out to need any.
    fn demand(&self, _: &Index) -> Result<Demand> {
        Ok(Demand::default())
    }

    fn answer(&self, route: &Route) -> Result<Vec<f64>> {
        let values = route.index.spectrally(|solver| solver.eigenvalues(self.k, self.laplacian))?;
        if values.len() < self.k {
            route.job().monitor.note(format!("the graph has only {} eigenvalues", values.len()))?;
        }
        Ok(values.iter().map(|estimate| estimate.value).collect())
    }
}

impl Index {
    /// The `k` smallest eigenvalues of `laplacian`.
    pub fn spectrum(&self, k: usize, laplacian: Laplacian) -> Result<Vec<f64>> {
        self.ask(&Spectrum::new(k).laplacian(laplacian))
    }
}
