use ctd_io::{Column, Ids, PairBatch, PairReader, Result, TableWriter, Unknown, read_currents, read_nodes};

use crate::{Folder, assert_refused};

fn ids() -> Ids {
    Ids::from_strings(["a", "b", "São Paulo", "Moore, W.", "from", "to", "#tag"]).unwrap()
}

fn pairs(ids: &Ids, text: &str, unknown: Unknown) -> Result<Vec<PairBatch>> {
    PairReader::open(Folder::new().file("p.txt", text), ids, unknown)?.collect()
}

#[test]
fn pair_lists() {
    for (text, expected) in [
        ("b a\nb a\n", &[[1, 0], [1, 0]][..]),
        ("Target;Source;label\r\na;b;1\r\n", &[[1, 0]]),
        (",source,target\n0,b,São Paulo\n", &[[1, 2]]),
        ("Moore, W.\ta\n", &[[3, 0]]),
        ("from to\na b\n", &[[4, 5], [0, 1]]),
        ("# pairs\n#tag a\n", &[[6, 0]]),
    ] {
        assert_eq!(pairs(&ids(), text, Unknown::Error).unwrap()[0].pairs, expected, "{text}");
    }
    assert_eq!(pairs(&Ids::indices(3), "one other\n2.0e+00 1\n", Unknown::Error).unwrap()[0].pairs, [[2, 1]]);
}

#[test]
fn unknown_ids() {
    let text = "a b\nb zed\nb a\n";
    assert_refused(pairs(&ids(), text, Unknown::Error), "p.txt, line 2: the graph has no node \"zed\"");
    assert_eq!(pairs(&ids(), text, Unknown::Skip).unwrap()[0].sources.len(), 2);
    let kept = &pairs(&ids(), text, Unknown::Nan).unwrap()[0];
    assert_eq!(
        (kept.targets.name(1), format!("{:?}", kept.spread(vec![1.0, 2.0]))),
        ("zed".into(), "[1.0, NaN, 2.0]".into())
    );
}

#[test]
fn a_long_list_comes_in_batches() {
    let (folder, row) = (Folder::new(), format!("1 {}\n", "7".repeat(200)));
    let mut reader =
        PairReader::open(folder.file("p", row.repeat(100_000)), &Ids::indices(2), Unknown::Nan).unwrap();
    let sizes: Vec<usize> = reader.by_ref().map(|batch| batch.unwrap().targets.len()).collect();
    assert_eq!((sizes.len(), sizes.iter().sum(), reader.unknown()), (2, 100_000, 100_000));
}

#[test]
fn node_lists() {
    let nodes = |text: &str| {
        read_nodes(Folder::new().file("n.txt", text), &ids(), Unknown::Error).map(|nodes| nodes.list.nodes())
    };
    assert_eq!(nodes("São Paulo\nMoore, W.\n").unwrap(), [2, 3]);
    assert_eq!(nodes("score,Node\n3,b\n4,a\n").unwrap(), [1, 0]);
    assert_eq!(nodes("id\nb\nb\n").unwrap(), [1, 1]);
    assert_refused(nodes("zed\na\n"), "line 1");
    assert_refused(nodes("node\n"), "no nodes");
}

#[test]
fn currents() {
    let currents = |text: &str| read_currents(Folder::new().file("c.txt", text), &Ids::indices(3));
    let two = currents("node;in;out\n2;1,5;0\n0;-2;1\n2;0,5;-1\n").unwrap();
    assert_eq!((two.column(0), two.column(1)), (vec![-2.0, 0.0, 2.0], vec![1.0, 0.0, -1.0]));
    assert_eq!(two.names.unwrap(), ["in", "out"]);
    assert_refused(currents("0 1\n1 inf\n"), "line 2");
    assert_refused(currents("0\n1\n"), "the current in column 2 is missing");
}

#[test]
fn further_columns_are_of_no_concern_unless_they_are_ids() {
    for text in [
        "b a friend\n",
        "b,a,7,8\n",
        "line,here,there,km\nL1,b,a,5\n",
        "# target,source\na,b\n",
        "0,1\nb,a\n",
    ] {
        assert_eq!(pairs(&ids(), text, Unknown::Error).unwrap()[0].pairs, [[1, 0]], "{text}");
    }
    assert_refused(pairs(&ids(), "a,b,to\nb,a,from\n", Unknown::Error), "call them source and target");
    let currents =
        read_currents(Folder::new().file("c.csv", ",amps,note\na,2,in\nb,-2,out\n"), &ids()).unwrap();
    assert_eq!((currents.width(), &currents.column(0)[..2]), (1, &[2.0, -2.0][..]));
}

#[test]
fn other_columns_can_be_kept() {
    let (folder, ids) = (Folder::new(), Ids::from_strings(["a", "b"]).unwrap());
    let list = folder.file("p.csv", "zip,source,target,\n007,a,b\n1,a,zed\n\"x, y\",b,a\n#7,d,e\n");
    let mut reader = PairReader::open(list, &ids, Unknown::Skip).unwrap();
    let heads = reader.keep_columns();
    let batch = reader.next_rows(10).unwrap().unwrap();
    let mut table = TableWriter::create(Some(&folder.path("t.csv")), &ids, &heads).unwrap();
    table.write(&[Column::Kept(&batch.kept[0])]).unwrap();
    table.finish().unwrap();
    assert_eq!(folder.text("t.csv"), "zip\n007\n\"x, y\"\n");
    assert!(reader.notes()[0].to_string().contains("p.csv: line 5 was skipped as a comment"));
}
