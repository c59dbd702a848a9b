//! The Laplacian product, the two factorisations and a block of solves, on every family.
//!
//! `cargo bench -p ctd-bench`; `CTD_BENCH_NODES` sets the size, 100,000 by default.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use ctd::{Graph, Index, Measure, Method, Options, Pair};
use ctd_bench::Family;

/// One block of the iterative solver on each of two threads.
const PAIRS: u32 = 32;

fn bench_family(criterion: &mut Criterion, family: Family, graph: &Graph) {
    let mut group = criterion.benchmark_group(family.word());
    group.sample_size(10).throughput(Throughput::Elements(graph.edge_count() as u64));
    let x: Vec<f64> = graph.nodes().map(f64::from).collect();
    group.bench_function("laplacian product", |bench| bench.iter(|| graph.laplacian_product(black_box(&x))));

    // Node numbers are shuffled, so these are random pairs.
    let pairs: Vec<Pair> = (0..PAIRS).map(|i| [2 * i, 2 * i + 1]).collect();
    let is_planar = matches!(family, Family::Grid | Family::Raster | Family::Road);
    for method in [Method::Cg].into_iter().chain(is_planar.then_some(Method::Cholesky)) {
        let build =
            || Index::build(graph.clone(), &Options::default().method(method)).expect("it fits in memory");
        group.bench_function(format!("{method} factorisation"), |bench| bench.iter(build));
        let index = build();
        group.bench_function(format!("{method} solves"), |bench| {
            bench.iter(|| index.distances(&pairs, Measure::Resistance))
        });
    }
}

fn main() {
    let nodes =
        std::env::var("CTD_BENCH_NODES").map_or(100_000, |nodes| nodes.parse().expect("a number of nodes"));
    let mut criterion = Criterion::default().configure_from_args();
    for &family in Family::ALL {
        bench_family(&mut criterion, family, &family.generate(nodes, 1).expect("a size within the limits"));
    }
    criterion.final_summary();
}
