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

/// A key, by what the keyboard's layout has on it. A layout without Latin letters counts as the American one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Key {
    /// In lower case. Space is one too.
    Character(char),
    /// F1 is 1.
    Function(u8),
    Escape,
    Enter,
    Tab,
    Backspace,
    Delete,
    Home,
    End,
    Up,
    Down,
    Left,
    Right,
    Shift,
    Control,
    Alt,
}

/// A gamepad's button, trigger, or one direction of a stick. Right and up are positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum PadControl {
    South,
    East,
    West,
    North,
    Up,
    Down,
    Left,
    Right,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    LeftStick,
    RightStick,
    Select,
    Start,
    LeftX,
    LeftY,
    RightX,
    RightY,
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
    /// A key went down (`true`) or up. Holding it repeats only the keys that edit text.
    Key(Key, bool),
    /// This was typed.
    Text(char),
    /// The mouse has moved this far while the cursor is captured, in the device's own counts.
    MouseMoved(Vec2),
    /// A control of the gamepad with this number has this value now, from -1 or 0 to 1.
    Pad(usize, PadControl, f32),
    /// Another window has the keyboard now, so no key will be seen to go up.
    FocusLost,
    /// The screen has this many pixels to a point.
    Scaled(f32),
    /// The wheel turned this many notches away from the user.
    Scrolled(f32),
    /// The window has been uncovered, and is to be drawn again.
    Exposed,
    /// The user wants the window closed.
    CloseRequested,
    /// The next [`Key`](Self::Key) event is of the key that an American keyboard has this on. It is sent only where the
    /// layout has something else there.
    KeyPosition(Key),
    /// An input method shows this character after the last, as text that is still being composed. `None` clears that text.
    Preedit(Option<char>),
}
