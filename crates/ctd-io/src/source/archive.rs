//! zip and tar archives of one file. It is unpacked whole, since a second one may follow it.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use super::packing::{Meter, damaged};
use super::stream::{Stream, bytes_of};
use crate::Fault;
use crate::error::{listed, quoted};
use crate::feature::with_formats;

#[derive(Clone, Copy)]
pub(super) enum Archive {
    Zip,
    Tar,
}

pub(super) enum Contents {
    OneFile {
        name: PathBuf,
        bytes: Vec<u8>,
    },
    /// The bytes of a zip archive of several NumPy arrays, which is a format of its own.
    Arrays(Vec<u8>),
}

impl Archive {
    pub fn of(head: &[u8]) -> Option<Self> {
        let is_tar = matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0"));
        if head.starts_with(b"PK\x03\x04") { Some(Self::Zip) } else { is_tar.then_some(Self::Tar) }
    }

    pub fn open(self, stream: Stream, packed: &Meter) -> Result<Contents, Fault> {
        match self {
            Self::Zip => with_formats!("zip or .npz", open_zip(bytes_of(stream)?, packed)),
            Self::Tar => with_formats!("tar", open_tar(stream)),
        }
    }
}

/// Whether a file is not one of those that macOS adds to an archive.
fn is_data(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or_default();
    !(file.is_empty() || name.starts_with("__MACOSX/") || file.starts_with("._") || file == ".DS_Store")
}

fn not_one(names: &[String]) -> Fault {
    if names.is_empty() {
        return Fault::Empty { what: "files in the archive" };
    }
    Fault::SeveralFiles { names: listed(names.iter().map(|name| quoted(name))) }
}

#[cfg(feature = "formats")]
fn open_zip(bytes: Vec<u8>, packed: &Meter) -> Result<Contents, Fault> {
    let broken = |error| damaged("zip", io::Error::from(error));
    let mut zip = zip::ZipArchive::new(Cursor::new(&bytes[..])).map_err(broken)?;
    let all: Vec<String> = zip.file_names_raw().map(|name| String::from_utf8_lossy(name).into()).collect();
    let has = |ending: &str| all.iter().any(|name| name.ends_with(ending));
    if has("xl/workbook.xml") || has("xl/workbook.bin") {
        return Err(Fault::EXCEL);
    }
    if has("mimetype") && has("content.xml") {
        return Err(Fault::Foreign { format: "an OpenDocument file", export: "save the sheet as CSV" });
    }
    if has("/data.pkl") {
        return Err(Fault::Foreign { format: "a PyTorch file", export: "write the array with numpy.save" });
    }
    let names: Vec<String> = all.iter().filter(|name| is_data(name)).cloned().collect();
    match (all.iter().position(|name| is_data(name)), &names[..]) {
        (Some(index), [name]) => {
            let member = packed.limit(zip.by_index(index).map_err(broken)?);
            let bytes = bytes_of(member).map_err(|error| damaged("zip", error))?;
            Ok(Contents::OneFile { name: name.into(), bytes })
        }
        _ if has("format.npy") || has("indptr.npy") => Ok(Contents::Arrays(bytes)),
        _ => Err(not_one(&names)),
    }
}

#[cfg(feature = "formats")]
fn open_tar(stream: Stream) -> Result<Contents, Fault> {
    let broken = |error| damaged("tar", error);
    let mut archive = tar::Archive::new(stream);
    let (mut names, mut bytes) = (Vec::new(), Vec::new());
    for entry in archive.entries().map_err(broken)? {
        let entry = entry.map_err(broken)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if !entry.header().entry_type().is_file() || !is_data(&name) {
            continue;
        }
        if names.is_empty() {
            let size = entry.size();
            bytes = bytes_of(entry)?;
            if (bytes.len() as u64) < size {
                return Err(broken(io::ErrorKind::UnexpectedEof.into()).into());
            }
        }
        names.push(name);
    }
    // Packing around the archive checks its sum on reaching the end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    match &names[..] {
        [name] => Ok(Contents::OneFile { name: Path::new(name).into(), bytes }),
        _ => Err(not_one(&names)),
    }
}
