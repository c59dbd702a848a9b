use ctd_io::{Column, IdList, Ids, Kind, Matrix, Result, TableWriter, Weights, write_graph, write_matrix};

use crate::{Folder, assert_refused, read, read_with};

fn write(folder: &Folder, name: &str, ids: &Ids, values: &[f64]) -> Result<()> {
    let mut table =
        TableWriter::create(Some(&folder.path(name)), ids, &[("node", Kind::Id), ("x", Kind::Float)])?;
    for (node, value) in (0..).zip(values) {
        table.write(&[Column::Nodes(&[node]), Column::Floats(&[*value])])?;
    }
    table.finish()
}

#[test]
fn text_tables() {
    let (folder, ids) = (Folder::new(), Ids::from_strings(["a", "b, \"c\"", "é", "007"]).unwrap());
    let text = |name| {
        write(&folder, name, &ids, &[32.0, 0.1 + 0.2, f64::INFINITY, f64::NAN])
            .map(|()| folder.text(name))
            .unwrap()
    };
    assert_eq!(text("t.csv"), "node,x\na,32.0\n\"b, \"\"c\"\"\",0.30000000000000004\né,inf\n007,nan\n");
    let lines =
        [r#""a","x":32.0"#, r#""b, \"c\"","x":0.30000000000000004"#, r#""é","x":"inf""#, r#""007","x":null"#];
    assert_eq!(text("t.jsonl"), lines.map(|line| format!("{{\"node\":{line}}}\n")).concat());
    assert!(write(&folder, "t.xlsx", &ids, &[]).unwrap_err().is_usage());
    assert_refused(write(&folder, "t.tsv", &ids, &[0.0; 5]), "does not fit");
}

#[test]
fn a_spreadsheet_runs_no_id() {
    let (folder, typed) = (Folder::new(), ["=1+1", "-5", "@ann", "+cmd|x", "-f(1,2)"]);
    let ids = Ids::from_strings(typed).unwrap();
    let written = |name| {
        let mut table = TableWriter::create(Some(&folder.path(name)), &ids, &[("=x", Kind::Id)]).unwrap();
        table.write(&[Column::Nodes(&[0, 1, 2, 3, 4])]).unwrap();
        let notes = table.notes().len();
        table.finish().map(|()| (folder.text(name), notes)).unwrap()
    };
    assert_eq!(written("t.csv"), ("'=x\n'=1+1\n-5\n@ann\n'+cmd|x\n\"'-f(1,2)\"\n".into(), 1));
    assert_eq!(written("t.tsv"), (format!("=x\n{}\n", typed.join("\n")), 0));
}

#[test]
fn costs_are_written_or_missed() {
    let folder = Folder::new();
    let with_costs =
        |text: &str| read_with("g.csv", text, |options| options.cost_column = Some("cost".into())).unwrap();
    for (rows, written) in [
        ("a,b,2,5\nb,c,1,3\n", "a,b,2.0,5.0\nb,c,1.0,3.0\n"),
        ("a,b,2,5\nb,a,2,7\nb,b,1,3\n", "a,b,2.0,5.0\nb,a,2.0,7.0\nb,b,1.0,3.0\n"),
    ] {
        let loaded = with_costs(&format!("source,target,weight,cost\n{rows}"));
        assert!(write_graph(Some(&folder.path("g.csv")), &loaded.graph, &loaded.ids).unwrap().is_empty());
        assert_eq!(folder.text("g.csv"), format!("source,target,weight,cost\n{written}"));
        assert_eq!(
            with_costs(&folder.text("g.csv")).graph.undirected().unwrap().weighted_costs(),
            loaded.graph.undirected().unwrap().weighted_costs()
        );
        let notes = write_matrix(Some(&folder.path("g.npz")), &loaded.graph, &loaded.ids, Matrix::Transition)
            .unwrap();
        assert!(notes.concat().contains("the costs are not written"));
    }
}

#[test]
fn a_map_keeps_its_rasters_projection() {
    let folder = Folder::new();
    folder.file("g.prj", "PROJCS[\"here\"]");
    let raster = folder.file("g.asc", "ncols 2\nnrows 1\nxllcenter 5\nyllcenter 7\ncellsize 2\n1 1\n");
    let options = ctd_io::ReadOptions::default().weights(Weights::None);
    write(&folder, "m.asc", &ctd_io::read_graph(raster, &options).unwrap().ids, &[1.0, 2.0]).unwrap();
    assert!(folder.text("m.asc").contains("xllcorner 4\nyllcorner 6\ncellsize 2\n"));
    assert_eq!(folder.text("m.prj"), folder.text("g.prj"));
}

#[test]
fn a_square_matrix() {
    let (folder, ids) = (Folder::new(), Ids::from_strings(["a", "b"]).unwrap());
    let list = IdList::resolve(&ids, ["b", "a"]).unwrap();
    for name in ["m.tsv", "m.npy"] {
        let mut table = TableWriter::square(Some(&folder.path(name)), &ids, &list).unwrap();
        table.write(&[Column::Listed(&list), Column::Matrix(&[0.0, 1.5, 2.0, 0.0], 2)]).unwrap();
        table.finish().unwrap();
    }
    assert_eq!(
        (folder.text("m.tsv"), folder.text("m.npy.ids")),
        ("node\tb\ta\nb\t0.0\t1.5\na\t2.0\t0.0\n".into(), "b\na\n".into())
    );
    let array = npyz::NpyFile::new(std::fs::File::open(folder.path("m.npy")).unwrap()).unwrap();
    assert_eq!(
        (array.shape().to_vec(), array.into_vec::<f64>().unwrap()),
        (vec![2, 2], vec![0.0, 1.5, 2.0, 0.0])
    );
}

#[test]
fn an_unfinished_table_leaves_the_earlier_file() {
    let folder = Folder::new();
    for name in ["t.tsv", "t.npy", "t.csv.gz"] {
        let path = folder.file(name, "earlier");
        let mut table = TableWriter::create(Some(&path), &Ids::indices(1), &[("node", Kind::Id)]).unwrap();
        table.write(&[Column::Nodes(&[0])]).unwrap();
        drop(table);
        assert_eq!(folder.text(name), "earlier");
    }
    assert_eq!(folder.count(), 3);
}

#[test]
fn an_array_and_its_ids_come_from_one_run() {
    let folder = Folder::new();
    for _ in 0..40 {
        std::thread::scope(|scope| {
            for run in 0..3 {
                let (folder, ids) = (&folder, Ids::from_strings([format!("run{run}")]).unwrap());
                scope.spawn(move || write(folder, "x.npy", &ids, &[f64::from(run)]).unwrap());
            }
        });
        let array = std::fs::read(folder.path("x.npy")).unwrap();
        let run = f64::from_le_bytes(*array.last_chunk().unwrap());
        assert_eq!((folder.text("x.npy.ids"), folder.count()), (format!("run{run}\n"), 2));
    }
    let bare = TableWriter::create(Some(&folder.path("x.npy")), &Ids::indices(1), &[("x", Kind::Float)]);
    bare.unwrap().finish().unwrap();
    assert!(!folder.path("x.npy.ids").exists());
}

#[test]
fn a_converted_graph_and_its_ids_come_from_one_run() {
    let folder = Folder::new();
    let graphs = [1, 2, 3].map(|run| read("g.txt", format!("a{run} b{run} {run}\n")).unwrap());
    for _ in 0..40 {
        std::thread::scope(|scope| {
            for loaded in &graphs {
                scope.spawn(|| write_graph(Some(&folder.path("g.mtx")), &loaded.graph, &loaded.ids).unwrap());
            }
        });
        let run = folder.text("g.mtx").trim_end().chars().last().unwrap();
        assert_eq!((folder.text("g.mtx.ids"), folder.count()), (format!("a{run}\nb{run}\n"), 2));
    }
    let numbered = read("g.txt", "1 2\n").unwrap();
    write_graph(Some(&folder.path("g.mtx")), &numbered.graph, &numbered.ids).unwrap();
    assert!(!folder.path("g.mtx.ids").exists());
}

#[cfg(unix)]
#[test]
fn pipes_and_links_are_written_through() {
    let (folder, ids) = (Folder::new(), Ids::indices(1));
    std::os::unix::fs::symlink(folder.file("real.tsv", ""), folder.path("link.tsv")).unwrap();
    write(&folder, "link.tsv", &ids, &[2.0]).unwrap();
    assert_eq!(folder.text("real.tsv"), "node\tx\n0\t2.0\n");

    let pipe = folder.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || drop(std::fs::File::open(pipe))
    });
    let mut table = TableWriter::create(Some(&pipe), &ids, &[("node", Kind::Id)]).unwrap();
    reader.join().unwrap();
    assert!(table.write(&[Column::Nodes(&vec![0; 100_000])]).unwrap_err().is_closed_pipe());
}

#[test]
fn maps() {
    let header = "ncols 2\nnrows 2\nxllcorner 0.5\nyllcorner -3\ncellsize 10\nNODATA_value -9999\n";
    let ids = read_with("g.asc", format!("{header}1 -9999\n1 1\n"), |options| {
        options.weights = Some(Weights::None)
    })
    .unwrap()
    .ids;
    let folder = Folder::new();
    write(&folder, "m.asc", &ids, &[0.25, f64::INFINITY, 3.0]).unwrap();
    assert_eq!(folder.text("m.asc"), format!("{header}0.25 -9999\n-9999 3.0\n"));
    assert!(write(&folder, "m.asc", &Ids::indices(1), &[]).unwrap_err().is_usage());

    let columns = [("node", Kind::Id), ("cluster", Kind::Integer)];
    let mut picture = TableWriter::create(Some(&folder.path("m.png")), &ids, &columns).unwrap();
    picture.write(&[Column::Nodes(&[0, 1, 2]), Column::Unsigned(&[1, 1, 0])]).unwrap();
    picture.finish().unwrap();
    let again =
        read_with("m.png", std::fs::read(folder.path("m.png")).unwrap(), |options| options.sigma = Some(1.0));
    assert_eq!(crate::edges(again), "0:0 1:0 1; 1:0 1:1 0.001");
}

#[test]
fn matrices_of_a_graph() {
    let (folder, loaded) = (Folder::new(), read("g.txt", "a b 4\nb c 12\n").unwrap());
    let text = |name, matrix| {
        write_matrix(Some(&folder.path(name)), &loaded.graph, &loaded.ids, matrix)
            .map(|_| folder.text(name))
            .unwrap()
    };
    assert_eq!(text("p.csv", Matrix::Transition), "row,column,value\na,b,1.0\nb,a,0.25\nb,c,0.75\nc,b,1.0\n");
    assert!(
        text("l.mtx", Matrix::Combinatorial)
            .ends_with("symmetric\n3 3 5\n1 1 4\n2 1 -4\n2 2 16\n3 2 -12\n3 3 12\n")
    );
    assert!(text("i.mtx", Matrix::Incidence).contains("general\n2 3 4\n1 1 2\n1 2 -2\n"));
    assert_eq!(folder.text("l.mtx.ids"), "a\nb\nc\n");
    let halves = read("g.txt", "a b 0.5\n").unwrap();
    assert_refused(write_graph(Some(&folder.path("g.graph")), &halves.graph, &halves.ids), "whole numbers");
}
