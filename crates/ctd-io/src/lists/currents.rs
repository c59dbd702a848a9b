//! Currents: an id, and a number for each right-hand side.

use std::path::Path;

use ctd_core::{Monitor, Node};

use super::file::{self, ListFile, about, no_numbers, node_cells, node_in};
use crate::error::in_file;
use crate::raster::Band;
use crate::table::roles::ListRoles;
use crate::table::{Expected, Naming, Reader, Row, Table};
use crate::text::numbers::finite;
use crate::{Fault, Ids, Message, Result};

/// The currents put into some nodes, in one or more columns.
#[derive(Clone, Debug, Default)]
pub struct Currents {
    /// Each column's name in the header, if there is one.
    pub names: Option<Vec<String>>,
    /// What the user should check.
    pub notes: Vec<Message>,
    width: usize,
    node_count: usize,
    nodes: Vec<Node>,
    values: Vec<f64>,
}

impl Currents {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The node of each row.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The rows, each of [`width`](Self::width) values.
    pub fn rows(&self) -> &[f64] {
        &self.values
    }

    /// One column, with a value for every node. Rows of one node add, and a node with none has zero.
    pub fn column(&self, column: usize) -> Vec<f64> {
        let mut currents = vec![0.0; self.node_count];
        for (&node, row) in self.nodes.iter().zip(self.values.chunks(self.width.max(1))) {
            currents[node as usize] += row.get(column).unwrap_or(&0.0);
        }
        currents
    }
}

struct CurrentReader<'a> {
    ids: &'a Ids,
    roles: ListRoles,
}

impl Reader for CurrentReader<'_> {
    type Chunk = Currents;

    fn columns(&self) -> Vec<usize> {
        [&[self.roles.id], &self.roles.values[..]].concat()
    }

    fn start(&self) -> Currents {
        Currents::default()
    }

    fn read(&self, row: &mut impl Row, part: &mut Currents) -> Result<(), Fault> {
        part.nodes.push(node_in(row, self.roles.id, self.ids)?);
        for &column in &self.roles.values {
            part.values.push(row.finite(column, "current")?);
        }
        Ok(())
    }
}

/// Reads rows of an id and one or more numbers, or a raster of currents. An unknown id is an error.
pub fn read_currents(path: impl AsRef<Path>, ids: &Ids) -> Result<Currents> {
    let path = path.as_ref();
    in_file(path, || {
        let currents =
            match ListFile::open(path, ids, &Expected::list(1, Some(ids)), |value| finite(value, "current"))?
            {
                ListFile::Table(table) => of_table(table, ids, path)?,
                ListFile::Raster(band) => of_raster(&band, ids, path),
                ListFile::Picture(_) => return Err(no_numbers()),
            };
        if currents.nodes.is_empty() { Err(Fault::Empty { what: "currents" }.into()) } else { Ok(currents) }
    })
}

fn of_raster(band: &Band, ids: &Ids, path: &Path) -> Currents {
    let (cells, notes) = node_cells(band, ids);
    let (nodes, values) = cells.iter().map(|cell| (cell.node, cell.value)).unzip();
    Currents { names: None, notes: about(path, notes), width: 1, node_count: ids.len(), nodes, values }
}

fn of_table(mut table: Table, ids: &Ids, path: &Path) -> Result<Currents> {
    let (schema, mut roles) = (&table.schema, ListRoles::choose(&table.schema, Some(ids), 1));
    // With no numbers at all, the reader says what is wrong with the first place that should have one.
    let first = roles.values.first().copied().unwrap_or(roles.id + 1);
    roles.values.retain(|&column| schema[column].has_a_number());
    if roles.values.is_empty() {
        roles.values.push(first);
    }
    let name =
        |&column: &usize| schema.columns.get(column).map_or(String::new(), |column| column.name.clone());
    let names = (schema.naming != Naming::None).then(|| roles.values.iter().map(name).collect());
    let mut all = Currents { names, width: roles.values.len(), node_count: ids.len(), ..Currents::default() };
    table.read_all(&CurrentReader { ids, roles }, &Monitor::default(), |part, _| {
        all.nodes.extend(part.nodes);
        all.values.extend(part.values);
        Ok(())
    })?;
    Ok(Currents { notes: file::notes(&table, path), ..all })
}
