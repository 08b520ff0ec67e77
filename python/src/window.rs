//! A window that shows finished pictures, and reports what the user does. Python keeps the loop.

use std::{cell::RefCell, num::NonZeroU32, rc::Rc, time::Duration};

use proscenium::glam::Vec2;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{Key, NamedKey},
    platform::pump_events::EventLoopExtPumpEvents,
    window::{WindowAttributes, WindowId},
};

use crate::arrays::{Array, rows};

/// The pixels that a touchpad scrolls for one notch of a wheel.
const NOTCH_PIXELS: f32 = 40.0;

type Surface = softbuffer::Surface<Rc<winit::window::Window>, Rc<winit::window::Window>>;

thread_local! {
    /// A process can make only one, so it outlives its windows.
    static EVENT_LOOP: RefCell<Option<EventLoop<()>>> = const { RefCell::new(None) };
}

fn cannot_open(why: impl std::fmt::Display) -> PyErr {
    PyRuntimeError::new_err(format!("cannot show a window: {why}"))
}

/// What has happened since the last look. Drags are in pixels.
#[derive(Default, IntoPyObject)]
struct Input {
    turn: [f32; 2],
    slide: [f32; 2],
    notches: f32,
    /// In order, each with its pixel: `move`, and for the left button `press`, `select` (with Shift) and `release`.
    pointer: Vec<(&'static str, [f32; 2])>,
    /// The letters and digits that were typed, in lower case.
    keys: String,
    redraw: bool,
    close: bool,
}

#[derive(Default)]
struct Events {
    wanted: Option<WindowAttributes>,
    surface: Option<PyResult<Surface>>,
    cursor: Vec2,
    held: Option<MouseButton>,
    holds_shift: bool,
    input: Input,
}

impl Events {
    fn pump(&mut self, timeout: Duration) -> PyResult<()> {
        EVENT_LOOP.with_borrow_mut(|event_loop| {
            let event_loop = match event_loop {
                Some(event_loop) => event_loop,
                None => event_loop.insert(EventLoop::new().map_err(|_| cannot_open("there is no display"))?),
            };
            event_loop.pump_app_events(Some(timeout), self);
            Ok(())
        })
    }

    fn surface(&mut self) -> PyResult<&mut Surface> {
        self.surface.as_mut().and_then(|surface| surface.as_mut().ok()).ok_or_else(|| cannot_open("it is closed"))
    }
}

fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> PyResult<Surface> {
    let window = Rc::new(event_loop.create_window(attributes).map_err(cannot_open)?);
    Surface::new(&softbuffer::Context::new(window.clone()).map_err(cannot_open)?, window).map_err(cannot_open)
}

impl ApplicationHandler for Events {
    // That comes only once in a process, and so only for its first window.
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(attributes) = self.wanted.take() {
            self.surface = Some(open(event_loop, attributes));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if !self.surface().is_ok_and(|surface| surface.window().id() == window) {
            return;
        }
        let input = &mut self.input;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => input.close = true,
            WindowEvent::Resized(_) | WindowEvent::RedrawRequested => input.redraw = true,
            WindowEvent::ModifiersChanged(modifiers) => self.holds_shift = modifiers.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = state.is_pressed().then_some(button);
                let press = if self.holds_shift { "select" } else { "press" };
                let kind = if state.is_pressed() { press } else { "release" };
                input.pointer.extend((button == MouseButton::Left).then_some((kind, self.cursor.into())));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => input.notches += notches,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                input.notches += pixels.y as f32 / NOTCH_PIXELS;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let step = cursor - std::mem::replace(&mut self.cursor, cursor);
                input.pointer.push(("move", cursor.into()));
                if let Some(button) = self.held {
                    let drag = if button == MouseButton::Left { &mut input.turn } else { &mut input.slide };
                    *drag = (Vec2::from(*drag) + step).into();
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state == ElementState::Pressed => {
                input.close |= event.logical_key == NamedKey::Escape;
                if let Key::Character(text) = event.logical_key.as_ref() {
                    input.keys += &text.to_lowercase();
                }
            }
            _ => {}
        }
    }
}

#[pyclass(unsendable)]
pub struct Window(Events);

#[pymethods]
impl Window {
    #[new]
    fn new(title: &str, size: (u32, u32)) -> PyResult<Self> {
        let attributes =
            WindowAttributes::default().with_title(title).with_inner_size(LogicalSize::new(size.0, size.1));
        let mut events = Events { wanted: Some(attributes), ..Events::default() };
        while events.wanted.is_some() {
            events.pump(Duration::ZERO)?;
        }
        events.surface = events.surface.transpose()?.map(Ok);
        Ok(Self(events))
    }

    /// It does not wait.
    fn input(&mut self) -> PyResult<Input> {
        self.0.pump(Duration::ZERO).map(|()| std::mem::take(&mut self.0.input))
    }

    fn size(&mut self) -> PyResult<(u32, u32)> {
        Ok(self.0.surface()?.window().inner_size().into())
    }

    fn scale(&mut self) -> PyResult<f64> {
        Ok(self.0.surface()?.window().scale_factor())
    }

    fn present(&mut self, rgba: Array<'_, u8>, width: NonZeroU32, height: NonZeroU32) -> PyResult<()> {
        let surface = self.0.surface()?;
        surface.resize(width, height).map_err(cannot_open)?;
        let mut pixels = surface.buffer_mut().map_err(cannot_open)?;
        for (pixel, &[r, g, b, _]) in pixels.iter_mut().zip(rows::<_, [u8; 4]>(&rgba)?) {
            *pixel = u32::from_be_bytes([0, r, g, b]);
        }
        pixels.present().map_err(cannot_open)
    }

    fn close(&mut self) -> PyResult<()> {
        self.0.surface = None;
        // The window goes only once the event loop has run.
        self.0.pump(Duration::ZERO)
    }
}
