//! The forward pass: opaque surfaces, the sky, then transparent surfaces from back to front.
//!
//! With a traced picture, the sky and that picture come first, and only what it does not show is drawn over them.

pub mod sky;
pub mod traced;

use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use self::sky::{SkyDraw, remove_backdrop_pipeline};
use crate::{
    asset::color::srgb_from_linear,
    command::{DebugView, SceneError},
    render::{
        Culling,
        cull::{CULL_KERNELS, DepthPyramid, DirectDraw, OcclusionHistory, Phase},
        device::Caps,
        gpu::{
            Binding, BlurChain, DEPTH_FORMAT, FrameEncoder, FullscreenDraw, Gpu, HDR_FORMAT, Resample, Target,
            TextureDesc, begin_pass, depth_attachment, operations,
        },
        pipelines::PipelineDesc,
        shading::{BlendMode, MeshPass, multisample},
        view::{
            Access, Camera, ChannelTargets, LightingBindings, MeshPipelines, MeshRecorder, Pass, PassContext, Resource,
            ViewGroups, ViewSettings, backdrop,
        },
    },
};

#[derive(Default)]
pub struct Forward {
    pipelines: MeshPipelines,
    solid_pipelines: MeshPipelines,
    wireframe_pipelines: Option<MeshPipelines>,
    /// For each of [`ViewGroups`].
    lighting: [LightingBindings; 3],
    sky: SkyDraw,
    traced: FullscreenDraw,
    remove_backdrop: FullscreenDraw,
    copy_opaque: FullscreenDraw,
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
            GatheredLight,
            OpaqueColor,
            TracedColor,
            TracedDepth,
        ];
        let writes: &[_] = match settings.sensing {
            Some(sensing) if sensing.skips_hdr => &[HdrColor, Picture, Channels],
            Some(sensing) if sensing.has_color => &[HdrColor, Channels],
            // Sensors that want no colour have a pass of their own.
            _ => &[HdrColor],
        };
        Some(Access { reads: if settings.reads_scene_depth { reads } else { &reads[1..] }, writes })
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
        let is_traced = context.frame.binding(Resource::TracedColor).is_some();
        let surfaces = context.meshes.scene.batches.surfaces();
        let refracts = view.refraction_layers > 0
            && surfaces.iter().any(|surface| surface.reads_scene_color() && !(is_traced && surface.is_traced()));
        // The tone mapper adds the background colour. But a multiplying surface needs it in the target, so for that it is
        // put there first, and what is left of it is taken out again at the end.
        let multiplies = surfaces.iter().any(|surface| surface.blend_mode == BlendMode::Multiply);
        let early_backdrop = if multiplies { backdrop(view).truncate() } else { Vec3::ZERO };
        let late_backdrop = backdrop(view) - early_backdrop.extend(0.0);
        let jitter = context.settings.jitter;
        context.set_cameras(|mut uniform| {
            uniform.backdrop = late_backdrop;
            jitter.into_iter().for_each(|pixels| uniform.shift(pixels));
            uniform
        });
        self.pipelines.prepare(MeshPass::Forward(shading), &context.meshes);
        if !is_traced {
            self.pipelines.prewarm(context.gpu, &context.meshes);
        }
        self.sky.prepare(context);
        let culls_occluded = view.occlusion_culling && caps.culling == Culling::Gpu && caps.reads_depth;
        let shows_wireframe = shading.debug == Some(DebugView::Wireframe);
        let targets = Targets::new(context, culls_occluded, refracts, early_backdrop);
        let lighting =
            view_groups(&mut self.lighting, context, targets.refraction_source.as_ref().map(|chain| &chain.view));
        let PassContext { gpu, camera, cameras, frame, meshes, shared, feedback, .. } = context;
        meshes.skips_traced = is_traced;

        gpu.mark("cull");
        let mut occlusion_culling = kept_if(culls_occluded, &mut self.occlusion_culling);
        let frozen = Camera::frozen(view, &caps, meshes.scene.batches.stroke_width);
        let phase = occlusion_culling.as_mut().map_or(Phase::All, |(history, _)| Phase::Early(history));
        if meshes.has_tiles() {
            meshes.list_tiles(gpu, cameras, !shading.msaa && !shows_wireframe);
            meshes.cpu_culler.upload_sensed(gpu);
        } else {
            meshes.cull(gpu, &frozen.as_ref().unwrap_or(camera).cull, phase);
        }
        let copies = refraction_copies(&meshes.cpu_culler.blended, if refracts { view.refraction_layers } else { 0 });

        let _span = tracing::info_span!("forward").entered();
        gpu.mark("forward");
        let opaque_color = frame.binding(Resource::OpaqueColor);
        let is_copied = opaque_color.is_some() || !copies.is_empty();
        let mut pass = targets.begin_pass(&mut gpu.encoder, true, !culls_occluded && !is_copied, !culls_occluded);
        if let Some((color, depth)) = frame.binding(Resource::TracedColor).zip(frame.binding(Resource::TracedDepth)) {
            self.sky.record(&mut pass, &mut gpu.pipelines, meshes, cameras.len());
            let desc = traced::pipeline(shading);
            self.traced.record(&mut pass, &gpu.device, &mut gpu.pipelines, desc, &[(0, color), (1, depth)]);
        }
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_opaque();
        if let Some(((history, builder), pyramid)) = occlusion_culling.zip(targets.depth_pyramid.as_ref()) {
            drop(pass);
            gpu.mark("occlusion");
            builder.build(gpu, &targets.depth.view, pyramid);
            meshes.cull(gpu, &camera.cull, Phase::Late(history, &pyramid.view));
            pass = targets.begin_pass(&mut gpu.encoder, false, !is_copied, true);
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_indirect();
        }

        if let Some(Binding::Texture(copy)) = opaque_color {
            drop(pass);
            let bindings = [(0, Binding::Texture(&targets.color)), (1, Binding::Sampler(&shared.sampler))];
            self.copy_opaque.draw(gpu, Resample { blurs: false, blends: false }.pipeline(), &bindings, copy);
            pass = targets.begin_pass(&mut gpu.encoder, false, copies.is_empty(), true);
        }
        if !is_traced {
            self.sky.record(&mut pass, &mut gpu.pipelines, meshes, cameras.len());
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
                chain.downsample(gpu, &targets.color, &shared.sampler, source);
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
        meshes.skips_traced = false;
        feedback.errors.extend((meshes.scene.batches.misused_strokes > 0).then_some(SceneError::NotAStroke));
        frame.set_texture(Resource::HdrColor, &targets.color);
        if early_backdrop != Vec3::ZERO {
            context.set_camera(context.view_uniform());
            let bindings = [(0, context.shared.view())];
            self.remove_backdrop.blend(context.gpu, remove_backdrop_pipeline(), &bindings, &targets.color, 0.0);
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
    let occlusion =
        if context.settings.shading.is_bounced { Resource::GatheredLight } else { Resource::AmbientOcclusion };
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

/// The indices of the transparent draws before which the colour target is copied: the first that reads it, and then
/// at even steps.
fn refraction_copies(draws: &[DirectDraw], layers: u32) -> SmallVec<[usize; 8]> {
    let transmissive = draws.iter().enumerate().filter(|(_, draw)| draw.command.surface.reads_scene_color());
    let step = transmissive.clone().count().div_ceil(layers.max(1) as usize).max(1);
    transmissive.step_by(step).take(layers as usize).map(|(index, _)| index).collect()
}

struct Targets {
    color: wgpu::TextureView,
    multisampled_color: Option<Arc<Target>>,
    depth: Arc<Target>,
    /// With any, there is one render pass: nothing is see-through, or culled by occlusion.
    channels: ChannelTargets,
    depth_pyramid: Option<Arc<Target>>,
    refraction_source: Option<Arc<Target>>,
    clear_color: wgpu::Color,
}

impl Targets {
    fn new(context: &mut PassContext<'_>, culls_occluded: bool, refracts: bool, early_backdrop: Vec3) -> Self {
        let picture = context.settings.shading.tone_mapping.map(|_| context.frame.texture(Resource::Picture));
        let finished = backdrop(context.view).saturate().map(srgb_from_linear).with_w(backdrop(context.view).w);
        let [r, g, b, a] = if picture.is_some() { finished } else { early_backdrop.extend(0.0) }.as_dvec4().into();
        let (size, msaa) = (context.target_size(), context.settings.shading.msaa);
        let channels = context.frame.create_channels(context.gpu, context.settings.shading.channels, size);
        let attachment = |label, format, is_sampled| {
            let desc = TextureDesc::drawn(label, size, format);
            let usage = if is_sampled { desc.usage } else { wgpu::TextureUsages::RENDER_ATTACHMENT };
            TextureDesc { samples: multisample(msaa).count, usage, ..desc }
        };
        let mut create = |desc| context.frame.create_target(context.gpu, desc);
        Self {
            color: picture.unwrap_or_else(|| create(TextureDesc::drawn("HDR", size, HDR_FORMAT)).view.clone()),
            multisampled_color: msaa.then(|| create(attachment("HDR samples", HDR_FORMAT, false))),
            depth: create(attachment("depth", DEPTH_FORMAT, culls_occluded)),
            channels,
            depth_pyramid: culls_occluded.then(|| create(DepthPyramid::texture_desc(size))),
            refraction_source: refracts.then(|| create(BlurChain::texture_desc("refraction", size, u32::MAX))),
            clear_color: wgpu::Color { r, g, b, a },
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
            view: self.multisampled_color.as_ref().map_or(&self.color, |samples| &samples.view),
            depth_slice: None,
            resolve_target: resolves.then_some(&self.color),
            ops: operations(self.clear_color, is_first, !(resolves && is_last)),
        };
        begin_pass(
            encoder,
            "forward",
            &self.channels.attachments(Some(color)),
            depth_attachment(&self.depth.view, is_first, !is_last),
        )
    }
}
