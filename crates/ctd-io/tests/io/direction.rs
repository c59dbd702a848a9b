use ctd_core::Duplicates;

use crate::{assert_all_give, assert_all_refused, assert_refused, edges, notes, read, read_with};

const GENERAL: &str = "%%MatrixMarket matrix coordinate real general\n";

fn undirected(file: &str) -> ctd_io::Result<ctd_io::Loaded> {
    read_with("g.txt", file, |options| options.directed = Some(false))
}

#[test]
fn arcs_without_an_equal_reverse_are_asked_about() {
    let cycles = [
        "Source,Target,Type\n1,2,Directed\n2,3,Directed\n3,1,Directed\n",
        "Source,Target,Type\n1,2,Undirected\n2,3,Directed\n3,1,Undirected\n",
        "% asym unweighted\n1 2\n2 3\n3 1\n",
        "# Directed graph: x.txt\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n",
        "*Vertices 3\n*Arcs\n1 2\n2 3\n3 1\n",
        &format!("{GENERAL}3 3 3\n1 2 1\n2 3 1\n3 1 1\n"),
        "1 2 1\n2 1 1\n2 3 1\n3 1 1\n",
    ];
    assert_all_refused("pass --directed to keep each row as an arc, or pass --undirected", &cycles);
    for file in cycles {
        assert_eq!(edges(undirected(file)), "1 2 1; 2 3 1; 3 1 1", "{file}");
    }
}

#[test]
fn a_transition_matrix_is_told_that_its_walk_would_change() {
    let absorbing = format!("{GENERAL}3 3 5\n1 1 .5\n1 2 .5\n2 2 .5\n2 3 .5\n3 3 1\n");
    let reversible = format!("{GENERAL}3 3 4\n1 2 1\n2 1 .25\n2 3 .75\n3 2 1\n");
    assert_all_refused("this is a transition matrix", &[&absorbing, &reversible]);
    assert_all_refused("--undirected", &[&absorbing, &reversible]);
    assert_all_refused("changes the walk: its times will not be the chain's", &[&absorbing, &reversible]);
}

#[test]
fn other_input_is_undirected() {
    assert_all_give(
        "1 2 1; 2 3 1",
        &[
            "% asym unweighted\n1 2\n2 1\n2 3\n3 2\n",
            "Source,Target,Type\n1,2,Undirected\n2,3,Directed\n3,2,Directed\n",
            &format!("{GENERAL}3 3 2\n1 2 1\n2 3 1\n"),
            "1 2 1\n2 1 1\n2 3 1\n3 2 1\n",
            "# Undirected graph\n1 2 1\n2 1 1\n2 3 1\n",
        ],
    );
    assert!(notes(read("g.txt", "1 2\n2 1\n2 3\n")).contains("\"2\" leads to \"3\" with no way back"));
    assert_eq!(notes(undirected("1 2\n2 1\n2 3\n")), "");
    assert_eq!(notes(read("g.txt", "1 2\n2 1\n2 2\n")), "");
    let sides = read_with("g.txt", "% asym unweighted\n1 2\n", |options| options.ratings = true);
    assert_eq!(edges(sides), "L:1 R:2 1");
}

#[test]
fn equal_opposite_rows_make_one_edge_and_the_others_add() {
    let streets = "1 2 4\n2 1 4\n1 2 3\n2 3 5\n3 2 5\n3 2 5\n";
    assert_refused(read("g.txt", streets), "pass --undirected");
    let account = undirected(streets).unwrap().account;
    assert_eq!((account.added_rows, account.dropped_rows, account.merged_rows), (2, 2, 4));
    assert!(account.to_string().contains("2 repeated rows added; 2 repeated rows dropped"));
    assert_eq!(edges(undirected(streets)), "1 2 7; 2 3 10");
    assert_refused(undirected("1 2 4\n2 1 3\n"), "pass --duplicates sum, max or mean");
    assert_eq!(edges(undirected("% sym posweighted\n1 2 4\n2 1 4\n")), "1 2 8");
    let summed = read_with("g.txt", streets, |options| options.duplicates = Some(Duplicates::Sum));
    assert_eq!(edges(summed), "1 2 11; 2 3 15");
}

#[test]
fn the_parallel_edges_of_a_multigraph_add() {
    assert_all_give(
        "1 2 2; 2 3 4",
        &["% sym positive\n1 2\n1 2\n2 3 4\n", "% sym positive\n1\t2 1 55\n2\t1 1 56\n2\t3 4 57\n"],
    );
    assert_all_give("1 2 2; 2 3 1", &["% sym positive\n1 2\n2 1\n2 3\n"]);
    assert_all_give("1 2 1; 2 3 1", &["% sym unweighted\n1 2\n2 1\n2 3\n"]);
}
