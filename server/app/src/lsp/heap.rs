//! Gives freed memory back to the system.

/// glibc keeps what an analysis freed, which would be most of an idle server's size.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn trim() {
    // SAFETY: it takes the allocator's own locks, and touches no memory that is in use.
    #[expect(unsafe_code)]
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn trim() {}
