//! Spectral sparsifiers (Spielman and Srivastava).
//!
//! Each edge is kept with a probability in proportion to w·R, its share of the spectrum, and weighted
//! up by as much. By the matrix Chernoff bound, about n ln n / ε² edges keep every xᵀLx within 1 ± ε.

use ctd_core::{EdgeRows, Error, Estimate, Graph, Pair, Result};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// With this times w·R · ln n / ε² as the probability, the chance of a miss falls as a power of n.
const OVERSAMPLING: f64 = 4.0;

/// Smaller graphs count as this large, since that power says little about them.
const LEAST_NODES: usize = 1000;

/// A reweighted subgraph on the same nodes whose xᵀLx is within 1 ± `epsilon` of the graph's for all
/// x, with high probability. Loops stay as they are.
///
/// `resistances` is asked, if at all, about the edges that might go; rough answers will do.
pub fn sparsify(
    graph: &Graph,
    epsilon: f64,
    seed: u64,
    resistances: impl FnOnce(&[Pair]) -> Result<Vec<Estimate>>,
) -> Result<Graph> {
    if !(epsilon > 0.0 && epsilon < 1.0) {
        return Err(Error::Invalid("epsilon must be between 0 and 1".into()));
    }
    let rate = OVERSAMPLING * (graph.node_count().max(LEAST_NODES) as f64).ln() / (epsilon * epsilon);
    let edges = || graph.edges().iter().copied().zip(graph.weights().iter().copied());
    // R is at least one over either end's degree, which settles every edge of a sparse graph.
    let might_go = |&([u, v], weight): &(Pair, f64)| {
        u != v && rate * weight < graph.degrees()[u as usize].min(graph.degrees()[v as usize])
    };
    let doubtful: Vec<Pair> = edges().filter(might_go).map(|(ends, _)| ends).collect();
    if doubtful.is_empty() {
        return Ok(graph.clone());
    }
    let mut resistances = resistances(&doubtful)?.into_iter();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let sample = |edge @ (ends, weight): (Pair, f64)| {
        let chance = match might_go(&edge).then(|| resistances.next()).flatten() {
            // Too high a resistance only keeps more edges.
            Some(Estimate { value, error }) => (rate * (weight * (value + error))).min(1.0),
            None => 1.0,
        };
        (random.random::<f64>() < chance).then(|| (ends, weight / chance))
    };
    let (ends, weights) = edges().filter_map(sample).unzip();
    let nodes = Some(graph.node_count());
    Graph::from_rows(EdgeRows { ends, weights: Some(weights), nodes, ..EdgeRows::default() })
}
