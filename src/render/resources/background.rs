//! Work that a frame need not wait for.

/// Runs it on the thread pool. In a browser that has no threads, and would leave it undone, so it runs at once.
pub(super) fn in_background(work: impl FnOnce() + Send + 'static) {
    if cfg!(target_family = "wasm") { work() } else { rayon::spawn(work) }
}
