//! Estimates have no bias, and their stated errors are the real ones.

use ctd_approx::{Size, Sketch, Sketcher, commute_coordinates};
use ctd_core::{
    Estimate, Exact, Graph, Job, Mass, Measure, NodeMeasure, Pseudoinverse, SolverKind, measures,
};

use crate::graphs::{graph, grid, mixture, random_pairs, tangle};
use crate::{errors, mean, measure, prepare, reference};

const SEEDS: u64 = 120;

/// Not a whole number of blocks.
const SIZE: Size = Size::Columns(40);

/// Each query's mean over the seeds is within five of its standard errors, and the spread is as stated.
#[track_caller]
fn assert_calibrated(
    graph: &Graph,
    solvers: &[SolverKind],
    right: &[Estimate],
    sketch: impl Fn(&Exact) -> Vec<Estimate>,
) {
    for &solver in solvers {
        let runs: Vec<_> =
            (0..SEEDS).map(|seed| errors(&sketch(&prepare(graph, solver, seed)), right)).collect();
        for query in 0..runs[0].len() {
            let bias = mean(runs.iter().map(|run| run[query].0));
            let stated = mean(runs.iter().map(|run| run[query].1.powi(2))).sqrt();
            assert!(
                bias.abs() <= 5.0 * stated / (SEEDS as f64).sqrt() + 1e-6,
                "{solver}: {bias} of {stated}"
            );
        }
        let real = mean(runs.iter().flatten().map(|(real, _)| real * real)).sqrt();
        let stated = mean(runs.iter().flatten().map(|(_, stated)| stated * stated)).sqrt();
        let slack = if right.len() == 1 { 0.25 } else { 0.1 };
        assert!((real / stated - 1.0).abs() < slack, "{solver}: real {real}, stated {stated}");
    }
}

#[test]
fn pairs_and_edges() {
    let graph = mixture();
    let pairs = [&random_pairs(&graph, 300), graph.edges()].concat();
    for length in [Measure::Commute, Measure::Amplified] {
        let right = measure(&reference(&graph), &pairs, length);
        assert_calibrated(&graph, SolverKind::ALL, &right, |exact| {
            measure(&Sketcher::new(exact, SIZE), &pairs, length)
        });
    }
}

#[test]
fn pairs_under_a_cut() {
    let graph = graph(grid(64, 66).chain(tangle(5000, 9, 4, 1.0)).chain([(7, 7, 5.0)]));
    let pairs = [&random_pairs(&graph, 20), &graph.edges()[4000..4010], &[[5000, 5008]]].concat();
    assert!(reference(&graph).cut(1.0).is_some());
    let right = measure(&reference(&graph), &pairs, Measure::Resistance);
    assert_calibrated(&graph, &[SolverKind::Cholesky], &right, |exact| {
        measure(&Sketcher::new(exact, SIZE), &pairs, Measure::Resistance)
    });
}

#[test]
fn nodes() {
    let (graph, job) = (mixture(), &Job::default());
    let all: Vec<_> = graph.nodes().collect();
    let diagonal = |inverse: &dyn Pseudoinverse| inverse.diagonal(&all, Mass::Uniform, job);
    let right = diagonal(&reference(&graph)).unwrap();
    assert_calibrated(&graph, SolverKind::ALL, &right, |exact| {
        diagonal(&Sketcher::new(exact, SIZE)).unwrap()
    });

    let right = measures::of_nodes(&graph, NodeMeasure::Closeness, || Ok(right)).unwrap();
    assert_calibrated(&graph, SolverKind::ALL, &right, |exact| {
        Sketcher::new(exact, Size::Columns(160)).closeness(job).unwrap()
    });
}

#[test]
fn traces() {
    let (graph, job) = (graph(tangle(0, 100, 60, 3.0)), &Job::default());
    for mass in [Mass::Uniform, Mass::Degree] {
        let right = [reference(&graph).trace(mass, job).unwrap()];
        assert_calibrated(&graph, SolverKind::ALL, &right, |exact| {
            vec![Sketcher::new(exact, SIZE).trace(mass, job).unwrap()]
        });
    }
}

#[test]
fn a_stored_sketch_gives_what_a_streamed_one_does() {
    let (graph, job) = (mixture(), &Job::default());
    let pairs = [&random_pairs(&graph, 300), graph.edges()].concat();
    for &solver in SolverKind::ALL {
        let exact = prepare(&graph, solver, 5);
        let sketch = Sketch::new(&exact, SIZE, &[], job).unwrap();
        let streamed = Sketcher::new(&exact, SIZE);
        let answers = [streamed, Sketcher { stored: Some(&sketch), ..streamed }].map(|sketcher| {
            let (closeness, trace) = (sketcher.closeness(job), sketcher.trace(Mass::Degree, job));
            [measure(&sketcher, &pairs, Measure::Resistance), closeness.unwrap(), vec![trace.unwrap()]]
                .concat()
        });
        // Rough solves are checked on other queries, and so may stop a step apart.
        let share = if solver == SolverKind::Cg { 0.5 } else { 1e-10 };
        for (streamed, stored) in answers[0].iter().zip(&answers[1]) {
            assert!(
                streamed.value == stored.value
                    || (stored.value - streamed.value).abs() < share * stored.error
            );
        }
    }
}

#[test]
fn the_embedding_is_centred_and_estimates_commute_times() {
    const DIM: usize = 4001;
    let graph = mixture();
    let mut pairs = [&random_pairs(&graph, 300), graph.edges()].concat();
    pairs.retain(|&pair| graph.components().connect(pair));
    let right = measure(&reference(&graph), &pairs, Measure::Commute);
    for &solver in SolverKind::ALL {
        let points = commute_coordinates(&prepare(&graph, solver, 0), DIM, &Job::default()).unwrap();
        let row = |node: u32| &points[node as usize * DIM..][..DIM];
        for (&[u, v], right) in pairs.iter().zip(&right) {
            let squared: f64 = row(u).iter().zip(row(v)).map(|(a, b)| (a - b) * (a - b)).sum();
            assert!((squared - right.value).abs() <= 5.0 * (2.0 / DIM as f64).sqrt() * right.value);
        }
        let sums = graph.components().sums(graph.nodes().map(|u| row(u)[DIM - 1]));
        assert!(sums.iter().all(|sum| sum.abs() < 1e-9), "{sums:?}");
    }
}
