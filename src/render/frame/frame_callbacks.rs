//! Wayland's frame callbacks. A driver's `present` waits for the last frame's, and a hidden window gets none. So the render
//! thread waits for it first, and gives up in time.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

/// A window that has had no callback for this long is taken to be hidden.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Due,
    Awaited,
    GivenUp,
}

pub(crate) struct FrameCallbacks {
    /// Asks for a callback for the frame that is about to be presented.
    request: Box<dyn Fn() + Send + Sync>,
    state: Mutex<State>,
    changed: Condvar,
}

impl FrameCallbacks {
    #[cfg(feature = "window")]
    pub fn new(request: impl Fn() + Send + Sync + 'static) -> Self {
        Self { request: Box::new(request), state: Mutex::default(), changed: Condvar::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The window's thread calls it for each callback. Returns whether the window has missed frames, and must be drawn again.
    #[cfg(feature = "window")]
    pub fn note_callback(&self) -> bool {
        let was = std::mem::take(&mut *self.state());
        self.changed.notify_one();
        was != State::Awaited
    }

    pub(super) fn is_hidden(&self) -> bool {
        *self.state() == State::GivenUp
    }

    /// Returns whether a frame can be presented, which it then must be.
    pub(super) fn await_turn(&self) -> bool {
        let waited = self.changed.wait_timeout_while(self.state(), PATIENCE, |state| *state == State::Awaited);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let is_due = *state == State::Due;
        *state = if is_due { State::Awaited } else { State::GivenUp };
        if is_due {
            (self.request)();
        }
        is_due
    }
}
