//! Temporal antialiasing: each jittered frame is blended into a history, which follows the motion vectors.
//!
//! The vectors are a sensor's flow, so they follow instances, poses and users' `vertex` functions. They are not jittered.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec4};

use crate::{
    asset::Uses,
    command::{Cut, SceneId},
    render::{
        gpu::{
            Binding, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, begin_pass, color_attachment, default_view,
            depth_attachment, fullscreen_program, size_of_view,
        },
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::{Channel, Channels, DATA_FORMAT, MeshPass, Shading},
        view::{
            Access, ChannelTargets, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewSettings,
            ViewUniform, Viewpoint,
        },
    },
};

pub static SHADER: Shader = shader!("common/math", "common/origin", "common/view", "common/fullscreen", "passes/taa");

/// While things change, a pixel's mean holds one frame for each jitter.
const SHORTEST_HISTORY: f32 = 9.0;

/// A window keeps drawing for this many frames after the last change. The history grows by half of them, which leaves 3% of
/// what came before.
const SETTLING_FRAMES: u32 = 36;

/// Twin of `Taa` in `shaders/passes/taa.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TaaUniform {
    previous_depth: Vec4,
    exposure_gain: f32,
    longest_history: f32,
    padding: [f32; 2],
}

/// What a frame was drawn with.
#[derive(Clone, Copy)]
struct Shot {
    scene: SceneId,
    viewpoint: Viewpoint,
    exposure: f32,
    time: f32,
}

/// What the picture depends on, besides the scene.
#[derive(PartialEq)]
struct Look {
    camera: [u8; size_of::<ViewUniform>()],
    shading: Shading,
    shown: (u8, u32, bool),
    environment: Option<usize>,
    cuts: Vec<Cut>,
}

/// One frame reads what the last wrote, and writes the other of the two.
struct History {
    color: wgpu::TextureView,
    /// Each pixel's motion, its depth, and how many frames its colour holds.
    guides: wgpu::TextureView,
    resolve: FullscreenDraw,
}

pub struct Taa {
    uniform: wgpu::Buffer,
    pipelines: MeshPipelines,
    histories: Option<[History; 2]>,
    previous: Option<Shot>,
    look: Option<Look>,
    still_frames: u32,
}

impl Pass for Taa {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.jitter.map(|_| Access { reads: &[Resource::HdrColor], writes: &[Resource::HdrColor] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform::<TaaUniform>("TAA"),
            pipelines: MeshPipelines::default(),
            histories: None,
            previous: None,
            look: None,
            still_frames: 0,
        }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let (view, size) = (context.view, context.camera.cull.size);
        let now = Shot {
            scene: view.scene,
            viewpoint: Viewpoint::of(view),
            exposure: view.exposure,
            time: view.time.unwrap_or(0.0),
        };
        self.histories.take_if(|[history, _]| size_of_view(&history.color) != size);
        let previous = self.previous.replace(now).filter(|old| old.scene == now.scene && self.histories.is_some());
        self.ask_for_frames(context, previous.is_some());

        let before = previous.unwrap_or(now);
        let mut camera = context.view_uniform();
        camera.previous_clip_from_relative = before.viewpoint.clip_from_relative_to(&now.viewpoint, view.size);
        camera.seconds_since_last_read = now.time - before.time;
        context.set_camera(camera);
        let uniform = TaaUniform {
            previous_depth: before.viewpoint.depth_from_relative_to(&now.viewpoint),
            exposure_gain: now.exposure / before.exposure.max(1e-20),
            longest_history: previous.map_or(1.0, |_| (self.still_frames as f32 / 2.0).max(SHORTEST_HISTORY)),
            padding: [0.0; 2],
        };
        context.gpu.write(&self.uniform, 0, &[uniform]);
        let motion = self.draw_motion(context);
        self.resolve(context, &motion);
    }
}

impl Taa {
    /// Calls the picture incomplete until it has settled.
    fn ask_for_frames(&mut self, context: &PassContext<'_>, has_history: bool) {
        let PassContext { view, settings, meshes, feedback, .. } = context;
        let mut camera = context.view_uniform();
        if !meshes.scene.batches.surfaces().iter().any(|surface| surface.uses(Uses::TIME)) {
            camera.time = 0.0;
        }
        let look = Look {
            camera: bytemuck::cast(camera),
            shading: settings.shading,
            cuts: view.cuts.clone(),
            shown: (view.layers, view.partition, view.see_through_shadows),
            environment: view.environment.as_ref().map(|environment| Arc::as_ptr(environment).addr()),
        };
        let changes = feedback.stats.added + feedback.stats.updated + feedback.stats.removed;
        let is_still =
            self.look.replace(look) == self.look && has_history && changes + meshes.incomplete_draws.get() == 0;
        self.still_frames = if is_still { (self.still_frames + 1).min(SETTLING_FRAMES) } else { 0 };
        context.meshes.incomplete_draws.update(|count| count + u64::from(self.still_frames < SETTLING_FRAMES));
    }

    fn draw_motion(&mut self, context: &mut PassContext<'_>) -> ChannelTargets {
        let PassContext { gpu, camera, cameras, frame, meshes, shared, .. } = context;
        gpu.mark("motion vectors");
        let (channels, size) =
            (Channels::default().with(Channel::Depth, true).with(Channel::Flow, true), camera.cull.size);
        let targets = ChannelTargets::new(channels, size, |desc| frame.create_target(gpu, desc).view.clone());
        let depth = frame.create_target(gpu, TextureDesc::drawn("motion vectors", size, meshes.depth_format));
        meshes.with_previous_instances(|meshes| {
            meshes.list_tiles(gpu, cameras, true);
            meshes.cpu_culler.upload_sensed(gpu);
            self.pipelines.prepare(MeshPass::Channels { channels, is_lidar: false }, meshes);
            self.pipelines.prewarm(gpu, meshes);
            let depth = depth_attachment(&depth.view, true, false);
            let mut pass = begin_pass(&mut gpu.encoder, "motion vectors", &targets.attachments(None), depth);
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, &shared.depth_view)
                .draw_sensed();
        });
        targets
    }

    fn resolve(&mut self, context: &mut PassContext<'_>, motion: &ChannelTargets) {
        let PassContext { gpu, camera, frame, shared, .. } = context;
        gpu.mark("TAA");
        let histories = self.histories.get_or_insert_with(|| [(); 2].map(|()| History::new(gpu, camera.cull.size)));
        histories.reverse();
        let ([new, old], color) = (histories, frame.texture(Resource::HdrColor));
        let [depth, flow] = [Channel::Depth, Channel::Flow].map(|one| motion.get(one).expect("both have been drawn"));
        let bindings = [
            (0, shared.view()),
            (1, Binding::Buffer(&self.uniform)),
            (2, Binding::Texture(&color)),
            (3, Binding::Texture(depth)),
            (4, Binding::Texture(flow)),
            (5, Binding::Texture(&old.color)),
            (6, Binding::Texture(&old.guides)),
            (7, Binding::Sampler(&shared.sampler)),
        ];
        let state = RenderState::with_targets([HDR_FORMAT, DATA_FORMAT]);
        let pipeline = PipelineDesc::render(fullscreen_program(&SHADER, "fullscreen_fragment"), state);
        let targets = [&new.color, &new.guides].map(|target| color_attachment(target, true));
        let mut pass = begin_pass(&mut gpu.encoder, "TAA", &targets, None);
        new.resolve.record(&mut pass, &gpu.device, &mut gpu.pipelines, pipeline, &bindings);
        frame.set_texture(Resource::HdrColor, &new.color);
    }
}

impl History {
    fn new(gpu: &Gpu, size: UVec2) -> Self {
        let [color, guides] =
            [HDR_FORMAT, DATA_FORMAT].map(|format| default_view(&gpu.texture(TextureDesc::drawn("TAA", size, format))));
        Self { color, guides, resolve: FullscreenDraw::default() }
    }
}
