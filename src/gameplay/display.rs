//! What a game asks of its window.

use crate::world::World;

/// When the window hides the cursor and holds it, so that the mouse turns the view. A menu and the console always free it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CursorMode {
    /// From a click in the game until Escape.
    #[default]
    OnClick,
    /// At once, and again whenever a menu closes. After Escape or a switch to another window, it waits for a click.
    Captured,
    /// Never. Clicks still reach the game.
    Free,
}

#[derive(Default)]
struct Display {
    is_fullscreen: bool,
    cursor: CursorMode,
}

impl World {
    /// Has the window cover its screen, without a border, or return to its size.
    pub fn set_fullscreen(&mut self, is_fullscreen: bool) {
        self.resource_mut::<Display>().is_fullscreen = is_fullscreen;
    }

    /// What was last asked for. A host with a window of its own follows it.
    pub fn is_fullscreen(&self) -> bool {
        self.resource::<Display>().is_some_and(|display| display.is_fullscreen)
    }

    /// Changes when the cursor is captured. It lasts across maps.
    pub fn set_cursor_mode(&mut self, mode: CursorMode) {
        self.resource_mut::<Display>().cursor = mode;
    }

    /// When the cursor is captured.
    pub fn cursor_mode(&self) -> CursorMode {
        self.resource::<Display>().map(|display| display.cursor).unwrap_or_default()
    }
}
