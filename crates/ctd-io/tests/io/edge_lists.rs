use ctd_core::Duplicates;
use ctd_io::{Side, Weights};

use crate::{Folder, assert_all_give, assert_refused, edges, names, read, read_with};

#[test]
fn weighted_files_as_people_save_them() {
    assert_all_give(
        "a b 0.5; b c 4",
        &[
            "a b 0.5\nb c 4",
            "a\tb\t0.5\rb\tc\t4\r",
            "  a   b \t0.5 \n\n# note\nb c 4 # strong\n",
            "a::b::0.5::978300760\nb::c::4::978300761\n",
            "\u{feff}Source,Target,Weight\r\na,b,0.5\r\nb,c,4\r\n,,\r\n",
            "sep=;\nfrom;to;weight\na;b;0,5\nb;c;4\n",
            "a b 0,5\nb c 4,0\n",
            "a , b , 0.5\n\"b\" ,\u{a0}c\u{a0}, \"4\"\n",
            "Links, March survey\n\nsource,target,weight\na,b,0.5\nb,c,4\n",
            "Links;;\nMarch;;\nperson;friend;weight\na;b;0.5\nb;c;4\n",
            "My links from here to there\nsource target weight\na b 0.5\nb c 4\n",
            "Source,Target,Type,Id,Label,Weight\na,b,Undirected,70,,0.25\nb,c,Undirected,71,,4\nb,a,Undirected,72,,0.25\n",
            "% sym posweighted\n% 3 3 3\na b 0.25\nb c 4\nb a 0.25\n",
            "WEIGHT,target,source\n0.5,b,a\n4,c,b\n",
            "u,v,Length (m)\na,b,2\nb,c,0.25\n",
            ",one,other,weight\n0,a,b,0.5\n1,b,c,4\n",
            "id,one,other,weight\n1,a,b,0.5\n2,b,c,4\n",
            "\"from\" \"to\" \"weight\"\n\"3\" \"a\" \"b\" 0.5\n\"7\" \"b\" \"c\" 4\n",
            "a b {'weight': 0.5, 'note': 'x, y'}\nb c {'at': (1, 2), 'weight': np.float64(4.0)}\n",
            "a b {'length': 2}\nb c {'length': 0.25}\n",
            "#source,target,weight\na,b,0.5\nb,c,4\n",
        ],
    );
}

#[test]
fn headers_without_weights() {
    assert_all_give(
        "a b 1; b c 1",
        &[
            "a b\nb c\nc b\n",
            "a b {}\nb c {}\nb c {}\n",
            "userId,movieId,timestamp\na,b,5\nb,c,6\n",
            "Gene_A\tGene_B\tlabel\na\tb\tx\nb\tc\ty\n",
            "Friends\nfrom,to\na,b\nb,c\n",
        ],
    );
    assert_all_give(
        "1 2 1; 2 3 1",
        &["left right\n1 2\n2 3\n", "Some title of mine\n1 2\n2 3\n", "1.0 2e0\n2.0 3\n"],
    );
}

#[test]
fn data_that_looks_like_a_header_is_kept() {
    assert_all_give("a b 1; c d 1; 1 2 1; c 2 1", &["a b\nc d\n1 2\nc 2\n"]);
    assert_all_give("a x;y 1; b x;y 1", &["a,\"x;y\"\nb,\"x;y\"\n"]);
    assert_all_give("u v 1; v w 1", &["u v\nv w\n"]);
    assert_all_give("node1 node2 1; node3 node4 1", &["node1 node2\nnode3 node4\n"]);
    assert_all_give("source sink 2; source a 1", &["source sink 2\nsource a 1\n"]);
    assert_all_give("#a b 1; b #c 1; #c d 1", &["# tags\n#a b\nb #c\n#c d\n"]);
    let stray = read("g.txt", "x y\na b\nb c\n").unwrap();
    assert!(stray.account.to_string().contains("line 1 never recur"));
    assert_eq!(edges(read_with("g.txt", "x y\na b\n", |options| options.header = Some(true))), "a b 1");
}

#[test]
fn faults_name_their_line_and_cause() {
    for (file, words) in [
        ("a b 1\nb c 1\na c -2\n", "g.txt, line 3: the weight is -2"),
        ("a b 1\r\n\r\nb c nan\r\n", "line 3: the weight is NaN"),
        ("a b 1\nb c 1\nc", "line 3: the id in column 2 is missing"),
        ("a b\nb c 2\n", "line 2: the row has 3 fields"),
        ("a b 1\nb c\n", "line 2: the weight in column 3 is missing"),
        ("a b 1\nc d x\ne f 2\n", "line 2: the weight \"x\""),
        ("a b x\nb c 1\n", "line 1: the weight \"x\""),
        ("source,target,weight\na,b,0,5\n", "line 2: the row has 4 fields"),
        ("source,target,weight\n\"a,b,1\nb,c,1\n", "line 2: a quote is not closed"),
        ("source,target,lanes\na,b,2\nb,c,NA\n", "\"lanes\"; pass --weight-column"),
        ("u,v,length\na,b,0\n", "line 2: a resistance of zero"),
        ("a\tb\t1,234\nb\tc\t5\n", "line 1: \"1,234\" may have"),
        ("a;b;0,5\nb;c;1.234\n", "line 2: \"1.234\" may have"),
        ("a b 1\nb a 3\n", "from \"a\" to \"b\" is 1, but 3 the other way; pass --directed"),
        ("source,target\na,b\nsource,target\nb,c\n", "keep one header"),
        ("source,target\n", "no edges"),
        ("", "no edges"),
    ] {
        assert_refused(read("g.txt", file), words);
    }
    assert_refused(read("g.txt", b"a b\nb Jos\xe9\n"), "line 2: the text is not UTF-8");
    assert!(read_with("g.txt", "a b\n", |options| options.sigma = Some(1.0)).unwrap_err().is_usage());
}

#[test]
fn lines_are_counted_across_chunks() {
    for end in ["\n", "\r\n", "\r"] {
        let rows: String = (0..400_000).map(|row| format!("{row} {} 1{end}", row + 1)).collect();
        assert_refused(read("g.txt", format!("# top{end}{rows}7 8 -1{end}")), "line 400002:");
        let mixed = read("g.txt", format!("{rows}x 0 1")).unwrap();
        assert_eq!((mixed.ids.find("399999"), mixed.ids.find("x")), (Some(399_999), Some(400_001)));
    }
}

#[test]
fn nodes_are_in_numeric_order_or_as_they_appear() {
    for (file, order) in [
        ("10 2\n2 4000000000\n", "2 10 4000000000"),
        ("70 2\n2 5\n3 70\n", "2 3 5 70"),
        ("9007199254740993 -4\n-4 9007199254740992\n", "-4 9007199254740992 9007199254740993"),
        ("18446744073709551616 007\n007 7\n7 3\n", "3 007 7 18446744073709551616"),
        ("007 7\n7 x1\nx1 1e5\n", "007 7 x1 1e5"),
        ("1.5 1.0\n1.0 1\n", "1.5 1.0 1"),
    ] {
        assert_eq!(names(&read("g.txt", file).unwrap()), order);
    }
}

#[test]
fn options_pick_columns() {
    let file = "k,one,other,toll,km\n9,a,b,3,2\n8,b,a,5,2\n";
    let loaded = read_with("g.csv", file, |options| {
        options.columns = Some(vec!["One".into(), "3".into()]);
        (options.weight_column, options.cost_column) = (Some("km".into()), Some("toll".into()));
        (options.weights, options.duplicates) = (Some(Weights::Resistance), Some(Duplicates::Max));
    });
    assert_eq!(loaded.as_ref().unwrap().graph.undirected().unwrap().weighted_costs(), Some(&[1.5, 2.5][..]));
    assert_eq!(edges(loaded), "a b 0.5");
    assert_refused(
        read_with("g.csv", file, |options| options.weight_column = Some("6".into())),
        "no column \"6\"",
    );
}

#[test]
fn ratings_and_sides() {
    let movie_lens = "7\t7\t5\t881250949\n2\t7\t1\t881250950\n7\t1\t3\t881250951\n";
    let loaded = read_with("u.data", movie_lens, |options| options.ratings = true).unwrap();
    assert_eq!(names(&loaded), "L:2 L:7 R:1 R:7");
    assert_eq!((loaded.graph.weights(), loaded.ids.side(Side::Right)), (&[1.0; 3][..], Some(2..4)));
    assert_eq!(loaded.ids.bare(Side::Right).unwrap().find("7"), Some(3));
    let named = read_with("r.csv", "item,rating,user\ntea,4,ann\nann,2,bob\n", |options| {
        (options.ratings, options.weight_column) = (true, Some("rating".into()));
    });
    assert_eq!(edges(named), "L:ann R:tea 4; L:bob R:ann 2");
    assert_eq!(edges(read("out.g", "% bip unweighted\n% 2 1 2\n1 1\n1 2\n")), "L:1 R:1 1; L:1 R:2 1");
}

#[test]
fn the_set_of_nodes_can_be_fixed_or_cut() {
    let folder = Folder::new();
    let listed = |list: &str| {
        read_with("g.txt", "1 2\n\n2 3\n", |options| options.nodes = Some(folder.file("n.txt", list)))
    };
    assert_eq!(names(&listed("node\n3\n9\n1\n2\n").unwrap()), "3 9 1 2");
    assert_refused(listed("1\n2\n"), "g.txt, line 3: the node \"3\" is not in the list");
    assert_refused(listed("1\n2\n3\n2\n"), "n.txt: the id \"2\" is listed twice");
    let largest = read_with("g.txt", "x y\na b\nb c\n", |options| options.largest_component = true).unwrap();
    assert_eq!(
        (names(&largest).as_str(), largest.ids.find("c"), largest.account.dropped_nodes),
        ("a b c", Some(2), 2)
    );
}
