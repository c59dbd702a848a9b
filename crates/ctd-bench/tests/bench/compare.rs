//! `compare` and `scale`, through the program.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn run(folder: &TempDir, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_ctd-bench")).args(arguments).current_dir(folder).output().unwrap()
}

fn study(folder: &TempDir, arguments: &[&str]) -> Value {
    let output = run(
        folder,
        &[&["compare", "-o", "report.html", "--json", "report.json", "--pairs", "5000"], arguments].concat(),
    );
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&fs::read(folder.path().join("report.json")).unwrap()).unwrap()
}

fn figure(study: &Value, method: &str, dim: Option<u64>, path: &str) -> f64 {
    let mut trials = study["trials"].as_array().unwrap().iter();
    let trial = trials.find(|trial| trial["method"] == method && trial["dim"].as_u64() == dim).unwrap();
    trial.pointer(path).unwrap().as_f64().unwrap()
}

#[test]
fn errors_on_a_family_follow_the_theory() {
    let study =
        study(&TempDir::new().unwrap(), &["social", "--size", "2000", "--dims", "32,512", "--ranks", "4"]);
    let error = |method, dim| figure(&study, method, Some(dim), "/pairs/rms");
    for dim in [32, 512] {
        let bound = (2.0 / dim as f64).sqrt();
        assert!(
            (0.5 * bound..1.2 * bound).contains(&error("plain-sketch", dim)),
            "{}",
            error("plain-sketch", dim)
        );
        assert!(error("sketch", dim) < 0.6 * error("plain-sketch", dim));
    }
    assert!(error("low-rank", 4) > 0.5);
    assert_eq!(
        [figure(&study, "exact", None, "/edges/worst"), figure(&study, "exact", None, "/recall")],
        [0.0, 1.0]
    );
    for verdict in study["verdicts"].as_array().unwrap() {
        for job in ["pairs", "edges"] {
            let allowed = verdict["error"].as_f64().unwrap_or(2e-6);
            assert!(verdict[job]["error"].as_f64().unwrap() <= 1.3 * allowed, "{verdict}");
        }
    }
}

#[test]
fn a_file_is_read_with_ctds_options_and_its_name_stays_text() {
    let (folder, name) = (TempDir::new().unwrap(), "<b>&path.txt");
    fs::write(folder.path().join(name), "a b 2\nb c 2\nx y 1\n").unwrap();
    let study = study(&folder, &[name, "--weights", "resistance"]);
    // On this path every pair has R = 2 or 4, and the degrees give 3 or 4.
    assert_eq!((study["nodes"].as_u64(), figure(&study, "degrees", None, "/edges/rms")), (Some(3), 0.5));
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(
        page.contains("&lt;b&gt;&amp;path.txt") && !page.contains(name) && page.matches("<svg").count() == 3
    );

    fs::write(folder.path().join("loop.txt"), "a a\n").unwrap();
    assert_eq!(run(&folder, &["compare", "loop.txt"]).status.code(), Some(1));
}

#[test]
fn scale_has_a_row_for_each_size_thread_count_and_job() {
    let output = run(
        &TempDir::new().unwrap(),
        &["scale", "grid", "--nodes", "100,400", "--threads", "1,2", "--sketched", "50"],
    );
    let table = String::from_utf8(output.stdout).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows[0], ["family", "method", "nodes", "edges", "threads", "pairs", "seconds", "peak_mb"]);
    assert_eq!((rows.len(), &rows[8][2..6]), (9, &["400", "760", "2", "50"][..]));
    assert!(rows[8][1].starts_with("sketch"));
}
