//! Edges between a graph's own nodes, which are to be taken out of it or put in.

use std::collections::HashSet;
use std::path::Path;

use ctd_core::{EdgeRows, Monitor, Pair};
use ctd_directed::AnyGraph;

use super::file::{self, about, at_line, node_in, open};
use crate::counted;
use crate::error::{excerpt, in_file};
use crate::table::roles::{ValueRoles, pair_columns};
use crate::table::vocabulary::Role;
use crate::table::{Reader, Row, Schema, Table};
use crate::weight::{edge_conductance, non_negative};
use crate::{Fault, Ids, Message, ReadOptions, Result, Side, message};

/// The columns that `augment` writes beside an edge.
const AUGMENT_COLUMNS: [&str; 2] = ["step", "kirchhoff"];

struct ListedEdge {
    ends: Pair,
    weight: f64,
    cost: f64,
    line: Option<u64>,
}

struct EdgeReader<'a> {
    ids: &'a Ids,
    ends: [usize; 2],
    values: &'a ValueRoles,
}

impl Reader for EdgeReader<'_> {
    type Chunk = Vec<ListedEdge>;

    fn columns(&self) -> Vec<usize> {
        self.ends.into_iter().chain(self.values.weight).chain(self.values.cost).collect()
    }

    fn start(&self) -> Vec<ListedEdge> {
        Vec::new()
    }

    fn read(&self, row: &mut impl Row, edges: &mut Vec<ListedEdge>) -> Result<(), Fault> {
        let ends = [node_in(row, self.ends[0], self.ids)?, node_in(row, self.ends[1], self.ids)?];
        let mut edge = ListedEdge { ends, weight: 1.0, cost: 0.0, line: row.line() };
        if let Some(column) = self.values.weight {
            edge.weight =
                edge_conductance(row.number(column, "weight")?, self.values.invert, || ends[0] == ends[1])?;
        }
        if let Some(column) = self.values.cost {
            edge.cost = non_negative(row.number(column, "cost")?, "cost")?;
        }
        edges.push(edge);
        Ok(())
    }
}

fn read_edges(table: &mut Table, reader: &EdgeReader<'_>) -> Result<Vec<ListedEdge>> {
    let mut edges = Vec::new();
    table.read_all(reader, &Monitor::default(), |part, above| {
        edges.extend(
            part.into_iter().map(|edge| ListedEdge { line: edge.line.map(|line| above + line), ..edge }),
        );
        Ok(())
    })?;
    Ok(edges)
}

/// The indices of the graph's edges that a list names, in either direction unless they are arcs. One that is not there is an error.
pub(crate) fn read_removals(
    path: &Path,
    graph: &AnyGraph,
    ids: &Ids,
    notes: &mut Vec<Message>,
) -> Result<Vec<usize>> {
    in_file(path, || {
        let mut table = open(path, 2, Some(ids))?;
        let ends = pair_columns(&table.schema, Some(ids))?;
        let listed = read_edges(&mut table, &EdgeReader { ids, ends, values: &ValueRoles::default() })?;
        let key = |[u, v]: Pair| if graph.is_directed() { [u, v] } else { [u.min(v), u.max(v)] };
        let mut missing: HashSet<Pair> = listed.iter().map(|edge| key(edge.ends)).collect();
        let found: Vec<usize> =
            (0..graph.edge_count()).filter(|&edge| missing.remove(&key(graph.edges()[edge]))).collect();
        if let Some(edge) = listed.iter().find(|edge| missing.contains(&key(edge.ends))) {
            let [from, to] = edge.ends.map(|node| excerpt(ids.name(node).as_bytes()));
            let fault = if graph.is_directed() {
                Fault::NoSuchArc { from, to }
            } else {
                Fault::NoSuchEdge { from, to }
            };
            return Err(at_line(fault, edge.line));
        }
        notes.extend(file::notes(&table, path));
        notes.extend(about(path, [message!("{} removed", counted(found.len(), graph.edge_noun()))]));
        Ok(found)
    })
}

/// The graph of a list's edges, of the same kind as `graph` and on its nodes. The `options` say of its numbers what they do of the graph's.
pub(crate) fn read_additions(
    path: &Path,
    graph: &AnyGraph,
    ids: &Ids,
    options: &ReadOptions,
    notes: &mut Vec<Message>,
) -> Result<AnyGraph> {
    in_file(path, || {
        let mut table = open(path, 2, Some(ids))?;
        let ends = pair_columns(&table.schema, Some(ids))?;
        let values = value_roles(table.schema.clone(), ends, options)?;
        let listed = read_edges(&mut table, &EdgeReader { ids, ends, values: &values })?;
        if let Some(left) = ids.side(Side::Left)
            && let Some(edge) =
                listed.iter().find(|edge| left.contains(&edge.ends[0]) == left.contains(&edge.ends[1]))
        {
            let cause = "an edge of a bipartite graph joins an L: to an R:";
            return Err(at_line(Fault::malformed("as a list of edges", cause), edge.line));
        }
        let rows = EdgeRows {
            ends: listed.iter().map(|edge| edge.ends).collect(),
            weights: values.weight.map(|_| listed.iter().map(|edge| edge.weight).collect()),
            costs: values.cost.map(|_| listed.iter().map(|edge| edge.cost).collect()),
            nodes: Some(ids.len()),
            duplicates: options.duplicates,
            ..EdgeRows::default()
        };
        let added = graph.alike(rows).map_err(|error| match error {
            ctd_core::Error::UnequalDirections { from, to, .. } => {
                let [from, to] = [from, to].map(|node| excerpt(ids.name(node).as_bytes()));
                let doubt = format!("the edge between {from:?} and {to:?} has another weight each way");
                Fault::unclear(doubt, message!("list it once"))
            }
            other => other.into(),
        })?;
        let weights = match values.weight.map(|column| table.schema.label(column)) {
            Some(column) if values.invert => format!("resistances from column {column}"),
            Some(column) => format!("conductances from column {column}"),
            None => "weight 1".into(),
        };
        notes.extend(file::notes(&table, path));
        notes.extend(about(
            path,
            [message!("{} added, with {}", counted(added.edge_count(), graph.edge_noun()), weights)],
        ));
        Ok(added)
    })
}

fn value_roles(mut schema: Schema, ends: [usize; 2], options: &ReadOptions) -> Result<ValueRoles, Fault> {
    for column in schema.columns.iter_mut().filter(|column| AUGMENT_COLUMNS.contains(&column.name.as_str())) {
        column.role = Role::Label;
    }
    let has_it = |name: &crate::ColumnName| schema.columns.iter().any(|column| name.matches(&column.name));
    let own = ReadOptions {
        weights: options.weights,
        weight_column: options.weight_column.clone().filter(has_it),
        cost_column: options.cost_column.clone().filter(|_| schema.rows != Some(0)),
        ratings: options.ratings,
        ..ReadOptions::default()
    };
    // The options that would settle a doubt are the graph's.
    ValueRoles::choose(&schema, &ends, &own).map_err(|fault| match fault {
        Fault::Unclear { doubt, .. } => Fault::unclear(
            doubt,
            message!("call the weights weight or resistance in a header, or leave such columns out"),
        ),
        other => other,
    })
}
