//! Compressed rows: items grouped by key.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use rayon::prelude::*;

use super::{Node, Pair};
use crate::support::parallel::{GRAIN, parts_mut, tallies};
use crate::support::simd::prefetch;

/// Items that a counting sort places together.
const BATCH: usize = 128;

/// Items grouped by a small whole key, each group in the order of arrival.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Buckets<T> {
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy + Default + Send> Buckets<T> {
    /// A counting sort on one thread; `keyed` is called twice and must give the same items both times.
    pub fn new<I: Iterator<Item = (u32, T)>>(keys: usize, keyed: impl Fn() -> I + Sync) -> Self {
        Self::of_ranges(keys, 0, |_| keyed())
    }

    /// The same on several threads, for the items that `keyed` makes of each of `sources`.
    pub fn of<S: Sync, I: IntoIterator<Item = (u32, T)>>(
        keys: usize,
        sources: &[S],
        keyed: impl Fn(&S) -> I + Sync,
    ) -> Self {
        Self::of_ranges(keys, sources.len(), |range| sources[range].iter().flat_map(&keyed))
    }

    /// The same for the items that `keyed` makes of any range of `0..sources`.
    pub fn of_ranges<I: Iterator<Item = (u32, T)>>(
        keys: usize,
        sources: usize,
        keyed: impl Fn(Range<usize>) -> I + Sync,
    ) -> Self {
        let count = |range, counts: &mut [u32]| keyed(range).for_each(|(key, _)| counts[key as usize] += 1);
        let mut tasks = tallies(keys, [sources; 2], count);
        // Each count becomes the place of its task's next item with that key.
        let (mut starts, mut total) = (Vec::with_capacity(keys + 1), 0);
        for key in 0..keys {
            starts.push(total);
            for (_, counts) in &mut tasks {
                let count = std::mem::replace(&mut counts[key], total);
                total += count;
            }
        }
        starts.push(total);

        let mut items = Vec::with_capacity(total as usize);
        let room = Room::new(&mut items.spare_capacity_mut()[..total as usize]);
        // SAFETY: the tasks' places are apart, as long as `keyed` gives what it gave before.
        let fill = |(range, mut next): (_, Vec<u32>)| unsafe { room.fill(keyed(range), &mut next) };
        let placed: usize = tasks.into_par_iter().map(fill).sum();
        assert_eq!(placed, total as usize);
        // SAFETY: every place has been written.
        unsafe { items.set_len(placed) };
        Self { starts, items }
    }
}

/// Memory that several threads write, each at places of its own.
struct Room<'a, T> {
    start: *mut T,
    length: usize,
    lifetime: PhantomData<&'a mut [T]>,
}

// SAFETY: it only moves items in from other threads, and `fill` says what keeps those apart.
unsafe impl<T: Send> Sync for Room<'_, T> {}

impl<'a, T: Copy + Default> Room<'a, T> {
    fn new(places: &'a mut [MaybeUninit<T>]) -> Self {
        Self { start: places.as_mut_ptr().cast(), length: places.len(), lifetime: PhantomData }
    }

    /// Puts each item at the `next` place of its key, and returns how many there were.
    ///
    /// # Safety
    /// No other thread may write those places.
    unsafe fn fill(&self, keyed: impl Iterator<Item = (u32, T)>, next: &mut [u32]) -> usize {
        // SAFETY: an empty slice reads nothing.
        let origin = unsafe { std::slice::from_raw_parts(self.start, 0) };
        // All the places of a batch are fetched before any is written, so that the cache misses overlap.
        let mut place = |batch: &mut [(u32, T)]| {
            for (key, _) in batch.iter_mut() {
                let next = &mut next[*key as usize];
                *key = std::mem::replace(next, *next + 1);
                prefetch(origin, *key as usize);
            }
            for &(place, item) in &*batch {
                assert!((place as usize) < self.length);
                // SAFETY: the place is in range, and this thread's own.
                unsafe { self.start.add(place as usize).write(item) };
            }
        };
        let mut batch = [(0, T::default()); BATCH];
        let count = keyed.fold(0, |count, entry| {
            batch[count % BATCH] = entry;
            if (count + 1) % BATCH == 0 {
                place(&mut batch);
            }
            count + 1
        });
        place(&mut batch[..count % BATCH]);
        count
    }
}

impl Buckets<(Node, u32)> {
    /// Each node's neighbours, with the number of the edge to each.
    pub fn both_ways(nodes: usize, ends: &[Pair]) -> Self {
        let halves = |(&[u, v], edge): (&Pair, u32)| {
            [(u, (v, edge)), (v, (u, edge))].into_iter().take(1 + usize::from(u != v))
        };
        Self::of_ranges(nodes, ends.len(), |edges| {
            ends[edges.clone()].iter().zip(edges.start as u32..).flat_map(halves)
        })
    }
}

impl<T> Buckets<T> {
    #[inline(always)]
    pub fn range(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    #[inline(always)]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.range(key)]
    }

    /// Sorts each group, in parallel.
    pub fn sort_each_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K + Sync)
    where
        T: Send,
    {
        let groups = self.starts.len() - 1;
        let size = (groups * 4 * GRAIN / self.items.len().max(1)).max(1);
        let tasks: Vec<&[u32]> =
            (0..groups).step_by(size).map(|first| &self.starts[first..=groups.min(first + size)]).collect();
        let lengths = tasks.iter().map(|starts| (starts[starts.len() - 1] - starts[0]) as usize);
        parts_mut(&mut self.items, lengths).into_par_iter().zip(&tasks).for_each(|(items, starts)| {
            for group in starts.windows(2) {
                items[(group[0] - starts[0]) as usize..(group[1] - starts[0]) as usize]
                    .sort_unstable_by_key(&key);
            }
        });
    }
}
