//! Sharing a sketch's columns among machines. Each block depends only on its number, the seed and the solvers.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use ctd_core::share::{self, Sums};
use ctd_core::{BLOCK, Exact, Job, Result};

/// Stands for solvers in a round's key, since other solvers make other columns.
pub(crate) struct OnSolvers<'a>(pub &'a Exact);

impl Hash for OnSolvers<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.parts().iter().for_each(|part| (part.kind().word(), part.nodes()).hash(state));
    }
}

/// Has `draw` add `columns` to `sums`, in runs of whole blocks. `detail` says what they are for.
pub(crate) fn add_columns<S: Sums>(
    exact: &Exact,
    detail: impl Hash,
    columns: Range<usize>,
    sums: &mut S,
    job: &Job,
    draw: impl FnOnce(&mut S, Range<usize>) -> Result<()>,
) -> Result<()> {
    let blocks = columns.start.div_ceil(BLOCK)..columns.end.div_ceil(BLOCK);
    share::added(("sketching", (OnSolvers(exact), detail)), blocks, sums, job, |sums, own| {
        draw(sums, own.start * BLOCK..columns.end.min(own.end * BLOCK))
    })
}

/// What `slot` holds, which is made now if need be. A machine that draws nothing need not prepare to.
pub(crate) fn lazily<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match slot {
        Some(made) => Ok(made),
        None => Ok(slot.insert(make()?)),
    }
}
