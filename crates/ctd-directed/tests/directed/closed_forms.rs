//! Chains whose answers are known at any size.

use ctd_core::flows::Sets;
use ctd_core::{Error, Job, Measure, Node, NodeMeasure, SolverKind};
use ctd_directed::Digraph;

use crate::graphs::slope;
use crate::{ERROR, assert_near, of_nodes, prepare, values};

#[test]
fn a_long_one_way_cycle() {
    const NODES: Node = 200_000;
    let (graph, n) =
        (Digraph::from_arcs((0..NODES).map(|u| (u, (u + 1) % NODES, 2.0))).unwrap(), f64::from(NODES));
    let chains = prepare(&graph, None);
    assert_near(
        &values(&chains, &[[0, 1], [1, 0], [5, 70_005]], Measure::Hitting),
        &[1.0, n - 1.0, 70_000.0],
        "times",
    );
    assert_near(&values(&chains, &[[0, 1], [9, 123_456]], Measure::Commute), &[n, n], "commutes");
    assert_near(&of_nodes(&chains, NodeMeasure::ReturnTime), &vec![n; NODES as usize], "returns");
    assert_near(&[chains.kemeny(&Job::default()).unwrap().value], &[(n - 1.0) / 2.0], "kemeny");
}

#[test]
fn a_periodic_chain_of_layers() {
    // Every node of a layer leads to every node of the next, so a given one is met in one round of `WIDTH`.
    const LAYERS: Node = 5;
    const WIDTH: Node = 30;
    let next = |u: Node| (0..WIDTH).map(move |v| (u, (u / WIDTH + 1) % LAYERS * WIDTH + v, 1.0));
    let graph = Digraph::from_arcs((0..LAYERS * WIDTH).flat_map(next)).unwrap();
    let rounds = f64::from(LAYERS * (WIDTH - 1));
    for &kind in SolverKind::ALL {
        let found =
            values(&prepare(&graph, kind), &[[0, WIDTH], [0, 3 * WIDTH + 1], [0, 1]], Measure::Hitting);
        assert_near(&found, &[1.0 + rounds, 3.0 + rounds, 5.0 + rounds], kind);
    }
}

/// The time from k to k + 1 on a [`slope`] whose steps back weigh 3.
fn step_up(k: Node) -> f64 {
    3f64.powi(k as i32 + 1) - 2.0
}

#[test]
fn a_slope_with_times_of_1e95() {
    let graph = Digraph::from_arcs(slope(200, 3.0)).unwrap();
    let chains = prepare(&graph, SolverKind::Cholesky);
    let pairs = Vec::from_iter((0..200).map(|k| [k, k + 1]));
    assert_near(&values(&chains, &pairs, Measure::Hitting), &Vec::from_iter((0..200).map(step_up)), "up");
    let down = Vec::from_iter((0..200).map(|k| 2.0 - 3f64.powi(k - 199)));
    assert_near(&values(&chains, &pairs, Measure::HittingBack), &down, "down");
    let commutes = Vec::from_iter((0..200).zip(&down).map(|(k, down)| step_up(k) + down));
    assert_near(&values(&chains, &pairs, Measure::Commute), &commutes, "both");
    let shares = of_nodes(&chains, NodeMeasure::Stationary);
    assert_near(&shares[1..200], &Vec::from_iter((1..200).map(|k| 4.0 / 3f64.powi(k + 1))), "shares");
}

#[test]
fn a_slope_whose_shares_are_beyond_any_float() {
    const LAST: Node = 50_000;
    for is_reversed in [false, true] {
        let name = |u: Node| if is_reversed { LAST - u } else { u };
        let graph =
            Digraph::from_arcs(slope(LAST, 3.0).into_iter().map(|(u, v, w)| (name(u), name(v), w))).unwrap();
        let chains = prepare(&graph, None);
        let pairs = [[0, 1], [20, 21], [40_000, 30_000], [30_000, 0]].map(|pair| pair.map(name));
        assert_near(
            &values(&chains, &pairs, Measure::Hitting),
            &[1.0, step_up(20), 20_000.0, 60_000.0],
            "times",
        );
        assert_near(&values(&chains, &pairs[1..2], Measure::Commute), &[step_up(20) + 2.0], "commute");
        let uphill = chains.of_pairs(&[[0, 900].map(name)], &[Measure::Hitting], &Job::default());
        assert!(matches!(uphill, Err(Error::Overflow { .. })), "{uphill:?}");
        assert!(matches!(
            chains.of_nodes(NodeMeasure::Stationary, &Job::default()),
            Err(Error::Overflow { .. })
        ));
    }
}

#[test]
fn a_deep_order_of_small_components() {
    // Each pair of nodes takes four steps to pass.
    const PAIRS: Node = 150_000;
    let arcs = (0..PAIRS)
        .flat_map(|k| [(2 * k, 2 * k + 1, 1.0), (2 * k + 1, 2 * k, 1.0), (2 * k + 1, 2 * k + 2, 1.0)]);
    let graph = Digraph::from_arcs(arcs).unwrap();
    assert_eq!((graph.components().count(), graph.components().closed_count()), (PAIRS as usize + 1, 1));
    let chains = prepare(&graph, None);
    let pairs = Vec::from_iter((0..PAIRS).step_by(3).map(|k| [2 * k, 2 * PAIRS.min(2 * k + 1)]));
    let right = Vec::from_iter(pairs.iter().map(|[u, v]| 2.0 * f64::from(v - u)));
    assert_near(&values(&chains, &pairs, Measure::Hitting), &right, "on");
    assert!(values(&chains, &pairs, Measure::HittingBack).iter().all(|time| time.is_infinite()));
}

#[test]
fn the_gamblers_ruin() {
    const LAST: Node = 300;
    for (back, solver) in [(1.01, SolverKind::Cg), (1.01, SolverKind::Cholesky), (50.0, SolverKind::Cholesky)]
    {
        let chains = prepare(&Digraph::from_arcs(slope(LAST, back)).unwrap(), solver);
        let found = chains.absorb(&Sets::new([[0], [LAST]]).unwrap(), &Job::default()).unwrap().chances;
        for (k, chances) in found.chunks(2).enumerate() {
            let fall = back.powi(-(LAST as i32));
            let win = (back.powi(k as i32 - LAST as i32) - fall) / (1.0 - fall);
            assert!(
                (chances[1] - win).abs() <= ERROR && (chances[0] + win - 1.0).abs() <= ERROR,
                "{back}, {k}"
            );
        }
    }
}

#[test]
fn a_loop_that_holds_the_walk_for_1e30_steps() {
    let graph = Digraph::from_arcs([(0, 0, 1.0), (0, 1, 1e-30), (1, 2, 1.0), (2, 0, 1.0)]).unwrap();
    for &kind in SolverKind::ALL {
        let chains = prepare(&graph, kind);
        assert_near(&values(&chains, &[[0, 1], [1, 0], [1, 2]], Measure::Hitting), &[1e30, 2.0, 1.0], kind);
        assert_near(&of_nodes(&chains, NodeMeasure::Stationary), &[1.0, 1e-30, 1e-30], kind);
    }
}
