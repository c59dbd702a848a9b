//! Files that name nodes of a graph: lists of pairs, of nodes and of currents.

mod currents;
mod pairs;
mod rows;

use std::path::Path;

pub use currents::{Currents, read_currents};
pub use pairs::{PairBatch, PairReader};
use rows::IdRows;

use crate::error::in_file;
use crate::ids::Strings;
use crate::{Fault, IdList, Ids, Result};

ctd_core::words! {
    /// What becomes of a row with an id that the graph does not have.
    #[derive(Default)]
    pub enum Unknown {
        /// It is an error.
        #[default]
        Error = "error",
        /// The row stays, with no node.
        Nan = "nan",
        /// The row is left out.
        Skip = "skip",
    }
}

/// A file's list of nodes.
#[derive(Clone, Debug)]
pub struct NodeList {
    /// The ids in the file's order, with its repeats.
    pub list: IdList,
    /// The rows whose id is unknown, whether kept or left out.
    pub unknown: usize,
}

/// Reads an id a row, from text or Parquet. For one side's bare ids, pass [`Ids::bare`].
pub fn read_nodes(path: impl AsRef<Path>, ids: &Ids, unknown: Unknown) -> Result<NodeList> {
    in_file(path.as_ref(), || {
        let mut rows = IdRows::<1>::open(path.as_ref(), ids, unknown)?;
        let mut all = NodeList { list: IdList::empty(ids), unknown: 0 };
        while let Some(batch) = rows.next_batch()? {
            all.list.append(&batch.lists[0]);
            all.unknown += batch.unknown;
        }
        if all.list.is_empty() && all.unknown == 0 {
            Err(Fault::Empty { what: "nodes" }.into())
        } else {
            Ok(all)
        }
    })
}

/// The ids in a list of nodes, of which `ids` need know only some.
pub(crate) fn read_names(path: &Path, ids: &Ids) -> Result<Strings> {
    let list = read_nodes(path, ids, Unknown::Nan)?.list;
    let mut names: Strings = Strings::default();
    for row in 0..list.len() {
        list.push_text(row, &mut names.bytes);
        names.ends.push(names.bytes.len() as u64);
    }
    Ok(names)
}
