#![no_main]

use ctd_io::{Ids, PairReader, Unknown, read_currents, read_fixed, read_grounds, read_nodes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words = || Ids::from_strings(["a", "b", "a b", "#c", "é"]).expect("they are distinct");
    let ids = if bytes.len() % 2 == 0 { Ids::indices(10) } else { words() };
    let unknown = Unknown::ALL[bytes.len() % 3];
    ctd_fuzz::with_file(bytes, |path| {
        for batch in PairReader::open(path, &ids, unknown).into_iter().flatten().flatten() {
            assert_eq!(batch.spread(vec![0.0; batch.pairs.len()]).len(), batch.targets.len());
        }
        if let Ok(nodes) = read_nodes(path, &ids, unknown) {
            (0..nodes.list.len())
                .for_each(|row| assert_eq!(ids.find(&nodes.list.name(row)), nodes.list.node(row)));
        }
        for boundary in [read_fixed(path, &ids), read_grounds(path, &ids)].into_iter().flatten() {
            assert!(boundary.values.is_sorted_by(|a, b| a.0 < b.0));
        }
        if let Ok(currents) = read_currents(path, &ids) {
            assert_eq!(currents.column(currents.width() - 1).len(), ids.len());
        }
    });
});
