//! Streams the id columns of a table, looked up.

use std::path::Path;

use super::Unknown;
#[cfg(feature = "parquet")]
use crate::table::parquet::{Group, ParquetTable};
use crate::table::{Columns, Expected, TextTable};
use crate::text::Rows;
use crate::{Fault, Format, IdList, Ids, Result, read, source};

/// Chunks of text in a batch: about a million pairs, which is enough to share solves and small beside a graph.
const BATCH_CHUNKS: usize = 64;

#[cfg(feature = "parquet")]
const BATCH_ROWS: usize = 1 << 20;

/// Rows of `N` ids.
pub(super) struct Batch<const N: usize> {
    pub lists: [IdList; N],
    /// Rows with an unknown id, kept or not.
    pub unknown: usize,
}

impl<const N: usize> Batch<N> {
    fn new(ids: &Ids) -> Self {
        Self { lists: std::array::from_fn(|_| IdList::empty(ids)), unknown: 0 }
    }

    #[inline(always)]
    fn push(&mut self, row: [&[u8]; N], ids: &Ids, unknown: Unknown) -> Result<(), Fault> {
        let codes = row.map(|id| ids.code(id).ok_or(id));
        for id in codes.iter().filter_map(|code| code.err()) {
            if unknown == Unknown::Error || str::from_utf8(id).is_err() {
                return Err(ids.unknown(id));
            }
        }
        let known = codes.iter().all(Result::is_ok);
        self.unknown += usize::from(!known);
        if known || unknown == Unknown::Nan {
            self.lists.iter_mut().zip(codes).for_each(|(list, code)| list.push(code));
        }
        Ok(())
    }

    pub fn append(&mut self, later: &Self) {
        self.lists.iter_mut().zip(&later.lists).for_each(|(list, later)| list.append(later));
        self.unknown += later.unknown;
    }
}

enum Table {
    Text(Box<TextTable>),
    /// With the row groups that are left, last first, and the one that is being read.
    #[cfg(feature = "parquet")]
    Parquet(Box<ParquetTable>, Option<Group>),
}

pub(super) struct IdRows<const N: usize> {
    table: Table,
    columns: [usize; N],
    ids: Ids,
    unknown: Unknown,
}

impl<const N: usize> IdRows<N> {
    pub fn open(path: &Path, ids: &Ids, unknown: Unknown) -> Result<Self> {
        let choose = |columns: &Columns| {
            std::array::from_fn(|end| if N == 1 { columns.id_column() } else { columns.id_pair()[end] })
        };
        let (head, stream) = source::open_with_head(path)?;
        let (columns, table) = match read::guess_format(path, &head) {
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                let mut table = ParquetTable::open(path, stream)?;
                table.groups.reverse();
                (choose(&table.columns), Table::Parquet(Box::new(table), None))
            }
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return Err(Fault::NoParquet.into()),
            _ => {
                let table =
                    TextTable::open(stream, Expected { id_columns: N, header: None, ids: Some(ids) })?;
                (choose(&table.columns), Table::Text(Box::new(table)))
            }
        };
        Ok(Self { table, columns, ids: ids.clone(), unknown })
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch<N>>> {
        let Self { table, columns, ids, unknown } = self;
        let mut batch = Batch::new(ids);
        let any = match table {
            Table::Text(table) => {
                // An id that holds the separator must not be taken for its first word.
                let width = table.columns.len();
                let parse = |rows: &mut Rows<'_>| {
                    let mut part = Batch::new(ids);
                    while rows.next_row()? {
                        rows.at_most(width)?;
                        columns.iter().try_for_each(|&column| rows.required(column, "id").map(drop))?;
                        part.push(columns.map(|column| rows.field(column)), ids, *unknown)?;
                    }
                    Ok(part)
                };
                table.file.parse_some(BATCH_CHUNKS, table.dialect, parse, |part, _| {
                    batch.append(&part);
                    Ok(())
                })?
            }
            #[cfg(feature = "parquet")]
            Table::Parquet(table, current) => {
                let (mut read, mut scratch) = (0, [const { Vec::new() }; N]);
                while read < BATCH_ROWS {
                    let Some(group) = current else {
                        let Some(next) = table.groups.pop() else { break };
                        *current = Some(table.group(next, &columns.map(|column| (column, "id")))?);
                        continue;
                    };
                    let rows = group.visit_slice(|values, row| {
                        let mut texts = [&[][..]; N];
                        for ((text, values), scratch) in texts.iter_mut().zip(values).zip(&mut scratch) {
                            *text = values.text(row, scratch)?;
                        }
                        batch.push(texts, ids, *unknown)
                    })?;
                    read += rows;
                    current.take_if(|_| rows == 0);
                }
                read > 0
            }
        };
        Ok(any.then_some(batch))
    }
}
