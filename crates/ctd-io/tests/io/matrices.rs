//! Square tables of weights, in text and in NumPy's arrays.

use ctd_io::{Format, Loaded, Result, Weights};

use crate::{assert_all_give, assert_all_refused, assert_refused, edges, names, npy, read, read_with};

fn as_matrix(file: &str) -> Result<Loaded> {
    read_with("g.txt", file, |options| options.format = Some(Format::Matrix))
}

/// The weights of a path, with `between` between the numbers.
fn path(side: usize, between: &str) -> String {
    let row = |u: usize| {
        (0..side).map(|v| if u.abs_diff(v) == 1 { "2" } else { "0" }).collect::<Vec<_>>().join(between)
    };
    (0..side).map(|u| row(u) + "\n").collect()
}

#[test]
fn a_header_that_equals_the_first_column_makes_a_matrix() {
    assert_all_give(
        "a b 2; b c 1",
        &[
            ",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n",
            "node\ta\tb\tc\na\t0\t2\t0\nb\t2\t0\t1\nc\t0\t1\t0\n",
            "\"a\" \"b\" \"c\"\n\"a\" 0 2 0\n\"b\" 2 0 1\n\"c\" 0 1 0\n",
            "Weights\n\n;a;b;c\na;;2,0;\nb;;;1\nc;;;\n",
            ",c,b,a\na,0,2,0\nb,1,0,2\nc,0,1,0\n",
            ",a,b,c\na,2,-2,0\nb,-2,3,-1\nc,0,-1,1\n",
        ],
    );
    assert_all_give("10 20 2; 20 30 1", &[",10,20,30\n10,0,2,0\n20,2,0,1\n30,0,1,0\n"]);
    assert_all_give("0 1 2; 1 2 1", &[",0,1,2\n0,0,2,0\n1,2,0,1\n2,0,1,0\n"]);
    assert_refused(read("g.csv", ",a,b\na,0,2\nb,-2,0\n"), "line 3: the entry");
}

#[test]
fn a_bare_square_of_five_rows_or_more_is_a_matrix() {
    for (side, between) in [(5, ","), (6, " "), (454, "\t")] {
        let loaded = read("g.txt", path(side, between)).unwrap();
        assert_eq!(
            (loaded.ids.len(), loaded.graph.weights(), loaded.account.format),
            (side, &vec![2.0; side - 1][..], "matrix")
        );
    }
    let long = path(300, ",");
    assert_refused(read("g.csv", &long[..long.len() - 600]), "299 rows of 300 numbers");
    assert_refused(read("g.csv", long.repeat(2)), "is no square matrix");
    assert_eq!(
        read_with("g.txt", path(5, " "), |options| options.knn = Some(1)).unwrap().account.dimensions,
        Some(5)
    );
}

#[test]
fn a_square_that_could_be_either_is_asked_about() {
    let named = format!("a,b,c,d,e\n{}", path(5, ","));
    assert_all_refused(
        "pass --format matrix or --format edgelist",
        &[
            &path(3, ","),
            &path(4, " "),
            "0 1 2\n0 0 3\n0 0 0\n",
            "0 1 0\n0 0 1\n1 0 0\n",
            "1 0.5 3\n0.2 1 3\n1 2 3\n",
            ",0,1,2\n0,5,6,1\n1,6,7,1\n2,7,8,1\n",
            &named,
        ],
    );
    assert_all_give("1 2 3; 2 3 1; 3 1 2", &["1 2 3\n2 3 1\n3 1 2\n"]);
    assert_eq!(edges(as_matrix(&path(3, ","))), "0 1 2; 1 2 2");
    assert_eq!(names(&as_matrix(&named).unwrap()), "a b c d e");
    let rows = read_with("g.txt", "0 1 1\n1 0 1\n1 1 0\n", |options| options.format = Some(Format::EdgeList));
    assert_eq!(edges(rows), "0 1 1");
}

#[test]
fn a_table_that_is_said_to_be_a_matrix() {
    for file in ["a,0,2\nb,2,0\n", "a,b\n0,2\n2,0\n", ",V1,V2\na,0,2\nb,2,0\n", ",a,b\n1,0,2\n2,2,0\n"] {
        assert_eq!(edges(as_matrix(file)), "a b 2", "{file}");
    }
    let crossed = ",x,y\na,0,2\nb,3,0\n";
    assert_refused(as_matrix(crossed), "\"x\" has no row of its own");
    let sides = read_with("g.csv", crossed, |options| {
        (options.format, options.bipartite) = (Some(Format::Matrix), true)
    });
    assert_eq!(edges(sides), "L:a R:y 2; L:b R:x 3");
    let lengths =
        read_with("g.csv", ",a,b\na,0,4\nb,4,0\n", |options| options.weights = Some(Weights::Resistance));
    assert_eq!(edges(lengths), "a b 0.25");
}

#[test]
fn symmetry_is_judged_in_the_numbers_own_precision() {
    let header = |kind| format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': (3, 3)}}");
    let values = [0.0, 1.0, 0.0, 1f32.next_up(), 0.0, 2.0, 0.0, 2.0, 0.0];
    assert_eq!(
        edges(read("g.npy", npy(&header("<f4"), &values.map(f32::to_le_bytes).concat()))),
        "0 1 1; 1 2 2"
    );
    let doubles = values.map(|value| f64::from(value).to_le_bytes()).concat();
    assert_refused(read("g.npy", npy(&header("<f8"), &doubles)), "--undirected");
    let halves = [0u16, 0x3c00, 0, 0x3c01, 0, 0x4000, 0, 0x4000, 0].map(u16::to_le_bytes).concat();
    assert_eq!(edges(read("g.npy", npy(&header("<f2"), &halves))), "0 1 1; 1 2 2");
    assert_all_give("a b 0.3", &[",a,b\na,0,0.3\nb,0.30000004,0\n"]);
    assert_all_refused("--undirected", &[",a,b\na,0,30000000\nb,30000001,0\n"]);
}
