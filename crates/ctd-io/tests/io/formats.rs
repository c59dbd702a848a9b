use ctd_io::{Average, Neighbours, Weights};

use crate::{Folder, assert_refused, edges, names, read, read_with};

const RASTER: &str = "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 2\nNODATA_value -3.4028235e38\n1 3 -3.402823e+38\n1 1 4\n";

fn market(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n% note\n{body}")
}

#[test]
fn matrices() {
    for (kind, body, expected) in [
        ("coordinate pattern symmetric", "4 4 2\n2 1\n3 2\n", "2 1 1; 3 2 1"),
        ("coordinate real general", "2 2 3\n1 2 .5\n2 1 .5\n2 2 3\n", "1 2 0.5; 2 2 3"),
        ("coordinate real symmetric", "3 3 5\n1 1 1\n2 1 -1\n2 2 5\n3 2 -4\n3 3 4\n", "2 1 1; 3 2 4"),
        ("coordinate real symmetric", "2 2 1\n2 1 2.5D+01\n", "2 1 25"),
        ("array real symmetric", "3 3\n0\n2\n0\n0\n7\n0\n", "2 1 2; 3 2 7"),
    ] {
        assert_eq!(edges(read("g.txt", market(kind, body))), expected);
    }
    let wide = market("coordinate integer general", "1 2 1\n1 2 5\n");
    assert_refused(read("g.mtx", &wide), "--bipartite");
    assert_eq!(edges(read_with("g.mtx", &wide, |options| options.bipartite = true)), "L:1 R:2 5");
    for (body, words) in [
        ("9 9 17\n2 1 1\n", "promises 17 entries, but there are 1"),
        ("2 2 1\n3 1 1\n", "line 4: \"3\" is not a node number from 1 to 2"),
        ("2 2 2\n1 1 5\n2 1 -1\n", "line 5: the entry at row 2, column 1 is negative"),
        ("400000000 400000000 1\n2 1 1\n", "more than the limit"),
        ("400000000 400000000 900000000\n2 1 1\n", "promises"),
    ] {
        assert_refused(read("g.mtx", market("coordinate real symmetric", body)), words);
    }
}

#[test]
fn metis_and_dimacs() {
    let metis = read("g.graph", "% four nodes\n4 2 1\n2 3\n1 3 4 5\n\n% between\n2 5\n");
    assert_eq!(metis.as_ref().unwrap().ids.len(), 4);
    assert_eq!(edges(metis), "1 2 3; 2 4 5");
    assert_eq!(edges(read("g.graph", "2 1 11 2\n7 8 2 4\n7 8 1 4\n")), "1 2 4");
    assert_refused(read("g.graph", "3 2\n2\n1 3\n"), "promises");
    assert_refused(read("g.graph", "2 1\n2\n\n1\n"), "promises 2 nodes");
    assert_eq!(
        edges(read("g.gr", "c roads\np sp 3 5\na 1 2 10\nc x\na 2 1 10\na 2 3 4\na 3 2 4\na 3 3 0\n")),
        "1 2 0.1; 2 3 0.25"
    );
    assert_eq!(edges(read("g.gr", "p edge 3 1\ne 3 1\n")), "3 1 1");
    assert_refused(read("g.gr", "p tw 3 2\n1 2\n"), "promises 2 edges");
    assert_refused(read("g.gr", "p tw 99999999999 0\n"), "more than the limit");
}

#[test]
fn rasters() {
    let raster = |weights, neighbours, average| {
        read_with("g.asc", RASTER, |options| {
            (options.weights, options.neighbours, options.average) = (weights, neighbours, average)
        })
    };
    assert_refused(raster(None, None, None), "--weights");
    let four = raster(Some(Weights::Resistance), Some(Neighbours::Four), Some(Average::Resistance));
    assert_eq!(edges(four), "0:0 0:1 0.5; 0:0 1:0 1; 0:1 1:1 0.5; 1:0 1:1 1; 1:1 1:2 0.4");
    let eight = raster(Some(Weights::Conductance), None, None).unwrap();
    let diagonal = ["0:1", "1:2"].map(|id| eight.ids.resolve(id).unwrap());
    assert_eq!(
        (eight.graph.edge_count(), eight.graph.undirected().unwrap().adjacency().weight(diagonal)),
        (8, 3.5 / 2f64.sqrt())
    );
    assert_refused(
        read_with("g.asc", &RASTER[..RASTER.len() - 2], |options| options.weights = Some(Weights::None)),
        "promises 6 cells",
    );
}

#[test]
fn cells_without_data_are_barriers() {
    let cells = |nodata: &str, row: &str| {
        let raster = format!("ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n{nodata}\n{row}\n");
        names(&read_with("g.asc", raster, |options| options.weights = Some(Weights::Resistance)).unwrap())
    };
    assert_eq!(cells("NODATA_value 1e+20", "1 1.0000000200408773427e+20 1.1e20"), "0:0 0:2");
    assert_eq!(cells("NODATA_value -99.9", "-99.90000152587891 2 -99.9"), "0:1");
    assert_eq!(cells("", "nan inf 3"), "0:2");
}

#[test]
fn content_tells_the_format() {
    for file in [
        "c a comment\np edge 3 2\ne 1 2\ne 2 3\n",
        "3 2\n2\n1 3\n2\n",
        "% note\n*Vertices 3\n*Edges\n1 2\n2 3\n",
    ] {
        assert_eq!(edges(read("g.txt", file)), "1 2 1; 2 3 1");
    }
    for (bytes, words) in [
        (&b"<?xml version='1.0'?>\n<gexf version='1.2'>"[..], "GEXF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel"),
        (b"MATLAB 5.0 MAT-file", "MATLAB"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"{\n  \"nodes\": []", "JSON"),
        (b"[[0, 1], [1, 2]]", "JSON"),
        (b"digraph G {\na -> b;\n}", "DOT"),
    ] {
        assert_refused(read("g.csv", bytes), words);
    }
    assert_eq!(edges(read("g.txt", "graph tree\ntree [[leaf]]\n")), "graph tree 1; tree [[leaf]] 1");
}

#[test]
fn sites_name_cells() {
    let folder = Folder::new();
    let sites = |list: &str| {
        read_with("g.asc", RASTER, |options| {
            (options.weights, options.sites) = (Some(Weights::None), Some(folder.file("s.txt", list)))
        })
    };
    let ids = sites("name,y,x\nwell,23,11\nspring,22.5,10.5\nford,20,16\n").unwrap().ids;
    let list = ctd_io::IdList::resolve(&ids, ["spring", "well", "0:0", "ford"]).unwrap();
    assert_eq!((list.nodes(), list.name(0), list.name(2)), (vec![0, 0, 0, 4], "spring".into(), "0:0".into()));
    assert_eq!(sites("1 11 21\n1 13 21\n").unwrap().ids.sets().members(0), [2, 3]);
    assert_refused(sites("1 15 23\n"), "no data");
    assert_refused(sites("1 21 11\n"), "outside the grid");
}

#[test]
fn images() {
    let bytes = crate::png(2, &[[0, 0, 0, 255], [3, 4, 0, 255], [0, 0, 0, 9], [0, 0, 0, 0]]);
    let image = read_with("p.png", &bytes, |options| options.sigma = Some(5.0));
    assert_eq!(edges(image), format!("0:0 0:1 {}; 0:0 1:0 1", (-1f64).exp()));
    assert_refused(read("p.png", &bytes[..40]), "not valid PNG");
}

#[test]
fn points() {
    let knn = |name, bytes: &[u8]| {
        read_with(name, bytes, |options| (options.knn, options.weights) = (Some(1), Some(Weights::None)))
    };
    let npy = |header: &str, values: [f32; 6]| crate::npy(header, &values.map(f32::to_be_bytes).concat());
    let by_columns =
        npy("{'descr': '>f4', 'fortran_order': True, 'shape': (3, 2)}", [0.0, 9.0, 1.0, 0.0, 0.5, 0.0]);
    for file in [
        &b"0 0\n9 0.5\n1 0\n"[..],
        b"id;kind;x;y\n50;a;0;0\n51;b;9;0,5\n0;c;1;0\n",
        b"# id,x\n50,0\n51,9\n0,1\n",
        b"3 2\ncat 0 0\ndog 9 0.5\nfox 1 0\n",
        &by_columns,
    ] {
        let loaded = knn("p", file);
        assert_eq!(loaded.as_ref().map(names).unwrap(), "0 1 2");
        assert_eq!(edges(loaded), "0 2 1; 1 2 1");
    }
    assert_refused(knn("p", b"x,y\n#DIV/0!,1\n2,3\n4,5\n"), "line 2: the coordinate");
    assert_refused(knn("p", b"x\n1\nabc\n3\n"), "line 3: the coordinate \"abc\"");
    assert_refused(knn("p", b"x,y\n1,2\n3,oops\n?,6\n"), "line 3: the coordinate \"oops\"");
    assert_refused(knn("p", b"0,1\n0.5,1.5\n2.5,3.5\n"), "--header");
    assert_refused(
        knn("p", &npy("{'descr': '>f4', 'fortran_order': False, 'shape': (900000000, 2)}", [0.0; 6])),
        "cannot all be read",
    );
    assert_refused(knn("p", &npy(&"{".repeat(40), [0.0; 6])), "plain numbers");
}
