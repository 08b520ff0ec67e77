//! The C heap's settings under a software adapter.
#![allow(unsafe_code, reason = "it calls the C library")]

/// The size of each of a thread's heaps. With this much padding, glibc unmaps none of them.
const HEAP_BYTES: libc::c_int = 64 << 20;

/// Mesa's software rasteriser frees its triangle bins after every frame, and glibc hands them back to the kernel, so a
/// fifth of a large frame goes on page faults. This makes glibc keep them, for the whole process: see mallopt(3).
pub(super) fn keep_freed_memory() {
    // SAFETY: both take no pointer, and set a number that is valid old or new. Other threads read it without a lock,
    // as they do the thresholds that `free` itself adjusts.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, HEAP_BYTES);
        // Padding stops this threshold from rising by itself, so it is set to where it could have risen.
        libc::mallopt(libc::M_MMAP_THRESHOLD, HEAP_BYTES / 2);
    }
}
