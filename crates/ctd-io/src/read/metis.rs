//! METIS: a header `nodes edges [format [constraints]]`, then each node's neighbours on a line.

use std::collections::HashSet;

use ctd_core::Node;
use ctd_core::graph::MAX_EDGES;

use super::counted::{Entries, check_claim, check_count, counts, node};
use super::draft::Draft;
use crate::source::Stream;
use crate::text::numbers::number;
use crate::text::{Dialect, Rows, TextFile};
use crate::weight::conductance;
use crate::{Fault, Ids, ReadOptions, Result, Weights};

struct Header {
    nodes: usize,
    edges: u64,
    /// The node's own size and weights, which come before its neighbours.
    skipped: usize,
    has_weights: bool,
}

impl Header {
    fn parse(line: &str) -> Result<Self, Fault> {
        let [nodes, edges, format, constraints] = match counts(line.split_whitespace()).as_deref() {
            Some(&[nodes, edges]) => [nodes, edges, 0, 1],
            Some(&[nodes, edges, format]) => [nodes, edges, format, 1],
            Some(&[nodes, edges, format, constraints]) => [nodes, edges, format, constraints.max(1)],
            _ => [0, 0, u64::MAX, 0],
        };
        let digits @ [sizes, node_weights, edge_weights] = [format / 100, format / 10 % 10, format % 10];
        if digits.iter().any(|&digit| digit > 1) || constraints > u32::MAX.into() {
            let cause = "the header must be like \"NODES EDGES\" or \"NODES EDGES 011\"";
            return Err(Fault::OtherFormat { format: "METIS", cause });
        }
        let nodes = check_claim(nodes, Fault::limit("edges", edges, MAX_EDGES / 2)?)?;
        Ok(Self {
            nodes,
            edges,
            skipped: (sizes + node_weights * constraints) as usize,
            has_weights: edge_weights == 1,
        })
    }
}

/// Whether a file that starts with `text` is one of these, and cannot be a table: below a header, its lines
/// differ in length and list each other as neighbours.
pub(super) fn is_start(text: &str, is_whole: bool) -> bool {
    let whole_lines = if is_whole { text } else { text.rsplit_once('\n').map_or("", |(lines, _)| lines) };
    let mut lines = whole_lines.lines().filter(|line| !line.starts_with('%'));
    let Some(Ok(header)) = lines.next().map(Header::parse) else { return false };
    let Some(rows) = lines.map(|line| counts(line.split_whitespace())).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let mut arcs = HashSet::new();
    for (row, node) in rows.iter().zip(1..) {
        let neighbours = row.iter().skip(header.skipped).step_by(1 + usize::from(header.has_weights));
        arcs.extend(neighbours.map(|&neighbour| [node, neighbour]));
    }
    let is_mutual = |&[node, neighbour]: &[u64; 2]| {
        (1..=header.nodes as u64).contains(&neighbour)
            && (arcs.contains(&[neighbour, node]) || (neighbour > rows.len() as u64 && !is_whole))
    };
    let lengths: HashSet<usize> = rows.iter().map(Vec::len).filter(|&length| length > 0).collect();
    lengths.len() > 1 && arcs.iter().all(is_mutual)
}

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut file = TextFile::new(stream);
    file.skip_comments(|line| line.starts_with(['%', '#']))?;
    let line = file.line_if(|_| true)?.unwrap_or_default();
    let header = Header::parse(&line).map_err(|fault| fault.on_line(file.line.max(1)))?;
    let weighted = header.has_weights && !options.ignores_weights();
    let invert = options.weights == Some(Weights::Resistance);

    // A chunk numbers its own lines from 0.
    let parse = |rows: &mut Rows<'_>| {
        let (mut entries, mut lines) = (Entries::default(), 0);
        while rows.next_line()? {
            for column in (header.skipped..rows.width()).step_by(1 + usize::from(header.has_weights)) {
                entries.ends.push([lines, node(rows.field(column), header.nodes)?]);
                if weighted {
                    entries
                        .values
                        .push(conductance(number(rows.required(column + 1, "weight")?, "weight")?, invert)?);
                }
            }
            lines += 1;
        }
        Ok((entries, lines as usize))
    };
    let (mut entries, mut listed) = (Entries::default(), 0);
    file.parse_all(Dialect::SPACES, &options.monitor, parse, |(mut part, lines), _| {
        if let Some(last) =
            part.ends.last().map(|&[line, _]| listed + line as usize).filter(|&last| last >= header.nodes)
        {
            check_count("nodes", header.nodes as u64, last + 1)?;
        }
        part.ends.iter_mut().for_each(|[source, _]| *source += listed as Node);
        listed += lines;
        Ok(entries.append(part)?)
    })?;

    // Each edge is listed from both ends. Writers differ on whether a loop is counted, and on whether it is listed twice.
    let loops = entries.ends.iter().filter(|[u, v]| u == v).count();
    let halves = entries.ends.len() - loops;
    if halves % 2 == 1 || !(halves / 2..=halves / 2 + loops).contains(&(header.edges as usize)) {
        check_count("neighbours, two for each edge", 2 * header.edges, halves)?;
    }
    if entries.ends.iter().any(|&[_, target]| target as usize >= listed) {
        check_count("nodes", header.nodes as u64, listed)?;
    }
    let mut draft =
        entries.into_draft(Ids::counted(1, header.nodes), weighted.then_some("the edge weights"), invert)?;
    draft.claims.is_mirrored = true;
    Ok(draft)
}
