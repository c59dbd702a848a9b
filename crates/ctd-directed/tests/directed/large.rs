//! Graphs with wide supernodes, large blocks and full lanes, against plain elimination.

use ctd_core::flows::Sets;
use ctd_core::{Job, Measure, Node, NodeMeasure, Pair, SolverKind};
use ctd_directed::{Chains, Digraph};
use rand::RngExt;

use crate::graphs::{grid, random_pairs, scattered, seeded, shifted, tangle, with_costs};
use crate::{ERROR, assert_near, of_nodes, plain, prepare, reference, values};

const NODES: Node = 400;

/// Checks all times and costs to and from a few hubs, in bulk and as unrelated pairs.
fn check_pairs(chains: &Chains, hubs: &[Node], what: &str) {
    let graph = chains.graph();
    for (is_cost, there, both) in
        [(false, Measure::Hitting, Measure::Commute), (true, Measure::Cost, Measure::CommuteCost)]
    {
        let to: Vec<_> = hubs.iter().map(|&hub| reference::passages::<f64>(graph, &[hub], is_cost)).collect();
        let all = Vec::from_iter(hubs.iter().flat_map(|&hub| graph.nodes().map(move |u| [u, hub])));
        assert_near(&values(chains, &all, there), &to.concat(), (what, there));
        for step in 1..3 {
            let ends = (0..hubs.len()).map(|i| [i, (i + step) % hubs.len()]);
            let pairs = Vec::from_iter(ends.clone().map(|ends| ends.map(|i| hubs[i])));
            let right = |i: usize, j: usize| to[j][hubs[i] as usize];
            assert_near(
                &values(chains, &pairs, there),
                &Vec::from_iter(ends.clone().map(|[i, j]| right(i, j))),
                (what, there),
            );
            let commutes = ends.map(|[i, j]| right(i, j) + right(j, i));
            assert_near(&values(chains, &pairs, both), &Vec::from_iter(commutes), (what, both));
        }
        let from = Vec::from_iter(graph.nodes().map(|v| [hubs[0], v]));
        let [passages, commutes] = [there, both].map(|measure| values(chains, &from, measure));
        for (&hub, times) in hubs.iter().zip(&to) {
            let (there, back) = (times[hubs[0] as usize], to[0][hub as usize]);
            assert_near(
                &[passages[hub as usize], commutes[hub as usize]],
                &[there, there + back],
                (what, hub),
            );
        }
    }
    let shares = of_nodes(chains, NodeMeasure::Stationary);
    let right = Vec::from_iter(hubs.iter().map(|&hub| reference::stationary::<f64>(graph, hub)));
    assert_near(&Vec::from_iter(hubs.iter().map(|&hub| shares[hub as usize])), &right, what);
}

fn check_sets(chains: &Chains, members: &[Vec<Node>], what: &str) {
    let (graph, sets, stops) = (chains.graph(), Sets::new(members).unwrap(), members.concat());
    let found = chains.absorb(&sets, &Job::default()).unwrap().chances;
    for (set, wanted) in members.iter().enumerate() {
        for (node, right) in reference::chances::<f64>(graph, wanted, &stops).into_iter().enumerate() {
            assert!(
                (found[node * members.len() + set] - right).abs() <= ERROR,
                "{what}: node {node}, set {set}"
            );
        }
    }
    let sets = Sets::new(graph.nodes().map(|u| vec![u]).chain([stops.clone()])).unwrap();
    let pairs = Vec::from_iter(graph.nodes().map(|u| [u, graph.node_count() as Node]));
    let found = chains.of_sets(&sets, &pairs, &[Measure::Hitting, Measure::Cost], &Job::default()).unwrap();
    for (found, is_cost) in found.iter().zip([false, true]) {
        assert_near(&plain(found), &reference::passages::<f64>(graph, &stops, is_cost), what);
    }
}

fn check(graph: &Digraph, solver: Option<SolverKind>, what: &str) -> Chains {
    let (chains, last) = (prepare(graph, solver), graph.node_count() as Node - 1);
    check_pairs(&chains, &[0, last, last / 2, last / 2 + 1, last / 3, 19], what);
    check_sets(
        &chains,
        &[vec![3, last - 1], vec![last / 2], vec![7, 90, 91], vec![last / 4], vec![last - 30]],
        what,
    );
    chains
}

#[test]
fn mildly_directed_graphs_under_each_solver() {
    let random = &mut seeded(1);
    for (what, arcs) in [("tangle", tangle(NODES, 2.0, random)), ("grid", grid(20, 1.0, random))] {
        let graph = with_costs(NODES, &arcs, random);
        for &kind in SolverKind::ALL {
            assert!(check(&graph, Some(kind), what).kinds().contains(&kind));
        }
    }
}

#[test]
fn rare_events_keep_their_digits() {
    let random = &mut seeded(2);
    for (what, arcs) in [("tangle", tangle(NODES, 30.0, random)), ("drift", grid(20, 100.0, random))] {
        let graph = with_costs(NODES, &arcs, random);
        for solver in [Some(SolverKind::Cholesky), None] {
            let shares = of_nodes(&check(&graph, solver, what), NodeMeasure::Stationary);
            assert!(shares.iter().any(|&share| share < 1e-30), "{what}");
        }
    }
}

#[test]
fn two_halves_that_seldom_meet() {
    let random = &mut seeded(3);
    let mut arcs = [tangle(200, 1.0, random), shifted(tangle(200, 1.0, random), 200)].concat();
    arcs.extend([(5, 205, 1e-25), (333, 77, 1e-28)]);
    check(&with_costs(NODES, &arcs, random), None, "halves");
}

#[test]
fn blocks_of_all_sizes_upstream_of_a_closed_one() {
    let random = &mut seeded(4);
    // Lone nodes, then a large block, small cycles, a gate that all must pass, and the closed component.
    let mut arcs = [shifted(tangle(120, 1.0, random), 40), shifted(tangle(190, 1.0, random), 210)].concat();
    arcs.extend((0..40).flat_map(|u| [(u, u + 1, 1.0), (u, 40 + 3 * u, 2.0)]));
    arcs.extend((160..199).flat_map(|u| [(u - 100, u, 0.1), (u, u + 1, 1.0), (u + 1, u + u % 2, 3.0)]));
    arcs.extend((199..210).flat_map(|u| [(u, u + 1, 1.0), (u.max(200), u + 100, 1.0)]));
    let graph = with_costs(NODES, &arcs, random);
    for &kind in SolverKind::ALL {
        let chains = check(&graph, Some(kind), "upstream");
        assert!(
            values(&chains, &[[0, 199], [19, 200], [19, 399]], Measure::Hitting)
                .iter()
                .all(|time| time.is_finite())
        );
    }
}

#[test]
fn sparse_graphs_with_traps_and_dead_ends() {
    for seed in 0..40 {
        let random = &mut seeded(seed);
        // Arcs that mostly run a few nodes on make many gates.
        let onward = |u: Node, random: &mut crate::graphs::Random| {
            (u + random.random_range(0..7)).saturating_sub(2).min(59)
        };
        let mut arcs = scattered(60, 3, 1.0, random);
        arcs.extend((0..120).map(|u| (u / 2, onward(u / 2, random), 1.0)));
        let graph = with_costs(60, &arcs, random);
        let pairs: Vec<Pair> = graph.nodes().flat_map(|v| graph.nodes().map(move |u| [u, v])).collect();
        let right: Vec<f64> =
            graph.nodes().flat_map(|v| reference::passages::<f64>(&graph, &[v], false)).collect();
        assert_near(&values(&prepare(&graph, None), &pairs, Measure::Hitting), &right, seed);
    }
}

#[test]
fn the_two_solvers_agree_where_panels_are_split_between_threads() {
    let random = &mut seeded(5);
    for (nodes, arcs) in [(2500, tangle(2500, 1.0, random)), (22_500, grid(150, 1.0, random))] {
        let (graph, pairs) = (with_costs(nodes, &arcs, random), random_pairs(nodes, 40, random));
        let [iterative, direct] = [SolverKind::Cg, SolverKind::Cholesky].map(|kind| prepare(&graph, kind));
        for measure in [Measure::Commute, Measure::Hitting, Measure::Cost] {
            assert_near(&values(&iterative, &pairs, measure), &values(&direct, &pairs, measure), measure);
        }
        assert_near(
            &of_nodes(&iterative, NodeMeasure::Stationary),
            &of_nodes(&direct, NodeMeasure::Stationary),
            nodes,
        );
        let from = values(&direct, &Vec::from_iter(graph.nodes().map(|v| [7, v])), Measure::Hitting);
        let some = Vec::from_iter(pairs.iter().map(|&[_, v]| [7, v]));
        assert_near(
            &Vec::from_iter(some.iter().map(|&[_, v]| from[v as usize])),
            &values(&iterative, &some, Measure::Hitting),
            nodes,
        );
        assert_eq!(iterative.kinds(), [SolverKind::Cg]);
    }
}

#[test]
fn iteration_is_right_or_an_error_however_hard_the_chain() {
    let mut answered = 0;
    for seed in 0..24 {
        let random = &mut seeded(seed);
        let hardness = f64::from(seed as u32 / 3);
        let arcs = match seed % 3 {
            0 => tangle(NODES, 3.0 * hardness, random),
            1 => grid(20, 1.0 + hardness * hardness / 4.0, random),
            _ => {
                let link = 10f64.powf(-2.5 * hardness);
                [
                    tangle(200, 1.0, random),
                    shifted(grid(14, 1.0, random), 204),
                    vec![(0, 204, link), (399, 9, link / 7.0)],
                ]
                .concat()
            }
        };
        let graph = with_costs(NODES, &arcs, random).largest_component().0;
        let pairs = random_pairs(graph.node_count() as Node, 20, random);
        let [iterative, direct] = [SolverKind::Cg, SolverKind::Cholesky].map(|kind| prepare(&graph, kind));
        for measure in [Measure::Commute, Measure::Hitting] {
            match iterative.of_pairs(&pairs, &[measure], &Job::default()) {
                Ok(found) => {
                    assert_near(&plain(&found[0]), &values(&direct, &pairs, measure), (seed, measure));
                    answered += 1;
                }
                Err(error) => assert!(
                    matches!(error, ctd_core::Error::Inaccurate { .. }) && seed >= 6,
                    "{seed}: {error}"
                ),
            }
        }
        if let Ok(found) = iterative.of_nodes(NodeMeasure::Stationary, &Job::default()) {
            assert_near(&plain(&found), &of_nodes(&direct, NodeMeasure::Stationary), seed);
        }
    }
    assert!((18..48).contains(&answered), "{answered}");
}
