//! Sharing work between threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::memory::Workers;
use crate::Result;

/// Maps `0..tasks` in order on `workers`, each of which makes one workspace.
pub fn map_with<W, R: Send>(
    tasks: usize,
    workers: &Workers,
    workspace: impl Fn() -> Result<W> + Sync,
    run: impl Fn(&mut W, usize) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let work = |_| {
        let (mut own, mut results) = (None, Vec::new());
        loop {
            let task = next.fetch_add(1, Relaxed);
            if task >= tasks {
                return Ok(results);
            }
            let own = match &mut own {
                Some(own) => own,
                None => own.insert(workspace()?),
            };
            results.push((task, run(own, task).inspect_err(|_| next.store(tasks, Relaxed))?));
        }
    };
    let results: Vec<Vec<_>> = (0..workers.count()).into_par_iter().map(work).collect::<Result<_>>()?;
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(task, _)| task);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// The cell's value, made on first use.
///
/// It is made outside the lock, at the risk of making it twice: a rayon worker that waits inside
/// the lock may steal a task that wants the same cell.
pub fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
