use std::process::Command;

use ctd_bench::Family;

#[test]
fn generate_writes_the_graph_exactly_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let run = |family, file| {
        let arguments = ["generate", family, "--nodes", "400", "--seed", "5", "-o", file];
        Command::new(env!("CARGO_BIN_EXE_ctd-bench")).args(arguments).current_dir(&folder).output().unwrap()
    };
    assert!(run("road", "road.txt").status.success());
    let text = std::fs::read_to_string(folder.path().join("road.txt")).unwrap();
    let written: Vec<f64> = text.split_whitespace().skip(3).map(|field| field.parse().unwrap()).collect();
    let graph = Family::Road.generate(400, 5).unwrap();
    let edges = graph.edges().iter().zip(graph.weights());
    assert_eq!(written, edges.flat_map(|(&[u, v], &w)| [u.into(), v.into(), w]).collect::<Vec<f64>>());

    assert_eq!(run("road", "missing/road.txt").status.code(), Some(1));
    assert_eq!(run("maze", "maze.txt").status.code(), Some(2));
}

#[test]
fn time_gives_seconds_for_each_job() {
    let folder = tempfile::tempdir().unwrap();
    let run = |call: &str| {
        let mut program = Command::new(env!("CARGO_BIN_EXE_ctd-bench"));
        String::from_utf8(program.args(call.split(' ')).current_dir(&folder).output().unwrap().stdout)
            .unwrap()
    };
    run("generate mesh --nodes 200 -o mesh.tsv");
    for file in [("1.txt", "0 9\n"), ("currents.txt", "0 1\n9 -1\n"), ("sets.txt", "node set\n0 a\n9 b\n")] {
        std::fs::write(folder.path().join(file.0), file.1).unwrap();
    }
    // The script's list is the only one.
    let script = include_str!("../../../../scripts/time_commands.py");
    let list = script.split_once("JOBS = {\n").unwrap().1.split_once("\n}").unwrap().0;
    for job in list.lines().map(|line| line.split('"').nth(3).unwrap()) {
        let printed =
            run(&format!("time mesh.tsv {job}").replace("16.txt", "1.txt").replace("32.txt", "1.txt"));
        assert!(printed.trim().parse::<f64>().is_ok(), "{job}: {printed}");
    }
    assert_eq!(run("time mesh.tsv spectrum"), "");
    assert!(folder.path().join("graph.ctd").is_file());
}

#[test]
fn calibrate_scales_each_group_of_prices_by_its_ratio() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("prices.rs");
    let group =
        |name: &str| format!("pub mod {name} {{\n    /// Each.\n    pub const EDGE: f64 = 1e-7;\n}}\n");
    std::fs::write(&path, group("factoring") + &group("other")).unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_ctd-bench"));
    let table = program.args(["calibrate", "--nodes", "1000", "--refit"]).arg(&path).output().unwrap().stdout;

    let (table, refitted) = (String::from_utf8(table).unwrap(), std::fs::read_to_string(path).unwrap());
    let number = |text: &str, before: &str| -> f64 {
        text.split_once(before).unwrap().1.split(['\t', ';']).next().unwrap().parse().unwrap()
    };
    let (ratio, price) = (number(&table, "factoring\t"), number(&refitted, "= "));
    assert!((price / 1e-7 - ratio).abs() <= 0.05 * ratio + 0.01, "{table}{refitted}");
    assert!(refitted.ends_with(&group("other")));
    let prices = include_str!("../../../ctd-core/src/support/prices.rs");
    for name in table.lines().skip(1).map(|row| row.split('\t').next().unwrap()) {
        assert!(prices.contains(&format!("pub mod {name} {{")), "{name}");
    }
}
