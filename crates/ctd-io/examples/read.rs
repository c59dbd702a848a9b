//! Reads a graph, and prints its edges or those of a pair list.
//!
//! `cargo run -p ctd-io --example read -- GRAPH [pairs=F] [nodes=F] [knn=K] [weights=W] [out=F]`

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use ctd_io::{
    Column, Kind, PairReader, ReadOptions, TableWriter, Unknown, read_graph, read_nodes, write_graph,
};

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let option = |name: &str| arguments.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let options = ReadOptions {
        knn: option("knn").map(str::parse).transpose()?,
        weights: option("weights").map(str::parse).transpose()?,
        ..ReadOptions::default()
    };
    let loaded = read_graph(arguments.first().ok_or("name a graph")?, &options)?;
    eprintln!("{}", loaded.account);

    let (ids, out) = (&loaded.ids, option("out").map(Path::new));
    if let Some(pairs) = option("pairs") {
        let mut table = TableWriter::create(out, ids, &[("source", Kind::Id), ("target", Kind::Id)])?;
        for batch in PairReader::open(pairs, ids, Unknown::Error)? {
            let batch = batch?;
            table.write(&[Column::Listed(&batch.sources), Column::Listed(&batch.targets)])?;
        }
        table.finish()?;
    } else if let Some(nodes) = option("nodes") {
        let mut table = TableWriter::create(out, ids, &[("node", Kind::Id)])?;
        table.write(&[Column::Listed(&read_nodes(nodes, ids, Unknown::Error)?.list)])?;
        table.finish()?;
    } else {
        write_graph(out, &loaded.graph, ids)?.iter().for_each(|note| eprintln!("{note}"));
    }
    Ok(())
}
