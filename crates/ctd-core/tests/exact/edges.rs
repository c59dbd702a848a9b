//! The measures of edges against their definitions, and the identities that they must keep.

use ctd_core::edges::{self, Addition, Cycles};
use ctd_core::flows::Per;
use ctd_core::memory::Budget;
use ctd_core::{Estimate, Exact, Graph, Job, Mass, Node, Pair, Pseudoinverse, Settings, SolverKind};

use crate::graphs::{all_pairs, chimera, clique, lattice, torus, unweighted};
use crate::reference::Fractions;
use crate::{assert_near, prepare, prepare_with};

fn plain(found: ctd_core::Result<Vec<Estimate>>) -> Vec<f64> {
    found.unwrap().iter().map(|estimate| estimate.value).collect()
}

fn size(graph: &Graph, node: Node) -> f64 {
    graph.components().sizes()[graph.components().of(node)].into()
}

fn joined(graph: &Graph, pairs: Vec<Pair>) -> Vec<Pair> {
    pairs.into_iter().filter(|&[u, v]| u != v && graph.components().connect([u, v])).collect()
}

/// Tiny graphs with loops, bridges and several components, whose weights span up to thirty decades.
fn tiny_graphs() -> impl Iterator<Item = Graph> {
    (0..18).map(|seed| chimera(seed, 3, 4, [0.0, 8.0, 30.0][seed as usize % 3]))
}

#[track_caller]
fn assert_all_near(found: &[f64], right: &[f64], scale: impl Fn(usize) -> f64) {
    assert_eq!(found.len(), right.len());
    (0..right.len()).for_each(|i| assert_near(found[i], right[i], scale(i), i));
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

#[test]
fn a_bridge_is_an_edge_whose_loss_splits_its_component() {
    for graph in (0..20).map(|seed| chimera(seed, 6, 8, 0.0)) {
        for (edge, side) in graph.bridges().into_iter().enumerate() {
            let (rest, [u, v]) = (graph.without_edges(&[edge]).unwrap(), graph.edges()[edge]);
            assert_eq!(side == 0, rest.components().connect([u, v]));
            assert!(side == 0 || [size(&rest, u), size(&rest, v)].contains(&side.into()));
        }
    }
    let long = unweighted((1..300_000).map(|u| [u - 1, u]));
    assert!(long.bridges().into_iter().eq((1..300_000).rev()));
}

#[test]
fn biharmonic_distances_match_fractions() {
    for graph in tiny_graphs() {
        let (fractions, pairs) = (Fractions::new(&graph), joined(&graph, all_pairs(&graph)));
        let right: Vec<f64> = pairs.iter().map(|&pair| fractions.biharmonic(pair)).collect();
        for &solver in SolverKind::ALL {
            let exact = prepare(&graph, solver);
            assert_all_near(&plain(exact.biharmonic(&pairs, &Job::default())), &right, |i| right[i]);
            assert_all_near(&plain(exact.biharmonic(&pairs[..1], &Job::default())), &right[..1], |_| {
                right[0]
            });
        }
    }
}

#[test]
fn criticality_is_the_rise_in_the_index_without_the_edge() {
    for graph in tiny_graphs().take(9) {
        let fractions = Fractions::new(&graph);
        let rise = |(edge, &pair): (usize, &Pair)| {
            let rest = graph.without_edges(&[edge]).unwrap();
            match rest.components().connect(pair) {
                true => size(&graph, pair[0]) * Fractions::new(&rest).trace_above(&fractions),
                false => f64::INFINITY,
            }
        };
        let right: Vec<f64> = graph.edges().iter().enumerate().map(rise).collect();
        for &solver in SolverKind::ALL {
            let found =
                plain(edges::criticality(&prepare(&graph, solver), &Cycles::new(&graph), &Job::default()));
            assert_all_near(&found, &right, |i| if right[i].is_finite() { right[i] } else { 0.0 });
        }
    }
}

#[test]
fn betweenness_and_curvature_match_fractions() {
    for graph in tiny_graphs() {
        let (fractions, cycles, job) = (Fractions::new(&graph), Cycles::new(&graph), &Job::default());
        let (mut of_edges, mut of_nodes) = (vec![0.0; graph.edge_count()], vec![0.0; graph.node_count()]);
        let mut curvatures = vec![1.0; graph.node_count()];
        for (i, (&edge, weight)) in graph.edges().iter().zip(graph.weights()).enumerate() {
            let n = size(&graph, edge[0]);
            for pair in joined(&graph, all_pairs(&graph)) {
                let current = weight * fractions.fall(pair, edge).abs();
                of_edges[i] += current / (n * (n - 1.0));
                for end in edge.into_iter().filter(|end| !pair.contains(end) && n > 2.0) {
                    of_nodes[end as usize] += current / 2.0 / ((n - 1.0) * (n - 2.0));
                }
            }
            edge.iter()
                .for_each(|&end| curvatures[end as usize] -= weight * fractions.fall(edge, edge) / 2.0);
        }
        let conductance = |i: usize| fractions.fall(graph.edges()[i], graph.edges()[i]).recip();
        let of_edge = |(i, &[u, v]): (usize, &Pair)| match u == v {
            true => 0.0,
            false => 2.0 * (curvatures[u as usize] + curvatures[v as usize]) * conductance(i),
        };
        let edge_curvatures: Vec<f64> = graph.edges().iter().enumerate().map(of_edge).collect();
        for exact in SolverKind::ALL.iter().map(|&solver| prepare(&graph, solver)) {
            for (per, right) in [(Per::Edge, &of_edges), (Per::Node, &of_nodes)] {
                assert_all_near(&plain(edges::betweenness(&exact, &cycles, per, job)), right, |_| {
                    largest(right)
                });
            }
            assert_all_near(&plain(edges::curvature(&exact, &cycles, Per::Node, job)), &curvatures, |_| 1.0);
            assert_all_near(
                &plain(edges::curvature(&exact, &cycles, Per::Edge, job)),
                &edge_curvatures,
                conductance,
            );
        }
    }
}

/// Graphs that leave conjugate gradients something to do.
fn larger_graphs() -> [Graph; 3] {
    [lattice(1, [18, 1], 12, 4.0), lattice(2, [7, 6], 20, 0.0), chimera(3, 12, 40, 6.0)]
}

#[test]
fn the_identities_hold_on_each_solver() {
    let job = &Job::default();
    for graph in larger_graphs() {
        let (cycles, pairs) = (Cycles::new(&graph), joined(&graph, graph.edges().to_vec()));
        let right = plain(edges::criticality(&prepare(&graph, SolverKind::Cholesky), &cycles, job));
        for exact in SolverKind::ALL.iter().map(|&solver| prepare(&graph, solver)) {
            let lengths = plain(exact.biharmonic(&pairs, job));
            let sum: f64 =
                pairs.iter().zip(lengths).map(|(&pair, b)| graph.adjacency().weight(pair) * b * b).sum();
            let trace = exact.trace(Mass::Uniform, job).unwrap().value;
            assert_near(sum, trace, 3.0 * trace, "Σ w B²");
            for sum in graph.components().sums(plain(edges::curvature(&exact, &cycles, Per::Node, job))) {
                assert_near(sum, 1.0, graph.node_count() as f64, "Σ p");
            }
            assert_all_near(&plain(edges::criticality(&exact, &cycles, job)), &right, |i| {
                right[i].min(1e300)
            });
        }
    }
}

#[test]
fn shared_columns_agree_with_single_solves() {
    for graph in larger_graphs() {
        let from_few = joined(&graph, all_pairs(&graph).into_iter().filter(|[u, _]| u % 50 == 1).collect());
        for exact in SolverKind::ALL.iter().map(|&solver| prepare(&graph, solver)) {
            let together = plain(exact.biharmonic(&from_few, &Job::default()));
            for i in (0..from_few.len()).step_by(97) {
                let alone = plain(exact.biharmonic(&from_few[i..=i], &Job::default()))[0];
                assert_near(together[i], alone, 2.0 * alone, from_few[i]);
            }
        }
    }
}

#[test]
fn betweenness_is_the_same_where_the_flows_do_not_fit() {
    let graph = lattice(4, [24, 1], 15, 3.0);
    let (cycles, job) = (Cycles::new(&graph), &Job::default());
    let of = |exact: &Exact| plain(edges::betweenness(exact, &cycles, Per::Edge, job));
    let right = of(&prepare(&graph, SolverKind::Cholesky));
    for &solver in SolverKind::ALL {
        let found = of(&prepare_with(
            &graph,
            Settings { solver: Some(solver), memory: Budget::new(3_000_000), ..Settings::default() },
        ));
        assert_all_near(&found, &right, |_| largest(&right));
    }
}

#[test]
fn a_hub_does_not_gather_the_errors_of_its_edges() {
    // A wheel: by symmetry every node of the rim has the same curvature, and all sum to 1.
    let graph = unweighted((1..=3000).flat_map(|u| [[0, u], [u, u % 3000 + 1]]));
    let found = plain(edges::curvature(
        &prepare(&graph, SolverKind::Cg),
        &Cycles::new(&graph),
        Per::Node,
        &Job::default(),
    ));
    assert_near(found[0], 1.0 - 1500.0 / 5f64.sqrt(), 1.0, "the hub");
}

fn additions(graph: &Graph, count: usize, weight: f64) -> Vec<Addition> {
    edges::best_additions(graph, count, weight, &Settings::default(), &Job::default()).unwrap()
}

#[test]
fn each_addition_is_the_best_of_all() {
    for (graph, weight) in tiny_graphs().take(9).zip([1.0, 0.25, 1e9].into_iter().cycle()) {
        let graph = graph.largest_component().0;
        let steps = additions(&graph, 3, weight);
        for (step, chosen) in steps.iter().enumerate() {
            let before = edges::with_additions(&graph, &steps[..step], weight).unwrap();
            let (fractions, n) = (Fractions::new(&before), graph.node_count() as f64);
            let is_missing = |&[u, v]: &Pair| u < v && before.adjacency().weight([u, v]) == 0.0;
            let gain = |pair: Pair| {
                n * fractions.biharmonic(pair).powi(2) / (weight.recip() + fractions.fall(pair, pair))
            };
            let best = all_pairs(&before).into_iter().filter(is_missing).map(gain).fold(0.0, f64::max);
            let after = edges::with_additions(&graph, &steps[..=step], weight).unwrap();
            let after = Fractions::new(&after);
            let index: f64 = graph.nodes().map(|u| n * fractions.pinv([u; 2])).sum();
            assert!(is_missing(&chosen.pair));
            assert_near(chosen.gain, n * fractions.trace_above(&after), index, "the gain");
            assert_near(chosen.gain, best, index, "the best gain");
        }
    }
}

#[test]
fn gains_keep_their_digits_over_many_steps() {
    let graph = unweighted(torus(12).chain((144..200).map(|u| [u - 1, u])));
    let index = |graph: &Graph| {
        200.0 * prepare(graph, SolverKind::Cholesky).trace(Mass::Uniform, &Job::default()).unwrap().value
    };
    let steps = additions(&graph, 300, 50.0);
    for count in [1, 150, 299] {
        let [before, after] =
            [count, 300].map(|count| index(&edges::with_additions(&graph, &steps[..count], 50.0).unwrap()));
        assert_near(after + steps[count..].iter().map(|step| step.gain).sum::<f64>(), before, before, count);
    }
}

#[test]
fn additions_end_with_the_complete_graph_and_ties_go_to_the_first_pair() {
    let pairs = |graph: Graph| Vec::from_iter(additions(&graph, 10, 1.0).iter().map(|step| step.pair));
    assert_eq!(pairs(unweighted([[0, 1], [1, 2], [2, 3], [3, 0]])), [[0, 2], [1, 3]]);
    assert!(pairs(unweighted(clique(0, 5))).is_empty());
}
