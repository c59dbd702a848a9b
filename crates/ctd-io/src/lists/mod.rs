//! Files that name nodes of a graph: lists of pairs, of nodes, of currents and of sites.

mod currents;
mod id_rows;
mod pairs;
mod sites;

use std::path::Path;

use ctd_core::Monitor;
pub use currents::{Currents, read_currents};
use id_rows::IdReader;
pub use pairs::{PairBatch, PairReader};
pub(crate) use sites::read_sites;

use crate::error::in_file;
use crate::ids::Strings;
use crate::read::format;
use crate::source::Input;
use crate::table::roles::ListRoles;
use crate::table::{Expected, Reader, Table};
use crate::{Fault, IdList, Ids, Message, Result, message};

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

impl Unknown {
    /// What to tell the user of so many `rows` with an unknown id.
    pub fn remark(self, rows: usize) -> String {
        let fate = if self == Self::Skip { "skipped" } else { "kept as nan" };
        format!("{} with an unknown id {fate}", crate::counted(rows, "row"))
    }
}

/// Opens a list, in text or Parquet, that has `id_columns` of a graph's `ids` in each row.
fn open(path: &Path, id_columns: usize, ids: Option<&Ids>) -> Result<Table> {
    let input = Input::open(path)?;
    let format = format::of_list(&input)?;
    Table::open(input, format, &Expected::list(id_columns, ids))
}

/// A table's notes, each with the file's name.
fn notes(table: &Table, path: &Path) -> Vec<Message> {
    table.notes().into_iter().map(|note| message!("{}: {}", path.display().to_string(), note)).collect()
}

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
