//! Which solver is chosen on awkward graphs, and the routes that only such graphs take.

use ctd_core::memory::Budget;
use ctd_core::{
    Error, Exact, Graph, Job, Mass, Node, Pair, Prospect, Pseudoinverse, Settings, SolverKind, Workload,
};
use rand::RngExt;

use crate::graphs::{clique, random, torus, unweighted};
use crate::{assert_near, prepare};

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
    let work = Workload { rankings: 1e6, entries: 1.2e9, ..Workload::default() };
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
