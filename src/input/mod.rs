//! What a user does at a window or with a gamepad, as plain data.

mod event;

pub use event::{Button, Event, Key, PadControl};
