//! One packet's way through the renderer: apply, draw, submit. It knows no thread, and it alone touches the queue.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use glam::UVec2;

use super::{
    RenderError,
    gpu::{Connection, Gpu, Readback, TextureShape, whole_view},
    passes::{Camera, ViewPasses},
    resources::Resources,
    scene::Scenes,
    swapchain::Presenter,
};
use crate::command::{Feedback, FramePacket, FrameStats, SceneError, View};

pub(super) struct FrameRunner {
    scenes: Scenes,
    resources: Resources,
    passes: ViewPasses,
    presenter: Option<Presenter>,
    /// What a view is drawn into when there is no window, or when it is captured.
    offscreen: Option<wgpu::TextureView>,
    gpu: Gpu,
    queue: wgpu::Queue,
    last_submitted: Option<wgpu::SubmissionIndex>,
    failure: Arc<OnceLock<String>>,
    /// How long this frame has waited for the device and the window.
    waited: Duration,
}

impl FrameRunner {
    pub fn new(connection: Connection, presenter: Option<Presenter>) -> Self {
        let mut gpu = Gpu::new(connection.device, connection.caps);
        Self {
            scenes: Scenes::default(),
            resources: Resources::new(&mut gpu),
            passes: ViewPasses::new(&mut gpu),
            presenter,
            offscreen: None,
            gpu,
            queue: connection.queue,
            last_submitted: None,
            failure: connection.failure,
            waited: Duration::ZERO,
        }
    }

    /// Leaves the packet empty, with its feedback.
    pub fn run(&mut self, packet: &mut FramePacket) -> Result<(), RenderError> {
        let _span = tracing::info_span!("render frame", frame = packet.frame).entered();
        let started = Instant::now();
        let pipelines = self.gpu.pipelines.count();
        let mut feedback = std::mem::take(&mut packet.feedback);
        feedback.stats =
            FrameStats { frame: packet.frame, packet_bytes: packet.bytes() as u64, ..FrameStats::default() };
        self.gpu.begin_frame(packet.frame);

        let apply = tracing::info_span!("apply_scene_updates").entered();
        self.scenes.apply_scene_updates(&mut self.gpu, &mut self.resources, packet, &mut feedback);
        feedback.stats.scene_upload_bytes = self.gpu.uploaded();
        apply.exit();

        let is_presented = packet.view.as_ref().is_some_and(|view| self.draw_shown(view, &mut feedback));
        let readback = packet.capture.as_ref().map(|view| {
            let target = self.draw_offscreen(view, &mut feedback);
            Readback::record(&mut self.gpu, target.texture())
        });
        feedback.stats.upload_bytes = self.gpu.uploaded();
        self.submit(packet.frame, is_presented, packet.waits_for_device || readback.is_some())?;
        feedback.image =
            readback.map(Readback::into_image).transpose().map_err(|error| RenderError::Device(error.to_string()))?;

        packet.clear();
        self.passes.environments.free_unused();
        feedback.errors.dedup();
        let stats = &mut feedback.stats;
        self.scenes.count(stats);
        self.resources.count(stats);
        stats.pipelines_built = (self.gpu.pipelines.count() - pipelines) as u64;
        stats.gpu = self.gpu.latest_stats();
        stats.render_time = started.elapsed().saturating_sub(std::mem::take(&mut self.waited));
        packet.feedback = feedback;
        Ok(())
    }

    /// Returns whether there is something to present.
    fn draw_shown(&mut self, view: &View, feedback: &mut Feedback) -> bool {
        let (UVec2 { x: width, y: height }, limit) = (view.size, self.gpu.caps.texture_size);
        if width.max(height) > limit {
            feedback.errors.push(SceneError::ViewTooLarge { width, height, limit });
        }
        if width.max(height) > limit || width.min(height) == 0 {
            return false;
        }
        let Some(presenter) = &mut self.presenter else {
            self.draw_offscreen(view, feedback);
            return false;
        };
        let Some(texture) = waiting(&mut self.waited, || presenter.acquire(&self.gpu.device, view.size)) else {
            return false;
        };
        self.draw(view, &whole_view(&texture), feedback);
        true
    }

    fn draw_offscreen(&mut self, view: &View, feedback: &mut Feedback) -> wgpu::TextureView {
        self.offscreen.take_if(|target| (target.texture().width(), target.texture().height()) != view.size.into());
        let target = self.offscreen.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            whole_view(&self.gpu.texture(TextureShape {
                usage,
                ..TextureShape::drawn("offscreen", view.size, wgpu::TextureFormat::Rgba8Unorm)
            }))
        });
        let target = target.clone();
        self.draw(view, &target, feedback);
        target
    }

    fn draw(&mut self, view: &View, target: &wgpu::TextureView, feedback: &mut Feedback) {
        let _span = tracing::info_span!("draw").entered();
        let Some(scene) = self.scenes.get_mut(view.scene) else { return };
        let camera = Camera::new(view, &self.gpu.caps);
        self.passes.draw(&mut self.gpu, scene, &self.resources, view, &camera, feedback);
        self.passes.finish(&mut self.gpu, view, &camera, target);
        self.scenes.list_seen(view.scene, &camera.cull, &mut feedback.seen);
    }

    fn submit(&mut self, frame: u64, presents: bool, waits: bool) -> Result<(), RenderError> {
        let commands = tracing::info_span!("encode").in_scope(|| self.gpu.finish_frame());
        // At most one frame is recorded ahead of the device. More would only add lag and staging memory.
        self.wait_for_device()?;
        self.last_submitted = Some(tracing::info_span!("submit", frame).in_scope(|| self.queue.submit([commands])));
        if let Some(presenter) = self.presenter.as_mut().filter(|_| presents) {
            waiting(&mut self.waited, || presenter.swapchain.present(&self.queue));
        }
        if waits {
            self.wait_for_device()?;
        }
        self.failure.get().map_or(Ok(()), |failure| Err(RenderError::Device(failure.clone())))
    }

    fn wait_for_device(&mut self) -> Result<(), RenderError> {
        let Some(submitted) = self.last_submitted.take() else { return Ok(()) };
        let wait = wgpu::PollType::Wait { submission_index: Some(submitted), timeout: None };
        let polled = waiting(&mut self.waited, || self.gpu.device.poll(wait));
        polled
            .map(drop)
            .map_err(|error| RenderError::Device(self.failure.get().cloned().unwrap_or_else(|| error.to_string())))
    }
}

fn waiting<T>(waited: &mut Duration, wait: impl FnOnce() -> T) -> T {
    let _span = tracing::info_span!("wait").entered();
    let started = Instant::now();
    let result = wait();
    *waited += started.elapsed();
    result
}
