//! Opens a path as a stream of unpacked bytes.

mod archive;
mod packing;
mod steady;
mod stream;

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use archive::{Archive, Contents};
pub(crate) use packing::unpack_limit;
use packing::{Meter, Packing};
#[cfg(feature = "parquet")]
pub(crate) use steady::Stamp;
pub(crate) use steady::SteadyFile;

pub(crate) use stream::{Stream, bytes_of, decoded};

use crate::Fault;

/// Enough of the start to tell a format, even behind a long comment.
const HEAD_BYTES: u64 = 1 << 15;
/// As in `edges.csv.gz` inside `data.tar.xz`. An archive that holds itself has no end.
const MAX_LAYERS: usize = 3;

/// A file, standard input or a folder, with its packing taken off.
pub(crate) struct Input {
    pub path: PathBuf,
    /// In lower case. It is that of the file inside, if this is an archive.
    pub extension: String,
    /// The first bytes of `stream`. A folder has none.
    pub head: Vec<u8>,
    /// Whether the bytes are those at `path`, so that they can be read from there in any order.
    pub is_plain_file: bool,
    pub stream: Stream,
    /// All of `stream`, if opening it took that.
    held: Option<Shared>,
}

/// Bytes whose clones are no copies.
#[derive(Clone)]
pub(crate) struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Input {
    /// `-` is standard input. Packing and archives are known by their first bytes.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let is_piped = path == Path::new("-");
        let raw: Stream = match path {
            _ if is_piped => Box::new(io::stdin()),
            _ if path.is_dir() => Box::new(io::empty()),
            _ => Box::new(SteadyFile::open(path)?),
        };
        let packed = Meter::default();
        let (mut head, mut stream) = peek(packed.count(raw))?;
        let (mut extension, mut is_plain_file) = (extensions(path).0, !is_piped && path.is_file());
        let mut held = None;
        for _ in 0..MAX_LAYERS {
            let inner = if let Some(packing) = Packing::of(&head) {
                packed.limit(packing.unpack(stream)?)
            } else if let Some(archive) = Archive::of(&head) {
                match archive.open(stream, &packed)? {
                    Contents::OneFile { name, bytes } => {
                        if name.extension().is_some() {
                            extension = extensions(&name).0;
                        }
                        Box::new(Cursor::new(bytes))
                    }
                    Contents::Arrays(zip) => {
                        stream = Box::new(Cursor::new(held.insert(Shared(zip.into())).clone()));
                        break;
                    }
                }
            } else {
                break;
            };
            (head, stream) = peek(inner)?;
            is_plain_file = false;
        }
        Ok(Self { path: path.into(), extension, head, is_plain_file, stream, held })
    }

    pub fn into_bytes(self) -> io::Result<Shared> {
        self.held.map_or_else(|| Ok(Shared(bytes_of(self.stream)?.into())), Ok)
    }

    /// Whether the head is all that there is.
    pub fn is_short(&self) -> bool {
        (self.head.len() as u64) < HEAD_BYTES
    }
}

/// The first bytes, and the stream with them put back.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// The extension in lower case, and the last of those for packing that follow it.
pub(crate) fn extensions(path: &Path) -> (String, Option<&'static str>) {
    const PACKINGS: [&str; 7] = ["gz", "zst", "xz", "bz2", "zip", "tar", "tgz"];
    let last = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match PACKINGS.into_iter().find(|packing| *packing == last) {
        Some(packing) => (extensions(&path.with_extension("")).0, Some(packing)),
        None => (last, None),
    }
}

/// The file that has another `extension` and goes with `path`: `map.prj` for `map.asc` or `map.asc.gz`.
pub(crate) fn beside(path: &Path, extension: &str) -> PathBuf {
    match extensions(path).1 {
        Some(_) => beside(&path.with_extension(""), extension),
        None => path.with_extension(extension),
    }
}
