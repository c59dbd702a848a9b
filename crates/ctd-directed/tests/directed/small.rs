//! Every measure of small graphs of any shape, against exact fractions.

use ctd_core::flows::Sets;
use ctd_core::{Job, Measure, Node, NodeMeasure, Pair, SolverKind};
use ctd_directed::{Digraph, Obstacle};
use num_rational::BigRational as Exact;
use rand::RngExt;

use crate::graphs::{scattered, seeded, with_costs};
use crate::{ERROR, assert_near, of_nodes, plain, prepare, reference, values};

/// From lone nodes and dead ends to strongly connected, with weights that are powers of two over so many `decades`.
fn graph(seed: u64, decades: f64) -> Digraph {
    let random = &mut seeded(seed);
    let nodes = random.random_range(2..9);
    let mut arcs = scattered(nodes, random.random_range(1..4 * nodes as usize), decades, random);
    arcs.iter_mut().for_each(|arc| arc.2 = arc.2.log2().round().exp2());
    with_costs(nodes, &arcs, random)
}

/// The iteration has mild weights, and the factor any.
fn cases() -> impl Iterator<Item = (u64, Digraph, Option<SolverKind>)> {
    let ways = [(Some(SolverKind::Cg), 1.0), (Some(SolverKind::Cholesky), 40.0), (None, 12.0)];
    (0..150)
        .zip(ways.into_iter().cycle())
        .map(|(seed, (solver, decades))| (seed, graph(seed, decades), solver))
}

#[test]
fn times_and_costs_of_all_pairs() {
    for (seed, graph, solver) in cases() {
        let pairs: Vec<Pair> = graph.nodes().flat_map(|u| graph.nodes().map(move |v| [u, v])).collect();
        for (is_cost, there, both) in
            [(false, Measure::Hitting, Measure::Commute), (true, Measure::Cost, Measure::CommuteCost)]
        {
            let to: Vec<_> =
                graph.nodes().map(|v| reference::passages::<Exact>(&graph, &[v], is_cost)).collect();
            let right = |[u, v]: Pair| to[v as usize][u as usize];
            let (chains, what) = (prepare(&graph, solver), (seed, there));
            let passages = Vec::from_iter(pairs.iter().map(|&pair| right(pair)));
            let commutes = Vec::from_iter(pairs.iter().map(|&[u, v]| right([u, v]) + right([v, u])));
            for (measure, right) in [(there, passages), (both, commutes)] {
                assert_near(&values(&chains, &pairs, measure), &right, what);
                // Alone, a pair shares no solve.
                assert_near(
                    &Vec::from_iter(pairs.iter().map(|&pair| values(&chains, &[pair], measure)[0])),
                    &right,
                    what,
                );
            }
        }
    }
}

#[test]
fn shares_returns_and_kemeny() {
    for (seed, graph, solver) in cases() {
        let chains = prepare(&graph, solver);
        let shares = Vec::from_iter(graph.nodes().map(|u| reference::stationary::<Exact>(&graph, u)));
        assert_near(&of_nodes(&chains, NodeMeasure::Stationary), &shares, seed);
        for (measure, is_cost) in [(NodeMeasure::ReturnTime, false), (NodeMeasure::ReturnCost, true)] {
            let right =
                Vec::from_iter(graph.nodes().map(|u| reference::return_to::<Exact>(&graph, u, is_cost)));
            assert_near(&of_nodes(&chains, measure), &right, (seed, measure));
        }
        let term = |v: Node| shares[v as usize] * reference::passages::<Exact>(&graph, &[v], false)[0];
        let right =
            if graph.components().count() == 1 { graph.nodes().map(term).sum() } else { f64::INFINITY };
        assert_near(&[chains.kemeny(&Job::default()).unwrap().value], &[right], seed);
    }
}

#[test]
fn sets_as_sources_targets_and_absorbers() {
    for (seed, graph, solver) in cases().filter(|(_, graph, _)| graph.node_count() >= 5) {
        let (chains, members) = (prepare(&graph, solver), [vec![0, 1], vec![2, 3], vec![4], vec![1, 2, 4]]);
        let pairs: Vec<Pair> = (0..4).flat_map(|a| (0..4).map(move |b| [a, b])).collect();
        let right = |[a, b]: Pair| {
            let (sources, times) =
                (&members[a as usize], reference::passages::<Exact>(&graph, &members[b as usize], false));
            let mut weights =
                Vec::from_iter(sources.iter().map(|&u| reference::stationary::<Exact>(&graph, u)));
            if weights.iter().all(|&weight| weight == 0.0) {
                weights.fill(1.0);
            }
            let terms = sources.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
            terms.map(|(&u, weight)| weight * times[u as usize]).sum::<f64>() / weights.iter().sum::<f64>()
        };
        let measures = [Measure::HittingBack, Measure::Euclidean];
        let found =
            chains.of_sets(&Sets::new(&members).unwrap(), &pairs, &measures, &Job::default()).unwrap();
        assert_near(&plain(&found[0]), &Vec::from_iter(pairs.iter().map(|&[a, b]| right([b, a]))), seed);
        let roots = pairs.iter().map(|&[a, b]| (right([a, b]) + right([b, a])).sqrt());
        assert_near(&plain(&found[1]), &Vec::from_iter(roots), seed);

        let found = chains.absorb(&Sets::new(&members[1..3]).unwrap(), &Job::default()).unwrap();
        for (set, wanted) in members[1..3].iter().enumerate() {
            for (node, right) in
                reference::chances::<Exact>(&graph, wanted, &[2, 3, 4]).into_iter().enumerate()
            {
                let chance = found.chances[2 * node + set];
                assert!(
                    (chance - right).abs() <= ERROR && (chance > 0.0) == (right > 0.0),
                    "{seed}: {chance}, not {right}"
                );
            }
        }
    }
}

#[test]
fn a_time_is_infinite_just_where_there_is_an_obstacle() {
    for (seed, graph, _) in cases() {
        for target in graph.nodes() {
            let times = reference::passages::<f64>(&graph, &[target], false);
            let reaches = reference::chances::<f64>(&graph, &[target], &[target]);
            for source in graph.nodes() {
                let is_right = match graph.obstacle(&[source], &[target]) {
                    None => times[source as usize].is_finite(),
                    Some(Obstacle::Unreachable { from }) => from == source && reaches[source as usize] == 0.0,
                    Some(Obstacle::DeadEnd { at, .. }) => {
                        reaches[source as usize] > 0.0 && graph.row(at).all(|arc| arc.0 == at)
                    }
                    Some(Obstacle::Trap { at, .. }) => {
                        reaches[source as usize] > 0.0 && reaches[at as usize] == 0.0
                    }
                };
                assert!(is_right, "{seed}: {source} to {target}");
                assert_eq!(
                    graph.obstacle(&[source], &[target]).is_none(),
                    times[source as usize].is_finite()
                );
            }
        }
    }
}
