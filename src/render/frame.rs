//! One packet's way through the renderer: apply, draw, and on a device of our own, submit. It knows no thread.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::{
    RenderError,
    canvas::{Canvas, Studio},
    gpu::{Gpu, Submitter, whole_view},
    passes::IdPass,
    reading::Reading,
    resources::Resources,
    scene::Scenes,
    swapchain::Presenter,
};
use crate::command::{Feedback, FramePacket, FrameStats, PixelFormat, SceneError, View, ViewportId};

pub(super) struct FrameRunner {
    /// For the window, and for pictures that are read.
    canvas: Canvas,
    viewports: FxHashMap<ViewportId, Canvas>,
    ids: Option<IdPass>,
    presenter: Option<Presenter>,
    studio: Studio,
    /// `None` on a lent device.
    submitter: Option<Submitter>,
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
}

impl FrameRunner {
    pub fn new(mut gpu: Gpu, submitter: Option<Submitter>, presenter: Option<Presenter>) -> Self {
        let studio = Studio {
            scenes: Scenes::default(),
            resources: Resources::new(&mut gpu),
            overlays: Default::default(),
            gpu,
        };
        let canvas = Canvas::new(&studio, PixelFormat::Rgba8Unorm);
        Self {
            canvas,
            viewports: FxHashMap::default(),
            ids: None,
            presenter,
            studio,
            submitter,
            waited: Duration::ZERO,
            #[cfg(feature = "capture")]
            recording: Default::default(),
        }
    }

    /// All that it holds, as a packet.
    #[cfg(feature = "capture")]
    pub fn restate(&self) -> Box<FramePacket> {
        let mut packet = self.studio.scenes.restate(&self.studio.resources);
        packet.new_viewports.extend(self.viewports.iter().map(|(&id, canvas)| (id, canvas.format)));
        packet
    }

    /// Leaves the packet empty, with its feedback.
    pub fn run(&mut self, packet: &mut FramePacket) -> Result<Recorded, RenderError> {
        let _span = tracing::info_span!("render frame", frame = packet.frame).entered();
        let (started, mut recorded) = (Instant::now(), Recorded::default());
        let Studio { scenes, resources, gpu, .. } = &mut self.studio;
        let pipelines = gpu.pipelines.count();
        let mut feedback = std::mem::take(&mut packet.feedback);
        feedback.stats =
            FrameStats { frame: packet.frame, packet_bytes: packet.bytes() as u64, ..FrameStats::default() };

        #[cfg(feature = "capture")]
        self.recording.record(packet, &mut feedback.errors);
        gpu.begin_frame(packet.frame);
        tracing::info_span!("apply_scene_updates")
            .in_scope(|| scenes.apply_scene_updates(gpu, resources, packet, &mut feedback));
        feedback.stats.scene_upload_bytes = gpu.uploaded();

        self.draw_viewports(packet, &mut recorded, &mut feedback);
        let is_presented = packet.view.as_ref().is_some_and(|view| self.draw_shown(view, &mut feedback));
        for read in &packet.reads {
            recorded.readings.extend(Reading::record(
                &mut self.studio,
                &mut self.canvas,
                &mut self.ids,
                read,
                &mut feedback,
            ));
        }
        feedback.stats.upload_bytes = self.studio.gpu.uploaded();
        self.studio.scenes.destroy_scenes(packet);
        recorded.commands = self.submit(packet.frame, is_presented, packet.waits_for_device)?;

        packet.clear();
        let (Studio { scenes, resources, overlays, gpu }, stats) = (&mut self.studio, &mut feedback.stats);
        resources.environments.free_unused();
        overlays.free_unused();
        scenes.count(stats);
        resources.count(stats);
        stats.viewports = self.viewports.len() as u64;
        stats.pipelines_built = (gpu.pipelines.count() - pipelines) as u64;
        stats.gpu = gpu.latest_stats();
        stats.render_time = started.elapsed().saturating_sub(std::mem::take(&mut self.waited));
        stats.render_span = Some([started, Instant::now()]);
        feedback.errors.dedup();
        packet.feedback = feedback;
        Ok(recorded)
    }

    fn is_drawable(&self, view: &View, feedback: &mut Feedback) -> bool {
        let ((width, height), limit) = (view.size.into(), self.studio.gpu.caps.texture_size);
        if view.size.max_element() > limit {
            feedback.errors.push(SceneError::ViewTooLarge { width, height, limit });
        }
        view.size.max_element() <= limit && view.size.min_element() > 0
    }

    fn draw_viewports(&mut self, packet: &FramePacket, recorded: &mut Recorded, feedback: &mut Feedback) {
        self.viewports.extend(packet.new_viewports.iter().map(|&(id, format)| (id, Canvas::new(&self.studio, format))));
        for &id in &packet.closed_viewports {
            self.viewports.remove(&id);
            self.studio.overlays.viewports.remove(&id);
            recorded.textures.push((id, None));
        }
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
                .map(|texture| whole_view(&texture)),
            None => Some(self.canvas.texture(&self.studio.gpu, view.size).0),
        };
        target.inspect(|target| self.canvas.draw(&mut self.studio, view, target, feedback)).is_some()
    }

    /// On a lent device, it returns the commands instead.
    fn submit(
        &mut self,
        frame: u64,
        presents: bool,
        waits: bool,
    ) -> Result<Option<(wgpu::CommandBuffer, bool)>, RenderError> {
        let commands = tracing::info_span!("encode").in_scope(|| self.studio.gpu.finish_frame());
        let Some(submitter) = &mut self.submitter else { return Ok(Some((commands, waits))) };
        // At most one frame is recorded ahead of the device. More would only add lag and staging memory.
        waiting(&mut self.waited, || submitter.wait())?;
        submitter.submit(frame, commands);
        if let Some(presenter) = self.presenter.as_mut().filter(|_| presents) {
            waiting(&mut self.waited, || presenter.swapchain.present(&submitter.queue));
        }
        if waits {
            waiting(&mut self.waited, || submitter.wait())?;
        }
        submitter.check().map(|()| None)
    }
}

fn waiting<T>(waited: &mut Duration, wait: impl FnOnce() -> T) -> T {
    let _span = tracing::info_span!("wait").entered();
    let started = Instant::now();
    let result = wait();
    *waited += started.elapsed();
    result
}
