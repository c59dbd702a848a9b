//! Structures as named arrays, so that a file can hold them and map them back without copying.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use crate::{Array, Error, Result};

/// Named arrays on their way to a file, in native byte order.
#[derive(Debug, Default)]
pub struct Sections<'a>(pub Vec<(String, Cow<'a, [u8]>)>);

impl<'a> Sections<'a> {
    /// Adds an array without copying it.
    pub fn add<T: Pod>(&mut self, name: impl Into<String>, items: &'a [T]) {
        self.0.push((name.into(), bytemuck::cast_slice(items).into()));
    }

    /// Adds a copy of a few numbers.
    pub fn add_copy<T: Pod>(&mut self, name: impl Into<String>, items: &[T]) {
        self.0.push((name.into(), bytemuck::cast_slice(items).to_vec().into()));
    }
}

/// Fails unless the bytes in a range of one section are as they were written.
pub type Verify = dyn Fn(Range<usize>) -> Result<()> + Send + Sync;

/// Where saved [`Sections`] are found again.
pub trait Store: Send + Sync {
    /// The section called `name`, not yet verified.
    fn section(&self, name: &str) -> Option<(Array<u8>, Arc<Verify>)>;
}

impl dyn Store + '_ {
    /// Whether there is a section called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.section(name).is_some()
    }

    /// A section that is verified only as far as it is read.
    pub fn guarded<T: Pod>(&self, name: &str) -> Result<Guarded<T>> {
        let (bytes, verify) = self.section(name).ok_or_else(|| damaged(name))?;
        Ok(Guarded { items: bytes.cast().ok_or_else(|| damaged(name))?, verify })
    }

    /// A whole section, verified.
    pub fn array<T: Pod>(&self, name: &str) -> Result<Array<T>> {
        let guarded = self.guarded(name)?;
        guarded.all()?;
        Ok(guarded.items)
    }

    /// A section of exactly `N` numbers.
    pub fn numbers<T: Pod, const N: usize>(&self, name: &str) -> Result<[T; N]> {
        (*self.array(name)?).try_into().map_err(|_| damaged(name))
    }
}

/// The error for a section that is missing, altered or at odds with the others.
pub fn damaged(section: &str) -> Error {
    Error::Damaged { section: section.into() }
}

/// Fails, blaming `section`, unless `sound`.
pub fn ensure(sound: bool, section: &str) -> Result<()> {
    if sound { Ok(()) } else { Err(damaged(section)) }
}

/// A large array that is verified as it is read: one query need not read it all.
#[derive(Clone)]
pub struct Guarded<T> {
    items: Array<T>,
    verify: Arc<Verify>,
}

impl<T: Pod> Guarded<T> {
    /// The items, for a reader that verifies what it reads through this guard first.
    pub fn unverified(&self) -> Array<T> {
        self.items.clone()
    }

    /// The items in `range`.
    #[inline]
    pub fn get(&self, range: Range<usize>) -> Result<&[T]> {
        let items = self.items.get(range.clone()).ok_or_else(|| damaged("offsets"))?;
        (self.verify)(range.start * size_of::<T>()..range.end * size_of::<T>())?;
        Ok(items)
    }

    /// All items.
    pub fn all(&self) -> Result<&[T]> {
        self.get(0..self.items.len())
    }
}
