//! Wrong calls end with 2 and failures with 1. Neither prints a table or leaves a file.

use crate::folder::{Folder, tangle};

#[test]
fn a_wrong_call_is_refused_before_the_graph_is_read() {
    let folder = Folder::new().with("bad.txt", "a b -1\n");
    for (call, words) in [
        ("distance bad.txt", "--pairs"),
        ("distance bad.txt a b --edges", "--edges"),
        ("distance bad.txt a b --to path.txt", "--to"),
        ("distance bad.txt a b --square", "--square"),
        ("distance bad.txt --all --square -m commute,hitting", "one measure"),
        ("distance bad.txt a b -m comute", "commute"),
        ("distance bad.txt a b -m commute,commute", "twice"),
        ("distance bad.txt a b --eror 0.1", "--error"),
        ("distance bad.txt a b --error -1", "error must be"),
        ("distance bad.txt a b --error nan", "error must be"),
        ("distance bad.txt a b --error 0.1 --dim 8", "only one"),
        ("distance bad.txt a b --dim 99999999999", "--dim"),
        ("distance bad.txt a b --method lowrank", "dim"),
        ("distance bad.txt a b --threads 0", "--threads"),
        ("distance bad.txt a b --max-memory lots", "8G"),
        ("distance bad.txt a b -o out.xlsx", "xlsx"),
        ("distance bad.txt a b -o ./bad.txt", "overwritten"),
        ("distance bad.txt a b -o out.tsv --report out.tsv", "overwritten"),
        ("distance - --pairs -", "standard input"),
        ("spectrum bad.txt -k 0", "-k"),
        ("spectrum bad.txt -k 2 --plot values.png", ".svg"),
        ("embed bad.txt", "--dim"),
        ("embed bad.txt --dim 2 --laplacian normalized", "eigenmap"),
        ("sparsify bad.txt", "--epsilon"),
        ("sparsify bad.txt --epsilon 2", "between 0 and 1"),
        ("index bad.txt", "--output"),
        ("index bad.txt -o out.tsv", ".ctd"),
    ] {
        folder.refuses(call, 2, &[words]);
    }
}

#[test]
fn a_missing_list_or_an_unwritable_output_is_found_before_the_graph_is_read() {
    let folder = Folder::new().with("bad.txt", "a b -1\n");
    for (call, name) in [
        ("distance bad.txt --pairs absent.txt", "absent.txt"),
        ("distance bad.txt a b -o absent/out.tsv", "absent/out.tsv"),
        ("distance bad.txt a b -o datasets", "datasets"),
        ("distance bad.txt a b --report absent/report.json", "absent/report.json"),
        ("index bad.txt -o absent/g.ctd", "absent/g.ctd"),
    ] {
        folder.refuses(call, 1, &[name]);
    }
}

#[test]
fn failures_name_ids_and_remedies() {
    let folder = Folder::new().with("currents.txt", "a 1\nd -1\ny 2\n").with("bad.txt", "a b 1\nb c -1\n");
    folder.refuses("info bad.txt", 1, &["bad.txt, line 2"]);
    folder.refuses(
        "info datasets/rings.csv --knn 50 --max-memory 10K",
        1,
        &["nearest points", "smaller --knn"],
    );
    folder.refuses(
        "solve path.txt --currents currents.txt -o out.csv",
        1,
        &["currents.txt", "column 1", "\"x\""],
    );
    folder.refuses("walk path.txt a --until y", 1, &["\"a\"", "\"y\"", "--steps"]);
    folder.refuses("distance path.txt a b -m cost", 2, &["--cost-column"]);
    folder.refuses("nodes path.txt -m return_cost", 2, &["--cost-column"]);
    folder.refuses("nodes path.txt -o map.asc", 2, &["raster"]);
}

#[test]
fn work_past_the_memory_limit_is_refused_and_an_earlier_output_stays() {
    let folder = Folder::new().with("g.txt", tangle(3000)).with("out.tsv", "earlier");
    folder.refuses(
        "distance g.txt 0 1 --method cholesky --max-memory 1M -o out.tsv",
        1,
        &["needs", "1.0 MB"],
    );
    assert_eq!(folder.read("out.tsv"), "earlier");
}
