//! Simulated walks against the solved times and costs.

use ctd_core::walk::{Visit, Walker, Walks};
use ctd_core::{EdgeRows, Error, Graph, Measure, Monitor, Node, SolverKind};

use crate::graphs::chimera;
use crate::{prepare, values};

const WALKS: usize = 20_000;

/// A cost that differs by direction.
fn cost([from, to]: [Node; 2]) -> f64 {
    f64::from((from + 3 * to) % 5)
}

#[test]
fn walks_converge_to_hitting_times_and_costs() {
    for seed in 0..4 {
        let shape = chimera(seed, 3, 7, 0.5).largest_component().0;
        let ends = shape.edges().to_vec();
        let costs = Some(ends.iter().map(|&pair| cost(pair)).collect());
        let back_costs = Some(ends.iter().map(|&[u, v]| cost([v, u])).collect());
        let rows = EdgeRows {
            ends,
            weights: Some(shape.weights().to_vec()),
            costs,
            back_costs,
            ..EdgeRows::default()
        };
        let graph = Graph::from_rows(rows).unwrap();
        let target = graph.nodes().end - 1;

        let (mut steps, mut spent, mut here) = (vec![0.0; WALKS], vec![0.0; WALKS], 0);
        let walks = Walks { start: &[0], steps: None, until: Some(&[target]), count: WALKS as u64, seed };
        let tally = |visits: &[Visit]| {
            for &Visit { walk, step, node } in visits {
                steps[walk as usize] = step as f64;
                spent[walk as usize] += if step > 0 { cost([here, node]) } else { 0.0 };
                here = node;
            }
            Ok::<(), Error>(())
        };
        Walker::new(&graph)
            .walk(&walks, &ctd_core::memory::Budget::new(u64::MAX), &Monitor::default(), tally)
            .unwrap();

        for (measure, samples) in [(Measure::Hitting, steps), (Measure::Cost, spent)] {
            let mean = samples.iter().sum::<f64>() / WALKS as f64;
            let deviation =
                samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>().sqrt() / WALKS as f64;
            for &solver in SolverKind::ALL {
                let solved = values(&prepare(&graph, solver), &[[0, target]], measure)[0];
                assert!(
                    (solved - mean).abs() <= 4.5 * deviation + 1e-6 * mean,
                    "{measure}: {solved}, {mean} ± {deviation}"
                );
            }
        }
    }
}
