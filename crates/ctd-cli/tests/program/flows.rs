//! Sets, boundaries and currents, on the path a, b, c, d beside the edge x, y.

use crate::folder::Folder;

fn folder() -> Folder {
    Folder::new()
        .with("sets.csv", "node,set\na,west\nb,west\nd,east\n")
        .with("ends.csv", "node,set\na,ends\nd,ends\n")
}

#[test]
fn a_set_stands_wherever_a_node_does() {
    let folder = folder().with("pairs.txt", "c set:west\nzed set:west\nc d\nx set:west\n");
    let call = |words: &str| format!("distance path.txt --sets sets.csv {words}");
    folder.prints(
        &call("-m resistance,hitting"),
        "source target resistance hitting|set:west set:east 2 8.333333",
    );
    folder.prints(
        &call("--pairs pairs.txt --unknown nan -m hitting"),
        "source target hitting|c set:west 3|zed set:west nan|c d 5|x set:west inf",
    );
    folder.prints(&call("--square -m resistance"), "node set:west set:east|set:west 0 2|set:east 2 0");
    folder.refuses(&call("-m cosine"), 2, &["cosine", "merge"]);
    let walks = folder.table("walk path.txt d --until set:west --walks 5 --sets sets.csv");
    assert_eq!((walks.matches("\tb\n").count(), walks.matches("\ta\n").count()), (5, 0));
    folder.prints("distance path.txt d b --merge ends.csv", "source target commute|d b 4");
}

#[test]
fn a_saved_index_keeps_its_sets_and_takes_others() {
    let folder = folder();
    folder.run("index path.txt --sets sets.csv -o path.ctd");
    assert_eq!(folder.table("current path.ctd"), folder.table("current path.txt --sets sets.csv"));
    folder.prints(
        "distance path.ctd b set:ends --sets ends.csv -m hitting",
        "source target hitting|b set:ends 2",
    );
    folder.prints("distance path.ctd d b --merge ends.csv", "source target commute|d b 4");
}

#[test]
fn absorption_names_the_likeliest_set_or_none() {
    let (table, account) = folder().run("absorb path.txt --sets sets.csv");
    assert!(table.starts_with("node\tlikeliest\tp_west\tp_east\n"), "{table}");
    assert!(table.contains("c\twest\t0.5\t0.5\n") && table.contains("x\t\t0.0\t0.0\n"), "{table}");
    assert!(
        account.contains("no set can be reached from 2 nodes") && account.contains("method "),
        "{account}"
    );
}

#[test]
fn every_choice_of_pairs_drives_a_current() {
    let folder = folder().with("two.txt", "a\nc\n").with("pairs.txt", "a c\nc a\nb b\na x\n");
    for (words, currents) in [
        ("a c", [1.0, 1.0, 1.0, 0.0, 0.0, 0.0]),
        ("a", [3.0, 3.0, 2.0, 1.0, 0.0, 0.0]),
        ("d --to two.txt", [1.0, 1.0, 2.0, 2.0, 0.0, 0.0]),
        ("--pairs pairs.txt", [2.0, 2.0, 2.0, 0.0, 0.0, 0.0]),
        ("--among two.txt --one-to-all", [2.0, 2.0, 2.0, 0.0, 0.0, 0.0]),
        ("--edges", [1.0, 2.0, 2.0, 1.0, 1.0, 1.0]),
        ("--all", [3.0, 5.0, 5.0, 3.0, 1.0, 1.0]),
    ] {
        let found = folder.numbers(&format!("current path.txt {words} -m current"));
        assert!(
            found.iter().zip(currents).all(|(found, right)| (found - right).abs() < 1e-6),
            "{words}: {found:?}"
        );
    }
}

#[test]
fn bad_sets_and_boundaries_are_refused() {
    let folder = folder()
        .with("one.txt", "a 1\n")
        .with("twice.txt", "a 1\nd 0\na 2\n")
        .with("wide.txt", "a 1 2\nd -1 -2\n");
    let folder = folder.with("overlap.csv", "node,set\na,west\na,east\n").with("far.txt", "x 1\n");
    folder.refuses(
        "current path.txt --currents one.txt --grounds far.txt",
        1,
        &["one.txt", "\"a\"", "--grounds"],
    );
    folder.refuses("solve path.txt --fixed twice.txt", 1, &["twice.txt", "line 3"]);
    folder.refuses("current path.txt --sets overlap.csv --all-to-one", 1, &["overlap.csv", "line 3"]);
    for (call, words) in [
        ("solve path.txt --grounds one.txt", "--currents"),
        ("absorb path.txt", "--sets"),
        ("current path.txt", "--sites"),
        ("current path.txt --sets ends.csv", "two sites or sets"),
        ("current path.txt --currents wide.txt", "one column"),
        ("current path.txt a b --currents one.txt", "--currents"),
        ("current path.txt a b --one-to-all", "--one-to-all"),
        ("current path.txt a b -m flow", "edges"),
        ("current path.txt a b --per edge -o map.tif", "table"),
    ] {
        folder.refuses(call, 2, &[words]);
    }
}
