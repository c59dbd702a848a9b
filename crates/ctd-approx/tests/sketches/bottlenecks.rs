//! Rough solves must get right the few modes that hold little of the energy and much of a resistance.

use ctd_approx::{Size, Sketch, Sketcher};
use ctd_core::{Estimate, Graph, Job, Mass, Measure, NodeMeasure, Pseudoinverse, SolverKind, measures};

use crate::graphs::{expanders, graph, grid, random_pairs};
use crate::{measure, prepare, real_error, reference};

const ERROR: f64 = 0.1;
const SIZE: Size = Size::Error(ERROR);

/// Checks pairs, nodes and the trace on each of `seeds`, streamed and stored.
fn assert_kept(graph: &Graph, seeds: std::ops::Range<u64>) {
    let (job, pairs, right) = (&Job::default(), random_pairs(graph, 500), reference(graph));
    let diagonal = || right.diagonal(&Vec::from_iter(graph.nodes()), Mass::Uniform, job);
    let closeness = measures::of_nodes(graph, NodeMeasure::Closeness, diagonal).unwrap();
    let (resistances, trace) =
        (measure(&right, &pairs, Measure::Resistance), right.trace(Mass::Uniform, job).unwrap());
    for seed in seeds {
        let exact = prepare(graph, SolverKind::Cg, seed);
        let (sketch, streamed) = (Sketch::new(&exact, SIZE, &[], job).unwrap(), Sketcher::new(&exact, SIZE));
        assert!(sketch.summary.bias > 0.0, "the solves were not rough");
        for sketcher in [streamed, Sketcher { stored: Some(&sketch), ..streamed }] {
            let of_pairs = real_error(&measure(&sketcher, &pairs, Measure::Resistance), &resistances);
            let of_nodes = real_error(&sketcher.closeness(job).unwrap(), &closeness);
            assert!(of_pairs.max(of_nodes) <= 1.2 * ERROR, "seed {seed}: {of_pairs} and {of_nodes}");
        }
        let Estimate { value, error } = streamed.trace(Mass::Uniform, job).unwrap();
        assert!((value - trace.value).abs() <= 3.5 * error, "seed {seed}: {value} ± {error}, not {trace:?}");
    }
}

#[test]
fn between_expanders() {
    assert_kept(&expanders(2, 1000, 40, 1), 0..4);
    assert_kept(&expanders(3, 800, 40, 2), 0..4);
}

#[test]
fn along_a_rod() {
    // 300 slices, each 6 by 6.
    let slices =
        (0..300).flat_map(|slice| grid(6, 6).map(move |(u, v, w)| (36 * slice + u, 36 * slice + v, w)));
    assert_kept(&graph(slices.chain((36..36 * 300).map(|u| (u - 36, u, 1.0)))), 0..2);
}

#[test]
fn the_stated_bias_covers_the_real_one() {
    // With this many columns the sampling error is 1%, and unchecked solves were up to 30% off.
    let graph = expanders(2, 500, 40, 3);
    let pairs: Vec<_> = (0..100).map(|u| [u, 999 - u]).collect();
    let right = measure(&reference(&graph), &pairs, Measure::Resistance);
    for seed in 0..3 {
        let exact = prepare(&graph, SolverKind::Cg, seed);
        let found = measure(&Sketcher::new(&exact, Size::Columns(8000)), &pairs, Measure::Resistance);
        assert!(found[0].relative_error() < 0.017, "{:?}", found[0]);
        assert!(real_error(&found, &right) <= 3.0 * found[0].relative_error(), "seed {seed}");
    }
}
