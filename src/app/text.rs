//! The clipboard and the input method, on the window's thread.

use winit::{
    dpi::{PhysicalPosition, PhysicalSize},
    window::Window,
};

use super::{EventSender, keyboard::typed};
use crate::input::TextRequests;

/// Each pasted character is an event, so a paste ends after this many.
const LONGEST_PASTE: usize = 1 << 16;

#[derive(Default)]
pub(super) struct TextServices {
    /// Opened at its first use. On X11 it must stay open for what was copied to last.
    clipboard: Option<arboard::Clipboard>,
    is_ime_allowed: bool,
}

impl TextServices {
    pub fn serve(&mut self, requests: TextRequests, window: &Window, events: &EventSender) {
        if std::mem::replace(&mut self.is_ime_allowed, requests.caret.is_some()) != self.is_ime_allowed {
            window.set_ime_allowed(self.is_ime_allowed);
        }
        if let Some([min, max]) = requests.caret {
            window.set_ime_cursor_area(
                PhysicalPosition::new(min.x, min.y),
                PhysicalSize::new(max.x - min.x, max.y - min.y),
            );
        }
        if let Some(text) = requests.copied {
            self.clipboard().into_iter().for_each(|clipboard| _ = clipboard.set_text(&text));
        }
        if requests.wants_paste
            && let Some(Ok(text)) = self.clipboard().map(arboard::Clipboard::get_text)
        {
            typed(&text).take(LONGEST_PASTE).for_each(|event| events.send(event));
        }
    }

    fn clipboard(&mut self) -> Option<&mut arboard::Clipboard> {
        self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
        self.clipboard.as_mut()
    }
}
