//! Repeatability, limits and cancelling.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ctd_core::Laplacian::{Combinatorial, RandomWalk};
use ctd_core::{Error, Event, Graph, Job, Monitor, Settings, SolverKind};

use crate::graphs::{torus, unweighted};
use crate::{with, with_settings};

#[test]
fn vectors_are_the_same_bits_on_any_number_of_threads() {
    let graph = unweighted(torus(80));
    for &kind in SolverKind::ALL {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                with(&graph, kind, |solver| {
                    [solver.eigenpairs(3, RandomWalk), solver.rough_eigenpairs(1, 14, Combinatorial)]
                        .map(|spectra| spectra.unwrap().vectors)
                })
            })
        });
        assert!(one == three, "{kind}");
    }
}

#[test]
fn too_little_memory_is_refused_and_just_enough_gives_the_same_values() {
    let graph = unweighted(torus(60));
    let values = |memory| {
        let settings = Settings {
            memory: ctd_core::memory::Budget::new(memory),
            solver: Some(SolverKind::Cholesky),
            ..Settings::default()
        };
        with_settings(&graph, settings, &Job::default(), |solver| solver.eigenvalues(17, Combinatorial))
    };
    let (mut memory, mut refusals) = (100_000, 0);
    while let Err(Error::Memory { needed, .. }) = values(memory) {
        assert!(needed > memory);
        (memory, refusals) = (needed, refusals + 1);
    }
    let (tight, roomy) = (values(memory).unwrap(), values(u64::MAX).unwrap());
    assert!(
        refusals > 0 && tight.iter().zip(roomy).all(|(a, b)| (a.value - b.value).abs() <= 2e-6 * b.value)
    );
}

#[test]
fn a_search_reports_progress_and_can_be_cancelled() {
    for &kind in SolverKind::ALL {
        let left = AtomicU64::new(u64::MAX);
        let monitor = Monitor::new(move |event| {
            match event {
                Event::Started { task: "finding eigenvalues", steps, .. } => left.store(steps / 4, Relaxed),
                Event::Advanced(steps) if left.fetch_sub(steps, Relaxed) < steps => {
                    return ControlFlow::Break(());
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        let (settings, job) =
            (Settings { solver: Some(kind), ..Settings::default() }, Job { monitor, ..Job::default() });
        let found = with_settings(&unweighted(torus(40)), settings, &job, |solver| {
            solver.eigenvalues(9, Combinatorial)
        });
        assert_eq!(found, Err(Error::Cancelled));
    }
}

#[test]
fn eigenvalues_too_far_apart_are_an_error() {
    let bridged = |weight| {
        let halves = torus(30).flat_map(|[u, v]| [(u, v, 1.0), (900 + u, 900 + v, 1.0)]);
        Graph::from_edges(halves.chain([(0, 900, weight)])).unwrap()
    };
    let within_reach =
        with(&bridged(1e-16), SolverKind::Cholesky, |solver| solver.eigenvalues(4, Combinatorial));
    assert!((within_reach.unwrap()[3].value / (2.0 - 2.0 * 12f64.to_radians().cos()) - 1.0).abs() < 1e-6);
    with(&bridged(1e-100), SolverKind::Cholesky, |solver| {
        assert!((solver.gap(Combinatorial).unwrap().value / (1e-100 / 450.0) - 1.0).abs() < 1e-6);
        let found = solver.eigenvalues(4, Combinatorial);
        assert!(
            matches!(found, Err(Error::Inaccurate { wanted, reached, .. }) if reached > wanted),
            "{found:?}"
        );
    });
}
