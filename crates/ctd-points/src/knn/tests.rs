use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

const DEFAULT: Weighting = Weighting::Gaussian { sigma: None };

fn graph(coordinates: &[f64], dimensions: usize, k: usize, weighting: Weighting) -> Result<KnnGraph> {
    Points::new(coordinates, dimensions)?.knn_graph(k, weighting, &Monitor::default())
}

/// Every joined pair and its squared distance, by comparing all points.
fn brute_force(coordinates: &[f64], dimensions: usize, k: usize) -> BTreeMap<Pair, f64> {
    let points = || coordinates.chunks(dimensions).zip(0..);
    let mut edges = BTreeMap::new();
    let firsts: Vec<_> = points().filter(|&(b, v)| points().find(|p| p.0 == b).unwrap().1 == v).collect();
    for (a, u) in points() {
        let square = |b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum();
        let mut others: Vec<(f64, Node)> =
            firsts.iter().filter(|p| p.1 != u).map(|&(b, v)| (square(b), v)).collect();
        if k < others.len() {
            others.select_nth_unstable_by(k, |a, b| a.partial_cmp(b).unwrap());
        }
        edges.extend(others.iter().take(k).map(|&(square, v)| ([u.min(v), u.max(v)], square)));
    }
    edges
}

#[test]
fn agrees_with_brute_force() {
    type Coordinate = fn(usize, f64) -> f64;
    let kinds: [(&str, Coordinate); 6] = [
        ("uniform", |_, x| x),
        ("ties", |_, x| (3.0 * x).floor()),
        ("copies", |point, x| if point % 3 == 0 { x } else { (point % 2) as f64 }),
        ("far clusters", |point, x| (point % 5) as f64 * 1e9 + x),
        ("near ties", |_, x| (2.0 * x).floor() + 1e-8 * x),
        ("many scales", |point, x| x * 1e10f64.powi(point as i32 % 7 - 3)),
    ];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (name, kind) in kinds {
        for (count, dimensions, k) in
            [(2, 1, 1), (33, 2, 50), (700, 1, 4), (900, 3, 7), (500, 10, 40), (40, 70, 39), (2100, 13, 5)]
        {
            let coordinates: Vec<_> =
                (0..count * dimensions).map(|i| kind(i / dimensions, rng.random())).collect();
            let KnnGraph { rows, sigma, .. } = graph(&coordinates, dimensions, k, DEFAULT).unwrap();
            let expected = brute_force(&coordinates, dimensions, k);
            assert_eq!(rows.ends.len(), expected.len(), "{name}, {count} × {dimensions}");
            for ([u, v], weight) in rows.ends.into_iter().zip(rows.weights.unwrap()) {
                let square = expected[&[u.min(v), u.max(v)]];
                assert!(
                    (weight - (-square / sigma.unwrap().powi(2)).max(-4.0).exp()).abs() < 1e-12,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn copies_choose_the_first() {
    for dimensions in [2, 20] {
        let rows = graph(&vec![7.0; 100_000 * dimensions], dimensions, 2, DEFAULT).unwrap().rows;
        assert_eq!(rows.ends.len(), 100_000 - 1);
        assert!(rows.ends.iter().all(|&[u, v]| u.min(v) == 0));
        assert!(rows.weights.unwrap().iter().all(|&weight| weight == 1.0));
    }
}

#[test]
fn the_unit_of_length_does_not_matter() {
    for unit in [1e-300, 1.0, 1e130] {
        let line = [0.0, 3.0, 4.0, 9.0].map(|x| x * unit);
        let rows = graph(&line, 1, 1, Weighting::Gaussian { sigma: Some(2.0 * unit) }).unwrap().rows;
        assert_eq!(rows.ends, [[0, 1], [1, 2], [3, 2]]);
        for (weight, square) in rows.weights.unwrap().iter().zip([9.0, 1.0, 25.0]) {
            assert!((weight.ln() + square / 4.0).abs() < 1e-12);
        }
    }
}

#[test]
fn an_outlier_stays_attached() {
    let line: Vec<f64> = (0..100).map(f64::from).chain([1e12]).collect();
    let weights = graph(&line, 1, 3, DEFAULT).unwrap().rows.weights.unwrap();
    assert!(weights.iter().all(|&weight| weight > 0.018));
}

#[test]
fn far_outliers_leave_the_other_weights_as_they_were() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for dimensions in [2, 30] {
        let mut cloud: Vec<f64> = (0..300 * dimensions).map(|_| rng.random()).collect();
        let before = graph(&cloud, dimensions, 8, DEFAULT).unwrap().rows.weights.unwrap();
        for place in [3.0, -1e3, 1e9] {
            cloud.extend(vec![place; dimensions]);
            let after = graph(&cloud, dimensions, 8, DEFAULT).unwrap().rows.weights.unwrap();
            assert!(
                before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-12),
                "{place}"
            );
        }
    }
}

#[test]
fn any_number_of_copies_leaves_a_lattice_connected() {
    for copies in [2, 4, 30] {
        let places = (0..100 * copies).flat_map(|point| [point % 10, point / 10 % 10].map(f64::from));
        let rows = graph(&Vec::from_iter(places), 2, 6, DEFAULT).unwrap().rows;
        assert_eq!(ctd_core::Graph::from_rows(rows).unwrap().components().count(), 1, "{copies}");
    }
}

#[test]
fn an_outline_in_a_flat_image_is_weak_but_not_cut() {
    let mut squares = vec![0.0; 20_000];
    assert_eq!(Gaussian::for_pixels(&squares, None).unwrap().sigma(), 1.0);
    squares[..100].fill(3.0);
    for sigma in [None, Some(0.01)] {
        let mut weights = squares.clone();
        Gaussian::for_pixels(&squares, sigma).unwrap().weigh(&mut weights);
        assert_eq!((weights[0], weights[100]), (1e-3, 1.0));
    }
}

#[test]
fn strong_outlines_do_not_hide_the_soft_ones_of_a_photograph() {
    let (noise, soft, strong) = (vec![4.0; 18_000], vec![100.0; 1000], vec![40_000.0; 1000]);
    let mut squares = [noise, soft, strong].concat();
    Gaussian::for_pixels(&squares, None).unwrap().weigh(&mut squares);
    assert!(squares[0] > 0.5 && squares[18_000] == 1e-3, "{}, {}", squares[0], squares[18_000]);
}

#[test]
fn too_few_points_have_no_edges() {
    for points in [&[][..], &[1.0]] {
        let KnnGraph { rows, k, .. } = graph(points, 1, 3, Weighting::None).unwrap();
        assert_eq!((rows.ends.len(), rows.nodes, rows.weights, k), (0, Some(points.len()), None, 0));
    }
}

#[test]
fn bad_arguments_are_refused() {
    for value in [f64::NAN, f64::NEG_INFINITY, 1e200] {
        assert!(matches!(
            Points::new(&[0.0, 1.0, 2.0, value], 2),
            Err(Error::BadCoordinate { point: 1, .. })
        ));
    }
    assert!(Points::new(&[0.0; 3], 2).is_err() && Points::new(&[], 0).is_err());
    assert!(graph(&[0.0, 1.0], 1, 0, DEFAULT).is_err());
    assert!(graph(&[0.0, 1.0], 1, 1, Weighting::Gaussian { sigma: Some(0.0) }).is_err());
}

#[test]
fn a_search_can_be_cancelled() {
    let coordinates: Vec<f64> = (0..4000).map(f64::from).collect();
    let monitor = Monitor::new(|event| match event {
        ctd_core::Event::Advanced(1..) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    for dimensions in [2, 40] {
        let result = Points::new(&coordinates, dimensions).unwrap().knn_graph(3, DEFAULT, &monitor);
        assert_eq!(result.unwrap_err(), Error::Cancelled);
    }
}
