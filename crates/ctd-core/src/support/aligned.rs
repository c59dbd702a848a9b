//! Zeroed arrays for the solvers' sweeps: on cache lines and, if large, on huge pages.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::{Error, Result};

const LINE: usize = 64;

/// Bytes between the starts of staggered arrays: a few pages and a few lines.
const STAGGER: usize = 5 * 4096 + 10 * LINE;

/// Under one huge page, the heap is cheaper than a mapping.
const HUGE_PAGE: usize = 2 << 20;

enum Storage {
    Heap(Vec<u8>),
    Pages(MmapMut),
}

#[doc(hidden)]
pub struct Aligned<T> {
    storage: Storage,
    range: Range<usize>,
    item: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    pub fn zeroed(length: usize) -> Result<Self> {
        Self::staggered(length, 0)
    }

    /// Arrays that are swept side by side should each have their own `step`, or their items of one
    /// index would all compete for one set of the cache.
    pub fn staggered(length: usize, step: usize) -> Result<Self> {
        let bytes = length.saturating_mul(size_of::<T>());
        let (start, storage) = if bytes < HUGE_PAGE {
            let heap = vec![0u8; bytes + LINE];
            (heap.as_ptr().addr().wrapping_neg() % LINE, Storage::Heap(heap))
        } else {
            let pages = MmapMut::map_anon(bytes.saturating_add(step * STAGGER));
            let pages = pages.map_err(|_| Error::OutOfMemory { bytes: bytes as u64 })?;
            // Only advice: without huge pages, scattered reads wait longer for address translation.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            (step * STAGGER, Storage::Pages(pages))
        };
        Ok(Self { storage, range: start..start + bytes, item: PhantomData })
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let bytes: &[u8] = match &self.storage {
            Storage::Heap(heap) => heap,
            Storage::Pages(pages) => pages,
        };
        bytemuck::cast_slice(&bytes[self.range.clone()])
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = match &mut self.storage {
            Storage::Heap(heap) => heap,
            Storage::Pages(pages) => pages,
        };
        bytemuck::cast_slice_mut(&mut bytes[self.range.clone()])
    }
}
