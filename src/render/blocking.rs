//! Starting a renderer and waiting for its device, where a thread may block.

use std::{fmt::Debug, sync::Arc};

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use super::{
    RenderError, Renderer, RendererOptions, Swapchain,
    device::{Connection, Fault, instance, is_lost, poll},
    frame::{Presenter, SurfaceSource, WindowHandles},
    renderer::presenting,
};
use crate::command::{Fence, Image, Request, View};

impl Renderer {
    /// A renderer without a window. Its pictures are read with [`read_pixels`](Self::read_pixels).
    pub fn new(options: &RendererOptions) -> Result<Self, RenderError> {
        Self::start(connect_headless(options)?, None, options.clone())
    }

    /// A renderer that presents to a window.
    ///
    /// Call this on the window's thread, as macOS and Windows demand: the window's handle is asked for in this call
    /// alone. The renderer can then move to any thread. It holds the window until it is dropped, so if that happens on
    /// another thread, keep an `Arc` of your own and drop it last.
    ///
    /// A surface that is lost is made again by the next call that ends a frame. On macOS that call must be on the window's
    /// thread, unless the window is `app::run`'s.
    pub fn for_window<W>(window: Arc<W>, options: &RendererOptions) -> Result<Self, RenderError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let cannot = |error: &dyn std::error::Error| RenderError::Surface(error.to_string());
        let (window, options) =
            (Arc::new(WindowHandles::of(window).map_err(|error| cannot(&error))?), presenting(options));
        let (connection, surface) = Connection::open(&options, |backends| {
            let instance =
                instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone())), backends);
            let surface = instance.create_surface(window.clone()).map_err(|error| cannot(&error))?;
            Ok((instance, Some(surface)))
        })?;
        let ((instance, _), surface) =
            connection.origin.clone().zip(surface).expect("an own device for a window has both");
        let make = move || instance.create_surface(window.clone()).map_err(|error| error.to_string());
        Self::start_on_surface(connection, surface, SurfaceSource::new(make), options)
    }

    /// A renderer that presents to a swapchain of your own.
    pub fn for_swapchain(swapchain: impl Swapchain, options: &RendererOptions) -> Result<Self, RenderError> {
        let options = presenting(options);
        Self::start(connect_headless(&options)?, Some(Presenter::new(swapchain)), options)
    }

    /// Ends the frame, and waits until the device has finished it and all before it.
    pub fn flush(&mut self) -> Result<(), RenderError> {
        self.writer.wait_for_device();
        self.wait(Fence(self.writer.frame()))
    }

    /// Ends the frame, draws a view of it into memory, and waits for the picture.
    pub fn read_pixels(&mut self, view: &View) -> Result<Image, RenderError> {
        let request = self.writer.read_pixels(view)?;
        self.wait_for(request)
    }

    /// Ends the frame, and waits for a request's answer. It must be this renderer's, and not taken yet.
    pub fn wait_for<T>(&mut self, request: Request<T>) -> Result<T, RenderError> {
        self.flush()?;
        loop {
            // Whichever thread polled the device last may still be calling back.
            if let Some(outcome) = self.outcome_of(&request) {
                return outcome;
            }
            if is_lost(self.device()) {
                self.note_fault(Fault::Lost);
            }
            self.poll()?;
        }
    }

    /// Waits for the answer to a request of a frame that has ended, and for no later frame. So a frame can be drawn while the
    /// one before is collected. For any other request, it is [`wait_for`](Self::wait_for).
    pub fn collect<T>(&mut self, request: Request<T>) -> Result<T, RenderError> {
        loop {
            self.poll()?;
            if let Some(answer) = request.take() {
                return Ok(answer);
            }
            if !self.readings.is_empty() && !is_lost(self.device()) {
                poll(self.device(), wgpu::PollType::wait_indefinitely()).unwrap_or_else(|fault| self.note_fault(fault));
            } else if self.stats.frame < self.sent() {
                self.receive_through(self.stats.frame + 1, None)?;
            } else {
                return self.wait_for(request);
            }
        }
    }
}

fn connect_headless(options: &RendererOptions) -> Result<Connection, RenderError> {
    let prepare = |backends| Ok((instance(wgpu::InstanceDescriptor::new_without_display_handle(), backends), None));
    Connection::open(options, prepare).map(|(connection, _)| connection)
}
