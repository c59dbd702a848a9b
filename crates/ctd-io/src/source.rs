//! Opens a path as a stream of unpacked bytes.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Any archive may unpack to this many bytes,
const FREE_UNPACKED: u64 = 1 << 30;
/// and a larger one to this many times its size. Edge lists shrink about fourfold.
const MAX_UNPACK_RATIO: u64 = 200;
/// The memory that an xz stream may ask for, in KiB; `xz -9` needs a sixteenth of it.
const XZ_MEMORY_KIB: u32 = 1 << 20;

pub(crate) type Stream = Box<dyn Read + Send>;

/// Opens a file, or standard input for `-`. gzip, zstd and xz are known by their first bytes.
pub(crate) fn open(path: &Path) -> io::Result<Stream> {
    let raw: Stream =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (magic, raw) = peek(raw, 6)?;
    let packed = Arc::new(AtomicU64::new(0));
    let counted = |raw| BufReader::with_capacity(1 << 16, Counted { raw, count: packed.clone() });
    let (kind, inner): (_, Stream) = match magic[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::bufread::MultiGzDecoder::new(counted(raw)))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            ("zstd", Box::new(zstd::Decoder::with_buffer(counted(raw))?))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0] => {
            ("xz", Box::new(lzma_rust2::XzReader::new_mem_limit(counted(raw), true, XZ_MEMORY_KIB)))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A'] => {
            return Err(io::Error::other("bzip2 is not supported; unpack the file first"));
        }
        _ => return Ok(raw),
    };
    Ok(Box::new(Unpacked { kind, inner, packed, unpacked: 0 }))
}

/// As [`open`], with enough of the first bytes to tell a format. A folder has none.
pub(crate) fn open_with_head(path: &Path) -> io::Result<(Vec<u8>, Stream)> {
    peek(if path.is_dir() { Box::new(io::empty()) } else { open(path)? }, 64)
}

/// The first `count` bytes, or all if there are fewer, and the stream with them put back.
fn peek(mut stream: Stream, count: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// The most bytes that an archive of `packed` bytes may hold.
pub(crate) fn unpack_limit(packed: u64) -> u64 {
    FREE_UNPACKED.max(packed.saturating_mul(MAX_UNPACK_RATIO))
}

/// The extension in lower case, and the one for compression that follows it.
pub(crate) fn extensions(path: &Path) -> (String, Option<&'static str>) {
    let last = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match ["gz", "zst", "xz"].into_iter().find(|packing| *packing == last(path)) {
        Some(packing) => (last(&path.with_extension("")), Some(packing)),
        None => (last(path), None),
    }
}

struct Counted {
    raw: Stream,
    count: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.raw.read(buffer).inspect(|&read| _ = self.count.fetch_add(read as u64, Relaxed))
    }
}

struct Unpacked {
    kind: &'static str,
    inner: Stream,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer).map_err(|error| {
            io::Error::new(error.kind(), format!("the {} data is damaged or cut short ({error})", self.kind))
        })?;
        self.unpacked += read as u64;
        if self.unpacked > unpack_limit(self.packed.load(Relaxed)) {
            return Err(io::Error::other(format!(
                "the archive unpacks to over {MAX_UNPACK_RATIO} times its size; if that is right, unpack it first"
            )));
        }
        Ok(read)
    }
}
