//! A read-only array that clones and slices share.

use std::any::Any;
use std::fmt;
use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;

use crate::Result;
use crate::support::aligned::Aligned;

/// A shared, immutable slice. Clones share the storage.
#[derive(Clone)]
pub struct Array<T> {
    items: NonNull<[T]>,
    owner: Arc<dyn Any + Send + Sync>,
}

// SAFETY: the items are never written, and their owner is `Send` and `Sync`.
unsafe impl<T: Sync> Send for Array<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T: Pod + Send + Sync> Array<T> {
    /// `length` items on a cache line, which are zero until `fill` writes them.
    pub fn filled(length: usize, fill: impl FnOnce(&mut [T]) -> Result<()>) -> Result<Self> {
        let mut items = Aligned::zeroed(length)?;
        fill(&mut items).map(|()| Self::holding(items))
    }
}

impl<T: Pod> Array<T> {
    /// The same bytes as items of another type, or `None` if their length or alignment does not fit.
    pub fn cast<U: Pod>(&self) -> Option<Array<U>> {
        let items: &[U] = bytemuck::try_cast_slice(self).ok()?;
        Some(Array { items: items.into(), owner: self.owner.clone() })
    }
}

impl<T> Array<T> {
    /// The items in `range`, sharing the storage; `None` if it is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        Some(Self { items: self.get(range)?.into(), owner: self.owner.clone() })
    }

    /// Takes over a buffer.
    pub fn holding(buffer: impl Deref<Target = [T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(buffer);
        Self { items: NonNull::from(&**owner), owner }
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
        // SAFETY: `items` points into `owner`, which lives as long as `self` and never moves them.
        unsafe { self.items.as_ref() }
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array[{}]", self.len())
    }
}
