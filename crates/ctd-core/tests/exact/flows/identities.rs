//! Checks that need no reference, on graphs large enough for iteration and for dense panels.

use ctd_core::flows::{self, Boundary, Circuit, Drive, Per, Sets};
use ctd_core::memory::Budget;
use ctd_core::{Graph, Job, Measure, Node, Settings, SolverKind};
use proptest::prelude::*;
use rand::RngExt;

use super::{assert_columns, everything, forcing, largest, scattered, solver};
use crate::chimeras::seeded;
use crate::graphs::{lattice, random};
use crate::{assert_near, prepare, prepare_with, values};

const SIDE: Node = 100;

fn landscape(seed: u64) -> Graph {
    lattice(seed, [SIDE, 1], 40, 4.0).largest_component().0
}

/// The nodes within `steps` of each of `count` random ones, less those that an earlier patch has.
fn patches(graph: &Graph, count: usize, steps: usize, seed: u64) -> Vec<Vec<Node>> {
    let (mut patches, mut is_taken) =
        (scattered(graph, &vec![1; count], seed), vec![false; graph.node_count()]);
    patches.iter().for_each(|patch| is_taken[patch[0] as usize] = true);
    for patch in &mut patches {
        for _ in 0..steps {
            let around = patch.iter().flat_map(|&node| graph.adjacency().neighbours(node)).copied();
            patch.extend(
                around
                    .filter(|&node| !std::mem::replace(&mut is_taken[node as usize], true))
                    .collect::<Vec<_>>(),
            );
        }
    }
    patches
}

/// What leaves each node through its edges.
fn outflows(graph: &Graph, flow: &[f64]) -> Vec<f64> {
    let mut outflows = vec![0.0; graph.node_count()];
    for (&[u, v], current) in graph.edges().iter().zip(flow) {
        outflows[u as usize] += current;
        outflows[v as usize] -= current;
    }
    outflows
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_pair_conserves_current_and_spends_its_resistance(seed: u64, solver in solver(), steps in 0..4usize) {
        let (graph, job) = (landscape(seed), Job::default());
        let (exact, members) = (prepare(&graph, solver), patches(&graph, 2, steps, seed));
        let sets = Sets::new(&members).unwrap();
        let flow = flows::among(&exact, &sets, everything(Per::Edge), &job).unwrap().remove(2);
        let mut left = outflows(&graph, &flow);
        for (set, unit) in members.iter().zip([1.0, -1.0]) {
            assert_near(set.iter().map(|&node| std::mem::take(&mut left[node as usize])).sum(), unit, 1.0, "an end");
        }
        assert_near(largest(&left), 0.0, 1.0, "a free node");
        let resistance = flows::distances(&exact, &sets, &[[0, 1]], &[Measure::Resistance], &job).unwrap()[0][0].value;
        assert_near(flow.iter().zip(graph.weights()).map(|(f, w)| f * f / w).sum(), resistance, 2.0 * resistance, "energy");
    }

    #[test]
    fn a_boundary_conserves_current_at_every_free_node(seed: u64, solver in solver()) {
        let (graph, job, random) = (landscape(seed), Job::default(), &mut random(seed));
        let lists = scattered(&graph, &[20, 300], seed);
        let mut draw = |nodes: &[Node]| nodes.iter().map(|&node| (node, random.random::<f64>())).collect();
        let boundary = Boundary { fixed: draw(&lists[0]), grounds: draw(&lists[1]) };
        let currents: Vec<f64> = graph.nodes().map(|_| random.random::<f64>() - 0.5).collect();
        let x = boundary.potentials(&graph, &currents, 1, &forcing(solver), &job).unwrap().answer;
        let flow = boundary.currents(&graph, &currents, everything(Per::Edge), &forcing(solver), &job).unwrap().answer.remove(2);
        let mut left: Vec<f64> = outflows(&graph, &flow).iter().zip(&currents).map(|(out, into)| out - into).collect();
        boundary.grounds.iter().for_each(|&(node, leak)| left[node as usize] += leak * x[node as usize]);
        for &(node, potential) in &boundary.fixed {
            prop_assert_eq!(x[node as usize], potential);
            left[node as usize] = 0.0;
        }
        assert_near(largest(&left), 0.0, 4.0 * largest(&flow) + largest(&x), solver);
    }
}

/// With a factor these take currents on the borders, and by iteration a solver for each pair or target.
#[test]
fn both_ways_to_short_circuit_agree() {
    let (graph, job) = (landscape(5), Job::default());
    let sets = Sets::new(patches(&graph, 5, 3, 5)).unwrap();
    let [iterated, factored] = [SolverKind::Cg, SolverKind::Cholesky].map(|solver| prepare(&graph, solver));
    let [found, right] =
        [&iterated, &factored].map(|exact| flows::among(exact, &sets, everything(Per::Node), &job).unwrap());
    assert_columns(&found, &right, "currents");
    let (pairs, measures) = ([[0, 1], [0, 2], [3, 1], [4, 2]], [Measure::Resistance, Measure::Commute]);
    let [found, right] = [&iterated, &factored]
        .map(|exact| flows::distances(exact, &sets, &pairs, &measures, &job).unwrap().concat());
    found
        .iter()
        .zip(right)
        .for_each(|(found, right)| assert_near(found.value, right.value, right.value, "distance"));
}

/// Long borders fill several batches of the factor's block, and the ground of a boundary is a hub in a lattice.
#[test]
fn large_patches_of_a_whole_lattice_agree_on_both_solvers() {
    let (graph, job) = (lattice(9, [SIDE + 10, 1], u32::MAX, 2.0), Job::default());
    let sets = Sets::new(patches(&graph, 6, 12, 9)).unwrap();
    let pairs: Vec<_> = (0..6).flat_map(|i| (0..i).map(move |j| [i, j])).collect();
    let [found, right] = [SolverKind::Cg, SolverKind::Cholesky].map(|solver| {
        let resistances =
            flows::distances(&prepare(&graph, solver), &sets, &pairs, &[Measure::Resistance], &job);
        let chances = flows::absorb(&graph, &sets, &forcing(solver), &job).unwrap();
        assert_eq!(chances.solver, Some(solver));
        (resistances.unwrap().remove(0), chances.answer.chances)
    });
    found
        .0
        .iter()
        .zip(right.0)
        .for_each(|(found, right)| assert_near(found.value, right.value, right.value, "R"));
    assert_columns(&[found.1], &[right.1], "chances");
}

#[test]
fn a_set_of_one_node_is_that_node() {
    let graph = landscape(2);
    let (exact, measures) = (prepare(&graph, SolverKind::Cholesky), [Measure::Hitting, Measure::Pinv]);
    let sets = Sets::new([[7, 7], [900, 900]]).unwrap();
    let found = flows::distances(&exact, &sets, &[[0, 1]], &measures, &Job::default()).unwrap();
    for (column, measure) in found.iter().zip(measures) {
        assert_eq!(column[0].value, values(&exact, &[[7, 900]], measure)[0]);
    }
}

#[test]
fn a_sort_gives_the_sum_over_pairs_of_folded_flows() {
    let (graph, job) = (lattice(3, [20, 1], 40, 4.0).largest_component().0, Job::default());
    let drive = |site: usize| Drive::between(3 * site as Node, 0);
    for &solver in SolverKind::ALL {
        let circuit = Circuit::new(&prepare(&graph, solver));
        let mut falls = vec![[0.0; 100]; graph.edge_count()];
        let keep = |block: std::ops::Range<usize>, potentials: &flows::Potentials<'_>| {
            graph
                .edges()
                .iter()
                .zip(&mut falls)
                .for_each(|(&ends, own)| potentials.falls(ends, &mut own[block.clone()]));
            Ok(())
        };
        circuit.fold(100, drive, 1e-9, &job, keep).unwrap();
        let by_pairs = |(own, w): (&[f64; 100], &f64)| {
            w * own.iter().flat_map(|a| own.iter().map(move |b| (a - b).abs())).sum::<f64>() / 2.0
        };
        let drives: Vec<Drive> = (0..100).map(drive).collect();
        let sums = circuit.flows(&drives, 1e-9, &job).unwrap().pair_sums(&job.monitor).unwrap();
        assert_columns(&[sums], &[falls.iter().zip(graph.weights()).map(by_pairs).collect()], solver);
    }
}

/// Outliers hang on by edges far too weak for iteration to notice.
#[test]
fn nodes_that_barely_hang_on_get_their_chances() {
    let (core, job) = (landscape(4), Job::default());
    let first = core.node_count() as Node;
    let edges = core.edges().iter().zip(core.weights()).map(|(&[u, v], &w)| (u, v, w));
    let outliers =
        (0..40).flat_map(|i| (0..7).map(move |j| (first + i, 211 * i + 97 * j, 1e-40 * f64::from(1 + j))));
    let among_them = (0..40).flat_map(|i| (0..i).map(move |j| (first + j, first + i, 1e-39)));
    let graph = Graph::from_edges(edges.chain(outliers).chain(among_them)).unwrap();
    let sets = Sets::new(scattered(&core, &[5, 5, 5], 4)).unwrap();
    let [found, right] = [SolverKind::Cg, SolverKind::Cholesky]
        .map(|solver| flows::absorb(&graph, &sets, &forcing(solver), &job).unwrap().answer);
    found.chances.chunks(3).for_each(|row| assert_near(row.iter().sum(), 1.0, 3.0, "the sum"));
    assert_columns(&[found.chances], &[right.chances], "chances");
}

#[test]
fn simulated_walks_converge_to_the_times_chances_and_crossings() {
    const WALKS: usize = 40_000;
    let (graph, job, random) = (lattice(8, [4, 1], 1000, 1.0), Job::default(), &mut random(8));
    let (start, members) = (5, [vec![0, 1], vec![14, 15]]);
    let mut step = |node: Node| {
        let mut left = random.random::<f64>() * graph.degrees()[node as usize];
        for (neighbour, weight) in graph.adjacency().row(node) {
            left -= weight;
            if left <= 0.0 {
                return neighbour;
            }
        }
        unreachable!("the weights sum to the degree")
    };
    let (mut steps, mut first_west, mut crossings) = (0.0, 0.0, vec![0.0; graph.edge_count()]);
    for _ in 0..WALKS {
        let (mut node, mut met_west) = (start, false);
        while !members[1].contains(&node) {
            let next = step(node);
            let edge =
                graph.edges().iter().position(|&ends| ends == [node.min(next), node.max(next)]).unwrap();
            crossings[edge] += if node < next { 1.0 } else { -1.0 };
            (node, steps, met_west) = (next, steps + 1.0, met_west || members[0].contains(&next));
        }
        first_west += f64::from(met_west);
    }
    let is_near = |total: f64, mean: f64, scale: f64| (total / WALKS as f64 - mean).abs() < 0.02 * scale;
    for &solver in SolverKind::ALL {
        let (exact, ends) = (prepare(&graph, solver), Sets::new([vec![start], members[1].clone()]).unwrap());
        let time = flows::distances(&exact, &ends, &[[0, 1]], &[Measure::Hitting], &job).unwrap()[0][0].value;
        assert!(is_near(steps, time, time));
        let chances = flows::absorb(&graph, &Sets::new(&members).unwrap(), &forcing(solver), &job)
            .unwrap()
            .answer
            .chances;
        assert!(is_near(first_west, chances[2 * start as usize], 0.5));
        let flow = flows::among(&exact, &ends, everything(Per::Edge), &job).unwrap().remove(2);
        assert!(crossings.iter().zip(flow).all(|(&total, mean)| is_near(total, mean, 1.0)));
    }
}

#[test]
fn iteration_slows_down_rather_than_fail_when_memory_is_short() {
    let (graph, job) = (lattice(7, [30, 1], u32::MAX, 2.0), Job::default());
    let sets = Sets::new(scattered(&graph, &[1; 20], 7)).unwrap();
    let settings = Settings { memory: Budget::new(1 << 30), ..forcing(SolverKind::Cg) };
    let exact = prepare_with(&graph, settings.clone());
    let right = flows::among(&exact, &sets, everything(Per::Node), &job).unwrap();
    // Room for the three tiles and little else, and then not even for one.
    for spare in [300, 10].map(|each| each * graph.node_count() as u64) {
        let _others = settings.memory.reserve("other work", settings.memory.spare() - spare, "").unwrap();
        assert!(flows::among(&exact, &sets, everything(Per::Node), &job).unwrap() == right, "{spare}");
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let (graph, job) = (lattice(6, [40, 1], 40, 4.0), Job::default());
    let sets = Sets::new(scattered(&graph, &[[1; 20].as_slice(), &[3, 2]].concat(), 6)).unwrap();
    for &solver in SolverKind::ALL {
        let answers = || {
            let (map, settings) = (everything(Per::Node), forcing(solver));
            let among = flows::among(&prepare(&graph, solver), &sets, map, &job).unwrap();
            (
                among,
                flows::one_to_all(&graph, &sets, map, &settings, &job).unwrap().answer,
                flows::absorb(&graph, &sets, &settings, &job).unwrap().answer,
            )
        };
        let [one, three] = [1, 3].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(answers)
        });
        assert!(one == three, "{solver}");
    }
}
