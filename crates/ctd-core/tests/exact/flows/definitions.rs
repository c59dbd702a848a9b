//! Every scheme against its definition, one flow at a time.

use ctd_core::flows::{self, Boundary, Per, Sets};
use ctd_core::memory::Budget;
use ctd_core::{Error, Graph, Job, Measure, Node, Pair, Settings, SolverKind};
use num_rational::BigRational as Fraction;
use proptest::prelude::*;
use rand::RngExt;

use super::kirchhoff::{Flow, Kirchhoff, Number};
use super::{assert_columns, everything, forcing, largest, scattered, solver};
use crate::chimeras::seeded;
use crate::graphs::{chimera, lattice, random};
use crate::{assert_near, prepare, prepare_with};

fn every_two(count: usize) -> Vec<Pair> {
    (0..count as u32).flat_map(|i| (i + 1..count as u32).map(move |j| [i, j])).collect()
}

fn pair_flow<T: Number>(reference: &Kirchhoff<'_, T>, sets: &[Vec<Node>], pair: Pair) -> Option<Flow<T>> {
    let [a, b] = pair.map(|set| sets[set as usize].as_slice());
    a.iter().all(|node| !b.contains(node)).then(|| reference.unit_flow(&[a, b], &[a], &[b]))
}

fn check_pairs<T: Number>(graph: &Graph, members: &[Vec<Node>], settings: Settings) {
    let (reference, job) = (Kirchhoff::<T>::new(graph), Job::default());
    let (exact, sets, all) =
        (prepare_with(graph, settings), Sets::new(members).unwrap(), every_two(members.len()));
    let listed: Vec<Pair> = all
        .iter()
        .skip(1)
        .map(|&[i, j]| if (i + j) % 3 == 0 { [j, i] } else { [i, j] })
        .chain([[0, 0]])
        .collect();
    let flows_of = |pairs: &[Pair]| {
        pairs.iter().filter_map(|&pair| pair_flow(&reference, members, pair)).collect::<Vec<_>>()
    };
    let (all_flows, listed_flows) = (flows_of(&all), flows_of(&listed));
    for &per in Per::ALL {
        let found = flows::among(&exact, &sets, everything(per), &job).unwrap();
        assert_columns(&found, &reference.map(&all_flows, per), ("among", per));
        let found = flows::between(&exact, &sets, &listed, everything(per), &job).unwrap();
        assert_columns(&found, &reference.map(&listed_flows, per), ("between", per));
    }
}

fn check_terminals<T: Number>(graph: &Graph, members: &[Vec<Node>], solver: SolverKind) {
    let (reference, job, settings) = (Kirchhoff::<T>::new(graph), Job::default(), forcing(solver));
    let (sets, all) = (Sets::new(members).unwrap(), Vec::from_iter(members.iter().map(Vec::as_slice)));
    let others = |own: usize| [&all[..own], &all[own + 1..]].concat();
    let outward: Vec<_> =
        (0..all.len()).map(|own| reference.unit_flow(&all, &[all[own]], &others(own))).collect();
    let inward: Vec<_> =
        (0..all.len()).map(|own| reference.unit_flow(&all, &others(own), &[all[own]])).collect();
    for &per in Per::ALL {
        let found = flows::one_to_all(graph, &sets, everything(per), &settings, &job).unwrap().answer;
        assert_columns(&found, &reference.map(&outward, per), ("one to all", per));
        let found = flows::all_to_one(graph, &sets, everything(per), &settings, &job).unwrap().answer;
        assert_columns(&found, &reference.map(&inward, per), ("all to one", per));
    }
    let found = flows::absorb(graph, &sets, &settings, &job).unwrap().answer;
    for own in 0..all.len() {
        let fixed = (0..all.len())
            .flat_map(|set| all[set].iter().map(move |&node| (node, f64::from(set == own))))
            .collect();
        let right = reference.solve(&[], &Boundary { fixed, grounds: Vec::new() }, &[]).potentials;
        for (row, right) in found.chances.chunks(all.len()).zip(right) {
            assert_near(row[own], right.to_f64().unwrap(), 1.0, ("absorption", own));
            assert!((0.0..=1.0).contains(&row[own]));
        }
    }
    let is_reached = reference.reaches(&[], &members.concat());
    for ((row, likeliest), is_reached) in found.chances.chunks(all.len()).zip(found.likeliest).zip(is_reached)
    {
        assert_eq!(likeliest.is_some(), is_reached);
        assert_near(likeliest.map_or(0.0, |set| row[set as usize]), largest(row), 2.0, "likeliest");
    }
}

fn check_distances<T: Number>(graph: &Graph, members: &[Vec<Node>], solver: SolverKind) {
    let reference = Kirchhoff::<T>::new(graph);
    let passages = |masses: &[f64]| -> Vec<Vec<f64>> {
        let to_set = |set: &Vec<Node>| {
            let boundary =
                Boundary { fixed: set.iter().map(|&node| (node, 0.0)).collect(), grounds: Vec::new() };
            let flow = reference.solve(
                &[],
                &boundary,
                &graph.nodes().zip(masses.iter().copied()).collect::<Vec<_>>(),
            );
            let both = flow.potentials.iter().zip(reference.reaches(&[], set));
            both.map(|(x, arrives)| if arrives { x.to_f64().unwrap() } else { f64::INFINITY }).collect()
        };
        members.iter().map(to_set).collect()
    };
    let (times, costs) =
        (passages(graph.degrees()), passages(graph.weighted_costs().unwrap_or(graph.degrees())));
    let stationary = |node: Node| match graph.degrees()[node as usize] {
        0.0 => 1.0,
        degree => degree / graph.components().volumes()[graph.components().of(node)],
    };
    let mean = |values: &[Vec<f64>], [i, j]: Pair| {
        let sum = |value: &dyn Fn(Node) -> f64| {
            members[i as usize].iter().map(|&node| stationary(node) * value(node)).sum::<f64>()
        };
        sum(&|node| values[j as usize][node as usize]) / sum(&|_| 1.0)
    };
    let resistance = |pair: Pair| {
        let [a, b] = pair.map(|set| members[set as usize].as_slice());
        let Some(flow) = pair_flow(&reference, members, pair) else { return 0.0 };
        if reference.reaches(&[a], b)[a[0] as usize] {
            flow.potentials[a[0] as usize].to_f64().unwrap()
        } else {
            f64::INFINITY
        }
    };
    let pairs: Vec<Pair> = every_two(members.len()).into_iter().chain([[0, 0]]).collect();
    let mut measures = vec![
        Measure::Resistance,
        Measure::Hitting,
        Measure::HittingBack,
        Measure::Commute,
        Measure::Euclidean,
    ];
    measures
        .extend(graph.weighted_costs().map(|_| [Measure::Cost, Measure::CommuteCost]).into_iter().flatten());
    let found = flows::distances(
        &prepare(graph, solver),
        &Sets::new(members).unwrap(),
        &pairs,
        &measures,
        &Job::default(),
    )
    .unwrap();
    for (place, &[i, j]) in pairs.iter().enumerate() {
        let [there, back, cost, cost_back] =
            [mean(&times, [i, j]), mean(&times, [j, i]), mean(&costs, [i, j]), mean(&costs, [j, i])];
        let right =
            [resistance([i, j]), there, back, there + back, (there + back).sqrt(), cost, cost + cost_back];
        for ((column, right), measure) in found.iter().zip(right).zip(&measures) {
            assert_eq!(column[place].value.is_finite(), right.is_finite(), "{measure} of {i} and {j}");
            assert_near(column[place].value, right, right, (measure, i, j));
        }
    }
}

fn check_boundary<T: Number>(graph: &Graph, seed: u64, solver: SolverKind) {
    let (reference, job, settings, random) =
        (Kirchhoff::<T>::new(graph), Job::default(), forcing(solver), &mut random(seed));
    let lists = scattered(graph, &[2, 2, 3], seed);
    let mut values = |list: usize, least: f64| -> Vec<(Node, f64)> {
        lists.get(list).into_iter().flatten().map(|&node| (node, random.random_range(least..4.0))).collect()
    };
    let boundary = Boundary { fixed: values(0, -4.0), grounds: values(1, 0.1) };
    let exits: Vec<Node> = boundary.fixed.iter().chain(&boundary.grounds).map(|exit| exit.0).collect();
    let (is_reached, mut currents) = (reference.reaches(&[], &exits), values(2, -4.0));
    currents.retain(|&(node, _)| is_reached[node as usize]);
    let mut dense = vec![0.0; graph.node_count()];
    currents.iter().for_each(|&(node, amount)| dense[node as usize] = amount);
    let flow = [reference.solve(&[], &boundary, &currents)];
    let right: Vec<f64> = flow[0].potentials.iter().map(|x| x.to_f64().unwrap()).collect();
    assert_columns(
        &[boundary.potentials(graph, &dense, 1, &settings, &job).unwrap().answer],
        &[right],
        "potentials",
    );
    for &per in Per::ALL {
        let found = boundary.currents(graph, &dense, everything(per), &settings, &job).unwrap().answer;
        assert_columns(&found, &reference.map(&flow, per), ("given", per));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn pairs_of_nodes_add_up(seed: u64, solver in solver(), count in 2..13usize) {
        let graph = chimera(seed, 4, 40, 4.0);
        let mut sites = scattered(&graph, &vec![1; count], seed);
        sites.push(sites[0].clone());
        check_pairs::<f64>(&graph, &sites, forcing(solver));
    }

    #[test]
    fn only_the_sets_of_a_pair_are_short_circuited(seed: u64, solver in solver()) {
        let graph = chimera(seed, 4, 40, 4.0);
        let mut sets = scattered(&graph, &[2, 1, 9, 1, 3], seed);
        sets.push(vec![sets[0][0], sets[sets.len() - 1][0]]);
        check_pairs::<f64>(&graph, &sets, forcing(solver));
        check_distances::<f64>(&graph, &sets, solver);
    }

    #[test]
    fn all_sets_are_terminals(seed: u64, solver in solver()) {
        let graph = chimera(seed, 4, 40, 4.0);
        check_terminals::<f64>(&graph, &scattered(&graph, &[2, 1, 9, 1, 3, 1, 1, 2, 1, 1], seed), solver);
    }

    #[test]
    fn grounds_and_fixed_nodes_take_the_balance(seed: u64, solver in solver()) {
        check_boundary::<f64>(&chimera(seed, 4, 40, 4.0), seed, solver);
    }

    #[test]
    fn currents_keep_their_digits_across_strong_edges(seed: u64, solver in solver()) {
        let graph = chimera(seed, 3, 6, 14.0);
        let sets = scattered(&graph, &[1, 2, 1, 1, 1], seed);
        check_pairs::<Fraction>(&graph, &sets, forcing(solver));
        check_distances::<Fraction>(&graph, &sets, solver);
        check_terminals::<Fraction>(&graph, &sets, solver);
    }
}

#[test]
fn sites_that_do_not_fit_in_memory_go_in_groups() {
    let graph = lattice(1, [9, 1], 1000, 2.0);
    let settings = Settings { memory: Budget::new(32_000), ..forcing(SolverKind::Cholesky) };
    assert!(flows::Circuit::new(&prepare_with(&graph, settings.clone())).room() < 21);
    check_pairs::<f64>(&graph, &scattered(&graph, &[1; 21], 1), settings);
}

#[test]
fn a_floating_component_balances_and_sums_to_zero() {
    let graph = Graph::from_edges([(0, 1, 2.0), (2, 3, 1.0), (3, 4, 0.5), (5, 6, 1.0)]).unwrap();
    let (boundary, job) =
        (Boundary { fixed: Vec::new(), grounds: vec![(0, 0.25), (0, 0.25)] }, Job::default());
    for &solver in SolverKind::ALL {
        let found = boundary
            .potentials(&graph, &[0.0, 1.0, 3.0, 0.0, -3.0, 0.0, 0.0], 1, &forcing(solver), &job)
            .unwrap()
            .answer;
        assert_columns(&[found], &[vec![2.0, 2.5, 4.0, 1.0, -5.0, 0.0, 0.0]], solver);
    }
    let trapped =
        boundary.potentials(&graph, &[0.0, 1.0, 3.0, 0.0, 0.0, 0.0, 0.0], 1, &Settings::default(), &job);
    assert_eq!(trapped, Err(Error::Unbalanced { column: 0, node: 2, sum: 3.0 }));
}

#[test]
fn bad_sets_and_boundaries_are_refused() {
    let graph = Graph::from_edges([(0, 1, 1.0), (1, 2, 1.0)]).unwrap();
    let (settings, job) = (Settings::default(), Job::default());
    let absorb = |sets: &[&[Node]]| flows::absorb(&graph, &Sets::new(sets)?, &settings, &job);
    let solve = |fixed: &[(Node, f64)], grounds: &[(Node, f64)]| {
        Boundary { fixed: fixed.into(), grounds: grounds.into() }
            .potentials(&graph, &[0.0; 3], 1, &settings, &job)
    };
    let refusals = [
        (absorb(&[&[0], &[]]).unwrap_err(), "set 1 is empty"),
        (absorb(&[]).unwrap_err(), "at least one set"),
        (absorb(&[&[0, 1], &[1]]).unwrap_err(), "node 1 is in sets 0 and 1"),
        (absorb(&[&[3]]).unwrap_err(), "node 3 is out of range"),
        (solve(&[(1, 0.0), (1, 0.0)], &[]).unwrap_err(), "node 1 is fixed twice"),
        (solve(&[(1, f64::NAN)], &[]).unwrap_err(), "finite"),
        (solve(&[], &[(1, -1.0)]).unwrap_err(), "not negative"),
    ];
    for (error, words) in refusals {
        assert!(error.to_string().contains(words), "{error}");
    }
}
