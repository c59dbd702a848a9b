//! The real error stays within 1.2 times the one asked for, also where errors are correlated.

use std::sync::Mutex;

use ctd_approx::{Host, Reached, Size, Sketch, Sketcher};
use ctd_core::{
    Estimate, Exact, Graph, Job, Mass, Measure, NodeMeasure, Pseudoinverse, Result, SolverKind, Workload,
    measures,
};

use crate::graphs::{graph, grid, random_pairs, tangle};
use crate::{measure, prepare, real_error, reference};

const ERROR: f64 = 0.15;
const SIZE: Size = Size::Error(ERROR);

#[track_caller]
fn assert_kept(graph: &Graph, right: &[Estimate], sketch: impl Fn(&Exact) -> Vec<Estimate>) {
    for seed in 0..24 {
        let solver = SolverKind::ALL[seed as usize % 2];
        let error = real_error(&sketch(&prepare(graph, solver, seed)), right);
        assert!(error <= 1.2 * ERROR, "{solver}, seed {seed}: {error}");
    }
}

fn shapes() -> [Graph; 3] {
    [graph(grid(3, 100)), graph(grid(16, 16)), graph(tangle(0, 300, 900, 1.0))]
}

#[test]
fn for_pairs() {
    for graph in shapes() {
        let from_one = graph.nodes().map(|v| [0, v]).collect();
        for pairs in [random_pairs(&graph, 200), graph.edges().to_vec(), from_one, vec![[0, 99]; 50]] {
            for length in [Measure::Resistance, Measure::Amplified] {
                let right = measure(&reference(&graph), &pairs, length);
                assert_kept(&graph, &right, |exact| measure(&Sketcher::new(exact, SIZE), &pairs, length));
            }
        }
    }
}

#[test]
fn for_nodes_and_traces() {
    let job = &Job::default();
    for graph in shapes() {
        let all: Vec<_> = graph.nodes().collect();
        let right = reference(&graph).diagonal(&all, Mass::Uniform, job).unwrap();
        assert_kept(&graph, &right, |exact| {
            Sketcher::new(exact, SIZE).diagonal(&all, Mass::Uniform, job).unwrap()
        });
        let right = measures::of_nodes(&graph, NodeMeasure::Closeness, || Ok(right)).unwrap();
        assert_kept(&graph, &right, |exact| Sketcher::new(exact, SIZE).closeness(job).unwrap());
        for mass in [Mass::Uniform, Mass::Degree] {
            let right = [reference(&graph).trace(mass, job).unwrap()];
            assert_kept(&graph, &right, |exact| vec![Sketcher::new(exact, SIZE).trace(mass, job).unwrap()]);
        }
    }
}

#[test]
fn for_a_stored_sketch_which_grows_for_amplified() {
    let graph = graph(tangle(0, 300, 900, 1.0));
    let pairs = random_pairs(&graph, 500);
    for length in [Measure::Resistance, Measure::Amplified] {
        assert_kept(&graph, &measure(&reference(&graph), &pairs, length), |exact| {
            let sketch = Sketch::new(exact, SIZE, &[], &Job::default()).unwrap();
            assert!(sketch.error() <= ERROR);
            measure(&Sketcher { stored: Some(&sketch), ..Sketcher::new(exact, SIZE) }, &pairs, length)
        });
    }
}

struct Recorder(Exact, Mutex<usize>);

impl Host for Recorder {
    fn graph(&self) -> &Graph {
        Host::graph(&self.0)
    }

    fn solvers(&self, _work: Workload) -> Result<Exact> {
        Ok(self.0.clone())
    }

    fn record(&self, reached: Reached) {
        *self.1.lock().unwrap() = reached.dim;
    }
}

#[test]
fn only_correlated_errors_get_a_margin() {
    let graph = graph(tangle(0, 2000, 6000, 1.0));
    let host = Recorder(prepare(&graph, SolverKind::Cg, 0), Mutex::new(0));
    // An amplified distance is all remainder, so 2/E² columns give it an expected error of E.
    let margin = |pairs: &[[u32; 2]]| {
        measure(&Sketcher::new(&host, Size::Error(0.1)), pairs, Measure::Amplified);
        *host.1.lock().unwrap() as f64 / 200.0
    };
    assert!((0.8..1.2).contains(&margin(&random_pairs(&graph, 2000))));
    assert!((5.0..12.0).contains(&margin(&[[1, 1999]])));
    assert!((5.0..12.0).contains(&margin(&[[1, 1999]; 2000])));
}
