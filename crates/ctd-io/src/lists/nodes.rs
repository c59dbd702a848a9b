//! Lists of nodes.

use std::path::Path;

use ctd_core::Monitor;

use super::file::{notes, open};
use super::id_rows::IdReader;
use crate::error::in_file;
use crate::ids::Strings;
use crate::table::Reader;
use crate::table::roles::ListRoles;
use crate::{Fault, IdList, Ids, Message, Result, Unknown};

/// A file's list of nodes.
#[derive(Clone, Debug)]
pub struct NodeList {
    /// The ids in the file's order, with its repeats.
    pub list: IdList,
    /// The rows whose id is unknown, whether kept or left out.
    pub unknown: usize,
    /// What the user should check.
    pub notes: Vec<Message>,
}

/// Reads an id a row, from text or Parquet. For one side's bare ids, pass [`Ids::bare`].
pub fn read_nodes(path: impl AsRef<Path>, ids: &Ids, unknown: Unknown) -> Result<NodeList> {
    let path = path.as_ref();
    in_file(path, || {
        let mut table = open(path, 1, Some(ids))?;
        let reader = IdReader::new([ListRoles::choose(&table.schema, Some(ids), 0).id], ids, unknown);
        let mut all = reader.start();
        table.read_all(&reader, &Monitor::default(), |part, _| {
            all.append(&part);
            Ok(())
        })?;
        let [list] = all.lists;
        if list.is_empty() && all.unknown == 0 {
            return Err(Fault::Empty { what: "nodes" }.into());
        }
        Ok(NodeList { list, unknown: all.unknown, notes: notes(&table, path) })
    })
}

/// The ids in a list of nodes, of which `ids` need know only some, and any notes.
pub(crate) fn read_names(path: &Path, ids: &Ids) -> Result<(Strings, Vec<Message>)> {
    let NodeList { list, notes, .. } = read_nodes(path, ids, Unknown::Nan)?;
    let mut names: Strings = Strings::default();
    for row in 0..list.len() {
        list.push_text(row, &mut names.bytes);
        names.ends.push(names.bytes.len() as u64);
    }
    Ok((names, notes))
}
