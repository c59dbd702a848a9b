//! Files that must not change while they are read. Inputs are never mapped, since a map cannot tell.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

/// What a write to a file changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub bytes: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// None for a pipe or a device.
    fn of(file: &File) -> io::Result<Option<Self>> {
        let facts = file.metadata()?;
        Ok(facts.is_file().then(|| Self { bytes: facts.len(), modified: facts.modified().ok() }))
    }
}

/// A file whose reads fail once it has changed, so that old bytes are never mixed with new ones.
pub(crate) struct SteadyFile {
    pub file: File,
    /// What the file is held to.
    pub stamp: Option<Stamp>,
}

impl SteadyFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { stamp: Stamp::of(&file)?, file })
    }
}

impl Read for SteadyFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        if self.stamp.is_some() && Stamp::of(&self.file)? != self.stamp {
            return Err(io::Error::new(
                io::ErrorKind::ResourceBusy,
                "the file changed while it was being read; try again once nothing writes to it",
            ));
        }
        Ok(read)
    }
}
