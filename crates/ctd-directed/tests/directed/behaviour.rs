//! Rows, refusals, memory, threads, fallback and saving.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use ctd_approx::Size;
use ctd_core::flows::Sets;
use ctd_core::memory::Budget;
use ctd_core::store::{Sections, Store};
use ctd_core::{
    Array, Duplicates, EdgeRows, Error, InstructionSet, Job, Measure, Result, Settings, SolverKind,
};
use ctd_core::{Event, Monitor};
use ctd_directed::{Chains, Digraph, work};

use crate::graphs::{grid, random_pairs, seeded, shifted, tangle, with_costs};
use crate::{assert_near, plain, prepare, values};

#[test]
fn repeats_of_an_arc_combine_and_its_reverse_stays_apart() {
    let rows = EdgeRows {
        ends: vec![[2, 0], [0, 1], [1, 0], [0, 1], [0, 2]],
        weights: Some(vec![5.0, 1.0, 7.0, 3.0, 0.0]),
        costs: Some(vec![1.0, 8.0, 1.0, 4.0, 1.0]),
        ..EdgeRows::default()
    };
    let (graph, merged) = Digraph::from_rows(rows.clone()).unwrap();
    assert_eq!((graph.arcs(), graph.weights()), (&[[2, 0], [0, 1], [1, 0]][..], &[5.0, 4.0, 7.0][..]));
    assert_eq!((graph.step_costs().unwrap()[1], merged.repeats, merged.added, merged.zeros), (5.0, 1, 1, 1));
    assert_eq!((graph.components().labels(), graph.largest_component().1), (&[0, 0, 1][..], vec![0, 1]));
    let weight = |rows: EdgeRows| Digraph::from_rows(rows).unwrap().0.weights()[1];
    assert_eq!(weight(EdgeRows { duplicates: Some(Duplicates::Mean), ..rows.clone() }), 2.0);
    assert_eq!(weight(EdgeRows { duplicates: Some(Duplicates::Max), ..rows.clone() }), 3.0);
    assert_eq!(weight(EdgeRows { weights: None, ..rows }), 1.0);
}

#[test]
fn senseless_questions_are_refused() {
    let (chains, job) =
        (prepare(&Digraph::from_arcs([(0, 1, 1.0), (1, 2, 1.0)]).unwrap(), None), &Job::default());
    assert!(matches!(chains.of_pairs(&[[0, 1]], &[Measure::Resistance], job), Err(Error::Directed { .. })));
    assert!(matches!(chains.of_pairs(&[[0, 3]], &[Measure::Hitting], job), Err(Error::NoSuchNode { .. })));
    assert_eq!(chains.of_pairs(&[[1, 0]], &[Measure::Cost], job), Err(Error::NoCosts));
    let sets = Sets::new([[0, 1], [1, 2]]).unwrap();
    assert!(matches!(chains.absorb(&sets, job), Err(Error::Invalid(_))));
    assert!(matches!(chains.of_sets(&sets, &[[0, 2]], &[Measure::Hitting], job), Err(Error::Invalid(_))));
    assert_eq!(prepare(&Digraph::from_arcs([]).unwrap(), None).kemeny(job).unwrap().value, 0.0);
}

#[test]
fn a_failed_iteration_goes_on_to_the_factor_if_that_fits() {
    let random = &mut seeded(1);
    let mut arcs = [tangle(2000, 1.0, random), shifted(tangle(2000, 1.0, random), 2000)].concat();
    arcs.extend([(5, 2005, 1e-25), (3333, 77, 1e-28)]);
    let (graph, pairs) = (Digraph::from_arcs(arcs).unwrap(), [[1, 3000]]);
    let notes = Arc::new(Mutex::new(String::new()));
    let heard = notes.clone();
    let monitor = Monitor::new(move |event| {
        if let Event::Note(note) = event {
            *heard.lock().unwrap() += &note.to_string();
        }
        ControlFlow::Continue(())
    });
    let found =
        prepare(&graph, None).of_pairs(&pairs, &[Measure::Commute], &Job { monitor, ..Job::default() });
    let right = values(&prepare(&graph, SolverKind::Cholesky), &pairs, Measure::Commute);
    assert_near(&plain(&found.unwrap()[0]), &right, "commute");
    assert_eq!(*notes.lock().unwrap(), "iteration falls short, so the factor is used");

    let ask = |solver| {
        let settings = Settings { solver, memory: Budget::new(12_000_000), ..Settings::default() };
        let found =
            Chains::new(&graph, None, &settings).of_pairs(&pairs, &[Measure::Commute], &Job::default());
        assert_eq!(settings.memory.spare(), settings.memory.limit());
        found
    };
    assert!(matches!(ask(None), Err(Error::Inaccurate { .. })), "{:?}", ask(None));
    assert!(matches!(ask(Some(SolverKind::Cholesky)), Err(Error::Memory { allowed: 12_000_000, .. })));
}

#[test]
fn a_factor_takes_over_when_the_work_grows() {
    let random = &mut seeded(2);
    let (chains, job) =
        (prepare(&Digraph::from_arcs(tangle(3000, 1.0, random)).unwrap(), None), &Job::default());
    values(&chains, &[[0, 1]], Measure::Commute);
    assert_eq!(chains.kinds(), [SolverKind::Cg]);
    let seconds =
        chains.seconds(&[work::pairs(1, &[Measure::Commute]), work::kemeny(chains.graph())], job).unwrap();
    assert!(0.0 < seconds[0] && seconds[0] < seconds[1]);
    chains.kemeny(job).unwrap();
    assert_eq!(chains.kinds(), [SolverKind::Cg, SolverKind::Cholesky]);
}

#[test]
fn the_same_bits_on_any_threads_and_instructions() {
    let random = &mut seeded(3);
    let (graph, pairs) =
        (with_costs(10_000, &grid(100, 1.0, random), random), random_pairs(10_000, 35, random));
    let answers = |solver, threads, simd| {
        let (chains, job) =
            (Chains::new(&graph, None, &Settings { solver, simd, ..Settings::default() }), &Job::default());
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let exact = chains.of_pairs(&pairs, &[Measure::Commute, Measure::Cost], job).unwrap().concat();
            let sketched = chains.sketch(&pairs, Measure::Commute, Size::Columns(40), job).unwrap().values;
            let chances = chains.absorb(&Sets::new(&pairs[..5]).unwrap(), job).unwrap().chances;
            [plain(&exact), plain(&sketched), chances].concat()
        })
    };
    for solver in SolverKind::ALL.iter().copied().map(Some) {
        assert!(
            answers(solver, 1, InstructionSet::default()) == answers(solver, 3, InstructionSet::Portable),
            "{solver:?}"
        );
    }
}

struct Memory(HashMap<String, Vec<u8>>);

impl Store for Memory {
    fn length(&self, name: &str) -> Option<usize> {
        self.0.get(name).map(Vec::len)
    }

    fn read(&self, name: &str, range: Range<usize>) -> Result<Array<u8>> {
        Array::filled(range.len(), |bytes| {
            bytes.copy_from_slice(&self.0[name][range]);
            Ok(())
        })
    }
}

#[test]
fn a_saved_graph_and_factor_answer_alike_or_are_damaged() {
    let random = &mut seeded(4);
    let (graph, pairs) = (with_costs(400, &grid(20, 2.0, random), random), random_pairs(400, 9, random));
    let chains = prepare(&graph, SolverKind::Cholesky);
    let right = values(&chains, &pairs, Measure::Cost);
    let (kept, mut sections) = (chains.kept(), Sections::default());
    graph.save(&mut sections);
    kept.save(&mut sections);
    let reopen = |spoilt: &str| {
        let mut store =
            Memory(sections.0.iter().map(|(name, bytes)| (name.clone(), bytes.to_vec())).collect());
        store.0.get_mut(spoilt).into_iter().for_each(|bytes| bytes[..8].fill(0xff));
        let chains = Chains::new(&Digraph::load(&store)?, Some(Arc::new(store)), &Settings::default());
        chains.of_pairs(&pairs, &[Measure::Cost], &Job::default()).map(|found| plain(&found[0]))
    };
    assert_eq!(reopen(""), Ok(right));
    for name in
        ["digraph.arcs", "digraph.weights", "digraph.degrees", "digraph.costs", "lu.order", "lu.supernodes"]
    {
        assert!(matches!(reopen(name), Err(Error::Damaged { .. })), "{name}");
    }
}
