//! Sharing work between threads.

use std::ops::{AddAssign, Range};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::memory::Workers;
use crate::Result;

/// The items in one task of a plain pass. For fewer, waking a thread costs more than it saves.
pub const GRAIN: usize = 1 << 14;

/// No more threads than this keep a tally each, since their sum is one more pass for every one.
const MOST_TALLIES: usize = 8;

/// `all` in consecutive ranges of `size`.
pub(crate) fn spans(all: Range<usize>, size: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    all.clone().into_par_iter().step_by(size).map(move |start| start..all.end.min(start + size))
}

/// Cuts consecutive parts of these `lengths` from the start of `items`.
pub fn parts_mut<T>(mut items: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().map(|length| items.split_off_mut(..length).expect("the parts fit")).collect()
}

/// `convert` of each item.
pub fn mapped<S: Sync, T: Send>(items: &[S], convert: impl Fn(&S) -> T + Sync + Send) -> Vec<T> {
    items.par_iter().with_min_len(GRAIN).map(convert).collect()
}

/// `convert` of each item of each part, in one list.
pub(crate) fn joined<S: Sync, T: Zeroable + Send>(
    parts: &[Vec<S>],
    convert: impl Fn(&S) -> T + Sync,
) -> Vec<T> {
    let mut all = bytemuck::zeroed_vec(parts.iter().map(Vec::len).sum());
    let least = GRAIN * parts.len() / all.len().max(1);
    let places = parts_mut(&mut all, parts.iter().map(Vec::len));
    places.into_par_iter().zip(parts).with_min_len(least).for_each(|(places, part)| {
        places.iter_mut().zip(part).for_each(|(place, item)| *place = convert(item));
    });
    all
}

/// Keeps the items for which `keep` holds, in order, and gives back the memory of the others.
pub(crate) fn retain<T: Copy + Send>(items: &mut Vec<T>, keep: impl Fn(&mut T) -> bool + Sync) {
    let compact = |items: &mut [T]| {
        let mut kept = 0;
        for place in 0..items.len() {
            // Without a branch, since half of the items may go, at random.
            let mut item = items[place];
            let stays = keep(&mut item);
            items[kept] = item;
            kept += usize::from(stays);
        }
        kept
    };
    let counts: Vec<usize> = items.par_chunks_mut(GRAIN).map(compact).collect();
    let mut kept = 0;
    for (first, count) in (0..).step_by(GRAIN).zip(counts) {
        if kept < first {
            items.copy_within(first..first + count, kept);
        }
        kept += count;
    }
    items.truncate(kept);
    items.shrink_to_fit();
}

/// Has a few threads each `add` a range of `0..sources` to a tally of their own, with a value for each of `keys`.
/// There are about `items` to add in all. The ranges depend on the thread count.
pub(crate) fn tallies<V: Zeroable + Send>(
    keys: usize,
    [sources, items]: [usize; 2],
    add: impl Fn(Range<usize>, &mut [V]) + Sync,
) -> Vec<(Range<usize>, Vec<V>)> {
    let tally = |range: Range<usize>| {
        let mut values = bytemuck::zeroed_vec(keys);
        add(range.clone(), &mut values);
        (range, values)
    };
    match (2 * items / keys.max(4 * GRAIN)).min(MOST_TALLIES) {
        0 | 1 => vec![tally(0..sources)],
        worth => {
            spans(0..sources, sources.div_ceil(worth.min(rayon::current_num_threads()))).map(tally).collect()
        }
    }
}

/// The sum of [`tallies`]. Adding must not round.
pub(crate) fn tally<V: Zeroable + Send + Sync + Copy + AddAssign>(
    keys: usize,
    sizes: [usize; 2],
    add: impl Fn(Range<usize>, &mut [V]) + Sync,
) -> Vec<V> {
    let mut others = tallies(keys, sizes, add);
    let (_, mut sums) = others.pop().expect("there is always one");
    sums.par_chunks_mut(GRAIN).enumerate().for_each(|(task, sums)| {
        for (_, values) in &others {
            sums.iter_mut().zip(&values[task * GRAIN..]).for_each(|(sum, &value)| *sum += value);
        }
    });
    sums
}

/// Runs `work` on one of the pool's threads if it `forks_often`. From any other, each fork is two trips through the scheduler.
pub(crate) fn within_pool<R: Send>(forks_often: bool, work: impl FnOnce() -> R + Send) -> R {
    if forks_often { rayon::scope(|_| work()) } else { work() }
}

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

/// The same for a value that cannot fail.
pub fn made_once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
