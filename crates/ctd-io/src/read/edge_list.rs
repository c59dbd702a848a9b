//! An edge a row, from any table.

use ctd_core::EdgeRows;

use super::direction::{Claims, Direction};
use super::doubts;
use super::draft::{Draft, LineMap};
use crate::error::excerpt;
use crate::ids::{Numbering, Tokens};
use crate::options::setting::{WEIGHT_COLUMN, no_weights};
use crate::table::roles::{EdgeRoles, unclear_times};
use crate::table::text::Top;
use crate::table::{Reader, Row, Schema, Stored, Table, are_unix_times};
use crate::text::numbers::{float, precision_of};
use crate::weight::{edge_conductance, non_negative};
use crate::{Account, Fault, ReadOptions, Result, message};

/// The edges in consecutive rows.
#[derive(Default)]
struct EdgeChunk {
    ids: Tokens,
    weights: Vec<f64>,
    costs: Vec<f64>,
    /// Whether each row says that it is directed, if rows say so.
    arcs: Vec<bool>,
    lines: LineMap,
    rows: usize,
    /// The rows that left out their weight, where the format allows that.
    unweighted: usize,
}

struct EdgeReader {
    roles: EdgeRoles,
    is_weight_optional: bool,
}

impl Reader for EdgeReader {
    type Chunk = EdgeChunk;

    fn columns(&self) -> Vec<usize> {
        let EdgeRoles { ids, values, direction } = &self.roles;
        ids.iter().chain(&values.weight).chain(&values.cost).chain(direction).copied().collect()
    }

    fn start(&self) -> EdgeChunk {
        EdgeChunk::default()
    }

    #[inline(always)]
    fn read(&self, row: &mut impl Row, part: &mut EdgeChunk) -> Result<(), Fault> {
        let EdgeRoles { ids: [source, target], ref values, direction } = self.roles;
        if let Some(line) = row.line() {
            part.lines.record(part.rows, line);
        }
        part.rows += 1;
        row.push_id(source, &mut part.ids)?;
        row.push_id(target, &mut part.ids)?;
        if let Some(column) = values.weight {
            let is_left_out = self.is_weight_optional && row.is_blank(column);
            part.unweighted += usize::from(is_left_out);
            let value = if is_left_out { 1.0 } else { row.number(column, "weight")? };
            let weight = edge_conductance(value, values.invert, || self.is_loop(row));
            part.weights.push(weight.map_err(|fault| self.in_edge(row, fault))?);
        }
        if let Some(column) = values.cost {
            let cost = non_negative(row.number(column, "cost")?, "cost");
            part.costs.push(cost.map_err(|fault| self.in_edge(row, fault))?);
        }
        if let Some(column) = direction {
            part.arcs.push(!row.text(column).eq_ignore_ascii_case(b"undirected"));
        }
        values.unseen.iter().try_for_each(|&column| expect_no_number(row, column))
    }
}

impl EdgeReader {
    #[cold]
    fn is_loop(&self, row: &mut impl Row) -> bool {
        let [source, target] = self.roles.ids.map(|column| row.text(column).to_vec());
        source == target
    }

    /// Names the edge, where there is no line to name.
    #[cold]
    fn in_edge(&self, row: &mut impl Row, fault: Fault) -> Fault {
        let [from, to] = self.roles.ids.map(|column| excerpt(row.text(column)));
        if row.line().is_some() { fault } else { Fault::InEdge { from, to, cause: fault.into() } }
    }
}

/// Fails if a column that was passed over as empty turns out to hold numbers.
fn expect_no_number(row: &mut impl Row, column: usize) -> Result<(), Fault> {
    if float(row.text(column)).is_none_or(f64::is_nan) {
        return Ok(());
    }
    let doubt = format!("column {} is empty in the first rows, but has a number here", column + 1);
    Err(Fault::unclear(doubt, message!("fill it in and pass {}, or pass {}", WEIGHT_COLUMN, no_weights())))
}

pub(super) fn read(table: &mut Table, roles: &EdgeRoles, options: &ReadOptions) -> Result<Draft> {
    if options.columns.is_some() && (options.ignores_weights() || options.weight_column.is_some()) {
        table.allow_any_width();
    }
    let is_weight_optional = roles.values.weight.is_some_and(|column| table.schema[column].is_optional);
    let is_bipartite = table.top().and_then(|top| top.konect).is_some_and(|konect| konect.is_bipartite);
    let (mut numbering, mut all) =
        (Numbering::new(options.two_sided() || is_bipartite), EdgeChunk::default());
    table.read_all(
        &EdgeReader { roles: roles.clone(), is_weight_optional },
        &options.monitor,
        |part, above| {
            all.lines.absorb(part.lines, numbering.rows(), above);
            all.weights.extend(part.weights);
            all.costs.extend(part.costs);
            all.arcs.extend(part.arcs);
            all.unweighted += part.unweighted;
            Ok(numbering.extend(part.ids)?)
        },
    )?;

    let (schema, mut values) = (&table.schema, roles.values.clone());
    if all.unweighted == numbering.rows() {
        (values.weight, values.invert) = (None, false);
    }
    check_weights(schema, roles, &all.weights)?;
    let are_strings = roles.ids.iter().all(|&end| schema[end].stored == Some(Stored::Text));
    let numbered = numbering.finish(are_strings)?;
    let mut claims = table.top().map_or(Claims::default(), claims_of);
    if roles.direction.is_some() {
        claims.direction = Direction::of_rows(all.arcs);
    }
    if let Some(column) = values.weight {
        claims.precision =
            schema[column].precision().unwrap_or_else(|| precision_of(&schema[column].numbers()));
    }

    let mut account =
        Account { columns: roles.ids.map(|end| schema.label(end)).into(), ..values.account(schema) };
    account.notes.extend(numbered.from_floats.then(|| "ids in float form were read as whole numbers".into()));
    let rows = EdgeRows {
        ends: numbered.ends,
        weights: values.weight.map(|_| all.weights),
        costs: values.cost.map(|_| all.costs),
        ..EdgeRows::default()
    };
    let mut draft = Draft { rows, ids: numbered.ids, account, lines: all.lines, claims };
    doubts::raise(&mut draft, table, roles, options)?;
    if are_strings {
        // Strings of digits stay strings, so that the output joins with the input.
        draft.ids = draft.ids.into_strings()?;
    }
    Ok(draft)
}

/// Asks about a column that only its place made the weight, if all of it looks like times.
pub(super) fn check_weights(schema: &Schema, roles: &EdgeRoles, weights: &[f64]) -> Result<(), Fault> {
    let are_times = || are_unix_times(weights) && weights.iter().any(|&weight| weight != weights[0]);
    match roles.values.weight {
        Some(column) if roles.values.is_presumed && are_times() => Err(unclear_times(schema, column)),
        _ => Ok(()),
    }
}

fn claims_of(top: &Top) -> Claims {
    let direction = match (top.konect, top.is_directed) {
        (Some(konect), _) => Direction::stated(Some(konect.is_directed)),
        (None, Some(true)) => Direction::SAID,
        (None, Some(false)) => Direction::Symmetric,
        (None, None) => Direction::Unstated,
    };
    Claims {
        direction,
        is_multigraph: top.konect.is_some_and(|konect| konect.is_multigraph),
        ..Claims::default()
    }
}
