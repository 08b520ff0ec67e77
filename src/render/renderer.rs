use std::{fmt::Debug, sync::Arc, time::Duration};

use rustc_hash::FxHashMap;
use web_time::Instant;

use super::{
    AdapterInfo, RenderError, RendererOptions, Threading,
    device::{Commands, Connection, Fault, Submitter, fault_of, poll},
    frame::{FrameRunner, Presenter, Reading, Recorded, SurfaceSource, WindowSwapchain},
    lent_textures::LentTextures,
    link::{Link, stopped},
};
use crate::{
    asset::Texture,
    command::{CommandError, Fence, FramePacket, FrameStats, Read, Request, SceneError, Viewport, ViewportId, Writer},
};

/// Errors that nobody takes are kept up to this many.
const MAX_ERRORS: usize = 64;

/// The state of `recovery.rs`.
#[derive(Default)]
pub(super) struct Recovery {
    /// The most severe fault that has not been handled yet.
    pub fault: Option<Fault>,
    pub unread: Vec<Read>,
    /// Whether a lent device is lost, and no other has been lent yet.
    pub awaits_device: bool,
    /// The latest frame by which a read has been refused for want of memory.
    pub refused_in: u64,
    pub losses: Vec<Instant>,
    /// What the browser has yet to say of the frames that were sent, oldest first.
    #[cfg(target_family = "wasm")]
    pub verdicts: std::collections::VecDeque<super::device::Verdict>,
    /// The device that is to replace a lost one.
    #[cfg(target_family = "wasm")]
    pub reopening: Option<super::device::Opening>,
}

/// The game thread's end of a renderer.
///
/// Write a frame's changes to [`writer`](Self::writer), then call [`end_frame`](Self::end_frame). With the default lag
/// of one frame, the two threads overlap:
///
/// ```text
/// game thread    | frame 1 | frame 2 | wait | frame 3 | wait |
/// render thread            | frame 1        | frame 2        | frame 3
/// ```
///
/// Dropping it finishes the frames in flight and stops the render thread.
///
/// A device that is lost is replaced, and a frame that it has no memory for is dropped. Either way the scenes and their
/// handles stay, and [`take_errors`](Self::take_errors) tells. After a panic on the render thread, or a fourth loss in a
/// minute, every wait returns the failure.
///
/// Nothing may block in a browser, so there the calls that start it or wait for the device have only their `_async`
/// forms. Elsewhere those forms block as the others do, and let one program serve both.
pub struct Renderer {
    pub(super) writer: Writer,
    pub(super) link: Link,
    #[expect(clippy::vec_box, reason = "packets travel boxed")]
    spare: Vec<Box<FramePacket>>,
    pub(super) options: RendererOptions,
    pub(super) stats: FrameStats,
    errors: Vec<SceneError>,
    /// In the order of asking.
    pub(super) readings: Vec<Reading>,
    pub(super) textures: FxHashMap<ViewportId, wgpu::TextureView>,
    pub(super) host_textures: LentTextures,
    pub(super) connection: Connection,
    /// On a lent device.
    pub(super) submitter: Option<Submitter>,
    /// For a window.
    pub(crate) surfaces: Option<Arc<SurfaceSource>>,
    pub(super) recovery: Recovery,
    pub(super) failure: Option<RenderError>,
}

impl Renderer {
    /// A renderer on a host's device, which draws into [viewports](Writer::create_viewport).
    ///
    /// The render thread only records. Its commands are submitted by the calls on this value, so keep it on the thread
    /// that configures the host's surfaces: wgpu refuses that while another thread submits. Of the options, those that
    /// choose a device are not used. The host's handlers are left alone, and hear none of our errors.
    pub fn for_device(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        Self::start(Connection::lent(device, queue, options)?, None, options.clone())
    }

    /// `surfaces` makes the next surface, if this one is lost.
    pub(super) fn start_on_surface(
        connection: Connection,
        surface: wgpu::Surface<'static>,
        surfaces: SurfaceSource,
        options: RendererOptions,
    ) -> Result<Self, RenderError> {
        let (_, adapter) = connection.origin.as_ref().expect("an own device has its adapter");
        let surfaces = Arc::new(surfaces);
        let swapchain = WindowSwapchain::new(surface, adapter, surfaces.clone(), options.vsync)?;
        let mut renderer = Self::start(connection, Some(Presenter::new(swapchain)), options)?;
        renderer.surfaces = Some(surfaces);
        Ok(renderer)
    }

    pub(super) fn start(
        connection: Connection,
        presenter: Option<Presenter>,
        mut options: RendererOptions,
    ) -> Result<Self, RenderError> {
        options.threading = available(options.threading);
        Ok(Self {
            writer: Writer::new(connection.caps.texture_size),
            link: Link::new(FrameRunner::new(&connection, presenter), options.threading)?,
            spare: Vec::new(),
            options,
            stats: FrameStats::default(),
            errors: Vec::new(),
            readings: Vec::new(),
            textures: FxHashMap::default(),
            host_textures: LentTextures::default(),
            submitter: connection.origin.is_none().then(|| Submitter::new(&connection)),
            connection,
            surfaces: None,
            recovery: Recovery::default(),
            failure: None,
        })
    }

    /// Takes this frame's commands.
    pub fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    /// What it draws with.
    pub fn adapter(&self) -> &AdapterInfo {
        &self.connection.info
    }

    /// The device that its textures belong to. After a loss it is another.
    pub fn device(&self) -> &wgpu::Device {
        &self.connection.device
    }

    /// Of the latest frame that has come back.
    pub fn stats(&self) -> &FrameStats {
        &self.stats
    }

    /// What the render thread has had to skip since the last call, each thing once.
    pub fn take_errors(&mut self) -> Vec<SceneError> {
        std::mem::take(&mut self.errors)
    }

    /// Sends this frame's packet, and waits until the game may start the next frame.
    pub fn end_frame(&mut self) -> Result<(), RenderError> {
        self.end_frame_by(None).map(drop)
    }

    /// Like [`end_frame`](Self::end_frame), but waits no longer than this, for a game that must tick on while its
    /// window blocks. Returns whether the packet was sent. If not, its commands stay, and later ones fold into them.
    pub fn end_frame_within(&mut self, timeout: Duration) -> Result<bool, RenderError> {
        self.end_frame_by(Instant::now().checked_add(timeout))
    }

    /// Whether a fence's commands have been applied. It never waits.
    pub fn is_complete(&mut self, fence: Fence) -> Result<bool, RenderError> {
        self.receive_through(fence.0.min(self.sent()), Some(Instant::now()))?;
        Ok(self.stats.frame >= fence.0)
    }

    /// Waits until a fence's commands have been applied, sending them if need be.
    pub fn wait(&mut self, fence: Fence) -> Result<(), RenderError> {
        if fence.0 > self.sent() {
            self.end_frame()?;
        }
        self.receive_through(fence.0.min(self.sent()), None).map(drop)
    }

    /// A request's answer, or why it will have none. `None` while it is on its way.
    pub(super) fn outcome_of<T>(&self, request: &Request<T>) -> Option<Result<T, RenderError>> {
        match request.take() {
            Some(answer) => Some(Ok(answer)),
            None if self.recovery.awaits_device => Some(Err(RenderError::DeviceLost)),
            None if !self.readings.is_empty() => None,
            None if self.recovery.refused_in >= request.frame() => Some(Err(RenderError::OutOfMemory)),
            None => Some(Err(CommandError::StaleHandle("request").into())),
        }
    }

    /// Takes in the frames that have come back, and answers the [requests](Request) that the device has
    /// finished. It waits for neither, and [`end_frame`](Self::end_frame) does the same.
    pub fn poll(&mut self) -> Result<(), RenderError> {
        self.receive_through(self.sent(), Some(Instant::now()))?;
        self.deliver().unwrap_or_else(|fault| self.note_fault(fault));
        self.recover()
    }

    /// A viewport's picture as of the latest frame that has come back; `None` before its first. The texture can be
    /// sampled, copied from and drawn over. It stays the same one until the viewport's size changes.
    pub fn texture(&self, viewport: &Viewport) -> Option<&wgpu::TextureView> {
        self.textures.get(&viewport.0)
    }

    /// Has a texture show one of yours, in every material, decal and effect that uses it: for video, or your own
    /// drawing. With `None` it shows its own texels again, as it also does in a capture and on a new device.
    ///
    /// Yours must be a filterable 2D texture of [`device`](Self::device), and must not be destroyed while it is shown. Each
    /// frame that draws copies it, as [`Writer::set_texture_source`] does a viewport. If its format has 8 or 10 bits and is
    /// not sRGB, the asset's colour space says what its values mean.
    pub fn set_host_texture(
        &mut self,
        texture: &Arc<Texture>,
        source: Option<&wgpu::TextureView>,
    ) -> Result<(), RenderError> {
        self.host_textures.set(&self.connection.device, texture, source)
    }

    /// Whether the frame that has just ended may still be with the render thread.
    pub fn has_frame_lag(&self) -> bool {
        self.options.frame_lag && self.options.threading == Threading::Threaded
    }

    /// Changes [`RendererOptions::frame_lag`], from the next frame on.
    pub fn set_frame_lag(&mut self, frame_lag: bool) {
        self.options.frame_lag = frame_lag;
    }

    /// Starts or stops the render thread, once the frames in flight are back. The scenes stay as they are.
    pub fn set_threading(&mut self, threading: Threading) -> Result<(), RenderError> {
        self.options.threading = available(threading);
        self.between_frames(|_| {})
    }

    /// Lends the runner to this thread. That is rare, so it needs no messages: the render thread is stopped meanwhile.
    pub(super) fn between_frames<T>(&mut self, work: impl FnOnce(&mut FrameRunner) -> T) -> Result<T, RenderError> {
        self.receive_through(self.sent(), None)?;
        let mut runner = self.link.take_runner().ok_or_else(stopped)?;
        let result = work(&mut runner);
        self.link = Link::new(runner, self.options.threading)?;
        Ok(result)
    }

    pub(super) fn sent(&self) -> u64 {
        self.writer.frame() - 1
    }

    fn end_frame_by(&mut self, deadline: Option<Instant>) -> Result<bool, RenderError> {
        let _span = tracing::info_span!("end_frame").entered();
        let lag = self.has_frame_lag().into();
        // This waits only if the last call timed out.
        if !self.receive_through(self.sent().saturating_sub(lag), deadline)? {
            self.writer.compact_packet();
            return Ok(false);
        }
        let mut packet = self.writer.swap_packet(self.spare.pop().unwrap_or_default());
        packet.has_frame_lag = self.options.frame_lag;
        self.link.send((packet, self.host_textures.take_changed()));
        self.receive_through(self.sent() - lag, deadline)?;
        Ok(true)
    }

    /// Takes packets back until this frame's is in. Returns whether that happened by the deadline.
    pub(super) fn receive_through(&mut self, frame: u64, deadline: Option<Instant>) -> Result<bool, RenderError> {
        let has_arrived = self.receive(frame, deadline);
        self.tend_surface();
        self.recover().map(|()| has_arrived)
    }

    pub(super) fn tend_surface(&mut self) {
        if let Some(why) = self.surfaces.as_ref().and_then(|surfaces| surfaces.tend()) {
            self.report(SceneError::SurfaceFailed(why));
        }
    }

    pub(super) fn receive_all(&mut self) {
        self.receive(self.sent(), None);
    }

    fn receive(&mut self, frame: u64, deadline: Option<Instant>) -> bool {
        while self.failure.is_none() && self.stats.frame < frame {
            match self.link.receive(deadline) {
                Some(Ok((packet, recorded))) => {
                    self.take_back(packet);
                    self.take_recorded(recorded);
                }
                Some(Err(failure)) => self.failure = Some(failure),
                None => return false,
            }
        }
        true
    }

    pub(super) fn take_recorded(&mut self, mut recorded: Recorded) {
        for (id, texture) in recorded.textures {
            match texture {
                Some(texture) => self.textures.insert(id, texture),
                None => self.textures.remove(&id),
            };
        }
        #[cfg(target_family = "wasm")]
        self.recovery.verdicts.extend(recorded.verdicts);
        self.readings.append(&mut recorded.readings);
        self.recovery.unread.append(&mut recorded.unread);
        for read in recorded.refused {
            self.writer.abandon(read.number);
            self.recovery.refused_in = self.stats.frame;
        }
        let outcome = recorded.fault.map_or(Ok(()), Err).and_then(|()| self.submit(recorded.commands));
        outcome.and_then(|()| self.deliver()).unwrap_or_else(|fault| self.note_fault(fault));
    }

    fn submit(&mut self, commands: Option<(Commands, bool)>) -> Result<(), Fault> {
        let (Some(submitter), Some((commands, waits))) = (&mut self.submitter, commands) else { return Ok(()) };
        submitter.wait(if self.options.frame_lag { self.connection.caps.queued_frames } else { 0 })?;
        #[cfg(target_family = "wasm")]
        {
            let device = &self.connection.device;
            let (outcome, verdict) =
                super::device::Verdict::on(device, || submitter.submit(self.stats.frame, commands));
            self.recovery.verdicts.push_back(verdict);
            outcome?;
        }
        #[cfg(not(target_family = "wasm"))]
        submitter.submit(self.stats.frame, commands)?;
        if waits { submitter.wait(0) } else { Ok(()) }
    }

    /// Gives the reads that the device has finished their answers.
    fn deliver(&mut self) -> Result<(), Fault> {
        let device = &self.connection.device;
        if !self.readings.is_empty() {
            poll(device, wgpu::PollType::Poll)?;
        }
        for reading in self.readings.extract_if(.., |reading| reading.readback.has_arrived()) {
            let number = reading.read.number;
            let answer = reading.into_answer().map_err(|(read, error)| {
                self.recovery.unread.push(*read);
                fault_of(device, error)
            });
            self.writer.deliver(number, answer?);
        }
        Ok(())
    }

    fn take_back(&mut self, mut packet: Box<FramePacket>) {
        let feedback = &mut packet.feedback;
        self.stats = feedback.stats;
        feedback.replaced_materials.clear();
        self.writer.note_seen(self.stats.frame, feedback.seen.drain(..));
        feedback.errors.drain(..).for_each(|error| self.report(error));
        self.spare.push(self.writer.reuse_packet(packet));
    }

    pub(super) fn report(&mut self, error: SceneError) {
        if self.errors.len() < MAX_ERRORS && !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }
}

impl Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer")
            .field("adapter", self.adapter())
            .field("frame", &self.writer.frame())
            .finish_non_exhaustive()
    }
}

pub(super) fn presenting(options: &RendererOptions) -> RendererOptions {
    RendererOptions { avoids_hitches: options.avoids_hitches.or(Some(true)), ..options.clone() }
}

fn available(threading: Threading) -> Threading {
    if cfg!(target_family = "wasm") { Threading::Inline } else { threading }
}
