//! A search for understated errors in the sampled measures of edges. `CTD_SEEDS=50` makes it longer.

use ctd_approx::{Sampled, Sampler, Size, sketched_additions};
use ctd_core::edges::{self, Cycles};
use ctd_core::flows::Per;
use ctd_core::{Estimate, Exact, Graph, Job, Node, Pair, Pseudoinverse, Settings, SolverKind};
use rand::RngExt;

use crate::graphs::{expanders, graph, grid, mixture, random, random_pairs, tangle};
use crate::{mean, prepare, real_error, reference};

const ERROR: f64 = 0.1;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CTD_SEEDS").map_or(2, |count| count.parse().unwrap())
}

fn edges_of(graph: &Graph) -> impl Iterator<Item = (Node, Node, f64)> {
    graph.edges().iter().zip(graph.weights()).map(|(&[u, v], &weight)| (u, v, weight))
}

/// Graphs whose few weak modes hold little of the energy, or whose edges are often near-bridges.
fn awkward() -> Vec<(&'static str, Graph)> {
    let row = expanders(3, 300, 10, 1);
    let ring = graph(edges_of(&row).chain([(0, 899, 1e-5)]));
    let slices =
        (0..100).flat_map(|slice| grid(3, 3).map(move |(u, v, w)| (9 * slice + u, 9 * slice + v, w)));
    let rod = graph(slices.chain((9..900).map(|u| (u - 9, u, 1.0))));
    let chain = |first: Node| {
        (first..first + 99).map(|u| (u, u + 1, 1.0)).chain([(first % 7, first, 1.0), (first + 99, 50, 1.0)])
    };
    let chains =
        graph(edges_of(&expanders(1, 200, 8, 2)).chain((2..9).flat_map(|hundred| chain(100 * hundred))));
    let mut weights = random(3);
    let rough = graph(grid(30, 30).map(|(u, v, _)| (u, v, 10f64.powf(weights.random_range(-4.0..4.0)))));
    vec![
        ("row", row),
        ("ring", ring),
        ("rod", rod),
        ("chains", chains),
        ("rough", rough),
        ("mixture", mixture()),
    ]
}

/// Checks the `real` error of `sample` on each solver and seed, against the error asked for and the one stated.
fn search(
    name: &str,
    graph: &Graph,
    sample: impl Fn(Sampler<'_>) -> Sampled,
    real: impl Fn(&[Estimate]) -> f64,
) {
    for &solver in SolverKind::ALL {
        let mut ratios = Vec::new();
        for seed in seeds() {
            let exact = &prepare(graph, solver, seed);
            let found = sample(Sampler { exact, size: Size::Error(ERROR), may_solve: false });
            let (reached, real) = (found.reached.expect("it was sampled"), real(&found.values));
            println!("{name} {solver} {seed}: {real:.4}, stated {:.4} with {}", reached.error, reached.dim);
            assert!(
                reached.error <= ERROR && real <= 1.2 * ERROR,
                "{name}, {solver}, seed {seed}: {real}, {reached:?}"
            );
            ratios.push((real / reached.error).powi(2));
        }
        let (ratio, luck) = (mean(ratios).sqrt(), 2.0 / (seeds().count() as f64).sqrt());
        assert!(ratio <= 1.1 + luck, "{name}, {solver}: the real error is {ratio} times the stated one");
    }
}

#[test]
fn biharmonic_distances() {
    let job = &Job::default();
    for (name, graph) in awkward() {
        let is_proper = |&[u, v]: &Pair| u != v && graph.components().connect([u, v]);
        for mut pairs in [random_pairs(&graph, 300), graph.edges().to_vec(), vec![[1, 110]]] {
            pairs.retain(is_proper);
            let right = reference(&graph).biharmonic(&pairs, job).unwrap();
            search(
                name,
                &graph,
                |sampler| sampler.biharmonic(&pairs, job).unwrap(),
                |found| real_error(found, &right),
            );
        }
    }
}

#[test]
fn criticality() {
    let job = &Job::default();
    for (name, graph) in awkward() {
        let cycles = Cycles::new(&graph);
        let right = edges::criticality(&reference(&graph), &cycles, job).unwrap();
        search(
            name,
            &graph,
            |sampler| sampler.criticality(&cycles, job).unwrap(),
            |found| real_error(found, &right),
        );
    }
}

#[test]
fn curvature() {
    let job = &Job::default();
    for (name, graph) in awkward().into_iter().filter(|(name, _)| *name != "rough") {
        let (cycles, exact) = (Cycles::new(&graph), reference(&graph));
        let resistances = cycles.resistances(exact.resistances(&cycles.pairs, job).unwrap());
        for per in [Per::Node, Per::Edge] {
            let right = edges::curvature(&exact, &cycles, per, job).unwrap();
            let scale = |i: usize| if per == Per::Edge { resistances[i].value } else { 1.0 };
            let real = |found: &[Estimate]| {
                mean((0..right.len()).map(|i| ((found[i].value - right[i].value) * scale(i)).powi(2))).sqrt()
            };
            search(name, &graph, |sampler| sampler.curvature(&cycles, per, job).unwrap(), real);
        }
    }
}

#[test]
fn betweenness() {
    let job = &Job::default();
    let dumbbell = graph(edges_of(&expanders(2, 800, 4, 1)).chain([(0, 1599, 1.0)]));
    let tail = graph(grid(200, 12).chain(grid(60, 2).map(|(u, v, w)| (2398 + u, 2398 + v, w))));
    let apart = graph(grid(8, 200).chain(tangle(1600, 700, 40, 1.0)).chain(tangle(2300, 20, 10, 1.0)));
    for (name, graph) in [("dumbbell", dumbbell), ("tail", tail), ("apart", apart)] {
        let cycles = Cycles::new(&graph);
        for per in [Per::Node, Per::Edge] {
            let right = edges::betweenness(&reference(&graph), &cycles, per, job).unwrap();
            let real = |found: &[Estimate]| {
                let noise =
                    mean(found.iter().zip(&right).map(|(found, right)| (found.value - right.value).powi(2)));
                (noise / mean(right.iter().map(|right| right.value.powi(2)))).sqrt()
            };
            search(name, &graph, |sampler| sampler.betweenness(&cycles, per, job).unwrap(), real);
        }
    }
}

#[test]
fn betweenness_takes_every_source_of_an_expander() {
    let graph = expanders(1, 700, 6, 1);
    let sampler = Sampler { exact: &reference(&graph), size: Size::Error(0.02), may_solve: true };
    assert_eq!(sampler.betweenness(&Cycles::new(&graph), Per::Edge, &Job::default()).unwrap().reached, None);
}

#[test]
fn the_thread_count_changes_nothing() {
    let graph = awkward().swap_remove(3).1;
    let on = |threads: usize| {
        let run = || {
            let exact: &Exact = &prepare(&graph, SolverKind::Cg, 1);
            let sampler = Sampler { exact, size: Size::Error(ERROR), may_solve: false };
            sampler.criticality(&Cycles::new(&graph), &Job::default()).unwrap().values
        };
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn sketched_additions_gain_nearly_as_much_as_the_best() {
    let job = &Job::default();
    let shapes = [graph(grid(35, 40)), graph(tangle(0, 1500, 1500, 1.0)), expanders(3, 400, 6, 1)];
    for (shape, graph) in shapes.iter().enumerate() {
        let total = |steps: Vec<edges::Addition>| steps.iter().map(|step| step.gain).sum::<f64>();
        let best = total(edges::best_additions(graph, 6, 1.0, &Settings::default(), job).unwrap());
        for seed in seeds() {
            let settings =
                Settings { seed, solver: Some(SolverKind::ALL[seed as usize % 2]), ..Settings::default() };
            let share = total(sketched_additions(graph, 6, 1.0, &settings, job).unwrap()) / best;
            println!("shape {shape}, seed {seed}: {share:.4}");
            assert!(share >= 0.95, "shape {shape}, seed {seed}: {share}");
        }
    }
}
