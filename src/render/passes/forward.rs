//! The forward pass: opaque surfaces, the sky, then transparent surfaces from back to front.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use smallvec::SmallVec;

use crate::{
    command::{Background, DebugView, SceneError, View},
    render::{
        Culling,
        cull::{CULL_KERNELS, DepthPyramid, DirectDraw, OcclusionHistory, Phase},
        device::Caps,
        gpu::{
            Binding, BlurChain, DEPTH_FORMAT, FrameEncoder, FullscreenDraw, Gpu, HDR_FORMAT, Resample, Target,
            TextureDesc, begin_pass, depth_attachment, fullscreen_program, operations,
        },
        pipelines::{PipelineDesc, RenderState, Shader, shader},
        shading::{BlendMode, MeshPass, Shading, depth_test, multisample},
        view::{
            Access, Camera, LightingBindings, MeshPipelines, MeshRecorder, Pass, PassContext, Resource, ViewGroups,
            ViewSettings,
        },
    },
};

pub static SKY: Shader = shader!("common/math", "common/origin", "common/view", "common/fog", "passes/sky");

#[derive(Default)]
pub struct Forward {
    pipelines: MeshPipelines,
    solid_pipelines: MeshPipelines,
    wireframe_pipelines: Option<MeshPipelines>,
    /// For each of [`ViewGroups`].
    lighting: [LightingBindings; 3],
    sky: FullscreenDraw,
    remove_backdrop: FullscreenDraw,
    occlusion_culling: Option<(OcclusionHistory, DepthPyramid)>,
    /// Copies the colour target for the surfaces that show what is behind them.
    refraction: Option<BlurChain>,
}

impl Pass for Forward {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        use Resource::*;
        let reads = &[
            DepthNormals,
            LightGrid,
            LightRanges,
            LightLists,
            Decals,
            ShadowAtlas,
            ShadowUniform,
            AmbientOcclusion,
            ReflectiveShadowUniform,
        ];
        Some(Access { reads: if settings.reads_scene_depth { reads } else { &reads[1..] }, writes: &[HdrColor] })
    }

    fn new(_: &Gpu) -> Self {
        Self::default()
    }

    fn prewarm(caps: &Caps) -> Vec<PipelineDesc> {
        let refraction = [false, true].map(|blurs| Resample { blurs, blends: false }.pipeline());
        let culling = CULL_KERNELS.into_iter().filter(|_| caps.culling == Culling::Gpu);
        refraction.into_iter().chain([remove_backdrop_pipeline()]).chain(culling.map(Into::into)).collect()
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let (view, shading, caps) = (context.view, context.settings.shading, context.gpu.caps);
        let surfaces = context.meshes.scene.batches.surfaces();
        let refracts = view.refraction_layers > 0 && surfaces.iter().any(|surface| surface.reads_scene_color());
        // The tone mapper adds the background colour. But a multiplying surface needs it in the target, so for that it is
        // put there first, and what is left of it is taken out again at the end.
        let multiplies = surfaces.iter().any(|surface| surface.blend_mode == BlendMode::Multiply);
        let (mut uniform, mut early_backdrop) = (context.view_uniform(), Vec3::ZERO);
        if multiplies {
            early_backdrop = uniform.backdrop.truncate();
            uniform.backdrop *= Vec4::W;
        }
        context.set_camera(uniform);
        self.pipelines.prepare(MeshPass::Forward(shading), &context.meshes);
        self.pipelines.prewarm(context.gpu, &context.meshes);
        let culls_occluded = view.occlusion_culling && caps.culling == Culling::Gpu && caps.reads_depth;
        let shows_wireframe = shading.debug == Some(DebugView::Wireframe);
        let targets = Targets::new(context, culls_occluded, refracts, early_backdrop);
        let lighting =
            view_groups(&mut self.lighting, context, targets.refraction_source.as_ref().map(|chain| &chain.view));
        let PassContext { gpu, camera, frame, meshes, resources, environment, shared, feedback, .. } = context;

        gpu.mark("cull");
        let mut occlusion_culling = kept_if(culls_occluded, &mut self.occlusion_culling);
        let frozen = Camera::frozen(view, &caps, meshes.scene.batches.stroke_width);
        let phase = occlusion_culling.as_mut().map_or(Phase::All, |(history, _)| Phase::Early(history));
        meshes.cull(gpu, &frozen.as_ref().unwrap_or(camera).cull, phase);
        let copies = refraction_copies(&meshes.cpu_culler.blended, view.refraction_layers);

        let _span = tracing::info_span!("forward").entered();
        gpu.mark("forward");
        let mut pass =
            targets.begin_pass(&mut gpu.encoder, true, !culls_occluded && copies.is_empty(), !culls_occluded);
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_opaque();
        if let Some(((history, builder), pyramid)) = occlusion_culling.zip(targets.depth_pyramid.as_ref()) {
            drop(pass);
            gpu.mark("occlusion");
            builder.build(gpu, &targets.depth.view, pyramid);
            meshes.cull(gpu, &camera.cull, Phase::Late(history, &pyramid.view));
            pass = targets.begin_pass(&mut gpu.encoder, false, copies.is_empty(), true);
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_indirect();
        }

        if let Some(pipeline) = sky_pipeline(view, shading) {
            let bindings = [
                (0, Binding::Buffer(&shared.view_uniform)),
                (1, Binding::Texture(&environment.picture)),
                (2, Binding::Sampler(&resources.environments.sampler)),
            ];
            let bindings = &bindings[..if view.background == Background::Environment { 3 } else { 1 }];
            self.sky.record(&mut pass, &gpu.device, &mut gpu.pipelines, pipeline, bindings);
        }

        self.solid_pipelines.prepare(MeshPass::SolidDepth { msaa: shading.msaa }, meshes);
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.solid_pipelines, meshes, lighting)
            .draw_solid_blends();

        let mut refraction = kept_if(targets.refraction_source.is_some(), &mut self.refraction);
        let (mut drawn, transparent) = (0, meshes.cpu_culler.blended.len());
        for &copy in &copies {
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting)
                .draw_transparent(drawn..copy);
            drop(pass);
            if let (Some(chain), Some(source)) = (&mut refraction, &targets.refraction_source) {
                chain.downsample(gpu, &targets.color.view, &shared.sampler, source);
            }
            pass = targets.begin_pass(&mut gpu.encoder, false, copies.last() == Some(&copy), true);
            drawn = copy;
        }
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting)
            .draw_transparent(drawn..transparent);

        if let Some(pipelines) = kept_if(shows_wireframe && caps.has_line_mode, &mut self.wireframe_pipelines) {
            pipelines.prepare(MeshPass::Edges { msaa: shading.msaa }, meshes);
            let mut edges = MeshRecorder::new(&mut pass, &mut gpu.pipelines, pipelines, meshes, lighting);
            edges.draw_opaque();
            edges.draw_transparent(0..transparent);
        } else if shows_wireframe {
            feedback.errors.push(SceneError::NoWireframe);
        }
        drop(pass);
        feedback.errors.extend((meshes.scene.batches.misused_strokes > 0).then_some(SceneError::NotAStroke));
        frame.set_texture(Resource::HdrColor, &targets.color.view);
        if early_backdrop != Vec3::ZERO {
            context.set_camera(context.view_uniform());
            let bindings = [(0, Binding::Buffer(&context.shared.view_uniform))];
            self.remove_backdrop.blend(context.gpu, remove_backdrop_pipeline(), &bindings, &targets.color.view, 0.0);
        }
        count_instances(context);
    }
}

/// The state of an optional feature: made when the feature is first on, and dropped when it is off.
fn kept_if<T: Default>(is_on: bool, state: &mut Option<T>) -> Option<&mut T> {
    state.take_if(|_| !is_on);
    is_on.then(|| state.get_or_insert_default())
}

fn count_instances(PassContext { gpu, meshes, feedback, .. }: &mut PassContext<'_>) {
    let on_gpu: u64 = meshes.gpu_cullers.iter().map(|culler| culler.considered).sum();
    let stats = &mut feedback.stats;
    stats.draws += meshes.draws.get();
    stats.instances_considered = meshes.cpu_culler.considered + on_gpu;
    stats.instances_drawn = (on_gpu == 0).then_some(meshes.cpu_culler.drawn);
    gpu.queries.add_drawn(meshes.cpu_culler.drawn);
}

fn view_groups<'a>(
    [usual, with_scene_color, with_scene_depth]: &'a mut [LightingBindings; 3],
    context: &PassContext<'_>,
    scene_color: Option<&wgpu::TextureView>,
) -> ViewGroups<'a> {
    let occlusion = Resource::AmbientOcclusion;
    let mut groups = ViewGroups::from(usual.bind_with(context, occlusion, context.resources.decal_atlas.view()));
    // With no layers of refraction there is no picture, and the atlas must not be taken for one.
    if scene_color.is_some() || context.resources.decal_atlas.view().is_some() {
        groups.with_scene_color = with_scene_color.bind_with(context, occlusion, scene_color);
    } else {
        *with_scene_color = LightingBindings::default();
    }
    if context.settings.reads_scene_depth {
        groups.with_scene_depth = with_scene_depth.bind_with(context, Resource::DepthNormals, scene_color);
    } else {
        *with_scene_depth = LightingBindings::default();
    }
    groups
}

/// Draws the environment, or the fog over a background colour. `None` if there is neither.
fn sky_pipeline(view: &View, shading: Shading) -> Option<PipelineDesc> {
    let (fragment, blend) = match view.background {
        Background::Environment => ("fullscreen_fragment", None),
        Background::Color(_) if shading.fog => ("fog_fragment", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        _ => return None,
    };
    let has_sun = view.environment.as_ref().is_some_and(|environment| environment.sun().is_some());
    let program = fullscreen_program(&SKY, fragment).with_constant("FOG", shading.fog).with_constant("SUN", has_sun);
    let state = RenderState {
        depth: Some(depth_test(false)),
        multisample: multisample(shading.msaa),
        ..RenderState::with_targets([wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }])
    };
    Some(PipelineDesc::render(program, state))
}

/// Subtracts the background colour as far as nothing covers it.
fn remove_backdrop_pipeline() -> PipelineDesc {
    let color = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::OneMinusDstAlpha,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::ReverseSubtract,
    };
    let blend = Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::REPLACE });
    let target = wgpu::ColorTargetState { format: HDR_FORMAT, blend, write_mask: wgpu::ColorWrites::COLOR };
    PipelineDesc::render(fullscreen_program(&SKY, "backdrop_fragment"), RenderState::with_targets([target]))
}

/// The indices of the transparent draws before which the colour target is copied: the first that reads it, and then
/// at even steps.
fn refraction_copies(draws: &[DirectDraw], layers: u32) -> SmallVec<[usize; 8]> {
    let transmissive = draws.iter().enumerate().filter(|(_, draw)| draw.command.surface.reads_scene_color());
    let step = transmissive.clone().count().div_ceil(layers.max(1) as usize).max(1);
    transmissive.step_by(step).take(layers as usize).map(|(index, _)| index).collect()
}

struct Targets {
    color: Arc<Target>,
    multisampled_color: Option<Arc<Target>>,
    depth: Arc<Target>,
    depth_pyramid: Option<Arc<Target>>,
    refraction_source: Option<Arc<Target>>,
    clear_color: wgpu::Color,
}

impl Targets {
    fn new(context: &mut PassContext<'_>, culls_occluded: bool, refracts: bool, backdrop: Vec3) -> Self {
        let [r, g, b] = backdrop.as_dvec3().into();
        let (size, msaa) = (context.camera.cull.size, context.settings.shading.msaa);
        let attachment = |label, format, is_sampled| {
            let desc = TextureDesc::drawn(label, size, format);
            let usage = if is_sampled { desc.usage } else { wgpu::TextureUsages::RENDER_ATTACHMENT };
            TextureDesc { samples: multisample(msaa).count, usage, ..desc }
        };
        let mut create = |desc| context.frame.create_target(context.gpu, desc);
        Self {
            color: create(TextureDesc::drawn("HDR", size, HDR_FORMAT)),
            multisampled_color: msaa.then(|| create(attachment("HDR samples", HDR_FORMAT, false))),
            depth: create(attachment("depth", DEPTH_FORMAT, culls_occluded)),
            depth_pyramid: culls_occluded.then(|| create(DepthPyramid::texture_desc(size))),
            refraction_source: refracts.then(|| create(BlurChain::texture_desc("refraction", size, u32::MAX))),
            clear_color: wgpu::Color { r, g, b, a: 0.0 },
        }
    }

    /// With `resolves`, `color` is brought up to date even though more will be drawn.
    fn begin_pass<'encoder>(
        &self,
        encoder: &'encoder mut FrameEncoder,
        is_first: bool,
        is_last: bool,
        resolves: bool,
    ) -> wgpu::RenderPass<'encoder> {
        let resolves = (is_last || resolves) && self.multisampled_color.is_some();
        let color = wgpu::RenderPassColorAttachment {
            view: &self.multisampled_color.as_ref().unwrap_or(&self.color).view,
            depth_slice: None,
            resolve_target: resolves.then_some(&self.color.view),
            ops: operations(self.clear_color, is_first, !(resolves && is_last)),
        };
        begin_pass(encoder, "forward", &[Some(color)], depth_attachment(&self.depth.view, is_first, !is_last))
    }
}
