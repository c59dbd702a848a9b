//! What a run tells on standard error and in its report.

use crate::folder::{Folder, tangle};

#[test]
fn the_account_tells_what_was_read_and_how_it_was_answered() {
    let folder = Folder::new();
    let (_, account) =
        folder.run("distance datasets/roads.csv harbour farm --method cg --report report.json");
    for fact in ["6 nodes, 8 edges, 1 component", "resistances from", "method cg", "at most 1e-6", "took "] {
        assert!(account.contains(fact), "{fact} in {account}");
    }
    assert!(!account.contains(['\r', '\x1b']), "a log gets no progress bar");

    let report = folder.json("report.json");
    assert_eq!((&report["command"], &report["methods"][0]), (&"distance".into(), &"cg".into()));
    assert_eq!((&report["nodes"], &report["error"]), (&6.into(), &1e-6.into()));
    assert_eq!(report["input"]["inverted"], true);
    assert!(account.contains(report["simd"].as_str().unwrap()));
}

#[test]
fn quiet_silences_the_account_but_not_the_report() {
    let folder = Folder::new();
    assert_eq!(folder.run("distance path.txt a who --unknown nan -q --report report.json").1, "");
    assert!(folder.json("report.json")["notes"][0].as_str().unwrap().contains("unknown id"));
}

#[test]
fn the_error_stated_is_that_of_the_result() {
    let folder = Folder::new();
    assert!(folder.run("embed path.txt --dim 8 --kind sketch").1.contains("relative error 0.5 "));
    assert!(folder.run("spectrum path.txt -k 3").1.contains("relative error at most 1e-6"));
    assert!(!folder.run("cluster path.txt -k 3").1.contains("error"));
}

#[test]
fn a_sketch_reports_its_columns_and_the_error_reached() {
    let folder = Folder::new().with("g.txt", tangle(500));
    let (_, account) = folder.run("distance g.txt --edges --method sketch --error 0.1 --report report.json");
    let report = folder.json("report.json");
    assert!(account.contains(&format!("{} columns", report["dim"])), "{account}");
    assert!((0.001..=0.1).contains(&report["error"].as_f64().unwrap()), "{report}");
}
