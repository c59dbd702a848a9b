//! Sets, and the groups that are merged: rows of a node and a name, a raster or a picture.

use std::path::Path;

use ctd_core::Monitor;

use super::file::ListFile;
use super::groups::{GroupRow, Groups, cell_id};
use super::strokes;
use crate::error::{in_file, quoted};
use crate::ids::NodeSets;
use crate::table::roles::ListRoles;
use crate::table::vocabulary::names_sets;
use crate::table::{Content, Expected, Naming, Reader, Row, Schema, Table, is_missing};
use crate::{Error, Fault, Ids, Message, Place, Result, Unknown, message};

/// Reads sets or, if they are `to_merge`, groups. A group with no node is of no concern.
pub(crate) fn read_sets(
    path: &Path,
    ids: &Ids,
    to_merge: bool,
    unknown: Unknown,
    notes: &mut Vec<Message>,
) -> Result<NodeSets> {
    in_file(path, || {
        let sets = match ListFile::open(path, ids, &Expected::list(1, Some(ids)), cell_id)? {
            ListFile::Table(table) => of_table(table, ids, unknown)?,
            ListFile::Raster(band) => Groups::of_raster(band, ids),
            ListFile::Picture(image) => strokes::read(&image, ids)?,
        };
        if to_merge {
            sets.finish(path, "groups", Unknown::Skip, notes)
        } else {
            sets.finish(path, "sets", unknown, notes)
        }
    })
}

fn of_table(mut table: Table, ids: &Ids, unknown: Unknown) -> Result<Groups> {
    let [id, set] = columns(&table.schema, ids)?;
    let has_numbers = table.schema[set].is_numbers();
    let reader = MemberReader { id, set, has_numbers, ids: ids.admitting_sets(), unknown };
    let mut rows = Vec::new();
    let read = table.read_all(&reader, &Monitor::default(), |part, above| {
        rows.extend(part.into_iter().map(|row| row.below(above)));
        Ok(())
    });
    read.map_err(|error| with_hint_on_header(error, &table))?;
    let mut notes = table.notes();
    // R writes NA for no label, but it may also be North America.
    let mut names = rows.iter().filter_map(|row| str::from_utf8(&row.name).ok());
    if let Some(name) = names.find(|name| is_missing(name)) {
        notes.push(message!(
            "{} was taken for a name; leave it blank for a node that is in no set",
            quoted(name)
        ));
    }
    Ok(Groups::of_rows(&rows, notes))
}

/// A first row whose node is unknown may be a header of unfamiliar words.
fn with_hint_on_header(mut error: Error, table: &Table) -> Error {
    let first_row =
        table.top().filter(|_| table.schema.naming == Naming::None).and_then(|top| top.first_row.as_ref());
    if let Fault::UnknownId { hint, .. } = &mut *error.fault
        && first_row.is_some_and(|row| error.place == Some(Place::Line(row.line)))
    {
        *hint = message!("{}; if this is a header, call its columns node and set", hint.clone());
    }
    error
}

/// The column of nodes, and that of the sets' names.
fn columns(schema: &Schema, ids: &Ids) -> Result<[usize; 2], Fault> {
    if schema.rows == Some(0) {
        return Err(Fault::Empty { what: "rows" });
    }
    let ListRoles { mut id, mut values } = ListRoles::choose(schema, Some(ids), 1);
    let is_named = |column: &usize| names_sets(&schema[*column].name);
    if let [other] = &mut values[..]
        && is_named(&id)
        && !is_named(other)
    {
        std::mem::swap(&mut id, other);
    }
    // A column that is blank in its first rows may still name a few sets below.
    let named: Vec<usize> = (0..schema.len()).filter(|column| *column != id && is_named(column)).collect();
    if !named.is_empty() {
        values = named;
    } else if values.len() > 1 {
        values.retain(|&column| schema[column].content != Content::Fractions);
    }
    let plainest = values.iter().find(|&&column| schema[column].name.eq_ignore_ascii_case("set"));
    match (plainest, &values[..]) {
        (Some(&set), _) | (None, &[set]) => Ok([id, set]),
        (None, []) => {
            Err(Fault::malformed("as a list of sets", "each row needs a node, and the name of its set"))
        }
        (None, _) => {
            let doubt =
                format!("it is not clear which of the columns {} names the sets", schema.labels(values));
            Err(Fault::unclear(doubt, message!("call it set in a header")))
        }
    }
}

struct MemberReader {
    id: usize,
    set: usize,
    /// Whether the names are numbers, among which `NA` is none.
    has_numbers: bool,
    ids: Ids,
    unknown: Unknown,
}

impl Reader for MemberReader {
    type Chunk = Vec<GroupRow>;

    fn columns(&self) -> Vec<usize> {
        vec![self.id, self.set]
    }

    fn start(&self) -> Vec<GroupRow> {
        Vec::new()
    }

    fn read(&self, row: &mut impl Row, rows: &mut Vec<GroupRow>) -> Result<(), Fault> {
        let (line, name) = (row.line(), str::from_utf8(row.text(self.set)).map_err(|_| Fault::Encoding)?);
        if name.is_empty() || (self.has_numbers && is_missing(name)) {
            return Ok(());
        }
        let name = name.as_bytes().to_vec();
        let id = row.id(self.id)?;
        match self.ids.code(id) {
            Some(code) => {
                let members = self.ids.members_of(&code).iter();
                rows.extend(members.map(|&node| GroupRow { name: name.clone(), node: Some(node), line }));
            }
            None if self.unknown == Unknown::Error => return Err(self.ids.unknown(id)),
            None => rows.push(GroupRow { name, node: None, line }),
        }
        Ok(())
    }
}
