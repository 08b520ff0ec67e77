use std::time::Duration;

use rustc_hash::FxHashMap;
use web_time::Instant;

use super::{
    Presenter, Reading,
    pass_list::{PASSES, pipelines_to_prewarm},
    premultiply::premultiply,
    read_states::ReadStates,
    sensors::SensorRecorder,
    viewport::Viewport,
};
#[cfg(target_family = "wasm")]
use crate::render::device::Verdict;
use crate::{
    command::{Background, Feedback, FramePacket, FrameStats, Read, SceneError, Subject, View, ViewportId},
    render::{
        device::{Commands, Connection, Fault, Submitter, with_error_scopes},
        gpu::{FullscreenDraw, Gpu, default_view},
        pipelines::Pipeline,
        resources::{HostTextures, Resources},
        view::{Output, RenderContext, ViewState},
    },
};

/// With more viewports than this, each gets shadow maps that suit its size.
const FEW_VIEWPORTS: usize = 8;

pub struct FrameRunner {
    window: ViewState,
    /// The window's last view, which is drawn again on a new device.
    window_view: Option<View>,
    is_window_incomplete: bool,
    premultiplying: FullscreenDraw,
    viewports: FxHashMap<ViewportId, Viewport>,
    reads: ReadStates,
    id_reads: ViewState,
    sensors: SensorRecorder,
    /// Held from the second frame that draws, so that they stay built.
    prewarmed: Vec<Pipeline>,
    pub presenter: Option<Presenter>,
    context: RenderContext,
    /// `None` on a lent device.
    submitter: Option<Submitter>,
    /// After a fault the GPU's copy of the scenes is invalid. Packets are still applied, so that a snapshot has them.
    fault: Option<Fault>,
    /// How long this frame has waited for the device and the window.
    waited: Duration,
    #[cfg(feature = "capture")]
    pub recording: super::Recording,
}

/// The wgpu objects that go back with a packet, which itself holds only plain data.
#[derive(Default)]
pub struct Recorded {
    /// For the host's thread to submit, and whether it is then to wait for the device.
    pub commands: Option<(Commands, bool)>,
    /// The viewports that have a new texture, or none any more.
    pub textures: Vec<(ViewportId, Option<wgpu::TextureView>)>,
    pub readings: Vec<Reading>,
    pub fault: Option<Fault>,
    /// After a fault, the reads to try again, and those that there was no memory for.
    pub unread: Vec<Read>,
    pub refused: Vec<Read>,
    #[cfg(target_family = "wasm")]
    pub verdicts: Vec<Verdict>,
}

impl FrameRunner {
    /// A fault in setting up is reported by its first frame.
    pub fn new(connection: &Connection, presenter: Option<Presenter>) -> Box<Self> {
        let mut context = None;
        let outcome = with_error_scopes(&connection.device, || {
            context = Some(RenderContext::new(Gpu::new(connection), PASSES));
        });
        Box::new(Self {
            window: ViewState::default(),
            window_view: None,
            is_window_incomplete: false,
            premultiplying: FullscreenDraw::default(),
            viewports: FxHashMap::default(),
            reads: ReadStates::default(),
            id_reads: ViewState::default(),
            sensors: SensorRecorder::default(),
            prewarmed: Vec::new(),
            presenter,
            context: context.expect("setting up never waits for the device"),
            submitter: connection.origin.is_some().then(|| Submitter::new(connection)),
            fault: outcome.err(),
            waited: Duration::ZERO,
            #[cfg(feature = "capture")]
            recording: Default::default(),
        })
    }

    /// A packet with the number 0 that recreates all scenes and viewports.
    pub fn snapshot(&self) -> Box<FramePacket> {
        let mut packet = self.context.scenes.snapshot(&self.context.resources);
        packet.new_viewports.extend(self.viewports.iter().map(|(&id, viewport)| (id, viewport.format)));
        packet
    }

    /// Moves the last views of the window and the viewports into a packet.
    pub fn snapshot_views(&mut self, packet: &mut FramePacket) {
        packet.view = self.window_view.take();
        packet.draws.extend(self.viewports.iter_mut().filter_map(|(&id, viewport)| Some((id, viewport.view.take()?))));
        // An overlay or a material may show another viewport.
        let is_shown = |id| packet.texture_sources.iter().any(|(_, source)| *source == Some(id));
        packet.draws.sort_by_key(|(id, view)| (view.overlay.is_some(), !is_shown(*id)));
    }

    /// Leaves the packet empty, with its feedback. `host_textures` are given if they have changed.
    pub fn run(&mut self, packet: &mut FramePacket, host_textures: Option<HostTextures>) -> Recorded {
        #[cfg(target_family = "wasm")]
        {
            let device = self.context.gpu.device.clone();
            let (recorded, verdict) = Verdict::on(&device, || self.run_frame(packet, host_textures));
            // A refused shader spoils its frame too, so the cause comes first.
            let verdicts = self.context.gpu.pipelines.take_verdicts().into_iter().chain([verdict]).collect();
            Recorded { verdicts, ..recorded }
        }
        #[cfg(not(target_family = "wasm"))]
        self.run_frame(packet, host_textures)
    }

    fn run_frame(&mut self, packet: &mut FramePacket, host_textures: Option<HostTextures>) -> Recorded {
        let _span = tracing::info_span!("render frame", frame = packet.frame).entered();
        let (started, mut recorded) = (Instant::now(), Recorded::default());
        let mut feedback = std::mem::take(&mut packet.feedback);
        feedback.stats =
            FrameStats { frame: packet.frame, packet_bytes: packet.bytes() as u64, ..FrameStats::default() };
        #[cfg(feature = "capture")]
        self.recording.record(packet, &mut feedback.errors);

        let device = self.context.gpu.device.clone();
        let encoded = with_error_scopes(&device, || {
            self.apply(packet, host_textures, &mut recorded, &mut feedback);
            let is_presented = self.fault.is_none() && self.draw(packet, &mut recorded, &mut feedback);
            feedback.stats.upload_bytes = self.context.gpu.uploaded();
            (tracing::info_span!("encode").in_scope(|| self.context.gpu.finish_frame()), is_presented)
        });
        self.context.destroy_scenes(packet);
        let encoded = self.context.gpu.pipelines.end_frame(&mut feedback.errors).and(encoded);
        let encoded = encoded.and_then(|encoded| self.context.gpu.early_fault.take().map_or(Ok(encoded), Err));
        let mut is_out_of_memory = false;
        if self.fault.is_none() {
            match encoded.and_then(|(commands, is_presented)| self.submit(packet, commands, is_presented)) {
                Ok(commands) => recorded.commands = commands,
                Err(fault) => (is_out_of_memory, self.fault) = (fault == Fault::OutOfMemory, Some(fault)),
            }
        }
        if self.fault.is_some() {
            let reads = std::mem::take(&mut packet.reads);
            let (unread, refused) = if is_out_of_memory { (Vec::new(), reads) } else { (reads, Vec::new()) };
            recorded = Recorded { fault: self.fault.clone(), unread, refused, ..Recorded::default() };
        }
        if !is_out_of_memory {
            self.keep_views(packet);
        }
        packet.clear();
        self.context.free_unused();
        self.reads.free_idle(packet.frame);
        self.sensors.free_idle(packet.frame);
        self.count(&mut feedback.stats);
        feedback.stats.render_time = started.elapsed().saturating_sub(std::mem::take(&mut self.waited));
        feedback.stats.render_span = Some([started, Instant::now()]);
        feedback.errors.dedup();
        packet.feedback = feedback;
        recorded
    }

    fn apply(
        &mut self,
        packet: &mut FramePacket,
        host_textures: Option<HostTextures>,
        recorded: &mut Recorded,
        feedback: &mut Feedback,
    ) {
        self.context.gpu.begin_frame(packet.frame);
        self.prewarm();
        if let Some(textures) = host_textures {
            let Resources { live, materials, .. } = &mut self.context.resources;
            live.set_host_textures(&mut self.context.gpu, materials, textures, &mut feedback.errors);
        }
        self.context.apply(packet, feedback);
        feedback.stats.scene_upload_bytes = self.context.gpu.uploaded();
        for &(id, format) in &packet.new_viewports {
            self.viewports.insert(id, Viewport::new(format));
        }
        for &id in &packet.closed_viewports {
            self.viewports.remove(&id);
            self.context.resources.live.pictures.remove(&id);
            recorded.textures.push((id, None));
        }
    }

    /// It waits until something has been drawn, so that the first picture does not compete with the compile thread.
    fn prewarm(&mut self) {
        let Gpu { pipelines, caps, .. } = &mut self.context.gpu;
        if caps.avoids_hitches && self.prewarmed.is_empty() && pipelines.count() > 0 {
            self.prewarmed.extend(pipelines_to_prewarm(caps).map(|desc| pipelines.acquire(desc)));
            self.prewarmed.iter().for_each(|pipeline| _ = pipelines.prewarm(pipeline));
        }
    }

    /// Returns whether there is something to present.
    fn draw(&mut self, packet: &FramePacket, recorded: &mut Recorded, feedback: &mut Feedback) -> bool {
        self.context.gpu.pipelines.may_defer = !packet.must_be_complete();
        self.draw_viewports(packet, recorded, feedback);
        let is_presented = packet.view.as_ref().is_some_and(|view| self.draw_window(view, packet.frame, feedback));
        self.context.gpu.pipelines.may_defer = false;
        for read in &packet.reads {
            recorded.readings.extend(self.record_read(read, packet.frame, feedback));
        }
        self.context.scenes.restart_motion(packet);
        if feedback.stats.views_drawn > 0 && self.context.gpu.pipelines.deferred == 0 {
            self.context.resources.materials.finish_swaps();
        }
        is_presented
    }

    fn record_read(&mut self, read: &Read, frame: u64, feedback: &mut Feedback) -> Option<Reading> {
        let state = match &read.subject {
            Subject::Pixels => self.reads.state_for(&read.view, frame),
            Subject::Ids(_) => &mut self.id_reads,
            Subject::Sensors(sensors) => {
                let readback = self.sensors.record(&mut self.context, &read.view, sensors, feedback)?;
                return Some(Reading::of_sensors(read, readback));
            }
        };
        Reading::record(&mut self.context, state, read, feedback)
    }

    fn keep_views(&mut self, packet: &mut FramePacket) {
        if self.presenter.is_some() && packet.view.is_some() {
            self.window_view = packet.view.take();
        }
        for (id, view) in packet.draws.drain(..) {
            self.viewports.entry(id).and_modify(|viewport| viewport.view = Some(view));
        }
    }

    fn count(&mut self, stats: &mut FrameStats) {
        self.context.count(stats);
        let states = self.viewports.values().map(|viewport| &viewport.state).chain([&self.window]);
        stats.scene_bytes +=
            states.chain(self.reads.states()).chain(self.sensors.states()).map(ViewState::gpu_bytes).sum::<u64>();
        stats.viewports = self.viewports.len() as u64;
        stats.is_incomplete =
            self.is_window_incomplete || self.viewports.values().any(|viewport| viewport.state.is_incomplete);
    }

    fn is_drawable(&self, view: &View, feedback: &mut Feedback) -> bool {
        let ((width, height), limit) = (view.size.into(), self.context.gpu.caps.texture_size);
        if view.size.max_element() > limit {
            feedback.errors.push(SceneError::ViewTooLarge { width, height, limit });
        }
        view.size.max_element() <= limit && view.size.min_element() > 0
    }

    fn draw_viewports(&mut self, packet: &FramePacket, recorded: &mut Recorded, feedback: &mut Feedback) {
        let are_many = self.viewports.len() > FEW_VIEWPORTS;
        for (id, view) in &packet.draws {
            if self.is_drawable(view, feedback)
                && let Some(viewport) = self.viewports.get_mut(id)
            {
                let (texture, is_new) = viewport.texture(&self.context.gpu, view.size);
                viewport.state.is_one_of_many = are_many;
                viewport.state.draw(&mut self.context, view, Output::Picture(&texture), feedback);
                self.context.resources.live.pictures.insert(*id, (texture.clone(), packet.frame));
                if is_new {
                    recorded.textures.push((*id, Some(texture)));
                }
            }
        }
    }

    /// Returns whether there is something to present.
    fn draw_window(&mut self, view: &View, frame: u64, feedback: &mut Feedback) -> bool {
        if !self.is_drawable(view, feedback) {
            return false;
        }
        let Some(presenter) = &mut self.presenter else {
            let state = self.reads.state_for(view, frame);
            state.draw(&mut self.context, view, Output::PooledPicture { is_read: false }, feedback);
            self.is_window_incomplete = state.is_incomplete;
            return false;
        };
        let acquire = || presenter.acquire(&self.context.gpu.device, view.size, &mut feedback.errors);
        let Some(texture) = waiting(&mut self.waited, acquire) else {
            self.is_window_incomplete = presenter.is_unconfigured();
            return false;
        };
        let target = default_view(&texture);
        self.window.draw(&mut self.context, view, Output::Picture(&target), feedback);
        if cfg!(target_family = "wasm") && view.background == Background::Transparent {
            premultiply(&mut self.context.gpu, &mut self.premultiplying, &target);
        }
        self.is_window_incomplete = self.window.is_incomplete;
        true
    }

    /// On a lent device, it returns the commands instead.
    fn submit(
        &mut self,
        packet: &FramePacket,
        commands: Commands,
        presents: bool,
    ) -> Result<Option<(Commands, bool)>, Fault> {
        let Some(submitter) = &mut self.submitter else { return Ok(Some((commands, packet.waits_for_device))) };
        let queued = if packet.has_frame_lag { self.context.gpu.caps.queued_frames } else { 0 };
        waiting(&mut self.waited, || submitter.wait(queued))?;
        submitter.submit(packet.frame, commands)?;
        if let Some(presenter) = self.presenter.as_mut().filter(|_| presents) {
            waiting(&mut self.waited, || submitter.with_queue(|queue| presenter.swapchain.present(queue)))?;
        }
        if packet.waits_for_device {
            waiting(&mut self.waited, || submitter.wait(0))?;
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
