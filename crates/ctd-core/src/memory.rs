//! The limit on memory, and refusing work that would pass it.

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

/// What the machine has available, or the container if that is less.
pub fn free() -> u64 {
    if !sysinfo::IS_SUPPORTED_SYSTEM {
        return u64::MAX;
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // A container's own "free" counts its page cache as taken, though that would be given up.
    let container =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(container)
}
