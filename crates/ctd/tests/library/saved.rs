//! Saving an index, and opening it whole or damaged.

use std::fs;
use std::path::{Path, PathBuf};

use ctd::io::{Ids, ReadOptions};
use ctd::{EdgeRows, Graph, Index, Measure, Method, Options, Pair, Source};
use tempfile::TempDir;

const PAIRS: [Pair; 5] = [[0, 24], [7, 8], [25, 26], [3, 25], [27, 27]];

/// A weighted 5 × 5 grid with costs and a loop, a separate edge, and an isolated node.
fn sample() -> (Graph, Ids) {
    let grid =
        (0..25).flat_map(|u| [[u, u + 1], [u, u + 5]]).filter(|&[u, v]| v < 25 && (v - u == 5 || v % 5 > 0));
    let ends: Vec<Pair> = grid.chain([[25, 26], [4, 4]]).collect();
    let column = |period| Some((0..ends.len()).map(|row| (1 + row % period) as f64).collect());
    let rows =
        EdgeRows { weights: column(3), costs: column(4), nodes: Some(28), ends, ..EdgeRows::default() };
    (Graph::from_rows(rows).unwrap(), Ids::from_strings((0..28).map(|node| format!("né{node}"))).unwrap())
}

fn save(folder: &TempDir, options: Options) -> (Index, PathBuf) {
    let ((graph, ids), path) = (sample(), folder.path().join("sample.ctd"));
    let index = Index::build(graph, &options).unwrap();
    index.save(&path, &ids).unwrap();
    (index, path)
}

fn answers(index: &Index) -> ctd::Result<Vec<Vec<f64>>> {
    [Measure::Commute, Measure::Amplified, Measure::Cost]
        .iter()
        .map(|&measure| index.distances(&PAIRS, measure))
        .collect()
}

fn reopened(path: &Path) -> ctd::io::Result<Vec<Vec<f64>>> {
    let (index, ids) = Index::open(path, &Options::default())?;
    assert_eq!((ids.find("né12"), ids.name(27)), (Some(12), "né27".into()));
    Ok(answers(&index)?)
}

fn kinds() -> Vec<Options> {
    let method = |method| Options::default().method(method);
    vec![
        method(Method::Cholesky),
        method(Method::Cg),
        method(Method::Sketch).dim(16),
        method(Method::LowRank).dim(3),
    ]
}

#[test]
fn a_reopened_index_gives_the_same_answers() {
    let folder = TempDir::new().unwrap();
    for options in kinds() {
        let (index, path) = save(&folder, options);
        crate::assert_close(&reopened(&path).unwrap().concat(), &answers(&index).unwrap().concat());
    }
}

#[test]
fn a_preconditioner_is_read_and_not_made_again() {
    let folder = TempDir::new().unwrap();
    let (index, path) = save(&folder, Options::default().method(Method::Cg));
    // Another seed would make another preconditioner, and so other last digits.
    let (again, _) = Index::open(&path, &Options::default().method(Method::Cg).seed(9)).unwrap();
    assert_eq!(answers(&again), answers(&index));
    let fresh = Index::build(sample().0, &Options::default().method(Method::Cg).seed(9)).unwrap();
    assert_ne!(answers(&fresh), answers(&index));

    let (direct, _) = Index::open(&path, &Options::default().method(Method::Cholesky)).unwrap();
    crate::assert_close(&answers(&direct).unwrap().concat(), &answers(&index).unwrap().concat());
    assert_eq!(direct.report().methods, [Method::Cholesky]);
}

#[test]
fn no_damage_changes_an_answer() {
    let folder = TempDir::new().unwrap();
    for options in kinds() {
        let (_, path) = save(&folder, options);
        let (bytes, right) = (fs::read(&path).unwrap(), reopened(&path).unwrap());
        let mut refused = 0;
        for at in (0..bytes.len()).step_by(bytes.len() / 400) {
            fs::write(&path, &bytes[..at]).unwrap();
            assert!(reopened(&path).is_err(), "cut at {at}");
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << (at % 8);
            fs::write(&path, flipped).unwrap();
            match reopened(&path) {
                Ok(found) => assert_eq!(found, right, "flipped at {at}"),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "{refused}");
    }
}

/// Checksums cannot tell that a file was written with components that its edges do not bear out.
#[test]
fn false_components_are_refused() {
    let path = |last| Graph::from_edges([(0, 1, 1.0), (1, 2, 1.0), last]).unwrap();
    let (joined, apart, ids) = (path((2, 3, 1.0)), path((3, 3, 1.0)), Ids::indices(4));
    for (edges, labels) in [(&joined, &apart), (&apart, &joined)] {
        let (mut sections, mut bytes) = (ctd_core::store::Sections::default(), Vec::new());
        sections.add("graph.edges", edges.edges());
        sections.add("graph.weights", edges.weights());
        sections.add("graph.degrees", edges.degrees());
        sections.add("graph.components", labels.components().labels());
        ids.save(&mut sections);
        ctd::io::IndexFile::write_to(&mut bytes, &sections).unwrap();
        let source = Source::from_bytes(&bytes).unwrap();
        assert!(matches!(
            source.index(&Options::default()).unwrap().prepare(),
            Err(ctd::Error::Damaged { .. })
        ));
    }
}

#[test]
fn a_file_that_is_overwritten_in_use_gives_its_own_answers_or_an_error() {
    let folder = TempDir::new().unwrap();
    let (live, pairs) = (folder.path().join("live.ctd"), [[0, 1], [7, 9000], [19_999, 40]]);
    for options in [Options::default(), Options::default().dim(256)] {
        let [(old, right), (new, _)] = [1.0, 3.0].map(|weight| {
            let ladder = (0..20_000).flat_map(|u| [(u, u + 1, 1.0), (u, u + 2, weight)]);
            let index = Index::build(Graph::from_edges(ladder).unwrap(), &options).unwrap();
            index.save(&live, &Ids::indices(20_002)).unwrap();
            (fs::read(&live).unwrap(), index.distances(&pairs, Measure::Commute).unwrap())
        });
        for (replacement, is_warm) in [(&new[..], false), (&new, true), (&[], false), (&[], true)] {
            fs::write(&live, &old).unwrap();
            let (index, _) = Index::open(&live, &Options::default()).unwrap();
            if is_warm {
                assert_eq!(index.distances(&pairs, Measure::Commute).unwrap(), right);
                index.sketch().unwrap();
            }
            fs::write(&live, replacement).unwrap();
            match index.distances(&pairs, Measure::Commute) {
                Ok(found) => assert_eq!(found, right),
                Err(error) => assert!(!is_warm && error.to_string().contains("overwritten"), "{error}"),
            }
        }
    }
}

#[test]
fn a_saved_index_takes_sets_and_edits() {
    let folder = TempDir::new().unwrap();
    let (index, edit) = (folder.path().join("ring.ctd"), folder.path().join("list"));
    let ring = Graph::from_edges((0..4).map(|u| (u, (u + 1) % 4, 1.0))).unwrap();
    Index::build(ring, &Options::default()).unwrap().save(&index, &Ids::indices(4)).unwrap();
    fs::write(&edit, "0 1\n").unwrap();

    let path = Source::read(&index, &ReadOptions::default().remove(&edit)).unwrap();
    let resistance =
        path.index(&Options::default()).unwrap().distances(&[[0, 1]], Measure::Resistance).unwrap();
    assert!((resistance[0] - 3.0).abs() < 1e-6);
    let with_sets = Source::read(&index, &ReadOptions::default().sets(&edit)).unwrap();
    assert_eq!(Source::from_bytes(&with_sets.to_bytes().unwrap()).unwrap().ids.find("set:1"), Some(0));
}

#[test]
fn a_newer_version_and_reading_options_are_refused() {
    let folder = TempDir::new().unwrap();
    let (_, path) = save(&folder, Options::default());
    let refusal = Source::read(&path, &ReadOptions::default().bipartite(true)).err().unwrap();
    assert!(refusal.is_usage() && refusal.to_string().contains("--bipartite"), "{refusal}");

    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 3;
    fs::write(&path, bytes).unwrap();
    assert!(reopened(&path).unwrap_err().to_string().contains("version 3"));
}

#[test]
fn a_tighter_error_than_the_saved_one_solves_afresh() {
    let folder = TempDir::new().unwrap();
    let (_, path) = save(&folder, Options::default().method(Method::Sketch).error(0.2));
    let commutes = |options: Options| {
        let (index, _) = Index::open(&path, &options).unwrap();
        (index.distances(&PAIRS, Measure::Commute).unwrap(), index.report().methods[0])
    };
    assert_eq!(commutes(Options::default()).1, Method::Sketch);
    assert_eq!(commutes(Options::default().error(0.3)), commutes(Options::default()));
    let exact = Index::build(sample().0, &Options::default()).unwrap();
    crate::assert_close(
        &commutes(Options::default().error(1e-6)).0,
        &exact.distances(&PAIRS, Measure::Commute).unwrap(),
    );
}

/// The samples are `datasets/roads.csv` with its tolls as costs, as format version 1 saved it.
#[test]
fn files_of_version_1_open_whole() {
    let open = |name: &str| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1").join(name);
        Index::open(path, &Options::default()).unwrap()
    };
    for (name, method, commute) in [
        ("factor.ctd", Method::Cholesky, 33.919670781893),
        ("sketch.ctd", Method::Sketch, 36.303265052372),
        ("lowrank.ctd", Method::LowRank, 30.014442960381),
    ] {
        let (index, ids) = open(name);
        let pair = [["harbour", "farm"].map(|id| ids.find(id).unwrap())];
        crate::assert_close(&index.distances(&pair, Measure::Commute).unwrap(), &[commute]);
        assert_eq!(index.report().methods[0], method);
        crate::assert_close(&index.distances(&pair, Measure::Cost).unwrap(), &[19.861728395062]);
    }
}
