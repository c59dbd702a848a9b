//! Where text goes, and how rows get there in parallel and in order.

use std::io::{self, Write};
use std::mem;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::AtomicFile;
use crate::feature::with_formats;
use crate::{Fault, Result, source};

/// Fields formatted by one task: a few hundred kilobytes.
const FIELDS_PER_TASK: usize = 1 << 15;
/// Tasks in flight for each thread.
const TASKS_PER_THREAD: usize = 4;
/// Twice as fast as gzip's default, for a few percent in size.
const GZIP_LEVEL: u32 = 3;

pub(super) enum Output {
    Stdout,
    Plain(AtomicFile),
    Gzip(Box<flate2::write::GzEncoder<AtomicFile>>),
    #[cfg(feature = "formats")]
    Zstd(zstd::Encoder<'static, AtomicFile>),
}

impl Output {
    /// Standard output, or a file that is packed as its extension says.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::Stdout) };
        match source::extensions(path).1 {
            None => Ok(Self::Plain(AtomicFile::create(path)?)),
            Some("gz") => {
                let level = flate2::Compression::new(GZIP_LEVEL);
                Ok(Self::Gzip(Box::new(flate2::write::GzEncoder::new(AtomicFile::create(path)?, level))))
            }
            Some("zst") => with_formats!("zstd", {
                Ok(Self::Zstd(zstd::Encoder::new(
                    AtomicFile::create(path)?,
                    zstd::DEFAULT_COMPRESSION_LEVEL,
                )?))
            }),
            Some(other) => Err(Fault::Usage(format!("cannot write .{other}; use .gz or .zst")).into()),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Stdout => io::stdout().write_all(bytes),
            Self::Plain(file) => file.write_all(bytes),
            Self::Gzip(encoder) => encoder.write_all(bytes),
            #[cfg(feature = "formats")]
            Self::Zstd(encoder) => encoder.write_all(bytes),
        }
    }

    /// Formats `rows` rows of about `width` fields in parallel, while writing those before.
    pub fn write_rows(
        &mut self,
        rows: usize,
        width: usize,
        format: impl Fn(usize, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let step = (FIELDS_PER_TASK / width.max(1)).max(1);
        let tasks: Vec<Range<usize>> =
            (0..rows).step_by(step).map(|first| first..rows.min(first + step)).collect();
        let (mut ready, mut spare) = (Vec::<Vec<u8>>::new(), Vec::<Vec<u8>>::new());
        for wave in tasks.chunks(TASKS_PER_THREAD * rayon::current_num_threads()).chain([&[][..]]) {
            spare.resize(wave.len(), Vec::new());
            let fill = |(slot, rows): (&mut Vec<u8>, &Range<usize>)| {
                // Out of its slot, so that threads do not share the cache line that holds its length.
                let mut text = mem::take(slot);
                text.clear();
                rows.clone().for_each(|row| format(row, &mut text));
                *slot = text;
            };
            let write = || ready.iter().try_for_each(|text| self.write(text));
            rayon::join(write, || spare.par_iter_mut().zip(wave).with_max_len(1).for_each(fill)).0?;
            mem::swap(&mut ready, &mut spare);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.into_file()?.map_or(Ok(()), AtomicFile::commit)
    }

    /// Writes what is left, and gives up the file, if it is one, uncommitted.
    pub fn into_file(self) -> Result<Option<AtomicFile>> {
        Ok(match self {
            Self::Stdout => io::stdout().flush().map(|()| None)?,
            Self::Plain(file) => Some(file),
            Self::Gzip(encoder) => Some(encoder.finish()?),
            #[cfg(feature = "formats")]
            Self::Zstd(encoder) => Some(encoder.finish()?),
        })
    }
}
