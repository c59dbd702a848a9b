//! Formats that list nodes, and then edges with attributes. The attributes are chosen among as columns are.

pub(super) mod gml;
#[cfg(feature = "formats")]
pub(super) mod graphml;
pub(super) mod pajek;

use std::collections::HashMap;

use ctd_core::graph::{MAX_EDGES, MAX_NODES};
use ctd_core::{EdgeRows, Node, Pair};

use super::direction::Claims;
use super::draft::Draft;
use crate::error::excerpt;
use crate::ids::{Names, Scheme};
use crate::table::roles::ValueRoles;
use crate::table::{Profile, Schema, sample_rows};
use crate::text::numbers::{float, integer, precision_of};
use crate::weight::{edge_conductance, non_negative};
use crate::{Fault, Ids, Message, ReadOptions, Result, message};

/// Far more kinds of attribute than edges have.
const MAX_ATTRIBUTES: usize = 10_000;

/// One attribute of the edges.
#[derive(Default)]
struct Attribute {
    name: String,
    /// The edges that have a number for it, and those numbers.
    edges: Vec<u32>,
    numbers: Vec<f64>,
    /// The first edge that has something else, and that.
    stray: Option<(u32, String)>,
    sample: Vec<String>,
    /// What the format gives an edge that has none.
    default: Option<f64>,
}

/// Edges as a parser finds them.
#[derive(Default)]
struct Network {
    ends: Vec<Pair>,
    attributes: Vec<Attribute>,
    by_name: HashMap<String, usize>,
}

impl Network {
    fn add_edge(&mut self, ends: Pair) -> Result<(), Fault> {
        self.ends.push(ends);
        Fault::limit("edges", self.ends.len() as u64, MAX_EDGES).map(drop)
    }

    /// The number of the attribute called `name`.
    fn attribute(&mut self, name: &str) -> Result<usize, Fault> {
        if let Some(&attribute) = self.by_name.get(name) {
            return Ok(attribute);
        }
        Fault::limit("kinds of attribute", self.attributes.len() as u64 + 1, MAX_ATTRIBUTES)?;
        self.by_name.insert(name.into(), self.attributes.len());
        self.attributes.push(Attribute { name: name.into(), ..Attribute::default() });
        Ok(self.attributes.len() - 1)
    }

    /// Gives the last edge a value, unless it is empty.
    fn set(&mut self, attribute: usize, text: &str) {
        let (attribute, text) = (&mut self.attributes[attribute], text.trim());
        let edge = self.ends.len().saturating_sub(1) as u32;
        // A comma may separate thousands, or the items of a list.
        match float(text.as_bytes()).filter(|_| !text.contains(',')) {
            _ if text.is_empty() => return,
            Some(number) => {
                attribute.edges.push(edge);
                attribute.numbers.push(number);
            }
            None => _ = attribute.stray.get_or_insert_with(|| (edge, excerpt(text.as_bytes()))),
        }
        if attribute.sample.len() < sample_rows(1) {
            attribute.sample.push(excerpt(text.as_bytes()));
        }
    }

    fn into_draft(self, ids: Ids, mut claims: Claims, options: &ReadOptions) -> Result<Draft> {
        let profile = |attribute: &Attribute| {
            let default = attribute.default.map(|value| value.to_string());
            Profile::of_text(&attribute.name, attribute.sample.iter().chain(&default).map(String::as_str))
        };
        let schema = Schema::of_attributes(self.attributes.iter().map(profile).collect());
        let roles = ValueRoles::choose(&schema, &[], options)?;
        let weights =
            roles.weight.map(|attribute| self.column(attribute, "weight", Some(1.0), &ids)).transpose()?;
        let costs = roles.cost.map(|attribute| self.column(attribute, "cost", None, &ids)).transpose()?;
        claims.precision = precision_of(weights.as_deref().unwrap_or_default());
        let mut rows = EdgeRows { ends: self.ends, weights, costs, ..EdgeRows::default() };
        check_values(&mut rows, roles.invert, &ids)?;
        Ok(Draft { account: roles.account(&schema), claims, ..Draft::new(rows, ids) })
    }

    /// An attribute's number for each edge. As in NetworkX, a weight that is left out is 1.
    fn column(
        &self,
        attribute: usize,
        what: &'static str,
        absent: Option<f64>,
        ids: &Ids,
    ) -> Result<Vec<f64>, Fault> {
        let Attribute { edges, numbers, stray, default, .. } = &self.attributes[attribute];
        if let Some((edge, text)) = stray {
            return Err(in_edge(
                self.ends[*edge as usize],
                ids,
                Fault::NotANumber { what, text: text.clone() },
            ));
        }
        let mut values = vec![default.or(absent).unwrap_or(f64::NAN); self.ends.len()];
        edges.iter().zip(numbers).for_each(|(&edge, &number)| values[edge as usize] = number);
        Ok(values)
    }
}

fn in_edge(ends: Pair, ids: &Ids, fault: Fault) -> Fault {
    let [from, to] =
        ends.map(|node| if (node as usize) < ids.len() { ids.name(node) } else { node.to_string() });
    Fault::InEdge { from, to, cause: fault.into() }
}

/// Checks the weights and costs of rows that have no lines to blame, and makes the weights conductances.
pub(super) fn check_values(rows: &mut EdgeRows, invert: bool, ids: &Ids) -> Result<(), Fault> {
    for (weight, &ends) in rows.weights.iter_mut().flatten().zip(&rows.ends) {
        let checked = edge_conductance(*weight, invert, || ends[0] == ends[1]);
        *weight = checked.map_err(|fault| in_edge(ends, ids, fault))?;
    }
    for (&cost, &ends) in rows.costs.iter().flatten().zip(&rows.ends) {
        non_negative(cost, "cost").map_err(|fault| in_edge(ends, ids, fault))?;
    }
    Ok(())
}

/// The nodes that a file names by keys of its own, in the order in which it lists them.
#[derive(Default)]
struct Keys {
    /// By first mention, which may be in an edge.
    numbers: HashMap<String, Node>,
    /// The number of each node that is listed.
    listed: Vec<Node>,
    is_listed: Vec<bool>,
}

impl Keys {
    fn mention(&mut self, key: &str) -> Result<Node, Fault> {
        if let Some(&number) = self.numbers.get(key) {
            return Ok(number);
        }
        let number = Fault::limit("nodes", self.numbers.len() as u64, MAX_NODES - 1)? as Node;
        self.numbers.insert(key.into(), number);
        self.is_listed.push(false);
        Ok(number)
    }

    fn list(&mut self, key: &str) -> Result<(), Fault> {
        let number = self.mention(key)?;
        if std::mem::replace(&mut self.is_listed[number as usize], true) {
            return Err(Fault::RepeatedId { id: excerpt(key.as_bytes()) });
        }
        self.listed.push(number);
        Ok(())
    }

    /// The keys in node order, in which `ends` are put too. Those that only edges mention come last.
    fn finish(self, ends: &mut [Pair]) -> Vec<String> {
        let unlisted = (0..self.numbers.len() as Node).filter(|&number| !self.is_listed[number as usize]);
        let mut nodes = vec![0; self.numbers.len()];
        self.listed
            .iter()
            .copied()
            .chain(unlisted)
            .zip(0..)
            .for_each(|(number, node)| nodes[number as usize] = node);
        ends.as_flattened_mut().iter_mut().for_each(|end| *end = nodes[*end as usize]);
        let mut keys = vec![String::new(); nodes.len()];
        self.numbers.into_iter().for_each(|(key, number)| keys[nodes[number as usize] as usize] = key);
        keys
    }
}

fn ids_of(names: &[String]) -> Result<Ids, Fault> {
    Ok(Ids::new(Scheme::Plain(Names::listed(names, integer)?)))
}

/// The `labels` as ids if no two are the same, and else what `numbers` gives, with a note.
fn ids_of_labels(
    labels: &[String],
    numbers: impl FnOnce() -> Result<Ids, Fault>,
) -> Result<(Ids, Option<Message>), Fault> {
    match ids_of(labels) {
        // Where labels are numbers too, an id would name one node and seem to name another.
        Err(Fault::RepeatedId { id }) if labels.iter().any(|label| integer(label.as_bytes()).is_none()) => {
            let label = format!("{id:?}");
            Ok((
                numbers()?,
                Some(message!("the nodes go by their numbers, since two have the label {}", label)),
            ))
        }
        other => other.map(|ids| (ids, None)),
    }
}
