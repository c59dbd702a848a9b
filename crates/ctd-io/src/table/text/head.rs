//! Tells titles and a header from data, by the first rows of a text table.
//!
//! A row is a header if it names the ids, has words above numbers, or labels a matrix. What stands above a
//! header is a title, and so are words above a table that have not its width. Anything else is data.

use super::super::profile::is_missing;
use crate::options::setting::{HEADER, NO_HEADER};
use crate::table::{Expected, labels_both_ways, vocabulary};
use crate::text::numbers::integer;
use crate::text::{Sample, SampleRow, Separator};
use crate::{Error, Fault, Message, Result, message};

/// Rows that may stand above a table.
pub(super) const MAX_TITLES: usize = 10;

/// What the first rows are.
#[derive(Default)]
pub(super) struct Head {
    pub titles: usize,
    /// Whether the row below the titles is a header.
    pub has_header: bool,
    /// Whether that leaves out a first column of row names, as R's does.
    pub has_row_names: bool,
    pub note: Option<Message>,
}

/// The question about a row that may be either.
pub(crate) fn unclear_header(row: &SampleRow) -> Error {
    let remedy = message!("pass {} or {}, and keep one header at most", HEADER, NO_HEADER);
    Fault::unclear(format!("{:?} may be a header or data", row.excerpt()), remedy).on_line(row.line)
}

pub(super) struct Evidence<'a> {
    sample: Sample,
    expected: &'a Expected<'a>,
    width: usize,
    /// Whether the first row opens with a quote.
    is_quoted: bool,
}

impl<'a> Evidence<'a> {
    pub fn new(sample: &Sample, is_quoted: bool, expected: &'a Expected<'a>) -> Self {
        // A spreadsheet's table need not start in its first column.
        let margins =
            sample.rows.iter().map(|row| row.fields.iter().take_while(|field| field.is_empty()).count());
        let (margin, mut sample) = (margins.min().unwrap_or(0), sample.clone());
        sample.rows.iter_mut().for_each(|row| _ = row.fields.drain(..margin));
        Self { width: sample.width(), sample, expected, is_quoted }
    }

    /// The head that the rows themselves show, if it has a header.
    pub fn evident_head(&self) -> Option<Head> {
        let mut places = 0..self.sample.rows.len().min(MAX_TITLES + 1);
        let header =
            places.find(|&at| self.is_header(at) && (0..at).all(|title| self.may_stand_above(title, at)));
        let header =
            header.or_else(|| Some(self.stray_titles()).filter(|&at| self.heads_damaged_numbers(at)));
        header.map(|at| self.head(at, true))
    }

    /// The head where the rows show no header, but the user may say that there is one.
    pub fn other_head(&self) -> Result<Head> {
        let at = self.stray_titles();
        let Some(row) = self.sample.rows.get(at) else { return Ok(Head::default()) };
        if self.expected.header == Some(true) {
            return Ok(self.head(at, true));
        }
        let Some(differs) = self.differs_from_numbered(at) else { return Ok(self.head(at, false)) };
        let is_list = self.expected.ids.is_some();
        if differs && !self.is_known(row) {
            return if is_list { Ok(self.head(at, true)) } else { Err(unclear_header(row)) };
        }
        let remedy = if is_list { message!("remove it") } else { message!("pass {}", HEADER) };
        let note = message!("line {} was read as data; {} if it is pandas' header", row.line, remedy);
        Ok(Head { note: Some(note), ..self.head(at, false) })
    }

    fn head(&self, titles: usize, has_header: bool) -> Head {
        Head { titles, has_header, has_row_names: has_header && self.has_row_names(titles), note: None }
    }

    fn split(&self, at: usize) -> (&SampleRow, &[SampleRow]) {
        (&self.sample.rows[at], &self.sample.rows[at + 1..])
    }

    fn fits(&self, at: usize) -> bool {
        self.sample.rows[at].fields.len() == self.width
    }

    fn is_header(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        if self.is_known(row) {
            return false;
        }
        if self.labels_a_matrix(at) {
            return true;
        }
        if self.is_stray(at) {
            return false;
        }
        if self.names_ids(at) {
            return !self.recurs(at) || self.has_words_above_numbers(at);
        }
        let has_corner =
            row.field(0).is_empty() && !body.is_empty() && body.iter().all(|row| !row.field(0).is_empty());
        if has_corner && (self.expected.is_matrix || vocabulary::are_numbered(&row.fields[1..])) {
            return true;
        }
        let is_like_data = self.has_numbers_above_numbers(at) || self.recurs(at);
        !is_like_data && (has_corner || self.has_words_above_numbers(at))
    }

    /// Whether a row above the header at `header` is a title, rather than data that shows there is no header.
    fn may_stand_above(&self, at: usize, header: usize) -> bool {
        let row = &self.sample.rows[at];
        if self.is_known(row) || self.recurs(at) {
            return false;
        }
        if !self.fits(at) {
            return !row.is_number(0) || row.filled() == 1 || self.names_ids(header);
        }
        if self.names_ids(header) {
            return !(self.has_numbers_above_numbers(at) && row.is_number(self.width - 1));
        }
        !row.is_number(0) && self.sample.is_set_apart(at)
    }

    /// How many of the first rows are titles, whether or not a header follows.
    fn stray_titles(&self) -> usize {
        let places = self.sample.rows.len().saturating_sub(1).min(MAX_TITLES);
        (0..places).take_while(|&at| self.is_stray(at)).count()
    }

    /// Whether a row has words, and a width that makes it no part of the table.
    fn is_stray(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        if self.fits(at) || body.is_empty() || self.is_known(row) || self.recurs(at) || self.has_row_names(at)
        {
            return false;
        }
        let (ids, in_words) = (self.expected.id_columns, self.sample.dialect.separator == Separator::Spaces);
        if row.filled() == 1 && self.width > 1 && ids != 1 {
            return ids > 0 || !row.is_number(0);
        }
        if row.is_number(0) {
            // word2vec's count of words and of dimensions.
            return ids == 0
                && row.fields.len() == 2
                && row.field(1).parse() == Ok(self.width.saturating_sub(1));
        }
        let is_sentence =
            in_words && row.fields.len() > self.width && (is_numeric(body, 0) || self.names_ids(at));
        let is_apart = self.sample.is_set_apart(at) && (in_words || !self.names_ids(at));
        (is_sentence || is_apart) && !self.has_numbers_above_numbers(at)
    }

    /// Whether a row without numbers stands above a column that has some. The rest are then errors of their own.
    fn heads_damaged_numbers(&self, at: usize) -> bool {
        let Some(row) = self.sample.rows.get(at) else { return false };
        let (columns, body) = (0..row.fields.len(), self.split(at).1);
        let heads_some =
            |column| !is_missing(row.field(column)) && body.iter().any(|row| row.is_number(column));
        let is_about_values = self.expected.id_columns == 0 || self.expected.is_matrix;
        is_about_values
            && !columns.clone().any(|column| row.is_number(column))
            && columns.into_iter().any(heads_some)
    }

    /// If the row may be what pandas calls columns that have no names, whether the rows below differ in form.
    fn differs_from_numbered(&self, at: usize) -> Option<bool> {
        let (row, body) = self.split(at);
        let ids = self.expected.id_columns;
        let numbers: Vec<usize> = (0..row.fields.len()).filter(|&column| row.is_number(column)).collect();
        let names: Vec<&str> = numbers.iter().map(|&column| row.field(column)).collect();
        if names.len() < 2
            || !vocabulary::are_numbered(&names)
            || (ids > 0 && numbers[1] != 1)
            || body.is_empty()
        {
            return None;
        }
        let differs =
            |&column: &usize| body.iter().all(|row| integer(row.field(column).as_bytes()).is_none());
        match self.sample.dialect.separator {
            Separator::Comma => Some(numbers.iter().any(differs)),
            _ => numbers[..ids.max(1)].iter().all(differs).then_some(true),
        }
    }

    fn has_row_names(&self, at: usize) -> bool {
        let (header, body) = self.split(at);
        let names = header.fields.len();
        let counts_up = || {
            (0..2u64)
                .any(|first| body.iter().zip(first..).all(|(row, count)| row.field(0).parse() == Ok(count)))
        };
        names + 1 == self.width
            && ((self.is_quoted && self.sample.dialect.separator != Separator::Comma)
                || (counts_up() && (names > 2 || !is_numeric(body, names)))
                || self.labels_rows_without_corner(at))
    }

    /// Whether the row lists the first column, behind a corner that is empty, a word or left out.
    fn labels_a_matrix(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        // The first row of a bare symmetric matrix equals its first column too.
        let behind_corner = !row.is_number(0) && self.labels_rows(&row.fields[1..], body);
        self.expected.is_graph() && (behind_corner || self.labels_rows_without_corner(at))
    }

    /// As R writes a matrix. Two numbers above rows of three are more likely an edge without its weight.
    fn labels_rows_without_corner(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        (row.fields.len() > 2 || !row.is_number(0))
            && body.iter().all(|below| below.fields.len() == row.fields.len() + 1)
            && self.labels_rows(&row.fields, body)
    }

    fn labels_rows(&self, names: &[String], body: &[SampleRow]) -> bool {
        let is_cell = |row: &SampleRow, column| row.is_number(column) || is_missing(row.field(column));
        let holds_cells = |row: &SampleRow| {
            row.fields.len() <= names.len() + 1 && (1..row.fields.len()).all(|at| is_cell(row, at))
        };
        let rows = self.sample.is_whole.then_some(body.len());
        body.iter().any(|row| row.fields.len() >= names.len())
            && labels_both_ways(names.iter().map(String::as_str), body.iter().map(|row| row.field(0)), rows)
            && body.iter().all(holds_cells)
    }

    fn is_known(&self, row: &SampleRow) -> bool {
        let count = self.expected.id_columns;
        count > 0 && (0..count).all(|column| self.expected.is_known(row.field(column)))
    }

    /// Whether the row has the usual names for ids, and the ids below do not look like them.
    fn names_ids(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        let recurs = |name: &String| body.iter().any(|below| below.fields.contains(name));
        let column = match self.expected.id_columns {
            0 => None,
            1 => (row.fields.iter().position(|name| vocabulary::names_nodes(name)))
                .or_else(|| row.fields.iter().position(|name| vocabulary::names_sets(name) && !recurs(name))),
            _ => vocabulary::named_pair(&row.fields).map(|named| named.ends[0]),
        };
        // `u` above `a`, and `node1` above `node3`, are ids like the rest.
        let alike = |name: &str, id: &str| {
            let [stem, other] = [name, id].map(|text| text.trim_end_matches(|c: char| c.is_ascii_digit()));
            name != id
                && ((stem != name && stem == other)
                    || (name.len() == 1 && id.len() == 1 && !other.is_empty()))
        };
        self.expected.is_asked_for(&row.fields)
            || column.is_some_and(|column| {
                self.has_words_above_numbers(at)
                    || !body.iter().any(|below| alike(row.field(column), below.field(column)))
            })
    }

    /// Whether an id of the row comes again in another.
    fn recurs(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        let is_id = |field: &str| !field.is_empty() && row.fields.iter().take(2).any(|id| id == field);
        let mut others = body.iter().filter(|below| below.fields != row.fields);
        let is_header = |below: &SampleRow| {
            below.fields.len() > 2 && !below.is_number(2) && vocabulary::named_pair(&below.fields).is_some()
        };
        self.expected.id_columns == 2
            && others.any(|below| (is_id(below.field(0)) || is_id(below.field(1))) && !is_header(below))
    }

    fn has_words_above_numbers(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        (0..row.fields.len()).any(|column| {
            !is_missing(row.field(column)) && !row.is_number(column) && is_numeric(body, column)
        })
    }

    fn has_numbers_above_numbers(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        (0..row.fields.len()).any(|column| row.is_number(column) && is_numeric(body, column))
    }
}

/// Whether `column` has numbers and nothing else.
fn is_numeric(rows: &[SampleRow], column: usize) -> bool {
    let mut filled = rows.iter().filter(|row| !is_missing(row.field(column))).peekable();
    filled.peek().is_some() && filled.all(|row| row.is_number(column))
}
