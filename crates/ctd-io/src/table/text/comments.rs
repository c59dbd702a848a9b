//! What comments say of their table: its header, its direction, or that they are rows of it.

use crate::table::vocabulary::{self, Role};
use crate::table::{Expected, Schema};
use crate::text::numbers::float;
use crate::text::{Comment, Dialect, SampleRow, Separator, is_plain_comment};

/// What KONECT's first line says, as in `% sym positive`.
#[derive(Clone, Copy)]
pub(crate) struct Konect {
    pub is_directed: bool,
    pub is_bipartite: bool,
    /// Whether repeated rows are parallel edges.
    pub is_multigraph: bool,
    /// Whether the third column is a count that may be left out.
    pub has_counts: bool,
}

impl Konect {
    pub fn of(comments: &[Comment]) -> Option<Self> {
        let mut words = comments.first()?.text.strip_prefix('%')?.split_whitespace();
        let (kind, weights) =
            (words.next().filter(|kind| ["sym", "asym", "bip"].contains(kind))?, words.next());
        Some(Self {
            is_directed: kind == "asym",
            is_bipartite: kind == "bip",
            is_multigraph: weights == Some("positive"),
            has_counts: matches!(weights, Some("positive" | "unweighted")),
        })
    }
}

/// Whether a comment such as SNAP's `# Directed graph` says that the graph is directed, or that it is not.
pub(super) fn stated_direction(comments: &[Comment]) -> Option<bool> {
    comments.iter().find_map(|comment| {
        let text = comment.words().to_lowercase();
        let says =
            |kind: &str| ["graph", "network"].iter().any(|noun| text.starts_with(&format!("{kind} {noun}")));
        [("directed", true), ("undirected", false)]
            .into_iter()
            .find(|(kind, _)| says(kind))
            .map(|said| said.1)
    })
}

/// A comment's words as a row of `width` names. `numpy.savetxt` leaves their separator to the user.
pub(super) fn as_names(comment: &Comment, dialect: Dialect, width: usize) -> Option<SampleRow> {
    let separators =
        [dialect.separator, Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Spaces];
    let split =
        |separator| SampleRow::of_line(comment.words(), comment.line, Dialect { separator, ..dialect });
    // The rows' last columns may be empty, and so not count.
    let may_be_wider = |separator| separator == dialect.separator && separator != Separator::Spaces;
    let fits = |row: &SampleRow, separator| {
        (row.fields.len() == width || (row.fields.len() > width && may_be_wider(separator)))
            && !row.fields.iter().any(|name| name.ends_with(','))
    };
    separators.into_iter().find_map(|separator| split(separator).filter(|row| fits(row, separator)))
}

/// Whether a comment's `names` are the header: they name the ids, or a column that an option asks for.
pub(super) fn is_header(names: &SampleRow, expected: &Expected<'_>) -> bool {
    let names = &names.fields;
    let names_ids = match expected.id_columns {
        0 => vocabulary::is_label(&names[0]) || names.last().is_some_and(|name| vocabulary::is_label(name)),
        1 => vocabulary::names_nodes(&names[0]),
        _ => vocabulary::named_pair(names).is_some_and(|named| {
            let is_prose =
                |at: usize| !named.ends.contains(&at) && ["to", "and", "of"].contains(&&*names[at]);
            !(0..names.len()).any(is_prose)
        }),
    };
    names_ids || expected.is_asked_for(names)
}

/// Whether a comment's `names`, though no header, call one of the first two columns a weight or a time, or the third a time.
pub(super) fn contradicts_places(names: &SampleRow) -> bool {
    let is_name = |name: &String| name.starts_with(char::is_alphabetic) && !name.ends_with(':');
    let is_misplaced = |at: usize| match Role::of(names.field(at)) {
        // Beside `s`, `t` is the target.
        Role::Time => (names.field(0), names.field(at)) != ("s", "t"),
        role => role.is_weight() && at < 2,
    };
    names.fields.len() > 2 && names.fields.iter().all(is_name) && (0..3).any(is_misplaced)
}

/// Whether a line that was skipped seems to call the third of `width` columns a resistance.
pub(super) fn calls_weights_resistances(line: &str, width: usize) -> bool {
    let words: Vec<&str> = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).collect();
    words.windows(3).enumerate().any(|(at, three)| {
        let is_header = (at == 0 && words.len() == width) || vocabulary::named_pair(&three[..2]).is_some();
        Role::of(three[2]) == Role::Resistance && is_header
    })
}

/// The lines that were skipped as comments, but have the shape of a row.
#[derive(Clone, Copy, Default)]
pub(super) struct RowLike {
    pub count: usize,
    pub first_line: Option<u64>,
}

impl RowLike {
    pub fn among<'a>(
        comments: impl IntoIterator<Item = &'a Comment>,
        schema: &Schema,
        dialect: Dialect,
    ) -> Self {
        let mut lines = comments.into_iter().filter(|comment| is_row_like(comment, schema, dialect));
        let first_line = lines.next().map(|comment| comment.line);
        Self { count: usize::from(first_line.is_some()) + lines.count(), first_line }
    }

    /// Takes in those of a chunk that follows `lines` lines.
    pub fn absorb(&mut self, later: Self, lines: u64) {
        self.count += later.count;
        self.first_line = self.first_line.or(later.first_line.map(|line| lines + line));
    }
}

fn is_row_like(comment: &Comment, schema: &Schema, dialect: Dialect) -> bool {
    // Among blanks, a mark that stands alone would be a field of its own.
    let is_alone = matches!(dialect.separator, Separator::Spaces | Separator::Line);
    if is_alone && is_plain_comment(comment.text.as_bytes()) {
        return false;
    }
    let Some(row) = SampleRow::of_line(comment.words(), comment.line, dialect) else { return false };
    let required = schema.columns.iter().rposition(|column| !column.is_optional && column.is_present());
    let fits = |(column, field): (&crate::table::Profile, &String)| {
        !column.is_numbers() || float(field.as_bytes()).is_some()
    };
    (required.map_or(0, |last| last + 1)..=schema.len()).contains(&row.fields.len())
        && schema.columns.iter().zip(&row.fields).all(|cell| cell.0.is_optional || fits(cell))
}
