//! What only the whole of an edge list shows: whether its first row was rightly taken, and ids that may be blanks.

use super::draft::Draft;
use crate::options::setting::{HEADER, WEIGHTS};
use crate::table::roles::EdgeRoles;
use crate::table::text::unclear_header;
use crate::table::vocabulary::{self, Role};
use crate::table::{Naming, Schema, Table};
use crate::text::SampleRow;
use crate::{Fault, ReadOptions, Result, Side, Weights, message};

/// Asks where a doubt is strong, and else adds a note.
pub(super) fn raise(
    draft: &mut Draft,
    table: &Table,
    roles: &EdgeRoles,
    options: &ReadOptions,
) -> Result<()> {
    for blank in ["NA", "N/A", "#N/A", "NULL", "NaN", "nan", "None"] {
        if draft.ids.find(blank).is_some() {
            let note = format!("{blank:?} is a node like any other; drop its rows if it means missing");
            draft.account.notes.push(note.into());
        }
    }
    let Some(top) = table.top() else { return Ok(()) };
    if let Some(line) = top.resistance_line.filter(|_| roles.values.is_presumed) {
        let doubt = "this line is no header, but seems to call the weights resistances";
        let remedy = message!("pass {}", WEIGHTS.one_of([Weights::Resistance, Weights::Conductance]));
        return Err(Fault::unclear(doubt, remedy).on_line(line));
    }
    match (&top.header, &top.first_row) {
        _ if options.header.is_some() => Ok(()),
        (Some(header), _) => check_header(draft, header, roles.ids),
        (None, Some(row)) if table.schema.naming == Naming::None && top.konect.is_none() => {
            check_first_row(draft, row, &table.schema, roles.ids)
        }
        _ => Ok(()),
    }
}

/// A header's names must not both be ids.
fn check_header(draft: &Draft, header: &SampleRow, ids: [usize; 2]) -> Result<()> {
    let sides = Side::BOTH.map(|side| draft.ids.bare(side).unwrap_or_else(|| draft.ids.clone()));
    let is_id = |end: usize| sides[end].find(header.field(ids[end])).is_some();
    if draft.rows.weights.is_none() && !header.field(0).is_empty() && is_id(0) && is_id(1) {
        return Err(unclear_header(header));
    }
    Ok(())
}

/// A first row whose ids never recur may be a header, and one that counts the others may be the graph's size.
fn check_first_row(draft: &mut Draft, row: &SampleRow, schema: &Schema, ids: [usize; 2]) -> Result<()> {
    let [ends, later @ ..] = &draft.rows.ends[..] else { return Ok(()) };
    let sizes: Option<Vec<usize>> = row.fields.iter().map(|field| field.parse().ok()).collect();
    if let Some([nodes, .., edges]) = sizes.as_deref()
        && later.len() > 2
        && *edges == later.len()
        && draft.ids.are_integers()
        && (draft.ids.len().saturating_sub(2)..=draft.ids.len()).contains(nodes)
        && (row.fields.len() == 2 || row.field(0) == row.field(1))
    {
        let note =
            message!("line {} was read as an edge; remove it if it counts the nodes and edges", row.line);
        draft.account.notes.push(note);
    }
    if later.is_empty() || later.as_flattened().iter().any(|node| ends.contains(node)) {
        return Ok(());
    }

    let names = ids.map(|column| row.field(column));
    let below: Vec<&String> = ids.iter().flat_map(|&column| schema[column].sample.iter().skip(1)).collect();
    let is_unlike = |name: &&str| below.iter().all(|id| form(id) != form(name));
    let is_a_name =
        |name: &String| name.len() > 1 && (Role::of(name) != Role::Other || vocabulary::names_nodes(name));
    let has_number = ids.iter().any(|&column| row.is_number(column));
    if !has_number && (names.iter().all(is_unlike) || row.fields.iter().any(is_a_name)) {
        return Err(unclear_header(row));
    }
    let first = format!("{:?}", row.excerpt());
    let note = message!("the ids on line {} never recur; pass {} if {} is a header", row.line, HEADER, first);
    draft.account.notes.push(note);
    Ok(())
}

/// What ids of one family have in common, such as `n7` and `n12`, or `Ann` and `Bob`.
#[derive(PartialEq)]
struct Form {
    has_digits: bool,
    is_capitalised: bool,
    is_one_letter: bool,
    has_marks: bool,
}

fn form(id: &str) -> Form {
    Form {
        has_digits: id.contains(|letter: char| letter.is_ascii_digit()),
        is_capitalised: id.starts_with(char::is_uppercase),
        is_one_letter: id.chars().count() == 1,
        has_marks: !id.chars().all(|letter| letter.is_alphanumeric() || " _-".contains(letter)),
    }
}
