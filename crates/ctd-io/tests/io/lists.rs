use ctd_io::{Ids, PairBatch, PairReader, Result, Unknown, read_currents, read_nodes};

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
