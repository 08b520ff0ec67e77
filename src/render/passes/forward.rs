use glam::Vec4;

use super::{
    Camera,
    camera::ViewUniform,
    clusters::Clusters,
    cover,
    meshes::{MeshRecorder, Stage},
    shadows::Shadows,
    targets::Targets,
};
use crate::{
    command::{Background, Feedback, View},
    render::{
        Culling,
        cull::{CpuCuller, Phase},
        gpu::{BindGroupCache, Bound, Gpu},
        pipelines::{Blending, MeshPass, Screen},
        resources::{Environments, GpuEnvironment, Resources, split_sum_table},
        scene::Scene,
    },
};

/// All that drawing a view keeps from frame to frame.
pub(in crate::render) struct ViewPasses {
    pub environments: Environments,
    culler: CpuCuller,
    clusters: Clusters,
    shadows: Shadows,
    targets: Option<Targets>,
    view_uniform: wgpu::Buffer,
    backdrop_uniform: wgpu::Buffer,
    split_sum: wgpu::TextureView,
    sampler: wgpu::Sampler,
    lit_bindings: BindGroupCache,
    sky_bindings: BindGroupCache,
    tone_map_bindings: BindGroupCache,
}

impl ViewPasses {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self {
            environments: Environments::new(gpu),
            culler: CpuCuller::default(),
            clusters: Clusters::new(gpu),
            shadows: Shadows::new(gpu),
            targets: None,
            view_uniform: gpu.uniform::<ViewUniform>("view"),
            backdrop_uniform: gpu.uniform::<Vec4>("backdrop"),
            split_sum: split_sum_table(gpu),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("lighting"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            lit_bindings: BindGroupCache::default(),
            sky_bindings: BindGroupCache::default(),
            tone_map_bindings: BindGroupCache::default(),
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
        let msaa = view.msaa && gpu.caps.has_msaa;
        let kind = MeshPass::Forward { msaa, shadows: view.shadows, environment: view.environment.is_some() };
        build_pipelines(gpu, scene, kind);
        if let Some(environment) = &view.environment {
            self.environments.prepare(gpu, environment);
        }
        let environment = self.environments.get(view.environment.as_ref());
        gpu.write(&self.view_uniform, 0, &[camera.uniform(view, environment.scale)]);
        gpu.mark("lights");
        let stats = &mut feedback.stats;
        stats.lights_in_view = self.clusters.build(gpu, &scene.lights, camera, view.exposure) as u64;

        let mut stage = Stage { scene, resources, culler: &mut self.culler, draws: 0 };
        if view.shadows {
            gpu.mark("shadows");
            self.shadows.draw(gpu, &mut stage, view, camera, &mut feedback.errors);
        }

        gpu.mark("cull");
        let occludes = view.occlusion_culling && gpu.caps.culling == Culling::Gpu && gpu.caps.reads_depth;
        let targets = Targets::fit(&mut self.targets, gpu, camera.cull.size, msaa, occludes);
        stage.cull(gpu, &camera.cull, if occludes { Phase::Early } else { Phase::All });
        let GpuEnvironment { picture, specular, diffuse, .. } = environment;
        let lit = [
            (0, Bound::Buffer(&self.view_uniform)),
            (1, Bound::Buffer(&self.clusters.grid)),
            (2, stage.scene.lights.gpu_lights.bound()),
            (3, self.clusters.ranges.bound()),
            (4, self.clusters.lists.bound()),
            (5, Bound::Texture(&self.split_sum)),
            (6, Bound::Texture(specular)),
            (7, Bound::Texture(diffuse)),
            (8, Bound::Sampler(&self.sampler)),
            (9, Bound::Buffer(&self.shadows.uniform)),
            (10, Bound::Texture(&self.shadows.atlas)),
            (11, Bound::Sampler(&self.shadows.sampler)),
        ];
        let lit = self.lit_bindings.get(&gpu.device, &gpu.pipelines.layouts.lit_view, &lit);

        let _span = tracing::info_span!("forward").entered();
        gpu.mark("forward");
        let mut pass = targets.begin_pass(&mut gpu.encoder, true, !occludes);
        let mut recorder = MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, lit);
        stage.draw_indirect(&mut recorder, gpu.caps.has_first_instance);
        stage.draw_direct(&mut recorder, false);
        if let Some(pyramid) = &mut targets.pyramid {
            drop(pass);
            gpu.mark("occlusion");
            let pyramid = pyramid.build(gpu, &targets.depth);
            stage.cull(gpu, &camera.cull, Phase::Late(pyramid));
            pass = targets.begin_pass(&mut gpu.encoder, false, true);
            stage.draw_indirect(
                &mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, lit),
                gpu.caps.has_first_instance,
            );
        }
        if view.background == Background::Environment {
            let (pipeline, layout) = gpu.pipelines.screen(Screen::Sky { msaa });
            let bound = [
                (0, Bound::Buffer(&self.view_uniform)),
                (1, Bound::Texture(picture)),
                (2, Bound::Sampler(&self.environments.sampler)),
            ];
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, self.sky_bindings.get(&gpu.device, layout, &bound), &[]);
            pass.draw(0..3, 0..1);
        }
        stage.draw_direct(&mut MeshRecorder::new(&mut pass, &mut gpu.pipelines, kind, lit), true);
        drop(pass);

        let on_gpu: u64 = stage.scene.pages.iter().filter_map(|page| Some(page.gpu_culler.as_ref()?.considered)).sum();
        stats.views_drawn += 1;
        stats.draws += stage.draws;
        stats.instances_considered = stage.culler.considered + on_gpu;
        stats.instances_drawn = (on_gpu == 0).then_some(stage.culler.drawn);
        gpu.queries.add_drawn(stage.culler.drawn);
    }

    /// Finishes the view that was drawn last into a target of its size.
    pub fn tone_map(&mut self, gpu: &mut Gpu, view: &View, camera: &Camera, target: &wgpu::TextureView) {
        let Some(targets) = &self.targets else { return };
        gpu.mark("tone map");
        let backdrop = if let Background::Color(color) = view.background { color.extend(1.0) } else { Vec4::ZERO };
        gpu.write(&self.backdrop_uniform, 0, &[backdrop]);
        let screen = Screen::ToneMap {
            curve: view.tone_mapping,
            supersampling: camera.supersampling,
            format: target.texture().format(),
        };
        let bound = [(0, Bound::Buffer(&self.backdrop_uniform)), (1, Bound::Texture(&targets.hdr))];
        cover(gpu, screen, &mut self.tone_map_bindings, &bound, target);
    }
}

/// Builds what the scene's surfaces need, whether or not they are in view, so that turning the camera builds nothing.
fn build_pipelines(gpu: &mut Gpu, scene: &Scene, kind: MeshPass) {
    let has_shadows =
        matches!(kind, MeshPass::Forward { shadows: true, .. }) && scene.lights.shadow_casters().next().is_some();
    for &surface in scene.batches.surfaces() {
        gpu.pipelines.mesh(surface, kind);
        if has_shadows && surface.blending != Blending::Blended {
            gpu.pipelines.mesh(surface, MeshPass::Shadow);
        }
    }
}
