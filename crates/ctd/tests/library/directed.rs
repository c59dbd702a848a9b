//! Directed graphs through the front door, against the recurrence solved densely.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};

use ctd::io::{Ids, ReadOptions};
use ctd::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::assert_close;

const EXACT: [Method; 3] = [Method::Auto, Method::Cg, Method::Cholesky];

/// A one-way ring with random chords and costs.
fn tangle(nodes: Node) -> Digraph {
    let mut random = Random::seed_from_u64(1);
    let mut ends: Vec<Pair> = (0..nodes).map(|u| [u, (u + 1) % nodes]).collect();
    ends.extend((0..3 * nodes).map(|u| [u % nodes, random.random_range(0..nodes)]));
    let mut column = || Some(ends.iter().map(|_| random.random_range(0.2..5.0)).collect());
    let (weights, costs) = (column(), column());
    Digraph::from_rows(EdgeRows { ends, weights, costs, ..EdgeRows::default() }).unwrap().0
}

/// The transition matrix of a ladder with uneven rungs, beside the ladder.
fn reversible(nodes: Node) -> (Digraph, Graph) {
    let edges = (2..nodes).flat_map(|u| [(u - 2, u - 1, 1.0), (u - 2, u, f64::from(1 + u % 7))]);
    let graph = Graph::from_edges(edges).unwrap();
    let chances = graph.transition_matrix();
    (Digraph::from_arcs(chances.iter().map(|(&p, (u, v))| (u as Node, v as Node, p))).unwrap(), graph)
}

/// Every node's mean steps to `targets`, by Gauss–Jordan. Every walk must arrive.
fn times_to(graph: &Digraph, targets: &[Node]) -> Vec<f64> {
    let n = graph.node_count();
    let mut rows = vec![vec![0.0; n + 1]; n];
    for (u, row) in graph.nodes().zip(&mut rows) {
        row[u as usize] = 1.0;
        if !targets.contains(&u) {
            row[n] = 1.0;
            graph.row(u).for_each(|(v, weight)| row[v as usize] -= weight / graph.degrees()[u as usize]);
        }
    }
    for k in 0..n {
        let pivot: Vec<f64> = rows[k].iter().map(|entry| entry / rows[k][k]).collect();
        for row in &mut rows {
            let factor = row[k];
            row.iter_mut().zip(&pivot).for_each(|(entry, other)| *entry -= factor * other);
        }
        rows[k] = pivot;
    }
    rows.into_iter().map(|row| row[n]).collect()
}

/// An index, and the notes that it gives.
fn heard(graph: Digraph, options: Options) -> (Index, Arc<Mutex<Vec<String>>>) {
    let notes = Arc::new(Mutex::new(Vec::new()));
    let log = notes.clone();
    let monitor = Monitor::new(move |event| {
        if let Event::Note(note) = event {
            log.lock().unwrap().push(note.to_string());
        }
        ControlFlow::Continue(())
    });
    (Index::build(graph, &options.monitor(monitor)).unwrap(), notes)
}

#[test]
fn matrices_rankings_and_sets_follow_the_recurrence() {
    let graph = tangle(90);
    let nodes = Vec::from_iter(graph.nodes());
    let to: Vec<Vec<f64>> = graph.nodes().map(|v| times_to(&graph, &[v])).collect();
    let hitting = |u: Node, v: Node| to[v as usize][u as usize];
    for method in EXACT {
        let index = Index::build(graph.clone(), &Options::default().method(method)).unwrap();
        for measure in [Measure::Hitting, Measure::HittingBack, Measure::Commute] {
            let right = |u, v| match measure {
                Measure::Hitting => hitting(u, v),
                Measure::HittingBack => hitting(v, u),
                _ => hitting(u, v) + hitting(v, u),
            };
            let all = Vec::from_iter(graph.nodes().flat_map(|u| graph.nodes().map(move |v| right(u, v))));
            assert_close(&index.matrix(&nodes, measure).unwrap(), &all);

            let mut unlinked = nodes.clone();
            unlinked.retain(|&v| v != 5 && graph.row(5).all(|(head, _)| head != v));
            unlinked.sort_by(|&a, &b| right(5, a).total_cmp(&right(5, b)));
            let found = index.nearest(&[5], &Nearest::new(4).measure(measure).exclude_linked(true)).unwrap();
            assert_eq!(found.targets, unlinked[..4]);
            assert_close(&found.values, &Vec::from_iter(unlinked[..4].iter().map(|&v| right(5, v))));
        }
        let sets = Sets::new([&[3][..], &[40, 41, 77]]).unwrap();
        let to_set = Distances::new(Pairs::List(&[[0, 1]])).sets(&sets).measures([Measure::Hitting]);
        assert_close(index.ask(&to_set).unwrap().values(0), &[times_to(&graph, sets.members(1))[3]]);

        let shares = index.nodes(NodeMeasure::Stationary).unwrap();
        let kemeny = graph.nodes().map(|v| shares[v as usize] * hitting(0, v)).sum::<f64>();
        assert!((index.info(GraphMeasure::Kemeny).unwrap().value / kemeny - 1.0).abs() < 2e-6);
        assert!(method == Method::Auto || index.report().methods == [method]);
    }
}

#[test]
fn what_has_no_meaning_for_arcs_is_refused_even_on_a_reversible_chain() {
    let sets = Sets::new([[0], [1]]).unwrap();
    for graph in [tangle(20), reversible(20).0] {
        let index = Index::build(graph.clone(), &Options::default().method(Method::Sketch)).unwrap();
        let route = index.route(&Distances::new(Pairs::Edges)).unwrap();
        for outcome in [
            index.distance([0, 1], Measure::Resistance).map(drop),
            index.matrix(&[0, 1], Measure::Cosine).map(drop),
            index.nodes(NodeMeasure::Closeness).map(drop),
            index.info(GraphMeasure::Kirchhoff).map(drop),
            index.nearest(&[0], &Nearest::new(2).measure(Measure::Cosine).exclude_linked(true)).map(drop),
            index.ask(&Edges::new([EdgeMeasure::Spanning])).map(drop),
            index.ask(&Embed::new(2)).map(drop),
            index.ask(&Cluster::new(2)).map(drop),
            index.ask(&Augment::new(1)).map(drop),
            index.ask(&Sparsify::new(0.5)).map(drop),
            index.ask(&Solve::new(&[0.0; 20], 1)).map(drop),
            index.ask(&Currents::new(Flows::Among(&sets))).map(drop),
            index.eigenmap_with_values(2, Laplacian::Normalized).map(drop),
            route.answer(&Spectrum::new(2)).map(drop),
            Index::build(graph, &Options::default().method(Method::LowRank).dim(2)).map(drop),
        ] {
            assert!(matches!(outcome, Err(Error::Directed { .. })), "{outcome:?}");
        }
    }
}

#[test]
fn a_reversible_chain_has_the_answers_of_its_graph_and_its_own_degrees() {
    let (chain, graph) = reversible(200);
    let options = Options::default().method(Method::Sketch).error(0.1);
    let [chain, graph] = [AnyGraph::from(chain), graph.into()];
    // Only the undirected solvers store a sketch.
    assert!(Index::build(chain.clone(), &options).unwrap().sketch().unwrap().is_some());

    let [of_chain, of_graph] =
        [&chain, &graph].map(|graph| Index::build(graph.clone(), &Options::default()).unwrap());
    let arcs = of_chain.ask(&Distances::new(Pairs::Edges).measures([Measure::Hitting])).unwrap();
    assert_close(arcs.values(0), &of_graph.distances(chain.edges(), Measure::Hitting).unwrap());
    assert_close(
        &of_chain.nodes(NodeMeasure::ReturnTime).unwrap(),
        &of_graph.nodes(NodeMeasure::ReturnTime).unwrap(),
    );
    assert_close(&of_chain.nodes(NodeMeasure::Degree).unwrap(), &[1.0; 200]);
    assert_eq!(of_chain.report().error, 1e-6);
    let links = Nearest::new(3).exclude_linked(true);
    let by_commute = links.clone().measure(Measure::Commute);
    assert_eq!(
        of_chain.nearest(&[9], &links).unwrap().targets,
        of_graph.nearest(&[9], &by_commute).unwrap().targets
    );
}

#[test]
fn a_note_says_why_a_time_is_infinite() {
    let arcs = [(0, 1), (1, 0), (1, 2), (2, 3), (3, 2), (4, 0), (4, 5)];
    let (index, notes) =
        heard(Digraph::from_arcs(arcs.map(|(u, v)| (u, v, 1.0))).unwrap(), Options::default());
    for (pair, measure, why) in [
        ([2, 0], Measure::Hitting, "no path leads from 2 to 0"),
        ([0, 2], Measure::Commute, "no path leads from 2 to 0"),
        ([0, 1], Measure::HittingBack, "from 1 to 0 may end up in the closed component"),
        ([4, 3], Measure::Hitting, "may stop at 5"),
    ] {
        assert_eq!(index.distance(pair, measure), Ok(f64::INFINITY));
        let said = notes.lock().unwrap().pop().unwrap();
        assert!(said.contains(why), "{said}");
    }
    assert_close(&index.distances(&[[0, 2], [2, 3]], Measure::Hitting).unwrap(), &[4.0, 1.0]);
    assert!(notes.lock().unwrap().is_empty());
    assert_eq!(index.nearest(&[0], &Nearest::new(9).measure(Measure::Hitting)).unwrap().targets, [1, 2, 3]);
    assert_eq!(index.ask(&Nearest::new(9)).unwrap().targets, [3, 2]);
    assert_eq!(index.ask(&Walk::new(4).until(3)), Err(Error::MayNotArrive { from: 4, to: 3 }));
}

#[test]
fn a_sketch_serves_round_trips_where_it_pays() {
    let (graph, rough) = (tangle(4000), Options::default().error(0.1));
    let pairs = Vec::from_iter((0..4000).flat_map(|u| [[u, (7 * u + 1) % 4000], [u, (13 * u + 5) % 4000]]));
    let index = Index::build(graph.clone(), &rough).unwrap();
    let exact = Index::build(graph, &Options::default()).unwrap();
    let way = |pairs, measure| {
        index.route(&Distances::new(Pairs::List(pairs)).measures([measure])).unwrap().approximation()
    };
    assert_eq!([way(&pairs[..2], Measure::Commute), way(&pairs, Measure::Hitting)], [None; 2]);

    let found = index.distances(&pairs, Measure::Commute).unwrap();
    assert_eq!(index.report().methods[0], Method::Sketch);
    let right = exact.distances(&pairs[..200], Measure::Commute).unwrap();
    let squares: f64 = found.iter().zip(&right).map(|(found, right)| (found / right - 1.0).powi(2)).sum();
    assert!((squares / 200.0).sqrt() < 0.12, "{squares}");

    let nearest = index.nearest(&[7], &Nearest::new(1)).unwrap();
    assert_close(&nearest.values, &exact.distances(&[[7, nearest.targets[0]]], Measure::Commute).unwrap());
}

#[test]
fn a_saved_index_stays_directed() {
    let folder = tempfile::TempDir::new().unwrap();
    let (path, pairs) = (folder.path().join("chain.ctd"), [[0, 50], [50, 0], [7, 8]]);
    for (graph, method) in
        [tangle(90), reversible(90).0].iter().flat_map(|graph| EXACT.map(|way| (graph, way)))
    {
        let index = Index::build(graph.clone(), &Options::default().method(method)).unwrap();
        index.save(&path, &Ids::indices(90)).unwrap();
        let source = Source::read(&path, &ReadOptions::default().directed(true)).unwrap();
        let bytes = source.to_bytes().unwrap();
        // Releases that know only version 1 must refuse it.
        assert_eq!([std::fs::read(&path).unwrap()[8], bytes[8]], [2; 2]);
        for source in [source, Source::from_bytes(&bytes).unwrap()] {
            assert!(source.graph.is_directed() && source.graph.edges() == index.graph().edges());
            let again = source.index(&Options::default()).unwrap();
            assert_close(
                &again.distances(&pairs, Measure::Hitting).unwrap(),
                &index.distances(&pairs, Measure::Hitting).unwrap(),
            );
        }
        assert!(Source::read(&path, &ReadOptions::default().directed(false)).is_err());
    }
    Index::build(reversible(90).1, &Options::default()).unwrap().save(&path, &Ids::indices(90)).unwrap();
    assert_eq!(std::fs::read(&path).unwrap()[8], 1);
    assert!(Source::read(&path, &ReadOptions::default().directed(true)).is_err());
}

/// The samples are `datasets/weather.csv`, and a path of three states whose middle steps on with the chance 3/4.
#[test]
fn files_of_version_2_open_whole() {
    for (name, ends, hitting) in
        [("arcs.ctd", ["sun", "rain"], 6.0), ("reversible.ctd", ["1", "3"], 8.0 / 3.0)]
    {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-2").join(name);
        let (index, ids) = Index::open(path, &Options::default()).unwrap();
        assert!(index.graph().is_directed());
        assert_close(
            &index.distances(&[ends.map(|id| ids.find(id).unwrap())], Measure::Hitting).unwrap(),
            &[hitting],
        );
    }
}
