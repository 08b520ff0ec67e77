use glam::{UVec2, Vec2};

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// A key, by what the keyboard's layout makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Key {
    /// In lower case. Space is one too.
    Character(char),
    Escape,
    Shift,
}

/// Something that the user or the window system did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The window has this size now, in pixels.
    Resized(UVec2),
    /// The cursor is here now, in pixels from the top left.
    CursorMoved(Vec2),
    /// A button went down (`true`) or up.
    Button(Button, bool),
    /// A key went down (`true`) or up.
    Key(Key, bool),
    /// The wheel turned this many notches away from the user.
    Scrolled(f32),
    /// The user wants the window closed.
    CloseRequested,
}
