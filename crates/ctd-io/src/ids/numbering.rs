//! Numbers the ids in a file's rows: in numeric order if all are whole numbers, else by first appearance.

use ctd_core::graph::{MAX_EDGES, MAX_NODES};
use ctd_core::{Node, Pair};
use rayon::prelude::*;

use super::table::{Interner, hash};
use super::{Ids, Names, Scheme, Strings, distinct};
use crate::Fault;
use crate::text::numbers::{any_whole, integer, whole};

/// A run of ids, not yet numbered.
#[derive(Debug)]
pub(crate) enum Tokens {
    /// Whole numbers of 32 bits, which need no hashing.
    Small(Vec<u32>),
    /// Any text, with its hashes.
    Text(Strings, Vec<u32>),
}

impl Default for Tokens {
    fn default() -> Self {
        Self::Small(Vec::new())
    }
}

impl Tokens {
    #[inline(always)]
    pub fn push(&mut self, id: &[u8]) -> Result<(), Fault> {
        if let Self::Small(values) = self
            && let Some(Ok(value)) = whole(id).map(u32::try_from)
        {
            values.push(value);
            return Ok(());
        }
        self.push_text(id)
    }

    #[inline(always)]
    pub fn push_integer(&mut self, id: i64) -> Result<(), Fault> {
        if let (Self::Small(values), Ok(id)) = (&mut *self, id.try_into()) {
            values.push(id);
            return Ok(());
        }
        self.push_text(itoa::Buffer::new().format(id).as_bytes())
    }

    fn push_text(&mut self, id: &[u8]) -> Result<(), Fault> {
        if !id.is_ascii() && str::from_utf8(id).is_err() {
            return Err(Fault::Encoding);
        }
        let (strings, hashes) = self.as_text();
        strings.push(id);
        hashes.push(hash(id));
        Ok(())
    }

    #[inline]
    fn as_text(&mut self) -> (&mut Strings, &mut Vec<u32>) {
        if let Self::Small(values) = self {
            let mut strings: Strings = Strings::default();
            values.iter().for_each(|&value| strings.push(itoa::Buffer::new().format(value).as_bytes()));
            let hashes = strings.iter().map(hash).collect();
            *self = Self::Text(strings, hashes);
        }
        match self {
            Self::Text(strings, hashes) => (strings, hashes),
            Self::Small(_) => unreachable!("it has just become text"),
        }
    }
}

/// Collects the two ends of each row.
pub(crate) struct Numbering {
    two_sided: bool,
    /// Ends in pairs: the ids themselves while `table` is none, and then their numbers in it.
    ends: Vec<u32>,
    table: Option<Interner>,
}

/// Rows as nodes, with the nodes' ids.
pub(crate) struct Numbered {
    pub ends: Vec<Pair>,
    pub ids: Ids,
    /// Whether ids such as `7.0` were read as integers.
    pub from_floats: bool,
}

impl Numbering {
    pub fn new(two_sided: bool) -> Self {
        Self { two_sided, ends: Vec::new(), table: None }
    }

    pub fn rows(&self) -> usize {
        self.ends.len() / 2
    }

    /// Adds rows, whose sources and targets alternate in `tokens`.
    pub fn extend(&mut self, mut tokens: Tokens) -> Result<(), Fault> {
        if let (Tokens::Small(values), None) = (&tokens, &self.table) {
            self.ends.extend_from_slice(values);
        } else {
            let table = self.table.get_or_insert_with(|| {
                let mut table = Interner::default();
                self.ends
                    .iter_mut()
                    .for_each(|end| *end = table.intern(itoa::Buffer::new().format(*end).as_bytes()));
                table
            });
            let (strings, hashes) = tokens.as_text();
            table.intern_all(strings, hashes, &mut self.ends);
            Fault::limit("nodes", table.strings.len() as u64, MAX_NODES)?;
        }
        Fault::limit("edges", self.rows() as u64, MAX_EDGES).map(drop)
    }

    /// `are_strings` says that the ids were stored as text, so that `7.0` is not 7.
    pub fn finish(mut self, are_strings: bool) -> Result<Numbered, Fault> {
        self.ends.shrink_to_fit();
        let mut ends: Vec<Pair> = bytemuck::cast_vec(self.ends);
        let mut from_floats = false;
        let mut name = |ends: &mut [Pair], columns: &[usize], table: Option<Interner>| match table {
            None => Ok(rank_small(ends, columns)),
            Some(table) => order_text(ends, columns, table, are_strings, &mut from_floats),
        };
        let scheme = if self.two_sided {
            let tables =
                [0, 1].map(|column| self.table.as_ref().map(|table| one_side(&mut ends, column, table)));
            let [left, right] = tables;
            let sides = [name(&mut ends, &[0], left)?, name(&mut ends, &[1], right)?];
            ends.par_iter_mut().for_each(|[_, right]| *right += sides[0].len() as Node);
            Scheme::Sides { sides, bare: None }
        } else {
            Scheme::Plain(name(&mut ends, &[0, 1], self.table)?)
        };
        Ok(Numbered { ends, ids: Ids::new(scheme), from_floats })
    }
}

fn renumber(ends: &mut [Pair], columns: &[usize], new: impl Fn(u32) -> Node + Sync) {
    ends.par_iter_mut().for_each(|pair| columns.iter().for_each(|&column| pair[column] = new(pair[column])));
}

/// Gives one column a table of its own.
fn one_side(ends: &mut [Pair], column: usize, both: &Interner) -> Interner {
    let (mut side, mut numbers) = (Interner::default(), vec![None; both.strings.len()]);
    for end in ends.iter_mut().map(|pair| &mut pair[column]) {
        *end = *numbers[*end as usize].get_or_insert_with(|| side.intern(both.strings.get(*end as usize)));
    }
    side
}

/// Replaces each number by its rank among the distinct ones.
fn rank_small(ends: &mut [Pair], columns: &[usize]) -> Names {
    let (first, last) = (columns[0], columns[columns.len() - 1]);
    let largest = ends.par_iter().map(|pair| pair[first].max(pair[last])).max().unwrap_or(0);
    let words = largest as usize / 64 + 1;
    if words > ends.len() {
        // Too sparse for a bit each.
        let mut values: Vec<u32> = ends.iter().flat_map(|pair| [pair[first], pair[last]]).collect();
        values.par_sort_unstable();
        values.dedup();
        renumber(ends, columns, |id| values.partition_point(|&value| value < id) as Node);
        return Names::ascending(values.into_iter().map(i64::from).collect());
    }

    let mut seen = vec![0u64; words];
    for pair in ends.iter() {
        seen[pair[first] as usize / 64] |= 1 << (pair[first] % 64);
        seen[pair[last] as usize / 64] |= 1 << (pair[last] % 64);
    }
    let (mut values, mut before) = (Vec::new(), Vec::with_capacity(words));
    for (index, mut word) in seen.iter().copied().enumerate() {
        before.push(values.len() as Node);
        while word != 0 {
            values.push(64 * index as i64 + i64::from(word.trailing_zeros()));
            word &= word - 1;
        }
    }
    let names = Names::ascending(values);
    match names {
        Names::Counted { first: 0, .. } => {}
        Names::Counted { first, .. } => renumber(ends, columns, |id| id - first as u32),
        _ => renumber(ends, columns, |id| {
            before[id as usize / 64] + (seen[id as usize / 64] & ((1 << (id % 64)) - 1)).count_ones()
        }),
    }
    names
}

/// Puts interned ids in numeric order if they are all whole numbers.
fn order_text(
    ends: &mut [Pair],
    columns: &[usize],
    table: Interner,
    are_strings: bool,
    from_floats: &mut bool,
) -> Result<Names, Fault> {
    let ids = &table.strings;
    let as_integer = if are_strings { integer } else { any_whole };
    if let Some(values) = ids.iter().map(as_integer).collect::<Option<Vec<_>>>() {
        *from_floats |= ids.iter().any(|id| integer(id).is_none());
        let mut sorted = values.clone();
        sorted.par_sort_unstable();
        sorted.dedup();
        let ranks: Vec<Node> =
            values.par_iter().map(|id| sorted.partition_point(|value| value < id) as Node).collect();
        renumber(ends, columns, |id| ranks[id as usize]);
        return Ok(Names::ascending(sorted));
    }
    if !ids.iter().all(|id| id.iter().all(u8::is_ascii_digit)) {
        return Ok(Names::Text { table: table.finish(), integers: false });
    }

    // Numbers with leading zeros or beyond 64 bits stay text.
    let mut order: Vec<usize> = (0..ids.len()).collect();
    order.par_sort_by_key(|&index| {
        let id = ids.get(index);
        let digits = &id[id.iter().take_while(|&&digit| digit == b'0').count()..];
        (digits.len(), digits)
    });
    let mut ranks = vec![0; ids.len()];
    order.iter().zip(0..).for_each(|(&index, rank)| ranks[index] = rank);
    renumber(ends, columns, |id| ranks[id as usize]);
    Ok(Names::Text { table: distinct(order.iter().map(|&index| ids.get(index)))?, integers: false })
}
