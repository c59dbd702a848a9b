//! The allocator's habits, which buy speed with memory that a stated limit cannot spare.

/// Under this limit, huge pages that are only partly used would take a good share of it.
const LEAST_FOR_HUGE_PAGES: u64 = 2_000_000_000;

/// `mi_option_purge_delay` in mimalloc's header, for which its bindings have no name.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;

/// Has freed memory given back at once and, under a small `limit`, does without huge pages.
pub fn keep_within(limit: u64) {
    // SAFETY: it stores a number, and no other thread has been started.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, 0) };
    if limit < LEAST_FOR_HUGE_PAGES {
        #[cfg(target_os = "linux")]
        // SAFETY: it sets a flag of this process, and takes no pointer.
        let _ = unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize) };
    }
}
