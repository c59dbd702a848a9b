//! Splitting a query among machines.
//!
//! Every machine runs the whole query, with the results of the rounds that are finished. At the first round that is
//! not, it does its own part and stops. The parts are joined, and all start again, until they reach the answer.
//! So a query is written once, its error is controlled as on one machine, and no machine holds anything that
//! another could not make again.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ctd_core::share::{Crew, Duty, Join, Round};

use super::part::Part;

/// Solvers take items in blocks, and a part that fills its blocks wastes none of their lanes.
const LANES: usize = 16;

/// A list has this many parts for each machine, to even out slow ones, if each part still has this many items.
/// A sum has one, since every part gives a value for every row.
const PARTS_A_MACHINE: usize = 2;
const LONG_PART: usize = 256;

/// One machine's run of a query that several share.
///
/// A query whose [monitor has it](crate::Monitor::with_crew) gives its answer, or ends as
/// [`Cancelled`](crate::Error::Cancelled) and leaves a [part](Self::take_part). Every run needs the same graph,
/// options and memory limit. The index judges each query by itself then, and not by those before it.
///
/// ```
/// use std::sync::Arc;
///
/// use ctd::{Graph, Index, Measure, Monitor, Options, Part, Shift};
///
/// let index = Index::build(Graph::from_edges((0..4).map(|u| (u, u + 1, 1.0)))?, &Options::default())?;
/// let run = |number, known: &[Part]| {
///     let shift = Arc::new(Shift::new(2, number, known.to_vec()));
///     let index = index.with_monitor(Monitor::default().with_crew(shift.clone()));
///     (index.distances(&[[0, 4], [1, 2]], Measure::Resistance), shift.take_part())
/// };
/// let (mut whole, second) = (run(0, &[]).1.unwrap(), run(1, &[]).1.unwrap());
/// assert!(whole.join(&second) && whole.parts() == 2);
/// assert!((run(0, &[whole]).0?[0] - 4.0).abs() < 1e-6);
/// # Ok::<(), ctd::Error>(())
/// ```
#[derive(Debug)]
pub struct Shift {
    machines: usize,
    number: usize,
    known: Vec<Part>,
    state: Mutex<State>,
}

#[derive(Debug)]
enum State {
    Replaying,
    Working(Part),
    Finished(Option<Part>),
}

impl Shift {
    /// A run that does part `number` of the first round that is not `known`, cut for so many `machines`.
    ///
    /// A round may have [more parts or fewer](Part::parts) than there are machines. One machine does not stop.
    pub fn new(machines: usize, number: usize, known: Vec<Part>) -> Self {
        Self { machines, number, known, state: Mutex::new(State::Replaying) }
    }

    /// The part at which the query stopped, if it did.
    pub fn take_part(&self) -> Option<Part> {
        if let State::Finished(part) = &mut *self.state() { part.take() } else { None }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Crew for Shift {
    fn size(&self) -> usize {
        if matches!(*self.state(), State::Replaying) { self.machines } else { 1 }
    }

    fn meet(&self, round: Round) -> Duty {
        if let Some(columns) = self.known.iter().find_map(|part| part.result_of(&round)) {
            return Duty::Known(columns);
        }
        let mut state = self.state();
        // Another thread has met a round first, and only one part is handed in.
        if !matches!(*state, State::Replaying) {
            return Duty::Alone;
        }
        let bounds = cut(&round, self.machines);
        let bound = |number: usize| bounds.get(number).copied().unwrap_or(round.items.end);
        let own = bound(self.number)..bound(self.number.saturating_add(1));
        *state = State::Working(Part::of(round, self.number, bounds.len()));
        Duty::Part(own)
    }

    fn hand_in(&self, columns: Vec<Vec<f64>>) {
        let mut state = self.state();
        if let State::Working(part) = &*state {
            *state = State::Finished(Some(part.with_columns(columns)));
        }
    }
}

/// The first item of each part.
fn cut(round: &Round, machines: usize) -> Vec<usize> {
    let (count, is_list) = (round.items.len(), round.joins.iter().all(|&join| join == Join::Append));
    let most = machines.saturating_mul(PARTS_A_MACHINE);
    let parts = if is_list && count / most >= LONG_PART { most } else { machines.min(count) };
    let step = if is_list && count / parts >= LANES { LANES } else { 1 };
    (0..parts).map(|part| round.items.start + (part * count / parts + step / 2) / step * step).collect()
}
