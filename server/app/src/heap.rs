//! Getting the best from glibc's allocator. Elsewhere these do nothing.

/// Call it before any other thread starts.
pub(crate) fn tune() {
    // A syntax tree is freed as thousands of small blocks. The "fast bins" put off merging them until the
    // next large allocation, which then falls in a keystroke.
    // SAFETY: it only sets a number of the allocator's.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_MXFAST, 0);
    }
}

/// glibc keeps what an analysis freed, which would be most of an idle server's size.
pub(crate) fn trim() {
    // SAFETY: it takes the allocator's own locks, and touches no memory that is in use.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// For a process that ends soon. A thread's heap otherwise grows page by page, and each step stalls the others.
pub(crate) fn grow_in_large_steps() {
    // SAFETY: it only sets a number of the allocator's, under that one's lock.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
    }
}
