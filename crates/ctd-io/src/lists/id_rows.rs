//! Looks up the id columns of a table's rows.

use crate::table::{Reader, Row, Values};
use crate::{Fault, IdList, Ids, Kind, Unknown};

/// Rows of `N` ids.
pub(super) struct IdRows<const N: usize> {
    pub lists: [IdList; N],
    /// The columns that are carried along.
    pub kept: Vec<Values>,
    /// Rows with an unknown id, kept or not.
    pub unknown: usize,
}

impl<const N: usize> IdRows<N> {
    pub fn append(&mut self, later: &Self) {
        self.lists.iter_mut().zip(&later.lists).for_each(|(list, later)| list.append(later));
        self.kept.iter_mut().zip(&later.kept).for_each(|(values, later)| values.append(later));
        self.unknown += later.unknown;
    }
}

pub(super) struct IdReader<const N: usize> {
    pub columns: [usize; N],
    /// The columns to carry along, and what they are written as.
    pub kept: Vec<(usize, Kind)>,
    ids: Ids,
    unknown: Unknown,
}

impl<const N: usize> IdReader<N> {
    pub fn new(columns: [usize; N], ids: &Ids, unknown: Unknown) -> Self {
        Self { columns, kept: Vec::new(), ids: ids.clone(), unknown }
    }
}

impl<const N: usize> Reader for IdReader<N> {
    type Chunk = IdRows<N>;

    fn columns(&self) -> Vec<usize> {
        self.columns.into_iter().chain(self.kept.iter().map(|&(column, _)| column)).collect()
    }

    fn start(&self) -> IdRows<N> {
        let kept = self.kept.iter().map(|&(_, kind)| Values::of_kind(kind)).collect();
        IdRows { lists: std::array::from_fn(|_| IdList::empty(&self.ids)), kept, unknown: 0 }
    }

    #[inline(always)]
    fn read(&self, row: &mut impl Row, part: &mut IdRows<N>) -> Result<(), Fault> {
        let mut codes = [None; N];
        for (code, &column) in codes.iter_mut().zip(&self.columns) {
            let id = row.id(column)?;
            *code = self.ids.code(id);
            if code.is_none()
                && (self.unknown == Unknown::Error || str::from_utf8(id).is_err() || self.ids.knows(id))
            {
                return Err(self.ids.unknown(id));
            }
        }
        if codes.contains(&None) {
            part.unknown += 1;
            if self.unknown == Unknown::Skip {
                return Ok(());
            }
        }
        for ((list, code), &column) in part.lists.iter_mut().zip(codes).zip(&self.columns) {
            list.push(code.ok_or_else(|| row.text(column)));
        }
        for (values, &(column, _)) in part.kept.iter_mut().zip(&self.kept) {
            values.push(str::from_utf8(row.text(column)).map_err(|_| Fault::Encoding)?.as_bytes());
        }
        Ok(())
    }
}
