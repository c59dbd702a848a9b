//! Structures as named arrays, so that a file can hold them and give them back without parsing.

use std::borrow::Cow;
use std::ops::Range;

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

/// Where saved [`Sections`] are found again.
pub trait Store: Send + Sync {
    /// The bytes in the section called `name`, if there is one.
    fn length(&self, name: &str) -> Option<usize>;

    /// A copy of some bytes of a section, exactly as they were written or else an error.
    fn read(&self, name: &str, range: Range<usize>) -> Result<Array<u8>>;
}

impl dyn Store + '_ {
    /// Whether there is a section called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.length(name).is_some()
    }

    /// Some items of a section.
    pub fn items<T: Pod>(&self, name: &str, range: Range<usize>) -> Result<Array<T>> {
        let bytes = self.read(name, range.start * size_of::<T>()..range.end * size_of::<T>())?;
        bytes.cast().ok_or_else(|| damaged(name))
    }

    /// A whole section.
    pub fn array<T: Pod>(&self, name: &str) -> Result<Array<T>> {
        self.read(name, 0..self.length(name).unwrap_or(0))?.cast().ok_or_else(|| damaged(name))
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
