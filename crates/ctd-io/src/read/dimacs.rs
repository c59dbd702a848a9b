//! DIMACS (`p sp` with `a u v length`, `p edge` with `e u v`) and PACE (`p tw` with `u v`).

use ctd_core::graph::MAX_EDGES;

use super::counted::{Entries, check_claim, check_count, counts, node};
use super::direction::Direction;
use super::draft::Draft;
use crate::source::Stream;
use crate::text::numbers::number;
use crate::text::{Comment, DIRECTED_MARK, Dialect, Rows, TextFile};
use crate::weight::edge_conductance;
use crate::{Fault, Ids, ReadOptions, Result, Weights};

fn is_comment(line: &str) -> bool {
    line.starts_with(['c', '#', '%'])
}

/// The kind of problem, and the numbers of nodes and of edges.
fn problem_line(line: &str) -> Option<(&str, u64, u64)> {
    let mut words = line.split_whitespace();
    match (words.next()?, words.next()?, &counts(words)?[..]) {
        ("p", problem, &[nodes, edges]) => Some((problem, nodes, edges)),
        _ => None,
    }
}

/// Whether a file that starts with `text` is one of these.
pub(super) fn is_start(text: &str) -> bool {
    const PROBLEMS: [&str; 12] =
        ["sp", "max", "edge", "edges", "col", "clq", "tw", "td", "tdp", "cep", "ds", "tww"];
    let mut lines =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !is_comment(line));
    let problem = lines.next().and_then(problem_line);
    problem.is_some_and(|(problem, ..)| PROBLEMS.contains(&problem))
}

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut file = TextFile::new(stream);
    let is_mark = |comment: &Comment| comment.text.strip_prefix("c ") == Some(DIRECTED_MARK);
    let says_directed = file.skip_comments(is_comment)?.iter().any(is_mark);
    let header = file.line_if(|_| true)?.unwrap_or_default();
    let Some((problem, nodes, edges)) = problem_line(&header) else {
        let cause = "the first line that is no comment must be like \"p sp NODES ARCS\"";
        return Err(Fault::OtherFormat { format: "DIMACS", cause }.on_line(file.line.max(1)));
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
            let ends = [node(rows.field(first), nodes)?, node(rows.field(first + 1), nodes)?];
            entries.ends.push(ends);
            if weighted {
                let length = number(rows.required(first + 2, "length")?, "length")?;
                entries.values.push(edge_conductance(length, invert, || ends[0] == ends[1])?);
            }
        }
        Ok(entries)
    };
    let mut entries = Entries::default();
    file.parse_all(Dialect::SPACES, &options.monitor, parse, |part, _| Ok(entries.append(part)?))?;
    check_count("edges", edges, entries.ends.len())?;
    let mut draft = entries.into_draft(Ids::counted(1, nodes), weighted.then_some("the arcs"), invert)?;
    if !has_values {
        draft.claims.direction = Direction::Symmetric;
    } else if says_directed {
        draft.claims.direction = Direction::SAID;
    }
    Ok(draft)
}
