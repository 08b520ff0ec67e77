//! Drawing one view: the passes that its output needs, in the order of the pass list.

use glam::UVec2;
use smallvec::{SmallVec, smallvec};

use super::{
    Camera, Pass, PassContext, RenderContext, Resource, Sensing, ViewSettings, frame_resources::FrameResources,
    mesh_drawer::MeshDrawer, pass::plan,
};
use crate::{
    command::{Feedback, Region, SceneError, View},
    render::{
        bvh::RayScene,
        device::Caps,
        gpu::{DEPTH_FORMAT, PICTURE_FORMAT, TextureDesc},
        resources::ShownEnvironment,
        scene::Scene,
        shading::InstanceFetch,
    },
};

/// What a view is drawn for.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    /// The picture, in this texture.
    Picture(&'a wgpu::TextureView),
    /// The picture, in a pooled texture.
    PooledPicture { is_read: bool },
    /// The ids and depths of these pixels, in a pooled texture.
    Ids(Region),
    /// What a batch of sensors measures, in pooled textures.
    Sensors(&'a Sensing<'a>),
}

/// What a view keeps from frame to frame: its passes, with their history and caches.
#[derive(Default)]
pub struct ViewState {
    /// For each entry of the pass list, the pass if it ran in the last frame.
    passes: Vec<Option<Box<dyn Pass>>>,
    frame: FrameResources,
    cameras: Vec<Camera>,
    selection: Vec<u32>,
    environment: ShownEnvironment,
    /// How many frames in a row have had temporal antialiasing.
    jittered_frames: usize,
    /// Whether its last picture lacked a surface, a texture's detail or samples.
    pub is_incomplete: bool,
    /// See [`ViewSettings::is_one_of_many`].
    pub is_one_of_many: bool,
}

impl Output<'_> {
    fn resources(self) -> SmallVec<[Resource; 3]> {
        match self {
            Self::Picture(_) | Self::PooledPicture { .. } => smallvec![Resource::Picture],
            Self::Ids(_) => smallvec![Resource::Ids],
            Self::Sensors(sensing) => {
                let wanted = [sensing.has_color, !sensing.channels.is_empty(), sensing.finds_boxes];
                let all = [Resource::Picture, Resource::Channels, Resource::SeenObjects].into_iter().zip(wanted);
                all.filter_map(|(resource, is_wanted)| is_wanted.then_some(resource)).collect()
            }
        }
    }
}

impl ViewState {
    pub fn gpu_bytes(&self) -> u64 {
        self.passes.iter().flatten().map(|pass| pass.gpu_bytes()).sum()
    }

    /// Returns the resources that hold the output; `None` if the view's scene is unknown.
    pub fn draw(
        &mut self,
        context: &mut RenderContext,
        view: &View,
        output: Output<'_>,
        feedback: &mut Feedback,
    ) -> Option<&FrameResources> {
        let _span = tracing::info_span!("draw").entered();
        let RenderContext { scenes, ray_scenes, resources, overlays, passes, shared, cpu_culler, gpu_cullers, gpu } =
            context;
        let id_region = if let Output::Ids(region) = output { Some(region) } else { None };
        let sensing = if let Output::Sensors(sensing) = output { Some(sensing) } else { None };
        let is_read = !matches!(output, Output::Picture(_) | Output::PooledPicture { is_read: false });
        let (settings, wanted) = (
            ViewSettings::new(view, scenes.get(view.scene)?, &gpu.caps, is_read, id_region, sensing)
                .jittered(&mut self.jittered_frames),
            output.resources(),
        );
        let settings = ViewSettings { is_one_of_many: self.is_one_of_many, ..settings };
        let (view, plan) = (&*settings.view, plan(passes, &settings, &wanted));
        let is_written = |resource| plan.iter().flatten().any(|access| access.writes.contains(&resource));
        let shades = is_written(Resource::HdrColor);
        let may_lag = gpu.pipelines.may_defer && gpu.caps.avoids_hitches && !view.needs_rays();
        let awaits_environment =
            shades && !resources.environments.prepare(gpu, view.environment.as_ref(), &mut self.environment, may_lag);
        resources.live.copy(gpu, &mut resources.materials, &resources.layouts, &mut feedback.errors);
        let lacks_decals = shades
            && settings.shading.decals
            && resources.update_decal_atlas(gpu, &shared.sampler, &mut feedback.errors);
        if let Some(outline) = view.outline.as_ref().filter(|_| is_written(Resource::SelectionIds)) {
            scenes.list_slots(view.scene, &outline.proxies, &mut self.selection);
        }
        let (scene, facts) = scenes.for_drawing(view.scene, settings.shading.channels)?;

        let tile_rows = sensing.map_or(1, Sensing::rows);
        self.frame.begin_frame();
        self.frame.begin_pass(&[], &[Resource::Picture]);
        if let Output::Picture(texture) = output {
            self.frame.set_texture(Resource::Picture, texture);
        } else if wanted.contains(&Resource::Picture) {
            let size = view.size * UVec2::new(1, tile_rows);
            let target = self.frame.create_target(gpu, TextureDesc::drawn("picture", size, PICTURE_FORMAT).readable());
            self.frame.set_texture(Resource::Picture, &target.view);
        }

        let stroke_width = scene.batches.stroke_width * sensing.map_or(1.0, |sensing| sensing.oversampling(view.size));
        self.cameras.clear();
        match sensing {
            Some(Sensing { tiles, .. }) => {
                self.cameras
                    .extend(tiles.iter().map(|tile| Camera::at(&tile.viewpoint, view, &gpu.caps, stroke_width)));
            }
            None => self.cameras.push(Camera::new(view, &gpu.caps, stroke_width)),
        }
        let camera = &self.cameras[0];
        if wanted.contains(&Resource::Picture) {
            feedback.stats.views_drawn += self.cameras.len() as u64;
        }
        if shades {
            scene.lights.rebase(gpu, camera.origin());
        }
        let ray_scene = (is_written(Resource::TracedColor) || is_written(Resource::GatheredLight)).then(|| {
            let rays = ray_scenes.entry(view.scene).or_insert_with(|| RayScene::new(gpu));
            rays.update(gpu, scene, resources, &shared.sampler, camera.origin(), &mut feedback.errors);
            &*rays
        });
        feedback.errors.extend((shades && view.needs_rays() && ray_scene.is_none()).then_some(SceneError::NoRays));
        let fetch = instance_fetch(scene, camera, sensing, &gpu.caps);
        let gpu_cullers =
            gpu_cullers.get_mut(&view.scene).filter(|_| fetch != InstanceFetch::Sensed && view.cuts.is_empty());
        let is_awaiting = lacks_decals || awaits_environment || resources.meshes.is_uploading();
        let has_caps = view.cuts.iter().any(|cut| cut.is_capped);
        let mut context = PassContext {
            meshes: MeshDrawer {
                scene,
                cpu_culler,
                facts,
                tile_rows,
                gpu_cullers: gpu_cullers.map_or(&mut [], Vec::as_mut_slice),
                resources,
                caps: gpu.caps,
                fetch,
                cuts: &view.cuts,
                depth_format: if has_caps { gpu.caps.stencil_format } else { DEPTH_FORMAT },
                skips_traced: false,
                target_size: camera.cull.size,
                supersampling: camera.supersampling,
                draws: 0.into(),
                incomplete_draws: u64::from(is_awaiting).into(),
                shadow_inputs: Default::default(),
            },
            gpu,
            settings: &settings,
            view,
            camera,
            cameras: &self.cameras,
            frame: &mut self.frame,
            ray_scene,
            resources,
            environment: resources.environments.get(&self.environment),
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
        self.frame.end_frame();
        Some(&self.frame)
    }
}

fn instance_fetch(scene: &Scene, camera: &Camera, sensing: Option<&Sensing<'_>>, caps: &Caps) -> InstanceFetch {
    // A light's origin is that of its shadow maps' views.
    let has_origins = camera.cull.origin.is_some()
        || scene.pages.iter().any(|page| page.has_origins())
        || scene.lights.has_caster_with_origin();
    match has_origins {
        _ if sensing.is_some_and(|sensing| sensing.rows() > 1 || sensing.skips_hdr || !sensing.channels.is_empty()) => {
            InstanceFetch::Sensed
        }
        _ if caps.streams_instances => InstanceFetch::Streamed,
        true => InstanceFetch::IndexedWithOrigins,
        false => InstanceFetch::Indexed,
    }
}
