//! Errors in the user's terms.

use crate::io::Ids;
use crate::{Error, Node};

/// The message of `error`, with its nodes named by their `ids` and its columns counted from 1.
pub fn explain(error: &Error, ids: &Ids) -> String {
    let name = |node: Node| if (node as usize) < ids.len() { ids.name(node) } else { node.to_string() };
    match *error {
        Error::Unbalanced { column, node, sum } => format!(
            "the currents of column {} sum to {sum}, not zero, in the component of {:?}; \
             take out of each component what is put into it",
            column + 1,
            name(node)
        ),
        Error::Unreachable { from, to } => format!(
            "no walk from {:?} reaches {:?}, which is in another component; limit the walks",
            name(from),
            name(to)
        ),
        _ => error.to_string(),
    }
}
