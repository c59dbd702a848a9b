//! The commands other than `distance`.

use crate::folder::{Folder, cycle, tangle};

#[test]
fn info_gives_counts_and_then_measures() {
    let folder = Folder::new().with("loop.txt", "a b 2\nb b 1\nc d 0\n");
    folder.prints(
        "info loop.txt",
        "name value|nodes 4|edges 2|components 3|volume 5|largest_component 2|isolated_nodes 2|loops 1",
    );
    let kirchhoff = folder.numbers("info path.txt --largest-component -m kirchhoff").pop().unwrap();
    assert!((kirchhoff - 10.0).abs() < 1e-5);
    assert!(folder.table("info path.txt -m kemeny --with-error").ends_with("kemeny\tinf\t0.0\n"));
}

#[test]
fn nodes_puts_each_measure_in_its_place() {
    Folder::new().prints(
        "nodes path.txt -m closeness,component,degree",
        "node closeness component degree|a 0.5 0 1|b 0.75 0 2|c 0.75 0 2|d 0.5 0 1|x 1 1 1|y 1 1 1",
    );
}

#[test]
fn a_raster_gets_a_map() {
    let raster = "ncols 4\nnrows 1\nxllcorner 5\nyllcorner 7\ncellsize 2\nNODATA_value -1\n1 1 1 -1\n";
    let folder = Folder::new().with("row.asc", raster);
    folder.run("nodes row.asc --weights conductance -o degree.asc");
    assert!(
        folder
            .read("degree.asc")
            .ends_with("yllcorner 7\ncellsize 2\nNODATA_value -9999\n1.0 2.0 1.0 -9999\n")
    );
    folder.run("distance row.asc --weights conductance 0:0 -m resistance -o far.asc");
    let last = folder.read("far.asc").lines().last().unwrap().to_owned();
    assert!(crate::folder::agrees(&last, "0 1 2 -9999", |_| crate::folder::EXACT), "{last}");
}

#[test]
fn nearest_ranks_for_each_source_in_order() {
    let folder = Folder::new().with("from.txt", "d\nx\nwho\nd\n").with("to.txt", "b\na\n");
    for (choice, rows) in [
        ("b", "b 1 a 6|b 2 c 6|b 3 d 12"),
        ("--all -k 1 --exclude-linked -m commute", "a 1 c 12|b 1 d 12|c 1 a 12|d 1 b 12"),
        ("--from from.txt --to to.txt --unknown skip", "d 1 b 12|d 2 a 18|d 1 b 12|d 2 a 18"),
    ] {
        folder.prints(&format!("nearest path.txt {choice}"), &format!("source rank target commute|{rows}"));
    }
    // Of L⁺, the entry for a and c is −3/8, and their own are 7/8 and 3/8.
    let cosine = -(3.0f64 / 7.0).sqrt();
    folder.prints(
        "nearest path.txt a -k 1 --exclude-linked",
        &format!("source rank target cosine|a 1 c {cosine}"),
    );
}

#[test]
fn recommend_ranks_the_items_that_a_user_lacks() {
    // A path that alternates between users and items, which share their ids.
    let folder = Folder::new().with("r.csv", "user,item,rating\n1,1,5\n2,1,1\n2,2,4\n3,2,2\n3,3,5\n");
    let every = "user rank item resistance|1 1 2 3|1 2 3 5|2 1 3 3|3 1 1 3";
    folder.prints("recommend r.csv -m resistance", every);
    folder.prints(
        "recommend r.csv 3 -m resistance --weight-column rating",
        "user rank item resistance|3 1 1 1.75",
    );
    assert!(folder.table("recommend r.csv 1").starts_with("user\trank\titem\tcosine\n1\t1\t2\t"));

    folder.run("index r.csv --bipartite --weights none -o r.ctd");
    folder.prints("recommend r.ctd -m resistance", every);
    folder.run("index path.txt -o path.ctd");
    folder.refuses("recommend path.ctd", 2, &["--bipartite"]);
}

#[test]
fn spectrum_lists_and_draws_the_lowest_eigenvalues() {
    let folder = Folder::new().with("square.txt", cycle(4));
    folder.prints("spectrum square.txt -k 9 --plot values.svg", "index eigenvalue|0 0|1 2|2 2|3 4");
    assert_eq!(folder.read("values.svg").matches("<circle").count(), 4);
    folder.prints("spectrum square.txt -k 2 --laplacian normalized --method cg", "index eigenvalue|0 0|1 1");
}

#[test]
fn squared_distances_in_an_embedding_are_commute_times() {
    let folder = Folder::new();
    for (kind, tolerance) in
        [("--dim 3", 1e-5), ("--dim 4096 --kind sketch", 0.1), ("--dim 4096 --method sketch", 0.1)]
    {
        let table = folder.table(&format!("embed path.txt {kind} --plot map.svg"));
        assert!(table.starts_with("node\tcomponent\tx1\tx2\t") && folder.read("map.svg").contains("<circle"));
        let rows: Vec<_> = table.lines().collect();
        let [a, d] = [rows[1], rows[4]].map(|row| row.split('\t').skip(2).map(|x| x.parse::<f64>().unwrap()));
        let squared: f64 = a.zip(d).map(|(a, d)| (a - d).powi(2)).sum();
        assert!((squared / 18.0 - 1.0).abs() < tolerance, "{kind}: {squared}");
    }
}

#[test]
fn clusters_come_with_their_sizes_and_conductances() {
    let folder = Folder::new().with("barbell.txt", "a b\nb c\nc a\nc x\nx y\ny z\nz x\n");
    let (table, account) = folder.run("cluster barbell.txt -k 2 --plot clusters.svg --report report.json");
    assert_eq!(table, "node\tcluster\na\t0\nb\t0\nc\t0\nx\t1\ny\t1\nz\t1\n");
    assert!(account.contains("cluster 1: size 3, conductance 0.14\n"), "{account}");
    assert_eq!(folder.json("report.json")["clusters"][0]["size"], 3);
    assert!(folder.read("clusters.svg").contains("cluster 1"));
    // Each triangle holds three of the seven edges, and half of the volume: 2(3/7 − 1/4).
    assert!(account.contains("modularity 0.357\n"), "{account}");
    let (_, account) = folder.run("cluster barbell.txt -k 2 --regularize 2 --report report.json");
    assert!(account.contains("modularity 0.357, with 2"), "{account}");
    assert_eq!(folder.json("report.json")["regularization"], 2.0);
    folder.refuses("cluster barbell.txt -k 2 --regularize -1", 2, &["not negative"]);
    folder.refuses(
        "cluster barbell.txt -k 2 --regularize 1 --laplacian combinatorial",
        2,
        &["combinatorial"],
    );
    folder.refuses("embed barbell.txt --dim 2 --regularize 1", 2, &["eigenmap"]);
}

#[test]
fn the_segments_of_an_image_are_an_image() {
    let folder = Folder::new();
    let labels = folder.numbers("cluster datasets/sunrise.png -k 3");
    let [sky, sun, grass] = [(2, 40), (11, 14), (28, 5)].map(|(row, column)| labels[row * 48 + column]);
    assert_eq!([sky, grass, sun], [0.0, 1.0, 2.0]);
    folder.run("cluster datasets/sunrise.png -k 3 -o segments.png");
    // However narrow the Gaussian, the pixels stay joined.
    assert_eq!(folder.numbers("cluster segments.png --sigma 1 -k 3"), labels);
    assert!(folder.numbers("nodes segments.png --sigma 1 -m component").iter().all(|&number| number == 0.0));
}

#[test]
fn solve_gives_centred_potentials_for_each_column() {
    let folder = Folder::new()
        .with("one.txt", "a 1\nd -1\n")
        .with("two.csv", "node,up,over\na,1,0\nd,-1,0\nx,0,2\ny,0,-2\n");
    folder.prints("solve path.txt --currents one.txt", "node potential|a 1.5|b 0.5|c -0.5|d -1.5|x 0|y 0");
    folder.prints(
        "solve path.txt --currents two.csv",
        "node potential_up potential_over|a 1.5 0|b 0.5 0|c -0.5 0|d -1.5 0|x 0 1|y 0 -1",
    );
}

#[test]
fn walks_follow_edges_and_end_as_told() {
    let folder = Folder::new();
    folder
        .prints("walk path.txt x --steps 2 --walks 2", "walk step node|0 0 x|0 1 y|0 2 x|1 0 x|1 1 y|1 2 x");
    assert_eq!(folder.table("walk path.txt a").lines().count(), 1 + 101);

    let walks = folder.table("walk path.txt a --until d --walks 4000");
    assert_eq!(walks.lines().filter(|row| row.ends_with('d')).count(), 4000);
    let mean_steps = (walks.lines().count() - 1) as f64 / 4000.0 - 1.0;
    assert!((mean_steps - 9.0).abs() < 0.5, "{mean_steps}");
    assert_ne!(walks, folder.table("walk path.txt a --until d --walks 4000 --seed 1"));
}

#[test]
fn a_converted_graph_gives_the_same_answers() {
    let folder = Folder::new().with("tangle.txt", tangle(30));
    let expected = folder.numbers("distance tangle.txt --all");
    for name in ["g.csv", "g.tsv.gz", "g.parquet", "g.mtx", "g.npz", "g.graph", "g.gr"] {
        folder.run(&format!("convert tangle.txt -o {name}"));
        let found = folder.numbers(&format!("distance {name} --all"));
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(&expected).all(|(a, b)| (a / b - 1.0).abs() < 1e-5), "{name}");
    }
    folder
        .with("edge.txt", "a b 2\n")
        .prints("convert edge.txt --matrix combinatorial", "row column value|a a 2|a b -2|b a -2|b b 2");
}

#[test]
fn an_index_stands_for_its_graph() {
    let folder = Folder::new();
    folder.run("index path.txt -o path.ctd");
    folder.prints("distance path.ctd a d", "source target commute|a d 18");
    assert_eq!(folder.table("info path.ctd"), folder.table("info path.txt"));
    folder.refuses("info path.ctd --weights none", 2, &["--weights", "saved index"]);

    folder.run("index path.txt --method sketch --dim 64 -o sketch.ctd");
    folder.run("distance sketch.ctd a d --report report.json");
    assert_eq!(folder.json("report.json")["dim"], 64);
    folder.prints("distance sketch.ctd a d --error 1e-6", "source target commute|a d 18");
}

#[test]
fn a_sparsifier_has_fewer_edges_and_nearly_the_same_resistances() {
    let clique: String = (0..300).flat_map(|u| (0..u).map(move |v| format!("{u} {v}\n"))).collect();
    let folder = Folder::new().with("clique.txt", clique);
    folder.run("sparsify clique.txt --epsilon 0.7 -o sparse.tsv");
    assert!(folder.read("sparse.tsv").lines().count() < 300 * 299 / 3);
    let resistances = folder.numbers("distance sparse.tsv --all -m resistance");
    assert!(resistances.iter().all(|resistance| (0.3..1.7).contains(&(2.0 / 300.0 / resistance))));
}

#[test]
fn output_is_the_same_bytes_on_any_number_of_threads() {
    let currents = "0 1 2\n17 -1 0\n400 0 -2\n";
    let folder = Folder::new()
        .with("g.txt", tangle(1500))
        .with("currents.txt", currents)
        .with("few.txt", "3\n900\n41\n");
    for call in [
        "distance g.txt --from few.txt -m commute,hitting,cosine --method cg",
        "distance g.txt --edges --method cholesky",
        "distance g.txt --edges --method sketch --with-error",
        "nodes g.txt -m closeness,pinv",
        "info g.txt -m kirchhoff,kemeny --error 0.05",
        "solve g.txt --currents currents.txt --method cg",
        "nearest g.txt --from few.txt",
        "nearest g.txt --all -k 3 --method sketch",
        "recommend g.txt -k 3",
        "spectrum g.txt -k 5",
        "embed g.txt --dim 3",
        "embed g.txt --dim 20 --kind sketch",
        "cluster g.txt -k 3",
        "walk g.txt 0 --until 9 --walks 100",
        "sparsify g.txt --epsilon 0.9",
    ] {
        let [one, three] = [1, 3].map(|threads| folder.table(&format!("{call} --threads {threads}")));
        assert!(one.lines().count() > 1 && one == three, "ctd {call}");
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let folder = Folder::new();
    let (overview, script) = (folder.table("--help"), folder.table("completions bash"));
    let listed =
        overview.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(commands.contains(&"distance"));
    for name in commands {
        let help = folder.table(&format!("{name} --help"));
        assert!(help.contains(&format!("Examples:\n  ctd {name} ")), "{help}");
        assert!(script.contains(&format!("ctd,{name})")), "{name}");
    }
}
