//! The bytes of a Parquet file, fetched a page at a time.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::Fault;
use crate::source::{Stamp, SteadyFile};

/// Enough for a page's header.
const HEADER_BYTES: usize = 1 << 10;

/// Where a part is. A file is open only while it is read, since a folder may have thousands.
pub(super) enum Location {
    File(PathBuf, Option<Stamp>),
    /// What came from a pipe or an archive.
    Memory(Bytes),
}

impl Location {
    /// Notes the file's state, which it is held to from now on.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::File(path.into(), SteadyFile::open(path)?.stamp))
    }

    pub fn open(&self) -> io::Result<Store> {
        Ok(match self {
            Self::File(path, stamp) => {
                let file = SteadyFile { stamp: *stamp, ..SteadyFile::open(path)? };
                Store::File(Arc::new(Mutex::new(file)), stamp.map_or(0, |stamp| stamp.bytes))
            }
            Self::Memory(bytes) => Store::Memory(bytes.clone()),
        })
    }
}

#[derive(Clone)]
pub(super) enum Store {
    /// With its length.
    File(Arc<Mutex<SteadyFile>>, u64),
    Memory(Bytes),
}

/// Reads on from a place of its own.
pub(super) struct Cursor {
    store: Store,
    at: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = match &self.store {
            Store::File(file, _) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.file.seek(SeekFrom::Start(self.at))?;
                file.read(buffer)?
            }
            Store::Memory(bytes) => bytes.get(self.at as usize..).unwrap_or_default().read(buffer)?,
        };
        self.at += read as u64;
        Ok(read)
    }
}

impl Length for Store {
    fn len(&self) -> u64 {
        match self {
            Self::File(_, length) => *length,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }
}

impl ChunkReader for Store {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(HEADER_BYTES, Cursor { store: self.clone(), at: start }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::General("a page lies beyond the end of the file".into()));
        }
        if let Self::Memory(bytes) = self {
            return Ok(bytes.slice(start as usize..start as usize + length));
        }
        let mut bytes = vec![0; length];
        Cursor { store: self.clone(), at: start }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Store {
    /// `fault`, unless its true cause is that the file has changed.
    pub fn explain(&self, fault: Fault) -> Fault {
        Cursor { store: self.clone(), at: 0 }.read(&mut [0]).map_or_else(Fault::from, |_| fault)
    }
}
