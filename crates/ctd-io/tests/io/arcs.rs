use ctd_core::Duplicates;
use ctd_io::{Loaded, Matrix, ReadOptions, Result, read_graph, write_graph, write_matrix};

use crate::{Folder, assert_refused, edges, notes, read_with};

const GENERAL: &str = "%%MatrixMarket matrix coordinate real general\n";

fn directed_with(file: &str, set: impl FnOnce(&mut ReadOptions)) -> Result<Loaded> {
    read_with("g.txt", file, |options| {
        options.directed = Some(true);
        set(options);
    })
}

fn directed(file: &str) -> Result<Loaded> {
    directed_with(file, |_| ())
}

#[test]
fn each_row_is_an_arc() {
    for file in [
        "2 1\n3 1\n",
        "Source,Target,Type\n2,1,Directed\n3,1,Directed\n",
        "% asym unweighted\n2 1\n3 1\n2 1\n",
        "*Vertices 3\n*Arcs\n2 1\n3 1\n",
        "graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 2 target 1 ] edge [ source 3 target 1 ] ]",
        "p sp 3 2\na 2 1 1\na 3 1 1\n",
        &format!("{GENERAL}3 3 2\n2 1 1\n3 1 1\n"),
        ",1,2,3\n1,0,0,0\n2,1,0,0\n3,1,0,0\n",
    ] {
        assert_eq!(edges(directed(file)), "2 1 1; 3 1 1", "{file}");
    }
}

#[test]
fn a_row_of_input_that_says_it_is_symmetric_is_two_arcs() {
    for file in [
        "% sym unweighted\n2 1\n3 3\n",
        "# Undirected graph\n2 1\n1 2\n3 3\n",
        "*Vertices 3\n*Edges\n2 1\n3 3\n",
        "p edge 3 2\ne 2 1\ne 3 3\n",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n3 3 1\n",
    ] {
        assert_eq!(edges(directed(file)), "2 1 1; 1 2 1; 3 3 1", "{file}");
    }
    let mixed = "Source,Target,Type,Weight\n1,2,Undirected,2\n2,3,Directed,5\n2,1,Directed,1\n";
    assert_eq!(edges(directed(mixed)), "1 2 2; 2 3 5; 2 1 3");
}

#[test]
fn only_rows_of_one_direction_combine() {
    let rows = "1 2 4\n2 1 3\n1 2 1\n2 3 0\n";
    assert_eq!(edges(directed(rows)), "1 2 5; 2 1 3");
    assert_eq!(
        edges(directed_with(rows, |options| options.duplicates = Some(Duplicates::Max))),
        "1 2 4; 2 1 3"
    );
    let account = directed(rows).unwrap().account.to_string();
    assert!(account.contains("3 nodes, 2 arcs, 2 strong components, 2 closed"), "{account}");
    assert!(account.contains("1 repeated row added; 1 row of weight zero dropped"), "{account}");
    assert_eq!(edges(directed("% asym positive\n1 2\n1 2\n2 1\n")), "1 2 2; 2 1 1");
    assert_refused(directed_with("1 2\n", |options| options.bipartite = true), "--undirected");
}

#[test]
fn the_largest_component_is_the_largest_strong_one() {
    let file = "x a\na b\nb c\nc a\nc y\ny z\nz y\n";
    let largest = || directed_with(file, |options| options.largest_component = true);
    assert_eq!(edges(largest()), "a b 1; b c 1; c a 1");
    assert!(notes(largest()).contains("1 arc out of the largest component"));
}

#[test]
fn a_chain_that_its_rows_would_get_wrong_is_asked_about() {
    let by_columns = format!("{GENERAL}2 2 4\n1 1 .999\n2 1 .001\n1 2 .004\n2 2 .996\n");
    assert_refused(directed(&by_columns), "pass --transpose");
    let told = |transpose| edges(directed_with(&by_columns, |options| options.transpose = Some(transpose)));
    assert_eq!(told(true), "1 1 0.999; 1 2 0.001; 2 1 0.004; 2 2 0.996");
    assert_eq!(told(false), "1 1 0.999; 2 1 0.001; 1 2 0.004; 2 2 0.996");
    assert_refused(read_with("g.txt", "1 2\n", |options| options.transpose = Some(true)), "needs --directed");

    assert_refused(directed(&format!("{GENERAL}2 2 4\n1 1 -2\n1 2 2\n2 1 3\n2 2 -3\n")), "I + Q/r");
    assert!(notes(directed(&format!("{GENERAL}2 2 3\n1 1 .5\n1 2 .5\n2 1 .8\n"))).contains("out of 1 state"));
    let laplacian = format!("{GENERAL}2 2 4\n1 1 .2\n1 2 -.2\n2 1 -.3\n2 2 .3\n");
    assert_eq!(edges(directed(&laplacian)), "1 2 0.2; 2 1 0.3");
    assert!(notes(directed(&laplacian)).contains("give P"));
    assert_eq!(notes(directed(&format!("{GENERAL}2 2 4\n1 1 .3\n1 2 .7\n2 1 .7\n2 2 .3\n"))), "");
}

#[test]
fn edits_and_merges_keep_the_direction() {
    let (folder, file) = (Folder::new(), "a b 1\nb a 2\nb c 3\nc a 4\n");
    let list = |text| Some(folder.file("list", text));
    assert_eq!(edges(directed_with(file, |options| options.remove = list("b a\n"))), "a b 1; b c 3; c a 4");
    assert_refused(
        directed_with(file, |options| options.remove = list("a c\n")),
        "no arc from \"a\" to \"c\"",
    );
    let added = directed_with(file, |options| options.add = list("a c 5\nc a 1\n"));
    assert_eq!(edges(added), "a b 1; b a 2; b c 3; c a 5; a c 5");
    assert_eq!(
        edges(directed_with(file, |options| options.merge = list("a x\nb x\n"))),
        "a a 3; a c 3; c a 4"
    );
}

#[test]
fn arcs_come_back_as_arcs() {
    let (folder, options) = (Folder::new(), ReadOptions::default().directed(true));
    // The second is one triangle of its matrix.
    for file in ["1 2 2\n2 1 4\n2 3 1\n3 1 8\n", "1 2 2\n1 3 4\n2 3 1\n"] {
        let Loaded { graph, ids, .. } = directed(file).unwrap();
        let weights = Matrix::Adjacency.of(&graph).unwrap();
        for name in ["g.csv", "g.mtx", "g.npz", "g.npy", "g.gr"] {
            let path = folder.path(name);
            let is_warned = write_graph(Some(&path), &graph, &ids).unwrap().concat().contains("arcs");
            assert_eq!(Matrix::Adjacency.of(&read_graph(&path, &options).unwrap().graph).unwrap(), weights);
            if !is_warned {
                assert_refused(read_graph(&path, &ReadOptions::default()), "pass --directed");
            }
        }
        assert_refused(write_graph(Some(&folder.path("g.graph")), &graph, &ids), "cannot hold arcs");
        assert_refused(
            write_matrix(Some(&folder.path("n.mtx")), &graph, &ids, Matrix::Normalized),
            "--undirected",
        );
    }
}

#[test]
fn the_matrices_of_arcs_go_by_rows() {
    let graph = directed("1 1 1\n1 2 3\n2 1 2\n2 3 2\n").unwrap().graph;
    let dense = |kind: Matrix| {
        let matrix = kind.of(&graph).unwrap();
        [0, 1, 2].map(|row| [0, 1, 2].map(|column| matrix.get(row, column).copied().unwrap_or(0.0)))
    };
    assert_eq!(dense(Matrix::Transition), [[0.25, 0.75, 0.0], [0.5, 0.0, 0.5], [0.0; 3]]);
    assert_eq!(dense(Matrix::Combinatorial), [[3.0, -3.0, 0.0], [-2.0, 4.0, -2.0], [0.0; 3]]);
    assert_eq!(dense(Matrix::RandomWalk), [[0.75, -0.75, 0.0], [-0.5, 1.0, -0.5], [0.0; 3]]);
}
