//! Ctrl-C, and a request to terminate. A command with peers to tell or a capture to end is asked to stop; any other is
//! ended at once, but never while it writes a file.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// What shells report for a program that Ctrl-C has ended.
pub const STATUS: u8 = 130;

/// A command that was asked to stop has this long, or until a second Ctrl-C.
const GRACE: Duration = Duration::from_secs(10);

static HAS_COME: AtomicBool = AtomicBool::new(false);
static IS_AWAITED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

pub fn install() {
    // Without a handler, the system's own ends the program.
    _ = ctrlc::set_handler(|| {
        if HAS_COME.swap(true, Relaxed) || !IS_AWAITED.load(Relaxed) {
            end();
        }
        std::thread::spawn(|| {
            std::thread::sleep(GRACE);
            end();
        });
    });
}

/// The caller promises to look at [`has_come`] from now on.
pub fn listen() {
    IS_AWAITED.store(true, Relaxed);
}

pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}

pub fn put_off<T>(work: impl FnOnce() -> T) -> T {
    let _held = WRITING.lock();
    work()
}

fn end() -> ! {
    let _held = WRITING.lock();
    if io::stderr().is_terminal() {
        // Wipes a progress bar.
        _ = io::stderr().write_all(b"\r\x1b[K");
    }
    // SAFETY: it has no precondition. `exit` would run a driver's destructors under the threads that still use it.
    unsafe { libc::_exit(STATUS.into()) }
}
