//! The nodes that a user names, on the command line or in a file.

use std::path::Path;

use ctd::io::{self, Fault, IdList, Ids, Unknown};

use crate::failure::{Failure, Result};
use crate::session::Session;

impl Session {
    /// The `typed` id, or else those of the `list`; none if neither is given. Unknown ones go in the account.
    pub fn chosen(
        &mut self,
        typed: Option<&str>,
        list: Option<&Path>,
        ids: &Ids,
        unknown: Unknown,
    ) -> Result<Option<IdList>> {
        let (nodes, strangers) = match (typed, list) {
            (Some(id), _) => match (IdList::resolve(ids, [id]), unknown) {
                (Ok(nodes), _) => (nodes, 0),
                (Err(_), Unknown::Nan) => (IdList::with_unknown(ids, [id]), 1),
                (Err(_), Unknown::Skip) => (IdList::of_nodes(ids, []), 1),
                (Err(error), _) => return Err(error.into()),
            },
            (None, Some(path)) => {
                let found = io::read_nodes(path, ids, unknown).map_err(with_remedy)?;
                self.console.notes_from(found.notes);
                (found.list, found.unknown)
            }
            (None, None) => return Ok(None),
        };
        self.count_unknown(list, strangers, unknown);
        Ok(Some(nodes))
    }

    pub fn every_node(&self) -> IdList {
        IdList::of_nodes(&self.source.ids, self.source.graph.nodes())
    }

    /// Enters the rows of `list` that have an unknown id in the account.
    pub fn count_unknown(&mut self, list: Option<&Path>, rows: usize, unknown: Unknown) {
        if rows > 0 {
            let place = list.map_or("the command line".into(), Path::to_string_lossy);
            self.console.note(format!("{place}: {}", unknown.remark(rows)));
            self.account.unknown_rows += rows;
        }
    }
}

/// Says how to get past an unknown id in a list.
pub fn with_remedy(error: io::Error) -> Failure {
    match *error.fault {
        Fault::UnknownId { .. } => Failure::Other(format!("{error}; to go on, pass --unknown nan or skip")),
        _ => error.into(),
    }
}
