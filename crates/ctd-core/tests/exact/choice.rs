//! Which solver is chosen on awkward graphs, and the routes that only such graphs take.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use ctd_core::memory::Budget;
use ctd_core::{
    Error, Exact, Graph, Job, Mass, Node, Pair, Prospect, Pseudoinverse, Settings, SolverKind, Workload,
};
use ctd_core::{Event, Measure, Monitor};
use ctd_points::{Points, Weighting};
use rand::RngExt;

use crate::graphs::{chimera, clique, lattice, random, random_pairs, torus, unweighted};
use crate::{assert_near, prepare, values};

fn iterates(graph: &Graph, work: Workload) -> bool {
    Prospect::new(graph, None, &[work], &Settings::default(), &Job::default()).unwrap().iterates()
}

fn expander(nodes: Node) -> Graph {
    let random = &mut random(1);
    unweighted((0..nodes).flat_map(|u| {
        [[u, (u + 1) % nodes], [u, random.random_range(0..nodes)], [u, random.random_range(0..nodes)]]
    }))
}

#[test]
fn wide_levels_do_not_hide_a_cheap_factor() {
    let joints = (1..2000).map(|child| [20 * ((child - 1) / 2) + 7, 20 * child]);
    let tree_of_cliques = unweighted((0..2000).flat_map(|number| clique(20 * number, 20)).chain(joints));
    let grid_with_hub = unweighted(torus(200).chain((0..40_000).map(|cell| [cell, 40_000])));
    assert!(!iterates(&tree_of_cliques, Workload::pairs(300)));
    assert!(!iterates(&grid_with_hub, Workload::pairs(1000)));
    assert!(iterates(&expander(40_000), Workload::pairs(1000)));
}

#[test]
fn a_hopeless_factor_is_refused_from_a_part_of_it() {
    let settings = Settings {
        solver: Some(SolverKind::Cholesky),
        memory: Budget::new(200_000_000),
        ..Settings::default()
    };
    let refusal = Exact::new(&expander(400_000), Workload::pairs(1), &settings, &Job::default()).err();
    assert!(matches!(refusal, Some(Error::Memory { what, .. }) if what.contains("a part")), "{refusal:?}");
}

#[test]
fn rankings_of_items_from_a_dense_root_agree_with_iteration() {
    let (random, job) = (&mut random(2), Job::default());
    let (items, users): (Vec<Node>, Vec<Node>) = ((0..1200).collect(), (1200..8000).collect());
    // Popular and rare items, so that the factor's own top is far from all of them.
    let mut rating =
        |user| (user, (random.random::<f64>().powi(3) * 1200.0) as Node, random.random_range(1.0..5.0));
    let graph = Graph::from_edges(users.iter().flat_map(|&user| [user; 5].map(&mut rating))).unwrap();
    let work = Workload { calls: 200.0, rankings: 1e6, entries: 1.2e9, ..Workload::default() };
    let exact = Exact::new(&graph, work, &Settings::default(), &job).unwrap();
    let plain = prepare(&graph, SolverKind::Cholesky);
    let [merged, unmerged] = [&exact, &plain].map(|exact| exact.seconds(work));
    assert!(merged < 0.8 * unmerged, "{merged} against {unmerged}");

    let rated: Vec<Node> = items.into_iter().filter(|&item| graph.components().of(item) == 0).collect();
    let (targets, items) = ([&rated[..], &users[..30]].concat(), rated);
    let sources = [&users[..], &items[..30]].concat();
    let reader = exact.columns(&[&targets], Mass::Uniform, &job).unwrap().remove(0);
    let pending = exact.pending_memory(work);
    let rows =
        reader.fold(&sources, &job, |_, own| vec![own.value], |row, _, entry| row.push(entry.value)).unwrap();
    assert!(pending > 0 && exact.pending_memory(work) == 0, "the table was not used");
    let iterative = prepare(&graph, SolverKind::Cg);
    for (&source, row) in sources.iter().zip(&rows).rev().step_by(401) {
        let (places, pairs): (Vec<usize>, Vec<Pair>) =
            (1..).zip(targets.iter().map(|&target| [source, target])).filter(|(_, [u, v])| u != v).unzip();
        let own = iterative.diagonal(&[source], Mass::Uniform, &job).unwrap()[0].value;
        assert_near(row[0], own, own, source);
        let (right, listed) =
            (iterative.entries(&pairs, &job).unwrap(), exact.entries(&pairs, &job).unwrap());
        for ((place, right), listed) in places.into_iter().zip(right).zip(listed) {
            assert_near(row[place], right.value, own, (source, place));
            assert_near(listed.value, right.value, own, (source, place));
        }
    }
}

/// A job that lists each task that starts, with its steps and seconds.
fn watched() -> (Job, Arc<Mutex<Vec<Task>>>) {
    let tasks = Arc::new(Mutex::new(Vec::new()));
    let list = tasks.clone();
    let monitor = Monitor::new(move |event| {
        if let Event::Started { task, steps, seconds, .. } = event {
            list.lock().unwrap().push(Task { name: task.into(), steps, seconds });
        }
        ControlFlow::Continue(())
    });
    (Job { monitor, ..Job::default() }, tasks)
}

struct Task {
    name: String,
    steps: u64,
    seconds: f64,
}

#[test]
fn very_many_pairs_share_the_top_of_the_factor() {
    let graphs = [lattice(1, [110, 1], 60, 3.0), lattice(2, [14, 14], 200, 30.0), chimera(3, 14, 260, 16.0)];
    for (number, graph) in graphs.iter().enumerate() {
        let mut pairs = [random_pairs(graph, 60_000, 1), graph.edges()[..50].to_vec()].concat();
        pairs.retain(|&[u, v]| u != v && graph.components().connect([u, v]));
        let (exact, (job, tasks)) = (prepare(graph, SolverKind::Cholesky), watched());
        let found = exact.resistances(&pairs, &job).unwrap();
        let first = tasks.lock().unwrap().iter().find(|task| task.name == "solving").unwrap().steps;
        assert!(number == 2 || first < 200, "graph {number} took {first} steps");
        let entries = exact.entries(&pairs, &job).unwrap();
        let alone = prepare(graph, SolverKind::Cholesky);
        for i in (0..pairs.len()).rev().step_by(499) {
            let [right, entry] =
                [Measure::Resistance, Measure::Pinv].map(|measure| values(&alone, &[pairs[i]], measure)[0]);
            assert_near(found[i].value, right, right, (number, pairs[i]));
            let own = values(&alone, &pairs[i].map(|end| [end; 2]), Measure::Pinv);
            assert_near(entries[i].value, entry, own[0].sqrt() * own[1].sqrt(), (number, pairs[i]));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        assert_eq!(
            pool.install(|| prepare(graph, SolverKind::Cholesky).resistances(&pairs, &job)).unwrap(),
            found
        );
    }
}

#[test]
fn an_unstructured_solid_is_dissected_where_that_pays() {
    let random = &mut random(3);
    let coordinates: Vec<f64> = (0..3 * 12_000).map(|_| random.random()).collect();
    let near = Points::new(&coordinates, 3).unwrap().knn_graph(
        12,
        Weighting::Gaussian { sigma: None },
        &Default::default(),
    );
    let graph = Graph::from_rows(near.unwrap().rows).unwrap();
    let settings = Settings { solver: Some(SolverKind::Cholesky), ..Settings::default() };
    let [(quick, plain_seconds), (dissected, seconds)] = [1, 100_000].map(|solves| {
        let (job, tasks) = watched();
        let exact = Exact::new(&graph, Workload::solves(solves), &settings, &job).unwrap();
        let tasks = tasks.lock().unwrap();
        assert_eq!(tasks.iter().any(|task| task.name == "dissecting"), solves > 1);
        (exact, tasks.iter().find(|task| task.name == "factoring").unwrap().seconds)
    });
    assert!(seconds < 0.7 * plain_seconds, "{seconds} against {plain_seconds}");
    // Foster's theorem.
    let resistances = values(&dissected, graph.edges(), Measure::Resistance);
    let sum: f64 =
        resistances.iter().zip(graph.weights()).map(|(resistance, weight)| resistance * weight).sum();
    assert_near(sum, (graph.node_count() - graph.components().count()) as f64, 1.0, "the sum");
    for (&right, &found) in
        values(&quick, &graph.edges()[..100], Measure::Resistance).iter().zip(&resistances)
    {
        assert_near(found, right, right, "an edge");
    }
}
