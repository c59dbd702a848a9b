//! A boundary: fixed potentials, and conductances to ground.

use std::path::Path;

use ctd_core::{Monitor, Node};

use super::file::{ListFile, about, at_line, no_numbers, node_cells};
use crate::error::{excerpt, in_file};
use crate::options::setting::FIXED;
use crate::table::roles::ListRoles;
use crate::table::vocabulary::Role;
use crate::table::{Expected, Reader, Row, Schema};
use crate::text::numbers::finite;
use crate::weight::{conductance, non_negative};
use crate::{Fault, Ids, Message, Result, message};

/// A number for some of the nodes.
#[derive(Clone, Debug, Default)]
pub struct NodeValues {
    /// The nodes, ascending and distinct, each with its number.
    pub values: Vec<(Node, f64)>,
    /// What the user should check.
    pub notes: Vec<Message>,
}

/// Reads rows of an id and a potential, or a raster of potentials. A set fixes all its members.
///
/// An id that is listed twice is an error, and so are two potentials for one node.
pub fn read_fixed(path: impl AsRef<Path>, ids: &Ids) -> Result<NodeValues> {
    let path = path.as_ref();
    in_file(path, || {
        let (entries, notes) = read_entries(path, ids, Quantity::Potential)?;
        let mut values = Vec::new();
        for same_node in entries.chunk_by(|a, b| a.node == b.node) {
            let Entry { node, value, .. } = same_node[0];
            if let Some(other) = same_node.iter().find(|other| other.value != value) {
                let id = excerpt(ids.name(node).as_bytes());
                return Err(at_line(Fault::TwoPotentials { id, one: value, other: other.value }, other.line));
            }
            values.push((node, value));
        }
        Ok(NodeValues { values, notes })
    })
}

/// Reads rows of an id and a conductance to ground, or a raster of them. Those of one node add, and zeros are left out.
pub fn read_grounds(path: impl AsRef<Path>, ids: &Ids) -> Result<NodeValues> {
    let path = path.as_ref();
    in_file(path, || {
        let (entries, notes) = read_entries(path, ids, Quantity::Conductance)?;
        let mut values = Vec::new();
        for same_node in entries.chunk_by(|a, b| a.node == b.node) {
            let sum = finite(same_node.iter().map(|entry| entry.value).sum(), "sum of a node's grounds")?;
            values.extend((sum > 0.0).then_some((same_node[0].node, sum)));
        }
        Ok(NodeValues { values, notes })
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quantity {
    Potential,
    Conductance,
    /// To ground, in a column that is called so.
    Resistance,
}

impl Quantity {
    fn word(self) -> &'static str {
        match self {
            Self::Potential => "potential",
            Self::Conductance => "conductance",
            Self::Resistance => "resistance",
        }
    }

    /// The potential or the conductance that a file's number stands for.
    fn meaning(self, value: f64) -> Result<f64, Fault> {
        match (self, value) {
            (Self::Potential, _) => finite(value, self.word()),
            (Self::Conductance, f64::INFINITY) | (Self::Resistance, 0.0) => {
                let remedy = message!("give such a node the potential 0 with {}", FIXED);
                Err(Fault::unclear("the conductance to ground is infinite", remedy))
            }
            (Self::Conductance, _) => non_negative(value, self.word()),
            (Self::Resistance, _) => conductance(value, true),
        }
    }
}

struct Entry {
    node: Node,
    value: f64,
    line: Option<u64>,
}

/// The entries by node, and then in the file's order.
fn read_entries(path: &Path, ids: &Ids, quantity: Quantity) -> Result<(Vec<Entry>, Vec<Message>)> {
    let expected = Expected::list(1, Some(ids));
    let (mut entries, notes) = match ListFile::open(path, ids, &expected, |value| quantity.meaning(value))? {
        ListFile::Picture(_) => return Err(no_numbers()),
        ListFile::Raster(band) => {
            let (cells, notes) = node_cells(&band, ids);
            (
                cells.iter().map(|cell| Entry { node: cell.node, value: cell.value, line: None }).collect(),
                notes,
            )
        }
        ListFile::Table(mut table) => {
            let reader = EntryReader::new(&table.schema, ids, quantity)?;
            let (mut entries, mut is_listed) = (Vec::new(), vec![false; ids.code_count()]);
            table.read_all(&reader, &Monitor::default(), |rows, above| {
                for Listed { code, value, line } in rows {
                    let line = line.map(|line| above + line);
                    if std::mem::replace(&mut is_listed[code as usize], true)
                        && quantity == Quantity::Potential
                    {
                        let mut id = Vec::new();
                        ids.push(code, &mut id);
                        return Err(at_line(Fault::RepeatedId { id: excerpt(&id) }, line));
                    }
                    entries.extend(ids.members_of(&code).iter().map(|&node| Entry { node, value, line }));
                }
                Ok(())
            })?;
            let inverted = (reader.quantity == Quantity::Resistance)
                .then(|| message!("column {} was read as resistances", table.schema.label(reader.value)));
            (entries, table.notes().into_iter().chain(inverted).collect())
        }
    };
    if entries.is_empty() {
        let what = if quantity == Quantity::Potential { "fixed potentials" } else { "grounds" };
        return Err(Fault::Empty { what }.into());
    }
    entries.sort_by_key(|entry| entry.node);
    Ok((entries, about(path, notes)))
}

/// A row of a table.
struct Listed {
    code: u32,
    value: f64,
    line: Option<u64>,
}

struct EntryReader {
    ids: Ids,
    id: usize,
    value: usize,
    quantity: Quantity,
}

impl EntryReader {
    fn new(schema: &Schema, ids: &Ids, quantity: Quantity) -> Result<Self, Fault> {
        let ListRoles { id, values } = ListRoles::choose(schema, Some(ids), 1);
        let numbers: Vec<usize> =
            values.iter().copied().filter(|&column| schema[column].has_a_number()).collect();
        let named = numbers.iter().find(|&&column| schema[column].name.eq_ignore_ascii_case(quantity.word()));
        let value = match (named, &numbers[..]) {
            (Some(&column), _) | (None, &[column]) => column,
            // The reader says what is wrong with the first place that should have a number.
            (None, []) => values.first().copied().unwrap_or(id + 1),
            (None, _) => {
                let doubt = format!("the columns {} all hold numbers", schema.labels(numbers));
                return Err(Fault::unclear(doubt, message!("call one {} in a header", quantity.word())));
            }
        };
        let is_resistance = schema.columns.get(value).is_some_and(|column| column.role == Role::Resistance);
        Ok(match quantity {
            Quantity::Potential => Self { ids: ids.admitting_sets(), id, value, quantity },
            _ if is_resistance => Self { ids: ids.clone(), id, value, quantity: Quantity::Resistance },
            _ => Self { ids: ids.clone(), id, value, quantity },
        })
    }
}

impl Reader for EntryReader {
    type Chunk = Vec<Listed>;

    fn columns(&self) -> Vec<usize> {
        vec![self.id, self.value]
    }

    fn start(&self) -> Vec<Listed> {
        Vec::new()
    }

    fn read(&self, row: &mut impl Row, rows: &mut Vec<Listed>) -> Result<(), Fault> {
        let id = row.id(self.id)?;
        let is_fit = |&code: &u32| self.quantity == Quantity::Potential || self.ids.node_of(code).is_some();
        let code = self.ids.code(id).filter(is_fit).ok_or_else(|| self.ids.unknown(id))?;
        let value = self.quantity.meaning(row.number(self.value, self.quantity.word())?)?;
        rows.push(Listed { code, value, line: row.line() });
        Ok(())
    }
}
