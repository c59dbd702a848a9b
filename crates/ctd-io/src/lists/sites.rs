//! Sites: names for cells of a grid, by their x and y or in a raster.

use std::path::Path;

use ctd_core::Monitor;

use super::file::ListFile;
use super::groups::{GroupRow, Groups, cell_id};
use super::strokes;
use crate::error::{excerpt, in_file};
use crate::ids::NodeSets;
use crate::table::roles::ListRoles;
use crate::table::vocabulary::plain;
use crate::table::{Expected, Reader, Row, Table};
use crate::{Fault, Ids, Message, Result, Unknown};

const X_NAMES: [&str; 9] =
    ["x", "lon", "long", "lng", "longitude", "decimallongitude", "easting", "pointx", "xcoord"];
const Y_NAMES: [&str; 7] = ["y", "lat", "latitude", "decimallatitude", "northing", "pointy", "ycoord"];

/// Gives the cell at an x and a y.
pub(crate) type Locate<'a> = &'a (dyn Fn(f64, f64) -> Option<usize> + Sync);

struct SiteReader<'a> {
    id: usize,
    x: usize,
    y: usize,
    ids: &'a Ids,
    locate: Locate<'a>,
    unknown: Unknown,
}

impl Reader for SiteReader<'_> {
    type Chunk = Vec<GroupRow>;

    fn columns(&self) -> Vec<usize> {
        vec![self.id, self.x, self.y]
    }

    fn start(&self) -> Vec<GroupRow> {
        Vec::new()
    }

    fn read(&self, row: &mut impl Row, sites: &mut Vec<GroupRow>) -> Result<(), Fault> {
        let name: Vec<u8> = str::from_utf8(row.id(self.id)?).map_err(|_| Fault::Encoding)?.into();
        let cell = (self.locate)(row.finite(self.x, "x")?, row.finite(self.y, "y")?);
        let node = cell.and_then(|cell| self.ids.node_at(cell));
        if node.is_none() && self.unknown == Unknown::Error {
            let position = match cell {
                Some(_) => "on a cell with no data; move it",
                None => "outside the grid; give x, then y, in the grid's units",
            };
            return Err(Fault::StraySite { what: "site", id: excerpt(&name), position });
        }
        sites.push(GroupRow { name, node, line: row.line() });
        Ok(())
    }
}

/// Reads rows of `id x y`, a raster of ids or a picture of strokes.
pub(crate) fn read_sites(
    path: &Path,
    ids: &Ids,
    locate: Locate<'_>,
    unknown: Unknown,
    notes: &mut Vec<Message>,
) -> Result<NodeSets> {
    in_file(path, || {
        let sites = match ListFile::open(path, ids, &Expected::list(1, None), cell_id)? {
            ListFile::Table(table) => of_table(table, ids, locate, unknown)?,
            ListFile::Raster(band) => Groups::of_raster(band, ids),
            ListFile::Picture(image) => strokes::read(&image, ids)?,
        };
        sites.finish(path, "sites", unknown, notes)
    })
}

fn of_table(mut table: Table, ids: &Ids, locate: Locate<'_>, unknown: Unknown) -> Result<Groups> {
    let (schema, ListRoles { mut id, values }) = (&table.schema, ListRoles::choose(&table.schema, None, 2));
    let named = |words: &[&str]| {
        (0..schema.len()).find(|&column| words.contains(&plain(&schema[column].name).as_str()))
    };
    let (x, y) = (named(&X_NAMES).unwrap_or(id + 1), named(&Y_NAMES).unwrap_or(id + 2));
    if id == x || id == y {
        let other = values.into_iter().find(|&column| column != x && column != y);
        id = other.ok_or_else(|| {
            Fault::malformed("as a list of sites", "it has no column of ids beside x and y")
        })?;
    }
    let mut rows = Vec::new();
    table.read_all(&SiteReader { id, x, y, ids, locate, unknown }, &Monitor::default(), |part, above| {
        rows.extend(part.into_iter().map(|row| row.below(above)));
        Ok(())
    })?;
    Ok(Groups::of_rows(&rows, table.notes()))
}
