//! The ways to choose pairs, which `distance` and `current` share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use ctd::io::{IdList, IndexFile, Unknown};
use ctd::{Node, Pair, Sets};

use crate::failure::{Failure, Result};
use crate::flags::Common;
use crate::session::Session;

pub const PAIRS: &str = "Choosing pairs";

#[derive(Args)]
#[command(group = ArgGroup::new("choice").args(["source", "pairs", "among", "from", "edges", "all"]))]
pub struct Choice {
    /// A node; alone, it is paired with every node
    #[arg(index = 2, value_name = "U", allow_negative_numbers = true)]
    pub source: Option<String>,
    /// The other node of one pair
    #[arg(index = 3, value_name = "V", allow_negative_numbers = true)]
    pub target: Option<String>,
    /// Two ids a row, in order and with any repeats
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    pub pairs: Option<PathBuf>,
    /// Every two of the listed nodes
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    pub among: Option<PathBuf>,
    /// Each listed node against every node, or against those of --to
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    pub from: Option<PathBuf>,
    /// The targets for U or --from, or alone for every node
    #[arg(long, value_name = "F", help_heading = PAIRS)]
    #[arg(conflicts_with_all = ["target", "pairs", "among", "edges", "all"])]
    pub to: Option<PathBuf>,
    /// Each edge once, in the order of the file
    #[arg(long, help_heading = PAIRS)]
    pub edges: bool,
    /// Every two nodes
    #[arg(long, help_heading = PAIRS)]
    pub all: bool,
}

impl Choice {
    pub fn inputs(&self) -> Vec<Option<&Path>> {
        [&self.pairs, &self.among, &self.from, &self.to].map(Option::as_deref).into()
    }

    fn is_made(&self) -> bool {
        self.source.is_some() || self.inputs() != [None; 4] || self.edges || self.all
    }

    /// Fails unless pairs are chosen, or there may be sets or sites to take every two of.
    pub fn check(&self, common: &Common) -> Result<()> {
        let reading = common.reading();
        let may_have_sets =
            reading.sets.is_some() || reading.sites.is_some() || IndexFile::is_at(&common.graph);
        if self.is_made() || may_have_sets { Ok(()) } else { Err(unmade()) }
    }

    /// Whether the pairs are every two of one list.
    pub fn is_among(&self) -> bool {
        self.all || self.among.is_some() || !self.is_made()
    }

    /// That list.
    pub fn among(&self, session: &mut Session, unknown: Unknown) -> Result<IdList> {
        if self.is_made() {
            return listed(None, self.among.as_deref(), session, unknown);
        }
        Some(session.source.ids.sets()).filter(|sets| !sets.is_empty()).ok_or_else(unmade)
    }

    /// The sources, and the targets that each is paired with.
    pub fn crossed(&self, session: &mut Session, unknown: Unknown) -> Result<[IdList; 2]> {
        let sources = listed(self.source.as_deref(), self.from.as_deref(), session, unknown)?;
        Ok([sources, listed(self.target.as_deref(), self.to.as_deref(), session, unknown)?])
    }
}

fn unmade() -> Failure {
    Failure::usage(
        "say which pairs: U V, U, --pairs F, --among F, --from F, --to F, --edges or --all; or give --sets or --sites",
    )
}

/// The `typed` id, or those of the `list`, or else every node.
fn listed(
    typed: Option<&str>,
    list: Option<&Path>,
    session: &mut Session,
    unknown: Unknown,
) -> Result<IdList> {
    let ids = session.ids().admitting_sets();
    Ok(session.chosen(typed, list, &ids, unknown)?.unwrap_or_else(|| session.every_node()))
}

/// Gives a number to each different node or set that rows of ids name.
#[derive(Default)]
pub struct Numbering {
    nodes: HashMap<Node, u32>,
    /// By their ids.
    sets: HashMap<String, u32>,
    members: Vec<Vec<Node>>,
}

impl Numbering {
    /// The number of the id in `row`, unless that is unknown.
    pub fn of(&mut self, list: &IdList, row: usize) -> Option<u32> {
        let (members, next) = (list.members(row), self.members.len() as u32);
        let number = match *members {
            [] => return None,
            [node] => *self.nodes.entry(node).or_insert(next),
            _ => *self.sets.entry(list.name(row)).or_insert(next),
        };
        if number == next {
            self.members.push(members.into());
        }
        Some(number)
    }

    /// Those of each row of two lists in which both ids are known.
    pub fn pairs(&mut self, sources: &IdList, targets: &IdList) -> Vec<Pair> {
        (0..sources.len()).filter_map(|row| Some([self.of(sources, row)?, self.of(targets, row)?])).collect()
    }

    pub fn sets(self) -> Result<Sets> {
        Ok(Sets::new(self.members)?)
    }
}

/// A set for each row of `list` whose id is known.
pub fn sets_of(list: &IdList) -> Result<Sets> {
    Ok(Sets::new((0..list.len()).map(|row| list.members(row)).filter(|members| !members.is_empty()))?)
}
