//! Sketches meet the error that they state.

use ctd_approx::Size;
use ctd_core::{Job, Measure, Node, Pair, SolverKind};
use ctd_directed::Digraph;

use crate::graphs::{grid, random_pairs, seeded, shifted, tangle, with_costs};
use crate::{plain, prepare, values};

const ERROR: f64 = 0.1;

fn root_mean_square(found: &[f64], right: &[f64]) -> f64 {
    let gap = |(found, right): (&f64, &f64)| if found == right { 0.0 } else { (found / right - 1.0).powi(2) };
    (found.iter().zip(right).map(gap).sum::<f64>() / found.len() as f64).sqrt()
}

fn check(graph: &Digraph, pairs: &[Pair], kind: SolverKind, measure: Measure) -> f64 {
    let found = prepare(graph, kind)
        .sketch(pairs, measure, Size::Error(ERROR), &Job::default().with_error(ERROR))
        .unwrap();
    let error = root_mean_square(
        &plain(&found.values),
        &values(&prepare(graph, SolverKind::Cholesky), pairs, measure),
    );
    assert!(error <= 1.2 * ERROR && found.reached.unwrap().error <= ERROR, "{kind}, {measure}: {error}");
    error
}

#[test]
fn random_pairs_and_arcs() {
    let random = &mut seeded(1);
    for arcs in [tangle(900, 2.0, random), grid(30, 1.1, random)] {
        let graph = with_costs(900, &arcs, random);
        for &kind in SolverKind::ALL {
            // It is a sketch that answers, and not solves.
            assert!(check(&graph, &random_pairs(900, 1000, random), kind, Measure::Commute) > ERROR / 10.0);
            check(&graph, &graph.arcs()[..1000], kind, Measure::CommuteCost);
        }
    }
}

#[test]
fn what_rounding_would_spoil_is_solved() {
    let random = &mut seeded(2);
    let mut arcs = [tangle(150, 1.0, random), shifted(tangle(150, 1.0, random), 150)].concat();
    arcs.extend([(5, 205, 1e-40), (233, 77, 1e-41), (300, 0, 1.0), (301, 302, 1.0), (302, 301, 1.0)]);
    let mut pairs = random_pairs(303, 400, random);
    pairs.push([301, 302]);
    check(&with_costs(303, &arcs, random), &pairs, SolverKind::Cholesky, Measure::Euclidean);
}

#[test]
fn kemenys_constant() {
    const NODES: Node = 900;
    let random = &mut seeded(3);
    for arcs in [tangle(NODES, 2.0, random), grid(30, 1.1, random)] {
        let graph = with_costs(NODES, &arcs, random);
        let right = prepare(&graph, SolverKind::Cholesky).kemeny(&Job::default()).unwrap().value;
        for &kind in SolverKind::ALL {
            let found = prepare(&graph, kind)
                .sketch_kemeny(Size::Error(0.02), &Job::default().with_error(0.02))
                .unwrap();
            assert!(
                found.reached.is_some() && (found.values[0].value / right - 1.0).abs() < 0.024,
                "{kind}: {found:?}"
            );
        }
    }
}
