//! What the columns of a table mean, whether it is text or Parquet.

mod header;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod vocabulary;

use header::Evidence;
use vocabulary::Role;

use crate::error::excerpt;
use crate::source::Stream;
use crate::text::{Dialect, Sample, SampleRow, Separator, TextFile};
use crate::{ColumnName, Fault, Ids, Result};

/// What the reader of a table knows beforehand.
#[derive(Clone, Copy)]
pub(crate) struct Expected<'a> {
    /// How many columns hold ids.
    pub id_columns: usize,
    pub header: Option<bool>,
    /// The graph's ids, if it is read already.
    pub ids: Option<&'a Ids>,
}

impl Expected<'_> {
    fn is_known(&self, id: &str) -> bool {
        self.ids.is_some_and(|ids| ids.find(id).is_some())
    }
}

/// A table's columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    /// Their names, if there is a header.
    pub names: Option<Vec<String>>,
    /// Whether each holds numbers.
    pub numeric: Vec<bool>,
    /// Whether the first only numbers the rows.
    pub row_numbers: bool,
}

impl Columns {
    pub fn len(&self) -> usize {
        self.numeric.len()
    }

    pub fn name(&self, column: usize) -> &str {
        self.names.as_ref().and_then(|names| names.get(column)).map_or("", String::as_str)
    }

    pub fn role(&self, column: usize) -> Role {
        if self.row_numbers && column == 0 { Role::Ignored } else { Role::of(self.name(column)) }
    }

    /// The name in quotes, or else the number.
    pub fn label(&self, column: usize) -> String {
        match self.name(column) {
            "" => (column + 1).to_string(),
            name => format!("{:?}", excerpt(name.as_bytes())),
        }
    }

    pub fn labels(&self, columns: impl IntoIterator<Item = usize>) -> String {
        const SHOWN: usize = 20;
        columns.into_iter().take(SHOWN).map(|column| self.label(column)).collect::<Vec<_>>().join(", ")
    }

    /// All but the row numbers.
    pub fn all(&self) -> std::ops::Range<usize> {
        usize::from(self.row_numbers)..self.len()
    }

    pub fn find(&self, ColumnName(wanted): &ColumnName) -> Result<usize, Fault> {
        ((0..self.len()).find(|&column| self.name(column) == wanted))
            .or_else(|| {
                (0..self.len()).find(|&column| self.name(column).to_lowercase() == wanted.to_lowercase())
            })
            .or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < self.len()))
            .ok_or_else(|| Fault::NoSuchColumn {
                wanted: format!("{wanted:?}"),
                available: self.labels(0..self.len()),
            })
    }

    /// The columns of sources and targets: by name, or else the first two that are nothing else.
    pub fn id_pair(&self) -> [usize; 2] {
        let first = self.all().start;
        self.names.as_deref().and_then(vocabulary::id_pair).unwrap_or_else(|| {
            let mut free = self
                .all()
                .filter(|&column| !matches!(self.role(column), Role::Conductance | Role::Resistance));
            free.next().zip(free.next()).map_or([first, first + 1], Into::into)
        })
    }

    /// The one column of ids: by name, or else the first.
    pub fn id_column(&self) -> usize {
        let named = self.all().find(|&column| vocabulary::names_nodes(self.name(column)));
        named.unwrap_or(self.all().start)
    }
}

/// A text table, open at its first row of data.
pub(crate) struct TextTable {
    pub file: TextFile,
    pub dialect: Dialect,
    pub columns: Columns,
    /// The header, if there is one.
    pub header: Option<SampleRow>,
    /// The first rows of data.
    pub body: Vec<SampleRow>,
    /// The first comment above the table.
    pub comment: Option<String>,
    /// The rows above the table that were skipped.
    pub titles: Vec<SampleRow>,
}

impl TextTable {
    pub fn open(stream: Stream, expected: Expected<'_>) -> Result<Self> {
        let mut file = TextFile::new(stream);
        let known = |row: &SampleRow| row.fields.iter().filter(|field| expected.is_known(field)).count();
        let fits = |row: &SampleRow| known(row) >= expected.id_columns.max(1);
        let mut sample =
            Sample::take(&mut file, expected.ids.is_some_and(Ids::may_look_like_comments), fits)?;
        // Hashtags as targets show that they are sources too.
        let is_tag = |row: &SampleRow| {
            row.field(1).len() > 1 && row.field(1).starts_with('#') && row.field(1) != "#N/A"
        };
        if expected.id_columns == 2 && expected.ids.is_none() && sample.rows.iter().any(is_tag) {
            sample = Sample { comment: sample.comment, ..Sample::take(&mut file, true, fits)? };
        }
        let evidence = Evidence::new(&sample, expected);
        let titles = evidence.titles();
        let has_header =
            titles < sample.rows.len() && expected.header.unwrap_or_else(|| evidence.is_header(titles));
        let header = has_header.then(|| sample.rows[titles].clone());
        let (above, body) = sample.rows.split_at(titles + usize::from(has_header));
        file.skip_to(body.first().map(|row| row.line).or(above.last().map(|row| row.line + 1)).unwrap_or(0))?;

        let names = header.as_ref().map(|header| {
            let row_names = evidence.has_row_names(titles).then(String::new);
            row_names.into_iter().chain(header.fields.iter().cloned()).collect::<Vec<_>>()
        });
        // A short header leaves columns unnamed, unless an unquoted comma may be the cause.
        let first_width = body.first().map_or(0, |row| row.fields.len());
        let width = match &names {
            Some(names) if sample.dialect.separator != Separator::Comma => names.len().max(first_width),
            Some(names) => names.len(),
            None => first_width,
        };
        let numeric =
            (0..width.max(expected.id_columns)).map(|column| header::is_numeric(body, column)).collect();
        let row_numbers = names.as_ref().is_some_and(|names| {
            let spare = names.iter().filter(|name| Role::of(name) == Role::Other).count()
                >= expected.id_columns.max(2);
            vocabulary::is_unnamed(&names[0])
                || (vocabulary::may_number_rows(&names[0])
                    && spare
                    && expected.id_columns != 1
                    && header::counts_up(body))
        });
        let columns = Columns { names, numeric, row_numbers };
        let (titles, body) = (sample.rows[..titles].to_vec(), body.to_vec());
        Ok(Self { file, dialect: sample.dialect, columns, header, body, comment: sample.comment, titles })
    }

    /// What to tell the user of skipped titles.
    pub fn notes(&self) -> Vec<String> {
        self.titles
            .iter()
            .map(|row| format!("line {} was skipped as a title: {:?}", row.line, row.excerpt()))
            .collect()
    }
}
