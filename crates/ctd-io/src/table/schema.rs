//! The columns of a table, as every kind of table describes them.

use super::vocabulary::{self, Role};
use super::{Content, Origin, Profile};
use crate::error::{listed, quoted};
use crate::{ColumnName, Fault};

/// What a table's names are worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// They say what the columns hold.
    Header,
    /// They are pandas' 0, 1, 2, which say no more than no header does.
    Numbered,
    None,
}

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub columns: Vec<Profile>,
    pub naming: Naming,
    /// The number of rows, if it is known before they are read.
    pub rows: Option<usize>,
    /// Whether its format says that the rows are edges.
    pub has_edges: bool,
}

impl Schema {
    pub fn new(columns: Vec<Profile>, has_header: bool, rows: Option<usize>) -> Self {
        let own =
            columns.iter().filter(|column| column.origin == Origin::Table).map(|column| column.name.as_str());
        let names: Vec<&str> = own.skip_while(|name| vocabulary::is_unnamed(name)).collect();
        let naming = match has_header {
            true if names.len() > 1 && vocabulary::are_numbered(&names) => Naming::Numbered,
            true => Naming::Header,
            false => Naming::None,
        };
        Self { columns, naming, rows, has_edges: false }
    }

    /// The attributes of edges, by their names.
    pub fn of_attributes(columns: Vec<Profile>) -> Self {
        Self { columns, naming: Naming::Header, rows: None, has_edges: true }
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// The names, if there is a header.
    pub fn header(&self) -> Option<Vec<String>> {
        (self.naming != Naming::None).then(|| self.columns.iter().map(|column| column.name.clone()).collect())
    }

    /// The name in quotes, or else the number.
    pub fn label(&self, column: usize) -> String {
        match self[column].name.as_str() {
            "" => (column + 1).to_string(),
            name => quoted(name),
        }
    }

    pub fn labels(&self, columns: impl IntoIterator<Item = usize>) -> String {
        listed(columns.into_iter().map(|column| self.label(column)))
    }

    /// The column that an option names.
    pub fn find(&self, wanted: &ColumnName) -> Result<usize, Fault> {
        (self.columns.iter().position(|column| column.name == wanted.0))
            .or_else(|| self.columns.iter().position(|column| wanted.matches(&column.name)))
            .or_else(|| wanted.0.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < self.len()))
            .ok_or_else(|| Fault::NoSuchColumn {
                wanted: quoted(&wanted.0),
                available: self.labels(0..self.len()),
            })
    }

    /// The columns that are not wholly empty, with any index first, as pandas shows it.
    pub fn present(&self) -> Vec<usize> {
        let mut columns: Vec<usize> = (0..self.len()).filter(|&column| self[column].is_present()).collect();
        columns.sort_by_key(|&column| self[column].origin != Origin::Index);
        columns
    }

    /// The [present](Self::present) columns, without those that have no name and only number the rows.
    pub fn data(&self) -> Vec<usize> {
        let present = self.present();
        let is_unnamed_index = |column: &Profile| column.origin == Origin::Index && column.name.is_empty();
        let levels = present.iter().filter(|&&column| is_unnamed_index(&self[column])).count();
        let numbers_rows = |place: usize| {
            let (column, next) = (&self[present[place]], present.get(place + 1).map(|&next| &self[next]));
            // Two unnamed columns are what pandas makes of a stacked table: they hold its ids, if no others can.
            if levels > 1 && is_unnamed_index(column) {
                return present.len() >= levels + 2;
            }
            let is_corner = place == 0
                && self.naming != Naming::None
                && column.name.is_empty()
                && next.is_some_and(|next| !next.name.is_empty());
            let holds_ids =
                column.content == Content::Text && next.is_some_and(|next| column.shares_with(next));
            (is_corner || is_unnamed_index(column) || column.role == Role::RowNumber) && !holds_ids
        };
        (0..present.len()).filter(|&place| !numbers_rows(place)).map(|place| present[place]).collect()
    }
}

impl std::ops::Index<usize> for Schema {
    type Output = Profile;

    fn index(&self, column: usize) -> &Profile {
        &self.columns[column]
    }
}
