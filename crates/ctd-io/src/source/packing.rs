//! Compressed streams, and the limit on what they may unpack to.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::bufread::GzDecoder;

use super::stream::Stream;
use crate::Fault;
use crate::feature::with_formats;

/// Any archive may unpack to this many bytes,
const FREE_UNPACKED: u64 = 1 << 30;
/// and a larger one to this many times its size. Edge lists shrink about fourfold.
const MAX_UNPACK_RATIO: u64 = 200;
/// The memory that an xz stream may ask for, in KiB; `xz -9` needs a sixteenth of it.
const XZ_MEMORY_KIB: u32 = 1 << 20;
/// The longest window that `zstd --long` writes, as a power of two.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS > 32 { 31 } else { 30 };

/// The most bytes that an archive of `packed` bytes may hold.
pub(crate) fn unpack_limit(packed: u64) -> u64 {
    FREE_UNPACKED.max(packed.saturating_mul(MAX_UNPACK_RATIO))
}

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Packing {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, b'A' | b'r', ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    fn word(self) -> &'static str {
        ["gzip", "zstd", "xz", "bzip2"][self as usize]
    }

    pub fn unpack(self, packed: Stream) -> Result<Stream, Fault> {
        let packed = BufReader::with_capacity(1 << 16, packed);
        let inner: Result<Stream, Fault> = match self {
            Self::Gzip => Ok(Box::new(GzipMembers(Some(GzDecoder::new(packed))))),
            Self::Zstd => with_formats!(self.word(), {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Ok(Box::new(decoder))
            }),
            Self::Xz => with_formats!(
                self.word(),
                Ok(Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, XZ_MEMORY_KIB)))
            ),
            Self::Bzip2 => {
                with_formats!(self.word(), Ok(Box::new(bzip2::bufread::MultiBzDecoder::new(packed))))
            }
        };
        Ok(Box::new(Unpacked { kind: self.word(), inner: inner? }))
    }
}

/// Blames an error on the packing, unless it is the file's own or the limit's.
pub(super) fn damaged(kind: &str, error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::ResourceBusy | ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => error,
        other => io::Error::new(other, format!("the {kind} data is damaged or cut short ({error})")),
    }
}

struct Unpacked {
    kind: &'static str,
    inner: Stream,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|error| damaged(self.kind, error))
    }
}

/// gzip's members one after another, past the zeros that tapes and tar pad them with.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Counts the bytes of the file itself, which every layer of packing is measured against.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<AtomicU64>);

impl Meter {
    pub fn count(&self, raw: Stream) -> Stream {
        Box::new(Counted { raw, meter: self.clone() })
    }

    /// `unpacked`, which fails once it has given more than the limit.
    pub fn limit<'a>(&self, unpacked: impl Read + Send + 'a) -> Box<dyn Read + Send + 'a> {
        Box::new(Limited { unpacked, given: 0, meter: self.clone() })
    }
}

struct Counted {
    raw: Stream,
    meter: Meter,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.raw.read(buffer).inspect(|&read| _ = self.meter.0.fetch_add(read as u64, Relaxed))
    }
}

struct Limited<R> {
    unpacked: R,
    given: u64,
    meter: Meter,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.unpacked.read(buffer)?;
        self.given += read as u64;
        if self.given > unpack_limit(self.meter.0.load(Relaxed)) {
            let refusal = format!(
                "the archive unpacks to over {MAX_UNPACK_RATIO} times its size; if that is right, unpack it first"
            );
            return Err(io::Error::new(ErrorKind::FileTooLarge, refusal));
        }
        Ok(read)
    }
}
