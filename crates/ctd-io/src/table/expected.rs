//! What is known of a table before it is opened, and how much of it is sampled to learn the rest.

use crate::{ColumnName, Format, Ids, ReadOptions};

/// Enough rows to tell a column's kind, and few enough to split them every way.
pub(super) const SAMPLE_ROWS: usize = 200;

/// How many of its first rows describe a typed table that has so many `columns`.
pub fn sample_rows(columns: usize) -> usize {
    /// A wide table is a matrix, whose first few rows tell as much.
    const SAMPLE_CELLS: usize = 20_000;
    (SAMPLE_CELLS / columns.max(1)).clamp(8, SAMPLE_ROWS)
}

/// What the reader of a table knows beforehand.
#[derive(Clone, Default)]
pub(crate) struct Expected<'a> {
    /// How many columns hold ids.
    pub id_columns: usize,
    pub header: Option<bool>,
    /// The graph's ids, if it is read already.
    pub ids: Option<&'a Ids>,
    /// The columns that options name.
    pub asked: Vec<&'a ColumnName>,
    pub is_matrix: bool,
}

impl<'a> Expected<'a> {
    /// A graph, or with `knn` its points.
    pub fn graph(options: &'a ReadOptions) -> Self {
        let asked =
            options.columns.iter().flatten().chain(&options.weight_column).chain(&options.cost_column);
        Self {
            id_columns: if options.knn.is_some() { 0 } else { 2 },
            header: options.header,
            ids: None,
            asked: asked.collect(),
            is_matrix: options.format == Some(Format::Matrix),
        }
    }

    /// A list with `id_columns` of a graph's `ids` in each row.
    pub fn list(id_columns: usize, ids: Option<&'a Ids>) -> Self {
        Self { id_columns, ids, ..Self::default() }
    }

    pub(super) fn is_graph(&self) -> bool {
        self.id_columns == 2 && self.ids.is_none()
    }

    /// Whether it is a list of edges, of whose columns the options say nothing.
    pub(super) fn goes_by_places(&self) -> bool {
        self.is_graph() && !self.is_matrix && self.header.is_none() && self.asked.is_empty()
    }

    pub(super) fn is_known(&self, id: &str) -> bool {
        self.ids.is_some_and(|ids| ids.knows(id.as_bytes()))
    }

    /// Whether an option names one of `names`, by a word that cannot be a column's number.
    pub(super) fn is_asked_for(&self, names: &[String]) -> bool {
        let mut words = self.asked.iter().filter(|asked| asked.0.parse::<usize>().is_err());
        words.any(|asked| names.iter().any(|name| asked.matches(name)))
    }
}
