use ctd_io::{Loaded, ReadOptions, Result, Weights};

use crate::{Folder, assert_refused, edges, names, read_with};

fn edited(graph: &str, remove: &str, add: &str, set: impl FnOnce(&mut ReadOptions)) -> Result<Loaded> {
    let folder = Folder::new();
    read_with("g.txt", graph, |options| {
        (options.remove, options.add) = (Some(folder.file("r", remove)), Some(folder.file("a", add)));
        set(options);
    })
}

#[test]
fn edges_go_before_others_come() {
    let edit = |remove, add| edited("a b 2\nb c 1\nc d 4\n", remove, add, |_| ());
    assert_eq!(edges(edit("b a\n", "a b 5\nc b 3\n")), "b c 4; c d 4; a b 5");
    assert_eq!(names(&edit("a b\nb a\n", "source,target\n").unwrap()), "a b c d");
    assert_eq!(
        edges(edit("", "step\tsource\ttarget\tkirchhoff\n1\ta\td\t7.5\n")),
        "a b 2; b c 1; c d 4; a d 1"
    );
    assert_eq!(
        edges(edit("source,target,criticality\nc,b,9\n", "from,to,length\nd,a,4\na,d,4\n")),
        "a b 2; c d 4; d a 0.25"
    );
    assert_refused(edit("a b\na c\n", ""), "r, line 2: the graph has no edge between \"a\" and \"c\"");
    assert_refused(edit("", "a z 1\n"), "a, line 1: the graph has no node \"z\"");
    assert_refused(edit("", "from,to,km\na,c,2\n"), "call the weights weight or resistance");
    assert_refused(edit("", "a c 1\nc a 2\n"), "list it once");
}

#[test]
fn added_edges_are_read_as_the_graph_is() {
    let resistances =
        edited("a b 2\nb c 1\n", "", "a c 4\n", |options| options.weights = Some(Weights::Resistance));
    assert_eq!(edges(resistances), "a b 0.5; b c 1; a c 0.25");
    let with_tolls = |add| {
        edited("from,to,toll\na,b,2\nb,c,3\n", "c b\n", add, |options| {
            options.cost_column = Some("toll".into())
        })
    };
    assert_eq!(
        with_tolls("from,to,toll\nc,a,7\n").unwrap().graph.undirected().unwrap().weighted_costs().unwrap(),
        [9.0, 2.0, 7.0]
    );
    assert_refused(with_tolls("from,to\nc,a\n"), "no column \"toll\"");
    assert_refused(
        edited("u i\nv j\n", "", "L:u L:v\n", |options| options.bipartite = true),
        "an L: to an R:",
    );
}

#[test]
fn merging_keeps_the_volume_and_the_costs() {
    let folder = Folder::new();
    let loaded =
        read_with("g.txt", "from,to,weight,toll\na,b,2,1\nb,a,2,5\na,a,1,4\nb,c,3,2\nc,b,3,2\n", |options| {
            (options.cost_column, options.merge) =
                (Some("toll".into()), Some(folder.file("m", "a x\nb x\n")));
        });
    let graph = loaded.unwrap().graph;
    assert_eq!(
        (graph.degrees(), graph.undirected().unwrap().weighted_costs().unwrap()),
        (&[8.0, 3.0][..], &[22.0, 6.0][..])
    );
}
