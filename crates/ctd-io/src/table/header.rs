//! Tells titles and a header from data, by the first rows of a table.

use super::{Expected, vocabulary};
use crate::text::{Sample, SampleRow, Separator};

/// Rows that may stand above a table.
const MAX_TITLES: usize = 10;

/// How spreadsheets, R and pandas write a missing number.
const MISSING: [&str; 7] = ["", "NA", "N/A", "#N/A", "null", "None", "-"];

/// Whether `column` has numbers and nothing else.
pub(super) fn is_numeric(rows: &[SampleRow], column: usize) -> bool {
    let mut filled = rows.iter().filter(|row| !MISSING.contains(&row.field(column))).peekable();
    filled.peek().is_some() && filled.all(|row| row.is_number(column))
}

/// Whether the first column rises by one from 0 or 1.
pub(super) fn counts_up(rows: &[SampleRow]) -> bool {
    (0..2u64).any(|first| rows.iter().zip(first..).all(|(row, count)| row.field(0).parse() == Ok(count)))
}

pub(super) struct Evidence<'a> {
    sample: &'a Sample,
    expected: Expected<'a>,
    /// The usual number of fields in a row of data.
    width: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(sample: &'a Sample, expected: Expected<'a>) -> Self {
        let mut widths: Vec<usize> = sample.body().iter().map(|row| row.fields.len()).collect();
        widths.sort_unstable();
        Self { sample, expected, width: widths.get(widths.len() / 2).copied().unwrap_or(0) }
    }

    /// How many of the first rows are titles.
    pub fn titles(&self) -> usize {
        let candidates =
            if self.expected.header == Some(false) { 0 } else { self.sample.rows.len().saturating_sub(1) };
        (0..candidates.min(MAX_TITLES)).take_while(|&at| self.is_title(at)).count()
    }

    pub fn is_header(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        if self.is_known(row) {
            return false;
        }
        if self.is_named(at) {
            return !self.recurs(at) || self.words_above_numbers(at);
        }
        let unnamed_first =
            row.field(0).is_empty() && !body.is_empty() && body.iter().all(|row| !row.field(0).is_empty());
        // What pandas calls columns that have no names.
        let numbered = row.fields.len() > 1
            && row.fields[1..].iter().zip(0..).all(|(name, count)| name.parse() == Ok(count));
        let like_data = self.numbers_above_numbers(at) || self.recurs(at);
        (unnamed_first && numbered) || (!like_data && (unnamed_first || self.words_above_numbers(at)))
    }

    /// Whether the header at `at` leaves out a first column of row names, as R's does.
    pub fn has_row_names(&self, at: usize) -> bool {
        let (header, body) = self.split(at);
        let names = header.fields.len();
        let plain_sign = || counts_up(body) && (names > 2 || !is_numeric(body, names));
        names + 1 == self.width
            && ((self.sample.quoted && self.sample.dialect.separator != Separator::Comma) || plain_sign())
    }

    fn split(&self, at: usize) -> (&'a SampleRow, &'a [SampleRow]) {
        (&self.sample.rows[at], &self.sample.rows[at + 1..])
    }

    fn is_title(&self, at: usize) -> bool {
        let (row, below) = self.split(at);
        let in_words = self.sample.dialect.separator == Separator::Spaces;
        let fits = row.fields.len() == self.width;
        if self.is_known(row)
            || self.recurs(at)
            || (self.is_named(at) && (fits || !in_words || self.has_row_names(at)))
        {
            return false;
        }
        if row.filled() == 1 && self.width > 1 && self.expected.id_columns != 1 && !self.has_row_names(at) {
            return self.expected.id_columns > 0 || !row.is_number(0);
        }
        let mut next = (at + 1..self.sample.rows.len()).take(MAX_TITLES);
        let unlike = |header: usize| self.sample.rows[header].fields != row.fields;
        if next.any(|header| self.is_named(header) && self.is_header(header) && unlike(header)) {
            return !(fits && self.numbers_above_numbers(at) && row.is_number(self.width - 1));
        }
        let set_apart =
            below[0].line > row.line + 1 && below.get(1).is_none_or(|after| after.line == below[0].line + 1);
        let above_numbers = in_words && row.fields.len() > self.width && is_numeric(below, 0);
        let header_follows = (at + 1..self.sample.rows.len()).take(3).any(|next| self.is_header(next));
        let wordy = !row.is_number(0) && (header_follows || !self.numbers_above_numbers(at));
        wordy && if fits { header_follows && set_apart } else { header_follows || set_apart || above_numbers }
    }

    fn is_known(&self, row: &SampleRow) -> bool {
        let count = self.expected.id_columns;
        count > 0 && (0..count).all(|column| self.expected.is_known(row.field(column)))
    }

    /// Whether the row at `at` has the usual names for ids, and the ids below do not look like them.
    fn is_named(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        let column = match self.expected.id_columns {
            0 => None,
            1 => row.fields.iter().position(|name| vocabulary::names_nodes(name)),
            _ => vocabulary::id_pair(&row.fields).map(|[source, _]| source),
        };
        // `u` above `a`, and `node1` above `node3`, are ids like the rest.
        let alike = |name: &str, id: &str| {
            let [stem, other] = [name, id].map(|text| text.trim_end_matches(|c: char| c.is_ascii_digit()));
            name != id
                && ((stem != name && stem == other)
                    || (name.len() == 1 && id.len() == 1 && !other.is_empty()))
        };
        column.is_some_and(|column| {
            self.words_above_numbers(at)
                || !body.iter().any(|below| alike(row.field(column), below.field(column)))
        })
    }

    /// Whether an id of the row at `at` comes again in another row.
    fn recurs(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        let is_id = |field: &str| !field.is_empty() && row.fields.iter().take(2).any(|id| id == field);
        let mut others = body.iter().filter(|below| below.fields != row.fields);
        let is_header = |below: &SampleRow| {
            below.fields.len() > 2 && vocabulary::id_pair(&below.fields).is_some() && !below.is_number(2)
        };
        self.expected.id_columns == 2
            && others.any(|below| (is_id(below.field(0)) || is_id(below.field(1))) && !is_header(below))
    }

    fn words_above_numbers(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        (0..row.fields.len()).any(|column| {
            !MISSING.contains(&row.field(column)) && !row.is_number(column) && is_numeric(body, column)
        })
    }

    fn numbers_above_numbers(&self, at: usize) -> bool {
        let (row, body) = self.split(at);
        (0..row.fields.len()).any(|column| row.is_number(column) && is_numeric(body, column))
    }
}
