//! Many small graphs in one call give what an index of each would.

use ctd::{Batch, EdgeRows, Graph, Index, Measure, Options};

#[test]
fn measures_match_the_whole_graphs_index() {
    const SIZE: u32 = 12;
    // Each graph has loops and several components, and weights that span more decades than the last one's.
    let (mut ends, mut weights) = (Vec::new(), Vec::new());
    for (graph, edge) in (0..30).flat_map(|graph| (0..15).map(move |edge| (graph, edge))) {
        let draw =
            |salt: u32| ((graph * 15 + edge) * 3 + salt).wrapping_pow(3).wrapping_mul(0x9e37_79b1) >> 16;
        ends.push([0, 1].map(|end| graph * SIZE + draw(end) % SIZE));
        weights.push(10f64.powf(f64::from(draw(2) % 100 * graph) / 200.0));
    }
    let (nodes, duplicates) = (Some(30 * SIZE as usize), Some(ctd::Duplicates::Sum));
    let rows = EdgeRows { ends, weights: Some(weights), nodes, duplicates, ..EdgeRows::default() };
    let whole = Graph::from_rows(rows).unwrap();
    let batch = Batch::new(&whole, &whole.nodes().map(|node| node / SIZE).collect::<Vec<_>>()).unwrap();
    let pairs: Vec<_> = whole.nodes().flat_map(|u| (0..SIZE).map(move |v| [u, u - u % SIZE + v])).collect();
    let index = Index::build(whole, &Options::default()).unwrap();
    for measure in [Measure::Resistance, Measure::Commute, Measure::Euclidean, Measure::Hitting] {
        let found = batch.distances(measure, &Options::default()).unwrap();
        assert_eq!(found.len(), pairs.len());
        for (found, expected) in found.into_iter().zip(index.distances(&pairs, measure).unwrap()) {
            assert!(
                found == expected || (found / expected - 1.0).abs() < 2e-6,
                "{measure}: {found}, {expected}"
            );
        }
    }
}
