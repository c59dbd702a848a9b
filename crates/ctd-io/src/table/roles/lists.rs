//! The columns of a list that names nodes of a graph. The graph's ids help to tell which hold ids.

use super::ends::{self, Rivals};
use crate::table::{Content, Naming, Profile, Schema, vocabulary};
use crate::{Fault, Ids, message};

/// Whether the graph has most of a column's values.
fn is_known(column: &Profile, ids: Option<&Ids>) -> bool {
    ids.is_some_and(|ids| {
        2 * column.sample.iter().filter(|id| ids.knows(id.as_bytes())).count() > column.sample.len()
    })
}

/// The sources and the targets in a list of pairs. Its further columns are of no concern, unless they are ids too.
pub(crate) fn pair_columns(schema: &Schema, ids: Option<&Ids>) -> Result<[usize; 2], Fault> {
    let ask = |Rivals(columns)| {
        let doubt =
            format!("it is not clear which two of the columns {} hold the ids", schema.labels(columns));
        Fault::unclear(doubt, message!("call them source and target in a header"))
    };
    let mut candidates = ends::candidates(schema, &[]);
    if let Some(named) = ends::by_name(schema, &candidates).map_err(ask)? {
        return Ok(named);
    }
    match schema.present()[..] {
        // The reader says what is missing, and where.
        [] | [_] => return Ok([0, 1]),
        [source, target] => return Ok([source, target]),
        _ => {}
    }
    let names_nodes =
        |column: usize| schema[column].content == Content::Text && is_known(&schema[column], ids);
    if candidates.iter().filter(|&&column| names_nodes(column)).count() >= 2 {
        candidates.retain(|&column| names_nodes(column));
    } else if schema.naming != Naming::Header {
        candidates.truncate(2);
    }
    ends::by_position(schema, candidates, |column| !names_nodes(column)).map_err(ask)
}

/// The columns of a list with one id in each row.
pub(crate) struct ListRoles {
    pub id: usize,
    /// The other columns, but for row numbers.
    pub values: Vec<usize>,
}

impl ListRoles {
    /// Each row has at least `values` cells beside its id, such as a current or a set.
    pub fn choose(schema: &Schema, ids: Option<&Ids>, values: usize) -> Self {
        let mut columns = schema.data();
        columns.retain(|&column| {
            !(schema[column].is_numbers() && vocabulary::numbers_rows(&schema[column].name))
        });
        // An unnamed first column holds the ids where it names nodes, or where nothing else can.
        let present = schema.present();
        let names_nodes =
            |&column: &usize| schema[column].content == Content::Text && is_known(&schema[column], ids);
        if columns.len() <= values || present.first().is_some_and(names_nodes) {
            columns = present;
        }

        let named = columns.iter().filter(|&&column| vocabulary::names_nodes(&schema[column].name));
        let best_named = named
            .clone()
            .find(|column| names_nodes(column))
            .filter(|_| named.clone().next().is_some_and(|&first| !is_known(&schema[first], ids)));
        let is_free = |&&column: &&usize| {
            !schema[column].role.is_weight() && schema[column].role != vocabulary::Role::Time
        };
        let id = (best_named.or(named.clone().next()).or(columns.iter().find(is_free)).or(columns.first()))
            .map_or(0, |&column| column);
        columns.retain(|&column| column != id);
        Self { id, values: columns }
    }
}
