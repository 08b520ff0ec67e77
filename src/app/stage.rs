use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError};
use glam::{UVec2, Vec2};

use crate::{
    command::FrameStats,
    input::{Event, TextRequests},
    render::Renderer,
};

/// A frame is never said to be longer than this, so that a stall makes the game neither jump nor catch up.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// The pace while nothing is presented, and so nothing else would hold the game back.
const HIDDEN_FRAME: Duration = Duration::from_micros(16_667);

/// The event thread's end of a [`Stage`]. Dropping it closes the stage.
#[derive(Clone, Debug)]
pub struct EventSender(Sender<ToGame>);

enum ToGame {
    Event(Event),
    Dropped(PathBuf),
}

/// What only the window's own thread can do.
pub(super) enum ToWindow {
    End,
    CaptureCursor(bool),
    Fullscreen(bool),
    SetTitle(String),
    Text(TextRequests),
    MakeSurface,
}

impl EventSender {
    /// Queues an event for the game's next frame. It never waits.
    pub fn send(&self, event: Event) {
        // A game that has ended wants no more.
        _ = self.0.send(ToGame::Event(event));
    }

    /// The same, for a file that was dropped on the window.
    pub fn drop_file(&self, file: PathBuf) {
        _ = self.0.send(ToGame::Dropped(file));
    }
}

/// The game thread's end of a window: its renderer, its input and its clock.
///
/// Each frame is [`next_frame`](Self::next_frame), the game's own work, and then [`Renderer::end_frame`]. Input is
/// thus read after the wait for the render thread, when it is freshest.
#[derive(Debug)]
pub struct Stage {
    /// Draws to the window.
    pub renderer: Renderer,
    pub(super) input: Input,
}

/// All of a stage but its renderer.
pub(super) struct Input {
    inbox: Receiver<ToGame>,
    pub events: Vec<Event>,
    dropped_files: Vec<PathBuf>,
    pub size: UVec2,
    pub tell_window: Box<dyn Fn(ToWindow) + Send>,
    last_frame: Option<Instant>,
    caret: Option<[Vec2; 2]>,
    is_closed: bool,
}

impl Stage {
    /// A stage for an event loop of your own. [`run`](super::run) has winit's.
    pub fn new(renderer: Renderer, size: UVec2) -> (Self, EventSender) {
        let (sender, inbox) = crossbeam_channel::unbounded();
        let input = Input {
            inbox,
            events: Vec::new(),
            size,
            dropped_files: Vec::new(),
            tell_window: Box::new(drop),
            last_frame: None,
            caret: None,
            is_closed: false,
        };
        (Self { renderer, input }, EventSender(sender))
    }

    /// Takes in the input so far, and returns the seconds since the last frame; `None` once the window is closing.
    pub fn next_frame(&mut self) -> Option<f32> {
        self.input.next_frame(self.renderer.stats())
    }

    /// This frame's input, in order. Resizes are folded into [`size`](Self::size).
    pub fn events(&self) -> &[Event] {
        &self.input.events
    }

    /// The files that were dropped on the window in this frame.
    pub fn dropped_files(&self) -> &[PathBuf] {
        &self.input.dropped_files
    }

    /// Sleeps until there is input, or for this long at most. The next frame's seconds leave the sleep out.
    pub fn wait_for_input(&mut self, most: Duration) {
        let mut select = Select::new();
        select.recv(&self.input.inbox);
        _ = select.ready_timeout(most);
        self.input.last_frame = None;
    }

    /// Changes the window's title.
    pub fn set_title(&self, title: impl Into<String>) {
        (self.input.tell_window)(ToWindow::SetTitle(title.into()));
    }

    /// Copies, pastes and places the input method for text fields. Call it after each frame that has them.
    pub fn serve_text(&mut self, requests: TextRequests) {
        self.input.serve_text(requests);
    }

    /// The window's latest size in pixels. It has no area while the window is minimised.
    pub fn size(&self) -> UVec2 {
        self.input.size
    }

    /// Has the window cover its screen, without a border, or return to its size.
    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        (self.input.tell_window)(ToWindow::Fullscreen(is_fullscreen));
    }

    /// Hides the cursor and holds it, or lets it go. Meanwhile the mouse sends [`Event::MouseMoved`].
    pub fn capture_cursor(&self, captures: bool) {
        (self.input.tell_window)(ToWindow::CaptureCursor(captures));
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("size", &self.size).finish_non_exhaustive()
    }
}

impl Input {
    pub fn serve_text(&mut self, requests: TextRequests) {
        let has_moved = std::mem::replace(&mut self.caret, requests.caret) != requests.caret;
        if has_moved || requests.wants_paste || requests.copied.is_some() {
            (self.tell_window)(ToWindow::Text(requests));
        }
    }

    pub fn next_frame(&mut self, stats: &FrameStats) -> Option<f32> {
        if let Some(last) = self.last_frame.filter(|_| stats.frame > 0 && stats.views_drawn == 0) {
            std::thread::sleep(HIDDEN_FRAME.saturating_sub(last.elapsed()));
        }
        self.events.clear();
        self.dropped_files.clear();
        while !self.is_closed {
            match self.inbox.try_recv() {
                Ok(ToGame::Event(Event::CloseRequested)) | Err(TryRecvError::Disconnected) => self.is_closed = true,
                Ok(ToGame::Event(Event::Resized(size))) => self.size = size,
                Ok(ToGame::Event(event)) => self.events.push(event),
                Ok(ToGame::Dropped(file)) => self.dropped_files.push(file),
                Err(TryRecvError::Empty) => {
                    let now = Instant::now();
                    return Some(
                        self.last_frame.replace(now).map_or(0.0, |last| (now - last).min(LONGEST_FRAME).as_secs_f32()),
                    );
                }
            }
        }
        None
    }
}
