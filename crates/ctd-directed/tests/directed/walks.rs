//! Simulated walks against the solvers.

use ctd_core::walk::{Visit, Walks};
use ctd_core::{Error, Job, Measure, Result};
use ctd_directed::{Chains, Digraph};

use crate::graphs::{seeded, tangle};
use crate::{prepare, values};

const FROM_ZERO: Walks<'_> = Walks { start: &[0], steps: None, until: None, count: 20_000, seed: 1 };

/// The last visit of each walk.
fn ends(chains: &Chains, walks: Walks<'_>) -> Result<Vec<Visit>> {
    let mut ends: Vec<Visit> = Vec::new();
    chains.walk(&walks, &Job::default(), |visits| {
        for &visit in visits {
            if let Some(last) = ends.pop_if(|last| last.walk == visit.walk) {
                assert!(chains.graph().row(last.node).any(|(head, _)| head == visit.node));
            }
            ends.push(visit);
        }
        Ok::<(), Error>(())
    })?;
    Ok(ends)
}

#[test]
fn their_mean_length_is_the_hitting_time() {
    let chains = prepare(&Digraph::from_arcs(tangle(30, 1.0, &mut seeded(1))).unwrap(), None);
    let ends = ends(&chains, Walks { until: Some(&[17]), ..FROM_ZERO }).unwrap();
    let mean = ends.iter().map(|end| end.step as f64).sum::<f64>() / ends.len() as f64;
    assert!((mean / values(&chains, &[[0, 17]], Measure::Hitting)[0] - 1.0).abs() < 0.04, "{mean}");
}

#[test]
fn they_stop_at_dead_ends_and_start_by_their_shares() {
    let arcs = [(0, 1, 1.0), (0, 2, 3.0), (3, 4, 1.0), (4, 3, 1.0), (4, 4, 2.0)];
    let chains = prepare(&Digraph::from_arcs(arcs).unwrap(), None);
    let share_at =
        |ends: &[Visit], node| ends.iter().filter(|end| end.node == node).count() as f64 / ends.len() as f64;
    let stopped = ends(&chains, Walks { steps: Some(9), ..FROM_ZERO }).unwrap();
    assert!(stopped.iter().all(|end| end.step == 1) && (share_at(&stopped, 2) - 0.75).abs() < 0.02);
    let starts = ends(&chains, Walks { start: &[0, 3, 4], steps: Some(0), ..FROM_ZERO }).unwrap();
    assert!(share_at(&starts, 0) == 0.0 && (share_at(&starts, 4) - 0.75).abs() < 0.02);
    assert_eq!(
        ends(&chains, Walks { until: Some(&[2]), ..FROM_ZERO }),
        Err(Error::MayNotArrive { from: 0, to: 2 })
    );
    assert!(ends(&chains, Walks { until: Some(&[1, 2]), ..FROM_ZERO }).is_ok());
}
