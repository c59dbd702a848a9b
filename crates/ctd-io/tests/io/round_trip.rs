use std::collections::BTreeMap;

use ctd_core::{Duplicates, EdgeRows, Graph};
use ctd_io::{
    AnyGraph, Ids, Matrix, PairReader, ReadOptions, Unknown, read_graph, write_graph, write_matrix,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Folder;

const NODES: u32 = 8;
const TABLES: &[&str] = &[
    "g.tsv",
    "g.csv",
    "g.csv.gz",
    "g.tsv.zst",
    #[cfg(feature = "parquet")]
    "g.parquet",
];

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn graphs(weight: impl Strategy<Value = f64>, loops: bool) -> impl Strategy<Value = AnyGraph> {
    prop::collection::vec((0..NODES, u32::from(!loops)..NODES, weight), 1..20).prop_map(|rows| {
        let (ends, weights) =
            rows.into_iter().map(|(u, step, weight)| ([u, (u + step) % NODES], weight)).unzip();
        let (nodes, duplicates) = (Some(NODES as usize), Some(Duplicates::Max));
        Graph::from_rows(EdgeRows { ends, weights: Some(weights), nodes, duplicates, ..EdgeRows::default() })
            .unwrap()
            .into()
    })
}

fn any_ids() -> impl Strategy<Value = Ids> {
    let size = NODES as usize;
    let texts = prop::collection::btree_set("[ #%{\"',;:\té7]{0,2}[a-d東][ \",;7]{0,2}", size);
    let integers =
        prop::collection::btree_set(prop_oneof![0..20i64, 0..5_000_000_000i64, any::<i64>()], size);
    prop_oneof![
        texts.prop_map(|ids| Ids::from_strings(ids).unwrap()),
        integers.prop_map(|ids| Ids::from_integers(ids).unwrap())
    ]
}

fn by_ids(graph: &AnyGraph, ids: &Ids) -> Vec<([String; 2], f64)> {
    graph
        .edges()
        .iter()
        .zip(graph.weights())
        .map(|(ends, &weight)| (ends.map(|node| ids.name(node)), weight))
        .collect()
}

fn by_nodes(graph: &AnyGraph) -> BTreeMap<[u32; 2], f64> {
    graph
        .edges()
        .iter()
        .zip(graph.weights())
        .map(|(&[u, v], &weight)| ([u.min(v), u.max(v)], weight))
        .collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn tables_keep_ids_order_and_digits(graph in graphs((-200.0..200.0).prop_map(f64::exp), true), ids in any_ids()) {
        let folder = Folder::new();
        for path in TABLES.iter().map(|name| folder.path(name)) {
            write_graph(Some(&path), &graph, &ids).unwrap();
            let again = read_graph(&path, &ReadOptions::default()).unwrap();
            prop_assert_eq!(by_ids(&again.graph, &again.ids), by_ids(&graph, &ids));
            let pairs: Vec<_> = PairReader::open(&path, &ids, Unknown::Error).unwrap().flat_map(|batch| batch.unwrap().pairs).collect();
            prop_assert_eq!(pairs, graph.edges());
        }
    }

    #[test]
    fn numbered_formats_keep_the_graph(graph in graphs((1..50u8).prop_map(f64::from), false)) {
        let (folder, ids) = (Folder::new(), Ids::indices(NODES as usize));
        let files = [("g.mtx", None), ("g.npz", None), ("g.graph.gz", None), ("g.gr", None), ("l.mtx", Some(Matrix::Combinatorial)), ("l.npz", Some(Matrix::Combinatorial))];
        for (name, matrix) in files {
            let path = folder.path(name);
            matrix.map_or_else(|| write_graph(Some(&path), &graph, &ids), |matrix| write_matrix(Some(&path), &graph, &ids, matrix)).unwrap();
            let again = read_graph(&path, &ReadOptions::default()).unwrap().graph;
            // A length is a rounded reciprocal.
            let rounded = by_nodes(&again).into_iter().map(|(ends, weight)| (ends, (weight * 1e9).round() / 1e9)).collect();
            prop_assert_eq!((again.node_count(), rounded), (graph.node_count(), by_nodes(&graph)));
        }
    }

    #[test]
    fn sorted_rows_merge_like_any_others(mut rows in prop::collection::vec((0..3u32, 0..200u32), 1..70), flip: bool) {
        rows.sort_by_key(|row| row.0);
        let line = |&(u, step): &(u32, u32)| if flip { format!("{} {u} 1\n", u + step) } else { format!("{u} {} 1\n", u + step) };
        let loaded = crate::read("g.txt", rows.iter().map(line).collect::<String>()).unwrap();
        let distinct: std::collections::BTreeSet<_> = rows.iter().collect();
        prop_assert_eq!((loaded.graph.edge_count(), loaded.graph.weights().iter().sum()), (distinct.len(), rows.len() as f64));
    }
}
