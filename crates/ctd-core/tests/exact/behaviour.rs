//! Promises other than accuracy: the same bits, shared solves, refusals and cancellation.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ctd_core::memory::Budget;
use ctd_core::{
    Error, Event, Exact, Graph, Job, Measure, Monitor, Prospect, Pseudoinverse, Settings, SolverKind,
    Workload, measures,
};

use crate::graphs::{chimera, clique, lattice, random_pairs, torus, unweighted};
use crate::{every_way, prepare, prepare_with, values};

#[test]
fn answers_are_the_same_bits_on_any_threads_and_instruction_set() {
    let graph = unweighted(torus(70).chain(clique(4890, 500)));
    let pairs = random_pairs(&graph, 140, 3);
    let answers = |threads, settings: Settings| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let exact = prepare_with(&graph, settings);
            [(Measure::Commute, 140), (Measure::Commute, 19), (Measure::Hitting, 19), (Measure::Cosine, 19)]
                .map(|(measure, count)| values(&exact, &pairs[..count], measure))
        })
    };
    for &solver in SolverKind::ALL {
        let mut ways = every_way(0).filter(|settings| settings.solver == Some(solver)).peekable();
        let first = answers(1, ways.peek().unwrap().clone());
        ways.zip([3, 16].into_iter().cycle())
            .for_each(|(settings, threads)| assert_eq!(answers(threads, settings), first));
    }
}

#[test]
fn pairs_among_k_nodes_cost_about_k_solves() {
    let exact = prepare(&unweighted(torus(60)), SolverKind::Cg);
    let solves = Arc::new(AtomicU64::new(0));
    let counter = solves.clone();
    let monitor = Monitor::new(move |event| {
        if let Event::Started { steps, .. } = event {
            counter.fetch_add(steps, Relaxed);
        }
        ControlFlow::Continue(())
    });
    let pairs: Vec<_> = clique(0, 60).map(|pair| pair.map(|u| u * 59)).collect();
    exact.resistances(&pairs, &Job { monitor, ..Job::default() }).unwrap();
    assert!(solves.load(Relaxed) < 2 * 60, "{solves:?} solves");
}

#[test]
fn a_factor_that_does_not_fit_is_refused_or_avoided() {
    let graph = lattice(1, [28, 28], 1000, 1.0);
    let prepare = |solver| {
        let settings = Settings { solver, memory: Budget::new(25_000_000), ..Settings::default() };
        Exact::new(&graph, Workload::pairs(10_000), &settings, &Job::default())
    };
    let roomy = Exact::new(&graph, Workload::pairs(10_000), &Settings::default(), &Job::default()).unwrap();
    assert_eq!(roomy.parts()[0].kind(), SolverKind::Cholesky);
    assert!(matches!(prepare(Some(SolverKind::Cholesky)), Err(Error::Memory { .. })));
    assert_eq!(prepare(None).unwrap().parts()[0].kind(), SolverKind::Cg);
}

#[test]
fn solvers_and_tables_hold_their_bytes_while_they_live() {
    let (graph, job) = (unweighted(torus(60)), Job::default());
    let settings = Settings { solver: Some(SolverKind::Cholesky), ..Settings::default() };
    let (memory, edges) = (settings.memory.clone(), Workload::edges(graph.edge_count()));
    let exact = prepare_with(&graph, settings);
    let (spare, pending) = (memory.spare(), exact.pending_memory(edges));
    assert!(spare < memory.limit() && pending > 0 && exact.pending_memory(Workload::pairs(1)) == 0);

    let crowding = memory.reserve("all else", spare - pending + 1, "").unwrap();
    let without_table = exact.resistances(graph.edges(), &job).unwrap();
    drop(crowding);
    assert_eq!(memory.spare(), spare);
    let with_table = exact.resistances(graph.edges(), &job).unwrap();
    assert!((with_table[0].value / without_table[0].value - 1.0).abs() < 1e-9);
    assert!((spare - pending..spare).contains(&memory.spare()) && exact.pending_memory(edges) == 0);
    drop(exact);
    assert_eq!(memory.spare(), memory.limit());
}

#[test]
fn patience_leads_to_a_factor_in_a_few_looks() {
    let graph = unweighted(torus(200));
    let calls = |count: usize| Workload { calls: count as f64, ..Workload::pairs(count) };
    let look =
        |count| Prospect::new(&graph, None, &[calls(count)], &Settings::default(), &Job::default()).unwrap();
    let (mut prospect, mut looks, mut lasts) = (look(1), 1, 0);
    while prospect.iterates() {
        let before = lasts;
        lasts = (1..1000).find(|&count| prospect.seconds(calls(count)) > prospect.patience()).unwrap();
        assert!(lasts > before.max(1));
        (prospect, looks) = (look(2 * lasts), looks + 1);
    }
    assert!((2..=4).contains(&looks) && prospect.patience().is_infinite(), "{looks}");
    assert!(look(lasts / 2).iterates(), "the factor came late");
}

#[test]
fn a_column_of_a_tiny_component_is_priced_by_that_component() {
    let graph = unweighted((0..20_000).flat_map(|first| clique(3 * first, 3)));
    let exact = prepare(&graph, SolverKind::Cholesky);
    assert!(exact.seconds(Workload::columns(60_000)) < exact.seconds(Workload::solves(20)));
}

#[test]
fn a_monitor_can_cancel() {
    let graph = unweighted(torus(30));
    let job = Job { monitor: Monitor::new(|_| ControlFlow::Break(())), ..Job::default() };
    for &solver in SolverKind::ALL {
        assert_eq!(prepare(&graph, solver).resistances(&[[0, 77]], &job), Err(Error::Cancelled));
    }
}

#[test]
fn what_cannot_be_answered_is_an_error() {
    let job = Job::default();
    let exact = prepare(&chimera(1, 2, 9, 0.0), SolverKind::Cg);
    let ask = |exact: &Exact, pair, measure, job: &Job| {
        measures::of_pairs(exact, &[pair], &[measure], job).unwrap_err()
    };
    assert!(matches!(ask(&exact, [0, 99], Measure::Commute, &job), Error::NoSuchNode { node: 99, .. }));
    assert!(matches!(ask(&exact, [0, 1], Measure::Commute, &job.tightened(1e-12)), Error::Inaccurate { .. }));

    let feeble = prepare(&Graph::from_edges([(0, 1, 1e-320)]).unwrap(), SolverKind::Cholesky);
    assert!(matches!(ask(&feeble, [0, 1], Measure::Resistance, &job), Error::Overflow { .. }));
    assert_eq!(ask(&feeble, [0, 1], Measure::Cost, &job), Error::NoCosts);
    assert!(matches!(feeble.solve(&[1.0, -0.5], 1, &job), Err(Error::Unbalanced { column: 0, node: 0, .. })));
}

#[test]
fn an_empty_graph_has_no_parts() {
    let exact = prepare(&Graph::from_edges([]).unwrap(), SolverKind::Cg);
    assert!(exact.parts().is_empty() && values(&exact, &[], Measure::Commute).is_empty());
}
