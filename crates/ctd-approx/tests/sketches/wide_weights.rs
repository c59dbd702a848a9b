//! Where single precision cannot hold a pair, a solve answers.

use ctd_approx::{Size, Sketch, Sketcher, commute_coordinates};
use ctd_core::{Error, Graph, Job, Mass, Measure, Pseudoinverse, SolverKind};

use crate::graphs::{graph, random_pairs, tangle};
use crate::{errors, measure, prepare, reference};

const SIZE: Size = Size::Columns(800);

/// Three tangles, of weights 1, `strong` and 1, in a chain of edges of weight `weak`.
fn chain(strong: f64, weak: f64) -> Graph {
    let bridges = vec![(0, 40, weak), (5, 47, weak), (41, 80, weak), (50, 90, weak), (55, 99, weak)];
    graph([tangle(0, 40, 120, 1.0), tangle(40, 40, 120, strong), tangle(80, 40, 120, 1.0), bridges].concat())
}

#[test]
fn every_answer_is_within_its_error() {
    let job = &Job::default();
    let apart =
        graph([tangle(0, 90, 200, 1e-100), tangle(90, 70, 200, 1e100), tangle(160, 5, 5, 1.0)].concat());
    let chains = [(1.0, 1e-6), (1.0, 1e-13), (1e9, 1e-9), (1e-12, 1e-16), (1.0, 1e-22), (1e20, 1e-80)];
    for (case, graph) in
        chains.map(|(strong, weak)| chain(strong, weak)).into_iter().chain([apart]).enumerate()
    {
        let (pairs, all) =
            ([&random_pairs(&graph, 100), graph.edges()].concat(), Vec::from_iter(graph.nodes()));
        let ask = |inverse: &dyn Pseudoinverse| {
            let lengths =
                [Measure::Resistance, Measure::Amplified].map(|length| measure(inverse, &pairs, length));
            [lengths.concat(), inverse.diagonal(&all, Mass::Uniform, job).unwrap()].concat()
        };
        let right = ask(&reference(&graph));
        // The last chain is beyond conjugate gradients even for exact answers.
        for &solver in &SolverKind::ALL[usize::from(case == 5)..] {
            let exact = prepare(&graph, solver, 0);
            let (sketch, streamed) =
                (Sketch::new(&exact, SIZE, &[], job).unwrap(), Sketcher::new(&exact, SIZE));
            for sketcher in [streamed, Sketcher { stored: Some(&sketch), ..streamed }] {
                for (real, stated) in errors(&ask(&sketcher), &right) {
                    assert!(
                        real.abs() <= 5.0 * stated + 1e-3 && stated < 0.08,
                        "{case}, {solver}: {real} of {stated}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_embedding_that_would_merge_nodes_is_refused() {
    let embed = |weak| commute_coordinates(&reference(&chain(1.0, weak)), 16, &Job::default());
    assert!(embed(1e-6).is_ok());
    assert!(matches!(embed(1e-16), Err(Error::Inaccurate { .. })));
}
