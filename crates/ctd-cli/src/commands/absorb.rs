//! `ctd absorb`: which set a walk meets first.

use clap::Args;
use ctd::io::{Column, Kind};

use super::choice::sets_of;
use crate::command::Command;
use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;

/// Each node's chance of reaching each set first: label propagation
#[derive(Args)]
#[command(override_usage = "ctd absorb [OPTIONS] <GRAPH> <--sets F | --sites F>")]
#[command(after_help = "Examples:
  ctd absorb edges.csv --sets labels.csv
  ctd absorb points.csv --knn 10 --sets labels.csv -o chances.parquet
  ctd absorb photo.jpg --sets strokes.png -o segments.png")]
pub struct Absorb {
    #[command(flatten)]
    pub common: Common,
}

impl Command for Absorb {
    fn run(&self, session: &mut Session) -> Result<()> {
        let list = session.source.ids.sets();
        if list.is_empty() {
            return Err(Failure::usage("say where walks end, with --sets or --sites"));
        }
        list.check_disjoint()?;
        let names: Vec<String> = (0..list.len()).map(|row| list.bare_name(row)).collect();
        let mut heads = vec![("node".to_owned(), Kind::Id), ("likeliest".to_owned(), Kind::Text)];
        heads.extend(names.iter().map(|name| (format!("p_{name}"), Kind::Float)));
        let table = session.table(&heads)?;

        let found = session.index.ask(&ctd::Absorb::new(&sets_of(&list)?))?;
        let name = |likeliest: &Option<u32>| likeliest.map_or("", |set| &names[set as usize]);
        table.write_whole(&[
            Column::Nodes(&session.graph().nodes().collect::<Vec<_>>()),
            Column::Text(&found.likeliest.iter().map(name).collect::<Vec<_>>()),
            Column::Matrix(&found.chances, names.len()),
        ])
    }
}
