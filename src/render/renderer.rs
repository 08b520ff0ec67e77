use std::{
    fmt::Debug,
    sync::Arc,
    time::{Duration, Instant},
};

use rustc_hash::FxHashMap;
use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use super::{
    AdapterInfo, RenderError, RendererOptions, Swapchain, Threading,
    frame::{FrameRunner, Recorded},
    gpu::{Caps, Connection, Gpu, Submitter, instance},
    link::{Link, stopped},
    reading::Reading,
    swapchain::{Presenter, WindowSwapchain},
};
use crate::command::{
    CommandError, Fence, FramePacket, FrameStats, Image, Request, SceneError, View, Viewport, ViewportId, Writer,
};

/// Errors that nobody takes are kept up to this many.
const MOST_ERRORS: usize = 64;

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
/// Dropping it finishes the frames in flight and stops the render thread. Once the device or that thread has failed,
/// every wait returns the failure.
pub struct Renderer {
    writer: Writer,
    link: Link,
    #[expect(clippy::vec_box, reason = "packets travel boxed")]
    spare: Vec<Box<FramePacket>>,
    threading: Threading,
    wants_lag: bool,
    stats: FrameStats,
    errors: Vec<SceneError>,
    /// In the order of asking.
    readings: Vec<Reading>,
    textures: FxHashMap<ViewportId, wgpu::TextureView>,
    device: wgpu::Device,
    /// On a lent device.
    submitter: Option<Submitter>,
    failure: Option<RenderError>,
    adapter: AdapterInfo,
}

impl Renderer {
    /// A renderer without a window. Its pictures are read with [`capture`](Self::capture).
    pub fn new(options: &RendererOptions) -> Result<Self, RenderError> {
        Self::start(connect_headless(options)?, None, options)
    }

    /// A renderer that presents to a window.
    ///
    /// Call this on the window's thread, as macOS and Windows demand: the window's handle is asked for in this call
    /// alone. The renderer can then move to any thread. It holds the window until it is dropped, so if that happens on
    /// another thread, keep an `Arc` of your own and drop it last.
    pub fn for_window<W>(window: Arc<W>, options: &RendererOptions) -> Result<Self, RenderError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let (connection, surface) = Connection::open(options, |backends| {
            let instance =
                instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone())), backends);
            let surface =
                instance.create_surface(window.clone()).map_err(|error| RenderError::Surface(error.to_string()))?;
            Ok((instance, Some(surface)))
        })?;
        let swapchain =
            surface.map(|surface| WindowSwapchain::new(surface, &connection.adapter, options.vsync)).transpose()?;
        Self::start(connection, swapchain.map(Presenter::new), options)
    }

    /// A renderer that presents to a swapchain of your own.
    pub fn for_swapchain(swapchain: impl Swapchain, options: &RendererOptions) -> Result<Self, RenderError> {
        Self::start(connect_headless(options)?, Some(Presenter::new(swapchain)), options)
    }

    /// A renderer on a host's device, which draws into [viewports](Writer::create_viewport).
    ///
    /// The render thread only records. Its commands are submitted by the calls on this value, so keep it on the thread
    /// that configures the host's surfaces: wgpu refuses that while another thread submits. Of the options, those that
    /// choose a device are not used. The device's errors go to the host's own handler.
    pub fn for_device(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        let (caps, adapter) = Caps::of(device, queue, options)?;
        let mut renderer = Self::run(Gpu::new(device.clone(), caps), None, None, adapter, options)?;
        renderer.submitter = Some(Submitter::new(device.clone(), queue.clone(), Arc::default()));
        Ok(renderer)
    }

    fn start(
        connection: Connection,
        presenter: Option<Presenter>,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        let Connection { device, queue, caps, info, failure, .. } = connection;
        Self::run(
            Gpu::new(device.clone(), caps),
            Some(Submitter::new(device, queue, failure)),
            presenter,
            info,
            options,
        )
    }

    fn run(
        gpu: Gpu,
        submitter: Option<Submitter>,
        presenter: Option<Presenter>,
        adapter: AdapterInfo,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        Ok(Self {
            writer: Writer::new(gpu.caps.texture_size),
            spare: Vec::new(),
            threading: options.threading,
            wants_lag: options.frame_lag,
            stats: FrameStats::default(),
            errors: Vec::new(),
            readings: Vec::new(),
            textures: FxHashMap::default(),
            device: gpu.device.clone(),
            submitter: None,
            failure: None,
            adapter,
            link: Link::new(Box::new(FrameRunner::new(gpu, submitter, presenter)), options.threading)?,
        })
    }

    /// Takes this frame's commands.
    pub fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    /// What it draws with.
    pub fn adapter(&self) -> &AdapterInfo {
        &self.adapter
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

    /// Ends the frame, and waits until the device has finished it and all before it.
    pub fn flush(&mut self) -> Result<(), RenderError> {
        self.writer.wait_for_device();
        self.wait(Fence(self.writer.frame()))
    }

    /// Ends the frame, draws a view of it into memory, and waits for the picture.
    pub fn capture(&mut self, view: &View) -> Result<Image, RenderError> {
        let request = self.writer.read_pixels(view)?;
        self.wait_for(request)
    }

    /// Ends the frame, and waits for a request's answer. It must be this renderer's, and not taken yet.
    pub fn wait_for<T>(&mut self, request: Request<T>) -> Result<T, RenderError> {
        self.flush()?;
        loop {
            // Whichever thread polled the device last may still be calling back.
            match request.take() {
                Some(answer) => return Ok(answer),
                None if self.readings.is_empty() => return Err(CommandError::StaleHandle("request").into()),
                None => self.poll()?,
            }
        }
    }

    /// Takes in the frames that have come back, and answers the [requests](Request) that the device has
    /// finished. It waits for neither, and [`end_frame`](Self::end_frame) does the same.
    pub fn poll(&mut self) -> Result<(), RenderError> {
        self.receive_through(self.sent(), Some(Instant::now()))?;
        self.deliver()
    }

    /// A viewport's picture as of the latest frame that has come back; `None` before its first. The texture can be
    /// sampled, copied from and drawn over. It stays the same one until the viewport's size changes.
    pub fn texture(&self, viewport: &Viewport) -> Option<&wgpu::TextureView> {
        self.textures.get(&viewport.0)
    }

    /// Whether the frame that has just ended may still be with the render thread.
    pub fn has_frame_lag(&self) -> bool {
        self.wants_lag && self.threading == Threading::Threaded
    }

    /// Changes [`RendererOptions::frame_lag`], from the next frame on.
    pub fn set_frame_lag(&mut self, frame_lag: bool) {
        self.wants_lag = frame_lag;
    }

    /// Starts or stops the render thread, once the frames in flight are back. The scenes stay as they are.
    pub fn set_threading(&mut self, threading: Threading) -> Result<(), RenderError> {
        self.threading = threading;
        self.between_frames(|_| {})
    }

    /// Lends the runner to this thread. That is rare, so it needs no messages: the render thread is stopped meanwhile.
    pub(super) fn between_frames<T>(&mut self, work: impl FnOnce(&mut FrameRunner) -> T) -> Result<T, RenderError> {
        self.receive_through(self.sent(), None)?;
        let mut runner = self.link.take_runner().ok_or_else(stopped)?;
        let result = work(&mut runner);
        self.link = Link::new(runner, self.threading)?;
        Ok(result)
    }

    fn sent(&self) -> u64 {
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
        self.link.send(self.writer.swap_packet(self.spare.pop().unwrap_or_default()));
        self.receive_through(self.sent() - lag, deadline)?;
        Ok(true)
    }

    /// Takes packets back until this frame's is in. Returns whether that happened by the deadline.
    fn receive_through(&mut self, frame: u64, deadline: Option<Instant>) -> Result<bool, RenderError> {
        while self.failure.is_none() && self.stats.frame < frame {
            match self.link.receive(deadline) {
                Some(Ok((packet, recorded))) => {
                    self.take_back(packet);
                    self.failure = self.take_recorded(recorded).err();
                }
                Some(Err(failure)) => self.failure = Some(failure),
                None => return Ok(false),
            }
        }
        self.failure.clone().map_or(Ok(true), Err)
    }

    fn take_recorded(&mut self, Recorded { commands, textures, mut readings }: Recorded) -> Result<(), RenderError> {
        for (id, texture) in textures {
            match texture {
                Some(texture) => self.textures.insert(id, texture),
                None => self.textures.remove(&id),
            };
        }
        self.readings.append(&mut readings);
        if let (Some(submitter), Some((commands, waits))) = (&mut self.submitter, commands) {
            submitter.wait()?;
            submitter.submit(self.stats.frame, commands);
            if waits {
                submitter.wait()?;
            }
        }
        self.deliver()
    }

    /// Gives the reads that the device has finished their answers.
    fn deliver(&mut self) -> Result<(), RenderError> {
        if !self.readings.is_empty() {
            self.device.poll(wgpu::PollType::Poll).map_err(|error| RenderError::Device(error.to_string()))?;
        }
        for reading in self.readings.extract_if(.., |reading| reading.readback.has_arrived()) {
            self.writer.deliver(reading.read.number, reading.into_answer()?);
        }
        Ok(())
    }

    fn take_back(&mut self, mut packet: Box<FramePacket>) {
        let feedback = &mut packet.feedback;
        self.stats = feedback.stats;
        self.writer.note_seen(self.stats.frame, feedback.seen.drain(..));
        for error in feedback.errors.drain(..) {
            if self.errors.len() < MOST_ERRORS && !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
        self.spare.push(self.writer.reuse_packet(packet));
    }
}

impl Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer")
            .field("adapter", &self.adapter)
            .field("frame", &self.writer.frame())
            .finish_non_exhaustive()
    }
}

fn connect_headless(options: &RendererOptions) -> Result<Connection, RenderError> {
    let prepare = |backends| Ok((instance(wgpu::InstanceDescriptor::new_without_display_handle(), backends), None));
    Connection::open(options, prepare).map(|(connection, _)| connection)
}
