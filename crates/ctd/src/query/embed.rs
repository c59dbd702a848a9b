//! Coordinates for every node.

use ctd_approx::{Host, Reached, Size};
use ctd_core::spectrum::{Embedding, Matrix};
use ctd_core::{Error, Laplacian, Result, Workload};

use crate::index::Index;
use crate::options::Method;
use crate::plan::{Demand, Query, Route};

ctd_core::words! {
    /// A way to give the nodes coordinates.
    pub enum EmbeddingKind {
        /// The lowest eigenvectors of L, scaled so that squared distances approach commute times from below.
        Commute = "commute",
        /// The lowest eigenvectors of a Laplacian. The first of L's is the Fiedler vector.
        Eigenmap = "eigenmap",
        /// A random projection whose squared distances estimate commute times without bias.
        Sketch = "sketch",
    }
}

/// Coordinates for every node. Each component is embedded by itself, and padded with zeros if it has too few nodes.
///
/// ```
/// let query = ctd::Embed::new(8).kind(ctd::EmbeddingKind::Eigenmap).regularize(5.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Embed {
    /// How many coordinates a node gets.
    pub dim: usize,
    /// See [`kind`](Self::kind()).
    pub kind: Option<EmbeddingKind>,
    /// See [`laplacian`](Self::laplacian()).
    pub laplacian: Option<Laplacian>,
    /// See [`regularize`](Self::regularize()).
    pub regularize: f64,
}

impl Embed {
    /// `dim` coordinates.
    pub fn new(dim: usize) -> Self {
        Self { dim, kind: None, laplacian: None, regularize: 0.0 }
    }

    /// The kind: by default `Commute`, or `Sketch` if that is the index's method.
    pub fn kind(self, kind: EmbeddingKind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// The kind that `index` gives it.
    pub fn kind_on(&self, index: &Index) -> EmbeddingKind {
        self.kind.unwrap_or(if index.method == Method::Sketch {
            EmbeddingKind::Sketch
        } else {
            EmbeddingKind::Commute
        })
    }

    /// An eigenmap's Laplacian: by default the combinatorial one, or the normalized one if it is regularised.
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian: Some(laplacian), ..self }
    }

    /// What an eigenmap adds to every degree. The mean degree keeps a network's vectors off its dangling chains.
    pub fn regularize(self, amount: f64) -> Self {
        Self { regularize: amount, ..self }
    }

    fn matrix(&self) -> Result<Matrix> {
        let usual = if self.regularize > 0.0 { Laplacian::Normalized } else { Laplacian::Combinatorial };
        Matrix::regularized(self.laplacian.unwrap_or(usual), self.regularize)
    }
}

impl Query for Embed {
    type Answer = Embedding;
    const NAME: &'static str = "embed";

    fn validate(&self) -> Result<()> {
        if self.dim == 0 {
            return Err(Error::Invalid("dim must be at least 1".into()));
        }
        let matrix = self.matrix()?;
        if self.kind != Some(EmbeddingKind::Eigenmap) && matrix != Laplacian::Combinatorial.into() {
            let option = if matrix.is_regularized() { "regularize" } else { "laplacian" };
            return Err(Error::Invalid(format!("{option} is for the kind eigenmap")));
        }
        Ok(())
    }

    fn demand(&self, index: &Index) -> Result<Demand> {
        match self.kind_on(index) {
            EmbeddingKind::Sketch => {
                Size::Columns(self.dim).validate().map(|()| Demand::solves(Workload::projections(self.dim)))
            }
            // The eigensolver calls for solvers itself, if it turns out to need any.
            EmbeddingKind::Commute | EmbeddingKind::Eigenmap => Ok(Demand::default()),
        }
    }

    fn answer(&self, route: &Route) -> Result<Embedding> {
        let (index, dim, matrix) = (&route.index, self.dim, self.matrix()?);
        match self.kind_on(index) {
            EmbeddingKind::Commute => index.spectrally(|solver| solver.commute_embedding(dim)),
            // The lowest vector takes the place of the zero's, and goes as that does.
            EmbeddingKind::Eigenmap if matrix.is_regularized() => index.spectrally(|solver| {
                Ok(solver.eigenpairs(dim.saturating_add(1), matrix)?.vectors.without_first())
            }),
            EmbeddingKind::Eigenmap => index.spectrally(|solver| Ok(solver.eigenpairs(dim, matrix)?.vectors)),
            EmbeddingKind::Sketch => {
                let exact = route.solvers(Workload::projections(dim))?;
                let coordinates = ctd_approx::commute_coordinates(&exact, dim, route.job())?;
                // The bound on a squared distance's relative standard deviation.
                index.record(Reached { dim, error: (2.0 / dim as f64).sqrt() });
                Ok(Embedding { dim, coordinates })
            }
        }
    }
}

impl Index {
    /// The eigenmap of `laplacian`, and for every node the eigenvalue of each of its coordinates; 0 for padding.
    pub fn eigenmap_with_values(&self, dim: usize, laplacian: Laplacian) -> Result<(Embedding, Embedding)> {
        self.admit(&Embed::new(dim))?;
        let spectra = self.spectrally(|solver| solver.eigenpairs(dim, laplacian))?;
        let mut coordinates = ctd_core::memory::zeros(spectra.vectors.coordinates.len())?;
        for (row, &component) in coordinates.chunks_mut(dim).zip(self.undirected().components().labels()) {
            row.iter_mut()
                .zip(spectra.values(component as usize))
                .for_each(|(own, found)| *own = found.value);
        }
        Ok((spectra.vectors, Embedding { dim, coordinates }))
    }

    /// `dim` coordinates for every node. Only an eigenmap heeds `laplacian`; [`Embed`] has more options.
    pub fn embed(&self, dim: usize, kind: EmbeddingKind, laplacian: Laplacian) -> Result<Embedding> {
        let laplacian = (kind == EmbeddingKind::Eigenmap).then_some(laplacian);
        self.ask(&Embed { laplacian, ..Embed::new(dim).kind(kind) })
    }
}
