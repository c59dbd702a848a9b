//! An index's eigenvalues and embeddings, and answers from the low-rank L⁺.

use ctd_core::spectrum::{Eigensolver, LowRank, Matrix};
use ctd_core::{Job, Mass, Pseudoinverse};

use crate::{Embedding, Error, Estimate, Graph, Index, Laplacian, Node, Pair, Result, Workload};

ctd_core::words! {
    /// A way to give the nodes coordinates.
    #[derive(Default)]
    pub enum EmbeddingKind {
        /// The lowest eigenvectors of L, scaled so that squared distances approach commute times from below.
        #[default]
        Commute = "commute",
        /// The lowest eigenvectors of a Laplacian. The first of L's is the Fiedler vector.
        Eigenmap = "eigenmap",
        /// A random projection whose squared distances estimate commute times without bias.
        Sketch = "sketch",
    }
}

/// Which coordinates to give the nodes.
///
/// ```
/// let query = ctd::Embed::new(8).kind(ctd::EmbeddingKind::Eigenmap).regularize(5.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Embed {
    /// How many coordinates a node gets.
    pub dim: usize,
    /// Of which kind.
    pub kind: EmbeddingKind,
    /// See [`laplacian`](Self::laplacian()).
    pub laplacian: Option<Laplacian>,
    /// See [`regularize`](Self::regularize()).
    pub regularize: f64,
}

impl Embed {
    /// `dim` coordinates of the commute embedding.
    pub fn new(dim: usize) -> Self {
        Self { dim, kind: EmbeddingKind::default(), laplacian: None, regularize: 0.0 }
    }

    /// Another kind of embedding.
    pub fn kind(self, kind: EmbeddingKind) -> Self {
        Self { kind, ..self }
    }

    /// An eigenmap's Laplacian: by default the combinatorial one, or the normalized one if it is regularised.
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian: Some(laplacian), ..self }
    }

    /// What an eigenmap adds to every degree. The mean degree keeps a network's vectors off its dangling chains.
    pub fn regularize(self, amount: f64) -> Self {
        Self { regularize: amount, ..self }
    }

    /// Fails if it makes no sense on any graph.
    pub fn validate(&self) -> Result<()> {
        if self.dim == 0 {
            return Err(Error::Invalid("dim must be at least 1".into()));
        }
        let matrix = self.matrix()?;
        if self.kind != EmbeddingKind::Eigenmap && matrix != Laplacian::Combinatorial.into() {
            let option = if matrix.is_regularized() { "regularize" } else { "laplacian" };
            return Err(Error::Invalid(format!("{option} is for the kind eigenmap")));
        }
        Ok(())
    }

    fn matrix(&self) -> Result<Matrix> {
        let usual = if self.regularize > 0.0 { Laplacian::Normalized } else { Laplacian::Combinatorial };
        Matrix::regularized(self.laplacian.unwrap_or(usual), self.regularize)
    }
}

impl Index {
    /// The `k` smallest eigenvalues, ascending, with a zero for each component; all if there are fewer.
    ///
    /// For this and the other spectral queries, build the index with [`Workload::default()`]: a solver
    /// is then prepared only if one is needed. [`Workload::eigenpairs`] adds them to other work.
    ///
    /// ```
    /// use ctd::{Graph, Index, Laplacian, Options, Workload};
    ///
    /// let triangle = Graph::from_edges([(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)])?;
    /// let index = Index::build(triangle, &Options::default().workload(Workload::default()))?;
    /// let values = index.spectrum(2, Laplacian::Combinatorial)?;
    /// assert!(values[0] == 0.0 && (values[1] - 3.0).abs() < 1e-6);
    /// # Ok::<(), ctd::Error>(())
    /// ```
    pub fn spectrum(&self, k: usize, laplacian: Laplacian) -> Result<Vec<f64>> {
        let values = self.spectrally(|solver| solver.eigenvalues(k, laplacian))?;
        Ok(values.iter().map(|estimate| estimate.value).collect())
    }

    /// `dim` coordinates for every node. Only an eigenmap heeds `laplacian`.
    ///
    /// Each component is embedded by itself, and padded with zeros if it has too few nodes.
    pub fn embed(&self, dim: usize, kind: EmbeddingKind, laplacian: Laplacian) -> Result<Embedding> {
        let laplacian = (kind == EmbeddingKind::Eigenmap).then_some(laplacian);
        self.embed_with(&Embed { laplacian, ..Embed::new(dim).kind(kind) })
    }

    /// The same with every option.
    pub fn embed_with(&self, query: &Embed) -> Result<Embedding> {
        query.validate()?;
        let (dim, matrix) = (query.dim, query.matrix()?);
        match query.kind {
            EmbeddingKind::Commute => self.spectrally(|solver| solver.commute_embedding(dim)),
            // The lowest vector takes the place of the zero's, and goes as that does.
            EmbeddingKind::Eigenmap if matrix.is_regularized() => self.spectrally(|solver| {
                Ok(solver.eigenpairs(dim.saturating_add(1), matrix)?.vectors.without_first())
            }),
            EmbeddingKind::Eigenmap => self.spectrally(|solver| Ok(solver.eigenpairs(dim, matrix)?.vectors)),
            EmbeddingKind::Sketch => Ok(Embedding { dim, coordinates: self.sketch_coordinates(dim)? }),
        }
    }

    /// Runs `query` on an eigensolver that shares this index's solvers.
    pub(crate) fn spectrally<R>(&self, query: impl FnOnce(&Eigensolver<'_>) -> Result<R>) -> Result<R> {
        let exact = &|work| self.exact(work).cloned();
        query(&Eigensolver { graph: self.graph(), exact, settings: &self.shared.settings, job: &self.job })
    }
}

/// An index with a low-rank L⁺, which answers all but hitting times and costs.
pub(crate) struct Truncated<'a> {
    pub index: &'a Index,
    pub low_rank: &'a LowRank,
}

impl Pseudoinverse for Truncated<'_> {
    fn graph(&self) -> &Graph {
        self.index.graph()
    }

    fn resistances(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.low_rank.resistances(pairs, job)
    }

    fn diagonal(&self, nodes: &[Node], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        self.low_rank.diagonal(nodes, mass, job)
    }

    fn entries(&self, pairs: &[Pair], job: &Job) -> Result<Vec<Estimate>> {
        self.low_rank.entries(pairs, job)
    }

    fn passages(&self, pairs: &[Pair], mass: Mass, job: &Job) -> Result<Vec<Estimate>> {
        self.index.exact(Workload::columns(pairs.len()))?.passages(pairs, mass, job)
    }
}
