//! The result of part of a query's work, on its way between machines.

use std::ops::Range;
use std::sync::Arc;

use ctd_core::share::{Columns, Join, Round};
use ctd_core::{Error, Result};

const JOINS: [Join; 3] = [Join::Append, Join::Add, Join::Greatest];

/// What a [`Shift`](crate::Shift) has done of one round, or several in a row that are joined.
#[derive(Clone, Debug)]
pub struct Part {
    task: String,
    key: u64,
    /// The numbers of the parts in it, and how many the round has.
    numbers: Range<usize>,
    parts: usize,
    joins: Vec<Join>,
    columns: Arc<Columns>,
}

impl Part {
    pub(super) fn of(Round { task, key, joins, .. }: Round, number: usize, parts: usize) -> Self {
        let numbers = number.min(parts)..number.saturating_add(1).min(parts);
        Self { task: task.into(), key, numbers, parts, joins, columns: Arc::default() }
    }

    pub(super) fn with_columns(&self, columns: Columns) -> Self {
        Self { columns: columns.into(), ..self.clone() }
    }

    /// Its columns, if it is the whole of `round`.
    pub(super) fn result_of(&self, round: &Round) -> Option<Arc<Columns>> {
        let is_whole = self.key == round.key && self.numbers == (0..self.parts);
        (is_whole && self.columns.len() == round.joins.len()).then(|| self.columns.clone())
    }

    /// What was being done, such as "solving".
    pub fn task(&self) -> &str {
        &self.task
    }

    /// How many parts its round has. Runs with higher numbers have nothing to do.
    pub fn parts(&self) -> usize {
        self.parts
    }

    /// Takes in the `next` part of its round, and says whether it was that.
    ///
    /// Machines that have answered different queries before may hold different solvers, and stop at different
    /// rounds. Fresh indexes agree.
    #[must_use]
    pub fn join(&mut self, next: &Self) -> bool {
        if (next.key, next.parts, next.numbers.start) != (self.key, self.parts, self.numbers.end) {
            return false;
        }
        let columns = Arc::make_mut(&mut self.columns).iter_mut().zip(&*next.columns);
        for ((own, next), join) in columns.zip(&self.joins) {
            match join {
                Join::Append => own.extend(next),
                Join::Add => own.iter_mut().zip(next).for_each(|(sum, term)| *sum += term),
                Join::Greatest => own.iter_mut().zip(next).for_each(|(most, term)| *most = most.max(*term)),
            }
        }
        self.numbers.end = next.numbers.end;
        true
    }

    /// For [`from_bytes`](Self::from_bytes) in another process of the same version.
    pub fn to_bytes(&self) -> Vec<u8> {
        let counts = [self.numbers.start, self.numbers.end, self.parts, self.columns.len()];
        let mut words: Vec<u64> = [self.key].into_iter().chain(counts.map(|count| count as u64)).collect();
        for (column, join) in self.columns.iter().zip(&self.joins) {
            words.extend([*join as u64, column.len() as u64]);
            words.extend(column.iter().map(|value| value.to_bits()));
        }
        words.into_iter().flat_map(u64::to_le_bytes).chain(self.task.bytes()).collect()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes).ok_or_else(|| Error::Invalid("these bytes are not part of a query".into()))
    }

    fn read(mut bytes: &[u8]) -> Option<Self> {
        let mut words = |count: u64| {
            let taken = bytes.split_off(..usize::try_from(count).ok()?.checked_mul(size_of::<u64>())?)?;
            Some(Vec::from_iter(taken.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))))
        };
        let [key, start, end, parts, width] = words(5)?.try_into().ok()?;
        let (mut joins, mut columns) = (Vec::new(), Columns::new());
        for _ in 0..width {
            let [join, length] = words(2)?.try_into().ok()?;
            joins.push(*JOINS.iter().find(|&&known| known as u64 == join)?);
            columns.push(words(length)?.into_iter().map(f64::from_bits).collect());
        }
        let (task, numbers) = (str::from_utf8(bytes).ok()?.into(), start as usize..end as usize);
        Some(Self { task, key, numbers, parts: parts as usize, joins, columns: columns.into() })
    }
}
