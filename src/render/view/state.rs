//! Drawing one view: the passes that its output needs, in the order of the pass list.

use super::{
    Camera, Pass, PassContext, RenderContext, Resource, ViewSettings, frame_resources::FrameResources,
    mesh_drawer::MeshDrawer, pass::plan,
};
use crate::{
    command::{Feedback, Region, View},
    render::{gpu::TextureDesc, scene::Page, shading::InstanceFetch},
};

/// What a view is drawn for.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    /// The picture, in this texture.
    Picture(&'a wgpu::TextureView),
    /// The picture, in a pooled texture.
    PooledPicture,
    /// The ids and depths of these pixels, in a pooled texture.
    Ids(Region),
}

/// What a view keeps from frame to frame: its passes, with their history and caches.
#[derive(Default)]
pub struct ViewState {
    /// For each entry of the pass list, the pass if it ran in the last frame.
    passes: Vec<Option<Box<dyn Pass>>>,
    frame: FrameResources,
    selection: Vec<u32>,
    /// Whether its last picture lacked a surface, or a texture's detail.
    pub is_incomplete: bool,
}

impl ViewState {
    /// Returns the texture that holds the output; `None` if the view's scene is unknown.
    pub fn draw(
        &mut self,
        context: &mut RenderContext,
        view: &View,
        output: Output<'_>,
        feedback: &mut Feedback,
    ) -> Option<wgpu::TextureView> {
        let _span = tracing::info_span!("draw").entered();
        let RenderContext { scenes, resources, overlays, passes, shared, cpu_culler, gpu_cullers, gpu } = context;
        let (wanted, id_region) = match output {
            Output::Ids(region) => (Resource::Ids, Some(region)),
            _ => (Resource::Picture, None),
        };
        let settings = ViewSettings::new(view, scenes.get_mut(view.scene)?, &gpu.caps, id_region);
        let (view, plan) = (&*settings.view, plan(passes, &settings, wanted));
        let is_written = |resource| plan.iter().flatten().any(|access| access.writes.contains(&resource));
        let shades = is_written(Resource::HdrColor);
        if let Some(environment) = view.environment.as_ref().filter(|_| shades) {
            resources.environments.prepare(gpu, environment);
        }
        resources.live.copy(gpu, &mut resources.materials, &resources.layouts, &mut feedback.errors);
        let lacks_decals = shades
            && settings.shading.decals
            && resources.decal_atlas.update(gpu, &resources.materials.textures, &shared.sampler, &mut feedback.errors);
        if let Some(outline) = view.outline.as_ref().filter(|_| is_written(Resource::SelectionIds)) {
            scenes.list_slots(view.scene, &outline.proxies, &mut self.selection);
        }
        let scene = scenes.get_mut(view.scene)?;

        self.frame.begin_frame();
        self.frame.begin_pass(&[], &[Resource::Picture]);
        match output {
            Output::Picture(texture) => self.frame.set_texture(Resource::Picture, texture),
            Output::PooledPicture => {
                let desc = TextureDesc::drawn("picture", view.size, wgpu::TextureFormat::Rgba8Unorm).readable();
                let target = self.frame.create_target(gpu, desc);
                self.frame.set_texture(Resource::Picture, &target.view);
            }
            Output::Ids(_) => {}
        }
        feedback.stats.views_drawn += u64::from(wanted == Resource::Picture);

        let camera = Camera::new(view, &gpu.caps, scene.batches.stroke_width);
        if shades {
            scene.lights.rebase(gpu, view.origin.into());
        }
        // A light's origin is that of its shadow maps' views.
        let has_origins = camera.cull.origin.is_some()
            || scene.pages.iter().any(Page::has_origins)
            || scene.lights.has_caster_with_origin();
        let fetch = match has_origins {
            _ if gpu.caps.streams_instances => InstanceFetch::Streamed,
            true => InstanceFetch::IndexedWithOrigins,
            false => InstanceFetch::Indexed,
        };
        let mut context = PassContext {
            meshes: MeshDrawer {
                scene,
                cpu_culler,
                gpu_cullers: gpu_cullers.get_mut(&view.scene).map_or(&mut [], Vec::as_mut_slice),
                resources,
                caps: gpu.caps,
                fetch,
                target_size: camera.cull.size,
                supersampling: camera.supersampling,
                draws: 0.into(),
                incomplete_draws: u64::from(lacks_decals).into(),
                shadow_inputs: Default::default(),
            },
            gpu,
            settings: &settings,
            view,
            camera: &camera,
            frame: &mut self.frame,
            resources,
            environment: resources.environments.get(view.environment.as_ref()),
            shared,
            overlays,
            selection: &self.selection,
            feedback,
        };
        self.passes.resize_with(passes.len(), || None);
        for ((kind, access), pass) in passes.iter().zip(plan).zip(&mut self.passes) {
            let Some(access) = access else {
                *pass = None;
                continue;
            };
            context.frame.begin_pass(access.reads, access.writes);
            pass.get_or_insert_with(|| (kind.create)(context.gpu)).record(&mut context);
        }
        self.is_incomplete = context.meshes.incomplete_draws.get() > 0;
        if shades {
            scenes.list_seen(view.scene, |page, index| camera.cull.sees(page, index), &mut feedback.seen);
        }
        self.frame.end_frame(wanted)
    }

    /// The slot of each id in the last output of ids, from 1 on.
    pub fn id_slots(&self) -> &[u32] {
        &self.frame.id_slots
    }
}
