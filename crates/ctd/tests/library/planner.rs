//! The choice of route, for one query and for many.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ctd::{
    Distances, Error, Event, Graph, Index, Measure, Method, Monitor, Nearest, Options, Pairs, Solve, Source,
    Spelling, Walk,
};

use crate::assert_close;
use crate::sketches::{expander, grid, scattered};

/// An index, and how often it has started `task`.
fn counting(graph: &Graph, options: Options, task: &'static str) -> (Index, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let heard = count.clone();
    let monitor = Monitor::new(move |event| {
        if matches!(event, Event::Started { task: started, .. } if started == task) {
            heard.fetch_add(1, Relaxed);
        }
        ControlFlow::Continue(())
    });
    (Index::build(graph.clone(), &options.monitor(monitor)).unwrap(), count)
}

fn cube(side: u32) -> Graph {
    Graph::from_edges((0..side.pow(3)).flat_map(|u| [1, side, side * side].map(|step| (u, u + step, 1.0))))
        .unwrap()
}

#[test]
fn small_calls_get_a_factor_once_they_have_cost_as_much() {
    let graph = cube(24);
    let forecast = |method, count| {
        let index = Index::build(graph.clone(), &Options::default().method(method)).unwrap();
        index.route(&Distances::new(Pairs::List(&scattered(&graph, count)))).unwrap().seconds()
    };
    let (index, factors) = counting(&graph, Options::default(), "factoring");
    let (mut spent, mut methods) = (0.0, Vec::new());
    for pair in scattered(&graph, 400) {
        spent += index.route(&Distances::new(Pairs::List(&[pair]))).unwrap().seconds();
        methods.push(index.report().methods[0]);
    }
    methods.dedup();
    assert_eq!((methods, factors.load(Relaxed)), (vec![Method::Cg, Method::Cholesky], 1));
    assert!(spent <= 2.0 * forecast(Method::Cholesky, 400), "{spent}");

    let folder = tempfile::tempdir().unwrap();
    index.save(folder.path().join("cube.ctd"), &ctd::io::Ids::indices(graph.node_count())).unwrap();
    assert_eq!(factors.load(Relaxed), 1);
}

#[test]
fn a_ranking_whose_bounds_prove_weak_gets_a_factor() {
    // Along the strong direction whole lines of nodes are almost equally near.
    let side = 30;
    let layer = |(step, weight): (u32, f64)| {
        (0..side * side * side)
            .filter(move |u| u / step % side + 1 < side)
            .map(move |u| (u, u + step, weight))
    };
    let ways = [(1, 1.0), (side, 1e3), (side * side, 1e-3)];
    let graph = Graph::from_edges(ways.into_iter().flat_map(layer)).unwrap();
    let index = Index::build(graph, &Options::default()).unwrap();
    let ranking = index.nearest(&[15], &Nearest::new(10)).unwrap();
    assert_eq!(index.report().methods, [Method::Cholesky]);
    assert_eq!(ranking.targets, Vec::from_iter((1..=10).map(|step| 15 + step * side)));
}

#[test]
fn a_hopeless_factor_leaves_the_iterative_solver_in_place() {
    let graph = expander(20_000);
    let (index, preconditioners) = counting(&graph, Options::default(), "preconditioning");
    for pair in scattered(&graph, 500) {
        index.route(&Distances::new(Pairs::List(&[pair]))).unwrap();
    }
    assert_eq!((index.report().methods, preconditioners.load(Relaxed)), (vec![Method::Cg], 1));
}

#[test]
fn a_sketch_is_stored_once_streaming_has_cost_as_much() {
    let graph = expander(5000);
    let (index, sketches) = counting(&graph, Options::default().method(Method::Sketch).dim(64), "sketching");
    for _ in 0..10 {
        index.distances(&scattered(&graph, 100), Measure::Commute).unwrap();
    }
    assert!((2..=4).contains(&sketches.load(Relaxed)), "{sketches:?}");
}

#[test]
fn batches_shrink_to_fit_and_what_cannot_is_refused_first() {
    let graph = grid(40);
    let (nodes, measures) = (Vec::from_iter(graph.nodes()), [Measure::Commute, Measure::Hitting]);
    let query = Distances::new(Pairs::Between(&nodes[..60], &nodes)).measures(measures);
    let (tight, factors) = counting(&graph, Options::default().max_memory(6_000_000), "factoring");

    let refusal = tight.matrix(&nodes, Measure::Commute).unwrap_err();
    assert!(matches!(refusal, Error::Memory { .. }));
    assert!(refusal.remedy().unwrap().spelled(Spelling::Keywords).ends_with("raise max_memory"));
    assert!(matches!(tight.ask(&Solve::new(&[0.0; 600], 300).at(&[0, 1])), Err(Error::Memory { .. })));
    assert!(matches!(tight.ask(&Walk::new(0).walks(1 << 20)), Err(Error::Memory { .. })));
    assert_eq!(factors.load(Relaxed), 0);

    assert!(query.batch_size(&tight) < 10_000);
    let roomy = Index::build(graph.clone(), &Options::default()).unwrap();
    assert_close(&tight.ask(&query).unwrap().into_vec(), &roomy.ask(&query).unwrap().into_vec());
    let [few, many] = [&tight, &roomy].map(|index| index.ask(&Nearest::new(20)).unwrap().targets);
    assert_eq!(few, many);
}

#[test]
fn many_tiny_components_are_forecast_as_quick() {
    let triangles = (0..300_000).map(|u| (u, u / 3 * 3 + (u + 1) % 3, 1.0));
    let index = Index::build(Graph::from_edges(triangles).unwrap(), &Options::default()).unwrap();
    assert!(index.route(&Nearest::default()).unwrap().seconds() < 2.0);
}

#[test]
fn files_and_answers_fail_with_one_type_of_error() -> ctd::Result<()> {
    let read = |name: &str| -> ctd::Result<Source> {
        Ok(Source::read(
            format!("{}/../../datasets/{name}", env!("CARGO_MANIFEST_DIR")),
            &Default::default(),
        )?)
    };
    assert!(
        matches!(read("none.csv"), Err(Error::File(message)) if message.to_string().contains("none.csv"))
    );
    let source = read("friends.csv")?;
    let ranking =
        source.index(&Options::default())?.nearest(&[source.ids.resolve("ann")?], &Nearest::new(2))?;
    assert_eq!(Vec::from_iter(ranking.iter().map(|row| source.ids.name(row.target))), ["bob", "cy"]);
    Ok(())
}
