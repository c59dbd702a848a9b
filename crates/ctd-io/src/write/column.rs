//! The typed columns of a batch of output.

use ctd_core::{Node, Pair};

use crate::table::Data;
use crate::text::numbers::{push_float, push_integer, push_number};
use crate::{Fault, IdList, Ids, Kind, Values};

/// Text ids lie scattered in memory, so each is fetched this many rows before it is written.
const ROWS_AHEAD: usize = 12;

/// The values of one or more columns in a batch.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    /// Nodes, under their ids.
    Nodes(&'a [Node]),
    /// Two columns of nodes.
    Pairs(&'a [Pair]),
    /// Ids as they were typed.
    Listed(&'a IdList),
    /// Some rows of a list, in any order and with repeats.
    Picked(&'a IdList, &'a [u32]),
    /// Text.
    Text(&'a [&'a str]),
    /// Whole numbers.
    Integers(&'a [i64]),
    /// Whole numbers, such as labels.
    Unsigned(&'a [u32]),
    /// Real numbers.
    Floats(&'a [f64]),
    /// Real numbers, of which those that are marked count things and are written as integers.
    Amounts(&'a [f64], &'a [bool]),
    /// A column of another table, as it was read.
    Kept(&'a Values),
    /// As many columns of real numbers as the second field says, stored row after row.
    Matrix(&'a [f64], usize),
}

/// One column.
#[derive(Clone, Copy)]
pub(super) enum Cells<'a> {
    /// Every so many nodes.
    Nodes(&'a [Node], usize),
    Listed(&'a IdList, Option<&'a [u32]>),
    Text(&'a [&'a str]),
    Integers(&'a [i64]),
    Unsigned(&'a [u32]),
    /// Every so many numbers.
    Floats(&'a [f64], usize),
    Amounts(&'a [f64], &'a [bool]),
    Kept(&'a Values),
}

/// Columns of equal length that fit the table's kinds.
pub(super) struct OutputRows<'a> {
    pub rows: usize,
    pub columns: Vec<Cells<'a>>,
    pub ids: &'a Ids,
}

impl<'a> OutputRows<'a> {
    pub fn new(given: &[Column<'a>], kinds: &[Kind], ids: &'a Ids) -> Result<Self, Fault> {
        let (mut columns, mut lengths, mut in_range) = (Vec::new(), Vec::new(), true);
        let below =
            |indices: &[u32], count: usize| indices.iter().max().is_none_or(|&last| (last as usize) < count);
        for &column in given {
            let mut single = |cells, length| {
                columns.push(cells);
                length
            };
            lengths.push(match column {
                Column::Nodes(nodes) => {
                    in_range &= below(nodes, ids.len());
                    single(Cells::Nodes(nodes, 1), nodes.len())
                }
                Column::Pairs(pairs) => {
                    let nodes = pairs.as_flattened();
                    in_range &= below(nodes, ids.len());
                    single(Cells::Nodes(nodes, 2), 0);
                    single(Cells::Nodes(nodes.get(1..).unwrap_or_default(), 2), pairs.len())
                }
                Column::Listed(list) => single(Cells::Listed(list, None), list.len()),
                Column::Picked(list, rows) => {
                    in_range &= below(rows, list.len());
                    single(Cells::Listed(list, Some(rows)), rows.len())
                }
                Column::Text(texts) => single(Cells::Text(texts), texts.len()),
                Column::Integers(values) => single(Cells::Integers(values), values.len()),
                Column::Unsigned(values) => single(Cells::Unsigned(values), values.len()),
                Column::Floats(values) => single(Cells::Floats(values, 1), values.len()),
                Column::Amounts(values, counts) => single(Cells::Amounts(values, counts), values.len()),
                Column::Kept(values) => single(Cells::Kept(values), values.len()),
                Column::Matrix(_, 0) => continue,
                Column::Matrix(values, width) => {
                    in_range &= values.len() % width == 0;
                    columns.extend(
                        (0..width).map(|first| Cells::Floats(values.get(first..).unwrap_or_default(), width)),
                    );
                    values.len() / width
                }
            });
        }
        let rows = lengths.first().copied().unwrap_or(0);
        if in_range
            && lengths.iter().all(|&length| length == rows)
            && columns.iter().map(Cells::kind).eq(kinds.iter().copied())
        {
            return Ok(Self { rows, columns, ids });
        }
        Err(ctd_core::Error::Invalid("a batch does not fit its table's columns or ids".into()).into())
    }
}

impl Cells<'_> {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Nodes(..) | Self::Listed(..) => Kind::Id,
            Self::Text(_) => Kind::Text,
            Self::Integers(_) | Self::Unsigned(_) => Kind::Integer,
            Self::Floats(..) | Self::Amounts(..) => Kind::Float,
            Self::Kept(values) => values.kind(),
        }
    }

    /// Appends a cell as plain text.
    #[inline(always)]
    pub fn push(&self, row: usize, ids: &Ids, out: &mut Vec<u8>) {
        match *self {
            Self::Nodes(nodes, step) => {
                if let Some(&later) = nodes.get((row + 2 * ROWS_AHEAD) * step) {
                    ids.prefetch([nodes[(row + ROWS_AHEAD) * step], later]);
                }
                ids.push(nodes[row * step], out);
            }
            Self::Listed(list, picks) => list.push_text(picked(picks, row), out),
            Self::Text(texts) => out.extend_from_slice(texts[row].as_bytes()),
            Self::Integers(values) => push_integer(out, values[row]),
            Self::Unsigned(values) => push_integer(out, values[row]),
            Self::Floats(values, step) => push_float(out, values[row * step]),
            Self::Amounts(values, counts) if counts.get(row) == Some(&true) => push_number(out, values[row]),
            Self::Amounts(values, _) => push_float(out, values[row]),
            Self::Kept(Values { data: Data::Floats(values), .. }) => push_float(out, values[row]),
            Self::Kept(values) => out.extend_from_slice(values.cell(row, &mut Vec::new())),
        }
    }

    #[inline]
    pub fn integer(&self, row: usize, ids: &Ids) -> Option<i64> {
        match *self {
            Self::Nodes(nodes, step) => ids.integer(nodes[row * step]),
            Self::Listed(list, picks) => list.integer(picked(picks, row)),
            Self::Integers(values) => Some(values[row]),
            Self::Unsigned(values) => Some(values[row].into()),
            Self::Kept(kept @ Values { data: Data::Integers(values), .. }) => {
                (!kept.is_blank(row)).then(|| values[row])
            }
            Self::Text(_) | Self::Floats(..) | Self::Amounts(..) | Self::Kept(_) => None,
        }
    }

    #[inline]
    pub fn float(&self, row: usize) -> f64 {
        match *self {
            Self::Floats(values, step) => values[row * step],
            Self::Amounts(values, _) => values[row],
            Self::Kept(Values { data: Data::Floats(values), .. }) => values[row],
            Self::Integers(values) => values[row] as f64,
            Self::Unsigned(values) => values[row].into(),
            _ => f64::NAN,
        }
    }

    /// The node in `row`, or those of its set.
    pub fn members(&self, row: usize) -> &[Node] {
        match *self {
            Self::Nodes(nodes, step) => std::slice::from_ref(&nodes[row * step]),
            Self::Listed(list, picks) => list.members(picked(picks, row)),
            _ => &[],
        }
    }
}

#[inline(always)]
fn picked(picks: Option<&[u32]>, row: usize) -> usize {
    picks.map_or(row, |picks| picks[row] as usize)
}
