//! A square table of weights, with or without names for its rows and columns.

use ctd_core::Node;

use super::counted::Entries;
use super::draft::Draft;
use super::matrix::SparseMatrix;
use crate::error::{excerpt, quoted};
use crate::ids::{Names, Strings};
use crate::options::setting::{BIPARTITE, COLUMNS, FORMAT, HEADER, KNN};
use crate::table::roles::MatrixRoles;
use crate::table::{Naming, Reader, Row, Schema, Stored, Table};
use crate::text::numbers::{any_whole, integer, precision_of};
use crate::{Fault, Format, Place, ReadOptions, Result, message};

/// Consecutive rows, counted from 0.
#[derive(Default)]
pub(crate) struct MatrixChunk {
    entries: Entries,
    labels: Strings,
    /// The line of each row, in text.
    lines: Vec<u64>,
    rows: usize,
}

impl Reader for MatrixRoles {
    type Chunk = MatrixChunk;

    fn columns(&self) -> Vec<usize> {
        self.labels.iter().chain(&self.cells).copied().collect()
    }

    fn start(&self) -> MatrixChunk {
        MatrixChunk::default()
    }

    fn read(&self, row: &mut impl Row, part: &mut MatrixChunk) -> Result<(), Fault> {
        if let Some(column) = self.labels {
            let label = row.id(column)?;
            part.labels.push(str::from_utf8(label).map_err(|_| Fault::Encoding)?.as_bytes());
        }
        for (&column, place) in self.cells.iter().zip(0..) {
            // A triangle leaves its other cells blank.
            let value = if row.is_blank(column) { 0.0 } else { row.number(column, "entry")? };
            if value != 0.0 {
                part.entries.ends.push([part.rows as Node, place]);
                part.entries.values.push(value);
            }
        }
        part.lines.extend(row.line());
        part.rows += 1;
        Ok(())
    }
}

pub(super) fn read(table: &mut Table, roles: &MatrixRoles, options: &ReadOptions) -> Result<Draft> {
    let (mut all, side, is_told) =
        (MatrixChunk::default(), roles.cells.len(), options.format == Some(Format::Matrix));
    let may_be_oblong = is_told && options.two_sided();
    table.read_all(roles, &options.monitor, |mut part, above| {
        part.entries.ends.iter_mut().for_each(|[row, _]| *row += all.rows as Node);
        part.labels.iter().for_each(|label| all.labels.push(label));
        all.lines.extend(part.lines.iter().map(|line| above + line));
        all.rows += part.rows;
        if all.rows > side + 1 && !may_be_oblong {
            return Err(not_square(&format!("over {}", side + 1), side, is_told).into());
        }
        Ok(all.entries.append(part.entries)?)
    })?;
    let schema = &table.schema;
    if all.rows == side + 1 && schema.naming == Naming::None && !may_be_oblong {
        let doubt = format!("the matrix has {} rows of {side} numbers", all.rows);
        return Err(Fault::unclear(doubt, message!("pass {} if the first names the columns", HEADER)).into());
    }
    if all.rows != side && !may_be_oblong {
        return Err(not_square(&all.rows.to_string(), side, is_told).into());
    }

    let labels = labels(schema, roles, &mut all, options.two_sided())?;
    let stored = roles.cells.iter().filter_map(|&column| schema[column].precision()).min();
    let precision = stored.unwrap_or_else(|| precision_of(&all.entries.values));
    let matrix = SparseMatrix::new([all.rows, side], all.entries, precision);
    let draft = SparseMatrix { labels: Some(labels), ..matrix }.into_draft(options);
    let mut draft = draft.map_err(|error| match error.place {
        Some(Place::Row(row)) if !all.lines.is_empty() => error.fault.on_line(all.lines[row as usize - 1]),
        _ => error,
    })?;
    draft.account.format = Format::Matrix.word();
    Ok(draft)
}

fn not_square(rows: &str, columns: usize, is_told: bool) -> Fault {
    let remedy = match is_told {
        true => message!("pass {} if its rows and columns are different nodes", BIPARTITE),
        false => message!(
            "pass {} for a list of edges, {} for points, or {} with {} for two kinds of node",
            COLUMNS,
            KNN,
            FORMAT.is(Format::Matrix),
            BIPARTITE
        ),
    };
    Fault::unclear(format!("the table has {rows} rows of {columns} numbers, so is no square matrix"), remedy)
}

/// The ids of the rows and of the columns. Unless these are `two_sided`, the columns are put in the rows' order.
fn labels(
    schema: &Schema,
    roles: &MatrixRoles,
    all: &mut MatrixChunk,
    two_sided: bool,
) -> Result<[Names; 2], Fault> {
    let are_strings = roles.labels.is_some_and(|column| schema[column].stored == Some(Stored::Text));
    let as_integer = if are_strings { |_: &[u8]| None } else { any_whole };
    let counted = |count: usize| Names::Counted { first: 0, count: count as u32 };
    let row_labels: Vec<&[u8]> = all.labels.iter().collect();
    let of_rows = roles.labels.map(|_| Names::listed(&row_labels, as_integer)).transpose()?;
    let names: Vec<&str> = roles.cells.iter().map(|&column| schema[column].name.as_str()).collect();
    let of_columns = (schema.naming != Naming::None).then(|| Names::listed(&names, integer)).transpose()?;
    if two_sided {
        return Ok([of_rows.unwrap_or(counted(all.rows)), of_columns.unwrap_or(counted(names.len()))]);
    }

    let ids = match (of_rows, of_columns) {
        (Some(of_rows), Some(of_columns)) => {
            let places: Option<Vec<Node>> = names.iter().map(|name| of_rows.find(name.as_bytes())).collect();
            if let Some(places) = places.filter(|places| are_distinct(places)) {
                all.entries.ends.iter_mut().for_each(|[_, column]| *column = places[*column as usize]);
                of_rows
            } else if are_placeholders(&names, &row_labels) {
                of_rows
            } else if roles
                .labels
                .is_some_and(|column| schema[column].name.is_empty() && schema[column].counts_up())
            {
                of_columns
            } else {
                let stray =
                    names.iter().find(|name| of_rows.find(name.as_bytes()).is_none()).unwrap_or(&names[0]);
                let doubt = format!("the column {} has no row of its own", quoted(stray));
                let remedy = message!(
                    "give rows and columns the same names, or pass {} if they are different nodes",
                    BIPARTITE
                );
                return Err(Fault::unclear(doubt, remedy));
            }
        }
        (of_rows, of_columns) => of_rows.or(of_columns).unwrap_or(counted(all.rows)),
    };
    Ok([ids.clone(), ids])
}

fn are_distinct(places: &[Node]) -> bool {
    places.iter().collect::<std::collections::HashSet<_>>().len() == places.len()
}

/// Whether the columns' `names` are what pandas or R make up: 0, 1, 2; V1, V2; or a row's number behind an X.
fn are_placeholders(names: &[&str], rows: &[&[u8]]) -> bool {
    let all = |made_up: &dyn Fn(usize) -> String| (0..names.len()).all(|at| names[at] == made_up(at));
    let rows_are_words = rows.iter().all(|row| integer(row).is_none());
    (rows_are_words && all(&|at| at.to_string()))
        || all(&|at| format!("V{}", at + 1))
        || all(&|at| format!("X{}", excerpt(rows[at])))
}
