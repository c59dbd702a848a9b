//! Marks the loops that a [`Crew`] may share. Without one they run as they are, at no cost.
//!
//! Each names its task and gives a `detail`. With the items, those must tell it from the query's other loops.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use bytemuck::{Pod, pod_collect_to_vec};

pub use crate::crew::{Columns, Crew, Duty, Join, Round};
use crate::{Error, Job, Result};

/// Totals that work is added to.
pub trait Sums {
    /// One for each of its columns.
    fn joins(&self) -> Vec<Join>;

    /// Forgets all that was added.
    fn clear(&mut self);

    /// All that was added.
    fn to_columns(&self) -> Columns;

    /// Adds the columns of other totals of its own shape.
    fn absorb(&mut self, columns: &[Vec<f64>]);
}

impl<A: Sums, B: Sums> Sums for (&mut A, &mut B) {
    fn joins(&self) -> Vec<Join> {
        [self.0.joins(), self.1.joins()].concat()
    }

    fn clear(&mut self) {
        self.0.clear();
        self.1.clear();
    }

    fn to_columns(&self) -> Columns {
        self.0.to_columns().into_iter().chain(self.1.to_columns()).collect()
    }

    fn absorb(&mut self, columns: &[Vec<f64>]) {
        let (first, second) = columns.split_at(self.0.joins().len());
        self.0.absorb(first);
        self.1.absorb(second);
    }
}

/// The rows that `work` gives for `items`, which are those of any first few and then those of the rest.
pub fn listed<I: Hash, T: Pod>(
    (task, detail): (&'static str, impl Hash),
    items: &[I],
    job: &Job,
    work: impl FnOnce(&[I]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    Ok(tabled((task, detail), items, 1, job, |items| Ok(vec![work(items)?]))?.remove(0))
}

/// The same for `width` lists at once.
pub fn tabled<I: Hash, T: Pod>(
    (task, detail): (&'static str, impl Hash),
    items: &[I],
    width: usize,
    job: &Job,
    work: impl FnOnce(&[I]) -> Result<Vec<Vec<T>>>,
) -> Result<Vec<Vec<T>>> {
    match duty(task, (detail, items), 0..items.len(), || vec![Join::Append; width], job) {
        Duty::Alone => work(items),
        Duty::Known(columns) => Ok(columns.iter().map(|column| pod_collect_to_vec(column)).collect()),
        Duty::Part(own) => hand_in(own, job, |own| {
            Ok(work(&items[own])?.iter().map(|column| pod_collect_to_vec(column)).collect())
        }),
    }
}

/// Has `work` add `items` to `sums`.
pub fn added<S: Sums>(
    (task, detail): (&'static str, impl Hash),
    items: Range<usize>,
    sums: &mut S,
    job: &Job,
    work: impl FnOnce(&mut S, Range<usize>) -> Result<()>,
) -> Result<()> {
    match duty(task, detail, items.clone(), || sums.joins(), job) {
        Duty::Alone => work(sums, items),
        Duty::Known(columns) => {
            sums.absorb(&columns);
            Ok(())
        }
        Duty::Part(own) => hand_in(own, job, |own| {
            sums.clear();
            work(sums, own).map(|()| sums.to_columns())
        }),
    }
}

fn duty(
    task: &'static str,
    detail: impl Hash,
    items: Range<usize>,
    joins: impl FnOnce() -> Vec<Join>,
    job: &Job,
) -> Duty {
    let Some(crew) = job.monitor.crew().filter(|crew| crew.size() > 1 && !items.is_empty()) else {
        return Duty::Alone;
    };
    let mut hasher = DefaultHasher::new();
    (task, detail, &items, job.error.to_bits()).hash(&mut hasher);
    crew.meet(Round { task, key: hasher.finish(), items, joins: joins() })
}

/// Does a part, and ends the computation.
fn hand_in<T>(own: Range<usize>, job: &Job, work: impl FnOnce(Range<usize>) -> Result<Columns>) -> Result<T> {
    let columns = if own.is_empty() { Columns::new() } else { work(own)? };
    job.monitor.crew().expect("only a crew gives out parts").hand_in(columns);
    Err(Error::Cancelled)
}
