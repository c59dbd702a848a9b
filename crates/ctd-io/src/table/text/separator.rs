//! The separator of a text table: the one that splits the header and the rows alike.

use super::head::MAX_TITLES;
use crate::table::{Expected, SAMPLE_ROWS, vocabulary};
use crate::text::{Dialect, Sample, SampleRow, Separator, TextFile, is_plain_comment};
use crate::{Fault, Ids, Result};

/// In order of precedence.
const SEPARATORS: [Separator; 5] =
    [Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Colons, Separator::Spaces];

/// The sample is taken from this much text,
const SAMPLE_BYTES: usize = 1 << 17;
/// or from this much where that holds too few lines to judge by, as in a large matrix.
const WIDE_SAMPLE_BYTES: usize = 1 << 21;
const FEW_LINES: usize = 16;

/// Far more than a dense matrix or an embedding has.
const MAX_COLUMNS: usize = 1_000_000;

/// Skips the comments at the top of `file`, and splits the rows below. Also tells whether they open with a quote.
pub(super) fn sample(file: &mut TextFile, expected: &Expected<'_>) -> Result<(Sample, bool)> {
    // Excel's own note of the separator.
    file.line_if(|line| line.starts_with("sep=") && line.len() <= 5)?;
    let mut comments = file.skip_comments(|line| is_plain_comment(line.as_bytes()))?;
    let above = file.line;
    let is_wide = line_ends(file.peek_at_least(SAMPLE_BYTES)?).nth(FEW_LINES).is_none();
    let peeked = file.peek_at_least(if is_wide { WIDE_SAMPLE_BYTES } else { SAMPLE_BYTES })?;
    if peeked.contains(&0) {
        return Err(
            Fault::OtherFormat { format: "text", cause: "it holds NUL bytes, so is not UTF-8" }.into()
        );
    }
    let text = &peeked[..line_ends(peeked).take(8 * SAMPLE_ROWS).last().map_or(0, |end| end + 1)];
    for line in text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| line.len() > MAX_COLUMNS) {
        let most = b"\t;,: ".map(|mark| memchr::memchr_iter(mark, line).count()).into_iter().max();
        Fault::limit("fields in a line", most.unwrap_or(0) as u64, MAX_COLUMNS)?;
    }

    let start = Start { text, above, last_comment: comments.last().map_or("", |comment| comment.words()) };
    let mut sample = start.choose(expected.ids.is_some_and(Ids::may_look_like_comments), expected);
    // Hashtags as targets show that they are sources too.
    let is_tag =
        |row: &SampleRow| row.field(1).len() > 1 && row.field(1).starts_with('#') && row.field(1) != "#N/A";
    if expected.id_columns == 2 && expected.ids.is_none() && sample.rows.iter().any(is_tag) {
        sample = start.choose(true, expected);
    }
    let (is_quoted, is_all_peeked) = (text.starts_with(b"\""), text.len() == peeked.len());
    sample.is_whole &= is_all_peeked && file.has_ended();
    comments.append(&mut sample.comments);
    Ok((Sample { comments, ..sample }, is_quoted))
}

fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', text)
}

/// The start of a table.
struct Start<'a> {
    text: &'a [u8],
    /// The number of lines above it.
    above: u64,
    last_comment: &'a str,
}

/// The start as one separator splits it.
struct Split {
    sample: Sample,
    /// The same with nothing separating inside quotes, and with empty fields counted at a row's end.
    outline: Sample,
}

impl Start<'_> {
    fn choose(&self, marked_ids: bool, expected: &Expected<'_>) -> Sample {
        let has = |mark: &&[u8]| memchr::memmem::find(self.text, mark).is_some();
        let attributes = [&b"{'"[..], b"{}"].iter().any(has);
        let split = |text, separator| {
            Sample::split(text, Dialect { separator, attributes, marked_ids }, self.above, SAMPLE_ROWS)
        };
        let outline = outline(self.text);
        let splits = SEPARATORS.map(|separator| Split {
            sample: split(self.text, separator),
            outline: split(&outline, separator),
        });
        let mut best = &self.by_form(&splits).sample;

        // In a list, the graph's ids show which way is right.
        let known = |row: &&SampleRow| row.fields.iter().filter(|field| expected.is_known(field)).count();
        let score = |sample: &Sample| {
            sample.rows.iter().filter(|row| known(row) >= expected.id_columns.max(1)).count()
        };
        let lines = split(self.text, Separator::Line);
        if score(&lines) >= score(best).max(1) {
            best = &lines;
        }
        for other in &splits {
            if score(&other.sample) > score(best) {
                best = &other.sample;
            }
        }
        best.clone()
    }

    fn by_form<'s>(&self, splits: &'s [Split; 5]) -> &'s Split {
        let [_, _, comma, _, spaces] = splits;
        let mut dividing = splits.iter().filter(|split| split.divides_most_rows());
        if let Some(named) = dividing.clone().find(|split| self.has_named_header(split)) {
            return named;
        }
        let first = dividing.next().unwrap_or(spaces);
        let separator = first.sample.dialect.separator;
        let splits_better =
            |other: &Split| other.divides_most_rows() && other.unlike_rows() < first.unlike_rows();
        if separator == Separator::Semicolon && splits_better(comma) && !first.has_commas_as_text() {
            return comma;
        }
        // Names have spaces in them, so those must split every row alike, and into more than two fields.
        let spaces_split_all = spaces.unlike_rows() == 0 && spaces.outline.width() > 2;
        let header_has_spaces = separator != Separator::Tab && splits_better(spaces) && spaces_split_all;
        if header_has_spaces || spaces_explain(&spaces.sample, &first.sample) { spaces } else { first }
    }

    /// Whether a row at the top, or the comment above it, names the ids and is as wide as all rows below.
    fn has_named_header(&self, Split { sample, outline }: &Split) -> bool {
        let width = outline.width();
        let names_ids = |row: &SampleRow| vocabulary::named_pair(&row.fields).is_some();
        let fits = |at: usize| outline.rows.iter().skip(at).all(|row| row.fields.len() == width);
        let comments = sample.comments.iter().take_while(|comment| comment.line < sample.rows[0].line);
        let comment = comments.last().map_or(self.last_comment, |comment| comment.words());
        let comment = SampleRow::of_line(comment, 1, sample.dialect);
        comment.is_some_and(|row| row.fields.len() == width && names_ids(&row) && fits(0))
            || sample.rows.iter().take(MAX_TITLES + 1).enumerate().any(|(at, row)| fits(at) && names_ids(row))
    }
}

impl Split {
    fn divides_most_rows(&self) -> bool {
        let is_divided =
            |rows: &[SampleRow]| 2 * rows.iter().filter(|row| row.filled() > 1).count() > rows.len();
        !self.sample.rows.is_empty() && (is_divided(&self.outline.rows) || is_divided(self.outline.body()))
    }

    /// The rows that have not the usual width, but for titles that are set apart.
    fn unlike_rows(&self) -> usize {
        let (rows, width) = (&self.outline.rows, self.outline.width());
        (0..rows.len()).filter(|&at| rows[at].fields.len() != width && !self.outline.is_set_apart(at)).count()
    }

    /// Whether each comma is a decimal mark or is followed by a space, as in a name.
    fn has_commas_as_text(&self) -> bool {
        let is_text =
            |row: &SampleRow, at| !row.field(at).replace(", ", "").contains(',') || row.is_number(at);
        self.sample.body().iter().all(|row| (0..row.fields.len()).all(|at| is_text(row, at)))
    }
}

/// Whether spaces are the true separator, as in `a b 0,5` or `1 2⇥3`, though `other` has precedence.
fn spaces_explain(spaces: &Sample, other: &Sample) -> bool {
    let (rows, width) = (spaces.body(), spaces.width());
    if rows.is_empty() || rows.iter().any(|row| row.fields.len() != width) {
        return false;
    }
    let all_fields =
        |test: fn(&SampleRow, usize) -> bool| rows.iter().all(|row| (0..width).all(|at| test(row, at)));
    match other.dialect.separator {
        Separator::Comma if width >= 3 => {
            all_fields(|row, at| !row.field(at).contains(',') || row.is_number(at))
        }
        Separator::Comma => width == 2 && all_fields(SampleRow::is_number),
        Separator::Tab => {
            all_fields(SampleRow::is_number) && other.body().iter().all(|row| row.field(0).contains(' '))
        }
        _ => false,
    }
}

/// `text` with letters in place of what is in quotes or in NetworkX's braces, and of an empty last field.
fn outline(text: &[u8]) -> Vec<u8> {
    let mut outline = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
        let (line, end) = line.split_at(line.len() - 1);
        let mut line = line.to_vec();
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
        if matches!(line[..], [.., b';' | b',']) && line.iter().any(|byte| !b";, ".contains(byte)) {
            line.push(b'x');
        }
        outline.extend(line.iter().chain(end));
    }
    outline
}
