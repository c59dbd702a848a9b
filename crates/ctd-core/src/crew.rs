//! What a computation tells the machines that share it, and what they answer.

use std::ops::Range;
use std::sync::Arc;

/// The result of some items of a [`Round`].
pub type Columns = Vec<Vec<f64>>;

/// How a column of one part takes in that of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    /// One after the other.
    Append,
    /// The sum, element by element.
    Add,
    /// The greater, element by element.
    Greatest,
}

/// A stretch of work that is a list or a sum of independent items.
#[derive(Clone, Debug)]
pub struct Round {
    /// What is being done, such as "solving".
    pub task: &'static str,
    /// Tells it from the query's other rounds, and from any whose results would not fit with its own.
    pub key: u64,
    /// The numbers of its items.
    pub items: Range<usize>,
    /// One for each column of its result.
    pub joins: Vec<Join>,
}

/// What one machine does about a round.
#[derive(Clone, Debug)]
pub enum Duty {
    /// Goes on with this result of all its items.
    Known(Arc<Columns>),
    /// Does these items, hands them in, and stops.
    Part(Range<usize>),
    /// Does all of it, and goes on.
    Alone,
}

/// Machines that each run the same query, and share its rounds.
pub trait Crew: Send + Sync {
    /// How many would share a round that came now: one, within a part of another.
    fn size(&self) -> usize;

    /// Decides on `round`.
    fn meet(&self, round: Round) -> Duty;

    /// Takes the result of a [`Duty::Part`].
    fn hand_in(&self, columns: Columns);
}
