//! The methods that are compared, each as a function from pairs to resistances.

use ctd::{Distances, EmbeddingKind, Graph, Index, Laplacian, Measure, Method, Options, Pair, Pairs, Result};
use rayon::prelude::*;

use super::design::Design;

/// A way to get resistances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Estimator {
    /// The exact solver that ctd picks.
    Exact,
    /// ctd's sketch, with its variance reduction.
    Sketch,
    /// The textbook random projection.
    PlainSketch,
    /// The lowest eigenvectors.
    LowRank,
    /// 1/d_u + 1/d_v.
    Degrees,
}

/// A prepared estimator.
pub type Resistances<'a> = Box<dyn Fn(&[Pair]) -> Result<Vec<f64>> + 'a>;

impl Estimator {
    /// All of them.
    pub const ALL: [Self; 5] = [Self::Exact, Self::Sketch, Self::PlainSketch, Self::LowRank, Self::Degrees];

    /// Its name in tables and plots.
    pub fn name(self) -> &'static str {
        ["exact", "sketch", "plain sketch", "low rank", "1/d + 1/d"][self as usize]
    }

    /// What it is and how to ask for it, in a line.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Exact => {
                "cholesky, a sparse factor, or cg, an iterative solve for each pair; ctd's default"
            }
            Self::Sketch => {
                "K random solves shared by all pairs, for the part of R that is not cheap to get exactly; --dim K"
            }
            Self::PlainSketch => {
                "the textbook random projection of all of R onto K columns; ctd embed --kind sketch"
            }
            Self::LowRank => "the K lowest eigenvectors, which always fall short; --method lowrank --dim K",
            Self::Degrees => {
                "one over each end's degree, with no solve; where it is right, R says nothing of position"
            }
        }
    }

    /// Prepares it on a connected graph, with `dim` columns if it has any.
    pub(super) fn build<'a>(self, graph: &'a Graph, dim: usize, design: &Design) -> Result<Resistances<'a>> {
        let options = Options::default().seed(design.seed);
        let options = match self {
            Self::Exact => options,
            Self::Sketch => options.method(Method::Sketch).dim(dim),
            Self::LowRank => options.method(Method::LowRank).dim(dim),
            Self::PlainSketch => {
                let index = Index::build(graph.clone(), &options)?;
                let points = index.embed(dim, EmbeddingKind::Sketch, Laplacian::Combinatorial)?;
                let volume = graph.components().volumes()[0];
                return Ok(each(move |[u, v]| {
                    points.row(u).iter().zip(points.row(v)).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
                        / volume
                }));
            }
            Self::Degrees => {
                return Ok(each(|pair| pair.map(|node| graph.degrees()[node as usize].recip()).iter().sum()));
            }
        };
        let index = Index::build(graph.clone(), &options)?;
        match self {
            Self::Exact => _ = index.prepare_for(&Distances::new(Pairs::List(&[])).out_of(design.pairs))?,
            _ => index.prepare()?,
        }
        Ok(Box::new(move |pairs| index.distances(pairs, Measure::Resistance)))
    }
}

fn each<'a>(resistance: impl Fn(Pair) -> f64 + Sync + 'a) -> Resistances<'a> {
    Box::new(move |pairs| Ok(pairs.par_iter().map(|&pair| resistance(pair)).collect()))
}
