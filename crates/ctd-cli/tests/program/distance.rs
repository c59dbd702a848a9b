//! Every way of choosing pairs. On the path a, b, c, d a resistance counts edges, and the volume is 6.

use std::fs::{self, File};

use ctd::Pairs;

use crate::folder::{EXACT, Folder, cycle, tangle, texts};

fn lists() -> Folder {
    Folder::new().with("some.txt", "d\na\nb\n").with("far.txt", "c\nx\n").with("odd.txt", "d\nwho\na\n")
}

#[test]
fn each_choice_gives_its_pairs_in_order() {
    let folder = lists().with("pairs.csv", "from,to\nd,a\nb,b\nd,a\nx,a\n");
    for (choice, rows) in [
        ("a d", "a d 18"),
        ("b", "b a 6|b b 0|b c 6|b d 12|b x inf|b y inf"),
        ("a --to far.txt", "a c 12|a x inf"),
        ("--pairs pairs.csv", "d a 18|b b 0|d a 18|x a inf"),
        ("--among some.txt", "d a 18|d b 12|a b 6"),
        ("--from far.txt --to some.txt", "c d 6|c a 12|c b 6|x d inf|x a inf|x b inf"),
        ("--edges", "a b 6|b c 6|c d 6|x y 2"),
        ("--all --largest-component", "a b 6|a c 12|a d 18|b c 6|b d 12|c d 6"),
    ] {
        folder.prints(&format!("distance path.txt {choice}"), &format!("source target commute|{rows}"));
    }
    assert_eq!(folder.numbers("distance path.txt --from far.txt").len(), 12);
}

#[test]
fn measures_are_columns_in_the_order_given() {
    Folder::new().prints(
        "distance path.txt a c -m hitting,resistance -m hitting_back",
        "source target hitting resistance hitting_back|a c 4 2 8",
    );
}

#[test]
fn a_square_runs_from_row_to_column() {
    let folder = lists();
    folder.prints(
        "distance path.txt --among some.txt --square -m hitting",
        "node d a b|d 0 9 4|a 9 0 1|b 8 5 0",
    );
    folder.prints(
        "distance path.txt --from far.txt --to some.txt --square",
        "node d a b|c 6 12 6|x inf inf inf",
    );
}

#[test]
fn the_matrix_of_a_symmetric_measure_is_exactly_symmetric() {
    let folder = Folder::new().with("g.txt", tangle(70));
    for measure in ["commute", "pinv"] {
        let table = folder.table(&format!("distance g.txt --all --square -m {measure} --method cg"));
        let cells: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').skip(1).collect()).collect();
        assert!((0..70).all(|u| (0..u).all(|v| cells[u][v] == cells[v][u] && cells[u][v] != "0")));
    }
    let edge = Folder::new().with("edge.txt", "a b\n");
    edge.prints("distance edge.txt --all --square -m pinv", "node a b|a 0.25 -0.25|b -0.25 0.25");
}

#[test]
fn an_array_among_nodes_is_their_matrix() {
    let folder = lists();
    folder.run("distance path.txt --among some.txt -m resistance -o among.npy");
    let bytes = fs::read(folder.path("among.npy")).unwrap();
    let (header, values) = bytes.split_at(bytes.len() - 9 * 8);
    assert!(String::from_utf8_lossy(header).contains("(3,3,)"));
    let values: Vec<_> = values.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word).round()).collect();
    assert_eq!(values, [0.0, 3.0, 2.0, 3.0, 0.0, 1.0, 2.0, 1.0, 0.0]);
    assert_eq!(folder.read("among.npy.ids"), "d\na\nb\n");
}

#[test]
fn unknown_ids_are_kept_or_skipped_and_counted() {
    let folder = lists().with("pairs.txt", "a b\na who\nc a\n");
    for (choice, kept, skipped) in [
        ("--pairs pairs.txt", "|a b 6|a who nan|c a 12", "|a b 6|c a 12"),
        ("--among odd.txt", "|d who nan|d a 18|who a nan", "|d a 18"),
        ("b --to odd.txt", "|b d 12|b who nan|b a 6", "|b d 12|b a 6"),
        ("a who", "|a who nan", ""),
    ] {
        folder.refuses(&format!("distance path.txt {choice}"), 1, &["\"who\""]);
        for (fate, rows) in [("nan", kept), ("skip", skipped)] {
            let call = format!("distance path.txt {choice} --unknown {fate} --report report.json");
            folder.prints(&call, &format!("source target commute{rows}"));
            assert_eq!(folder.json("report.json")["unknown_rows"], 1, "{call}");
        }
    }
    folder.prints(
        "distance path.txt --among odd.txt --square --unknown nan",
        "node d who a|d 0 nan 18|who nan nan nan|a 18 nan 0",
    );
}

#[test]
fn a_pair_files_other_columns_can_be_kept() {
    let folder = Folder::new().with("p.csv", "trip,from,to,commute\nT1,a,d,yes\nT2,a,who,no\nT3,b,c,no\n");
    let call = "distance path.txt --pairs p.csv --keep-columns --unknown skip";
    folder.prints(call, "source target trip commute_input commute|a d T1 yes 18|b c T3 no 6");
    folder.refuses(&format!("{call} -o t.npy"), 2, &["no place", "--keep-columns"]);
}

#[test]
fn arcs_are_edges_only_when_asked() {
    let folder = Folder::new().with("arcs.txt", "% asym unweighted\na b\nb c\n");
    folder.refuses("distance arcs.txt a c", 1, &["--undirected"]);
    folder.prints("distance arcs.txt a c --undirected", "source target commute|a c 8");
}

#[test]
fn sites_keep_their_names() {
    let folder = Folder::new()
        .with("row.asc", "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 1 1\n")
        .with("sites.txt", "west 0.5 0.5\nwell 0.6 0.5\neast 2.5 0.5\n")
        .with("names.txt", "west\nwell\n0:1\neast\n");
    folder.prints(
        "distance row.asc --weights resistance --sites sites.txt east --to names.txt -m resistance",
        "source target resistance|east west 2|east well 2|east 0:1 1|east east 0",
    );
    folder.prints(
        "nearest row.asc --weights resistance --sites sites.txt --from names.txt --to names.txt -k 1",
        "source rank target commute|west 1 0:1 4|well 1 0:1 4|0:1 1 west 4|east 1 0:1 4",
    );
}

#[test]
fn ids_may_start_with_a_minus_sign() {
    let folder = Folder::new().with("signed.txt", "-1 -2\n-2 -x\n");
    folder.prints("distance signed.txt -1 -2 -m resistance", "source target resistance|-1 -2 1");
    folder.prints("distance signed.txt -m resistance -- -x -1", "source target resistance|-x -1 2");
    assert!(folder.table("walk signed.txt -1 --until -2").ends_with("0\t1\t-2\n"));
}

#[test]
fn the_graph_or_the_pairs_may_come_from_standard_input() {
    let folder = Folder::new().with("pair.txt", "a d\n");
    for (call, input) in
        [("distance - --pairs pair.txt", "path.txt"), ("distance path.txt --pairs -", "pair.txt")]
    {
        let output = folder.command(call).stdin(File::open(folder.path(input)).unwrap()).output().unwrap();
        let table = texts(&output).0;
        assert!(crate::folder::agrees(&table, "source target commute\na d 18", |_| EXACT), "{call}: {table}");
    }
}

#[test]
fn a_sketch_states_errors_that_match_its_real_ones() {
    let folder = Folder::new().with("cycle.txt", cycle(60));
    let table = folder.table("distance cycle.txt --all -m resistance --method sketch --dim 256 --with-error");
    assert_eq!(table.lines().next(), Some("source\ttarget\tresistance\tresistance_error"));
    let score = |row: &str| {
        let cells: Vec<f64> = row.split('\t').map(|cell| cell.parse().unwrap()).collect();
        ((cells[2] - around(60, (cells[1] - cells[0]) as usize)) / cells[3]).powi(2)
    };
    let mean = table.lines().skip(1).map(score).sum::<f64>() / (60.0 * 59.0 / 2.0);
    assert!((0.1..4.0).contains(&mean), "{mean}");
}

/// The resistance between nodes `apart` steps from each other on a cycle.
fn around(nodes: usize, apart: usize) -> f64 {
    (apart * (nodes - apart)) as f64 / nodes as f64
}

#[test]
fn a_matrix_longer_than_a_batch_keeps_its_rows_whole() {
    let nodes = Pairs::BATCH.isqrt() + 50;
    let folder = Folder::new().with("cycle.txt", cycle(nodes));
    let folder = folder.with("all.txt", (0..nodes).map(|u| format!("{u}\n")).collect::<String>());
    for choice in ["--all", "--from all.txt"] {
        let table = folder.table(&format!("distance cycle.txt {choice} --square -m resistance"));
        assert_eq!(table.lines().count(), nodes + 1);
        for (u, row) in table.lines().skip(1).enumerate() {
            let cells: Vec<f64> = row.split('\t').map(|cell| cell.parse().unwrap()).collect();
            assert_eq!((cells[0], cells.len()), (u as f64, nodes + 1));
            let is_right =
                |v: usize| (cells[v + 1] - around(nodes, u.abs_diff(v))).abs() <= EXACT * cells[v + 1];
            assert!((0..nodes).all(is_right), "{choice}, row {u}");
        }
    }
}

#[test]
fn a_pair_file_longer_than_a_batch_is_checked_first_and_answered_in_order() {
    let (nodes, rows) = (1000, 2 * Pairs::BATCH);
    let pair = |row: usize| [row % nodes, row / 7 % nodes];
    let pairs: String = (0..rows).map(pair).map(|[u, v]| format!("{u} {v}\n")).collect();
    let folder = Folder::new().with("cycle.txt", cycle(nodes)).with("pairs.txt", pairs + "0 who\n");
    folder.refuses("distance cycle.txt --pairs pairs.txt", 1, &[&format!("line {}", rows + 1), "--unknown"]);

    let answers = folder.numbers("distance cycle.txt --pairs pairs.txt --unknown skip -m resistance");
    assert_eq!(answers.len(), rows);
    let is_right =
        |(answer, [u, v]): (f64, [usize; 2])| (answer - around(nodes, u.abs_diff(v))).abs() <= EXACT * answer;
    assert!(answers.into_iter().zip((0..rows).map(pair)).all(is_right));
}
