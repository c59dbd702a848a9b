//! Graphs large enough that threads share their set-up and the sweeps of a lone system.

use std::ops::ControlFlow;

use ctd_core::{Event, Graph, Job, Measure, Monitor, Node, Pseudoinverse, SolverKind};

use crate::graphs::{lattice, random_pairs, torus, unweighted};
use crate::{assert_near, prepare, values};

const DIMENSIONS: u32 = 15;

/// A hypercube: an expander, whose blocks wait for one another through many rounds.
fn hypercube() -> Graph {
    let edges = |u: Node| (0..DIMENSIONS).map(move |bit| [u, u | 1 << bit]).filter(|[u, v]| u != v);
    unweighted((0..1 << DIMENSIONS).flat_map(edges))
}

/// A job that fails if the first preconditioner is too poor to finish.
fn in_single_precision() -> Job {
    let monitor = Monitor::new(|event| match event {
        Event::Started { task, .. } if task.contains("double") => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    Job { monitor, ..Job::default() }
}

#[test]
fn a_lone_pair_has_its_closed_form() {
    for (graph, edge) in [(hypercube(), [8, 12]), (unweighted(torus(370)), [5000, 5001])] {
        let exact = prepare(&graph, SolverKind::Cg);
        // All edges are alike, and by Foster's theorem their resistances add up to n − 1.
        let others = graph.node_count() as f64 - 1.0;
        let resistance = exact.resistances(&[edge], &in_single_precision()).unwrap()[0].value;
        assert_near(resistance, others / graph.edge_count() as f64, resistance, "the resistance");
        assert_near(values(&exact, &[edge], Measure::Hitting)[0], others, others, "the hitting time");
    }
}

#[test]
fn shared_work_gives_the_same_bits_on_any_threads() {
    for graph in [hypercube(), lattice(5, [44, 44], 9, 3.0)] {
        let pair = [graph.edges()[0][0], graph.edges()[graph.edge_count() / 2][1]];
        let answers = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let edges = graph.edges().iter().zip(graph.weights());
                let graph = Graph::from_edges(edges.rev().map(|(&[u, v], &weight)| (u, v, weight))).unwrap();
                let exact = prepare(&graph, SolverKind::Cg);
                let found = [Measure::Resistance, Measure::Hitting]
                    .map(|measure| values(&exact, &[pair], measure)[0]);
                let several = values(&exact, &random_pairs(&graph, 5, 1), Measure::Cosine);
                (
                    found,
                    Vec::from_iter(several.into_iter().map(f64::to_bits)),
                    exact.places(),
                    graph.components().labels().to_vec(),
                )
            })
        };
        let first = answers(1);
        assert!(first.0.iter().all(|value| value.is_normal()));
        assert!(answers(3) == first && answers(16) == first);
    }
}
