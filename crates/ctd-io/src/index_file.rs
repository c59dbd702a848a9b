//! The container of a saved index: named sections, each with checksums of its own.
//!
//! The checksums are read when the file is opened, and every byte that is used later is first copied and
//! then checked against them. So all comes from one whole file even if another is copied over it, which
//! would change the pages of a mapping under its readers.
//!
//! docs/index-file.md gives the layout.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use ctd_core::store::{Sections, Store, damaged, ensure};
use ctd_core::{Array, memory};
use positioned_io::ReadAt;
use rayon::prelude::*;

use crate::error::in_file;
use crate::{AtomicFile, Fault, Ids, Result};

const MAGIC: [u8; 8] = *b"\x89CTD\r\n\x1a\n";

/// The newest version that is read.
const VERSION: u32 = 2;

/// The oldest version that can hold `sections`. Version 1 knew no arcs, and would pass over their sections.
fn version_of(sections: &Sections<'_>) -> u32 {
    if sections.0.iter().any(|(name, _)| name.starts_with("digraph.")) { 2 } else { 1 }
}

/// Each piece of this many bytes has a checksum, so that a query reads little more than it needs.
const PIECE: usize = 1 << 16;

/// Sections start on a cache line.
const ALIGNMENT: usize = 64;

/// Pieces that a thread reads in a row: a huge page, which two threads would both clear.
const PIECES_PER_TASK: usize = 32;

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
    file: Box<dyn ReadAt + Send + Sync>,
    sections: BTreeMap<String, Section>,
}

struct Section {
    start: u64,
    length: usize,
    checksums: Vec<u32>,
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
            version: version_of(sections),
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

    /// Opens the file and checks its directory. Sections are verified as they are read.
    pub fn open(path: &Path) -> Result<Self> {
        in_file(path, || {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            Self::parse(Box::new(file), length)
        })
    }

    /// Opens a copy of a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(Box::new(bytes.to_vec()), bytes.len() as u64)
    }

    /// A verified copy of the whole file, with `ids` in place of its own, which may lack their sets.
    pub fn to_bytes_with(&self, ids: &Ids) -> Result<Vec<u8>> {
        let others = || self.sections.iter().filter(|(name, _)| !name.starts_with("ids."));
        let read = |(name, section): (&String, &Section)| self.read(name, 0..section.length);
        let contents: Vec<Array<u8>> = others().map(read).collect::<ctd_core::Result<_>>()?;
        let (mut sections, mut bytes) = (Sections::default(), Vec::new());
        others().zip(&contents).for_each(|((name, _), content)| sections.add(name, content));
        ids.save(&mut sections);
        Self::write_to(&mut bytes, &sections).map(|()| bytes)
    }

    /// Each section's name, length and checksums, which tell this file from another.
    pub fn fingerprint(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, section) in &self.sections {
            bytes.extend(
                [name.as_bytes(), bytes_of(&section.length), cast_slice(&section.checksums)].concat(),
            );
        }
        bytes
    }

    fn parse(file: Box<dyn ReadAt + Send + Sync>, length: u64) -> Result<Self> {
        check_byte_order()?;
        let fault = |cause: String| Err(Fault::malformed("as a saved index", cause).into());
        let start = |bytes: usize| {
            let mut start = vec![0; (bytes as u64).min(length) as usize];
            file.read_exact_at(0, &mut start).map(|()| start)
        };
        let header = start(size_of::<Header>())?;
        if !header.starts_with(&MAGIC) {
            return fault("it does not start like one; make it with ctd index".into());
        }
        let Ok(header) = bytemuck::try_pod_read_unaligned::<Header>(&header) else {
            return fault("it is cut short within its header".into());
        };
        if !(1..=VERSION).contains(&header.version) {
            return fault(format!(
                "it has format version {}, and this ctd reads up to {VERSION}; use a newer ctd",
                header.version
            ));
        }
        if header.length != length {
            let written = header.length;
            return fault(format!(
                "it has {length} bytes of the {written} written, so it is cut short or damaged"
            ));
        }
        let entries_end = size_of::<Header>() + header.sections as usize * size_of::<Entry>();
        let front_end = entries_end + header.pieces as usize * size_of::<u32>();
        let front = start(front_end)?;
        ensure(
            front.get(CHECKED_FROM..front_end).map(crc32fast::hash) == Some(header.checksum),
            "directory",
        )?;

        let entries: Vec<Entry> = bytemuck::pod_collect_to_vec(&front[size_of::<Header>()..entries_end]);
        let checksums: Vec<u32> = bytemuck::pod_collect_to_vec(&front[entries_end..]);
        let mut checksums = checksums.as_slice();
        let mut section = |entry: Entry| {
            let name = str::from_utf8(&entry.name).ok()?.trim_end_matches('\0').to_owned();
            entry.start.checked_add(entry.length).filter(|&end| end <= length)?;
            let checksums = checksums.split_off(..(entry.length as usize).div_ceil(PIECE))?.to_vec();
            Some((name, Section { start: entry.start, length: entry.length as usize, checksums }))
        };
        let sections = entries.into_iter().map(&mut section).collect::<Option<_>>();
        Ok(Self { file, sections: sections.ok_or_else(|| damaged("directory"))? })
    }
}

fn check_byte_order() -> Result<(), Fault> {
    match cfg!(target_endian = "little") {
        true => Ok(()),
        false => Err(Fault::Usage("index files need a little-endian processor".into())),
    }
}

impl Store for IndexFile {
    fn length(&self, name: &str) -> Option<usize> {
        Some(self.sections.get(name)?.length)
    }

    fn read(&self, name: &str, range: Range<usize>) -> ctd_core::Result<Array<u8>> {
        let section = self.sections.get(name).ok_or_else(|| damaged(name))?;
        ensure(range.start <= range.end && range.end <= section.length, name)?;
        let first = range.start / PIECE;
        let (start, end) = (first * PIECE, range.end.next_multiple_of(PIECE).min(section.length));
        memory::check(
            "the saved index",
            (end - start) as u64,
            None,
            crate::message!("a smaller {} needs less", ctd_core::setting::DIM),
        )?;
        let is_whole = |(piece, bytes): (usize, &mut [u8])| {
            self.file.read_exact_at(section.start + (start + piece * PIECE) as u64, bytes).is_ok()
                && crc32fast::hash(bytes) == section.checksums[first + piece]
        };
        let pieces = Array::filled(end - start, |bytes| {
            ensure(bytes.par_chunks_mut(PIECE).enumerate().with_min_len(PIECES_PER_TASK).all(is_whole), name)
        })?;
        pieces.slice(range.start - start..range.end - start).ok_or_else(|| damaged(name))
    }
}
