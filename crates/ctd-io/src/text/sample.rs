//! The first rows of a text table, split one way.

use super::{Comment, Dialect, Rows, numbers};

#[derive(Clone, Debug)]
pub(crate) struct SampleRow {
    pub line: u64,
    pub fields: Vec<String>,
}

impl SampleRow {
    /// One line as a row, unless it is empty or cannot be split.
    pub fn of_line(text: &str, line: u64, dialect: Dialect) -> Option<Self> {
        Sample::split(format!("{text}\n").as_bytes(), dialect, line - 1, 1).rows.pop()
    }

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
}

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<SampleRow>,
    /// Those above the rows and among them.
    pub comments: Vec<Comment>,
    /// Whether the rows are all that there are.
    pub is_whole: bool,
    /// The line whose open quote ended them.
    pub open_quote: Option<u64>,
}

impl Sample {
    /// The first `count` rows of `text`, which has `above` lines above it.
    pub fn split(text: &[u8], dialect: Dialect, above: u64, count: usize) -> Self {
        let mut text = text.to_vec();
        let (mut cursor, mut rows, mut is_whole) = (Rows::new(&mut text, dialect), Vec::new(), false);
        let mut open_quote = None;
        while let Ok(has_row) = cursor.next_row().inspect_err(|_| open_quote = Some(above + cursor.line)) {
            is_whole = !has_row;
            if is_whole || rows.len() == count {
                break;
            }
            let fields =
                (0..cursor.width()).map(|column| String::from_utf8_lossy(cursor.field(column)).into());
            rows.push(SampleRow { line: above + cursor.line, fields: fields.collect() });
        }
        cursor.comments.iter_mut().for_each(|comment| comment.line += above);
        Self { dialect, rows, comments: cursor.comments, is_whole, open_quote }
    }

    /// The later half of the rows, which is clear of titles and the header.
    pub fn body(&self) -> &[SampleRow] {
        &self.rows[self.rows.len() / 2..]
    }

    /// The usual number of fields in a row of data.
    pub fn width(&self) -> usize {
        let mut widths: Vec<usize> = self.body().iter().map(|row| row.fields.len()).collect();
        widths.sort_unstable();
        widths.get(widths.len() / 2).copied().unwrap_or(0)
    }

    /// Whether an empty line or a comment lies between row `at` and the next, and none between the next two.
    pub fn is_set_apart(&self, at: usize) -> bool {
        let has_gap =
            |at: usize| self.rows.get(at + 1).is_some_and(|next| next.line > self.rows[at].line + 1);
        has_gap(at) && !has_gap(at + 1)
    }
}
