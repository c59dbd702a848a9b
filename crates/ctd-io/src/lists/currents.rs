//! Currents: an id, and a number for each right-hand side.

use std::path::Path;

use ctd_core::{Monitor, Node};

use crate::error::in_file;
use crate::table::roles::ListRoles;
use crate::table::{Naming, Reader, Row};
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
    type Part = Currents;

    fn columns(&self) -> Vec<usize> {
        [&[self.roles.id], &self.roles.values[..]].concat()
    }

    fn start(&self) -> Currents {
        Currents::default()
    }

    fn read(&self, row: &mut impl Row, part: &mut Currents) -> Result<(), Fault> {
        let (ids, id) = (self.ids, row.id(self.roles.id)?);
        part.nodes.push(ids.code(id).and_then(|code| ids.node_of(code)).ok_or_else(|| ids.unknown(id))?);
        for &column in &self.roles.values {
            part.values.push(row.finite(column, "current")?);
        }
        Ok(())
    }
}

/// Reads rows of an id and one or more numbers, from text or Parquet. An unknown id is an error.
pub fn read_currents(path: impl AsRef<Path>, ids: &Ids) -> Result<Currents> {
    let path = path.as_ref();
    in_file(path, || {
        let mut table = super::open(path, 1, Some(ids))?;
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
        let mut all =
            Currents { names, width: roles.values.len(), node_count: ids.len(), ..Currents::default() };
        table.read_all(&CurrentReader { ids, roles }, &Monitor::default(), |part, _| {
            all.nodes.extend(part.nodes);
            all.values.extend(part.values);
            Ok(())
        })?;
        all.notes = super::notes(&table, path);
        if all.nodes.is_empty() { Err(Fault::Empty { what: "currents" }.into()) } else { Ok(all) }
    })
}
