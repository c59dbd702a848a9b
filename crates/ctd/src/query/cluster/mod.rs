//! Spectral clustering: which method to run, and what to tell of its result.
//!
//! On a network the lowest eigenvectors sit on dangling chains, and regularising cures that. Where nodes lie
//! in a space it does harm, since the vectors then sit on the densest spots. [`shape`] tells the two apart.

mod clusters;
mod moves;
mod shape;
mod spectral;

pub use clusters::Clusters;
use ctd_core::spectrum::Matrix;
use ctd_core::{Exact, Workload, prices};
use shape::Shape;

use crate::plan::{Demand, Query, Route};
use crate::{Error, Index, Laplacian, Result, counted};

/// Where the shape is unclear, textbook clusters stand alone if the smallest has this share of the mean size.
const BALANCED: f64 = 0.75;

/// A cluster with this share of the nodes has nearly everything.
const NEARLY_ALL: f64 = 0.95;

/// How to divide the nodes.
///
/// ```
/// let textbook = ctd::Cluster::new(5).regularize(0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cluster {
    /// How many clusters.
    pub k: usize,
    /// See [`laplacian`](Self::laplacian()).
    pub laplacian: Laplacian,
    /// See [`regularize`](Self::regularize()).
    pub regularize: Option<f64>,
}

impl Cluster {
    /// The Laplacian unless another is named.
    pub const DEFAULT_LAPLACIAN: Laplacian = Laplacian::RandomWalk;

    /// Into `k` clusters, by the method that suits the graph.
    pub fn new(k: usize) -> Self {
        Self { k, laplacian: Self::DEFAULT_LAPLACIAN, regularize: None }
    }

    /// Whose eigenvectors to use. The combinatorial Laplacian is never regularised.
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian, ..self }
    }

    /// What to add to every degree; 0 gives the textbook method. By default it is the mean degree on a
    /// network, and 0 on points, roads, meshes and images.
    pub fn regularize(self, amount: f64) -> Self {
        Self { regularize: Some(amount), ..self }
    }
}

impl Query for Cluster {
    type Answer = Clusters;
    const NAME: &'static str = "cluster";

    fn validate(&self) -> Result<()> {
        if self.k == 0 {
            return Err(Error::Invalid("k must be at least 1".into()));
        }
        Matrix::regularized(self.laplacian, self.regularize.unwrap_or(0.0)).map(drop)
    }

    /// The eigensolver calls for solvers itself, if it turns out to need any. Without, it takes about as long.
    fn demand(&self, index: &Index) -> Result<Demand> {
        let (graph, k) = (index.undirected(), self.k.min(index.undirected().node_count()));
        let means = prices::clustering::TERM * graph.node_count() as f64 * (k as f64).powi(2);
        Ok(Demand {
            seconds: Exact::guess_seconds(graph, Workload::eigenpairs(k)) + means,
            ..Demand::default()
        })
    }

    fn answer(&self, route: &Route) -> Result<Clusters> {
        route.index.best_clusters(self)
    }
}

impl Index {
    /// Divides the nodes into `k` clusters, or into single nodes if they are fewer.
    ///
    /// [`Laplacian::RandomWalk`] is the usual choice. [`Cluster`] has more options.
    pub fn cluster(&self, k: usize, laplacian: Laplacian) -> Result<Clusters> {
        self.ask(&Cluster::new(k).laplacian(laplacian))
    }

    /// The monitor hears of a result that is not what was asked for.
    fn best_clusters(&self, query: &Cluster) -> Result<Clusters> {
        let (graph, laplacian) = (self.undirected(), query.laplacian);
        let k = query.k.min(graph.node_count());
        let run = |amount: f64| self.spectral_clusters(k, Matrix::regularized(laplacian, amount)?);
        let clusters = match query.regularize {
            Some(amount) => run(amount)?,
            None if k <= 1 || laplacian == Laplacian::Combinatorial || self.is_spatial => run(0.0)?,
            None => match Shape::of(graph) {
                Shape::Spatial => run(0.0)?,
                Shape::Network => run(graph.components().mean_degree(0))?,
                Shape::Unclear => {
                    let textbook = run(0.0)?;
                    let smallest = textbook.sizes.last().copied().unwrap_or(0);
                    let is_balanced = (smallest * k) as f64 >= BALANCED * graph.node_count() as f64;
                    let rival = (!is_balanced).then(|| run(graph.components().mean_degree(0))).transpose()?;
                    rival.filter(|rival| rival.modularity > textbook.modularity).unwrap_or(textbook)
                }
            },
        };
        self.remark_on(&clusters, query.k)?;
        Ok(clusters)
    }

    fn remark_on(&self, clusters: &Clusters, k: usize) -> Result<()> {
        let (monitor, sizes) = (&self.job.monitor, &clusters.sizes);
        if sizes.len() < k {
            monitor.note(format!("the graph divides into only {}", counted(sizes.len(), "cluster")))?;
        }
        if clusters.strays > 0 {
            let strays = counted(clusters.strays, "node");
            monitor.note(format!(
                "cluster 0 includes {strays} of components that got no cluster of their own"
            ))?;
        }
        let nodes = clusters.labels.len();
        if sizes.len() > 1 && sizes[0] as f64 >= NEARLY_ALL * nodes as f64 {
            let others = nodes - sizes[0];
            monitor.note(format!(
                "nearly everything is in one cluster: all but {others} of the {nodes} nodes"
            ))?;
        }
        Ok(())
    }
}
