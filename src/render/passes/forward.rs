//! The order of a view's passes.

use super::{
    Camera,
    ambient_occlusion::AmbientOcclusion,
    blur::BlurChain,
    clusters::Clusters,
    debug::frozen_camera,
    finish::Finish,
    lit::{Lit, Sources},
    meshes::{MeshRecorder, Stage},
    occluders::{Occluders, Still},
    shadows::Shadows,
    targets::Targets,
};
use crate::{
    command::{Background, DebugView, Feedback, SceneError, View},
    render::{
        Culling,
        cull::{CpuCuller, DirectDraw, Phase},
        gpu::{BindGroupCache, Binding, Gpu},
        pipelines::{MeshPass, Occlusion, Screen, Shading},
        resources::{LightSampler, Resources},
        scene::Scene,
    },
};

/// All that drawing a view keeps from frame to frame. What belongs to a pass that is off is freed.
pub struct ViewPasses {
    culler: CpuCuller,
    clusters: Clusters,
    shadows: Shadows,
    ambient_occlusion: Option<AmbientOcclusion>,
    occluders: Option<Occluders>,
    lit: Lit,
    targets: Option<Targets>,
    /// What transmissive surfaces show.
    behind: Option<BlurChain>,
    sky_bindings: BindGroupCache,
    finish: Finish,
}

impl ViewPasses {
    pub fn new(gpu: &Gpu, resources: &Resources) -> Self {
        Self {
            culler: CpuCuller::default(),
            clusters: Clusters::new(gpu),
            shadows: Shadows::new(gpu),
            ambient_occlusion: None,
            occluders: None,
            lit: Lit::new(gpu, resources),
            targets: None,
            behind: None,
            sky_bindings: BindGroupCache::default(),
            finish: Finish::new(gpu),
        }
    }

    /// Draws a view's light into the HDR target.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        scene: &mut Scene,
        resources: &Resources,
        view: &View,
        camera: &Camera,
        feedback: &mut Feedback,
    ) {
        let shading = shading_of(view, gpu);
        let (kind, size) = (MeshPass::Forward(shading), camera.cull.size);
        build_pipelines(gpu, scene, shading);
        let environment = resources.environments.get(view.environment.as_ref());
        let view_uniform = camera.uniform(view, environment.scale);
        gpu.write(&self.lit.view_uniform, 0, &[view_uniform]);

        gpu.mark("lights");
        let Feedback { stats, errors, .. } = feedback;
        stats.lights_in_view = self.clusters.build(gpu, &scene.lights, camera, view.exposure) as u64;
        let refracts = view.refraction_layers > 0 && scene.batches.surfaces().iter().any(|one| one.layers.transmits());
        let mut stage = Stage { scene, resources, culler: &mut self.culler, draws: 0 };
        if view.shadows {
            stats.shadow_maps_drawn += self.shadows.draw(gpu, &mut stage, view, camera, errors);
        }

        let mut sources =
            Sources { clusters: &self.clusters, shadows: &self.shadows, environment, occlusion: None, behind: None };
        self.ambient_occlusion.take_if(|_| shading.occlusion != Occlusion::Screen);
        self.occluders.take_if(|_| shading.occlusion != Occlusion::Maps);
        if shading.occlusion != Occlusion::None {
            let bindings = self.lit.bind(gpu, &stage.scene.lights, sources);
            sources.occlusion = Some(if let Some(accumulation) = view.accumulation {
                let light = environment.sampler.get_or_init(|| LightSampler::new(view.environment.as_deref()));
                let still = Still {
                    accumulation,
                    light,
                    ambient: view.ambient,
                    rotation: view.environment_rotation,
                    camera,
                    view_uniform,
                };
                let occluders = self.occluders.get_or_insert_with(|| Occluders::new(gpu));
                let atlas = occluders.draw(gpu, &mut stage, &still, &self.lit, &bindings);
                gpu.write(&self.lit.view_uniform, 0, &[view_uniform]);
                atlas
            } else {
                let occlusion = AmbientOcclusion::fit(&mut self.ambient_occlusion, gpu, size);
                occlusion.draw(gpu, &mut stage, camera, &bindings, &self.lit.view_uniform)
            });
        }
        self.behind.take_if(|_| !refracts);
        let mut behind = refracts.then(|| BlurChain::fit(&mut self.behind, gpu, size, u32::MAX));
        sources.behind = behind.as_ref().map(|chain| &chain.whole);
        let lit = self.lit.bind(gpu, &stage.scene.lights, sources);

        gpu.mark("cull");
        let occludes = view.occlusion_culling && gpu.caps.culling == Culling::Gpu && gpu.caps.reads_depth;
        let targets = Targets::fit(&mut self.targets, gpu, size, shading.msaa, occludes);
        let frozen = frozen_camera(view, &gpu.caps, stage.scene);
        stage.cull(gpu, &frozen.as_ref().unwrap_or(camera).cull, if occludes { Phase::Early } else { Phase::All });
        let cuts = refraction_cuts(&stage.culler.blended, view.refraction_layers);

        let _span = tracing::info_span!("forward").entered();
        gpu.mark("forward");
        let (has_first_instance, is_cut) = (gpu.caps.has_first_instance, !cuts.is_empty());
        let mut pass = targets.begin_pass(&mut gpu.encoder, true, !occludes && !is_cut, !occludes);
        stage.draw_solid(&mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, &lit), has_first_instance);
        if let Some(pyramid) = &mut targets.pyramid {
            drop(pass);
            gpu.mark("occlusion");
            let pyramid = pyramid.build(gpu, &targets.depth);
            stage.cull(gpu, &camera.cull, Phase::Late(pyramid));
            pass = targets.begin_pass(&mut gpu.encoder, false, !is_cut, true);
            stage.draw_indirect(&mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, &lit), has_first_instance);
        }
        if view.background == Background::Environment {
            let (pipeline, layout) = gpu.pipelines.screen(Screen::Sky { msaa: shading.msaa });
            let bound = [
                (0, Binding::Buffer(&self.lit.view_uniform)),
                (1, Binding::Texture(&environment.picture)),
                (2, Binding::Sampler(&resources.environments.sampler)),
            ];
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, self.sky_bindings.get(&gpu.device, layout, &bound), &[]);
            pass.draw(0..3, 0..1);
        }
        let mut drawn = 0;
        for &cut in &cuts {
            stage.draw_see_through(&mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, &lit), drawn..cut);
            drop(pass);
            behind.iter_mut().for_each(|chain| chain.fill(gpu, &targets.hdr, &self.lit.sampler));
            pass = targets.begin_pass(&mut gpu.encoder, false, cuts.last() == Some(&cut), true);
            drawn = cut;
        }
        let rest = drawn..stage.culler.blended.len();
        stage.draw_see_through(&mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, &lit), rest);
        if shading.debug == Some(DebugView::Wireframe) {
            if gpu.caps.has_line_mode {
                let mut edges =
                    MeshRecorder::new(&mut pass, &mut gpu.pipelines, MeshPass::Edges { msaa: shading.msaa }, &lit);
                stage.draw_solid(&mut edges, has_first_instance);
                stage.draw_see_through(&mut edges, 0..stage.culler.blended.len());
            } else {
                errors.push(SceneError::NoWireframe);
            }
        }
        drop(pass);

        let on_gpu: u64 = stage.scene.pages.iter().filter_map(|page| Some(page.gpu_culler.as_ref()?.considered)).sum();
        stats.views_drawn += 1;
        stats.draws += stage.draws;
        stats.instances_considered = stage.culler.considered + on_gpu;
        stats.instances_drawn = (on_gpu == 0).then_some(stage.culler.drawn);
        gpu.queries.add_drawn(stage.culler.drawn);
    }

    /// Finishes the view that was drawn last into a target of its size.
    pub fn finish(&mut self, gpu: &mut Gpu, view: &View, camera: &Camera, target: &wgpu::TextureView) {
        if let Some(targets) = &self.targets {
            self.finish.draw(gpu, view, camera, (&targets.hdr, &self.lit.sampler), target);
        }
    }
}

fn shading_of(view: &View, gpu: &Gpu) -> Shading {
    Shading {
        msaa: view.msaa && gpu.caps.has_msaa,
        shadows: view.shadows,
        local_shadows: view.shadows && view.local_shadows,
        environment: view.environment.is_some(),
        debug: view.debug.filter(|&debug| debug != DebugView::Bounds),
        occlusion: match view.accumulation {
            Some(_) => Occlusion::Maps,
            None if view.ambient_occlusion > 0.0 => Occlusion::Screen,
            None => Occlusion::None,
        },
    }
}

/// The draws before which the picture is copied for transmissive surfaces to show: the first of those, and then at
/// even steps.
fn refraction_cuts(draws: &[DirectDraw], layers: u32) -> smallvec::SmallVec<[usize; 8]> {
    let transmissive = draws.iter().enumerate().filter(|(_, draw)| draw.command.surface.layers.transmits());
    let step = transmissive.clone().count().div_ceil(layers.max(1) as usize).max(1);
    transmissive.step_by(step).take(layers as usize).map(|(index, _)| index).collect()
}

/// Builds what the scene's surfaces need, whether or not they are in view, so that turning the camera builds nothing.
fn build_pipelines(gpu: &mut Gpu, scene: &Scene, shading: Shading) {
    let has_casters =
        scene.lights.shadow_casters().next().is_some() || scene.lights.local_casters(1.0).next().is_some();
    let helpers = [
        (MeshPass::Shadow, shading.shadows && has_casters),
        (MeshPass::Shapes, shading.occlusion == Occlusion::Screen),
    ];
    for &surface in scene.batches.surfaces() {
        gpu.pipelines.mesh(surface, MeshPass::Forward(shading));
        for (pass, _) in
            helpers.into_iter().filter(|&(_, is_on)| is_on && !surface.is_see_through() && !surface.is_stroke)
        {
            gpu.pipelines.mesh(surface, pass);
        }
    }
}
