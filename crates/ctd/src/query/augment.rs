//! The edges to add that shorten a graph's resistances most.

use ctd_approx::Size;
use ctd_core::{Error, Pair, Result, counted, edges, message};

use super::info::GraphMeasure;
use super::nodes::whole_diagonal;
use crate::index::Index;
use crate::plan::{Demand, Query, Route};

/// A sketched index is asked for this share of the error, since its real one may be 1.2 times that.
const SKETCH_SHARE: f64 = 0.75;

/// The missing edges that, added one at a time, each lower the Kirchhoff index of a connected graph most.
///
/// Up to 5,000 nodes each step is the best of all pairs. Beyond that it is the best of those that sketches nominate.
///
/// ```
/// use ctd::{Graph, Index, Options};
///
/// let path = Graph::from_edges((0..3).map(|u| (u, u + 1, 1.0)))?;
/// let added = Index::build(path, &Options::default())?.augment(1)?;
/// assert_eq!(added.edges, [[0, 3]]);
/// assert!((added.before - 10.0).abs() < 1e-6 && (added.kirchhoff[0] - 5.0).abs() < 1e-6);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Augment {
    /// How many edges to add. There are fewer if the graph lacks fewer.
    pub k: usize,
    /// See [`weight`](Self::weight()).
    pub weight: f64,
}

/// The edges to add, in order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Augmented {
    /// Each one's ends, lower node first.
    pub edges: Vec<Pair>,
    /// The Kirchhoff index once it and those before it are added.
    pub kirchhoff: Vec<f64>,
    /// The index of the graph as it is.
    pub before: f64,
}

impl Augment {
    /// The conductance of a new edge unless another is given.
    pub const DEFAULT_WEIGHT: f64 = 1.0;

    /// The `k` best edges.
    pub fn new(k: usize) -> Self {
        Self { k, weight: Self::DEFAULT_WEIGHT }
    }

    /// The conductance of each new edge.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }
}

impl Query for Augment {
    type Answer = Augmented;
    const NAME: &'static str = "augment";

    fn validate(&self) -> Result<()> {
        match self.weight {
            _ if self.k == 0 => Err(Error::Invalid("k must be at least 1".into())),
            weight if weight > 0.0 && weight.is_normal() => Ok(()),
            weight => Err(Error::Invalid(format!(
                "the weight of a new edge is {weight}, but it must be finite and positive"
            ))),
        }
    }

    /// Each step prepares solvers of its own, and announces them. The last index costs what the graph's would.
    fn demand(&self, index: &Index) -> Result<Demand> {
        match index.undirected().components().count() {
            components @ 2.. => Err(Error::Disconnected { components }),
            _ => Ok(whole_diagonal(index.undirected())),
        }
    }

    fn answer(&self, route: &Route) -> Result<Augmented> {
        let (index, graph, job) = (&route.index, route.index.undirected(), route.job());
        let steps = ctd_approx::augment(graph, self.k, self.weight, &index.settings, job)?;
        let mut after = index.of_another(edges::with_additions(graph, &steps, self.weight)?);
        let allowed = index
            .approximation
            .sketching()
            .map_or(0.0, |sketching| SKETCH_SHARE * sketching.size.usual_error());
        if allowed >= Size::LEAST_ERROR && graph.node_count() > ctd_approx::MOST_TABULATED {
            after = after.allowing(allowed);
        }
        // The gains are added to the last index, so nothing cancels however far it has fallen.
        let mut before = after.info(GraphMeasure::Kirchhoff)?.value;
        let mut kirchhoff = vec![0.0; steps.len()];
        for (own, step) in kirchhoff.iter_mut().zip(&steps).rev() {
            (*own, before) = (before, before + step.gain);
        }
        if !before.is_finite() {
            return Err(Error::Overflow { what: "the Kirchhoff index" });
        }
        if steps.len() < self.k {
            job.monitor
                .note(message!("with {} added, every two nodes are joined", counted(steps.len(), "edge")))?;
        }
        Ok(Augmented { edges: steps.iter().map(|step| step.pair).collect(), kirchhoff, before })
    }
}

impl Index {
    /// The `k` edges of weight 1 that, one at a time, lower the Kirchhoff index most. [`Augment`] has more options.
    pub fn augment(&self, k: usize) -> Result<Augmented> {
        self.ask(&Augment::new(k))
    }
}
