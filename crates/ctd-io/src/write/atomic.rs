//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempPath;

use crate::Result;
use crate::error::in_file;

/// A [`Turn`] lasts two renames, so one that lasts this long was left behind by a crash.
const LONGEST_TURN: Duration = Duration::from_secs(5);

/// The temporary files that exist now. They are made and renamed under this lock.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the temporary file of every [`AtomicFile`] that is not committed, and blocks all others for good.
///
/// Call it from the thread that hears of an interrupt, just before the process exits. It takes a
/// lock, so it must not run inside a raw signal handler.
pub fn remove_unfinished_files() {
    let mut unfinished = unfinished();
    unfinished.drain(..).for_each(|path| _ = fs::remove_file(path));
    std::mem::forget(unfinished);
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

    /// Puts the file in place, once it is on the disk.
    pub fn commit(mut self) -> Result<()> {
        self.sync()?;
        self.rename(&mut unfinished())?;
        self.sync_folder();
        Ok(())
    }

    /// The same for a file that is described by the one at `beside`. That becomes `description`, or goes.
    ///
    /// The two are never from different runs, even if those end at the same time or in a crash.
    pub(crate) fn commit_with(mut self, beside: &Path, mut description: Option<Self>) -> Result<()> {
        if self.pending.is_none() {
            return description.map_or(Ok(()), Self::commit);
        }
        self.sync()?;
        description.iter().try_for_each(Self::sync)?;
        let mut unfinished = unfinished();
        let turn = in_file(beside, || Ok(Turn::wait(beside)?))?;
        let earlier = description.as_ref().map_or(Some(beside), |file| Some(&file.pending.as_ref()?.1));
        if let Some(earlier) = earlier.filter(|earlier| earlier.is_file()) {
            in_file(beside, || Ok(fs::remove_file(earlier)?))?;
        }
        self.rename(&mut unfinished)?;
        description.iter_mut().try_for_each(|file| file.rename(&mut unfinished))?;
        drop((turn, unfinished));
        self.sync_folder();
        Ok(())
    }

    fn sync(&self) -> Result<()> {
        match self.pending.as_ref().map(|_| self.file.sync_all()) {
            // Some file systems cannot.
            Some(Err(cause)) if !matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
                in_file(&self.path, || Err(cause.into()))
            }
            _ => Ok(()),
        }
    }

    fn rename(&mut self, unfinished: &mut Vec<PathBuf>) -> Result<()> {
        let Some((temporary, target)) = self.pending.take() else { return Ok(()) };
        unfinished.retain(|path| *path != *temporary);
        in_file(&self.path, || Ok(temporary.persist(target).map_err(io::Error::from)?))
    }

    /// Makes the rename last, where the system lets a folder be synced.
    fn sync_folder(&self) {
        if let Some(folder) = fs::canonicalize(&self.path).ok().as_deref().and_then(Path::parent) {
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
    }
}

/// One process's turn to replace a pair of files. It is a file, since network file systems may have no locks.
struct Turn(PathBuf);

impl Turn {
    fn wait(path: &Path) -> io::Result<Self> {
        let mut marker = path.as_os_str().to_owned();
        marker.push(".lock");
        let started = Instant::now();
        loop {
            match File::create_new(&marker) {
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause),
                Err(_) if started.elapsed() < LONGEST_TURN => std::thread::sleep(Duration::from_millis(1)),
                _ => return Ok(Self(marker.into())),
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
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
