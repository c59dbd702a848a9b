//! The container of a saved index: named sections, each with checksums of its own, mapped into memory.
//!
//! docs/index-file.md gives the layout.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use ctd_core::Array;
use ctd_core::store::{Sections, Store, Verify, damaged, ensure};
use rayon::prelude::*;

use crate::error::in_file;
use crate::{AtomicFile, Fault, Result};

const MAGIC: [u8; 8] = *b"\x89CTD\r\n\x1a\n";

/// The version that is written, and the newest that is read.
const VERSION: u32 = 1;

/// Each piece of this many bytes has a checksum, so that a query verifies little more than it reads.
const PIECE: usize = 1 << 16;

/// Sections start on a cache line.
const ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    /// Of all that follows it, up to the end of the pieces' checksums.
    checksum: u32,
    length: u64,
    sections: u32,
    pieces: u32,
}

const CHECKED_FROM: usize = std::mem::offset_of!(Header, length);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Padded with zeros.
    name: [u8; 48],
    start: u64,
    length: u64,
}

/// An open index file.
pub struct IndexFile {
    bytes: Array<u8>,
    sections: HashMap<String, Arc<Section>>,
}

struct Section {
    name: String,
    bytes: Array<u8>,
    checksums: Array<u32>,
    verified: Vec<AtomicBool>,
}

impl IndexFile {
    /// Whether `path` is named like an index file or starts like one.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        // Reading from a pipe would take its first bytes away.
        let mut starts_so = || {
            path.is_file()
                && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start == MAGIC
        };
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ctd")) || starts_so()
    }

    /// Writes `sections` to `path`, whole or not at all.
    pub fn write(path: &Path, sections: &Sections<'_>) -> Result<()> {
        let mut file = BufWriter::new(AtomicFile::create(path)?);
        in_file(path, || {
            Self::write_to(&mut file, sections)?;
            file.into_inner().map_err(|error| error.into_error())?.commit()
        })
    }

    /// Writes the bytes of a file of `sections`.
    pub fn write_to(file: &mut impl Write, sections: &Sections<'_>) -> Result<()> {
        let pieces: Vec<&[u8]> = sections.0.iter().flat_map(|(_, bytes)| bytes.chunks(PIECE)).collect();
        let checksums: Vec<u32> = pieces.into_par_iter().map(crc32fast::hash).collect();
        let mut end = size_of::<Header>() + sections.0.len() * size_of::<Entry>() + size_of_val(&*checksums);
        let mut entries = vec![Entry::zeroed(); sections.0.len()];
        for (entry, (name, bytes)) in entries.iter_mut().zip(&sections.0) {
            entry.name[..name.len()].copy_from_slice(name.as_bytes());
            (entry.start, entry.length) = (end.next_multiple_of(ALIGNMENT) as u64, bytes.len() as u64);
            end = (entry.start + entry.length) as usize;
        }
        let (count, pieces) = (entries.len() as u32, checksums.len() as u32);
        let mut header = Header {
            magic: MAGIC,
            version: VERSION,
            checksum: 0,
            length: end as u64,
            sections: count,
            pieces,
        };
        let front =
            |header: &Header| [bytes_of(header), cast_slice(&entries), cast_slice(&checksums)].concat();
        header.checksum = crc32fast::hash(&front(&header)[CHECKED_FROM..]);

        check_byte_order()?;
        let front = front(&header);
        file.write_all(&front)?;
        let mut written = front.len();
        for (entry, (_, bytes)) in entries.iter().zip(&sections.0) {
            file.write_all(&[0; ALIGNMENT][..entry.start as usize - written])?;
            file.write_all(bytes)?;
            written = entry.start as usize + bytes.len();
        }
        Ok(())
    }

    /// Maps the file and checks its directory. Sections are verified as they are read.
    pub fn open(path: &Path) -> Result<Self> {
        in_file(path, || {
            check_byte_order()?;
            // SAFETY: the map is only read, and ctd replaces index files by renaming, never in place.
            let map = unsafe { memmap2::Mmap::map(&File::open(path)?)? };
            Self::parse(&Array::holding(map))
        })
    }

    /// Opens a copy of a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_byte_order()?;
        // A map is aligned as the sections need.
        let mut copy = memmap2::MmapMut::map_anon(bytes.len())?;
        copy.copy_from_slice(bytes);
        Self::parse(&Array::holding(copy.make_read_only()?))
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn parse(file: &Array<u8>) -> Result<Self> {
        let fault = |cause: String| Err(Fault::malformed("as a saved index", cause).into());
        if !file.starts_with(&MAGIC) {
            return fault("it does not start like one; make it with ctd index".into());
        }
        let Some(header) = file.get(..size_of::<Header>()).map(bytemuck::pod_read_unaligned::<Header>) else {
            return fault("it is cut short within its header".into());
        };
        if !(1..=VERSION).contains(&header.version) {
            return fault(format!(
                "it has format version {}, and this ctd reads up to {VERSION}; use a newer ctd",
                header.version
            ));
        }
        if header.length != file.len() as u64 {
            return fault(format!(
                "it has {} bytes of the {} written, so it is cut short or damaged",
                file.len(),
                header.length
            ));
        }
        let entries_end = size_of::<Header>() + header.sections as usize * size_of::<Entry>();
        let front_end = entries_end + header.pieces as usize * size_of::<u32>();
        ensure(file.get(CHECKED_FROM..front_end).map(crc32fast::hash) == Some(header.checksum), "directory")?;

        let (mut sections, mut next_checksum) = (HashMap::new(), entries_end);
        let mut section = |entry: Entry| {
            let name = str::from_utf8(&entry.name).ok()?.trim_end_matches('\0').to_owned();
            let bytes = file.slice(entry.start as usize..entry.start.checked_add(entry.length)? as usize)?;
            let pieces = bytes.len().div_ceil(PIECE);
            let checksums = file.slice(next_checksum..next_checksum + pieces * size_of::<u32>())?.cast()?;
            next_checksum += pieces * size_of::<u32>();
            Some(Section { name, bytes, checksums, verified: (0..pieces).map(|_| false.into()).collect() })
        };
        for entry in file[size_of::<Header>()..entries_end].chunks_exact(size_of::<Entry>()) {
            let section = section(bytemuck::pod_read_unaligned(entry)).ok_or_else(|| damaged("directory"))?;
            sections.insert(section.name.clone(), Arc::new(section));
        }
        Ok(Self { bytes: file.clone(), sections })
    }
}

fn check_byte_order() -> Result<(), Fault> {
    match cfg!(target_endian = "little") {
        true => Ok(()),
        false => Err(Fault::Usage("index files need a little-endian processor".into())),
    }
}

impl Section {
    fn verify(&self, range: Range<usize>) -> ctd_core::Result<()> {
        let is_whole = |piece: usize| {
            if !self.verified[piece].load(Relaxed) {
                let bytes = &self.bytes[piece * PIECE..self.bytes.len().min((piece + 1) * PIECE)];
                self.verified[piece].store(crc32fast::hash(bytes) == self.checksums[piece], Relaxed);
            }
            self.verified[piece].load(Relaxed)
        };
        let mut pieces = range.start / PIECE..range.end.div_ceil(PIECE);
        ensure(
            if pieces.len() <= 2 { pieces.all(is_whole) } else { pieces.into_par_iter().all(is_whole) },
            &self.name,
        )
    }
}

impl Store for IndexFile {
    fn section(&self, name: &str) -> Option<(Array<u8>, Arc<Verify>)> {
        let section = self.sections.get(name)?.clone();
        Some((section.bytes.clone(), Arc::new(move |range| section.verify(range))))
    }
}
