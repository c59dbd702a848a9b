use ctd_io::{
    IdList, Ids, Loaded, PairReader, Result, Unknown, Weights, read_currents, read_fixed, read_grounds,
    read_nodes,
};

use crate::{Folder, assert_refused, edges, names, notes, png, raster, read, read_with, saved};

const GRAPH: &str = "a b 2\nb c 1\nc d 3\nd e 1\n";
const GRID: &str = "1 1 .; 1 1 1";

/// The sets as `set:x a b; set:y c`.
fn shown(ids: &Ids) -> String {
    let sets = ids.sets();
    let set = |row| {
        let members = sets.members(row).iter().map(|&node| ids.name(node));
        [sets.name(row)].into_iter().chain(members).collect::<Vec<_>>().join(" ")
    };
    (0..sets.len()).map(set).collect::<Vec<_>>().join("; ")
}

fn with_sets(list: &str) -> Result<Loaded> {
    let folder = Folder::new();
    read_with("g.txt", GRAPH, |options| options.sets = Some(folder.file("s.csv", list)))
}

fn on_grid(cells: &str, option: &str, list: impl AsRef<[u8]>, unknown: Unknown) -> Result<Loaded> {
    let folder = Folder::new();
    read_with("g.asc", raster(cells), |options| {
        (options.weights, options.unknown) = (Some(Weights::Conductance), unknown);
        options.neighbours = Some(ctd_io::Neighbours::Four);
        *match option {
            "sets" => &mut options.sets,
            "sites" => &mut options.sites,
            _ => &mut options.merge,
        } = Some(folder.file("list", list));
    })
}

#[test]
fn tables_of_sets() {
    for list in [
        "node,set\nb,west\ne,east\na,west\nb,west\n",
        "b west\ne east\na west\n",
        "Set;Node;note\r\nwest;a;x\r\neast;e;y\r\nwest;b;z\r\n",
        ",airport,region\n0,a,west\n1,e,east\n2,c,\n3,b,west\n",
        "node\tlikeliest\tp_west\na\twest\t1.0\nb\twest\t0.6\ne\teast\t0.0\n",
    ] {
        assert_eq!(shown(&with_sets(list).unwrap().ids), "set:west a b; set:east e", "{list}");
    }
    assert_eq!(shown(&with_sets("node,cluster\na,1.0\nb,NA\nc,0\nd,1\n").unwrap().ids), "set:1 a d; set:0 c");
    assert!(notes(with_sets("a west\nb West\n")).contains("are two sets, though"));
    assert_refused(with_sets("a west\nz west\n"), "s.csv, line 2: the graph has no node \"z\"");
    assert!(notes(with_sets("node,set\na,west\nb,NA\n")).contains("\"NA\" was taken for a name"));
    assert_refused(with_sets("city,team\na,west\n"), "if this is a header");
    assert_refused(with_sets("node,set\n"), "there are no");
    assert_refused(with_sets("a\nb\n"), "the name of its set");
    assert_refused(with_sets("node,x,y\na,p,q\n"), "call it set");
}

#[test]
fn a_set_stands_for_a_node_only_where_it_is_admitted() {
    let (folder, ids) = (Folder::new(), with_sets("a west\nb west\ne east\n").unwrap().ids);
    assert_eq!(ids.find("set:east"), Some(4));
    assert_refused(ids.resolve("set:west"), "is a set of 2 nodes");
    assert_refused(read_nodes(folder.file("n", "set:west\nc\n"), &ids, Unknown::Skip), "is a set of 2 nodes");
    assert_refused(ids.resolve("west"), "the sets are \"set:west\", \"set:east\"");
    assert_refused(Ids::indices(2).resolve("set:west"), "--sets");

    let mut pairs =
        PairReader::open(folder.file("p", "set:west c\nd set:east\n"), &ids.admitting_sets(), Unknown::Error)
            .unwrap();
    let batch = pairs.next().unwrap().unwrap();
    assert_eq!(
        (batch.sources.members(0), batch.sources.members(1), batch.pairs),
        (&[0, 1][..], &[3][..], vec![[3, 4]])
    );
    assert!(batch.sources.has_sets() && !batch.targets.has_sets());
    assert_eq!([batch.sources.name(0), batch.sources.bare_name(0)], ["set:west", "west"]);

    assert_refused(ids.with_sets([("none", vec![])]), "has no nodes");
    assert_refused(Ids::from_strings(["set:a"]).unwrap().with_sets([("a", [0])]), "both a set and a node");
    let numbered = Ids::indices(3).with_sets([("a", [0, 1])]).unwrap();
    assert!(numbered.are_integers() && !numbered.admitting_sets().are_integers());
}

#[test]
fn an_overlap_names_its_line() {
    let ids = with_sets("node,set\nc,east\na,west\na,east\n").unwrap().ids;
    assert_refused(ids.sets().check_disjoint(), "s.csv, line 4: the node \"a\" is in both");
    IdList::resolve(&ids.admitting_sets(), ["set:west", "c"]).unwrap().check_disjoint().unwrap();
}

#[test]
fn rasters_of_ids() {
    let sites = |list: &str, unknown| on_grid(GRID, "sites", list, unknown);
    assert_eq!(shown(&sites(&raster("7 0 7; 2 . 7"), Unknown::Error).unwrap().ids), "2 1:0; 7 0:0 1:2");
    assert_refused(
        sites(&raster("7 0 3; 2 . 7"), Unknown::Error),
        "the site \"3\" lies wholly on cells with no data",
    );
    assert!(notes(sites(&raster("7 0 3; 2 . 7"), Unknown::Skip)).contains("left out: \"3\""));
    assert_refused(sites(&raster("1.5 0 0; 2 0 0"), Unknown::Error), "line 6");
    assert_refused(sites(&raster("0 0 0; 0 0 0"), Unknown::Error), "there are no sites");
    assert_refused(sites(&raster("1 0; 2 0"), Unknown::Error), "2 rows of 2 cells, and the graph 2 of 3");
    for (from, to) in
        [("xllcorner 0", "xllcorner 0.5"), ("yllcorner 0", "yllcorner -1"), ("cellsize 1", "cellsize 2")]
    {
        assert_refused(sites(&raster("1 0 0; 2 0 0").replace(from, to), Unknown::Error), "does not line up");
    }
    sites(&raster("1 0 0; 2 0 0").replace("xllcorner 0", "xllcenter 0.5001"), Unknown::Error).unwrap();
    assert_refused(with_sets(&raster("1 2")), "the graph is not");

    let table = "x,y,name\n0.5,1.5,wood\n2.5,1.5,lake\n1.5,0.5,wood\n";
    assert_refused(
        sites(table, Unknown::Error),
        "line 3: the site \"lake\" lies on a cell with no data; move it, or pass --unknown skip",
    );
    assert_eq!(shown(&sites(table, Unknown::Skip).unwrap().ids), "wood 0:0 1:1");
}

#[test]
fn pictures_of_strokes() {
    let (red, pink, blue, white) = ([255, 0, 0, 255], [255, 128, 128, 255], [0, 0, 255, 255], [255; 4]);
    let strokes = |pixels: [[u8; 4]; 6]| on_grid("1 1 1; 1 1 1", "sets", png(3, &pixels), Unknown::Error);
    let expected = "set:ff0000 0:0; set:0000ff 1:1 1:2";
    assert_eq!(shown(&strokes([red, pink, white, white, blue, blue]).unwrap().ids), expected);
    assert_eq!(shown(&strokes([red, [250, 9, 0, 20], [0; 4], [0; 4], blue, blue]).unwrap().ids), expected);
    assert_eq!(shown(&strokes([red, [0; 4], [0; 4], [0; 4], blue, [3, 0, 250, 255]]).unwrap().ids), expected);
    let levels = [2, 1, 0, 0, 0, 2].map(|level| [level, level, level, 255]);
    assert_eq!(shown(&strokes(levels).unwrap().ids), "set:1 0:1; set:2 0:0 1:2");
    assert_refused(strokes([white; 6]), "there are no sets");
    assert_refused(on_grid(GRID, "sets", png(2, &[red; 6]), Unknown::Error), "does not line up");
}

#[test]
fn merged_nodes_go_by_any_member() {
    let folder = Folder::new();
    let merged = |graph: &str, list: &str| {
        read_with("g.txt", graph, |options| options.merge = Some(folder.file("m", list)))
    };
    let loaded = merged(GRAPH, "d x\nb y\na y\n").unwrap();
    assert_eq!(
        (names(&loaded), edges(Ok(loaded.clone()))),
        ("a c d e".into(), "a a 4; a c 1; c d 3; d e 1".into())
    );
    for ids in [&loaded.ids, &saved(&loaded.ids)] {
        let list = IdList::resolve(ids, ["b", "a", "e"]).unwrap();
        assert_eq!((list.nodes(), list.name(0)), (vec![0, 0, 3], "b".into()));
    }
    let (graph, ids) = ctd_io::merge(&loaded.graph, &loaded.ids, &[[0, 3]]).unwrap();
    assert_eq!((graph.degrees(), ids.find("b"), ids.find("e")), (&[6.0, 4.0, 4.0][..], Some(0), Some(0)));
    assert_eq!(merged("5 7\n7 9\n", "9 x\n5 x\n").unwrap().ids.find_integer(9), Some(0));
    assert_refused(merged(GRAPH, "a x\nb y\na y\n"), "m, line 3: the node \"a\" is in both");

    let lakes = on_grid(GRID, "merge", raster("4 0 9; 0 0 4"), Unknown::Error);
    assert_eq!(edges(lakes), "0:0 0:1 1; 0:0 1:0 1; 0:1 1:1 1; 1:0 1:1 1; 1:1 0:0 1");
}

#[test]
fn sets_follow_their_nodes_and_are_saved() {
    let folder = Folder::new();
    let loaded = read_with("g.asc", raster("1 . 1 1 . 1 . 1"), |options| {
        (options.weights, options.largest_component) = (Some(Weights::None), true);
        options.sites = Some(folder.file("sites", raster("1 0 1 2 0 2 0 3")));
        options.merge = Some(folder.file("lakes", raster("0 0 0 1 0 1 0 0")));
    });
    let ids = loaded.as_ref().unwrap().ids.clone();
    assert!(notes(loaded).contains("1 of the sites or sets lay outside"));
    assert_eq!(shown(&saved(&ids)), "1 0:2; 2 0:3");
    let ids = saved(&ids.with_sets([("both", [1, 0])]).unwrap());
    assert_eq!((shown(&ids), ids.find("0:5"), ids.find("0:0")), ("set:both 0:2 0:3".into(), Some(1), None));
}

#[test]
fn boundaries() {
    let (folder, ids) = (Folder::new(), with_sets("a west\nb west\n").unwrap().ids);
    let fixed = |list: &str| read_fixed(folder.file("f", list), &ids).map(|fixed| fixed.values);
    let grounds = |list: &str| read_grounds(folder.file("e", list), &ids).map(|grounds| grounds.values);
    assert_eq!(fixed("e -1\nset:west 0\n").unwrap(), [(0, 0.0), (1, 0.0), (4, -1.0)]);
    assert_eq!(fixed("node,current,potential\nc,9,2\n").unwrap(), [(2, 2.0)]);
    assert_refused(fixed("a 1\nc 2\na 1\n"), "line 3: the id \"a\" is listed twice");
    assert_refused(fixed("b 1\nset:west 2\n"), "line 2: the node \"b\" is fixed at both 1 and 2");
    assert_refused(fixed("a 1 2\n"), "call one potential");
    assert_refused(fixed("a nan\n"), "must be finite");
    assert_eq!(grounds("c 1\na 0\nc 0.5\n").unwrap(), [(2, 1.5)]);
    assert_eq!(grounds("node,resistance\nc,4\n").unwrap(), [(2, 0.25)]);
    assert_refused(grounds("c -1\n"), "not negative");
    assert_refused(grounds("c inf\n"), "--fixed");
    assert_refused(grounds("set:west 1\n"), "--merge");
}

#[test]
fn rasters_of_numbers_add_on_a_merged_node() {
    let (folder, ids) =
        (Folder::new(), on_grid(GRID, "merge", raster("1 1 0; 0 0 0"), Unknown::Error).unwrap().ids);
    let path = folder.file("n.asc", raster("1 2 5; 0 . 4"));
    let currents = read_currents(&path, &ids).unwrap();
    assert_eq!(currents.column(0), [3.0, 0.0, 0.0, 4.0]);
    assert!(currents.notes[0].to_string().contains("1 cell passed over"));
    assert_eq!(read_grounds(&path, &ids).unwrap().values, [(0, 3.0), (3, 4.0)]);
    assert_refused(read_fixed(&path, &ids), "fixed at both");
    let fixed = read_fixed(folder.file("f.asc", raster("2 2 .; 0 . .")), &ids);
    assert_eq!(fixed.unwrap().values, [(0, 2.0), (1, 0.0)]);
}

#[test]
fn a_grounded_laplacian_points_to_grounds() {
    let matrix = |last: &str| {
        read(
            "g.mtx",
            format!("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 1 -1\n2 2 {last}\n"),
        )
    };
    assert_refused(
        matrix("1.5"),
        "row 2 sums to 0.5; for a matrix L + Γ, give L as the graph and the rows' sums to --grounds",
    );
    assert_refused(matrix("0.5"), "is negative");
}
