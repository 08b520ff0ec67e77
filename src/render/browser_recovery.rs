//! Recovery in a browser, which tells of a fault only after the frame that had it, and takes a while to give a device.

use std::{
    sync::Weak,
    task::{Context, Poll, ready},
};

use super::{
    RenderError, Renderer,
    device::{Connection, Fault},
};
use crate::{asset::Shader, command::SceneError};

impl Renderer {
    /// Until the new device comes, frames are applied but not drawn.
    pub(super) fn ask_for_device(&mut self) -> Result<(), RenderError> {
        let Some((instance, _, why)) = self.note_loss()? else { return Ok(()) };
        self.report(SceneError::DeviceLost(why));
        (self.recovery.awaits_device, self.stats.is_incomplete) = (true, true);
        self.recovery.reopening = Some(Box::pin(Connection::request(Some(instance), self.options.clone())));
        Ok(())
    }

    /// Acts on what the browser has said since the last call. It is ready when there is no more to hear.
    pub(super) fn hear_browser(&mut self, task: &mut Context<'_>) -> Poll<()> {
        if let Err(failure) = ready!(self.try_to_hear(task)) {
            self.failure.get_or_insert(failure);
        }
        Poll::Ready(())
    }

    fn try_to_hear(&mut self, task: &mut Context<'_>) -> Poll<Result<(), RenderError>> {
        if let Some(reopening) = &mut self.recovery.reopening {
            self.stats.is_incomplete = true;
            let opened = ready!(reopening.as_mut().poll(task));
            self.recovery.reopening = None;
            self.host_textures.list.clear();
            self.start_over(Some(opened?))?;
        }
        if self.connection.loss.get().is_some() {
            self.recovery.verdicts.clear();
            self.note_fault(Fault::Lost);
        }
        while let Some(verdict) = self.recovery.verdicts.front_mut() {
            let (error, shader) = (ready!(verdict.error.as_mut().poll(task)), verdict.shader.take());
            self.recovery.verdicts.pop_front();
            match (error, shader) {
                (None, _) => {}
                (Some(wgpu::Error::OutOfMemory { .. }), _) => self.make_room()?,
                (Some(error), Some(shader)) => self.do_without(shader, error.to_string())?,
                (Some(error), None) => return Poll::Ready(Err(RenderError::Device(error.to_string()))),
            }
        }
        Poll::Ready(Ok(()))
    }

    fn make_room(&mut self) -> Result<(), RenderError> {
        if !self.reduce_textures() {
            return Err(RenderError::Device("it has no memory for the scenes".into()));
        }
        self.report(SceneError::OutOfMemory("a frame"));
        for reading in self.readings.drain(..) {
            self.writer.abandon(reading.read.number);
            self.recovery.refused_in = self.stats.frame;
        }
        self.start_over(None)
    }

    fn do_without(&mut self, shader: Weak<Shader>, why: String) -> Result<(), RenderError> {
        if let Some(shader) = shader.upgrade() {
            self.report(SceneError::ShaderRefused { shader: shader.name().into(), why });
        }
        self.connection.refused_shaders.retain(|known| known.strong_count() > 0);
        self.connection.refused_shaders.push(shader);
        self.start_over(None)
    }

    /// The browser has thrown the faulty frames away whole, with their uploads.
    fn start_over(&mut self, connection: Option<Connection>) -> Result<(), RenderError> {
        self.dismantle().and_then(|remains| self.rebuild(remains, connection))
    }
}
