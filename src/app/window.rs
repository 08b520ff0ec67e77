//! The main thread: winit's event loop.

use std::{
    sync::{Arc, Mutex},
    thread::JoinHandle,
};

use glam::{UVec2, Vec2};
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy},
    raw_window_handle::{HasDisplayHandle, RawDisplayHandle},
    window::{CursorGrabMode, Fullscreen, Window, WindowId},
};

use super::{EventSender, Stage, keyboard::Keyboard, stage::ToWindow, text::TextServices, translate::translate};
use crate::{
    input::Event,
    render::{FrameCallbacks, RenderError, Renderer, RendererOptions, SurfaceSource},
};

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
    /// Its size at first, in pixels. On Wayland it is rounded up to a multiple of the screen's scale.
    pub size: UVec2,
    /// Whether that is multiplied by the scale of a high-DPI screen.
    pub is_size_scaled: bool,
    /// How it is drawn.
    pub renderer: RendererOptions,
}

impl WindowOptions {
    /// A window of 1280 × 720 pixels.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            size: UVec2::new(1280, 720),
            is_size_scaled: false,
            renderer: RendererOptions::default(),
        }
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
    let mut host = Host {
        options,
        game: Some(game),
        waker: event_loop.create_proxy(),
        running: None,
        outcome: None,
        captures_cursor: false,
        keyboard: Keyboard::of_this_system(),
        text: TextServices::default(),
    };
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
    surfaces: Option<Arc<SurfaceSource>>,
    /// Wayland may tell a window its scale only once it is shown. Until then, this is the size that it is to keep.
    pixel_size: Option<PhysicalSize<u32>>,
    /// Outlives the game thread's renderer, so that the window is dropped on this thread.
    window: Arc<Window>,
}

struct Host<'a, T, Game> {
    options: &'a WindowOptions,
    game: Option<Game>,
    waker: EventLoopProxy<ToWindow>,
    running: Option<Running<T>>,
    captures_cursor: bool,
    keyboard: Keyboard,
    text: TextServices,
    outcome: Option<Result<std::thread::Result<T>, AppError>>,
}

/// Wakes the event loop however the game thread ends.
struct EndNotice(EventLoopProxy<ToWindow>);

impl Drop for EndNotice {
    fn drop(&mut self) {
        _ = self.0.send_event(ToWindow::End);
    }
}

impl<T: Send + 'static, Game: FnOnce(Stage) -> T + Send + 'static> Host<'_, T, Game> {
    fn start(&self, event_loop: &ActiveEventLoop, game: Game) -> Result<Running<T>, AppError> {
        let WindowOptions { title, size, is_size_scaled, renderer } = self.options;
        let is_wayland =
            event_loop.display_handle().is_ok_and(|display| matches!(display.as_raw(), RawDisplayHandle::Wayland(_)));
        // A compositor ends a client whose picture is no whole number of points, and the first is drawn before the scale is known.
        let scales =
            event_loop.available_monitors().filter(|_| is_wayland).map(|monitor| monitor.scale_factor() as u32);
        let step = scales.fold(1, u32::max);
        let size = size.map(|side| side.next_multiple_of(step));
        let pixel_size = (is_wayland && !is_size_scaled).then_some(PhysicalSize::new(size.x, size.y));
        let size: Size = match is_size_scaled {
            true => LogicalSize::new(size.x, size.y).into(),
            false => PhysicalSize::new(size.x, size.y).into(),
        };
        let attributes = Window::default_attributes().with_title(title).with_inner_size(size);
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| AppError::Window(error.to_string()))?);
        let size = window.inner_size();
        let (mut stage, events) =
            Stage::new(Renderer::for_window(window.clone(), renderer)?, UVec2::new(size.width, size.height));
        events.send(Event::Scaled(window.scale_factor() as f32));
        let waker = self.waker.clone();
        stage.input.tell_window = Box::new(move |message| _ = waker.send_event(message));
        let (surfaces, waker) = (stage.renderer.surfaces.clone(), Mutex::new(self.waker.clone()));
        if let Some(surfaces) = &surfaces {
            surfaces.set_waker(move || _ = waker.lock().map(|waker| waker.send_event(ToWindow::MakeSurface)));
            if is_wayland && renderer.vsync {
                let window = Arc::downgrade(&window);
                let request = move || {
                    window
                        .upgrade()
                        .inspect(|window| window.pre_present_notify())
                        .inspect(|window| window.request_redraw());
                };
                _ = surfaces.frame_callbacks.set(FrameCallbacks::new(request));
            }
        }
        let notice = EndNotice(self.waker.clone());
        let thread = std::thread::Builder::new().name("game".into()).spawn(move || {
            let _notice = notice;
            game(stage)
        });
        let thread = thread.map_err(|error| AppError::Window(error.to_string()))?;
        Ok(Running { events, thread, surfaces, pixel_size, window })
    }

    fn finish(&mut self) {
        if let Some(Running { events, thread, surfaces, window, .. }) = self.running.take() {
            drop(events);
            self.outcome = Some(Ok(thread.join()));
            drop((surfaces, window));
        }
    }
}

impl<T: Send + 'static, Game: FnOnce(Stage) -> T + Send + 'static> ApplicationHandler<ToWindow> for Host<'_, T, Game> {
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

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, mut event: WindowEvent) {
        let Some(Running { events, surfaces, pixel_size, .. }) = &mut self.running else { return };
        match &mut event {
            WindowEvent::Resized(size) => _ = pixel_size.take_if(|own| own != size),
            WindowEvent::ScaleFactorChanged { inner_size_writer, .. } => {
                _ = pixel_size.take().map(|size| inner_size_writer.request_inner_size(size))
            }
            _ => {}
        }
        let callbacks = surfaces.as_ref().and_then(|surfaces| surfaces.frame_callbacks.get());
        match event {
            WindowEvent::RedrawRequested if callbacks.is_some_and(|callbacks| !callbacks.note_callback()) => {}
            WindowEvent::DroppedFile(file) => events.drop_file(file),
            event => translate(&event, &mut self.keyboard, |event| events.send(event)),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(running), DeviceEvent::MouseMotion { delta: (x, y) }, true) =
            (&self.running, event, self.captures_cursor)
        {
            running.events.send(Event::MouseMoved(Vec2::new(x as f32, y as f32)));
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: ToWindow) {
        match message {
            ToWindow::End => event_loop.exit(),
            ToWindow::SetTitle(title) => self.running.iter().for_each(|running| running.window.set_title(&title)),
            ToWindow::Text(requests) => {
                if let Some(Running { window, events, .. }) = &self.running {
                    self.text.serve(requests, window, events);
                }
            }
            ToWindow::MakeSurface => {
                self.running.iter().flat_map(|running| &running.surfaces).for_each(|source| source.serve())
            }
            ToWindow::Fullscreen(is_fullscreen) => {
                let mode = is_fullscreen.then_some(Fullscreen::Borderless(None));
                self.running.iter().for_each(|running| running.window.set_fullscreen(mode.clone()));
            }
            ToWindow::CaptureCursor(captures) => {
                self.captures_cursor = captures;
                self.running.iter().for_each(|running| capture_cursor(&running.window, captures));
            }
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}

/// Holds the cursor as far as the window system can: X11 and Windows confine it, macOS and Wayland lock it.
fn capture_cursor(window: &Window, captures: bool) {
    let modes = if captures { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
    _ = window.set_cursor_grab(modes[0]).or_else(|_| window.set_cursor_grab(modes[1]));
    window.set_cursor_visible(!captures);
}
