//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::Result;
use crate::error::in_file;

/// The temporary files that exist now. They are made and renamed under this lock.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the temporary file of every [`AtomicFile`] that is not committed.
///
/// Call it from the thread that hears of an interrupt, just before the process exits. It takes a
/// lock, so it must not run inside a raw signal handler.
pub fn remove_unfinished_files() {
    unfinished().drain(..).for_each(|path| _ = fs::remove_file(path));
}

/// An unbuffered file that takes the place of its path on [`commit`](Self::commit), and vanishes if dropped.
///
/// Devices and pipes, such as `/dev/null`, are written directly.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    path: PathBuf,
    /// The temporary file, and the real path that it will take.
    pending: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a file, and leaves any earlier one as it is.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            let earlier = fs::metadata(path).ok();
            let descriptor =
                ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name));
            if descriptor || earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
                return Ok(Self {
                    file: File::options().append(true).open(path)?,
                    path: path.into(),
                    pending: None,
                });
            }
            // Replace what a link points to, not the link.
            let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let folder = target.parent().unwrap_or(Path::new("."));
            let mut unfinished = unfinished();
            let create = |path: &Path| File::options().write(true).create_new(true).open(path);
            let (file, temporary) = tempfile::Builder::new()
                .prefix(".ctd-")
                .suffix(".part")
                .make_in(folder, create)?
                .into_parts();
            if let Some(earlier) = earlier {
                // Some file systems have no permissions to set.
                _ = file.set_permissions(earlier.permissions());
            }
            unfinished.push(temporary.to_path_buf());
            Ok(Self { file, path: path.into(), pending: Some((temporary, target)) })
        })
    }

    /// Writes a whole file at once.
    pub fn save(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let mut file = Self::create(&path)?;
        in_file(path.as_ref(), || Ok(file.write_all(bytes)?))?;
        file.commit()
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<()> {
        let Some((temporary, target)) = self.pending.take() else { return Ok(()) };
        let mut unfinished = unfinished();
        unfinished.retain(|path| *path != *temporary);
        in_file(&self.path, || Ok(temporary.persist(target).map_err(io::Error::from)?))
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Some((temporary, _)) = self.pending.take() {
            let mut unfinished = unfinished();
            unfinished.retain(|path| *path != *temporary);
            drop(temporary);
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
