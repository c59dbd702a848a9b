//! Well-connected pieces with few links between them, where an iteration may pause and seem done.

use ctd_core::spectrum::LowRank;
use ctd_core::{Graph, Laplacian, Node, Pair, Pseudoinverse, SolverKind, Workload};
use rand::RngExt;

use crate::chimeras::{dense_values, seeds};
use crate::graphs::{random, random_pairs};
use crate::{assert_spectrum, with};

/// Random graphs of `size` nodes in a row, each joined to the next by one edge of the weight `link`.
fn pieces(seed: u64, count: Node, size: Node, link: f64) -> Graph {
    let (random, mut edges) = (&mut random(seed), Vec::new());
    for node in 0..count * size {
        let first = node - node % size;
        edges.extend((0..10).map(|_| (node, first + random.random_range(0..size), 1.0)));
    }
    edges.sort_by_key(|&(u, v, _)| (u.min(v), u.max(v)));
    edges.dedup_by_key(|&mut (u, v, _)| (u.min(v), u.max(v)));
    Graph::from_edges(edges.into_iter().chain((1..count).map(|piece| (piece * size - 1, piece * size, link))))
        .unwrap()
}

#[test]
fn eigenvalues_match_the_dense_ones_on_few_pieces_and_on_more_than_a_block_holds() {
    for seed in seeds() {
        let count = [2, 3, 12, 30][seed as usize % 4];
        let graph = pieces(seed, count, 1200 / count, 1.0);
        let laplacian = if seed % 3 == 0 { Laplacian::Combinatorial } else { Laplacian::Normalized };
        let values = dense_values(&graph, laplacian);
        for wanted in [2, 5, 14] {
            assert_spectrum(&graph, laplacian, wanted, values.clone());
        }
    }
}

#[test]
fn the_low_rank_form_owns_up_to_the_pairs_within_a_piece() {
    // One pair in sixty lies within a piece, and loses nearly all of its resistance. The others lose none.
    for seed in seeds() {
        let graph = pieces(seed, 60, 20, 0.01);
        let pairs: Vec<Pair> =
            random_pairs(&graph, 20_000, seed).into_iter().filter(|[u, v]| u != v).collect();
        with(&graph, SolverKind::Cholesky, |solver| {
            let low_rank = LowRank::new(&solver, 60).unwrap();
            let found = low_rank.resistances(&pairs, solver.job).unwrap();
            let right = (solver.exact)(Workload::default()).unwrap().resistances(&pairs, solver.job).unwrap();
            let squares =
                found.iter().zip(right).map(|(found, right)| (1.0 - found.value / right.value).powi(2));
            let real = (squares.sum::<f64>() / pairs.len() as f64).sqrt();
            assert!(
                (low_rank.shortfall() / real - 1.0).abs() < 0.15,
                "{} against {real}",
                low_rank.shortfall()
            );
        });
    }
}
