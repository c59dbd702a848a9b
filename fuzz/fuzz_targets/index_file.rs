//! Alters a saved index and mends its checksums, so that the checks behind them are reached.

#![no_main]

use ctd::{Index, Laplacian, Measure, Nearest, NodeMeasure, Options};

const SAMPLES: [&[u8]; 5] = [
    include_bytes!("../../crates/ctd/tests/version-1/factor.ctd"),
    include_bytes!("../../crates/ctd/tests/version-1/sketch.ctd"),
    include_bytes!("../../crates/ctd/tests/version-1/lowrank.ctd"),
    include_bytes!("../../crates/ctd/tests/version-2/arcs.ctd"),
    include_bytes!("../../crates/ctd/tests/version-2/reversible.ctd"),
];

fn number(file: &[u8], at: usize, bytes: usize) -> Option<usize> {
    Some(file.get(at..at + bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// No section of the samples has more than one piece.
fn mend(file: &mut [u8]) -> Option<()> {
    let sections = number(file, 24, 4)?;
    let mut next = 32 + 64 * sections;
    for entry in (0..sections).map(|section| 32 + 64 * section) {
        let (start, length) = (number(file, entry + 48, 8)?, number(file, entry + 56, 8)?);
        if length > 0 {
            let checksum = crc32fast::hash(file.get(start..start.checked_add(length)?)?);
            file.get_mut(next..next + 4)?.copy_from_slice(&checksum.to_le_bytes());
            next += 4;
        }
    }
    let checksum = crc32fast::hash(file.get(16..next)?);
    file[12..16].copy_from_slice(&checksum.to_le_bytes());
    Some(())
}

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let mut file = SAMPLES[edits.len() % SAMPLES.len()].to_vec();
    for edit in edits.chunks_exact(3) {
        let at = usize::from(u16::from_le_bytes([edit[0], edit[1]])) % file.len();
        file[at] = edit[2];
    }
    mend(&mut file);
    ctd_fuzz::with_file(&file, |path| {
        let Ok((index, ids)) = Index::open(path, &Options::default()) else { return };
        let graph = index.graph();
        graph.nodes().for_each(|node| _ = ids.find(&ids.name(node)));
        _ = index.estimates(&[[0, 5], [1, 2]], Measure::ALL);
        _ = index.distances(graph.edges(), Measure::Commute);
        _ = index.nodes(NodeMeasure::Closeness);
        _ = index.nearest(&[0], &Nearest::new(2));
        _ = index.spectrum(3, Laplacian::Normalized);
    });
});
