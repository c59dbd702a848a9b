//! The commands on arcs.

use crate::folder::Folder;

/// A one-way triangle, and a walk that is caught in c, d or stops at e.
fn folder() -> Folder {
    Folder::new()
        .with("cycle.txt", "a b\nb c\nc a\n")
        .with("leaky.txt", "a b\nb a\nb c\nc d\nd c\na e\n")
        .with("goal.txt", "c\n")
}

#[test]
fn every_node_is_paired_with_targets_that_stand_alone() {
    folder().prints(
        "distance cycle.txt --directed --to goal.txt -m hitting",
        "source target hitting|a c 2|b c 1|c c 0",
    );
    folder()
        .prints("distance cycle.txt --directed --transpose a b -m hitting", "source target hitting|a b 2");
}

#[test]
fn the_account_counts_components_and_says_why_a_time_is_infinite() {
    let folder = folder();
    let (_, account) = folder.run("distance leaky.txt a c --directed -m hitting --report r.json");
    assert!(account.contains("5 nodes, 6 arcs, 3 strong components, 2 closed"), "{account}");
    assert!(account.contains("a walk from \"a\" to \"c\" may stop at \"e\""), "{account}");
    let report = folder.json("r.json");
    assert_eq!((&report["closed_components"], &report["input"]["directed"]), (&2.into(), &true.into()));
    folder.prints(
        "info leaky.txt --directed -m kemeny",
        "name value|nodes 5|edges 6|components 3|volume 6|largest_component 2|isolated_nodes 0|loops 0|closed_components 2|kemeny inf",
    );
    folder.prints(
        "nodes leaky.txt --directed -m component,degree",
        "node component degree|a 0 2|b 0 2|c 1 1|d 1 1|e 2 0",
    );
}

#[test]
fn an_index_of_arcs_needs_no_flag_and_takes_edits() {
    let folder = folder().with("new.txt", "a c\n");
    folder.run("index cycle.txt --directed -o cycle.ctd");
    folder.prints("walk cycle.ctd a --until c", "walk step node|0 0 a|0 1 b|0 2 c");
    folder.prints("distance cycle.ctd a c -m hitting --add new.txt", "source target hitting|a c 1.5");
    folder.prints("nearest cycle.ctd a --exclude-linked", "source rank target commute|a 1 c 3");
    folder.refuses("distance cycle.ctd a b --undirected", 2, &["--undirected", "ctd index"]);
}

#[test]
fn what_has_no_meaning_for_arcs_is_a_wrong_call() {
    let folder = folder();
    for (command, rest, word) in [
        ("distance", "a b -m commute,amplified", "amplified"),
        ("nodes", "-m closeness", "closeness"),
        ("info", "-m spectral_gap", "spectral_gap"),
        ("edges", "", "edges"),
        ("recommend", "", "bipartite"),
        ("spectrum", "-k 2", "spectrum"),
        ("embed", "--dim 2", "embed"),
        ("cluster", "-k 2", "cluster"),
        ("current", "a b", "current"),
        ("augment", "-k 1", "augment"),
        ("sparsify", "--epsilon 0.5", "sparsify"),
        ("convert", "--matrix incidence", "incidence"),
    ] {
        folder.refuses(
            &format!("{command} cycle.txt {rest} --directed -o out.tsv"),
            2,
            &[word, "--undirected"],
        );
    }
    folder.refuses("walk leaky.txt a --until c --directed", 1, &["\"a\" may never reach \"c\"", "--steps"]);
}
