//! Commute times on two cliques joined by a bridge: `cargo run --release -p ctd --example commute`.

use ctd::{Graph, Index, Measure, Options};

fn main() -> ctd::Result<()> {
    let clique = |first: u32| (first..first + 10).flat_map(move |u| (first..u).map(move |v| (u, v, 1.0)));
    let graph = Graph::from_edges(clique(0).chain(clique(10)).chain([(9, 10, 1.0)]))?;
    let index = Index::build(graph, &Options::default())?;

    let pairs = [[0, 1], [9, 10], [0, 19]];
    let times = index.distances(&pairs, Measure::Commute)?;
    for ([u, v], time) in pairs.into_iter().zip(times) {
        println!("{u} to {v} and back: {time:.1} steps");
    }
    Ok(())
}
