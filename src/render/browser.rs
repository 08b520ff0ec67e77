//! Starting a renderer and waiting for its device, in a browser.

use std::future::poll_fn;

use super::{
    RenderError, Renderer, RendererOptions,
    device::{Connection, instance},
    frame::SurfaceSource,
    renderer::presenting,
};
use crate::command::Request;

impl Renderer {
    pub(super) async fn with_canvas(
        canvas: wgpu::SurfaceTarget<'static>,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        let options = RendererOptions { vsync: true, ..presenting(options) };
        let connection = Connection::request(instance().await, options.clone()).await?;
        let (instance, _) = connection.origin.as_ref().expect("an own device has both");
        let surface = instance.create_surface(canvas).map_err(|error| RenderError::Surface(error.to_string()))?;
        let surfaces = SurfaceSource::new(|| Err("the browser has refused the canvas".into()));
        Self::start_on_surface(connection, surface, surfaces, options)
    }

    pub(super) async fn without_canvas(options: &RendererOptions) -> Result<Self, RenderError> {
        Self::start(Connection::request(instance().await, options.clone()).await?, None, options.clone())
    }

    pub(super) async fn end_frame_in_step(&mut self) -> Result<(), RenderError> {
        let earlier_frames = self.submitted_work();
        self.end_frame()?;
        if self.options.frame_lag { earlier_frames } else { self.submitted_work() }.await;
        // It may be the last frame for a while, and a fault in it must not go unheard.
        poll_fn(|task| self.hear_browser(task)).await;
        self.poll()
    }

    pub(super) async fn finish_frames(&mut self) -> Result<(), RenderError> {
        self.writer.wait_for_device();
        self.end_frame()?;
        self.settle().await
    }

    pub(super) async fn answer<T>(&mut self, request: Request<T>) -> Result<T, RenderError> {
        self.finish_frames().await?;
        loop {
            if let Some(outcome) = self.outcome_of(&request) {
                return outcome;
            }
            self.settle().await?;
        }
    }

    /// Until the device has finished all that it was given, and what it found wrong has been mended.
    async fn settle(&mut self) -> Result<(), RenderError> {
        loop {
            self.submitted_work().await;
            poll_fn(|task| self.hear_browser(task)).await;
            self.poll()?;
            if self.recovery.verdicts.is_empty() && self.recovery.reopening.is_none() {
                return Ok(());
            }
        }
    }

    fn submitted_work(&self) -> impl Future<Output = ()> + use<> {
        let (sender, done) = futures_channel::oneshot::channel();
        self.connection.queue.on_submitted_work_done(move || _ = sender.send(()));
        async { _ = done.await }
    }
}
