//! A damaged file gives a sound graph or an error that names it, and never a panic.

use ctd_io::{PairReader, ReadOptions, Unknown, Weights, read_currents, read_graph, read_nodes, write_graph};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::round_trip::seeded;
use crate::{Folder, read};

const TEXTS: [(&str, &str); 12] = [
    ("g.csv", "Title\n\n,source,target,weight\n0,a,\"b, c\",0.5\r\n1,b,a,2\n"),
    ("g.txt", "% bip\n1 2 {'weight': 2}\n2 3 {}\n"),
    ("g.tsv", "1\t2\t0,5\n2\t3\t1\n"),
    ("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 1 -1\n2 2 1\n"),
    ("g.graph", "3 1 11 1\n7 2 4\n7 1 4\n7\n"),
    ("m.csv", ",a,b,c\na,0,2,3\nb,2,0,1\nc,3,1,0\n"),
    ("h.txt", "# from to length\n1 2 3\n#2 3 4\n2 1 3\n"),
    (
        "g.gml",
        "graph [ node [ id 0 label \"a\" ] node [ id 1 ] edge [ source 0 target 1 value 2 x [ y 1 ] ] ]",
    ),
    ("g.net", "*Vertices 3 1\n1 \"a\"\n*Edges\n1 2 3\n*Edgeslist\n2 1 3\n*Matrix\n0 2\n"),
    (
        "g.graphml",
        "<graphml><key id='w'/><graph><edge source='a' target='b'><data key='w'>2</data></edge></graph></graphml>",
    ),
    ("g.gr", "p sp 3 2\na 1 2 3\na 2 3 4\n"),
    ("g.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n-9999 4\n"),
];

fn sound_files() -> Vec<(&'static str, Vec<u8>)> {
    let (folder, loaded) = (Folder::new(), read("g.txt", "a b 2\nb c 1\n").unwrap());
    let binary = [
        "g.npz",
        "g.npy",
        "g.csv.gz",
        #[cfg(feature = "parquet")]
        "g.parquet",
    ]
    .map(|name| {
        write_graph(Some(&folder.path(name)), &loaded.graph, &loaded.ids).unwrap();
        (name, std::fs::read(folder.path(name)).unwrap())
    });
    TEXTS.map(|(name, text)| (name, text.into())).into_iter().chain(binary).collect()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn damaged_files(
        (name, mut bytes) in select(sound_files()),
        edits in prop::collection::vec((any::<Index>(), 0..4, prop_oneof![select(&b"\n\r\t ,;:\"#%{}'-.019e"[..]), any::<u8>()]), 1..5),
        points: bool,
    ) {
        for (at, edit, byte) in edits {
            let at = at.index(bytes.len());
            match edit {
                0 => bytes.insert(at, byte),
                1 => drop(bytes.remove(at)),
                _ => bytes[at] = byte,
            }
        }
        let folder = Folder::new();
        let path = folder.file(name, bytes);
        let knn = (name == "g.npy" || (points && name.ends_with("sv"))).then_some(1);
        let mut options = ReadOptions::default().weights(Weights::Conductance);
        options.knn = knn;
        match read_graph(&path, &options) {
            Err(error) => prop_assert_eq!(error.path, Some(path)),
            Ok(loaded) => {
                let ids = &loaded.ids;
                prop_assert!(loaded.graph.nodes().all(|node| ids.find(&ids.name(node)) == Some(node)));
                let pairs = PairReader::open(&path, ids, Unknown::Nan).into_iter().flatten().flatten();
                prop_assert!(pairs.flat_map(|batch| batch.pairs).all(|pair| loaded.graph.check_nodes(&pair).is_ok()));
                prop_assert!(read_nodes(&path, ids, Unknown::Error).ok().is_none_or(|nodes| !nodes.list.is_empty()));
                prop_assert!(read_currents(&path, ids).ok().is_none_or(|currents| currents.column(0).len() == ids.len()));
            }
        }
    }
}
