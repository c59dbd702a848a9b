//! The limit on memory, and refusing work that would pass it.

use std::fs;
use std::path::Path;

use crate::{Error, Result};

/// Bytes that any machine can spare.
const SMALL: u64 = 1 << 26;

/// Fails if `what` needs more bytes than are `allowed` or, without such a limit, than are [`free`].
pub fn check(what: &'static str, needed: u64, allowed: Option<u64>, remedy: &'static str) -> Result<()> {
    // Asking the system what is free takes longer than a small query.
    match allowed.unwrap_or_else(|| if needed < SMALL { needed } else { free() }) {
        allowed if needed <= allowed => Ok(()),
        allowed => Err(Error::Memory { what, needed, allowed, remedy }),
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
