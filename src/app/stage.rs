use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TryRecvError};
use glam::UVec2;

use super::Event;
use crate::render::Renderer;

/// A frame is never said to be longer than this, so that a stall makes the game neither jump nor catch up.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// The pace while nothing is presented, and so nothing else would hold the game back.
const HIDDEN_FRAME: Duration = Duration::from_micros(16_667);

/// The event thread's end of a [`Stage`]. Dropping it closes the stage.
#[derive(Clone, Debug)]
pub struct EventSender(Sender<Event>);

impl EventSender {
    /// Queues an event for the game's next frame. It never waits.
    pub fn send(&self, event: Event) {
        // A game that has ended wants no more.
        _ = self.0.send(event);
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
    inbox: Receiver<Event>,
    events: Vec<Event>,
    size: UVec2,
    last_frame: Option<Instant>,
    is_closed: bool,
}

impl Stage {
    /// A stage for an event loop of your own. [`run`](super::run) has winit's.
    pub fn new(renderer: Renderer, size: UVec2) -> (Self, EventSender) {
        let (sender, inbox) = crossbeam_channel::unbounded();
        (Self { renderer, inbox, events: Vec::new(), size, last_frame: None, is_closed: false }, EventSender(sender))
    }

    /// Takes in the input so far, and returns the seconds since the last frame; `None` once the window is closing.
    pub fn next_frame(&mut self) -> Option<f32> {
        let stats = self.renderer.stats();
        if let Some(last) = self.last_frame.filter(|_| stats.frame > 0 && stats.views_drawn == 0) {
            std::thread::sleep(HIDDEN_FRAME.saturating_sub(last.elapsed()));
        }
        self.events.clear();
        while !self.is_closed {
            match self.inbox.try_recv() {
                Ok(Event::CloseRequested) | Err(TryRecvError::Disconnected) => self.is_closed = true,
                Ok(Event::Resized(size)) => self.size = size,
                Ok(event) => self.events.push(event),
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

    /// This frame's input, in order. Resizes are folded into [`size`](Self::size).
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The window's latest size in pixels. It has no area while the window is minimised.
    pub fn size(&self) -> UVec2 {
        self.size
    }
}
