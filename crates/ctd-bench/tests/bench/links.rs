use std::process::Command;

use ctd::{Graph, Index, Node, Options, Pair};
use ctd_bench::{Family, LIST, Links, Predictor};

/// How good each of the `pairs` looks to the predictor, straight from its definition.
fn merits(graph: &Graph, predictor: Predictor, pairs: &[Pair]) -> Vec<f64> {
    if let Predictor::Walk(measure) = predictor {
        let values = Index::build(graph.clone(), &Options::default()).unwrap().distances(pairs, measure);
        return values
            .unwrap()
            .iter()
            .map(|&value| if measure.is_similarity() { value } else { -value })
            .collect();
    }
    let neighbours = |node| graph.adjacency().neighbours(node);
    let worth = |&node: &Node| match predictor {
        Predictor::AdamicAdar => 1.0 / (neighbours(node).len() as f64).ln(),
        _ => 1.0,
    };
    let merit = |&[u, v]: &Pair| neighbours(u).iter().filter(|w| neighbours(v).contains(w)).map(worth).sum();
    pairs.iter().map(merit).collect()
}

#[test]
fn links_are_scored_as_brute_force_does() {
    let graph = Family::Knn.generate(120, 1).unwrap();
    let links = Links::hold_out(&graph, 2).unwrap();
    let Links { train, linked, unlinked, lost } = &links;
    assert_eq!(
        (linked.len(), train.edge_count() + linked.len()),
        (graph.edge_count() / 10, graph.edge_count())
    );
    let has = |graph: &Graph, pair| graph.adjacency().weight(pair) > 0.0;
    assert!(linked.iter().all(|&pair| has(&graph, pair) && !has(train, pair)));
    assert!(unlinked.iter().all(|&pair| !has(&graph, pair)));

    let scores = links.scores(&Predictor::ALL, Options::default()).unwrap();
    let all: Vec<Pair> = train.nodes().flat_map(|u| train.nodes().map(move |v| [u, v])).collect();
    for (predictor, found) in Predictor::ALL.into_iter().zip(scores) {
        let merits = merits(train, predictor, &all);
        let merit = |[u, v]: Pair| merits[u as usize * train.node_count() + v as usize];
        let win = |a, b| if merit(a) == merit(b) { 0.5 } else { f64::from(merit(a) > merit(b)) };
        let wins: f64 = linked.iter().map(|&a| unlinked.iter().map(|&b| win(a, b)).sum::<f64>()).sum();
        let auc = 100.0 * wins / (linked.len() * unlinked.len()) as f64;

        let mut recall = 0.0;
        for (&u, targets) in lost {
            let rivals = || train.nodes().filter(|&v| v != u && !has(train, [u, v])).map(|v| merit([u, v]));
            for own in targets.iter().map(|&v| merit([u, v])) {
                let room = LIST.saturating_sub(rivals().filter(|&rival| rival > own).count());
                let chance = (room as f64 / rivals().filter(|&rival| rival == own).count() as f64).min(1.0);
                recall += 100.0 * chance / (targets.len() * lost.len()) as f64;
            }
        }
        let is_right = (found.auc - auc).abs() < 0.01 && (found.recall - recall).abs() < 0.01;
        assert!(is_right, "{predictor:?}: {found:?}, not {auc} and {recall}");
    }
}

#[test]
fn the_command_prints_a_row_for_each_predictor_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let run = |steps: &[usize]| {
        let edges = (0..60).flat_map(|u| steps.iter().map(move |step| format!("{u} {}\n", u + step)));
        std::fs::write(folder.path().join("g.txt"), String::from_iter(edges)).unwrap();
        Command::new(env!("CARGO_BIN_EXE_ctd-bench"))
            .args(["links", "g.txt"])
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    let table = String::from_utf8(run(&[1, 2, 3]).stdout).unwrap();
    assert!(
        table.starts_with("measure\tauc\trecall_10\ncommon_neighbours\t9") && table.lines().count() == 7,
        "{table}"
    );
    let path = run(&[1]);
    assert!(
        path.status.code() == Some(1)
            && String::from_utf8(path.stderr).unwrap().contains("no link can be judged")
    );
}
