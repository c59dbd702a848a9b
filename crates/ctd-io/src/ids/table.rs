//! Text ids: their bytes end to end, and an open-addressing hash table that can live in a file.

use std::hint::black_box;

use ctd_core::{Array, prefetch};
use rayon::prelude::*;

/// Ids looked up together, so that their cache misses overlap.
const LOOKAHEAD: usize = 64;
/// Enough lookups to be worth handing to another thread.
const BATCHES_PER_TASK: usize = 16;

/// A hash that never changes, since saved tables depend on it.
#[inline]
pub(crate) fn hash(text: &[u8]) -> u32 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let (words, tail) = text.as_chunks();
    let last = match text.last_chunk() {
        Some(last) => u64::from_le_bytes(*last),
        None => tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let start = 0x243f_6a88_85a3_08d3u64.wrapping_mul(text.len() as u64 + 1);
    let state = words.iter().fold(start, |state, word| mix(state, u64::from_le_bytes(*word)));
    (mix(mix(state, last), 0) >> 32) as u32
}

/// Strings stored end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strings<Bytes = Vec<u8>, Ends = Vec<u64>> {
    pub bytes: Bytes,
    pub ends: Ends,
}

impl<Bytes: std::ops::Deref<Target = [u8]>, Ends: std::ops::Deref<Target = [u64]>> Strings<Bytes, Ends> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The index of `text`, or else the free slot where it belongs. A slot holds a hash above an index from 1.
    #[inline(always)]
    fn probe(&self, slots: &[u64], text: &[u8], hash: u32) -> Result<u32, usize> {
        let mut at = home(hash, slots.len());
        // Bounded, and the index checked, because a saved table may be damaged.
        for _ in 0..slots.len() {
            let (tag, index) = ((slots[at] >> 32) as u32, (slots[at] as u32).wrapping_sub(1));
            if index as usize >= self.len() {
                break;
            }
            if tag == hash && self.get(index as usize) == text {
                return Ok(index);
            }
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        Err(at)
    }
}

impl Strings {
    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len() as u64);
    }
}

#[inline(always)]
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

/// Distinct ids in UTF-8, numbered from 0.
#[derive(Clone, Debug)]
pub(crate) struct TextTable {
    pub strings: Strings<Array<u8>, Array<u64>>,
    pub slots: Array<u64>,
}

impl TextTable {
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        self.strings.probe(&self.slots, text, hash(text)).ok()
    }

    /// Starts fetching the text of id `next`, and where that of a `later` one ends.
    #[inline]
    pub fn prefetch(&self, [next, later]: [u32; 2]) {
        let Strings { bytes, ends } = &self.strings;
        prefetch(ends, later as usize);
        prefetch(bytes, ends.get(next as usize).map_or(0, |&end| end as usize).wrapping_sub(1));
    }
}

/// Numbers ids in order of first appearance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner {
    pub strings: Strings,
    slots: Vec<u64>,
}

impl Interner {
    pub fn intern(&mut self, text: &[u8]) -> u32 {
        self.reserve(1);
        self.insert(text, hash(text))
    }

    /// Interns many ids, given their hashes. Old ones are found in parallel, and new ones added in order.
    pub fn intern_all(&mut self, ids: &Strings, hashes: &[u32], numbers: &mut Vec<u32>) {
        const NEW: u32 = u32::MAX;
        let first = numbers.len();
        numbers.resize(first + hashes.len(), NEW);
        self.reserve(1);
        let batches = numbers[first..].par_chunks_mut(LOOKAHEAD).zip(hashes.par_chunks(LOOKAHEAD));
        batches.enumerate().with_min_len(BATCHES_PER_TASK).for_each(|(batch, (numbers, hashes))| {
            self.touch(hashes);
            for ((number, &hash), at) in numbers.iter_mut().zip(hashes).zip(batch * LOOKAHEAD..) {
                *number = self.strings.probe(&self.slots, ids.get(at), hash).unwrap_or(NEW);
            }
        });
        for (at, number) in numbers[first..].iter_mut().enumerate().filter(|(_, number)| **number == NEW) {
            self.reserve(1);
            *number = self.insert(ids.get(at), hashes[at]);
        }
    }

    /// Loads the slot, the end and the text that each lookup will most likely need, a step at a time.
    fn touch(&self, hashes: &[u32]) {
        let mut links = [0; LOOKAHEAD];
        for (link, &hash) in links.iter_mut().zip(hashes) {
            let at = home(hash, self.slots.len());
            let (first, second) = (self.slots[at], self.slots.get(at + 1).copied().unwrap_or(0));
            *link =
                std::hint::select_unpredictable((first >> 32) as u32 == hash, first, second) as u32 as usize;
        }
        for link in &mut links {
            *link = self.strings.ends.get(link.saturating_sub(1)).map_or(0, |&end| end as usize);
        }
        black_box(
            links
                .iter()
                .fold(0, |sum, end| sum ^ self.strings.bytes.get(end.saturating_sub(1)).unwrap_or(&0)),
        );
    }

    #[inline(always)]
    fn insert(&mut self, text: &[u8], hash: u32) -> u32 {
        self.strings.probe(&self.slots, text, hash).unwrap_or_else(|free| {
            self.strings.push(text);
            self.slots[free] = u64::from(hash) << 32 | self.strings.len() as u64;
            self.strings.len() as u32 - 1
        })
    }

    /// Keeps the table at most half full.
    fn reserve(&mut self, more: usize) {
        let needed = 2 * (self.strings.len() + more);
        if needed > self.slots.len() {
            let mut slots = vec![0; needed.next_power_of_two()];
            for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
                let mut at = home((slot >> 32) as u32, slots.len());
                while slots[at] != 0 {
                    at = (at + 1) & (slots.len() - 1);
                }
                slots[at] = slot;
            }
            self.slots = slots;
        }
    }

    pub fn finish(self) -> TextTable {
        let strings = Strings { bytes: self.strings.bytes.into(), ends: self.strings.ends.into() };
        TextTable { strings, slots: self.slots.into() }
    }
}
