//! The nodes that a user names, on the command line or in a file.

use std::path::{Path, PathBuf};

use ctd::io::{self, Fault, IdList, Ids, Unknown};

use crate::session::Session;
use crate::{Failure, Result};

/// A choice of nodes.
pub enum Chosen {
    Typed(String),
    Listed(PathBuf),
    Every,
}

impl Chosen {
    /// The typed id, or else the list, or else every node.
    pub fn new(typed: Option<String>, list: Option<PathBuf>) -> Self {
        typed.map(Self::Typed).or(list.map(Self::Listed)).unwrap_or(Self::Every)
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Listed(path) = self { Some(path) } else { None }
    }

    /// Looks the nodes up in `ids`, and counts the unknown ones in the account.
    pub fn resolve(&self, ids: &Ids, unknown: Unknown, session: &mut Session) -> Result<IdList> {
        let (list, strangers) = match self {
            Self::Every => (IdList::of_nodes(ids, session.source.graph.nodes()), 0),
            Self::Listed(path) => {
                let found = io::read_nodes(path, ids, unknown).map_err(with_remedy)?;
                found.notes.iter().for_each(|note| session.console.note(&note.to_string()));
                (found.list, found.unknown)
            }
            Self::Typed(id) => match (IdList::resolve(ids, [id]), unknown) {
                (Ok(list), _) => (list, 0),
                (Err(error), Unknown::Error) => return Err(error.into()),
                (Err(_), Unknown::Nan) => (IdList::with_unknown(ids, [id]), 1),
                (Err(_), Unknown::Skip) => (IdList::of_nodes(ids, []), 1),
            },
        };
        count_unknown(session, self.path(), strangers, unknown);
        Ok(list)
    }
}

/// Enters the rows of `list` that have an unknown id in the account.
pub fn count_unknown(session: &mut Session, list: Option<&Path>, rows: usize, unknown: Unknown) {
    if rows > 0 {
        let place = list.map_or("the command line".into(), Path::to_string_lossy);
        let fate = if unknown == Unknown::Skip { "skipped" } else { "kept as nan" };
        session.console.note(&format!("{place}: {} with an unknown id {fate}", io::counted(rows, "row")));
        session.account.unknown_rows += rows;
    }
}

/// Says how to get past an unknown id in a list.
pub fn with_remedy(error: io::Error) -> Failure {
    match *error.fault {
        Fault::UnknownId { .. } => Failure::Other(format!("{error}; to go on, pass --unknown nan or skip")),
        _ => error.into(),
    }
}
