//! GraphML, GML and Pajek.

use ctd_io::Weights;

use crate::{assert_all_give, assert_all_refused, assert_refused, edges, names, notes, read, read_with};

fn graphml(keys: &str, default: &str, body: &str) -> String {
    format!("<?xml version='1.0'?>\n<graphml>{keys}<graph edgedefault='{default}'>{body}</graph></graphml>")
}

fn edge(source: &str, target: &str, weight: &str) -> String {
    format!("<edge source='{source}' target='{target}'><data key='d0'>{weight}</data></edge>")
}

const WEIGHT: &str = "<key id='d0' for='edge' attr.name='weight'><default>4</default></key>";

#[test]
fn the_same_graph_in_each_format() {
    let nested =
        "<node id='c'><data key='n'><y:Shape>7</y:Shape></data><graph><node id='a &amp; b'/></graph></node>";
    let arcs = [
        edge("a &amp; b", "é", "0.5"),
        edge("é", "a &amp; b", "0.5"),
        "<edge source='é' target='c' directed='false'/>".into(),
    ];
    assert_all_give(
        "a & b é 0.5; é c 4",
        &[
            &graphml(
                WEIGHT,
                "undirected",
                &format!("{}<edge source='&#233;' target='c'/>{nested}", edge("a &amp; b", "é", " 0.5\n")),
            ),
            &graphml(WEIGHT, "directed", &arcs.concat()),
            "Creator \"x [y]\"\ngraph\n[\n# note\nedge [ source 7 target 8 value 0.5 graphics [ width 3 ] ]\n\
             node [ id 7 label \"a & b\" ] node [ id 8 label \"&#233;\" ] node [ id 9 label c ] edge [ source 8 target 9 value 4 ] ]",
            "*Network x\r\n*vertices 3\r\n1 \"a & b\" 0.1 0.2\r\n2 é box\r\n3 \"c\"\r\n*Arcs\r\n*Edges\r\n1 2 0.5 c Blue\r\n2 3 4\r\n\
             *Partition p\r\n*Vertices 3\r\n1\r\n1\r\n2\r\n",
            "*Vertices 3\n1 \"a & b\"\n2 é\n3 c\n*Matrix\n0 0.5 0\n0.5 0 4\n0 4 0\n",
        ],
    );
}

#[test]
fn nodes_come_as_listed_and_may_be_isolated() {
    let listed = graphml("", "undirected", "<edge source='2' target='9'/><node id='5'/><node id='2'/>");
    assert_eq!(names(&read("g.graphml", listed).unwrap()), "5 2 9");
    assert_eq!(names(&read("g.net", "*Vertices 3\n2 \"b\"\n*Edgeslist\n1 2\n").unwrap()), "1 b 3");
    let twins = "graph [ node [ id 4 label \"a\" ] node [ id 6 label \"a\" ] edge [ source 4 target 6 ] ]";
    assert_eq!(edges(read("g.gml", twins)), "4 6 1");
    assert!(notes(read("g.gml", twins)).contains("two have the label \"a\""));
}

#[test]
fn attributes_are_chosen_as_columns_are() {
    let gml = |head: &str, one: &str, other: &str| {
        format!(
            "graph [ {head} node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 {one} ] edge [ source 2 target 1 {other} ] ]"
        )
    };
    assert_all_give("1 2 0.75", &[&gml("", "length 2 osmid 7", "length 4")]);
    assert_all_give("1 2 3", &[&gml("", "weight 2", "label \"x\"")]);
    assert_all_give("1 2 2", &[&gml("multigraph 1", "key 0", "key 1")]);
    assert_all_give("1 2 1", &[&gml("", "", ""), &gml("directed 1", "id 5", "id 6")]);
    let lanes = gml("", "lanes 2", "lanes 3");
    assert_refused(read("g.gml", &lanes), "--weight-column lanes");
    assert_eq!(edges(read_with("g.gml", &lanes, |options| options.weights = Some(Weights::None))), "1 2 1");
    assert_refused(
        read("g.gml", gml("", "weight 2", "weight \"much\"")),
        "from \"2\" to \"1\": the weight \"much\"",
    );
}

#[test]
fn damaged_files_are_refused() {
    let whole = graphml(WEIGHT, "undirected", &edge("a", "b", "2"));
    assert_all_refused("cut short", &[&whole[..whole.len() - 18], "graph [ node [ id 1 ]"]);
    assert_all_refused(
        "several graphs",
        &["<graphml><graph/><graph/></graphml>", "graph [ ] graph [ ]", "*Vertices 1\n*Vertices 1\n"],
    );
    for (file, words) in [
        ("graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]", "the id \"2\", which no node has"),
        ("graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", "line 3: the id \"1\" is listed twice"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: \"3\" is not a node number from 1 to 2"),
        ("*Vertices 2\n*Matrix\n0 1\n1\n", "promises 4 entries"),
        ("*Vertices 400000000\n", "more than the limit"),
        (&graphml("", "undirected", "<hyperedge/>"), "hypergraph"),
        (&graphml(WEIGHT, "undirected", &edge("a", "b", "-2")), "from \"a\" to \"b\": the weight is -2"),
    ] {
        assert_refused(read("g.txt", file), words);
    }
    assert_refused(read("g.gml", format!("graph [ {}", "x [ ".repeat(1_000_000))), "cut short");
}
