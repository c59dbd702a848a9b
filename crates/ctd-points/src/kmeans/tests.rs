use std::ops::ControlFlow;

use rand::RngExt;

use super::*;
use crate::points::squared_distance;

fn cluster(coordinates: &[f64], dimensions: usize, clusters: usize) -> Clustering {
    KMeans::new(clusters).run(Points::new(coordinates, dimensions).unwrap(), &Monitor::default()).unwrap()
}

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    Random::seed_from_u64(seed).random_iter().take(count).collect()
}

#[test]
fn finds_the_optimum_on_a_line() {
    for seed in 0..20 {
        let mut line = uniform(12, seed);
        line.sort_by(f64::total_cmp);
        let spread = |run: &[f64]| {
            let mean = run.iter().sum::<f64>() / run.len() as f64;
            run.iter().map(|x| (x - mean).powi(2)).sum::<f64>()
        };
        // On a line, the best clusters are runs.
        let cuts = (1..11).flat_map(|a| (a + 1..12).map(move |b| (a, b)));
        let best = cuts.map(|(a, b)| spread(&line[..a]) + spread(&line[a..b]) + spread(&line[b..]));
        let kmeans = KMeans { clusters: 3, restarts: 100, seed };
        let found = kmeans.run(Points::new(&line, 1).unwrap(), &Monitor::default()).unwrap();
        assert!((found.inertia - best.fold(f64::INFINITY, f64::min)).abs() < 1e-12);
    }
}

#[test]
fn a_sample_keeps_tiny_clusters_far_out() {
    // As in a spectral embedding, a cluster of n points lies 1/√n along an axis of its own.
    let sizes = [60_000, 30_000, 9_000, 40, 3, 2];
    let labels: Vec<u32> = sizes.iter().zip(0..).flat_map(|(&size, label)| vec![label; size]).collect();
    let mut coordinates: Vec<f64> = uniform(6 * labels.len(), 1).iter().map(|x| 1e-3 * x).collect();
    for (point, &label) in coordinates.chunks_mut(6).zip(&labels) {
        point[label as usize] += (sizes[label as usize] as f64).powf(-0.5);
    }
    let found = cluster(&coordinates, 6, 6);
    assert!(found.sizes == sizes && found.labels == labels, "{:?}", found.sizes);
}

#[test]
fn nearly_every_point_ends_at_its_nearest_mean() {
    let coordinates = uniform(3 * 20_000, 2);
    let Clustering { labels, sizes, inertia } = cluster(&coordinates, 3, 11);
    let points = || coordinates.chunks(3).zip(labels.iter().map(|&label| label as usize));
    let mut means = [[0.0; 3]; 11];
    for (point, label) in points() {
        (0..3).for_each(|axis| means[label][axis] += point[axis] / sizes[label] as f64);
    }
    let own: f64 = points().map(|(point, label)| squared_distance(point, &means[label])).sum();
    let least = |point| means.iter().map(|mean| squared_distance(point, mean)).fold(f64::INFINITY, f64::min);
    assert!((inertia / own - 1.0).abs() < 1e-10);
    assert!(points().map(|(point, _)| least(point)).sum::<f64>() > own * (1.0 - 1e-4));
}

#[test]
fn no_cluster_is_empty_while_distinct_points_remain() {
    // The sample is unlikely to hold the points that differ, since the outlier takes all its attention.
    let mut line = vec![0.1; 200_000];
    line[..4].copy_from_slice(&[0.2, 1e9, 0.3, 0.3]);
    for clusters in [4, 7] {
        let found = cluster(&line, 1, clusters);
        assert_eq!((&found.sizes[..], &found.labels[..5]), (&[199_996, 2, 1, 1][..], &[2, 3, 1, 1, 0][..]));
    }
    assert_eq!(cluster(&[5.0, 3.0, 4.0], 1, usize::MAX).labels, [0, 1, 2]);
    assert_eq!(cluster(&[], 2, 3), Clustering::default());
}

#[test]
fn the_thread_count_does_not_matter() {
    let coordinates = uniform(2 * 30_000, 3);
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let [one, three] = [1, 3].map(|threads| pool(threads).install(|| cluster(&coordinates, 2, 5)));
    assert!(one == three);
}

#[test]
fn refuses_no_clusters_and_can_be_cancelled() {
    let points = Points::new(&[0.0, 1.0], 1).unwrap();
    assert!(matches!(KMeans::new(0).run(points, &Monitor::default()), Err(Error::Invalid(_))));
    assert_eq!(KMeans::new(1).run(points, &Monitor::new(|_| ControlFlow::Break(()))), Err(Error::Cancelled));
}
