//! Tables in delimited text, as SNAP, KONECT, Gephi, spreadsheets, pandas, R and NetworkX write them.

mod attributes;
mod comments;
mod head;
mod row;
mod separator;

pub(crate) use comments::Konect;
use comments::RowLike;
use ctd_core::Monitor;
pub(crate) use head::unclear_header;
use head::{Evidence, Head};
use row::TextRow;

use super::vocabulary::Role;
use super::{Expected, Naming, Profile, Reader, Schema};
use crate::counted;
use crate::options::setting::{COLUMNS, NO_HEADER};
use crate::source::Stream;
use crate::text::numbers::Decimals;
use crate::text::{Comment, Dialect, Rows, Sample, SampleRow, Separator, TextFile, is_plain_comment};
use crate::{Fault, Message, Result, message};

/// About the rows of a pair list in one chunk of text.
const ROWS_A_CHUNK: usize = 1 << 14;

/// How much to read.
pub(crate) enum Extent<'a> {
    All(&'a Monitor),
    /// About this many rows.
    Rows(usize),
}

/// What stands at the top of a text table.
pub(crate) struct Top {
    pub separator: Separator,
    /// The header, unless there is none or it is a comment.
    pub header: Option<SampleRow>,
    pub first_row: Option<SampleRow>,
    pub konect: Option<Konect>,
    /// Whether a comment says that the graph is directed, or that it is not.
    pub is_directed: Option<bool>,
    /// A skipped line that seems to call the third column a resistance.
    pub resistance_line: Option<u64>,
}

/// A text table, open at its first row of data.
pub(crate) struct TextTable {
    pub top: Top,
    /// The most fields that a row may have. An id that holds the separator must not be taken for its first word.
    pub width: usize,
    file: TextFile,
    dialect: Dialect,
    /// Whether the columns after the ids are NetworkX's attributes.
    has_attributes: bool,
    notes: Vec<Message>,
    row_like: RowLike,
}

/// What parsing a chunk finds beside its rows.
struct Parsed<T> {
    part: T,
    decimals: Decimals,
    row_like: RowLike,
}

impl TextTable {
    pub fn open(stream: Stream, expected: &Expected<'_>) -> Result<(Self, Schema)> {
        let mut file = TextFile::new(stream);
        let (mut sample, is_quoted) = separator::sample(&mut file, expected)?;
        let konect = Konect::of(&sample.comments);
        if konect.is_some() && sample.dialect.separator == Separator::Tab {
            split_at_blanks(&mut sample);
        }
        let (head, commented) = find_head(&sample, is_quoted, expected)?;
        let (above, body) = sample.rows.split_at(head.titles + usize::from(head.has_header));
        // Below other rows, it is reported in its turn.
        if let (Some(line), []) = (sample.open_quote, body) {
            return Err(Fault::OpenQuote.on_line(line));
        }
        let first_line =
            body.first().map(|row| row.line).or(above.last().map(|row| row.line + 1)).unwrap_or(0);
        file.skip_to(first_line)?;

        let (titles, header) = (&above[..head.titles], above.get(head.titles));
        let names = header.or(commented.as_ref()).map(|row| {
            let row_names = head.has_row_names.then(String::new);
            row_names.into_iter().chain(row.fields.iter().cloned()).collect()
        });
        let mut schema = schema_of(names, body, sample.dialect.separator);
        let has_attributes = expected.is_graph()
            && sample.dialect.attributes
            && body.first().is_some_and(|row| row.field(attributes::FIELD).starts_with('{'));
        if konect.is_some() && schema.naming == Naming::None {
            add_konect_columns(&mut schema, body, konect.is_some_and(|konect| konect.has_counts));
        }
        let width = schema.len().max(expected.id_columns);
        if has_attributes {
            schema = attributes::schema(body);
        }
        schema.rows = sample.is_whole.then_some(body.len());

        let top_line = sample.rows.first().map_or(0, |row| row.line);
        let is_header =
            |comment: &Comment| commented.as_ref().is_some_and(|names| names.line == comment.line);
        let is_preamble = |comment: &Comment| {
            comment.line < top_line && (konect.is_some() || is_plain_comment(comment.text.as_bytes()))
        };
        let skipped = || sample.comments.iter().filter(|comment| comment.line < first_line);
        let unexplained = skipped().filter(|comment| !is_header(comment) && !is_preamble(comment));
        let skipped_lines = (skipped().map(|comment| (comment.line, comment.words().to_owned())))
            .chain(titles.iter().map(|row| (row.line, row.fields.join(" "))));
        let top = Top {
            separator: sample.dialect.separator,
            header: header.cloned(),
            first_row: body.first().cloned(),
            konect,
            is_directed: comments::stated_direction(&sample.comments),
            resistance_line: (skipped_lines
                .filter(|(_, text)| comments::calls_weights_resistances(text, width)))
            .map(|(line, _)| line)
            .max(),
        };
        let title_note =
            |row: &SampleRow| format!("line {} was skipped as a title: {:?}", row.line, row.excerpt()).into();
        let notes = titles.iter().map(title_note).chain(head.note).collect();
        let row_like = RowLike::among(unexplained, &schema, sample.dialect);
        Ok((Self { top, width, file, dialect: sample.dialect, has_attributes, notes, row_like }, schema))
    }

    /// What to tell the user of the lines that were skipped so far.
    pub fn notes(&self) -> Vec<Message> {
        let row_like = self.row_like.first_line.map(|line| {
            let others = match self.row_like.count - 1 {
                0 => String::new(),
                count => format!(" (as {} below)", counted(count, "more line")),
            };
            message!(
                "line {} was skipped as a comment but looks like a row{}; put an id in quotes if it starts with # or %",
                line,
                others
            )
        });
        self.notes.iter().cloned().chain(row_like).collect()
    }

    /// Reads all rows that are left or, without a `monitor`, one batch of them. Returns whether there were any.
    pub fn read<R: Reader>(
        &mut self,
        schema: &Schema,
        reader: &R,
        extent: Extent<'_>,
        mut consume: impl FnMut(R::Chunk, u64) -> Result<()> + Send,
    ) -> Result<bool> {
        let (dialect, width, keys) = (self.dialect, self.width, self.has_attributes.then_some(schema));
        let parse = |rows: &mut Rows<'_>| -> Result<_, Fault> {
            let (mut part, mut decimals) = (reader.start(), Decimals::default());
            while rows.next_row()? {
                rows.at_most(width)?;
                reader.read(&mut TextRow::new(rows, &mut decimals, keys)?, &mut part)?;
            }
            Ok(Parsed { part, decimals, row_like: RowLike::among(&rows.comments, schema, dialect) })
        };
        let (mut marks, row_like) = (Decimals::default(), &mut self.row_like);
        let absorb = |parsed: Parsed<R::Chunk>, lines| {
            marks.absorb(parsed.decimals, lines);
            row_like.absorb(parsed.row_like, lines);
            consume(parsed.part, lines)
        };
        let has_rows = match extent {
            Extent::All(monitor) => self.file.parse_all(dialect, monitor, parse, absorb).map(|()| true)?,
            Extent::Rows(rows) => {
                self.file.parse_some(rows.div_ceil(ROWS_A_CHUNK).max(1), dialect, parse, absorb)?
            }
        };
        marks.check(dialect.separator).map(|()| has_rows)
    }
}

/// The titles and the header among the rows, or else a header behind a comment's mark.
fn find_head(sample: &Sample, is_quoted: bool, expected: &Expected<'_>) -> Result<(Head, Option<SampleRow>)> {
    if expected.header == Some(false) {
        return Ok((Head::default(), None));
    }
    let evidence = Evidence::new(sample, is_quoted, expected);
    if let Some(head) = evidence.evident_head() {
        return Ok((head, None));
    }
    let commented = sample.rows.first().and_then(|first| {
        let has_words = |comment: &&Comment| comment.text.contains(char::is_alphanumeric);
        let last = sample.comments.iter().filter(|comment| comment.line < first.line).rfind(has_words)?;
        comments::as_names(last, sample.dialect, first.fields.len())
    });
    match commented {
        Some(names) if comments::is_header(&names, expected) => Ok((Head::default(), Some(names))),
        Some(names) if expected.goes_by_places() && comments::contradicts_places(&names) => {
            let doubt = "this comment may be a header, which would change what the columns hold";
            let remedy = message!("pass {} with the names of the ids, or {}", COLUMNS, NO_HEADER);
            Err(Fault::unclear(doubt, remedy).on_line(names.line))
        }
        _ => Ok((evidence.other_head()?, None)),
    }
}

fn schema_of(names: Option<Vec<String>>, body: &[SampleRow], separator: Separator) -> Schema {
    // A short header leaves columns unnamed, unless an unquoted comma may be the cause.
    let first_width = body.first().map_or(0, |row| row.fields.len());
    let width = match &names {
        Some(names) if separator == Separator::Comma => names.len(),
        Some(names) => names.len().max(first_width),
        None => first_width,
    };
    let profile = |column: usize| {
        let name = names.as_ref().and_then(|names| names.get(column)).map_or("", String::as_str);
        Profile::of_text(name, body.iter().map(|row| row.field(column)))
    };
    Schema::new((0..width).map(profile).collect(), names.is_some(), None)
}

/// KONECT mixes tabs and spaces.
fn split_at_blanks(sample: &mut Sample) {
    sample.dialect.separator = Separator::Spaces;
    for row in &mut sample.rows {
        row.fields = row.fields.iter().flat_map(|field| field.split_whitespace()).map(Into::into).collect();
    }
}

/// KONECT's rows are two ids, a weight and a time, and may end after any but the first.
fn add_konect_columns(schema: &mut Schema, body: &[SampleRow], has_counts: bool) {
    schema.has_edges = true;
    for column in schema.len()..if has_counts { 4 } else { 0 } {
        schema.columns.push(Profile::of_text("", body.iter().map(|row| row.field(column))));
    }
    if let Some(count) = schema.columns.get_mut(2) {
        count.is_optional = has_counts;
    }
    if let Some(time) = schema.columns.get_mut(3) {
        time.role = Role::Time;
    }
}
