//! Random sums of the queries' currents, on which rough solves are checked.
//!
//! A query of value R and remainder r is off by the share 2p·r/R if its differences are off by the share p.
//! With the weight r/R² on each, the probes' relative error is that p in root mean square over the
//! queries, each counted as it counts in the sketch's error.

use ctd_core::{BLOCK, Node, PROBES};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::columns::Columns;
use crate::margin;
use crate::queries::{Kind, Queries, Squares, total};

/// Pairs that stand for a batch. Those of a kind that is rarer than this add too little to its error.
const SAMPLED_PAIRS: usize = 1 << 13;

type Current = [f64; PROBES];

/// The probes for several batches, from a `guess` at their coordinates. A node may come more than once.
pub(crate) fn currents(batches: &[&Queries<'_>], guess: Columns<'_>, unit: f64) -> Vec<(Node, Current)> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut signed = |weight: f64| -> Current {
        let (signs, size) = (random.random::<u32>(), weight.sqrt());
        std::array::from_fn(|probe| if signs >> probe & 1 == 0 { size } else { -size })
    };
    let mut currents = Vec::new();
    for queries in batches {
        let weight = |query: usize, squares: Squares| {
            let remainder = unit * total(squares.each) / BLOCK as f64;
            let value = queries.exact_part(query) + remainder;
            Some(remainder / value / value).filter(|weight| weight.is_finite()).unwrap_or(0.0)
        };
        if let Some(pairs) = queries.pairs() {
            for query in margin::sample(pairs.len(), SAMPLED_PAIRS) {
                let [u, v] = pairs[query];
                let current = signed(weight(query, Squares::between(guess.row(u), guess.row(v))));
                currents.extend([(u, current), (v, current.map(|amount| -amount))]);
            }
        } else {
            let squares = queries.centred(guess);
            let weights = of_nodes(queries, (0..queries.len()).map(|query| weight(query, squares(query))));
            currents.extend(balanced(queries, weights.into_iter().map(&mut signed).collect()));
        }
    }
    currents
}

/// The weight of each node's own energy in queries that have these `weights`.
fn of_nodes(queries: &Queries<'_>, mut weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let (graph, components) = (queries.graph, queries.graph.components());
    let mut own = vec![0.0; graph.node_count()];
    let means: Vec<f64> = match queries.kind {
        Kind::Diagonal(nodes, _) => {
            nodes.iter().zip(weights).for_each(|(&u, weight)| own[u as usize] += weight);
            return own;
        }
        Kind::Farness => {
            own = weights.collect();
            components.sums(own.iter().copied())
        }
        _ => weights
            .next()
            .iter()
            .flat_map(|whole| queries.portions.iter().map(move |part| whole * part))
            .collect(),
    };
    graph.nodes().for_each(|u| own[u as usize] += queries.shares[u as usize] * means[components.of(u)]);
    own
}

/// Σ c_u (e_u − μ) for the `currents` c at every node.
fn balanced(queries: &Queries<'_>, currents: Vec<Current>) -> impl Iterator<Item = (Node, Current)> {
    let components = queries.graph.components();
    let sums: [Vec<f64>; PROBES] =
        std::array::from_fn(|probe| components.sums(currents.iter().map(|own| own[probe])));
    (0..).zip(currents).map(move |(u, own)| {
        (
            u,
            std::array::from_fn(|probe| {
                own[probe] - queries.shares[u as usize] * sums[probe][components.of(u)]
            }),
        )
    })
}
