//! Tells a square table of weights from a list of edges.

use std::collections::HashSet;

use super::ends;
use crate::options::setting::FORMAT;
use crate::table::{Content, Naming, Origin, Profile, Schema, vocabulary};
use crate::text::numbers::float;
use crate::{Fault, Format, ReadOptions, message};

/// No list of edges has this many columns of numbers and no more rows than that.
const SURE_SIDE: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct MatrixRoles {
    /// The column that names the rows.
    pub labels: Option<usize>,
    pub cells: Vec<usize>,
}

/// Whether the names of two or more columns are those of the rows, in any order.
///
/// `row_names` may be only the first of them; `rows` is their number if that is known.
pub(crate) fn labels_both_ways<'a>(
    column_names: impl Iterator<Item = &'a str>,
    row_names: impl Iterator<Item = &'a str>,
    rows: Option<usize>,
) -> bool {
    let names: Vec<&str> = column_names.collect();
    let (mut unused, mut row_names) = (names.iter().copied().collect::<HashSet<_>>(), row_names.peekable());
    names.len() > 1
        && unused.len() == names.len()
        && rows.is_none_or(|rows| rows == names.len())
        && row_names.peek().is_some()
        && row_names.all(|name| !name.is_empty() && unused.remove(name))
}

impl MatrixRoles {
    /// None if the table is a list of edges.
    pub fn choose(schema: &Schema, options: &ReadOptions) -> Result<Option<Self>, Fault> {
        if options.format == Some(Format::Matrix) {
            return Ok(Some(Self::as_told(schema)));
        }
        if options.asks_for_edges() || schema.has_edges {
            return Ok(None);
        }
        let ask = || {
            let [matrix, edges] = [Format::Matrix, Format::EdgeList].map(|format| FORMAT.is(format));
            Err(Fault::unclear(
                "the table may be a matrix or a list of edges",
                message!("pass {} or {}", matrix, edges),
            ))
        };
        if let Some(matrix) = Self::labelled(schema).filter(|matrix| matrix.is_labelled_both_ways(schema)) {
            // pandas numbers the rows and the columns of a short list of edges alike.
            let is_numbered = schema.naming == Naming::Numbered && matrix.cells.len() < SURE_SIDE;
            return if is_numbered && !matrix.looks_like_one(schema) { ask() } else { Ok(Some(matrix)) };
        }

        let matrix = Self::as_told(schema);
        let (side, is_bare) =
            (matrix.cells.len(), matrix.labels.is_none() && schema.naming != Naming::Header);
        let is_square = match schema.rows {
            Some(rows) => rows == side,
            None => schema.columns.iter().all(|column| column.sample.len() <= side) && side >= SURE_SIDE,
        };
        let names_ids = || !matches!(ends::by_name(schema, &ends::candidates(schema, &[])), Ok(None));
        if !is_square || side < 2 || !matrix.holds_numbers(schema) || names_ids() {
            return Ok(None);
        }
        let is_named = matrix.cells.iter().any(|&column| schema[column].role != vocabulary::Role::Other);
        match side {
            SURE_SIDE.. if is_bare => Ok(Some(matrix)),
            _ if is_named => Ok(None),
            SURE_SIDE.. => ask(),
            // Two rows of two numbers are two edges, unless they are chances.
            2 if !(matrix.would_have_fractions_for_ids(schema) && matrix.rows_sum_to_one(schema)) => Ok(None),
            _ if matrix.looks_like_one(schema) => ask(),
            _ => Ok(None),
        }
    }

    /// The table as a matrix whose first column names the rows.
    fn labelled(schema: &Schema) -> Option<Self> {
        let labels = *schema.present().first()?;
        let is_cell = |&column: &usize| {
            let profile = &schema[column];
            // A triangle's first or last column is empty, but has a name.
            column != labels
                && profile.origin == Origin::Table
                && (profile.is_present() || !profile.name.is_empty())
        };
        Some(Self { labels: Some(labels), cells: (0..schema.len()).filter(is_cell).collect() })
    }

    /// The table as a matrix, with names for its rows if the first column cannot be weights.
    fn as_told(schema: &Schema) -> Self {
        let is_named = |&column: &usize| schema[column].is_present() || !schema[column].name.is_empty();
        let bare = Self { labels: None, cells: (0..schema.len()).filter(is_named).collect() };
        let has_labels = |matrix: &Self| {
            matrix.labels.is_some_and(|labels| {
                !may_be_weights(&schema[labels])
                    || schema[labels].origin == Origin::Index
                    || schema.data().first() != Some(&labels)
                    || vocabulary::names_nodes(&schema[labels].name)
                    || (schema.naming != Naming::None && matrix.is_labelled_both_ways(schema))
            })
        };
        Self::labelled(schema).filter(has_labels).unwrap_or(bare)
    }

    fn is_labelled_both_ways(&self, schema: &Schema) -> bool {
        let names = self.cells.iter().map(|&column| schema[column].name.as_str());
        // Under a number, the first column is one of weights like the rest.
        let labels = self
            .labels
            .map(|labels| &schema[labels])
            .filter(|labels| float(labels.name.as_bytes()).is_none());
        let row_names = labels.iter().flat_map(|labels| &labels.sample).map(String::as_str);
        labels_both_ways(names, row_names, schema.rows) && self.holds_numbers(schema)
    }

    fn holds_numbers(&self, schema: &Schema) -> bool {
        self.cells.iter().all(|&column| may_be_weights(&schema[column]))
    }

    /// Whether a small square has a zero diagonal and is symmetric or triangular, has rows that sum to 1,
    /// or would have fractions for ids.
    fn looks_like_one(&self, schema: &Schema) -> bool {
        let side = self.cells.len();
        let entry = |row, column| self.entry(schema, row, column);
        let above_diagonal = || (0..side).flat_map(|row| (row + 1..side).map(move |column| (row, column)));
        let is_mirrored = above_diagonal().all(|(row, column)| entry(row, column) == entry(column, row));
        let is_triangle = above_diagonal().all(|(row, column)| entry(row, column) == 0.0)
            || above_diagonal().all(|(row, column)| entry(column, row) == 0.0);
        ((0..side).all(|at| entry(at, at) == 0.0) && (is_mirrored || is_triangle))
            || self.rows_sum_to_one(schema)
            || self.would_have_fractions_for_ids(schema)
    }

    fn entry(&self, schema: &Schema, row: usize, column: usize) -> f64 {
        let cell = schema[self.cells[column]].sample.get(row);
        cell.and_then(|cell| float(cell.as_bytes())).unwrap_or(0.0)
    }

    fn rows_sum_to_one(&self, schema: &Schema) -> bool {
        let places = || 0..self.cells.len();
        places()
            .all(|row| crate::weight::is_one(places().map(|column| self.entry(schema, row, column)).sum()))
    }

    fn would_have_fractions_for_ids(&self, schema: &Schema) -> bool {
        self.cells[..2].iter().any(|&column| schema[column].content == Content::Fractions)
    }
}

fn may_be_weights(column: &Profile) -> bool {
    let is_unfilled = column.stored.is_none() && column.filled().next().is_none();
    column.is_numbers() || matches!(column.content, Content::Flags | Content::Empty) || is_unfilled
}
