//! What a user does at a window or with a gamepad, as plain data.

mod event;
mod text;

pub use event::{Button, Event, Key, PadControl};
pub use text::TextRequests;
