//! One set of distinct ids, stored in the cheapest way that fits.

use ctd_core::Array;

use super::table::{Interner, TextTable};
use crate::Fault;
use crate::error::excerpt;
use crate::text::numbers::{any_whole, integer, push_integer};

#[derive(Clone, Debug)]
pub(crate) enum Names {
    /// Consecutive integers.
    Counted { first: i64, count: u32 },
    /// Strictly ascending integers.
    Ascending(Array<i64>),
    /// Anything else. `integers` says that each is an integer all the same.
    Text { table: TextTable, integers: bool },
}

impl Names {
    /// Takes strictly ascending integers.
    pub fn ascending(values: Vec<i64>) -> Self {
        match values[..] {
            [first, .., last] if last.abs_diff(first) >= values.len() as u64 => {
                Self::Ascending(values.into())
            }
            _ => Self::Counted { first: values.first().copied().unwrap_or(0), count: values.len() as u32 },
        }
    }

    /// Takes integers in any order.
    pub fn integers(values: Vec<i64>) -> Result<Self, Fault> {
        if values.is_sorted_by(|a, b| a < b) {
            return Ok(Self::ascending(values));
        }
        Ok(Self::Text { table: distinct(values.iter().map(i64::to_string))?, integers: true })
    }

    /// Takes ids in any order, which are integers if `as_integer` says so of all.
    pub fn listed<T: AsRef<[u8]>>(
        ids: &[T],
        as_integer: impl Fn(&[u8]) -> Option<i64>,
    ) -> Result<Self, Fault> {
        match ids.iter().map(|id| as_integer(id.as_ref())).collect() {
            Some(values) => Self::integers(values),
            None => Ok(Self::Text { table: distinct(ids)?, integers: false }),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Counted { count, .. } => *count as usize,
            Self::Ascending(values) => values.len(),
            Self::Text { table, .. } => table.strings.len(),
        }
    }

    pub fn are_integers(&self) -> bool {
        !matches!(self, Self::Text { integers: false, .. })
    }

    /// Among integers, `7.0` is 7.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        match self {
            Self::Text { table, integers: false } => table.find(text),
            _ => self.find_integer(any_whole(text)?),
        }
    }

    #[inline]
    pub fn find_integer(&self, value: i64) -> Option<u32> {
        match self {
            Self::Counted { first, count } => {
                u32::try_from(value.checked_sub(*first)?).ok().filter(|at| at < count)
            }
            Self::Ascending(values) => {
                // Distinct integers are at least 1 apart, which pins down the place when few are missing.
                let within = |end: &i64| value.abs_diff(*end).min(values.len() as u64 - 1) as usize;
                let (low, high) =
                    (values.len().checked_sub(1)? - within(values.last()?), within(values.first()?));
                Some((low + values.get(low..=high)?.binary_search(&value).ok()?) as u32)
            }
            Self::Text { table, .. } => table.find(itoa::Buffer::new().format(value).as_bytes()),
        }
    }

    #[inline]
    pub fn integer(&self, index: u32) -> Option<i64> {
        match self {
            Self::Counted { first, .. } => Some(first + i64::from(index)),
            Self::Ascending(values) => Some(values[index as usize]),
            Self::Text { table, integers } => {
                integer(table.strings.get(index as usize)).filter(|_| *integers)
            }
        }
    }

    #[inline]
    pub fn push(&self, index: u32, out: &mut Vec<u8>) {
        match self {
            Self::Counted { first, .. } => push_integer(out, first + i64::from(index)),
            Self::Ascending(values) => push_integer(out, values[index as usize]),
            Self::Text { table, .. } => out.extend_from_slice(table.strings.get(index as usize)),
        }
    }

    /// The ids at ascending `indices`.
    pub fn select(&self, indices: impl Iterator<Item = u32>) -> Self {
        let Self::Text { table, integers } = self else {
            return Self::ascending(indices.filter_map(|index| self.integer(index)).collect());
        };
        let mut kept = Interner::default();
        indices.for_each(|index| _ = kept.intern(table.strings.get(index as usize)));
        Self::Text { table: kept.finish(), integers: *integers }
    }
}

/// A table of `ids` in their order; a repeat is a fault.
pub(crate) fn distinct(ids: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<TextTable, Fault> {
    let mut table = Interner::default();
    for (index, id) in ids.into_iter().enumerate() {
        if table.intern(id.as_ref()) as usize != index {
            return Err(Fault::RepeatedId { id: excerpt(id.as_ref()) });
        }
    }
    Ok(table.finish())
}
