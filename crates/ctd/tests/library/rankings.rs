//! Nearest nodes and recommendations.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use ctd::{
    Duplicates, EdgeRows, Error, Event, Graph, Index, Measure, Method, Monitor, Nearest, Node, Options, Pair,
    Ranking,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::assert_close;
use crate::dense::Dense;

const SOLVERS: [Method; 2] = [Method::Cg, Method::Cholesky];

fn index(graph: &Graph, options: Options) -> Index {
    Index::build(graph.clone(), &options).unwrap()
}

fn by(method: Method) -> Options {
    Options::default().method(method)
}

fn unweighted(ends: impl IntoIterator<Item = Pair>) -> Graph {
    let ends: Vec<Pair> = ends.into_iter().collect();
    Graph::from_rows(EdgeRows { costs: Some(vec![2.0; ends.len()]), ends, ..EdgeRows::default() }).unwrap()
}

fn grid(side: Node) -> Graph {
    let across = (0..side * side).filter(|u| u % side > 0).map(|u| [u - 1, u]);
    unweighted(across.chain((side..side * side).map(|u| [u - side, u])))
}

/// Interleaved components of these `sizes`: random trees with more edges, loops, weights and costs.
fn random_graph(sizes: &[usize], extra_edges: usize, seed: u64) -> Graph {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut nodes: Vec<Node> = (0..sizes.iter().sum::<usize>() as Node).collect();
    rand::seq::SliceRandom::shuffle(&mut nodes[..], random);
    let (mut ends, mut rest) = (Vec::new(), &nodes[..]);
    for &size in sizes {
        let own = rest.split_off(..size).unwrap();
        ends.extend((1..size).map(|i| [own[i], own[random.random_range(0..i)]]));
        ends.extend((0..extra_edges * (size - 1)).map(|_| [0; 2].map(|_| own[random.random_range(0..size)])));
    }
    let mut draw = || Some(ends.iter().map(|_| random.random_range(-1.5..1.5_f64).exp()).collect());
    let (weights, costs, duplicates) = (draw(), draw(), Some(Duplicates::Sum));
    let nodes = Some(nodes.len());
    Graph::from_rows(EdgeRows { ends, weights, costs, nodes, duplicates, back_costs: None }).unwrap()
}

/// One source's ranking by the dense reference, with each value and the size of its error.
fn reference(graph: &Graph, dense: &Dense<'_>, source: Node, query: &Nearest) -> Vec<(Node, f64, f64)> {
    let is_ranked = |&v: &Node| {
        let is_linked = query.exclude_linked && graph.adjacency().neighbours(source).contains(&v);
        let is_target = query.targets.as_ref().is_none_or(|targets| targets.contains(&v));
        v != source && graph.components().connect([source, v]) && is_target && !is_linked
    };
    let row = |v| (v, dense.measure(query.measure, source, v));
    let mut rows: Vec<_> =
        graph.nodes().filter(is_ranked).map(row).map(|(v, (x, size))| (v, x, size)).collect();
    let sign = if query.measure.is_similarity() { -1.0 } else { 1.0 };
    rows.sort_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
    rows.chunk_by_mut(|a, b| (a.1 - b.1).abs() < 1e-10 * a.2).for_each(|tied| tied.sort_by_key(|row| row.0));
    rows
}

#[track_caller]
fn assert_matches_reference(graph: &Graph, sources: &[Node], queries: &[Nearest]) {
    let (dense, indexes) = (Dense::new(graph), SOLVERS.map(|method| index(graph, by(method))));
    for query in queries.iter().flat_map(|query| Measure::ALL.iter().map(|&m| query.clone().measure(m))) {
        let right: Vec<_> = sources.iter().map(|&source| reference(graph, &dense, source, &query)).collect();
        let rankings = indexes.each_ref().map(|index| index.nearest(sources, &query).unwrap());
        for found in &rankings {
            let mut rows = 0..found.len();
            for (&source, right) in sources.iter().zip(&right) {
                for (&(target, value, size), rank) in right.iter().take(query.k).zip(1..) {
                    let row = rows.next().unwrap();
                    let place = format!("{} from {source}, rank {rank}", query.measure);
                    assert_eq!((found.sources[row], found.ranks[row]), (source, rank), "{place}");
                    let own = right.iter().find(|other| other.0 == found.targets[row]).expect(&place);
                    assert!((found.values[row] - own.1).abs() <= 1e-6 * own.2, "{place}");
                    // Only values that differ, though by less than the error, may change places.
                    let is_close = |other: &(Node, f64, f64)| {
                        (1e-10 * size..1e-6 * size).contains(&(other.1 - value).abs())
                    };
                    assert!(own.0 == target || right.iter().any(is_close), "{place}: {own:?}, not {target}");
                }
            }
            assert_eq!(rows.len(), 0);
        }
    }
}

#[test]
fn the_nearest_leave_out_the_source_and_other_components() {
    let graph = Graph::from_edges([(0, 1, 2.0), (1, 2, 1.0), (2, 0, 1.0), (2, 3, 3.0), (4, 5, 1.0)]).unwrap();
    let found = index(&graph, Options::default()).nearest(&[0, 4], &Nearest::new(2)).unwrap();
    assert_eq!((found.sources, found.ranks, found.targets), (vec![0, 0, 4], vec![1, 2, 1], vec![1, 2, 5]));
    assert_close(&found.values, &[5.6, 8.4, 2.0]);
}

#[test]
fn recommendations_leave_out_the_users_own_items() {
    let [ann, bob, cy, di, tea, jam, rye, oat, fig] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    let has = [(ann, &[tea, jam][..]), (bob, &[jam, rye]), (cy, &[tea, jam, rye, oat]), (di, &[oat, fig])];
    let graph = unweighted(has.iter().flat_map(|&(user, items)| items.iter().map(move |&item| [user, item])));
    let found = index(&graph, Options::default()).recommend(&[ann], tea..=fig, 2).unwrap();
    assert_eq!(found.targets, [rye, oat]);
    assert!(found.values[0].abs() < 1e-6 && (found.values[1] + 0.427668601724).abs() < 1e-6);
}

#[test]
fn exact_rankings_match_a_dense_reference() {
    for (seed, extra_edges) in [(1, 0), (2, 1), (3, 4)] {
        let graph = random_graph(&[150, 80, 30, 2, 1], extra_edges, seed);
        let sources: Vec<Node> = graph.nodes().rev().step_by(7).chain([3, 3]).collect();
        let queries = [
            Nearest::new(5),
            Nearest::new(usize::MAX).exclude_linked(true),
            Nearest::new(3).targets((10..200).rev().chain(20..30)).exclude_linked(true),
            Nearest::new(2).targets([4, 9, 100]),
        ];
        assert_matches_reference(&graph, &sources, &queries);
    }
}

#[test]
fn one_source_needs_only_part_of_the_diagonal() {
    let star = unweighted((0..300).filter(|&leaf| leaf != 40).map(|leaf| [40, leaf]));
    for graph in [random_graph(&[300], 0, 8), random_graph(&[300], 3, 9), grid(17), star] {
        let queries =
            [Nearest::new(1), Nearest::new(4).exclude_linked(true), Nearest::new(1).targets(150..289)];
        [7, 40, 144].iter().for_each(|&source| assert_matches_reference(&graph, &[source], &queries));
    }
}

#[test]
fn ties_go_in_node_order_under_either_solver() {
    let star = unweighted((0..100).filter(|&leaf| leaf != 40).map(|leaf| [40, leaf]));
    let clique = unweighted((0..70).flat_map(|u| (0..u).map(move |v| [u, v])));
    let cycle = unweighted((0..90).map(|u| [u, (u + 1) % 90]));
    for graph in [star, clique, cycle, grid(13), grid(5)] {
        let sources: Vec<Node> = [0, 12, 40, 84].into_iter().filter(|u| graph.nodes().contains(u)).collect();
        assert_matches_reference(&graph, &sources, &[Nearest::new(1), Nearest::new(7), Nearest::new(200)]);
    }
}

/// Two grids, joined at a corner by an edge so weak that differences in one of them cancel entirely.
fn dumbbell(weak: f64) -> Graph {
    let half = grid(9);
    let edges = half.edges().iter().flat_map(|&[u, v]| [(u, v, 1.0), (u + 81, v + 81, 1.0)]);
    Graph::from_edges(edges.chain([(0, 81, weak)])).unwrap()
}

#[test]
fn values_that_cancel_are_found_another_way() {
    let query = Nearest::new(12).measure(Measure::Resistance);
    let right = index(&grid(9), Options::default()).nearest(&[40], &query).unwrap();
    for method in [Method::Cg, Method::Cholesky, Method::Sketch] {
        let found = index(&dumbbell(1e-18), by(method)).nearest(&[40, 121], &query).unwrap();
        let targets: Vec<Node> = found.targets.iter().map(|target| target % 81).collect();
        assert_eq!(targets, right.targets.repeat(2), "{method}");
        assert_close(&found.values, &right.values.repeat(2));
    }
}

fn recall(found: &Ranking, right: &Ranking) -> f64 {
    let pairs = |rows: &Ranking| rows.sources.iter().copied().zip(rows.targets.clone()).collect::<Vec<_>>();
    let wanted = pairs(right);
    pairs(found).iter().filter(|pair| wanted.contains(pair)).count() as f64 / wanted.len() as f64
}

/// Checks that unrefined rankings are the first of the index's own distances to every target.
#[track_caller]
fn assert_ranks_its_own_distances(index: &Index, sources: &[Node], query: Nearest) {
    let (graph, sign) =
        (index.graph().undirected().unwrap(), if query.measure.is_similarity() { -1.0 } else { 1.0 });
    let found = index.nearest(sources, &query.clone().refine(false)).unwrap();
    let mut right = Vec::new();
    for &u in sources {
        let is_linked = |v| query.exclude_linked && graph.adjacency().neighbours(u).contains(&v);
        let pairs: Vec<Pair> = (query.targets.clone().unwrap_or(graph.nodes().collect()).into_iter())
            .filter(|&v| u != v && graph.components().connect([u, v]) && !is_linked(v))
            .map(|v| [u, v])
            .collect();
        let mut values = index.distances(&pairs, query.measure).unwrap();
        values.sort_by(|a, b| (sign * a).total_cmp(&(sign * b)));
        right.extend(values.into_iter().take(query.k));
    }
    assert_eq!(found.len(), right.len());
    for (found, right) in found.values.iter().zip(right) {
        assert!((found - right).abs() <= 1e-5 * right.abs(), "{}: {found}, not {right}", query.measure);
    }
}

#[test]
fn a_sketch_ranks_its_own_distances() {
    for graph in [random_graph(&[7000, 90, 5], 1, 4), grid(80)] {
        let sources: Vec<Node> = graph.nodes().step_by(331).collect();
        let index = index(&graph, Options::default().dim(70));
        for measure in [Measure::Euclidean, Measure::Amplified] {
            assert_ranks_its_own_distances(&index, &sources, Nearest::new(10).measure(measure));
            let some = Nearest::recommending(graph.nodes().step_by(3), 4).measure(measure);
            assert_ranks_its_own_distances(&index, &sources, some);
        }
    }
}

#[test]
fn the_low_rank_form_ranks_its_own_distances() {
    let index = index(&random_graph(&[400, 90, 5], 1, 7), by(Method::LowRank).dim(12));
    for &measure in Measure::ALL {
        assert_ranks_its_own_distances(&index, &[0, 5, 77, 300], Nearest::new(6).measure(measure));
    }
}

#[test]
fn refinement_makes_a_sketchs_ranking_exact_or_nearly() {
    let graph = random_graph(&[600, 20], 2, 5);
    let (sources, exact) = (Vec::from_iter(0..40), index(&graph, Options::default()));
    let sketched = index(&graph, by(Method::Sketch));
    for &measure in Measure::ALL {
        let query = Nearest::default().measure(measure);
        let (right, refined) = (exact.nearest(&sources, &query), sketched.nearest(&sources, &query));
        let (right, refined) = (right.unwrap(), refined.unwrap());
        let rough = sketched.nearest(&sources, &query.refine(false)).unwrap();
        let recalls = [recall(&rough, &right), recall(&refined, &right)];
        assert!(recalls[0] > 0.4 && recalls[1] > 0.95, "{measure}: {recalls:?}");
        let pairs: Vec<Pair> = refined.sources.iter().zip(&refined.targets).map(|(&u, &v)| [u, v]).collect();
        assert_close(&refined.values, &exact.distances(&pairs, measure).unwrap());
    }
}

#[test]
fn rankings_are_the_same_on_any_number_of_threads() {
    let graph = random_graph(&[8000, 100], 1, 6);
    let (sources, query) = (Vec::from_iter(0..40), Nearest::new(5).refine(false));
    let cases = [(by(Method::Cg), Measure::Pinv), (Options::default().dim(48), Measure::Commute)];
    for (options, measure) in cases {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| index(&graph, options.clone()).nearest(&sources, &query.clone().measure(measure)))
        });
        assert_eq!(one.unwrap(), three.unwrap());
    }
}

#[test]
fn many_small_components_stream_in_blocks_under_one_task() {
    let paths = unweighted((0..60_000).filter(|u| u % 20 > 0).map(|u| [u - 1, u]));
    let (sources, events) = (Vec::from_iter(paths.nodes()), Arc::new(Mutex::new((0, 0))));
    let heard = events.clone();
    let index = index(&paths, Options::default());
    index.prepare().unwrap();
    let index = index.with_monitor(Monitor::new(move |event| {
        match event {
            Event::Started { .. } => heard.lock().unwrap().0 += 1,
            Event::Advanced(steps) => heard.lock().unwrap().1 += steps,
            _ => {}
        }
        ControlFlow::Continue(())
    }));
    let mut blocks = Vec::new();
    let keep = |rows: &Ranking| {
        blocks.push(rows.targets.clone());
        Ok::<(), Error>(())
    };
    index.stream(&Nearest::new(1).sources(sources), keep).unwrap();
    assert!(blocks.len() > 1);
    assert!(blocks.concat().into_iter().eq(paths.nodes().map(|u| if u % 20 > 0 { u - 1 } else { u + 1 })));
    assert_eq!(*events.lock().unwrap(), (1, 60_000));
}

#[test]
fn bad_queries_are_refused_and_work_can_be_cancelled() {
    let index = index(&dumbbell(1.0), Options::default());
    let refusal = |sources: &[Node], query: Nearest| index.nearest(sources, &query).unwrap_err();
    assert!(matches!(refusal(&[162], Nearest::new(1)), Error::NoSuchNode { node: 162, .. }));
    assert!(matches!(refusal(&[0], Nearest::new(1).targets([999])), Error::NoSuchNode { node: 999, .. }));
    assert!(matches!(refusal(&[0], Nearest::new(0)), Error::Invalid(_)));
    assert_eq!(refusal(&[0], Nearest::new(1).measure(Measure::Cost)), Error::NoCosts);
    assert!(index.nearest(&[], &Nearest::new(1)).unwrap().is_empty());
    assert!(index.nearest(&[0], &Nearest::new(1).targets([])).unwrap().is_empty());

    let at_first_step = |event: Event<'_>| match event {
        Event::Advanced(1..) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let query = Nearest::new(1).measure(Measure::Pinv);
    assert_eq!(index.with_monitor(Monitor::new(at_first_step)).nearest(&[0], &query), Err(Error::Cancelled));
}

/// Every target lies beyond one edge between two expanders, where a rough solve is most easily wrong.
#[test]
fn shortlists_hold_across_a_bottleneck() {
    let piece = crate::sketches::expander(3000);
    let both =
        [0, 3000].into_iter().flat_map(|first| piece.edges().iter().map(move |ends| ends.map(|u| first + u)));
    let graph = unweighted(both.chain([[0, 3000]]));
    for measure in [Measure::Commute, Measure::Cosine] {
        let query = Nearest::new(5).measure(measure).sources([5, 700, 2999]).targets(3000..6000);
        let rank = |method, query: &Nearest| {
            index(&graph, Options::default().method(method)).ask(query).unwrap().values
        };
        let right = rank(Method::Cholesky, &query);
        assert_close(&rank(Method::Cg, &query), &right);
        for (found, right) in rank(Method::Sketch, &query.refine(false)).iter().zip(right) {
            assert!((found / right - 1.0).abs() < 0.1, "{measure}: {found}, not {right}");
        }
    }
}
