//! Exact queries on an index.

use ctd::{Graph, GraphMeasure, Index, Measure, Method, NodeMeasure, Options, Pairs};

use crate::assert_close;

/// A triangle with a tail.
fn kite(options: &Options) -> Index {
    Index::build(Graph::from_edges([(0, 1, 2.0), (1, 2, 1.0), (2, 0, 1.0), (2, 3, 3.0)]).unwrap(), options)
        .unwrap()
}

#[test]
fn every_query_gives_the_fractions() {
    for method in [Method::Auto, Method::Cg] {
        let index = kite(&Options::default().method(method));
        assert_close(
            &index.distances(&[[3, 0], [0, 1], [2, 2]], Measure::Resistance).unwrap(),
            &[14.0 / 15.0, 0.4, 0.0],
        );
        assert_close(&index.distances(&[[0, 3], [3, 0]], Measure::Hitting).unwrap(), &[20.0 / 3.0, 6.4]);
        assert_close(
            &index.nodes(NodeMeasure::Pinv).unwrap(),
            &[59.0 / 240.0, 59.0 / 240.0, 35.0 / 240.0, 75.0 / 240.0],
        );
        assert_close(
            &[GraphMeasure::Kirchhoff, GraphMeasure::Kemeny]
                .map(|measure| index.info(measure).unwrap().value),
            &[3.8, 3.1],
        );
        assert_close(&index.solve(&[0.0, 0.0, 3.0, -3.0], 1).unwrap(), &[0.25, 0.25, 0.25, -0.75]);
    }
}

#[test]
fn selections_list_their_pairs_in_order() {
    let index = kite(&Options::default());
    let listed = |pairs: Pairs<'_>| {
        let all: Vec<_> = pairs.batches(index.graph()).flat_map(|batch| batch.into_owned()).collect();
        assert_eq!(all.len() as u64, pairs.count(index.graph()));
        all
    };
    assert_eq!(listed(Pairs::Among(&[3, 0, 1])), [[3, 0], [3, 1], [0, 1]]);
    assert_eq!(listed(Pairs::Between(&[0, 1], &[3, 2])), [[0, 3], [0, 2], [1, 3], [1, 2]]);
    assert_eq!(listed(Pairs::Edges), [[0, 1], [1, 2], [2, 0], [2, 3]]);
    assert!(listed(Pairs::Among(&[])).is_empty());
}

#[test]
fn contradictory_options_are_refused() {
    let plain = Options::default;
    for options in [
        plain().error(0.0),
        plain().error(f64::NAN),
        plain().dim(4).error(0.1),
        plain().dim(4).method(Method::Cg),
    ] {
        assert!(options.validate().is_err(), "{options:?}");
    }
}

/// In the square of a long cycle nothing can be peeled, and R(u, v) = (1/n) Σ_k (2 − 2 cos θd) / λ_k.
#[test]
fn threads_share_an_index_that_none_has_prepared() {
    const NODES: u32 = 500;
    let edges = (0..NODES).flat_map(|u| [1, 2].map(|step| (u, (u + step) % NODES, 1.0)));
    let graph = Graph::from_edges(edges).unwrap();
    let resistance = |apart: u32| {
        let angles = (1..NODES).map(|k| std::f64::consts::TAU * f64::from(k) / f64::from(NODES));
        let term =
            |angle: f64| (1.0 - (angle * f64::from(apart)).cos()) / (2.0 - angle.cos() - (2.0 * angle).cos());
        angles.map(term).sum::<f64>() / f64::from(NODES)
    };
    for method in [Method::Cg, Method::Cholesky] {
        let index = &Index::build(graph.clone(), &Options::default().method(method)).unwrap();
        std::thread::scope(|scope| {
            for apart in [1, 7, 100, 250] {
                scope.spawn(move || {
                    assert_close(
                        &[index.distance([3, 3 + apart], Measure::Resistance).unwrap()],
                        &[resistance(apart)],
                    );
                });
            }
        });
        assert_eq!(index.report().methods, [method]);
    }
}

#[test]
fn a_sketched_embedding_reports_its_own_error() {
    let index = kite(&Options::default());
    index.embed(50, ctd::EmbeddingKind::Sketch, ctd::Laplacian::Combinatorial).unwrap();
    let report = index.report();
    assert_eq!((report.methods[0], report.dim, report.error), (Method::Sketch, Some(50), 0.2));
}

#[test]
fn a_low_rank_index_reports_a_sketched_embedding_too() {
    let index = kite(&Options::default().method(Method::LowRank).dim(3));
    index.prepare().unwrap();
    index.embed(50, ctd::EmbeddingKind::Sketch, ctd::Laplacian::Combinatorial).unwrap();
    let report = index.report();
    assert_eq!((&report.methods[..2], report.error), (&[Method::Sketch, Method::LowRank][..], 0.2));
}
