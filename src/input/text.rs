use glam::Vec2;

/// What text fields want of the window system after a frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TextRequests {
    /// To be put on the clipboard.
    pub copied: Option<String>,
    /// Whether the clipboard's text is to be sent, as [`Event::Text`](super::Event::Text).
    pub wants_paste: bool,
    /// The corners of the caret in pixels, while a field has the keyboard. An input method is on only then.
    pub caret: Option<[Vec2; 2]>,
}
