//! DIMACS (`p sp` with `a u v length`, `p edge` with `e u v`) and PACE (`p tw` with `u v`).

use ctd_core::graph::MAX_EDGES;

use super::counted::{Entries, check_claim, check_count, counts, node};
use super::draft::{Draft, conductance};
use crate::source::Stream;
use crate::text::numbers::number;
use crate::text::{Dialect, Rows, TextFile};
use crate::{Fault, Ids, ReadOptions, Result, Weights};

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut file = TextFile::new(stream);
    file.skip_comments(|line| line.starts_with(['c', '#', '%']))?;
    let header = file.line_if(|_| true)?.unwrap_or_default();
    let mut words = header.split_whitespace();
    let (Some("p"), Some(problem), Some(&[nodes, edges])) =
        (words.next(), words.next(), counts(words).as_deref())
    else {
        let cause = "the first line that is no comment must be like \"p sp NODES ARCS\"; pass --format for another format";
        return Err(Fault::malformed("DIMACS", cause).on_line(file.line.max(1)));
    };
    let nodes = Fault::limit("edges", edges, MAX_EDGES)
        .and_then(|edges| check_claim(nodes, edges))
        .map_err(|fault| fault.on_line(file.line))?;
    let invert = options.weights.map_or(problem == "sp", |meaning| meaning == Weights::Resistance);
    let has_values = matches!(problem, "sp" | "max");
    let weighted = has_values && !options.ignores_weights();

    let parse = |rows: &mut Rows<'_>| {
        let mut entries = Entries::default();
        while rows.next_row()? {
            let first = match rows.field(0) {
                [b'c', ..] | b"n" => continue,
                b"a" | b"e" => 1,
                _ => 0,
            };
            if !options.ignores_weights() {
                rows.at_most(first + 2 + usize::from(has_values))?;
            }
            entries.ends.push([node(rows.field(first), nodes)?, node(rows.field(first + 1), nodes)?]);
            if weighted {
                entries
                    .values
                    .push(conductance(number(rows.required(first + 2, "length")?, "length")?, invert)?);
            }
        }
        Ok(entries)
    };
    let mut entries = Entries::default();
    file.parse_all(Dialect::SPACES, &options.monitor, parse, |part, _| Ok(entries.append(part)?))?;
    check_count("edges", edges, entries.ends.len())?;
    Ok(entries.into_draft(Ids::counted(1, nodes), weighted.then_some("the arcs"), invert)?)
}
