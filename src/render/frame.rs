//! One packet's way through the renderer: apply, draw, and on a device of our own, submit. It knows no thread.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::{
    canvas::{Canvas, Studio},
    device::{Connection, Fault, Submitter, with_error_scopes},
    gpu::{Gpu, default_view},
    passes::IdPass,
    reading::Reading,
    resources::Resources,
    scene::Scenes,
    swapchain::Presenter,
};
use crate::command::{Feedback, FramePacket, FrameStats, PixelFormat, Read, SceneError, View, ViewportId};

pub(super) struct FrameRunner {
    /// For the window, and for pictures that are read.
    canvas: Canvas,
    viewports: FxHashMap<ViewportId, Canvas>,
    ids: Option<IdPass>,
    pub presenter: Option<Presenter>,
    studio: Studio,
    /// `None` on a lent device.
    submitter: Option<Submitter>,
    /// After one, the device's copy of the scenes is worthless. Packets are still applied, so that they can be restated.
    fault: Option<Fault>,
    /// How long this frame has waited for the device and the window.
    waited: Duration,
    #[cfg(feature = "capture")]
    pub recording: super::recording::Recording,
}

/// What goes back with a packet, and cannot be in it for being wgpu's.
#[derive(Default)]
pub(super) struct Recorded {
    /// For the host's thread to submit, and whether it is then to wait for the device.
    pub commands: Option<(wgpu::CommandBuffer, bool)>,
    /// The viewports that have a new texture, or none any more.
    pub textures: Vec<(ViewportId, Option<wgpu::TextureView>)>,
    pub readings: Vec<Reading>,
    pub fault: Option<Fault>,
    /// After a fault, the reads to try again, and those that there was no memory for.
    pub unread: Vec<Read>,
    pub refused: Vec<Read>,
}

impl FrameRunner {
    /// A fault in setting up is reported by its first frame.
    pub fn new(connection: &Connection, presenter: Option<Presenter>) -> Box<Self> {
        let mut built = None;
        let outcome = with_error_scopes(&connection.device, || {
            let mut gpu = Gpu::new(connection.device.clone(), connection.caps);
            let studio = Studio {
                scenes: Scenes::default(),
                resources: Resources::new(&mut gpu),
                overlays: Default::default(),
                gpu,
            };
            built = Some((Canvas::new(&studio, PixelFormat::Rgba8Unorm), studio));
        });
        let (canvas, studio) = built.expect("setting up never waits for the device");
        Box::new(Self {
            canvas,
            viewports: FxHashMap::default(),
            ids: None,
            presenter,
            studio,
            submitter: connection.origin.is_some().then(|| Submitter::new(connection)),
            fault: outcome.err(),
            waited: Duration::ZERO,
            #[cfg(feature = "capture")]
            recording: Default::default(),
        })
    }

    /// All that it holds, as a packet with the number 0.
    pub fn snapshot(&self) -> Box<FramePacket> {
        let mut packet = self.studio.scenes.snapshot(&self.studio.resources);
        packet.new_viewports.extend(self.viewports.iter().map(|(&id, canvas)| (id, canvas.format)));
        packet
    }

    /// Has a packet draw what the window and the viewports were last to show.
    pub fn snapshot_views(&mut self, packet: &mut FramePacket) {
        packet.view = self.canvas.view.take();
        packet.draws.extend(self.viewports.iter_mut().filter_map(|(&id, canvas)| Some((id, canvas.view.take()?))));
        // An overlay may show another viewport.
        packet.draws.sort_by_key(|(_, view)| view.overlay.is_some());
    }

    /// Leaves the packet empty, with its feedback.
    pub fn run(&mut self, packet: &mut FramePacket) -> Recorded {
        let _span = tracing::info_span!("render frame", frame = packet.frame).entered();
        let (started, mut recorded) = (Instant::now(), Recorded::default());
        let mut feedback = std::mem::take(&mut packet.feedback);
        feedback.stats =
            FrameStats { frame: packet.frame, packet_bytes: packet.bytes() as u64, ..FrameStats::default() };
        #[cfg(feature = "capture")]
        self.recording.record(packet, &mut feedback.errors);

        let device = self.studio.gpu.device.clone();
        let encoded = with_error_scopes(&device, || {
            self.apply(packet, &mut recorded, &mut feedback);
            let is_presented = self.fault.is_none() && self.draw(packet, &mut recorded, &mut feedback);
            feedback.stats.upload_bytes = self.studio.gpu.uploaded();
            (tracing::info_span!("encode").in_scope(|| self.studio.gpu.finish_frame()), is_presented)
        });
        self.studio.scenes.destroy_scenes(packet);
        let mut is_too_much = false;
        if self.fault.is_none() {
            match encoded.and_then(|(commands, is_presented)| self.submit(packet, commands, is_presented)) {
                Ok(commands) => recorded.commands = commands,
                Err(fault) => (is_too_much, self.fault) = (fault == Fault::OutOfMemory, Some(fault)),
            }
        }
        if self.fault.is_some() {
            let reads = std::mem::take(&mut packet.reads);
            let (unread, refused) = if is_too_much { (Vec::new(), reads) } else { (reads, Vec::new()) };
            recorded = Recorded { fault: self.fault.clone(), unread, refused, ..Recorded::default() };
        }
        if !is_too_much {
            self.keep_views(packet);
        }
        packet.clear();
        self.count(&mut feedback.stats);
        feedback.stats.render_time = started.elapsed().saturating_sub(std::mem::take(&mut self.waited));
        feedback.stats.render_span = Some([started, Instant::now()]);
        feedback.errors.dedup();
        packet.feedback = feedback;
        recorded
    }

    fn apply(&mut self, packet: &mut FramePacket, recorded: &mut Recorded, feedback: &mut Feedback) {
        let Studio { scenes, resources, gpu, .. } = &mut self.studio;
        gpu.begin_frame(packet.frame);
        tracing::info_span!("apply_scene_updates")
            .in_scope(|| scenes.apply_scene_updates(gpu, resources, packet, feedback));
        feedback.stats.scene_upload_bytes = gpu.uploaded();
        self.viewports.extend(packet.new_viewports.iter().map(|&(id, format)| (id, Canvas::new(&self.studio, format))));
        for &id in &packet.closed_viewports {
            self.viewports.remove(&id);
            self.studio.overlays.viewports.remove(&id);
            recorded.textures.push((id, None));
        }
    }

    /// Returns whether there is something to present.
    fn draw(&mut self, packet: &FramePacket, recorded: &mut Recorded, feedback: &mut Feedback) -> bool {
        self.studio.gpu.pipelines.may_defer = !packet.must_be_complete();
        self.draw_viewports(packet, recorded, feedback);
        let is_presented = packet.view.as_ref().is_some_and(|view| self.draw_shown(view, feedback));
        self.studio.gpu.pipelines.may_defer = false;
        let is_incomplete = self.canvas.is_incomplete;
        let record = |read| Reading::record(&mut self.studio, &mut self.canvas, &mut self.ids, read, feedback);
        recorded.readings.extend(packet.reads.iter().filter_map(record));
        self.canvas.is_incomplete = is_incomplete;
        is_presented
    }

    fn keep_views(&mut self, packet: &mut FramePacket) {
        if self.presenter.is_some() && packet.view.is_some() {
            self.canvas.view = packet.view.take();
        }
        for (id, view) in packet.draws.drain(..) {
            self.viewports.entry(id).and_modify(|canvas| canvas.view = Some(view));
        }
    }

    fn count(&mut self, stats: &mut FrameStats) {
        let Studio { scenes, resources, overlays, gpu } = &mut self.studio;
        resources.environments.free_unused();
        overlays.free_unused();
        scenes.count(stats);
        resources.count(stats);
        stats.viewports = self.viewports.len() as u64;
        stats.is_incomplete = self.viewports.values().chain([&self.canvas]).any(|canvas| canvas.is_incomplete);
        stats.pipelines_built = gpu.pipelines.awaited;
        stats.gpu = gpu.latest_stats();
    }

    fn is_drawable(&self, view: &View, feedback: &mut Feedback) -> bool {
        let ((width, height), limit) = (view.size.into(), self.studio.gpu.caps.texture_size);
        if view.size.max_element() > limit {
            feedback.errors.push(SceneError::ViewTooLarge { width, height, limit });
        }
        view.size.max_element() <= limit && view.size.min_element() > 0
    }

    fn draw_viewports(&mut self, packet: &FramePacket, recorded: &mut Recorded, feedback: &mut Feedback) {
        for (id, view) in &packet.draws {
            if self.is_drawable(view, feedback)
                && let Some(canvas) = self.viewports.get_mut(id)
            {
                let (texture, is_new) = canvas.texture(&self.studio.gpu, view.size);
                canvas.draw(&mut self.studio, view, &texture, feedback);
                if is_new {
                    self.studio.overlays.viewports.insert(*id, texture.clone());
                    recorded.textures.push((*id, Some(texture)));
                }
            }
        }
    }

    /// Returns whether there is something to present.
    fn draw_shown(&mut self, view: &View, feedback: &mut Feedback) -> bool {
        if !self.is_drawable(view, feedback) {
            return false;
        }
        let target = match &mut self.presenter {
            Some(presenter) => waiting(&mut self.waited, || presenter.acquire(&self.studio.gpu.device, view.size))
                .map(|texture| default_view(&texture)),
            None => Some(self.canvas.texture(&self.studio.gpu, view.size).0),
        };
        target.inspect(|target| self.canvas.draw(&mut self.studio, view, target, feedback)).is_some()
    }

    /// On a lent device, it returns the commands instead.
    fn submit(
        &mut self,
        packet: &FramePacket,
        commands: wgpu::CommandBuffer,
        presents: bool,
    ) -> Result<Option<(wgpu::CommandBuffer, bool)>, Fault> {
        let Some(submitter) = &mut self.submitter else { return Ok(Some((commands, packet.waits_for_device))) };
        // At most one frame is recorded ahead of the device. More would only add lag and staging memory.
        waiting(&mut self.waited, || submitter.wait())?;
        submitter.submit(packet.frame, commands)?;
        if let Some(presenter) = self.presenter.as_mut().filter(|_| presents) {
            waiting(&mut self.waited, || submitter.with_queue(|queue| presenter.swapchain.present(queue)))?;
        }
        if packet.waits_for_device {
            waiting(&mut self.waited, || submitter.wait())?;
        }
        Ok(None)
    }
}

fn waiting<T>(waited: &mut Duration, wait: impl FnOnce() -> T) -> T {
    let _span = tracing::info_span!("wait").entered();
    let started = Instant::now();
    let result = wait();
    *waited += started.elapsed();
    result
}
