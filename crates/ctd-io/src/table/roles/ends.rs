//! The two columns of ids: by their names, or else by position where no other two would do.

use crate::table::vocabulary::{self, Role};
use crate::table::{Content, Naming, Origin, Profile, Schema};

/// Without a header, a first column must count this many rows to be more likely row numbers than sources.
const COUNTED_ROWS: usize = 5;

/// So many of a table's first candidates are compared with one another.
const COMPARED_COLUMNS: usize = 12;

/// The columns among which the ids cannot be told.
pub(super) struct Rivals(pub Vec<usize>);

/// The columns that may hold ids: a weight, a time or a row number never does, nor one that is `taken`.
pub(super) fn candidates(schema: &Schema, taken: &[usize]) -> Vec<usize> {
    let may_hold_ids = |column: &Profile| {
        let is_other = column.role.is_weight() || column.role == Role::Time;
        !is_other && (column.is_numbers() || column.content == Content::Text)
    };
    schema
        .data()
        .into_iter()
        .filter(|column| !taken.contains(column) && may_hold_ids(&schema[*column]))
        .collect()
}

/// The source and the target, if the header names them.
pub(super) fn by_name(schema: &Schema, candidates: &[usize]) -> Result<Option<[usize; 2]>, Rivals> {
    if schema.naming != Naming::Header {
        return Ok(None);
    }
    // A column of ids that starts with blanks is an error of its own, and no reason to take another.
    let all_names = schema.columns.iter().map(|column| column.name.as_str());
    if let Some(named) = vocabulary::named_pair(&all_names.collect::<Vec<_>>())
        && !named.is_weak
        && named.rivals.is_empty()
        && !named.ends.iter().all(|&end| schema[end].content == Content::Dates || !schema[end].is_present())
    {
        return Ok(Some(named.ends));
    }

    let eligible: Vec<usize> =
        candidates.iter().copied().filter(|&column| schema[column].content != Content::Fractions).collect();
    let names: Vec<&str> = eligible.iter().map(|&column| schema[column].name.as_str()).collect();
    let Some(named) = vocabulary::named_pair(&names) else { return Ok(None) };
    let ends = named.ends.map(|at| eligible[at]);
    let mut rivals: Vec<usize> = named.rivals.iter().map(|&at| eligible[at]).collect();
    if named.is_weak && !schema[ends[0]].shares_with(&schema[ends[1]]) {
        let others: Vec<usize> = eligible.into_iter().filter(|column| !ends.contains(column)).collect();
        rivals.extend(
            others.windows(2).find(|two| are_linked(&schema[two[0]], &schema[two[1]])).unwrap_or_default(),
        );
    }
    if rivals.is_empty() { Ok(Some(ends)) } else { Err(Rivals(ends.into_iter().chain(rivals).collect())) }
}

/// The first two `candidates`, if they are the only two or the rest `are_of_no_concern`.
pub(super) fn by_position(
    schema: &Schema,
    mut candidates: Vec<usize>,
    is_of_no_concern: impl Fn(usize) -> bool,
) -> Result<[usize; 2], Rivals> {
    if candidates.len() > 2 && numbers_or_dates_rows(schema, &candidates) {
        candidates.remove(0);
    }
    let [source, target, ref rest @ ..] = candidates[..] else {
        // Beside `s` alone, `t` is no time.
        let named =
            |name: &str| schema.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
        return named("s").zip(named("t")).map(Into::into).ok_or_else(|| Rivals(schema.present()));
    };
    let rest: Vec<usize> =
        rest.iter().copied().filter(|&column| schema[column].role != Role::Label).collect();
    let is_settled =
        rest.iter().all(|&column| schema[column].origin != Origin::Partition && is_of_no_concern(column))
            && rest.first().is_none_or(|&third| !may_be_shifted(schema, [source, target, third]));
    let is_settled = is_settled && !has_likelier_pair(schema, &[&[source, target], &rest[..]].concat());
    if is_settled { Ok([source, target]) } else { Err(Rivals(candidates)) }
}

/// The one of two columns that is less likely ids than notation, as in `(1, 2)`, `1: 2 3`, `1 -> 2` or `1 pp 2`.
pub(super) fn with_notation(schema: &Schema, [source, target]: [usize; 2]) -> Option<usize> {
    let is_marked = |id: &str| {
        id.ends_with(':')
            || [['(', ')'], ['[', ']']]
                .iter()
                .any(|&[open, close]| id.starts_with(open) && !id.contains(close))
    };
    let (first, second) = (&schema[source], &schema[target]);
    if first.content == Content::Text && first.sample.iter().all(|id| is_marked(id)) {
        return Some(source);
    }
    let is_one_word =
        second.content == Content::Text && second.sample.len() > 1 && second.distinct().len() == 1;
    let stands_between = schema.columns.get(target + 1).is_some_and(|third| third.content == first.content);
    (schema.naming != Naming::Header && is_one_word && stands_between).then_some(target)
}

/// Whether the first of three or more candidates only numbers the rows or gives their times.
fn numbers_or_dates_rows(schema: &Schema, candidates: &[usize]) -> bool {
    let [first, second, third] = [0, 1, 2].map(|at| &schema[candidates[at]]);
    if schema.naming != Naming::Header || first.content != Content::Whole {
        return false;
    }
    // `reset_index` makes `level_0` of row numbers where `index` is taken.
    if vocabulary::numbers_rows(&first.name) || (first.name == "level_0" && second.name != "level_1") {
        return true;
    }
    let are_text = second.content == Content::Text && third.content == Content::Text;
    let has_weight = schema.columns.iter().any(|column| column.role.is_weight());
    if first.role == Role::Name && first.counts_up() {
        return are_text || has_weight || are_linked(second, third);
    }
    are_text && (first.counts_up() || first.is_unix_times())
}

/// Whether the ids may as well be the last two of three columns, behind some other number.
fn may_be_shifted(schema: &Schema, columns: [usize; 3]) -> bool {
    let [first, second, third] = columns.map(|column| &schema[column]);
    let is_times = |column: &Profile| column.is_unix_times() && column.distinct().len() > 1;
    if is_times(first) != is_times(second) && !first.shares_with(second) {
        return true;
    }
    let counts_rows = first.counts_up() && !is_path(first, second);
    if schema.naming != Naming::Header {
        return counts_rows
            && first.counts_from(0)
            && first.sample.len() >= COUNTED_ROWS
            && are_linked(second, third);
    }
    counts_rows && (first.role == Role::Name || are_linked(second, third))
}

/// Whether two of a header's `candidates` are linked, while the first two are not. Two columns of text need not be.
fn has_likelier_pair(schema: &Schema, candidates: &[usize]) -> bool {
    let columns: Vec<&Profile> =
        candidates.iter().take(COMPARED_COLUMNS).map(|&column| &schema[column]).collect();
    let (first, second) = (columns[0], columns[1]);
    let is_doubtful = match (first.content, second.content) {
        (Content::Text, Content::Text) => false,
        _ => !(are_linked(first, second) && are_linked(second, first)),
    };
    schema.naming == Naming::Header
        && is_doubtful
        && (2..columns.len())
            .any(|later| columns[..later].iter().any(|earlier| are_linked(earlier, columns[later])))
}

/// Whether two columns draw on one set of values, as the two ends of a graph's edges do.
fn are_linked(one: &Profile, other: &Profile) -> bool {
    let [ones, others] = [one, other].map(Profile::distinct);
    one.content == other.content
        && one.content != Content::Fractions
        && 2 * others.len() >= ones.len()
        && !ones.is_disjoint(&others)
}

/// Whether most rows join two consecutive numbers.
fn is_path(source: &Profile, target: &Profile) -> bool {
    let steps = source.numbers().into_iter().zip(target.numbers()).filter(|(u, v)| (u - v).abs() == 1.0);
    2 * steps.count() >= source.sample.len()
}
