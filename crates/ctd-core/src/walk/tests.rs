use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

const FROM_ZERO: Walks<'_> = Walks { start: &[0], steps: None, until: None, count: 1, seed: 1 };

fn path(nodes: Node) -> Graph {
    Graph::from_edges((1..nodes).map(|u| (u - 1, u, 1.0))).unwrap()
}

fn visits(graph: &Graph, walks: Walks<'_>) -> Result<Vec<Visit>> {
    let mut all = Vec::new();
    Walker::new(graph).walk(&walks, &Budget::new(u64::MAX), &Monitor::default(), |batch| {
        assert!((1..=BATCH).contains(&batch.len()));
        all.extend_from_slice(batch);
        Ok::<(), Error>(())
    })?;
    Ok(all)
}

#[test]
fn steps_follow_the_weights_at_any_scale() {
    let weights = [3.0, 0.01, 10.0, 1.0, 1e-14, 5.99, 20.0];
    for scale in [1e-305, 1.0, 1e305] {
        // The first edge is a loop.
        let star = Graph::from_edges((0..).zip(weights).map(|(v, weight)| (0, v, weight * scale))).unwrap();
        let mut counts = [0.0; 7];
        for visit in visits(&star, Walks { steps: Some(1), count: 100_000, ..FROM_ZERO }).unwrap() {
            counts[visit.node as usize] += visit.step as f64;
        }
        for (count, weight) in counts.iter().zip(weights) {
            let expected = 100_000.0 * weight / 40.0;
            assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{counts:?}");
        }
    }
}

#[test]
fn mean_lengths_are_the_hitting_times() {
    let cycle = Graph::from_edges((0..12).map(|u| (u, (u + 1) % 12, 1.0))).unwrap();
    let looped = Graph::from_edges([(0, 1, 1.0), (1, 2, 2.0), (1, 1, 3.0)]).unwrap();
    for (graph, target, hitting) in [(path(9), 8, 8.0 * 8.0), (cycle, 5, 5.0 * 7.0), (looped, 2, 4.5)] {
        let visits = visits(&graph, Walks { until: Some(&[target]), count: 20_000, ..FROM_ZERO }).unwrap();
        assert_eq!(visits.iter().filter(|visit| visit.node == target).count(), 20_000);
        let mean = visits.len() as f64 / 20_000.0 - 1.0;
        assert!((mean / hitting - 1.0).abs() < 0.025, "{mean} against {hitting}");
    }
}

#[test]
fn visits_come_in_order_along_edges_even_past_the_room_held() {
    let steps = HELD / LANES as u64 + 10;
    let walks = Walks { steps: Some(steps), count: LANES as u64, ..FROM_ZERO };
    let (mut seen, mut at) = (0, 0);
    let check = |batch: &[Visit]| {
        for &Visit { walk, step, node } in batch {
            assert_eq!(walk * (steps + 1) + step, seen);
            assert!(if step == 0 { node == 0 } else { node.abs_diff(at) == 1 });
            (seen, at) = (seen + 1, node);
        }
        Ok::<(), Error>(())
    };
    Walker::new(&path(50)).walk(&walks, &Budget::new(u64::MAX), &Monitor::default(), check).unwrap();
    assert_eq!(seen, walks.count * (steps + 1));
}

#[test]
fn a_walk_depends_only_on_the_seed_and_its_number() {
    let graph = path(20);
    let walks = Walks { until: Some(&[19]), count: 300, ..FROM_ZERO };
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let [mut one, three] = [1, 3].map(|threads| pool(threads).install(|| visits(&graph, walks)).unwrap());
    assert!(one == three && one != visits(&graph, Walks { seed: 2, ..walks }).unwrap());
    one.retain(|visit| visit.walk < 70 && visit.step <= 100);
    assert!(one == visits(&graph, Walks { steps: Some(100), count: 70, ..walks }).unwrap());
}

#[test]
fn a_walk_leaves_a_set_by_the_stationary_chances_and_ends_at_any_member() {
    let walks = Walks { start: &[0, 2], until: Some(&[0, 4, 5]), count: 30_000, ..FROM_ZERO };
    let visits = visits(&path(6), walks).unwrap();
    let share = |is: fn(&Visit) -> bool| visits.iter().filter(|visit| is(visit)).count() as f64 / 30_000.0;
    assert!((share(|visit| visit.step == 0 && visit.node == 2) - 2.0 / 3.0).abs() < 0.01);
    assert!((share(|visit| visit.node == 4) - 1.0 / 3.0).abs() < 0.01);
    assert_eq!((share(|visit| visit.node % 4 == 0), share(|visit| visit.node == 5)), (1.0, 0.0));
}

#[test]
fn walks_that_cannot_move_or_arrive() {
    let graph = Graph::from_edges([(0, 1, 1.0), (3, 4, 1.0)]).unwrap();
    let length = |walks| visits(&graph, walks).map(|visits| visits.len());
    assert_eq!(length(Walks { until: Some(&[3]), ..FROM_ZERO }), Err(Error::Unreachable { from: 0, to: 3 }));
    assert_eq!(length(Walks { until: Some(&[3]), steps: Some(5), ..FROM_ZERO }), Ok(6));
    assert_eq!(length(Walks { until: Some(&[0]), ..FROM_ZERO }), Ok(1));
    assert_eq!(length(Walks { start: &[2], steps: Some(5), count: 3, ..FROM_ZERO }), Ok(3));
    assert_eq!(length(Walks { steps: Some(5), count: 0, ..FROM_ZERO }), Ok(0));
    assert!(matches!(
        length(Walks { until: Some(&[5]), ..FROM_ZERO }),
        Err(Error::NoSuchNode { node: 5, .. })
    ));
    assert!(matches!(length(FROM_ZERO), Err(Error::Invalid(_))));
}

#[test]
fn an_endless_walk_stops_for_the_monitor_or_the_sink() {
    let (walker, walks) = (Walker::new(&path(3)), Walks { steps: Some(u64::MAX), count: 16, ..FROM_ZERO });
    let events = AtomicUsize::new(0);
    let impatient = Monitor::new(move |_| match events.fetch_add(1, Ordering::Relaxed) {
        ..40 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    assert_eq!(walker.walk(&walks, &Budget::new(u64::MAX), &impatient, |_| Ok(())), Err(Error::Cancelled));
    assert_eq!(
        walker.walk(&walks, &Budget::new(u64::MAX), &Monitor::default(), |_| Err(Error::NoCosts)),
        Err(Error::NoCosts)
    );
}
