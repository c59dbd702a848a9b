//! The first rows of a text table, and the separator that they show.

use super::rows::is_plain_comment;
use super::{Dialect, Rows, Separator, TextFile, numbers};
use crate::{Fault, Result};

/// Enough rows to tell a column's kind, and few enough to split them every way.
const SAMPLE_ROWS: usize = 200;

/// In order of precedence.
const SEPARATORS: [Separator; 5] =
    [Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Colons, Separator::Spaces];

#[derive(Clone, Debug)]
pub(crate) struct SampleRow {
    pub line: u64,
    pub fields: Vec<String>,
}

impl SampleRow {
    pub fn field(&self, column: usize) -> &str {
        self.fields.get(column).map_or("", String::as_str)
    }

    pub fn is_number(&self, column: usize) -> bool {
        numbers::float(self.field(column).as_bytes()).is_some()
    }

    pub fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_empty()).count()
    }

    pub fn excerpt(&self) -> String {
        crate::error::excerpt(self.fields.join(" ").trim().as_bytes())
    }

    fn is_all_numbers(&self) -> bool {
        (0..self.fields.len()).all(|column| self.is_number(column))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<SampleRow>,
    /// The first comment above the rows.
    pub comment: Option<String>,
    /// Whether the first row opens with a quote.
    pub quoted: bool,
}

impl Sample {
    /// Skips the comments at the top of `file`, and looks at the rows below.
    ///
    /// `fits` picks out rows that were surely split right, such as those made of known ids.
    pub fn take(file: &mut TextFile, marked_ids: bool, fits: impl Fn(&SampleRow) -> bool) -> Result<Self> {
        // Excel's own note of the separator.
        file.line_if(|line| line.starts_with("sep=") && line.len() <= 5)?;
        let comment = file.skip_comments(|line| is_plain_comment(line.as_bytes()))?;
        let above = file.line;
        let text = file.peek()?;
        if text.contains(&0) {
            return Err(
                Fault::malformed("text", "it holds NUL bytes; save it as UTF-8, or pass --format").into()
            );
        }
        let ends = memchr::memchr2_iter(b'\n', b'\r', text);
        let text = &text[..ends.take(8 * SAMPLE_ROWS).last().map_or(0, |end| end + 1)];
        let attributes = [&b"{'"[..], b"{}"].iter().any(|mark| memchr::memmem::find(text, mark).is_some());
        let dialect = |separator| Dialect { separator, attributes, marked_ids };
        let split = |separator| Self::split(text, dialect(separator), above);
        let masked = masked(text);
        let splits = |sample: &&Self| Self::split(&masked, sample.dialect, above).splits();

        let [tab, semicolon, comma, colons, spaces] = SEPARATORS.map(split);
        let mut best = [&tab, &semicolon, &comma, &colons].into_iter().find(splits).unwrap_or(&spaces);
        if spaces.explains(best) {
            best = &spaces;
        }
        let lines = split(Separator::Line);
        let score = |sample: &Self| sample.rows.iter().filter(|row| fits(row)).count();
        if score(&lines) >= score(best).max(1) {
            best = &lines;
        }
        for other in [&tab, &semicolon, &comma, &colons, &spaces] {
            if score(other) > score(best) {
                best = other;
            }
        }
        Ok(Self { comment, quoted: text.starts_with(b"\""), ..best.clone() })
    }

    fn split(text: &[u8], dialect: Dialect, above: u64) -> Self {
        let mut text = text.to_vec();
        let (mut cursor, mut rows) = (Rows::new(&mut text, dialect), Vec::new());
        // A row that cannot be split is reported when the file is parsed.
        while rows.len() < SAMPLE_ROWS && cursor.next_row().unwrap_or(false) {
            let fields =
                (0..cursor.width()).map(|column| String::from_utf8_lossy(cursor.field(column)).into());
            rows.push(SampleRow { line: above + cursor.line, fields: fields.collect() });
        }
        Self { dialect, rows, comment: None, quoted: false }
    }

    /// The later half of the rows, which is clear of titles and the header.
    pub fn body(&self) -> &[SampleRow] {
        &self.rows[self.rows.len() / 2..]
    }

    /// Whether the separator divides most rows.
    fn splits(&self) -> bool {
        let divided = |rows: &[SampleRow]| rows.iter().filter(|row| row.fields.len() > 1).count();
        [&self.rows, self.body()].iter().any(|rows| 2 * divided(rows) > rows.len())
    }

    /// Whether spaces are the true separator, as in `a b 0,5` or `1 2⇥3`, though `other` has precedence.
    fn explains(&self, other: &Self) -> bool {
        let Some(width) = self.body().first().map(|row| row.fields.len()) else { return false };
        let all = |test: &dyn Fn(&SampleRow) -> bool| {
            self.body().iter().all(|row| row.fields.len() == width && test(row))
        };
        let commas_in_numbers =
            |row: &SampleRow| (0..width).all(|at| !row.field(at).contains(',') || row.is_number(at));
        match other.dialect.separator {
            Separator::Comma => {
                all(&|row| (width >= 3 && commas_in_numbers(row)) || (width == 2 && row.is_all_numbers()))
            }
            Separator::Tab => {
                all(&SampleRow::is_all_numbers) && other.body().iter().all(|row| row.field(0).contains(' '))
            }
            _ => false,
        }
    }
}

/// `text` with letters in place of what is in quotes or in NetworkX's braces, where nothing separates.
fn masked(text: &[u8]) -> Vec<u8> {
    let mut text = text.to_vec();
    for line in text.split_mut(|byte| matches!(byte, b'\n' | b'\r')) {
        let mut at = 0;
        while at < line.len() {
            let opens = at == 0 || b"\t;,: \"".contains(&line[at - 1]);
            let length = match line[at..] {
                [b'{', b'\'', ..] if opens && line.ends_with(b"}") => Some(line.len() - at - 1),
                [b'"', ref rest @ ..] if opens => memchr::memchr(b'"', rest),
                _ => None,
            };
            line[at + 1..][..length.unwrap_or(0)].fill(b'x');
            at += length.map_or(1, |length| length + 2);
        }
    }
    text
}
