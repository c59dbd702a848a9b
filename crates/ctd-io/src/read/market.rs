//! Matrix Market, in coordinate or array form.

use ctd_core::Node;
use ctd_core::graph::MAX_EDGES;

use super::counted::{Entries, check_claim, check_count, counts, node};
use super::direction::Direction;
use super::draft::{Draft, LineMap};
use super::matrix::SparseMatrix;
use crate::source::Stream;
use crate::text::numbers::{number, precision_of};
use crate::text::{DIRECTED_MARK, Dialect, Rows, TextFile};
use crate::{Fault, ReadOptions, Result};

struct Header {
    shape: [usize; 2],
    count: u64,
    dense: bool,
    pattern: bool,
    symmetric: bool,
    says_directed: bool,
}

impl Header {
    fn read(file: &mut TextFile) -> Result<Self> {
        let refuse = |cause, line: u64| Fault::malformed("Matrix Market", cause).on_line(line.max(1));
        let comments = file.skip_comments(|line| line.starts_with('%'))?;
        let banner = comments.first().map_or(String::new(), |comment| comment.text.to_lowercase());
        let words: Vec<&str> = banner.trim_start_matches('%').split_whitespace().collect();
        let ["matrixmarket", "matrix", layout @ ("coordinate" | "array"), field, symmetry] = words[..] else {
            let cause = "it must start like \"%%MatrixMarket matrix coordinate real general\"";
            return Err(Fault::OtherFormat { format: "Matrix Market", cause }.on_line(1));
        };
        if !matches!(field, "real" | "double" | "integer" | "unsigned-integer" | "pattern")
            || !matches!(symmetry, "general" | "symmetric")
        {
            return Err(refuse(
                "a graph's matrix must be real, integer or a pattern, and general or symmetric",
                1,
            ));
        }
        let (dense, symmetric) = (layout == "array", symmetry == "symmetric");
        let sizes = counts(file.line_if(|_| true)?.unwrap_or_default().split_whitespace());
        let [rows, columns, count] = match (sizes.as_deref(), dense) {
            (Some(&[rows, columns, ..]), _) if symmetric && rows != columns => {
                return Err(refuse("a symmetric matrix must be square", file.line));
            }
            (Some(&[rows, columns, count]), false) => [rows, columns, count],
            (Some(&[rows, _]), true) if symmetric => {
                [rows, rows, rows.saturating_mul(rows.saturating_add(1)) / 2]
            }
            (Some(&[rows, columns]), true) => [rows, columns, rows.saturating_mul(columns)],
            _ => return Err(refuse("the sizes must be like \"ROWS COLUMNS ENTRIES\"", file.line)),
        };
        let claim = |nodes| check_claim(nodes, Fault::limit("entries", count, MAX_EDGES)?);
        let [rows, columns] =
            [rows, columns].map(|nodes| claim(nodes).map_err(|fault| fault.on_line(file.line)));
        let (pattern, says_directed) =
            (field == "pattern" && !dense, comments.iter().any(|comment| comment.words() == DIRECTED_MARK));
        Ok(Self { shape: [rows?, columns?], count, dense, pattern, symmetric, says_directed })
    }

    /// The places of an array's values: down each column, from the diagonal if it is symmetric.
    fn places(&self) -> impl Iterator<Item = [Node; 2]> {
        let [rows, columns] = self.shape.map(|count| count as Node);
        (0..columns).flat_map(move |column| {
            (if self.symmetric { column } else { 0 }..rows).map(move |row| [row, column])
        })
    }
}

pub(super) fn read(stream: Stream, options: &ReadOptions) -> Result<Draft> {
    let mut file = TextFile::new(stream);
    let header = Header::read(&mut file)?;
    let indices = if header.dense { 0 } else { 2 };
    let parse = |rows: &mut Rows<'_>| {
        let (mut entries, mut lines) = (Entries::default(), LineMap::default());
        while rows.next_row()? {
            rows.at_most(indices + usize::from(!header.pattern))?;
            if !header.dense {
                lines.record(entries.ends.len(), rows.line);
                entries
                    .ends
                    .push([node(rows.field(0), header.shape[0])?, node(rows.field(1), header.shape[1])?]);
            }
            if !header.pattern {
                entries.values.push(number(rows.required(indices, "value")?, "value")?);
            }
        }
        Ok((entries, lines))
    };

    let (mut entries, mut lines, mut found) = (Entries::default(), LineMap::default(), 0);
    let mut places = header.places();
    file.parse_all(Dialect::SPACES, &options.monitor, parse, |(mut part, part_lines), above| {
        found += part.ends.len().max(part.values.len());
        if header.dense {
            let placed = part.values.iter().zip(&mut places).filter(|(value, _)| **value != 0.0);
            (part.values, part.ends) = placed.unzip();
        }
        lines.absorb(part_lines, entries.ends.len(), above);
        Ok(entries.append(part)?)
    })?;
    check_count("entries", header.count, found)?;
    let precision = precision_of(&entries.values);
    let matrix = SparseMatrix::new(header.shape, entries, precision);
    let mut draft =
        SparseMatrix { first: 1, symmetric: header.symmetric, lines, ..matrix }.into_draft(options)?;
    if header.says_directed && matches!(draft.claims.direction, Direction::Triangle) {
        draft.claims.direction = Direction::SAID;
    }
    Ok(draft)
}
