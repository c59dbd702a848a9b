//! The limit on memory, and refusing work that would pass it.

use std::fs;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Array, Error, Message, Result};

/// Bytes that any machine can spare.
const SMALL: u64 = 1 << 26;

/// In place of a remedy, where nothing would need less: an error then only suggests a higher limit.
pub const MORE_MEMORY: &str = "";

/// The bytes that some work may use, and those that it has taken. Clones share the account.
///
/// What is [reserved](Self::reserve) may steer choices. What is lent to [workers](Self::workers) depends
/// on the threads, so it is counted apart and steers nothing but their number.
#[derive(Clone, Debug)]
pub struct Budget {
    limit: u64,
    reserved: Arc<AtomicU64>,
    lent: Arc<AtomicU64>,
}

/// Bytes of a [`Budget`], which go back to it when this is dropped.
#[derive(Debug)]
#[must_use]
pub struct Reserved {
    account: Arc<AtomicU64>,
    bytes: u64,
}

/// Leave for some threads to hold a buffer each, until this is dropped.
#[derive(Debug)]
pub struct Workers {
    count: usize,
    _lent: Reserved,
}

impl Budget {
    /// One of `limit` bytes, none of them taken.
    pub fn new(limit: u64) -> Self {
        // No allocation can be larger.
        Self { limit: limit.min(isize::MAX as u64), reserved: Arc::default(), lent: Arc::default() }
    }

    /// All its bytes.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The bytes that are not reserved.
    pub fn spare(&self) -> u64 {
        self.limit - self.reserved.load(Relaxed)
    }

    /// Fails if `what` needs more `bytes` than are spare. The error counts what is reserved as needed
    /// too, so that it names a limit that would do.
    pub fn check(&self, what: &'static str, bytes: u64, remedy: impl Into<Message>) -> Result<()> {
        check(what, bytes.saturating_add(self.reserved.load(Relaxed)), Some(self.limit), remedy)
    }

    /// Takes `bytes` for `what`, or fails if they are not spare.
    pub fn reserve(&self, what: &'static str, bytes: u64, remedy: impl Into<Message>) -> Result<Reserved> {
        let take = |reserved: u64| reserved.checked_add(bytes).filter(|&total| total <= self.limit);
        match self.reserved.fetch_update(Relaxed, Relaxed, take) {
            Ok(_) => Ok(Reserved { account: self.reserved.clone(), bytes }),
            Err(reserved) => Err(Error::Memory {
                what,
                needed: bytes.saturating_add(reserved),
                allowed: self.limit,
                remedy: remedy.into(),
            }),
        }
    }

    /// As many workers as fit with a buffer of `each` bytes, but no more than there are `tasks` or threads.
    ///
    /// There is always a first, whose buffer is the caller's to reserve.
    #[doc(hidden)]
    pub fn workers(&self, tasks: usize, each: u64) -> Workers {
        let wanted = tasks.min(rayon::current_num_threads()).saturating_sub(1) as u64;
        let mut others = 0;
        let lend = |lent: u64| {
            others = wanted.min(self.spare().saturating_sub(lent) / each.max(1));
            Some(lent + others * each)
        };
        _ = self.lent.fetch_update(Relaxed, Relaxed, lend);
        Workers {
            count: 1 + others as usize,
            _lent: Reserved { account: self.lent.clone(), bytes: others * each },
        }
    }
}

impl Reserved {
    /// Gives back all but `bytes`.
    pub fn shrink_to(&mut self, bytes: u64) {
        let freed = self.bytes.saturating_sub(bytes);
        self.account.fetch_sub(freed, Relaxed);
        self.bytes -= freed;
    }

    /// An array of `items` that keeps these bytes for as long as it or a clone lives.
    pub fn holding<T>(self, items: impl Deref<Target = [T]> + Send + Sync + 'static) -> Array<T> {
        Array::holding(Held { items, _reserved: self })
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

struct Held<B> {
    items: B,
    _reserved: Reserved,
}

impl<B: Deref> Deref for Held<B> {
    type Target = B::Target;

    fn deref(&self) -> &B::Target {
        &self.items
    }
}

impl Workers {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.count
    }
}

/// Fails if `what` needs more bytes than are `allowed` or, without such a limit, than are [`free`].
pub fn check(
    what: &'static str,
    needed: u64,
    allowed: Option<u64>,
    remedy: impl Into<Message>,
) -> Result<()> {
    // Asking the system what is free takes longer than a small query.
    match allowed.unwrap_or_else(|| if needed < SMALL { needed } else { free() }) {
        allowed if needed <= allowed => Ok(()),
        allowed => Err(Error::Memory { what, needed, allowed, remedy: remedy.into() }),
    }
}

/// `length` zeros, or an error where the system would rather end the process.
pub fn zeros<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    let bytes = (length as u64).saturating_mul(size_of::<T>() as u64);
    bytemuck::try_zeroed_vec(length).map_err(|()| Error::OutOfMemory { bytes })
}

/// What the machine has available, or what the process's own limits leave if that is less.
pub fn free() -> u64 {
    if !sysinfo::IS_SUPPORTED_SYSTEM {
        return u64::MAX;
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let root = Path::new("/");
    [left_in_cgroups(root), left_of_address_space(root)]
        .into_iter()
        .flatten()
        .fold(system.available_memory(), u64::min)
}

/// The files in which one version of Linux's control groups keeps a group's limit and its use.
struct Cgroups {
    /// What `/proc/self/cgroup` calls the hierarchy.
    controller: &'static str,
    mount: &'static str,
    limit: &'static str,
    /// The line of `memory.stat` for memory other than the page cache, which would be given up.
    used: &'static str,
}

const CGROUPS: [Cgroups; 2] = [
    Cgroups { controller: "", mount: "sys/fs/cgroup", limit: "memory.max", used: "anon " },
    Cgroups {
        controller: "memory",
        mount: "sys/fs/cgroup/memory",
        limit: "memory.limit_in_bytes",
        used: "total_rss ",
    },
];

/// The least that the process's control group, or any above it, has left: Slurm and systemd nest them.
fn left_in_cgroups(root: &Path) -> Option<u64> {
    let mut left = Vec::new();
    for line in fs::read_to_string(root.join("proc/self/cgroup")).ok()?.lines() {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let is_listed = |version: &&Cgroups| controllers.split(',').any(|name| name == version.controller);
        let Some(version) = CGROUPS.iter().find(is_listed) else { continue };
        for folder in Path::new(group).ancestors().map(|group| root.join(version.mount).join(group)) {
            let used = || number_after(version.used, &folder.join("memory.stat")).unwrap_or(0);
            left.extend(
                number_after("", &folder.join(version.limit)).map(|limit| limit.saturating_sub(used())),
            );
        }
    }
    left.into_iter().min()
}

/// What `ulimit -v` and `ulimit -d` leave.
fn left_of_address_space(root: &Path) -> Option<u64> {
    let left = |(limit, used)| {
        let limit = number_after(limit, &root.join("proc/self/limits"))?;
        Some(limit.saturating_sub(1024 * number_after(used, &root.join("proc/self/status"))?))
    };
    [("Max address space", "VmSize:"), ("Max data size", "VmData:")].into_iter().filter_map(left).min()
}

/// The number that follows `label` at the start of a line of `file`; none for "max" or "unlimited".
fn number_after(label: &str, file: &Path) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn system(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    #[test]
    fn reserved_bytes_come_back_and_workers_share_the_rest() {
        let budget = Budget::new(100);
        let array = budget.reserve("an array", 60, "").unwrap().holding(vec![1u8]);
        assert!(matches!(
            budget.reserve("more", 41, ""),
            Err(Error::Memory { needed: 101, allowed: 100, .. })
        ));
        rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap().install(|| {
            let (first, second) = (budget.workers(99, 15), budget.workers(99, 15));
            assert_eq!((first.count(), second.count(), budget.spare()), (3, 1, 40));
            drop((first, array));
            assert_eq!([99, 2].map(|tasks| budget.workers(tasks, 15).count()), [7, 2]);
        });
        assert_eq!(budget.spare(), 100);
    }

    #[test]
    fn a_limit_above_the_own_group_counts() {
        let unified = system(&[
            ("proc/self/cgroup", "0::/slurm/job/step\n"),
            ("sys/fs/cgroup/slurm/memory.max", "9000\n"),
            ("sys/fs/cgroup/slurm/job/memory.max", "5000\n"),
            ("sys/fs/cgroup/slurm/job/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n"),
            ("sys/fs/cgroup/slurm/job/step/memory.max", "max\n"),
        ]);
        assert_eq!(left_in_cgroups(unified.path()), Some(4000));
        // A container sees its own group at the root, whatever that is called outside.
        let older = system(&[
            ("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "800\n"),
            ("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 300\n"),
        ]);
        assert_eq!(left_in_cgroups(older.path()), Some(500));
        assert_eq!(left_in_cgroups(system(&[("proc/self/cgroup", "0::/\n")]).path()), None);
    }

    #[test]
    fn the_address_space_in_use_is_taken_off_its_limit() {
        let root = system(&[
            (
                "proc/self/limits",
                "Max data size  unlimited  unlimited  bytes\nMax address space  10240  unlimited  bytes\n",
            ),
            ("proc/self/status", "VmSize:\t  4 kB\nVmData:\t  1 kB\n"),
        ]);
        assert_eq!(left_of_address_space(root.path()), Some(6144));
    }
}
