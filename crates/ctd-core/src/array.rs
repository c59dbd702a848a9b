//! A read-only array that is either owned or a window on a mapped file.

use std::any::Any;
use std::fmt;
use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;

/// A shared, immutable slice. Clones share the storage.
#[derive(Clone)]
pub struct Array<T> {
    items: NonNull<[T]>,
    _owner: Arc<dyn Any + Send + Sync>,
}

// SAFETY: the items are never written, and their owner is `Send` and `Sync`.
unsafe impl<T: Sync> Send for Array<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T: Pod> Array<T> {
    /// Views `range` of a mapped file, or `None` if it is out of bounds or misaligned.
    pub fn mapped(file: &Arc<memmap2::Mmap>, range: Range<usize>) -> Option<Self> {
        let items: &[T] = bytemuck::try_cast_slice(file.get(range)?).ok()?;
        Some(Self { items: items.into(), _owner: file.clone() })
    }
}

impl<T> Array<T> {
    /// Takes over a buffer that keeps its items on the heap or in pages of its own.
    pub(crate) fn holding(buffer: impl Deref<Target = [T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(buffer);
        Self { items: NonNull::from(&**owner), _owner: owner }
    }
}

impl<T: Send + Sync + 'static> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self::holding(items)
    }
}

impl<T: Send + Sync + 'static> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `items` points into `_owner`, which lives as long as `self` and never moves them.
        unsafe { self.items.as_ref() }
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array[{}]", self.len())
    }
}
