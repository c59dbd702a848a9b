//! Currents: an id, and a number for each right-hand side.

use std::path::Path;

use ctd_core::{Monitor, Node};

use crate::error::in_file;
use crate::table::{Expected, TextTable};
use crate::text::Rows;
use crate::text::numbers::Decimals;
use crate::{Fault, Ids, Result, source};

/// The currents put into some nodes, in one or more columns.
#[derive(Clone, Debug, Default)]
pub struct Currents {
    /// Each column's name in the header, if there is one.
    pub names: Option<Vec<String>>,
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

    /// All columns, as a row of [`width`](Self::width) values for each node.
    pub fn matrix(&self) -> Vec<f64> {
        let mut currents = vec![0.0; self.node_count * self.width];
        for (&node, row) in self.nodes.iter().zip(self.values.chunks(self.width.max(1))) {
            let sums = &mut currents[node as usize * self.width..];
            sums.iter_mut().zip(row).for_each(|(sum, current)| *sum += current);
        }
        currents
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

/// Reads rows of an id and one or more numbers. An unknown id is an error.
pub fn read_currents(path: impl AsRef<Path>, ids: &Ids) -> Result<Currents> {
    in_file(path.as_ref(), || {
        let expected = Expected { id_columns: 1, header: None, ids: Some(ids) };
        let table = TextTable::open(source::open(path.as_ref())?, expected)?;
        let id_column = table.columns.id_column();
        let mut columns: Vec<usize> = table.columns.all().filter(|&column| column != id_column).collect();
        if columns.is_empty() {
            columns.push(id_column + 1);
        }
        let parse = |rows: &mut Rows<'_>| {
            let (mut part, mut decimals) = (Currents::default(), Decimals::default());
            while rows.next_row()? {
                rows.at_most(table.columns.len().max(2))?;
                let id = rows.required(id_column, "id")?;
                part.nodes
                    .push(ids.code(id).and_then(|code| ids.node_of(code)).ok_or_else(|| ids.unknown(id))?);
                for &column in &columns {
                    part.values.push(decimals.finite(rows, column, "current")?);
                }
            }
            Ok((part, decimals))
        };
        let names = table
            .header
            .as_ref()
            .map(|_| columns.iter().map(|&column| table.columns.name(column).into()).collect());
        let mut all = Currents { names, width: columns.len(), node_count: ids.len(), ..Currents::default() };
        let mut marks = Decimals::default();
        table.file.parse_all(table.dialect, &Monitor::default(), parse, |(part, decimals), lines| {
            all.nodes.extend(part.nodes);
            all.values.extend(part.values);
            marks.absorb(decimals, lines);
            Ok(())
        })?;
        marks.check(table.dialect.separator)?;
        if all.nodes.is_empty() { Err(Fault::Empty { what: "currents" }.into()) } else { Ok(all) }
    })
}
