//! Reversible chains, against the undirected solvers.

use ctd_core::{Exact, Job, Measure, Node, Settings, SolverKind, Workload, measures};
use ctd_directed::Digraph;
use rand::RngExt;

use crate::graphs::{Arcs, random_pairs, seeded, slope, tangle, with_costs};
use crate::{ERROR, assert_near, plain, prepare, values};

const NODES: Node = 600;

/// Each arc with an equal reverse.
fn symmetric(seed: u64) -> Arcs {
    tangle(NODES, 3.0, &mut seeded(seed))
        .into_iter()
        .flat_map(|(u, v, w)| [(u, v, w.round()), (v, u, w.round())])
        .collect()
}

#[test]
fn a_reversible_chain_has_the_undirected_answers() {
    let random = &mut seeded(1);
    let equal = with_costs(NODES, &symmetric(1), random);
    let chances =
        equal.arcs().iter().zip(equal.weights()).map(|(&[u, v], w)| (u, v, w / equal.degrees()[u as usize]));
    let stochastic = with_costs(NODES, &chances.collect(), random);
    assert_eq!(equal.reversible(ERROR).unwrap().error, 0.0);
    for graph in [equal, stochastic] {
        let (reversible, pairs) = (graph.reversible(ERROR).unwrap(), random_pairs(NODES, 30, random));
        let job = Job::default().with_error(1e-9);
        assert!(reversible.error < 1e-10);
        let exact = Exact::new(&reversible.graph, Workload::pairs(30), &Settings::default(), &job).unwrap();
        for measure in
            [Measure::Commute, Measure::Euclidean, Measure::Hitting, Measure::Cost, Measure::CommuteCost]
        {
            let right = plain(&measures::of_pairs(&exact, &pairs, &[measure], &job).unwrap()[0]);
            for &kind in SolverKind::ALL {
                assert_near(&values(&prepare(&graph, kind), &pairs, measure), &right, (kind, measure));
            }
        }
    }
}

#[test]
fn only_rounding_is_forgiven() {
    let random = &mut seeded(2);
    let shaken = |size: f64, random: &mut crate::graphs::Random| {
        let arcs =
            symmetric(2).into_iter().map(|(u, v, w)| (u, v, w * (1.0 + size * random.random::<f64>())));
        Digraph::from_arcs(Vec::from_iter(arcs)).unwrap()
    };
    assert!(shaken(1e-14, random).reversible(ERROR).is_some());
    assert!(shaken(1e-14, random).reversible(1e-12).is_none());
    assert!(shaken(1e-7, random).reversible(ERROR).is_none());
    // Any tree is reversible, but not within the range of a float.
    assert!(Digraph::from_arcs(slope(50, 3.0)).unwrap().reversible(ERROR).is_some());
    assert!(Digraph::from_arcs(slope(5000, 3.0)).unwrap().reversible(ERROR).is_none());
    assert!(Digraph::from_arcs([(0, 1, 1.0), (1, 0, 1.0), (1, 2, 1.0)]).unwrap().reversible(ERROR).is_none());
}
