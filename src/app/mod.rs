//! A window with a game thread behind it.
//!
//! The window system keeps the main thread and only forwards input, so dragging the window stops nothing. The game
//! runs on a thread of its own, and the renderer on a third.

mod event;
mod stage;
mod window;

pub use event::{Button, Event, Key};
pub use stage::{EventSender, Stage};
pub use window::{AppError, WindowOptions, run};
