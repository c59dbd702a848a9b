//! Splits a chunk of whole lines into fields, in place and eight bytes at a time.

use std::ops::Range;

use memchr::{memchr2, memchr3};

use crate::Fault;

/// What separates fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    Tab,
    Semicolon,
    Comma,
    Colons,
    /// Any run of spaces and tabs.
    Spaces,
    /// Nothing: each line is one field.
    Line,
}

impl Separator {
    pub fn word(self) -> &'static str {
        match self {
            Self::Tab => "tab",
            Self::Semicolon => "semicolon",
            Self::Comma => "comma",
            Self::Colons => "::",
            Self::Spaces => "spaces",
            Self::Line => "none",
        }
    }

    fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Colons => b':',
            Self::Spaces => b' ',
            Self::Line => b'\n',
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub separator: Separator,
    /// Whether a field that opens with `{` runs to the end of its line, as NetworkX's attributes do.
    pub attributes: bool,
    /// Whether ids may start with `#` or `%`, so that only a [plain comment](is_plain_comment) is one.
    pub marked_ids: bool,
}

impl Dialect {
    pub const SPACES: Self = Self { separator: Separator::Spaces, attributes: false, marked_ids: false };
}

/// Whether a line starts with a comment mark that cannot be the start of an id, as in `# Nodes` or `%%`.
pub(crate) fn is_plain_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%'] | [b'#' | b'%', b' ' | b'\t' | b'#' | b'%' | b'-' | b'=', ..])
}

/// Whether a line starts with what a spreadsheet shows for a failed formula.
fn starts_with_failure(line: &[u8]) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
        .iter()
        .any(|error| line.starts_with(error.as_bytes()))
}

/// The comment by which a file says that its rows are arcs, in SNAP's words.
pub(crate) const DIRECTED_MARK: &str = "Directed graph";

/// A line that is skipped, with its mark.
#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub line: u64,
    pub text: String,
}

impl Comment {
    /// The text behind the marks.
    pub fn words(&self) -> &str {
        self.text.trim_start_matches(['#', '%']).trim_start_matches(' ').trim_end()
    }
}

/// A cursor over the rows of a chunk that ends in a line end.
pub(crate) struct Rows<'a> {
    text: &'a mut [u8],
    at: usize,
    dialect: Dialect,
    separator: u8,
    fields: Vec<Range<usize>>,
    /// The current row's line, from 1.
    pub line: u64,
    /// The comment lines passed so far.
    pub comments: Vec<Comment>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a mut [u8], dialect: Dialect) -> Self {
        Self {
            text,
            at: 0,
            dialect,
            separator: dialect.separator.byte(),
            fields: Vec::new(),
            line: 0,
            comments: Vec::new(),
        }
    }

    /// The number of fields up to the last that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// A field without its quotes and padding; empty past the end of the row.
    #[inline]
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(&[], |range| &self.text[range.clone()])
    }

    /// A field that must not be empty.
    #[inline]
    pub fn required(&self, column: usize, what: &'static str) -> Result<&[u8], Fault> {
        match self.field(column) {
            [] => Err(Fault::Missing { what, column: column + 1 }),
            field => Ok(field),
        }
    }

    /// Fails if the row has more than `expected` fields.
    #[inline]
    pub fn at_most(&self, expected: usize) -> Result<(), Fault> {
        if self.width() > expected { Err(Fault::Width { found: self.width(), expected }) } else { Ok(()) }
    }

    /// Moves to the next row that has a field.
    #[inline]
    pub fn next_row(&mut self) -> Result<bool, Fault> {
        while self.next_line()? {
            if !self.fields.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next line that is not a comment.
    #[inline]
    pub fn next_line(&mut self) -> Result<bool, Fault> {
        while self.at < self.text.len() {
            self.line += 1;
            let (end, comment) = match self.split_plain() {
                Some(end) => (end, false),
                None => self.split_any()?,
            };
            self.at =
                end + 1 + usize::from(self.text[end] == b'\r' && self.text.get(end + 1) == Some(&b'\n'));
            if !comment {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Splits a line whose fields are ASCII at both ends, with no blanks, quotes or marks, and returns its end.
    #[inline(always)]
    fn split_plain(&mut self) -> Option<usize> {
        const ONES: u64 = u64::MAX / 255;
        let (text, separator) = (&*self.text, self.separator);
        self.fields.clear();
        let mut start = self.at;
        loop {
            let mut end = start;
            loop {
                let word = u64::from_le_bytes(*text.get(end..)?.first_chunk()?);
                let apart = word ^ (ONES * u64::from(separator));
                // The lowest high bit marks the first byte that is a blank, a control or the separator.
                let stops = (word.wrapping_sub(ONES * 0x21) & !word | apart.wrapping_sub(ONES) & !apart)
                    & (ONES << 7);
                end += stops.trailing_zeros() as usize / 8;
                if stops != 0 {
                    break;
                }
            }
            if end == start || !(b'&'..=b'z').contains(&text[start]) || !text[end - 1].is_ascii() {
                return None;
            }
            self.fields.push(start..end);
            match text[end] {
                b'\n' | b'\r' => return Some(end),
                b':' if text[end + 1] == b':' => start = end + 2,
                stop if stop == separator && stop != b':' => start = end + 1,
                b'\t' if separator == b' ' => start = end + 1,
                _ => return None,
            }
        }
    }

    /// Splits any line, and returns its end and whether it is a comment.
    #[inline(never)]
    fn split_any(&mut self) -> Result<(usize, bool), Fault> {
        let end =
            memchr2(b'\n', b'\r', &self.text[self.at..]).map_or(self.text.len() - 1, |end| self.at + end);
        self.fields.clear();
        let mut start = self.skip_padding(self.at, end);
        let line = &self.text[start..end];
        let may_be_data = self.dialect.marked_ids || starts_with_failure(line);
        if is_plain_comment(line) || (matches!(line, [b'#' | b'%', ..]) && !may_be_data) {
            self.comments.push(Comment { line: self.line, text: String::from_utf8_lossy(line).into() });
            return Ok((end, true));
        }
        while start < end {
            let quoted = if self.text[start] == b'"' { self.unquote(start, end)? } else { None };
            let (field, stop) = quoted.unwrap_or_else(|| {
                let to_end = self.dialect.attributes && self.text[start] == b'{';
                let stop = if to_end { end } else { self.next_separator(start, end) };
                (self.trim(start..stop), stop)
            });
            if self.separator == b' ' && self.text[start..stop] == *b"#" {
                break;
            }
            self.fields.push(field);
            start = self.skip_padding(end.min(stop + 1 + usize::from(self.separator == b':')), end);
        }
        while self.fields.pop_if(|field| field.start == field.end).is_some() {}
        Ok((end, false))
    }

    fn skip_padding(&self, start: usize, end: usize) -> usize {
        let pads = |&&byte: &&u8| byte == b' ' || (byte == b'\t' && self.separator != b'\t');
        start + self.text[start..end].iter().take_while(pads).count()
    }

    fn next_separator(&self, start: usize, end: usize) -> usize {
        let rest = &self.text[start..end];
        let found = match self.dialect.separator {
            Separator::Colons => rest.windows(2).position(|pair| pair == b"::"),
            Separator::Spaces => memchr3(b' ', b'\t', b'\x0c', rest),
            _ => memchr::memchr(self.separator, rest),
        };
        start + found.unwrap_or(rest.len())
    }

    /// Drops blanks and no-break spaces from both ends.
    fn trim(&self, range: Range<usize>) -> Range<usize> {
        let mut field = &self.text[range.clone()];
        while let [b' ' | b'\t', rest @ ..] | [0xc2, 0xa0, rest @ ..] = field {
            field = rest;
        }
        let start = range.end - field.len();
        while let [rest @ .., b' ' | b'\t'] | [rest @ .., 0xc2, 0xa0] = field {
            field = rest;
        }
        start..start + field.len()
    }

    /// The field whose quote opens at `open`, and its separator. None if text follows the closing quote.
    fn unquote(&mut self, open: usize, end: usize) -> Result<Option<(Range<usize>, usize)>, Fault> {
        let mut close = open;
        loop {
            close += 1 + memchr::memchr(b'"', &self.text[close + 1..end]).ok_or(Fault::OpenQuote)?;
            if self.text[close + 1] != b'"' {
                break;
            }
            close += 1;
        }
        let stop = self.next_separator(close + 1, end);
        if !self.trim(close + 1..stop).is_empty() {
            return Ok(None);
        }
        let (mut from, mut to) = (open + 1, open + 1);
        while from < close {
            self.text[to] = self.text[from];
            from += 1 + usize::from(self.text[from] == b'"');
            to += 1;
        }
        Ok(Some((open + 1..to, stop)))
    }
}
