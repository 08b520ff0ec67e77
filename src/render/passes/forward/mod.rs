//! The forward pass: opaque surfaces, the sky, then the see-through ones.
//!
//! With a traced picture, the sky and that picture come first, and only what it does not show is drawn over them.

pub mod grid;
pub mod oit;
pub mod sky;
mod targets;
pub mod traced;

use glam::Vec3;
use smallvec::SmallVec;

use self::{
    grid::GridDraw,
    oit::{Oit, Side},
    sky::{SkyDraw, remove_backdrop_pipeline},
    targets::{Next, Targets},
};
use crate::{
    command::{DebugView, SceneError},
    render::{
        Culling,
        cull::{CULL_KERNELS, CullView, DepthPyramid, DirectDraw, OcclusionHistory, Phase},
        device::Caps,
        gpu::{Binding, BlurChain, FullscreenDraw, Gpu, Resample},
        pipelines::{Pipeline, PipelineDesc},
        shading::{BlendMode, MeshPass, SurfaceKey},
        view::{
            Access, Camera, LightingBindings, MeshDrawer, MeshPipelines, MeshRecorder, Pass, PassContext,
            PointComposite, Resource, ViewGroups, ViewSettings, backdrop, point_program,
        },
    },
};

#[derive(Default)]
pub struct Forward {
    pipelines: MeshPipelines,
    prepass_pipelines: Option<MeshPipelines>,
    solid_pipelines: MeshPipelines,
    wireframe_pipelines: Option<MeshPipelines>,
    exact_pipelines: Option<MeshPipelines>,
    /// For each of [`ViewGroups`].
    lighting: [LightingBindings; 3],
    sky: SkyDraw,
    grid: GridDraw,
    /// For the colour, and for the mask of exact colours.
    points: [PointComposite; 2],
    traced: FullscreenDraw,
    remove_backdrop: FullscreenDraw,
    copy_opaque: FullscreenDraw,
    occlusion_culling: Option<(OcclusionHistory, DepthPyramid)>,
    /// Copies the colour target for the surfaces that show what is behind them.
    refraction: Option<BlurChain>,
    oit: Option<Oit>,
    /// Held from the start, so that a first blended surface does not wait for it.
    oit_composite: Option<Pipeline>,
}

/// What is drawn after the opaque surfaces. Each step but the first kind starts a new render pass.
#[derive(Clone)]
enum Step {
    /// A range of the sorted draws.
    Sorted(std::ops::Range<usize>),
    /// Of the colour, for the surfaces that show what is behind them.
    Copy,
    Unordered(Side),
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
            PointImage,
        ];
        let writes: &[_] = match settings.sensing {
            Some(sensing) if sensing.skips_hdr => &[HdrColor, Picture, Channels],
            Some(sensing) if sensing.has_color => &[HdrColor, ExactMask, Channels],
            // Sensors that want no colour have a pass of their own.
            _ => &[HdrColor, ExactMask],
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
        let sorts_all = context.camera.cull.sorts_all;
        context.meshes.skips_traced = is_traced;
        self.pipelines.prepare(MeshPass::Forward(shading), &context.meshes);
        if !is_traced {
            self.pipelines
                .prewarm_where(context.gpu, &context.meshes, |surface| sorts_all || !surface.is_order_independent());
        }
        self.sky.prepare(context);
        self.grid.prepare(context);
        let culls_occluded = view.occlusion_culling && caps.culling == Culling::Gpu && caps.reads_depth;
        let shows_wireframe = shading.debug == Some(DebugView::Wireframe);
        let targets = Targets::new(context, culls_occluded, refracts, early_backdrop);
        self.prepare_oit(context, &targets);
        let lighting =
            view_groups(&mut self.lighting, context, targets.refraction_source.as_ref().map(|chain| &chain.view));
        let has_prepass = !is_traced && wants_prepass(context);
        let PassContext { gpu, camera, cameras, frame, meshes, shared, feedback, .. } = context;

        gpu.mark("cull");
        let mut occlusion_culling = kept_if(culls_occluded, &mut self.occlusion_culling);
        let frozen = Camera::frozen(view, &caps, meshes.scene.batches.stroke_width);
        let phase = occlusion_culling.as_mut().map_or(Phase::All, |(history, _)| Phase::Early(history));
        if meshes.has_tiles() {
            meshes.list_tiles(gpu, cameras, !shading.msaa && !shows_wireframe);
            meshes.cpu_culler.upload_sensed(gpu);
        } else {
            let is_sampled_plainly = !shading.msaa && !shows_wireframe && jitter.is_none() && frozen.is_none();
            // A cap is made of faces that may face away or cover nothing.
            let drops_unseen = caps.culls_triangles && is_sampled_plainly && view.cuts.is_empty();
            meshes.cull(gpu, &CullView { drops_unseen, ..frozen.as_ref().unwrap_or(camera).cull }, phase);
        }
        let steps = see_through_steps(meshes, self.oit.is_some(), if refracts { view.refraction_layers } else { 0 });
        let after = |steps: &[Step]| match steps.iter().find(|step| !matches!(step, Step::Sorted(_))) {
            Some(Step::Copy) => Next::Copy,
            Some(_) => Next::MoreDraws,
            None => Next::Nothing,
        };

        let _span = tracing::info_span!("forward").entered();
        gpu.mark("forward");
        let opaque_color = frame.binding(Resource::OpaqueColor);
        let after_opaque = if opaque_color.is_some() { Next::Copy } else { after(&steps) };
        let mut pass =
            targets.begin_pass(&mut gpu.encoder, if culls_occluded { Next::MoreDraws } else { after_opaque });
        if let Some((color, depth)) = frame.binding(Resource::TracedColor).zip(frame.binding(Resource::TracedDepth)) {
            self.sky.record(&mut pass, &mut gpu.pipelines, meshes, cameras.len());
            let desc = traced::pipeline(shading);
            self.traced.record(&mut pass, &gpu.device, &mut gpu.pipelines, desc, &[(0, color), (1, depth)]);
        }
        // A surface that waits for its pipeline must not hide what is behind it.
        if let Some(pipelines) =
            kept_if(has_prepass, &mut self.prepass_pipelines).filter(|_| gpu.pipelines.deferred == 0)
        {
            pipelines.prepare(MeshPass::Prepass { msaa: shading.msaa }, meshes);
            pipelines.is_first_frame &= self.pipelines.is_first_frame;
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, pipelines, meshes, &shared.depth_view)
                .draw_solid(SurfaceKey::is_in_prepass);
        }
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_opaque();
        if let Some(((history, builder), pyramid)) = occlusion_culling.zip(targets.depth_pyramid.as_ref()) {
            drop(pass);
            gpu.mark("occlusion");
            builder.build(gpu, &targets.depth.view, pyramid);
            meshes.cull(gpu, &camera.cull, Phase::Late(history, &pyramid.view));
            pass = targets.begin_pass(&mut gpu.encoder, after_opaque);
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting)
                .draw_indirect(|surface| !surface.is_see_through());
        }

        if let Some(Binding::Texture(copy)) = opaque_color {
            drop(pass);
            let bindings = [(0, Binding::Texture(&targets.color)), (1, Binding::Sampler(&shared.sampler))];
            self.copy_opaque.draw(gpu, Resample { blurs: false, blends: false }.pipeline(), &bindings, copy);
            pass = targets.begin_pass(&mut gpu.encoder, after(&steps));
        }
        if !is_traced {
            self.sky.record(&mut pass, &mut gpu.pipelines, meshes, cameras.len());
        }

        let points = frame.binding(Resource::PointImage);
        self.points[0].record(&mut pass, &gpu.device, &mut gpu.pipelines, shared, points, || {
            targets.pipeline(point_program("point_color"), None, Some(true))
        });
        self.grid.record(&mut pass, &gpu.device, &mut gpu.pipelines, &targets, shared);
        self.solid_pipelines.prepare(MeshPass::SolidDepth { msaa: shading.msaa }, meshes);
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.solid_pipelines, meshes, lighting)
            .draw_solid_blends();

        let mut refraction = kept_if(targets.refraction_source.is_some(), &mut self.refraction);
        let mut has_lists = false;
        for (index, step) in steps.iter().enumerate() {
            match (step.clone(), &mut self.oit) {
                (Step::Sorted(range), _) => {
                    MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting)
                        .draw_transparent(range)
                }
                (Step::Unordered(side), Some(oit)) => {
                    drop(pass);
                    if !std::mem::replace(&mut has_lists, true) {
                        if culls_occluded {
                            // Each of its two phases has listed only a part.
                            meshes.cull(gpu, &CullView { is_tallied: false, ..camera.cull }, Phase::All);
                        }
                        oit.list_fragments(gpu, meshes);
                    }
                    oit.accumulate(gpu, meshes, &targets, side);
                    pass = targets.begin_pass(&mut gpu.encoder, after(&steps[index + 1..]));
                    oit.composite(&mut pass, &gpu.device, &mut gpu.pipelines, &targets);
                }
                _ => {
                    drop(pass);
                    if let (Some(chain), Some(source)) = (&mut refraction, &targets.refraction_source) {
                        chain.downsample(gpu, &targets.color, &shared.sampler, source);
                    }
                    pass = targets.begin_pass(&mut gpu.encoder, after(&steps[index + 1..]));
                }
            }
        }
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting)
            .draw_caps(SurfaceKey::is_see_through);
        if let Some(pipelines) = kept_if(shows_wireframe && caps.has_line_mode, &mut self.wireframe_pipelines) {
            pipelines.prepare(MeshPass::Edges { msaa: shading.msaa }, meshes);
            let mut edges = MeshRecorder::new(&mut pass, &mut gpu.pipelines, pipelines, meshes, lighting);
            edges.draw_opaque();
            edges.draw_transparent(0..meshes.cpu_culler.blended.len());
        } else if shows_wireframe {
            feedback.errors.push(SceneError::NoWireframe);
        }
        drop(pass);
        if let Some((pipelines, mask)) =
            kept_if(targets.exact_mask.is_some(), &mut self.exact_pipelines).zip(targets.exact_mask.as_ref())
        {
            if culls_occluded {
                meshes.cull(gpu, &CullView { is_tallied: false, ..camera.cull }, Phase::All);
            }
            pipelines.prepare(MeshPass::Exact { msaa: shading.msaa }, meshes);
            let mut pass = targets.begin_mask_pass(&mut gpu.encoder, mask);
            MeshRecorder::new(&mut pass, &mut gpu.pipelines, pipelines, meshes, lighting)
                .draw_all(|surface| surface.is_exact);
            self.points[1].record(&mut pass, &gpu.device, &mut gpu.pipelines, shared, points, || {
                targets.mask_pipeline(point_program("point_mask"))
            });
            frame.set_texture(Resource::ExactMask, &mask.resolved.view);
        }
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

impl Forward {
    fn prepare_oit(&mut self, context: &mut PassContext<'_>, targets: &Targets) {
        let (meshes, can_run) = (&context.meshes, !context.camera.cull.sorts_all);
        let is_rasterised = |surface: &SurfaceKey| !(meshes.skips_traced && surface.is_traced());
        let mut surfaces = meshes.scene.batches.surfaces().iter().copied().filter(is_rasterised);
        let is_on = can_run && surfaces.any(SurfaceKey::is_order_independent);
        if can_run && context.gpu.caps.avoids_hitches && (self.oit_composite.is_none() || self.pipelines.is_first_frame)
        {
            let registry = &mut context.gpu.pipelines;
            let pipeline = registry.acquire(oit::composite_pipeline(targets));
            registry.prewarm(self.oit_composite.insert(pipeline));
        }
        if let Some(oit) = kept_if(is_on, &mut self.oit) {
            oit.prepare(context, self.pipelines.is_first_frame);
        }
    }
}

fn wants_prepass(PassContext { gpu, view, meshes, feedback, .. }: &PassContext<'_>) -> bool {
    /// With this many in view, even a plain surface is costly.
    const MANY_LIGHTS: u64 = 16;
    let is_costly = || {
        feedback.stats.lights_in_view >= MANY_LIGHTS
            || meshes.scene.batches.surfaces().iter().any(|surface| surface.is_costly())
    };
    !meshes.has_tiles()
        && view.cuts.is_empty()
        && view.debug.is_none()
        && gpu.caps.depth_prepass.unwrap_or_else(is_costly)
}

fn see_through_steps(meshes: &MeshDrawer<'_>, has_oit: bool, refraction_layers: u32) -> SmallVec<[Step; 8]> {
    let (sorted, has_unordered) = (&meshes.cpu_culler.blended, has_oit && meshes.has_unordered());
    // Those that are drawn over all else come last.
    let dividers = sorted.partition_point(|draw| oit::divides(draw.command.surface));
    let behind = (has_unordered && dividers > 0).then_some((0, Step::Unordered(Side::Behind)));
    let in_front = has_unordered.then_some((dividers, Step::Unordered(Side::InFront)));
    let copies = refraction_copies(sorted, refraction_layers).map(|index| (index, Step::Copy));
    let mut breaks: SmallVec<[_; 8]> = behind.into_iter().chain(in_front).chain(copies).collect();
    breaks.sort_by_key(|(index, _)| *index);

    let (mut steps, mut drawn) = (SmallVec::new(), 0);
    for (index, step) in breaks {
        steps.extend([Step::Sorted(drawn..index), step]);
        drawn = index;
    }
    steps.push(Step::Sorted(drawn..sorted.len()));
    steps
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
    let occlusion = context.indirect_light();
    let mut groups = ViewGroups::from(usual.bind_with(context, occlusion, context.resources.decal_atlas.view(), None));
    // With no layers of refraction there is no picture, and the atlas must not be taken for one.
    if scene_color.is_some() || context.resources.decal_atlas.view().is_some() {
        groups.with_scene_color = with_scene_color.bind_with(context, occlusion, scene_color, None);
    } else {
        *with_scene_color = LightingBindings::default();
    }
    if context.settings.reads_scene_depth {
        groups.with_scene_depth = with_scene_depth.bind_with(context, Resource::DepthNormals, scene_color, None);
    } else {
        *with_scene_depth = LightingBindings::default();
    }
    groups
}

/// The indices of the transparent draws before which the colour target is copied: the first that reads it, and then
/// at even steps.
fn refraction_copies(draws: &[DirectDraw], layers: u32) -> impl Iterator<Item = usize> {
    let transmissive = draws.iter().enumerate().filter(|(_, draw)| draw.command.surface.reads_scene_color());
    let step = transmissive.clone().count().div_ceil(layers.max(1) as usize).max(1);
    transmissive.step_by(step).take(layers as usize).map(|(index, _)| index)
}
