//! The main thread: winit's event loop.

use std::{sync::Arc, thread::JoinHandle};

use glam::{UVec2, Vec2};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy},
    keyboard::{self, NamedKey},
    window::{Window, WindowId},
};

use super::{Button, Event, EventSender, Key, Stage};
use crate::render::{RenderError, Renderer, RendererOptions};

/// Why a window could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum AppError {
    #[error("there is no display to open a window on: {0}")]
    NoDisplay(String),
    #[error("the window failed: {0}")]
    Window(String),
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// How a window opens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WindowOptions {
    /// Its title.
    pub title: String,
    /// Its size at first, in pixels.
    pub size: UVec2,
    /// How it is drawn.
    pub renderer: RendererOptions,
}

impl WindowOptions {
    /// A window of 1280 × 720 pixels.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), size: UVec2::new(1280, 720), renderer: RendererOptions::default() }
    }
}

/// Opens a window, runs `game` on a thread of its own, and returns what it returns. A panic in it goes on here.
///
/// Call it from the main thread, once: that is all that window systems allow.
pub fn run<T: Send + 'static>(
    options: &WindowOptions,
    game: impl FnOnce(Stage) -> T + Send + 'static,
) -> Result<T, AppError> {
    let event_loop = EventLoop::with_user_event().build().map_err(|error| {
        // winit puts its own source line before the cause.
        AppError::NoDisplay(error.to_string().rsplit(": ").next().unwrap_or_default().into())
    })?;
    let mut host = Host { options, game: Some(game), waker: event_loop.create_proxy(), running: None, outcome: None };
    let looped = event_loop.run_app(&mut host);
    host.finish();
    match host.outcome {
        Some(outcome) => Ok(outcome?.unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        None => Err(AppError::Window(looped.map_or_else(|error| error.to_string(), |()| "it never opened".into()))),
    }
}

struct Running<T> {
    events: EventSender,
    thread: JoinHandle<T>,
    /// Outlives the game thread's renderer, so that the window is dropped on this thread.
    window: Arc<Window>,
}

struct Host<'a, T, Game> {
    options: &'a WindowOptions,
    game: Option<Game>,
    waker: EventLoopProxy<GameEnded>,
    running: Option<Running<T>>,
    outcome: Option<Result<std::thread::Result<T>, AppError>>,
}

struct GameEnded;

/// Wakes the event loop however the game thread ends.
struct EndNotice(EventLoopProxy<GameEnded>);

impl Drop for EndNotice {
    fn drop(&mut self) {
        _ = self.0.send_event(GameEnded);
    }
}

impl<T: Send + 'static, Game: FnOnce(Stage) -> T + Send + 'static> Host<'_, T, Game> {
    fn start(&self, event_loop: &ActiveEventLoop, game: Game) -> Result<Running<T>, AppError> {
        let WindowOptions { title, size, renderer } = self.options;
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(size.x, size.y));
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| AppError::Window(error.to_string()))?);
        let size = window.inner_size();
        let (stage, events) =
            Stage::new(Renderer::for_window(window.clone(), renderer)?, UVec2::new(size.width, size.height));
        let notice = EndNotice(self.waker.clone());
        let thread = std::thread::Builder::new().name("game".into()).spawn(move || {
            let _notice = notice;
            game(stage)
        });
        Ok(Running { events, thread: thread.map_err(|error| AppError::Window(error.to_string()))?, window })
    }

    fn finish(&mut self) {
        if let Some(Running { events, thread, window }) = self.running.take() {
            drop(events);
            self.outcome = Some(Ok(thread.join()));
            drop(window);
        }
    }
}

impl<T: Send + 'static, Game: FnOnce(Stage) -> T + Send + 'static> ApplicationHandler<GameEnded> for Host<'_, T, Game> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.game.take().map(|game| self.start(event_loop, game)) {
            Some(Ok(running)) => self.running = Some(running),
            Some(Err(error)) => {
                self.outcome = Some(Err(error));
                event_loop.exit();
            }
            None => {}
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (Some(running), Some(event)) = (&self.running, translate(event)) {
            running.events.send(event);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, _: GameEnded) {
        event_loop.exit();
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}

fn translate(event: WindowEvent) -> Option<Event> {
    /// What a touchpad scrolls for the feel of one notch.
    const PIXELS_A_NOTCH: f64 = 50.0;
    Some(match event {
        WindowEvent::Resized(size) => Event::Resized(UVec2::new(size.width, size.height)),
        WindowEvent::CloseRequested | WindowEvent::Destroyed => Event::CloseRequested,
        WindowEvent::CursorMoved { position, .. } => {
            Event::CursorMoved(Vec2::new(position.x as f32, position.y as f32))
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => Event::Scrolled(notches),
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
            Event::Scrolled((by.y / PIXELS_A_NOTCH) as f32)
        }
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                MouseButton::Left => Button::Left,
                MouseButton::Middle => Button::Middle,
                MouseButton::Right => Button::Right,
                _ => return None,
            };
            Event::Button(button, state.is_pressed())
        }
        WindowEvent::KeyboardInput { event, .. } if !event.repeat => {
            let key = match event.logical_key {
                keyboard::Key::Named(NamedKey::Escape) => Key::Escape,
                keyboard::Key::Named(NamedKey::Shift) => Key::Shift,
                keyboard::Key::Named(NamedKey::Space) => Key::Character(' '),
                keyboard::Key::Character(text) => Key::Character(text.to_lowercase().chars().next()?),
                _ => return None,
            };
            Event::Key(key, event.state.is_pressed())
        }
        _ => return None,
    })
}
