//! Approximate answers through the front door.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use ctd::{
    Distances, Error, Event, Graph, GraphMeasure, Index, Measure, Method, Monitor, NodeMeasure, Options,
    Pair, Pairs,
};

/// A ring with chords of every length, which has no small separators.
pub fn expander(nodes: u32) -> Graph {
    let edges = (0..nodes).flat_map(|u| [(u, u + 1), (u, 7 * u + 3), (u, 31 * u + 11), (u, 101 * u + 5)]);
    let ends = edges.map(|(u, v)| [u, v % nodes]).collect();
    Graph::from_rows(ctd::EdgeRows { ends, ..Default::default() }).unwrap()
}

pub fn grid(side: u32) -> Graph {
    let edges = (0..side * side).flat_map(|u| [(u, u + 1, 1.0), (u, u + side, 2.0)]);
    Graph::from_edges(edges).unwrap()
}

pub fn scattered(graph: &Graph, count: u32) -> Vec<Pair> {
    (0..count).map(|i| [i * 7919, i * 4801 + i / 7].map(|u| u % graph.node_count() as u32)).collect()
}

fn sketch() -> Options {
    Options::default().method(Method::Sketch)
}

/// An index whose sketch is stored, or else streamed.
fn prepared(graph: Graph, options: &Options, is_stored: bool) -> Index {
    let index = Index::build(graph, options).unwrap();
    match is_stored {
        true => index.prepare().unwrap(),
        false => _ = index.prepare_for(&Distances::new(Pairs::List(&[])).out_of(1000)).unwrap(),
    }
    index
}

#[track_caller]
fn assert_within(found: &[f64], right: &[f64], error: f64) {
    let close = |(found, right): (&f64, &f64)| found == right || (found / right - 1.0).abs() <= error;
    assert!(found.len() == right.len() && found.iter().zip(right).all(close), "{found:?}, not {right:?}");
}

#[test]
fn weights_loops_and_components_count() {
    let options = sketch().dim(8192);
    for is_stored in [true, false] {
        let graph = Graph::from_edges([(0, 1, 1.0), (1, 2, 0.01), (2, 3, 5.0), (3, 4, 5.0), (4, 2, 5.0)]);
        let index = prepared(graph.unwrap(), &options, is_stored);
        let right = [101.0 + 2.0 / 15.0, 100.0, 2.0 / 15.0];
        let ask = |measure| index.distances(&[[0, 4], [1, 2], [2, 3]], measure).unwrap();
        assert_within(&ask(Measure::Resistance), &right, 0.08);
        assert_within(&ask(Measure::Commute), &right.map(|resistance| 32.02 * resistance), 0.08);
        assert_eq!((index.report().methods[0], index.report().dim), (Method::Sketch, Some(8192)));

        let graph = Graph::from_edges([(0, 1, 1.0), (1, 2, 2.0), (1, 1, 3.0), (2, 0, 1.0), (3, 4, 4.0)]);
        let index = prepared(graph.unwrap(), &options, is_stored);
        let times = index.distances(&[[0, 2], [3, 4], [0, 3], [2, 2]], Measure::Commute).unwrap();
        assert_within(&times, &[6.6, 2.0, f64::INFINITY, 0.0], 0.08);
    }
}

#[test]
fn lengths_are_sketched_and_the_rest_is_solved() {
    let graph = expander(300);
    let mut pairs = scattered(&graph, 30);
    pairs.retain(|[u, v]| u != v);
    let exact = Index::build(graph.clone(), &Options::default()).unwrap();
    let index = prepared(graph, &sketch(), false);
    let both = |measure| [&index, &exact].map(|index| index.distances(&pairs, measure).unwrap());
    for [found, right] in [Measure::Hitting, Measure::Pinv].map(both) {
        assert_within(&found, &right, 1e-3);
    }
    assert_eq!(index.report().dim, None);
    for [found, right] in [Measure::Euclidean, Measure::Amplified, Measure::Cosine].map(both) {
        assert_ne!(found, right);
        assert_within(&found, &right, 0.2);
    }
    for measure in [NodeMeasure::Pinv, NodeMeasure::Closeness] {
        assert_within(&index.nodes(measure).unwrap(), &exact.nodes(measure).unwrap(), 0.25);
    }
    for measure in [GraphMeasure::Kirchhoff, GraphMeasure::Kemeny] {
        assert_within(&[index.info(measure).unwrap().value], &[exact.info(measure).unwrap().value], 0.06);
    }
    assert!((0.01..=0.05).contains(&index.report().error));
}

#[test]
fn auto_sketches_only_where_allowed_and_faster() {
    let graph = expander(20_000);
    let sketches = |error: f64, count: u32| {
        let pairs = scattered(&graph, count);
        let index = Index::build(graph.clone(), &Options::default().error(error)).unwrap();
        index.distances(&pairs, Measure::Commute).unwrap();
        index.report().methods.contains(&Method::Sketch)
    };
    assert_eq!([sketches(0.1, 2000), sketches(0.1, 3), sketches(0.004, 100)], [true, false, false]);
}

#[test]
fn solves_that_stand_in_for_a_sketch_keep_the_error_of_amplified() {
    let graph = expander(20_000);
    let pairs = &scattered(&graph, 4)[1..];
    let [exact, rough] = [Options::default(), Options::default().error(0.2)]
        .map(|options| Index::build(graph.clone(), &options).unwrap());
    let [right, found] = [&exact, &rough].map(|index| index.distances(pairs, Measure::Amplified).unwrap());
    assert_eq!(rough.report().methods, [Method::Cg]);
    assert_within(&found, &right, 1e-4);
}

#[test]
fn long_exact_work_is_told_of_the_sketch() {
    let graph = expander(20_000);
    let forecast = |measure| {
        let heard = Arc::new(Mutex::new(None));
        let listener = heard.clone();
        let monitor = Monitor::new(move |event| match event {
            Event::Forecast { seconds, with_sketch } => {
                *listener.lock().unwrap() = with_sketch.map(|sketched| seconds / sketched);
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        });
        let index =
            Index::build(graph.clone(), &Options::default().monitor(monitor).method(Method::Cg)).unwrap();
        assert_eq!(index.ask(&Distances::new(Pairs::Edges).measures([measure])), Err(Error::Cancelled));
        *heard.lock().unwrap()
    };
    assert!(forecast(Measure::Resistance).unwrap() > 10.0);
    assert_eq!(forecast(Measure::Hitting), None);
}

#[test]
fn answers_follow_the_seed_and_not_the_threads() {
    for graph in [expander(5000), grid(70)] {
        for is_stored in [true, false] {
            let run = |threads, seed| {
                rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                    let index = prepared(graph.clone(), &sketch().error(0.1).seed(seed), is_stored);
                    let times = index.estimates(&scattered(&graph, 5000), &[Measure::Commute]).unwrap();
                    (times, index.nodes(NodeMeasure::Closeness).unwrap(), index.report())
                })
            };
            assert!(run(1, 0) == run(3, 0));
            assert!(run(3, 0) != run(3, 1));
        }
    }
}

#[test]
fn sizes_and_memory_have_limits() {
    let graph = grid(30);
    let build = |options: Options| Index::build(graph.clone(), &options);
    assert!(matches!(build(sketch().error(0.001)), Err(Error::Invalid(_))));
    assert!(matches!(build(sketch().dim(usize::MAX)), Err(Error::TooMany { .. })));
    assert!(matches!(build(sketch().epsilon(1e-9)), Err(Error::TooMany { .. })));
    // 6 ln 930 / (0.5²/2 − 0.5³/3) = 492.1
    assert_eq!(prepared(graph.clone(), &Options::default().epsilon(0.5), true).report().dim, Some(493));

    // Four megabytes do not hold 2,000 columns, but they are enough to stream them.
    let index = build(sketch().dim(2000).max_memory(4_000_000)).unwrap();
    assert!(matches!(index.sketch(), Err(Error::Memory { .. })));
    assert_within(&index.distances(&[[0, 1]], Measure::Resistance).unwrap(), &[0.59], 0.15);
}

#[test]
fn graphs_without_edges_have_sketches() {
    for nodes in [0, 3] {
        let graph = Graph::from_rows(ctd::EdgeRows { nodes: Some(nodes), ..Default::default() }).unwrap();
        let index = Index::build(graph, &sketch()).unwrap();
        assert_eq!(index.nodes(NodeMeasure::Closeness).unwrap(), vec![0.0; nodes]);
        assert_eq!(index.nodes(NodeMeasure::Pinv).unwrap(), vec![0.0; nodes]);
    }
}

#[test]
fn a_sparsifier_keeps_resistances() {
    let clique = Graph::from_edges((0..300).flat_map(|u| (0..u).map(move |v| (u, v, 1.0)))).unwrap();
    let index = Index::build(clique, &Options::default()).unwrap();
    let sparse = index.sparsify(0.7).unwrap();
    assert!(sparse.edge_count() < index.graph().edge_count() / 2);
    let pairs: Vec<Pair> = (1..300).map(|v| [v - 1, v]).collect();
    let found = Index::build(sparse, &Options::default()).unwrap().distances(&pairs, Measure::Resistance);
    assert_within(&found.unwrap(), &[2.0 / 300.0; 299], 0.3);
}
