//! Recovery from device loss or out of memory: all scenes are snapshotted into one packet, and a new frame runner
//! rebuilds its GPU state from it.

use std::time::Duration;

use web_time::Instant;

use super::{
    RenderError, Renderer,
    device::{Connection, Fault, Submitter},
    frame::{FrameRunner, Presenter},
    link::{Link, stopped},
};
use crate::command::{FramePacket, SceneError};

/// A device that is lost more often than this in that time is given up.
const MAX_LOSSES: usize = 3;
const LOSS_MEMORY: Duration = Duration::from_secs(60);

/// A driver that is resetting offers no device for a moment.
#[cfg(not(target_family = "wasm"))]
const RETRIES: [Duration; 4] =
    [Duration::ZERO, Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(3)];

/// If the scenes do not fit even when rebuilt, their textures are held to the first size, and then halved to the second.
const REDUCED_TEXTURES: u32 = 2048;
const SMALLEST_TEXTURES: u32 = 256;

/// What outlives a frame runner.
pub(super) struct Remains {
    snapshot: Box<FramePacket>,
    presenter: Option<Presenter>,
    #[cfg(feature = "capture")]
    recording: super::frame::Recording,
}

impl Renderer {
    /// Moves to a device that the host lends, as it must once its last one is lost. Every handle stays good, viewports are
    /// drawn again into new textures, and open requests are answered. Until then, frames are applied but not drawn.
    ///
    /// A renderer with a window or a swapchain keeps to its own device, and refuses.
    pub fn set_device(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), RenderError> {
        let connection = Connection::lent(device, queue, &self.options)?;
        if self.between_frames(|runner| runner.presenter.is_some())? {
            return Err(RenderError::Surface("a renderer that presents cannot be lent a device".into()));
        }
        let remains = self.dismantle()?;
        self.host_textures.list.clear();
        self.rebuild(remains, Some(connection))?;
        self.recover()
    }

    pub(super) fn note_fault(&mut self, fault: Fault) {
        match fault {
            Fault::Refused(why) => self.failure = Some(RenderError::Device(why)),
            _ if self.recovery.awaits_device || self.recovery.fault == Some(Fault::Lost) => {}
            fault => self.recovery.fault = Some(fault),
        }
    }

    pub(super) fn recover(&mut self) -> Result<(), RenderError> {
        #[cfg(target_family = "wasm")]
        let _ = self.hear_browser(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        let mut is_rebuilt = false;
        while self.failure.is_none() && self.recovery.fault.is_some() {
            self.receive_all();
            let outcome = match self.recovery.fault.take() {
                #[cfg(target_family = "wasm")]
                Some(Fault::Lost) => self.ask_for_device(),
                #[cfg(not(target_family = "wasm"))]
                Some(Fault::Lost) => self.replace_device(Connection::reopen),
                // Frames then fail until the caller has released enough.
                _ if is_rebuilt && !self.reduce_textures() => Ok(()),
                _ => {
                    is_rebuilt = true;
                    self.report(SceneError::OutOfMemory("a frame"));
                    self.dismantle().and_then(|remains| self.rebuild(remains, None))
                }
            };
            self.failure = self.failure.take().or(outcome.err());
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// From the next rebuild on. Returns whether they could be any smaller.
    pub(super) fn reduce_textures(&mut self) -> bool {
        let size = &mut self.connection.caps.material_size;
        let can_shrink = *size > SMALLEST_TEXTURES;
        if can_shrink {
            *size = (*size / 2).min(REDUCED_TEXTURES);
        }
        can_shrink
    }

    /// Where a lost device of our own came from, and why it was lost. A lent one is left to the host to replace.
    pub(super) fn note_loss(&mut self) -> Result<Option<(wgpu::Instance, wgpu::AdapterInfo, String)>, RenderError> {
        let why = self.connection.loss.get().filter(|why| !why.is_empty());
        let why = why.map_or("no reason was given", |why| why).to_owned();
        let origin = self.connection.origin.as_ref().map(|(instance, adapter)| (instance.clone(), adapter.get_info()));
        let Some((instance, adapter)) = origin else {
            self.recovery.awaits_device = true;
            self.report(SceneError::DeviceLost(why));
            return Ok(None);
        };
        let losses = &mut self.recovery.losses;
        losses.retain(|loss| loss.elapsed() < LOSS_MEMORY);
        losses.push(Instant::now());
        if losses.len() > MAX_LOSSES {
            return Err(RenderError::Device(format!("it was lost {} times in a minute ({why})", losses.len())));
        }
        Ok(Some((instance, adapter, why)))
    }

    /// `reopen` is [`Connection::reopen`].
    #[cfg(not(target_family = "wasm"))]
    fn replace_device(
        &mut self,
        reopen: impl Fn(
            &wgpu::Instance,
            &wgpu::AdapterInfo,
            bool,
            &super::RendererOptions,
        ) -> Result<Connection, RenderError>,
    ) -> Result<(), RenderError> {
        let Some((instance, adapter, why)) = self.note_loss()? else { return Ok(()) };

        // While anything of the lost device lives, Direct3D 12 hands that one out again, and its adapter is not listed.
        let mut remains = self.dismantle()?;
        remains.presenter.iter_mut().for_each(Presenter::release);
        self.host_textures.list.clear();
        self.connection = self.connection.stand_in();

        let mut opened = Err(stopped());
        for (attempt, pause) in (1..).zip(RETRIES) {
            opened = opened.or_else(|_| {
                std::thread::sleep(pause);
                reopen(&instance, &adapter, attempt == RETRIES.len(), &self.options)
            });
        }
        let opened = opened
            .map_err(|error| RenderError::Device(format!("it was lost ({why}), and there is no other: {error}")))?;
        self.report(SceneError::DeviceLost(why));
        self.tend_surface();
        self.rebuild(remains, Some(opened))
    }

    /// Snapshots the scenes, and frees all GPU state. No packet may be in flight.
    pub(super) fn dismantle(&mut self) -> Result<Remains, RenderError> {
        let mut old = self.link.take_runner().ok_or_else(stopped)?;
        let mut snapshot = old.snapshot();
        old.snapshot_views(&mut snapshot);
        let remains = Remains {
            snapshot,
            presenter: old.presenter.take().map(Presenter::reset),
            #[cfg(feature = "capture")]
            recording: std::mem::take(&mut old.recording),
        };
        drop(old);
        #[cfg(target_family = "wasm")]
        self.recovery.verdicts.clear();
        self.textures.clear();
        self.recovery.unread.extend(self.readings.drain(..).map(|reading| reading.read));
        _ = super::device::poll(&self.connection.device, wgpu::PollType::wait_indefinitely());
        Ok(remains)
    }

    /// Rebuilds all GPU state on a new device, or with `None` on the current one.
    pub(super) fn rebuild(&mut self, remains: Remains, connection: Option<Connection>) -> Result<(), RenderError> {
        if let Some(connection) = connection {
            (self.writer.texture_size, self.recovery.awaits_device) = (connection.caps.texture_size, false);
            self.connection = connection;
        }
        self.submitter = self.connection.origin.is_none().then(|| Submitter::new(&self.connection));
        let runner = FrameRunner::new(&self.connection, remains.presenter);
        #[cfg(feature = "capture")]
        let runner = {
            let mut runner = runner;
            runner.recording = remains.recording;
            runner
        };
        self.link = Link::new(runner, self.options.threading)?;

        let mut packet = remains.snapshot;
        (packet.reads, packet.waits_for_device) = (std::mem::take(&mut self.recovery.unread), true);
        self.link.send((packet, Some(self.host_textures.list.clone())));
        let (mut packet, recorded) = self.link.receive(None).ok_or_else(stopped)??;
        self.stats.is_incomplete |= packet.feedback.stats.is_incomplete;
        packet.feedback.errors.drain(..).for_each(|error| self.report(error));
        self.take_recorded(recorded);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::{
        asset::{Material, Mesh, Transform, shapes},
        command::{PixelFormat, Primitive, View},
        render::RendererOptions,
    };

    #[test]
    fn nothing_of_a_lost_device_lives_when_the_next_is_opened_and_only_the_last_try_takes_any_adapter() {
        let options = RendererOptions { avoids_hitches: Some(true), gpu_stats: true, ..RendererOptions::default() };
        let mut renderer = Renderer::new(&options).unwrap();
        let writer = renderer.writer();
        let (scene, viewport) = (writer.create_scene(), writer.create_viewport(PixelFormat::Rgba8Unorm));
        let cube = writer.add_mesh(&Mesh::new(shapes::cuboid(glam::Vec3::ONE)).unwrap());
        let primitive = Primitive::new(cube, &[writer.add_material(Material::default())]);
        writer.add(scene, &primitive, Transform::IDENTITY).unwrap();
        let view = View::new(scene, (8, 8), Transform::from_xyz(0.0, 0.0, 3.0));
        writer.draw_to(&viewport, &view).unwrap();
        let before = renderer.read_pixels(&view).unwrap();

        let tries = RefCell::new(Vec::new());
        let reopen = |instance: &wgpu::Instance, old: &_, takes_any, options: &_| {
            let hub = instance.generate_report().unwrap().hub;
            let held = [hub.devices, hub.queues, hub.buffers, hub.textures, hub.texture_views, hub.render_pipelines];
            tries.borrow_mut().push((held.iter().map(|kind| kind.num_allocated).sum::<usize>(), takes_any));
            if takes_any { Connection::reopen(instance, old, takes_any, options) } else { Err(stopped()) }
        };
        renderer.replace_device(reopen).unwrap();
        assert_eq!(tries.into_inner(), [(0, false), (0, false), (0, false), (0, true)]);
        assert!(renderer.read_pixels(&view).unwrap() == before);
    }
}
