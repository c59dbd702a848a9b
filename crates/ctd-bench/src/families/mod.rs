//! Unlike families of graphs, so that no method is tuned to one.

mod knn;
mod lattices;
mod social;

use ctd::{Duplicates, EdgeRows, Error, Graph, Node, Pair, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::random::Random;
use lattices::weighted;

/// The fewest nodes that may be asked for: a mesh of side 2.
const MIN_NODES: usize = 8;

/// The most nodes that may be asked for. The densest family then takes about 50 GB to make.
const MAX_NODES: usize = 100_000_000;

ctd::words! {
    /// A kind of generated graph.
    pub enum Family {
        /// A square grid with unit weights.
        Grid = "grid",
        /// A landscape: a square grid whose conductances vary smoothly over about six decades.
        Raster = "raster",
        /// A cubic grid with unit weights.
        Mesh = "mesh",
        /// A planar network of mean degree under three; conductance is one over length.
        Road = "road",
        /// Power-law degrees and community sizes; a fifth of the links leave their community.
        Social = "social",
        /// The Gaussian-weighted 8-nearest-neighbour graph of overlapping blobs in five dimensions.
        Knn = "knn",
    }
}

impl Family {
    /// A connected graph of about `nodes` nodes, without loops.
    ///
    /// Node numbers are shuffled and edges sorted by them, so that neither order gives free locality.
    pub fn generate(self, nodes: usize, seed: u64) -> Result<Graph> {
        if !(MIN_NODES..=MAX_NODES).contains(&nodes) {
            return Err(Error::Invalid(format!(
                "cannot generate {nodes} nodes; ask for {MIN_NODES} to {MAX_NODES}"
            )));
        }
        let random = &mut Random::seed_from_u64(seed);
        let rows = match self {
            Self::Grid => lattices::plain(nodes, 2),
            Self::Raster => lattices::raster(nodes, random),
            Self::Mesh => lattices::plain(nodes, 3),
            Self::Road => lattices::road(nodes, random),
            Self::Social => social::social(nodes, random),
            Self::Knn => knn::knn(nodes, random)?,
        };
        let graph = Graph::from_rows(EdgeRows { duplicates: Some(Duplicates::Max), ..rows })?;
        shuffled_largest_component(graph, random)
    }
}

fn shuffled_largest_component(graph: Graph, random: &mut Random) -> Result<Graph> {
    let graph = if graph.components().count() > 1 { graph.largest_component().0 } else { graph };
    let mut names: Vec<Node> = (0..graph.node_count() as Node).collect();
    names.shuffle(random);
    let renamed = graph.edges().par_iter().zip(graph.weights()).map(|(ends, &weight)| {
        let [u, v] = ends.map(|node| names[node as usize]);
        ([u.min(v), u.max(v)], weight)
    });
    let mut edges: Vec<(Pair, f64)> = renamed.collect();
    drop(graph);
    edges.par_sort_unstable_by_key(|&([u, v], _)| u64::from(u) << 32 | u64::from(v));
    Graph::from_rows(weighted(edges))
}
